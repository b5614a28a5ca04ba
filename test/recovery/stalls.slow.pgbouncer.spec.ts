import { afterEach, beforeEach, expect, test } from '@jest/globals';
import pg from 'pg';
import { databaseUrl, describeOnPostgres } from '../support/database.js';
import { until, untilState } from '../support/until.js';
import { message, outputsOf } from '../support/wire.js';
import { Cluster } from '../support/replicas/cluster.js';
import { roleWith } from '../support/replicas/hostile.js';
import { startRelay } from '../support/replicas/relay.js';

describeOnPostgres('a replica with runs in progress', () => {
  let cluster;
  beforeEach(() => {
    cluster = new Cluster(databaseUrl);
  });
  afterEach(() => cluster.stop());

  async function startRuns(replica) {
    const tasks = await Promise.all(
      [1, 2, 3, 4, 5].map(() => replica.start('', { skill: 'steps' })),
    );
    for (const task of tasks) await cluster.reached(task, 'two@a');
    return tasks;
  }

  async function expectEachStepOnce(replica, tasks) {
    for (const task of tasks) {
      const done = await untilState(replica, task.id, 'COMPLETED');
      expect(outputsOf(done)[0].attempt).toBe(1);
      expect(cluster.trail(task)).toEqual(['one@a', 'two@a', 'three@a']);
    }
  }

  test('keeps them when the connection that renews their leases goes silent', async () => {
    const relay = await startRelay(databaseUrl);
    try {
      const replica = await cluster.start('a', { database: { url: relay.url } });
      const tasks = await startRuns(replica);
      relay.silenceNext('renewed AS');
      await until(relay.hasSilenced);
      const [{ at }] = await cluster.sql(
        'SELECT max(lease_expires_at)::text AS at FROM $schema.task',
      );
      const renewed = 'SELECT FROM $schema.task WHERE lease_expires_at > $1';
      await until(async () => (await cluster.sql(renewed, [at])).length === tasks.length);
      for (const task of tasks) cluster.open(task);
      await expectEachStepOnce(replica, tasks);
    } finally {
      relay.close();
    }
  });

  test('waits out a lock that outlasts statement_timeout, while a send gets 503', async () => {
    const url = await roleWith(databaseUrl, { statement_timeout: '1s' });
    const replica = await cluster.start('a', { database: { url }, runs: { leaseMs: 30_000 } });
    const tasks = await startRuns(replica);
    const holder = new pg.Client(databaseUrl);
    await holder.connect();
    try {
      await holder.query(`BEGIN; LOCK ${cluster.schema}.task`);
      for (const task of tasks) cluster.open(task);
      for (const _try of [1, 2]) {
        expect((await replica.rpc('SendMessage', { message: message('x') })).status).toBe(503);
      }
    } finally {
      await holder.end();
    }
    await expectEachStepOnce(replica, tasks);
  });
});
