import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import pg from 'pg';
import { MIGRATIONS } from '../../migrations/index.js';
import { built } from '../support/build.js';
import { databaseUrl, describeOnPostgres } from '../support/database.js';
import { until, untilState } from '../support/until.js';
import { outputsOf } from '../support/wire.js';
import { Cluster } from '../support/replicas/cluster.js';

async function migrate(args, env = {}) {
  const command = [built('src/cli/main.ts'), 'migrate', ...args];
  const options = { env: { ...process.env, DATABASE_URL: '', ...env } };
  return (await promisify(execFile)(process.execPath, command, options)).stdout;
}

describeOnPostgres('on a new schema', () => {
  let cluster;
  beforeEach(() => {
    cluster = new Cluster(databaseUrl);
  });
  afterEach(() => cluster.stop());

  /** Through the queue, which an expiry needs. */
  async function expectToWork(replica) {
    const { id } = await replica.send({ expiresInMs: 1, catches: true }, { skill: 'expires' });
    expect(outputsOf(await untilState(replica, id, 'COMPLETED'))).toEqual(['Nobody answered.']);
  }

  test('replicas that start together all serve, and migrate it once', async () => {
    // Held until all of them wait for it, so that they do race.
    const lock = new pg.Client(databaseUrl);
    await lock.connect();
    await lock.query('SELECT pg_advisory_lock(hashtext($1))', [`nest-a2a:${cluster.schema}`]);
    const starting = cluster.startAll(['a', 'b', 'c']);
    const waiters = `SELECT FROM pg_stat_activity WHERE $1 = ANY(pg_blocking_pids(pid))`;
    await until(async () => (await cluster.sql(waiters, [lock.processID])).length === 3, 60_000);
    await lock.end();

    await Promise.all((await starting).map(expectToWork));
    expect(await cluster.sql('SELECT name FROM $schema.migration')).toHaveLength(MIGRATIONS.length);
  });

  test('migrate: false refuses to start until the migrate command has run', async () => {
    const start = () => cluster.start('a', { migrate: false });
    await expect(start()).rejects.toThrow(`Run "npx nest-a2a migrate --schema ${cluster.schema}"`);
    expect(await cluster.sql(`SELECT FROM pg_namespace WHERE nspname = '$schema'`)).toEqual([]);

    const schema = ['--schema', cluster.schema];
    expect(await migrate([...schema, '--url', databaseUrl])).toMatch(/^Applied CreateTables/);
    const [again, replica] = await Promise.all([
      migrate(schema, { DATABASE_URL: databaseUrl }),
      start(),
    ]);
    expect(again).toBe(`The schema "${cluster.schema}" is up to date.\n`);
    await expectToWork(replica);
  });

  test('the SQL that migrate --sql prints is enough to start on, and leaves nothing pending', async () => {
    const schema = ['--schema', cluster.schema];
    await cluster.sql(await migrate([...schema, '--sql']));
    await expectToWork(await cluster.start('a', { migrate: false }));
    expect(await migrate([...schema, '--url', databaseUrl])).not.toContain('Applied');
  });
});
