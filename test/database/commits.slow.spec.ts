import { AsyncLocalStorage } from 'node:async_hooks';
import { afterAll, afterEach, beforeAll, describe, expect, test } from '@jest/globals';
import { Kysely, PostgresDialect } from 'kysely';
import pg from 'pg';
import { DataSource, EntitySchema } from 'typeorm';
import { deferred } from '../../src/lib/deferred.js';
import { Database } from '../../src/store/connection/database.js';
import { pgBouncer, startPgBouncer } from '../support/replicas/pgbouncer.js';
import { fail, script, startScripts } from '../support/scripts.js';
import { databaseUrl, freshStore } from '../support/database.js';
import { until } from '../support/until.js';
import { outputsOf, stateOf } from '../support/wire.js';

const ENDED = /ended from inside.*nothing was committed/;
const SCRIPT_REFUSED = /nothing was committed: The script was not run/;

const SETUPS = [
  'embedded',
  ...(databaseUrl ? ['url', 'lent', 'lent, with a connect hook'] : []),
  ...(databaseUrl && pgBouncer ? ['PgBouncer'] : []),
];

describe.each(SETUPS)('run.transaction (%s)', (setup) => {
  const { schema } = freshStore();
  const table = `${schema}.entry`;
  const Entry = new EntitySchema<any>({
    name: 'entry',
    schema,
    columns: { id: { type: 'int', primary: true, generated: true }, task: { type: 'text' } },
    relations: {
      earlier: {
        type: 'many-to-one',
        target: 'entry',
        lazy: true,
        joinColumn: { name: 'earlier' },
      },
    },
  });
  let app, source, bouncer;

  /** One connection for the app's transactions, so that each gets the session of the one before. */
  async function databaseOf() {
    const own = { entities: [Entry], poolSize: 1 };
    if (setup === 'embedded')
      return { entities: [Entry], synchronize: false, embedded: 'memory://' };
    if (setup === 'url') return { ...own, url: databaseUrl };
    if (setup === 'PgBouncer') return { ...own, url: (bouncer = await startPgBouncer(2)).url };
    const onConnect = (client) => client.query("SET app.region = 'eu'");
    const extra = setup === 'lent' ? {} : { onConnect };
    return new DataSource({ ...own, type: 'postgres', url: databaseUrl, extra }).initialize();
  }

  beforeAll(async () => {
    app = await startScripts({ options: { schema, database: await databaseOf() } });
    await app.sql(`CREATE TABLE ${table} (id serial PRIMARY KEY, task text NOT NULL,
      earlier int, code int UNIQUE DEFERRABLE INITIALLY DEFERRED)`);
    source = await app.app.get(Database).app();
  });
  afterEach(() => void source.subscribers.splice(0));
  afterAll(async () => {
    await app.close();
    if (source.isInitialized) await source.destroy();
    await bouncer?.stop();
  });

  const rowsOf = async (id) => (await app.sql(`SELECT FROM ${table} WHERE task = $1`, [id])).length;
  const insertOf = (task) => `INSERT INTO ${table} (task) VALUES ('${task}')`;
  const swallow = () => {};

  /** Runs `work` after an insert, with one retry, and gives the step's result and its rows. */
  async function attempt(work) {
    const task = await app.send((run) =>
      run
        .transaction(
          'book',
          async (manager) => {
            await manager.insert(Entry, { task: run.taskId });
            return (await work(manager, run.taskId)) ?? 'Booked';
          },
          { retries: 1, backoffMs: 1 },
        )
        .catch(({ message }) => message),
    );
    return [outputsOf(task)[0], await rowsOf(task.id)];
  }
  const failure = (why) => [expect.stringMatching(why), 0];

  describe('fails, and names the first error, if', () => {
    const NULL_TASK = /nothing was committed: null value in column "task"/;

    test('a statement that is not awaited fails', async () => {
      const work = (manager) => void manager.insert(Entry, { task: null }).catch(swallow);
      expect(await attempt(work)).toEqual(failure(NULL_TASK));
    });

    test('the function goes on after an error', async () => {
      const work = async (manager) => {
        await manager.insert(Entry, { task: null }).catch(swallow);
        await manager.query('SELECT 1');
      };
      expect(await attempt(work)).toEqual(failure(NULL_TASK));
    });

    test.each(['afterTransactionStart', 'afterInsert', 'beforeTransactionCommit'])(
      'a subscriber catches its own error in %s',
      async (hook) => {
        source.subscribers.push({
          [hook]: ({ manager }) => manager.query('SELECT 1/0').catch(swallow),
        });
        expect(await attempt(swallow)).toEqual(failure(/nothing was committed: division by zero/));
      },
    );

    test('a nested transaction is left open', async () => {
      const work = (manager) => manager.queryRunner.startTransaction();
      expect(await attempt(work)).toEqual(failure(/savepoint.*left open/));
    });

    test('a deferred constraint fails at the commit', async () => {
      const work = (manager, task) =>
        manager.query(`INSERT INTO ${table} (task, code) VALUES ($1, 1), ($1, 1)`, [task]);
      expect(await attempt(work)).toEqual(failure(/duplicate key/));
    });
  });

  test('an undo that Postgres rolls back is a failed undo', async () => {
    const undo = (manager) => void manager.query('SELECT 1/0').catch(swallow);
    const task = await app.send((run) =>
      run.transaction('book', () => 1, { undo, backoffMs: 1 }).then(fail('No.')),
    );
    await until(async () => (await app.row(task)).undo === 'failed');
    expect(JSON.stringify(await app.events(task))).toContain('division by zero');
  });

  describe('commits nothing when it is ended from inside', () => {
    test.each([
      ['COMMIT', ENDED],
      ['/* done */ eNd\r\nWORK;', ENDED],
      ['COMMIT AND CHAIN', ENDED],
      ["PREPARE TRANSACTION 'x'", ENDED],
      ['BEGIN; $insert; COMMIT; $insert', ENDED],
      ['rollback', ENDED],
      ['-- no\nABORT', ENDED],
      ['ROLLBACK AND CHAIN', ENDED],
      ['CLOSE ALL', ENDED],
      ['ROLLBACK; $insert', SCRIPT_REFUSED],
      ['SELECT 1;/**/abort;BEGIN;$insert;COMMIT', SCRIPT_REFUSED],
    ])('by %j', async (text, why) => {
      const work = async (manager, task) => {
        await manager.query(text.replaceAll('$insert', insertOf(task))).catch(swallow);
        await manager.query(insertOf(task)).catch(swallow);
      };
      expect(await attempt(work)).toEqual(failure(why));
    });

    test('by a script that commits after an error', async () => {
      const work = async (manager, task) => {
        await manager.query('SELECT 1/0').catch(swallow);
        await manager.query(`COMMIT; ${insertOf(task)}`).catch(swallow);
      };
      expect(await attempt(work)).toEqual(failure(/division by zero/));
    });

    test('by statements that were sent together', async () => {
      const work = async (manager, task) => {
        const client = await manager.queryRunner.connect();
        await Promise.allSettled([client.query('ROLLBACK'), client.query(insertOf(task))]);
      };
      expect(await attempt(work)).toEqual(failure(ENDED));
    });

    test.each(['commitTransaction', 'rollbackTransaction'])("by TypeORM's %s", async (end) => {
      expect(await attempt((manager) => manager.queryRunner[end]())).toEqual(failure(ENDED));
    });

    test("by Kysely's transaction, also at an operator's retry", async () => {
      const task = await app.send((run) =>
        run.transaction('book', async (manager) => {
          const pool: any = { connect: () => manager.queryRunner.connect() };
          await new Kysely<any>({ dialect: new PostgresDialect({ pool }) })
            .transaction()
            .execute((db) => db.insertInto(table).values({ task: run.taskId }).execute());
        }),
      );
      await app.admin.post(`tasks/${task.id}/retry`);
      await app.reaches(task, 'FAILED');
      const steps = (await app.events(task)).filter(({ kind }) => kind === 'step');
      expect(steps.map(({ error }) => ENDED.test(error.message))).toEqual([true, true]);
      expect([stateOf(task), await rowsOf(task.id)]).toEqual(['FAILED', 0]);
    });
  });

  test.each<[string, any]>([
    ['a save that is not awaited', (manager, task) => void manager.save(Entry, { task })],
    ['a script', (manager, task) => manager.query(`DO $$ BEGIN\nEND $$; ${insertOf(task)}`)],
    [
      'text that only reads like an ending',
      (manager, task) => manager.query(`${insertOf(task)} RETURNING '; ROLLBACK; COMMIT'`),
    ],
    [
      'a nested transaction that failed',
      async (manager, task) => {
        await manager.transaction((inner) => inner.insert(Entry, { task: null })).catch(swallow);
        await manager.transaction((inner) => inner.insert(Entry, { task }));
      },
    ],
    [
      'a script that goes back to a savepoint',
      async (manager, task) => {
        await manager.query('SAVEPOINT a; SELECT 1/0').catch(swallow);
        await manager.query(`ROLLBACK TO a; RELEASE a; ${insertOf(task)}`);
      },
    ],
    [
      'a library that releases the client',
      async (manager, task) => {
        const pool: any = { connect: () => manager.queryRunner.connect() };
        const db = new Kysely<any>({ dialect: new PostgresDialect({ pool }) });
        await db.insertInto(table).values({ task }).execute();
      },
    ],
  ])('commits once with %s', async (_name, work) => {
    const done = (manager, task) => Promise.resolve(work(manager, task)).then(swallow);
    expect(await attempt(done)).toEqual(['Booked', 2]);
  });

  test('refuses a statement that comes when its connection is in another transaction', async () => {
    let stale, client;
    await attempt(async (manager) => {
      [stale, client] = [manager, await manager.queryRunner.connect()];
    });
    const late = async (_manager, task) => {
      const sent = [stale.insert(Entry, { task }), client.query(insertOf(task))];
      return (await Promise.allSettled(sent)).map(({ reason }: any) => reason?.message).join();
    };
    expect(await attempt(late)).toEqual([
      expect.stringMatching(/already released.*was not run/),
      1,
    ]);
  });

  test('lets subscribers use the connection after the end, and nobody else', async () => {
    let late;
    const told = [];
    const hook = (name) => async (event) => {
      told.push(name, await late().catch(({ message }) => /was not run/.test(message)));
      await event.manager.query(insertOf(`${schema} ${name}`));
    };
    source.subscribers.push({
      afterTransactionRollback: hook('rollback'),
      afterTransactionCommit: hook('commit'),
    });
    const work = async (manager, task) => {
      const go = deferred();
      const sent = go.promise.then(() => manager.query(insertOf(task)));
      late = () => (go.resolve(), sent);
      if (told.length === 0) throw new Error('Busy.');
    };
    expect(await attempt(work)).toEqual(['Booked', 1]);
    expect(told).toEqual(['rollback', true, 'commit', true]);
    expect([await rowsOf(`${schema} rollback`), await rowsOf(`${schema} commit`)]).toEqual([1, 1]);
  });

  describe('leaves nothing on the session', () => {
    const STATE = `SELECT current_user AS role, nullif(current_setting('app.tenant', true), '') AS tenant,
      current_setting('search_path') AS path, current_setting('TimeZone') AS zone,
      current_setting('application_name') AS name, current_setting('app.region', true) AS region,
      to_regclass('pg_temp.scratch')::text AS scratch`;
    const read = async () => (await attempt(async (manager) => (await manager.query(STATE))[0]))[0];
    let before;
    beforeAll(async () => {
      before = (await source.query(STATE))[0];
    });

    test.each([
      "SET app.tenant = 'acme'",
      "SELECT set_config('app.tenant', 'acme', false)",
      "SET search_path = acme; SET TIME ZONE 'Asia/Tokyo'",
      // The role is every Postgres's own, and has no rights in our schema.
      'SET LOCAL ROLE pg_monitor',
      'SET ROLE pg_monitor',
      'SET SESSION AUTHORIZATION pg_monitor',
      'CREATE TEMP TABLE scratch (secret text)',
    ])('after %s', async (text) => {
      expect(await attempt((manager) => manager.query(text).then(swallow))).toEqual(['Booked', 1]);
      // A pooler has two sessions to choose from.
      expect([await read(), await read(), ...(await app.sql(STATE))]).toEqual([
        before,
        before,
        { ...before, name: expect.any(String) },
      ]);
    });
  });

  test("an entity's lazy relation loads after the transaction", async () => {
    let entry;
    await attempt(async (manager, task) => {
      await manager.query(`UPDATE ${table} SET earlier = id WHERE task = $1`, [task]);
      entry = await manager.findOneBy(Entry, { task });
    });
    expect((await entry.earlier).id).toBe(entry.id);
  });

  if (setup.startsWith('lent')) {
    test("the app's own settings and locks on a connection stay as the app left them", async () => {
      await source.query('SET search_path = acme; SELECT pg_advisory_lock(pg_backend_pid())');
      await attempt(swallow);
      await source.query('RESET search_path');
      await attempt(swallow);
      const state = `SELECT current_setting('search_path') AS path, pg_advisory_unlock(pg_backend_pid()) AS held`;
      expect(await source.query(state)).toEqual([{ path: '"$user", public', held: true }]);
    });
  } else {
    test('a setting that a function hides is cleared, also on a pool that is watched', async () => {
      source.driver.master.on('connect', swallow);
      await app.sql(`CREATE FUNCTION $schema.hide() RETURNS text LANGUAGE sql
        AS $$ SELECT set_config('app.hidden', 'acme', false) $$`);
      await attempt((manager) => manager.query(`SELECT ${schema}.hide()`));
      const read = (manager) =>
        manager.query(`SELECT nullif(current_setting('app.hidden', true), '') AS tenant`);
      expect(await attempt(async (manager) => (await read(manager))[0])).toEqual([
        { tenant: null },
        1,
      ]);
    });
  }

  test("a task that is started while the app's transaction rolls back is not stored", async () => {
    const text = script(() => 'ran');
    const contextId = `late-${schema}`;
    const runner = source.createQueryRunner();
    await runner.startTransaction();
    const sql = await app.app.get(Database).within(runner.manager);
    const client = await runner.connect();
    const settled = await Promise.allSettled([
      client.query('ROLLBACK'),
      sql.query(insertOf(contextId)),
      app.tasks.start({ text, contextId, transaction: runner.manager }),
    ]);
    await runner.release();
    expect(settled.map(({ reason }: any) => reason?.message)).toEqual([
      undefined,
      expect.stringContaining('an open transaction'),
      expect.stringContaining('an open transaction'),
    ]);
    expect(await rowsOf(contextId)).toBe(0);
    expect(await app.sql('SELECT FROM $schema.task WHERE context_id = $1', [contextId])).toEqual(
      [],
    );
  });

  test("the module's own transaction commits whole, or says why not", async () => {
    const database = app.app.get(Database);
    const caught = database.transaction(async (tx) => {
      await tx.query(insertOf('own'));
      void tx.query('SELECT 1/0').catch(swallow);
    });
    await expect(caught).rejects.toThrow('nothing was committed: division by zero');
    let branch;
    const split = database.transaction((tx) => {
      branch = tx.query('SELECT 1').then(() => tx.query(insertOf('own')));
      return Promise.all([branch, fail('No.')()]);
    });
    await expect(split).rejects.toThrow('No.');
    await expect(branch).rejects.toThrow('has ended');
    expect(await rowsOf('own')).toBe(0);
  });

  test('each function, subscriber and callback has its own context, while all wait', async () => {
    const tenants = new AsyncLocalStorage();
    const seen = new Map();
    const see = ({ queryRunner }) => void seen.get(queryRunner)?.push(tenants.getStore());
    source.subscribers.push({ afterInsert: see, afterQuery: see, afterTransactionCommit: see });
    const book = async (manager) => {
      const mine = [tenants.getStore()];
      seen.set(manager.queryRunner, mine);
      await manager.insert(Entry, { task: 'context' });
      const client = await manager.queryRunner.connect();
      await new Promise((done) =>
        client.query('SELECT', () => done(mine.push(tenants.getStore()))),
      );
    };
    const names = ['ann', 'bob', 'cy'];
    await Promise.all(
      names.map((name) => app.send((run) => tenants.run(name, () => run.transaction('t', book)))),
    );
    const all = [...seen.values()].map((mine) => mine.join());
    expect(new Set(all)).toEqual(new Set(names.map((name) => Array(5).fill(name).join())));
  });

  if (setup === 'lent') {
    test.each([
      ['writes', (repository, task) => repository.save({ task })],
      ['reads', (repository, task) => repository.countBy({ task })],
    ])("refuses the app's own repository that %s, and names one that works", async (_, use) => {
      const own = source.getRepository(Entry);
      expect(await attempt((_, task) => use(own, task))).toEqual(failure(/withRepository/));
      const [, rows] = await attempt((manager, task) => use(manager.withRepository(own), task));
      expect(rows).toBeGreaterThan(0);
    });

    test('leaves the pool to code that it began, once it is over', async () => {
      const over = deferred();
      let counted: Promise<number>;
      await attempt((_, task) => {
        counted = over.promise.then(() => source.manager.countBy(Entry, { task }));
      });
      over.resolve();
      expect(await counted).toBe(1);
    });
  }

  if (setup === 'embedded') return;

  test("a connection's events have the context of no tenant", async () => {
    const tenants = new AsyncLocalStorage();
    const heard = [];
    let tries = 0;
    const work = async (manager) => {
      // The next try has to open a connection.
      if (++tries === 1) await manager.query('SELECT pg_terminate_backend(pg_backend_pid())');
      (await manager.queryRunner.connect()).once('notice', () => heard.push(tenants.getStore()));
      await manager.query("DO $$ BEGIN RAISE NOTICE 'x'; END $$");
    };
    await app.send((run) => tenants.run('ann', () => run.transaction('t', work)));
    expect([tries, heard]).toEqual([2, [undefined]]);
  });

  test('a plain transaction adds four round trips to those of its function', async () => {
    await attempt(swallow);
    const client = await source.driver.master.connect();
    client.release();
    let trips = 0;
    const count = () => trips++;
    client.connection.on('readyForQuery', count);
    await attempt((manager) => manager.query(`UPDATE ${table}\nSET code = NULL`).then(swallow));
    client.connection.off('readyForQuery', count);
    expect(trips).toBe(2 + 4);
  });

  test('takes a query that submits itself, as a stream does', async () => {
    const work = async (manager) => {
      const client = await manager.queryRunner.connect();
      client.query(new pg.Query('SELECT 1/0')).on('error', swallow);
    };
    expect(await attempt(work)).toEqual(failure(/nothing was committed/));
  });
});
