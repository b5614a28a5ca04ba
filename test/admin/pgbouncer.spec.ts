import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { A2AHealthIndicator } from 'nest-a2a';
import { freshStore } from '../support/database.js';
import { until } from '../support/until.js';
import { outputsOf } from '../support/wire.js';
import { startDesk, startReceiver, withWebhook } from './support/admin.js';
import { describeWithPgBouncer, startPgBouncer } from './support/pgbouncer.js';

describeWithPgBouncer('two replicas behind PgBouncer in transaction mode', () => {
  let bouncer, worker, gateway, receiver;

  beforeAll(async () => {
    [bouncer, receiver] = [await startPgBouncer(3), await startReceiver()];
    const options = { ...freshStore(), database: { url: bouncer.url } };
    // At once, so that both try to migrate.
    [worker, gateway] = await Promise.all([
      startDesk({ options: { ...options, runs: { shutdownGraceMs: 0, leaseMs: 3000 } } }),
      startDesk({ options: { ...options, runs: { concurrency: 0 } } }),
    ]);
  });
  afterAll(async () => {
    await Promise.all([worker?.close(), gateway?.close()]);
    await Promise.all([bouncer.stop(), receiver.close()]);
  });

  test('answer many callers over fewer sessions than they have connections', async () => {
    const texts = Array.from({ length: 40 }, (_, index) => `call ${index}`);
    const calls = texts.map((text, index) => [worker, gateway][index % 2].ann.send(text));
    expect((await Promise.all(calls)).flatMap(outputsOf)).toEqual(texts);
    expect((await gateway.admin.get('stats')).tasks.TASK_STATE_COMPLETED).toBe(40);
  });

  test('pause on one and resume through the other, with live events and webhooks', async () => {
    const task = await worker.ann.send('Oslo', {
      skill: 'book',
      ...withWebhook({ url: receiver.url }),
    });
    const read = await gateway.admin.stream(task);
    expect((await gateway.admin.post(`tasks/${task.id}/answer`, { text: 'yes' })).status).toBe(200);
    expect((await read()).at(-1).state).toBe('TASK_STATE_COMPLETED');
    await until(() => receiver.requests.length === 2);
  });

  test('stop a run on one when the other cancels it', async () => {
    const runs = async () => (await worker.app.get(A2AHealthIndicator).isHealthy()).a2a.runs;
    const task = await worker.ann.start('go', { skill: 'hold' });
    expect(await runs()).toBe(1);
    await gateway.admin.post(`tasks/${task.id}/cancel`);
    await until(async () => (await runs()) === 0);
  });
});
