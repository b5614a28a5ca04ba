import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { databaseUrl, describeOnPostgres } from '../support/database.js';
import { until } from '../support/until.js';
import { Cluster } from '../support/replicas/cluster.js';
import { startReceiver, withWebhook } from '../support/replicas/receiver.js';

const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));

describeOnPostgres('a replica that sends webhooks', () => {
  let cluster, receivers;
  beforeEach(() => {
    // No try ends by its time-out, so a receiver that hangs keeps what it has taken.
    const push = { allowHosts: ['127.0.0.1'], timeoutMs: 600_000 };
    cluster = new Cluster(databaseUrl, { push, limits: { pushConfigs: 100 } });
    receivers = [];
  });
  afterEach(async () => {
    await cluster.stop();
    for (const receiver of receivers) receiver.close();
  });

  const receiver = async (answer?) => receivers.at(receivers.push(await startReceiver(answer)) - 1);
  const register = (replica, { id }, url) =>
    until(
      async () =>
        (await replica.rpc('CreateTaskPushNotificationConfig', { taskId: id, url })).result,
    );

  test('stays within a small heap for large tasks with many webhooks', async () => {
    const delivered = new Set();
    const sink = createServer((request, response) => {
      request.resume().on('end', () => (delivered.add(request.url), response.end()));
    }).listen(0, '127.0.0.1');
    receivers.push(sink);
    await once(sink, 'listening');
    const url = `http://127.0.0.1:${(sink.address() as AddressInfo).port}`;

    // They are all owed before the replica that sends them starts.
    const gateway = await cluster.start('gateway', { runs: { concurrency: 0 } });
    for (const name of ['a', 'b']) {
      const task = await gateway.start(name.repeat(9_000_000), {
        configuration: { historyLength: 0 },
      });
      for (let n = 0; n < 20; n++) await register(gateway, task, `${url}/${name}${n}`);
      await gateway.call('CancelTask', { id: task.id });
    }
    const sender = await cluster.start('a', { env: { NODE_OPTIONS: '--max-old-space-size=200' } });
    await until(() => delivered.size === 40 || sender.child.signalCode, 120_000);
    expect([delivered.size, sender.child.signalCode]).toEqual([40, null]);
  });

  test('serves another origin while four hang, each with more than it may have open', async () => {
    const replica = await cluster.start('a');
    const hanging = await Promise.all(times(4, () => receiver(() => undefined)));
    await Promise.all(
      hanging.map(async ({ url }) => {
        for (let round = 0; round < 3; round++) {
          const task = await replica.send('x');
          for (let n = 0; n < 100; n++) await register(replica, task, `${url}/${round}/${n}`);
        }
      }),
    );
    await until(() => hanging.flatMap(({ hits }) => hits).length >= 1000, 60_000);

    const healthy = await receiver();
    await replica.send('x', withWebhook(healthy.url));
    await until(() => healthy.hits.length === 1);
    for (const { hits } of hanging) expect(hits.length).toBeLessThanOrEqual(256);
  });

  test("puts the next try where the receiver's Retry-After says", async () => {
    const replica = await cluster.start('a');
    const inTwoMinutes = new Date(Date.now() + 120_000).toUTCString();
    const waits = { '/seconds': '120', '/date': inTwoMinutes, '/nonsense': 'soon' };
    const busy = await receiver(
      ({ path }, response) => (response.setHeader('Retry-After', waits[path]), 429),
    );
    for (const path in waits) await replica.send('x', withWebhook(busy.url + path));

    const triesOf = (path) => busy.hits.filter((hit) => hit.path === path).length;
    await until(() => triesOf('/nonsense') >= 3);
    expect([triesOf('/seconds'), triesOf('/date')]).toEqual([1, 1]);
    const putOff = `SELECT FROM $schema.job WHERE name = 'webhooks'
      AND start_after - created_on BETWEEN '100 s' AND '140 s'`;
    expect(await cluster.sql(putOff)).toHaveLength(2);
    expect(busy.hits[0].headers['user-agent']).toMatch(/^nest-a2a/);

    // A task's later webhook brings on no early try of the one that waits.
    const paused = await replica.send('', {
      skill: 'twice',
      ...withWebhook(`${busy.url}/seconds`),
    });
    await until(async () => (await cluster.sql(putOff)).length === 3);
    await replica.answer(paused, 'one');
    await until(async () => (await cluster.sql(putOff)).length === 4);
    expect(triesOf('/seconds')).toBe(2);
  });
});
