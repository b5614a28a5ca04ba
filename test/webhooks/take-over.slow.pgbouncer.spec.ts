import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { databaseUrl, describeOnPostgres } from '../support/database.js';
import { until } from '../support/until.js';
import { Cluster } from '../support/replicas/cluster.js';
import { startReceiver, withWebhook } from '../support/replicas/receiver.js';

describeOnPostgres('a delivery held by a replica', () => {
  let cluster, receiver;
  beforeAll(async () => {
    // A time-out far past the take-over, which must not wait for it.
    cluster = new Cluster(databaseUrl, { push: { allowHosts: ['127.0.0.1'], timeoutMs: 300_000 } });
    receiver = await startReceiver((hit) => (receiver.of(hit.task).length > 1 ? 204 : undefined));
  });
  afterAll(async () => {
    await cluster.stop();
    receiver.close();
  });

  test('that is killed or shut down is sent by another, under its id and before the next', async () => {
    const killed = await cluster.start('killed');
    const first = await killed.send('', { skill: 'ask', ...withWebhook(receiver.url) });
    await until(() => receiver.of(first).length === 1);
    await killed.answer(first, 'yes');
    await killed.stop('SIGKILL');

    const stopped = await cluster.start('stopped');
    const second = await stopped.send('x', withWebhook(receiver.url));
    await until(() => receiver.of(second).length === 1);
    await Promise.all([stopped.stop('SIGTERM'), cluster.start('heir')]);

    await until(() => receiver.of(first).length === 3 && receiver.of(second).length === 2, 60_000);
    const [held, again, next] = receiver.of(first);
    expect([held.state, next.state]).toEqual(['TASK_STATE_INPUT_REQUIRED', 'TASK_STATE_COMPLETED']);
    expect([again.id, again.body]).toEqual([held.id, held.body]);
    expect(receiver.of(second)[1].id).toBe(receiver.of(second)[0].id);
  });
});
