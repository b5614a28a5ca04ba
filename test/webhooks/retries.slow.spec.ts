import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { databaseUrl, describeOnPostgres } from '../support/database.js';
import { until } from '../support/until.js';
import { Cluster } from '../support/replicas/cluster.js';
import { startReceiver, withWebhook } from '../support/replicas/receiver.js';

describeOnPostgres('webhooks', () => {
  let cluster, a, receiver, stalled;
  let isDown = true;
  let held = [];
  beforeAll(async () => {
    receiver = await startReceiver(({ path }) => {
      if (path === '/silent') return undefined;
      return path === '/broken' || (path === '/down' && isDown) ? 503 : 204;
    });
    stalled = await startReceiver((_hit, response) => (held ? void held.push(response) : 204));
    cluster = new Cluster(databaseUrl, { push: { allowHosts: ['127.0.0.1'], timeoutMs: 300_000 } });
    a = await cluster.start('a');
  });
  afterAll(async () => {
    await cluster.stop();
    receiver.close();
    stalled.close();
  });

  const JOBS = `$schema.job j JOIN $schema.webhook_delivery d ON d.id::text = j.data->>'deliveryId'`;
  const jobsOf = (task, set) =>
    cluster.sql(
      `UPDATE $schema.job SET ${set} WHERE id IN (SELECT j.id FROM ${JOBS} WHERE task_id = $1)`,
      [task.id],
    );

  /** Seconds from a task's nth try to its next, once that is known to be at least `least`. */
  const waitAfter = (task, attempts, least) =>
    until(async () => {
      const [row] = await cluster.sql(
        `SELECT extract(epoch FROM start_after - attempted_at)::float8 AS wait FROM ${JOBS}
         WHERE task_id = $1 AND attempts = $2 AND j.state = 'retry' ORDER BY seq LIMIT 1`,
        [task.id, attempts],
      );
      return row?.wait >= least && row.wait;
    });

  test('are tried again after 1, 2, 4, 8 and 16 seconds, and at least hourly', async () => {
    const task = await a.send('x', withWebhook(`${receiver.url}/broken`));
    for (const [index, seconds] of [1, 2, 4, 8, 16].entries()) {
      expect(await waitAfter(task, index + 1, seconds * 0.9)).toBeLessThan(seconds + 1);
      await jobsOf(task, `start_after = now()${seconds === 16 ? ', retry_count = 30' : ''}`);
    }
    expect(await waitAfter(task, 6, 3400)).toBeLessThan(3602);
    expect(new Set(receiver.of(task).map(({ id }) => id)).size).toBe(1);

    // A corrected config does not wait out that hour.
    const [{ id }] = (await a.call('ListTaskPushNotificationConfigs', { taskId: task.id })).configs;
    await a.call('CreateTaskPushNotificationConfig', { taskId: task.id, id, url: receiver.url });
    await until(() => receiver.of(task).at(-1).status === 204);
  });

  test('reach a receiver that was down in order, each with the task as it then stood', async () => {
    const task = await a.send('', { skill: 'twice', ...withWebhook(`${receiver.url}/down`) });
    await until(() => receiver.of(task).length > 0);
    await a.answer(task, 'one');
    await a.answer(task, 'two');
    // As if each later transaction had begun first, and waited for the task's lock.
    await jobsOf(task, `created_on = now() - (created_on - '2000-01-01')`);
    isDown = false;
    const taken = () => receiver.of(task).filter(({ status }) => status === 204);
    await until(() => taken().length === 3);
    const said = taken().map(({ task }) => task.status.message?.parts[0].text);
    expect(said).toEqual(['A?', 'B?', undefined]);
  });

  async function sendMany(count, urlOf) {
    for (let sent = 0; sent < count; sent += 10) {
      await Promise.all(
        Array.from({ length: 10 }, (_, n) => a.send('x', withWebhook(urlOf(sent + n)))),
      );
    }
  }

  test('to a URL that never answers take a bounded share, and delay no other', async () => {
    await sendMany(80, () => `${receiver.url}/silent`);
    const task = await a.send('x', withWebhook(`${receiver.url}/fine`));
    await until(() => receiver.of(task).length > 0);
    expect(receiver.hits.filter(({ path }) => path === '/silent').length).toBeLessThan(64);
  });

  test('to a silent host with a URL for each task do the same', async () => {
    await sendMany(270, (n) => `${stalled.url}/${n}`);
    await until(() => stalled.hits.length >= 256);
    const task = await a.send('x', withWebhook(`${receiver.url}/fine`));
    await until(() => receiver.of(task).length > 0);
    expect(stalled.hits).toHaveLength(256);

    // Those that found no room are sent once there is some.
    for (const response of held) response.writeHead(204).end();
    held = undefined;
    await until(() => stalled.hits.length >= 270);
    expect(new Set(stalled.hits.map(({ path }) => path)).size).toBe(270);
  });
});
