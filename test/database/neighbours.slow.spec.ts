import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, afterEach, beforeAll, expect, jest, test } from '@jest/globals';
import { A2AAgent, A2ATasksService, Input, Skill } from 'nest-a2a';
import pg from 'pg';
import { DataSource } from 'typeorm';
import { deferred } from '../../src/lib/deferred.js';
import { Housekeeping } from '../../src/scheduler/housekeeping.js';
import { Database } from '../../src/store/connection/database.js';
import { startApp } from '../support/app.js';
import { databaseUrl, describeOnPostgres, freshStore } from '../support/database.js';
import { until } from '../support/until.js';

const pairs = { running: 0, most: 0, ended: 0, release: deferred<void>() };

@A2AAgent({ id: 'desk', name: 'Desk', description: 'Takes work.' })
class DeskAgent {
  @Skill({ description: 'Ends at once.', default: true }) quick() {
    return 'Done.';
  }
  @Skill({ description: 'Is counted.', rate: { limit: 10, perMs: 1 } }) rated() {
    return 'Done.';
  }
  @Skill({ description: 'Runs two at a time.', concurrency: { limit: 2 } })
  async paired(@Input() text: string) {
    pairs.most = Math.max(pairs.most, ++pairs.running);
    await (text === 'Stay.' ? pairs.release.promise : sleep(2));
    pairs.running--;
    pairs.ended++;
    return 'Done.';
  }
  @Skill({ description: 'Is limited.', concurrency: { limit: 20 } }) limited() {
    return 'Done.';
  }
}

// A publication and an open transaction bear on a whole database, so these tests have their own.
describeOnPostgres('in a database that others use too', () => {
  const store = freshStore();
  let server, url, front, worker, other;

  beforeAll(async () => {
    server = new pg.Client(databaseUrl);
    await server.connect();
    await server.query(`CREATE DATABASE ${store.schema} TEMPLATE template0`);
    url = Object.assign(new URL(databaseUrl), { pathname: store.schema }).href;
    other = new pg.Client(url);
    await other.connect();
    await other.query('CREATE PUBLICATION everything FOR ALL TABLES');
    const start = (runs) =>
      startApp({ providers: [DeskAgent], options: { ...store, database: { url }, runs } });
    // The front runs nothing, so every task goes through the queue.
    front = await start({ concurrency: 0 });
    worker = await start({});
  });
  afterEach(() => void jest.restoreAllMocks());
  afterAll(async () => {
    await Promise.all([other.end(), front.close(), worker.close()]);
    await server.query(`DROP DATABASE ${store.schema} WITH (FORCE)`).finally(() => server.end());
  });

  const start = (id, more = {}) =>
    front.app.get(A2ATasksService).start({ text: 'Go.', caller: { id }, ...more });
  const drained = () =>
    until(async () => {
      const open = await front.sql(
        `SELECT FROM $schema.task WHERE state <> 'TASK_STATE_COMPLETED' LIMIT 1`,
      );
      return open.length === 0;
    }, 150_000);

  test('every table has the primary key that a publication needs', async () => {
    const tables = await front.sql(
      `SELECT relname AS name, EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND indisprimary) AS "hasKey"
       FROM pg_class c WHERE relnamespace = '$schema'::regnamespace AND relkind IN ('r', 'p')`,
    );
    expect(tables.map(({ name }) => name)).toEqual(expect.arrayContaining(['task', 'job']));
    expect(tables.filter(({ hasKey }) => !hasKey)).toEqual([]);
  });

  test('the starts that a rate has counted are pruned under a publication', async () => {
    const housekeeping = worker.app.get(Housekeeping);
    await Promise.all([housekeeping.stop(), front.app.get(Housekeeping).stop()]);
    await start('ann', { skill: 'rated' });
    await drained();
    expect(await front.sql('SELECT FROM $schema.rate_start')).toHaveLength(1);
    await until(async () => {
      housekeeping.start();
      await housekeeping.stop();
      return (await front.sql('SELECT FROM $schema.rate_start')).length === 0;
    });
  });

  /** The median of the blocks that our insert and our claim of a lone task read. */
  async function blocksPerTask(skill?) {
    const blocks = { insert_tasks: [], claim_tasks: [] };
    const read = `SELECT sum(pg_stat_get_xact_blocks_fetched(oid))::int AS n FROM pg_class
      WHERE relnamespace = '${store.schema}'::regnamespace`;
    for (const { app } of [front, worker]) {
      const database = app.get(Database);
      const query = database.query.bind(database);
      jest.spyOn(database, 'query').mockImplementation((text: any, values) => {
        const name = Object.keys(blocks).find((one) => text.includes(one));
        if (!name) return query(text, values);
        return database.transaction(async (tx) => {
          const [before] = await tx.query(read);
          const rows = await tx.query(text, values);
          if (rows.length > 0) blocks[name].push((await tx.query(read))[0].n - before.n);
          return rows;
        });
      });
    }
    for (let n = 0; n < 17; n++) await start('busy', { skill }).then(drained);
    jest.restoreAllMocks();
    const [insert, claim] = Object.values(blocks).map((all) => all.toSorted((a, b) => a - b)[8]);
    return { insert, claim };
  }

  test('an insert and a claim stay cheap while a transaction is open and 4,000 tasks pass', async () => {
    const [before, limitedBefore] = [await blocksPerTask(), await blocksPerTask('limited')];
    await other.query('BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1');
    let sent = 0;
    // Half are one caller's, and take a turn each. The others' callers share turns.
    const sender = async () => {
      while (sent < 4000)
        await start(sent++ % 2 ? 'busy' : `caller ${sent}`, sent % 5 ? {} : { skill: 'limited' });
    };
    await Promise.all(Array.from({ length: 8 }, sender));
    await drained();
    const after = await blocksPerTask();
    const limitedAfter = await blocksPerTask('limited').finally(() => other.query('COMMIT'));
    expect(after.insert).toBeLessThan(5 * before.insert);
    expect(after.claim).toBeLessThan(5 * before.claim);
    expect(limitedAfter.claim).toBeLessThan(5 * limitedBefore.claim);
  });

  test('a long run counts against its limit, however many others have passed it', async () => {
    const long = await start('ann', { skill: 'paired', text: 'Stay.' });
    await until(() => pairs.running === 1);
    await Promise.all(Array.from({ length: 40 }, () => start('busy', { skill: 'paired' })));
    await until(() => pairs.ended === 40, 150_000);
    pairs.release.resolve();
    await front.app.get(A2ATasksService).wait(long.id);
    expect(pairs.most).toBe(2);
  });

  test.each(['READ COMMITTED', 'REPEATABLE READ'])(
    'a task that a long %s transaction starts is claimed, though others have passed it',
    async (isolation: any) => {
      const orm = await new DataSource({ type: 'postgres', url }).initialize();
      const pass = () => Promise.all(Array.from({ length: 40 }, () => start('busy'))).then(drained);
      const { id } = await orm
        .transaction(isolation, async (transaction) => {
          await transaction.query('SELECT 1');
          await pass();
          const task = await start('ann', { transaction });
          await pass();
          return task;
        })
        .finally(() => orm.destroy());
      const { status } = await front.app.get(A2ATasksService).wait(id);
      expect(status.state).toBe('TASK_STATE_COMPLETED');
    },
  );
});
