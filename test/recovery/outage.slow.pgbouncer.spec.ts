import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { findPostgres, Postgres } from '../support/postgres.js';
import { until, untilState } from '../support/until.js';
import { message, outputsOf } from '../support/wire.js';
import { Cluster } from '../support/replicas/cluster.js';
import { summaryOf, upTo } from '../support/replicas/events.js';
import { startReceiver, withWebhook } from '../support/replicas/receiver.js';
import { startRelay } from '../support/replicas/relay.js';

// It stops the server, so it needs a cluster of its own.
(findPostgres() || process.env.CI ? describe : describe.skip)('when Postgres', () => {
  let postgres, relay, receiver, cluster, a, b;
  beforeAll(async () => {
    postgres = await Postgres.create({ fsync: 'off' });
    relay = await startRelay(postgres.url);
    receiver = await startReceiver();
    cluster = new Cluster(postgres.url, {
      runs: { leaseMs: 2000 },
      push: { allowHosts: ['127.0.0.1'] },
    });
    [a, b] = await Promise.all([
      cluster.start('a', { database: { url: relay.url } }),
      cluster.start('b'),
    ]);
  });
  afterAll(async () => {
    await cluster.stop();
    relay.close();
    receiver.close();
    await postgres.destroy();
  });

  test('commits a step but its reply is lost, the run goes on as if nothing had happened', async () => {
    const task = await a.start('', { skill: 'steps' });
    await cluster.reached(task, 'two@a');
    relay.loseReplyTo('tries');
    cluster.open(task);
    const done = await untilState(b, task.id, 'COMPLETED');
    expect(relay.hasLostReply()).toBe(true);
    expect(outputsOf(done)).toEqual([{ by: ['a', 'a', 'a'], attempt: 1 }]);
    expect((await cluster.log(task)).map(({ kind }) => kind).join(' ')).toBe(
      'opened step step step artifact ended',
    );
  });

  test('goes silent for one replica, that one aborts its run and another takes it', async () => {
    const task = await a.start('', { skill: 'steps' });
    await cluster.reached(task, 'two@a');
    relay.silence();
    await cluster.reached(task, 'abort:lease-lost@a');
    await cluster.reached(task, 'two@b');
    relay.reset();
    cluster.open(task);
    const done = await untilState(b, task.id, 'COMPLETED');
    expect(outputsOf(done)).toEqual([{ by: ['a', 'b', 'b'], attempt: 2 }]);
    await until(async () => (await a.rpc('GetTask', { id: task.id })).result);
  });

  describe('crashes', () => {
    let cut, finishing, told, stream;

    test('callers get 503 with Retry-After, and no word of SQL or addresses', async () => {
      cut = await a.start('', { skill: 'steps' });
      finishing = await a.start('', { skill: 'steps', ...withWebhook(receiver.url) });
      told = await a.start('', { skill: 'tell' });
      stream = await b
        .with({ headers: { 'Last-Event-ID': '1' } })
        .stream('SubscribeToTask', { id: told.id });
      await stream.read(upTo('two '));
      for (const task of [cut, finishing]) await cluster.reached(task, 'two@a');

      await postgres.stop('SIGQUIT');
      // At once, while its lease lasts: behind a pooler the first 503 can take longer than that.
      cluster.open(finishing);
      await until(async () => (await b.rpc('GetTask', { id: cut.id })).status === 503);
      for (const [method, params] of [
        ['SendMessage', { message: message('x') }],
        ['SendStreamingMessage', { message: message('x') }],
        ['GetTask', { id: cut.id }],
        ['CancelTask', { id: cut.id }],
        ['SubscribeToTask', { id: cut.id }],
        ['ListTasks', {}],
      ]) {
        const { status, headers, error } = await b.rpc(method, params);
        expect([method, status, headers.get('retry-after')]).toEqual([method, 503, '1']);
        expect(error.message).toBe('The database is unavailable. Try again shortly.');
      }
    });

    test('and stays away for a whole lease, runs are aborted and go on later in the same attempt', async () => {
      await cluster.reached(cut, 'abort:lease-lost@a');
      await postgres.start();
      for (const replica of [a, b]) {
        await until(async () => (await replica.rpc('GetTask', { id: cut.id })).result);
      }
      cluster.open(cut);
      expect(outputsOf(await untilState(b, cut.id, 'COMPLETED'))[0].attempt).toBe(1);
    });

    test('a step that finished meanwhile is stored, and the webhook is sent', async () => {
      await until(() => receiver.of(finishing).length > 0);
      expect(cluster.notes(finishing).filter(({ what }) => what === 'two')).toHaveLength(1);
      expect(receiver.of(finishing)[0].state).toBe('TASK_STATE_COMPLETED');
    });

    test('an open stream goes on', async () => {
      cluster.open(told);
      expect(summaryOf((await stream.read()).at(-1))).toBe('COMPLETED');
    });

    test('both processes live and listen for hints again', async () => {
      const listeners = `SELECT FROM pg_stat_activity WHERE query LIKE 'LISTEN %'`;
      await until(async () => (await cluster.sql(listeners)).length === 2);
      // The task's row still says that it runs, so nothing but the hint can stop it.
      const task = await a.start('', { skill: 'steps' });
      await cluster.reached(task, 'two@a');
      await cluster.sql(
        `SELECT pg_notify('$schema_hints', 'test stopped ' || lease) FROM $schema.task WHERE id = $1`,
        [task.id],
      );
      await cluster.reached(task, 'abort:canceled@a');
      expect(a.output() + b.output()).not.toContain('ERROR');
    });
  });
});
