import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import pg from 'pg';
import { MIGRATIONS } from '../../migrations/index.js';
import { migrateApart } from '../../src/store/connection/migrator.js';
import { built } from '../support/build.js';
import { databaseUrl, describeOnPostgres, freshStore } from '../support/database.js';
import { serve } from './release-1/app.js';
import { loadFixture } from './support/fixture.js';
import { testReading } from './support/reading-tests.js';
import { testShopTasks } from './support/shop-tests.js';
import { testEndings, testNothingIsLeft, Upgraded } from './support/upgraded.js';

describeOnPostgres('a database that release 1 left', () => {
  testReading(1, serve);

  describe('once a replica works on it', () => {
    const app = new Upgraded(1, serve);
    testNothingIsLeft(app, [
      ...testShopTasks(app),
      ...testEndings(app, [['stranded', [], ['only:new'], ['only']]]),
    ]);
  });
});

describeOnPostgres('the migration of a task that release 1 paused', () => {
  const { schema } = freshStore();
  const client = new pg.Client(databaseUrl);
  afterAll(() => client.end());

  test('puts its question and its deadline on its row, whatever text they hold', async () => {
    const seen = await loadFixture(1, { url: databaseUrl, schema });
    const { id } = seen.tasks.deadlineFar.v1;
    await client.connect();
    const asked = `task_id = '${id}' AND kind = 'suspended'`;
    const { rows } = await client.query(`SELECT seq, body FROM ${schema}.event WHERE ${asked}`);
    const entry = JSON.parse(rows[0].body);
    const name = 'a\0b \ud800 \\u0041 \\u005cu "é" \\';
    entry.suspension.name = entry.status.message.parts[0].text = name;
    await client.query(`UPDATE ${schema}.event SET body = $1 WHERE ${asked}`, [
      JSON.stringify(entry),
    ]);

    await migrateApart(databaseUrl, schema);
    const [row] = (await client.query(`SELECT * FROM ${schema}.task WHERE id = '${id}'`)).rows;
    const { id: suspensionId, expiresAt: until } = entry.suspension;
    const topic = `answer:${entry.status.message.messageId}`;
    expect({ ...row, waits: JSON.parse(row.waits) }).toMatchObject({
      run_state: 'asleep',
      status_seq: rows[0].seq,
      due_at: new Date(until),
      topics: [topic],
      waits: [{ name, kind: 'question', topic, until, details: { suspensionId } }],
    });
    const jobs = await client.query(`SELECT FROM ${schema}.job WHERE name = 'deadlines'`);
    expect(jobs.rowCount).toBe(0);
  });
});

describeOnPostgres('migrate --sql, given a database', () => {
  const { schema } = freshStore();
  const client = new pg.Client(databaseUrl);
  const script = async (env = databaseUrl, ...more) => {
    const command = [built('src/cli/main.ts'), 'migrate', '--sql', '--schema', schema, ...more];
    const options = { env: { ...process.env, DATABASE_URL: env } };
    return (await promisify(execFile)(process.execPath, command, options)).stdout;
  };
  const recorded = (sql) =>
    [...sql.matchAll(/VALUES \(\d{13}, '(\w+)'\)/g)].map(([, name]) => name);

  beforeAll(() => Promise.all([client.connect(), loadFixture(1, { url: databaseUrl, schema })]));
  afterAll(() => client.end());

  test('prints only what is pending there, which then leaves nothing', async () => {
    // As if the schema were from before release 1's second migration.
    await client.query(`DELETE FROM ${schema}.migration WHERE name LIKE 'CreateFunctions%';
      DROP FUNCTION ${schema}.create_tasks, ${schema}.append_events, ${schema}.read_tasks`);
    const upgrade = await script('', '--url', databaseUrl);
    expect(recorded(upgrade)).toEqual(MIGRATIONS.slice(1).map(({ name }) => name));
    await client.query(upgrade);
    expect(await script()).toBe(`-- The schema "${schema}" is up to date.\n`);
  });
});
