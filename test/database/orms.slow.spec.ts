import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { sql as drizzleSql } from 'drizzle-orm';
import { drizzle } from 'drizzle-orm/node-postgres';
import { CompiledQuery, Kysely, PostgresDialect, sql as kyselySql } from 'kysely';
import { A2AAgent, Run, Skill } from 'nest-a2a';
import pg from 'pg';
import { deferred } from '../../src/lib/deferred.js';
import { Database } from '../../src/store/connection/database.js';
import { fail, play, script, startScripts } from '../support/scripts.js';
import { built } from '../support/build.js';
import { databaseUrl, describeOnPostgres, freshStore } from '../support/database.js';
import { generateLedger, ledgerOf, openPrisma, ORMS } from '../support/orms.js';
import { until } from '../support/until.js';
import { outputsOf } from '../support/wire.js';

@A2AAgent({ id: 'lone', name: 'Lone', description: 'One task at a time.', whenBusy: 'reject' })
class LoneAgent {
  @Skill({ description: 'Runs it.' }) plain(@Run() run) {
    return play(run);
  }
}

const swallow = () => {};
const failure = (why) => [expect.stringMatching(why), 0];

describeOnPostgres('with any ORM', () => {
  const { schema } = freshStore();
  const tenant = `tenant_${schema}`;
  const table = `${schema}.ledger`;
  const elsewhere = () => Object.assign(new URL(databaseUrl), { pathname: 'template1' }).href;
  let app, pool, prisma, via;

  beforeAll(async () => {
    const folder = built(schema);
    [app] = await Promise.all([
      startScripts({ options: { schema }, providers: [LoneAgent] }),
      generateLedger(folder),
    ]);
    ({ prisma, via } = await openPrisma(folder, databaseUrl, schema));
    pool = new pg.Pool({ connectionString: databaseUrl });
    pool.on('error', swallow).on('connect', (client) => client.on('error', swallow));
    await app.sql(`CREATE TABLE ${table} (task uuid, what text NOT NULL);
      CREATE TABLE $schema.account AS SELECT 0 AS n; CREATE ROLE ${tenant};
      CREATE FUNCTION $schema.become() RETURNS void LANGUAGE sql AS 'SET LOCAL ROLE ${tenant}'`);
  });
  afterAll(() => Promise.all([app.close(), prisma.$disconnect(), pool.end()]));

  const rowsOf = async (id) => (await app.sql(`SELECT FROM ${table} WHERE task = $1`, [id])).length;
  const insertOf = (task) => `INSERT INTO ${table} VALUES ('${task}', 'x')`;
  const optionsOf = (orm) => (orm === 'Prisma' ? { via } : {});

  /** Runs a transaction with one retry, and gives its result or its error, and the rows that it left. */
  async function outcomeOf(fn, options) {
    const task = await app.send((run) =>
      run
        .transaction('book', async (...given) => (await fn(run.taskId, ...given)) ?? 'Booked', {
          retries: 1,
          backoffMs: 1,
          ...options,
        })
        .catch(({ message }) => message),
    );
    return [outputsOf(task)[0], await rowsOf(task.id)];
  }

  /** As `outcomeOf`, for `work` that follows an insert by that ORM. */
  const attempt = (orm, work, options = {}) =>
    outcomeOf(
      async (task, tx, context) => {
        const ledger = await ledgerOf(orm, schema, tx, context);
        await ledger.book(task, 'first');
        await work(ledger, task, context);
      },
      { ...optionsOf(orm), ...options },
    );

  test.each([
    ['a query', (query) => query],
    ['a list of queries', (query) => [query]],
  ])('a function that returns %s with no execute() fails', async (_, wrap) => {
    const outcome = outcomeOf(async (task, tx, context) => {
      const { db } = await ledgerOf('Kysely', schema, tx, context);
      return wrap(db.insertInto(table).values({ task, what: 'unsent' }));
    }, {});
    expect(await outcome).toEqual(failure(/never sent/));
  });

  describe.each(ORMS)('run.transaction by %s', (orm) => {
    test('commits only the try that succeeds', async () => {
      let tries = 0;
      const work = () => (++tries === 1 ? fail('Busy.')() : undefined);
      expect([await attempt(orm, work), tries]).toEqual([['Booked', 1], 2]);
    });

    test('fails if its function swallows an SQL error', async () => {
      const work = ({ book }, task) => book(task, null).catch(swallow);
      expect(await attempt(orm, work)).toEqual(failure(/statement failed.*nothing was committed/));
    });

    test.each([
      ['a conflict', 'DO $$ BEGIN RAISE serialization_failure; END $$'],
      ['a lost connection', 'SELECT pg_terminate_backend(pg_backend_pid())'],
    ])('is made again after %s, with no retries', async (_, text) => {
      let tries = 0;
      const work = ({ sql }) => ++tries === 1 && sql(text);
      expect([await attempt(orm, work, { retries: 0 }), tries]).toEqual([['Booked', 1], 2]);
    });

    test('fails if it is made read-only, which is no outage to wait out', async () => {
      const work = ({ sql }) => sql('SET TRANSACTION READ ONLY');
      expect(await attempt(orm, work)).toEqual(failure(/was made read-only/));
    });

    test.each(['COMMIT', 'ROLLBACK'])(
      'commits nothing before or after a %s inside it',
      async (text) => {
        const work = async ({ sql, book }, task) => {
          await sql(text).catch(swallow);
          await book(task, 'second');
        };
        expect(await attempt(orm, work)).toEqual(failure(/ended from inside/));
      },
    );

    test.each([
      ['SET LOCAL ROLE', `SET LOCAL ROLE ${tenant}`],
      ['a function that changes the role', `DO $$ BEGIN PERFORM ${schema}.become(); END $$`],
      ['another user', `SET LOCAL SESSION AUTHORIZATION ${tenant}`],
    ])('commits after %s', async (_, text) => {
      expect(await attempt(orm, ({ sql }) => sql(text))).toEqual(['Booked', 1]);
    });

    test('has an undo in a transaction of the same kind', async () => {
      const book = (what) => async (tx, context) =>
        (await ledgerOf(orm, schema, tx, context))
          .book(taskId, context.result ?? what)
          .then(() => 'undone');
      let taskId;
      const task = await app.send((run) => {
        taskId = run.taskId;
        const options = { ...optionsOf(orm), undo: book('') };
        return run.transaction('book', book('done'), options).then(fail('No.'));
      });
      await until(async () => (await rowsOf(task.id)) === 2);
      const rows = await app.sql(`SELECT what FROM ${table} WHERE task = $1 ORDER BY 1`, [task.id]);
      expect(rows).toEqual([{ what: 'done' }, { what: 'undone' }]);
    });
  });

  test.each(['Drizzle', 'Kysely'])(
    "%s's own transaction() on the client is refused with the fix",
    async (orm) => {
      const work = ({ db, book }, task) =>
        orm === 'Kysely'
          ? db.transaction().execute((inner) => book(task, 'inner', inner))
          : db.transaction((inner) => book(task, 'inner', inner));
      expect(await attempt(orm, work)).toEqual(
        failure(/nothing was committed.*leave out the transaction/),
      );
    },
  );

  test('a library that ends the client leaves the transaction open', async () => {
    expect(await attempt('Kysely', ({ db }) => db.destroy())).toEqual(['Booked', 1]);
  });

  test("a subscriber's role holds for the function, and for its deferred triggers", async () => {
    await app.sql(`CREATE SCHEMA ${tenant} AUTHORIZATION ${tenant}; CREATE TABLE ${tenant}.seen (who text);
      GRANT ALL ON ${tenant}.seen TO ${tenant};
      CREATE FUNCTION ${tenant}.see() RETURNS trigger LANGUAGE plpgsql
        AS $$ BEGIN UPDATE ${tenant}.seen SET who = who || ' ' || current_user; RETURN NULL; END $$;
      CREATE CONSTRAINT TRIGGER see AFTER INSERT ON ${tenant}.seen INITIALLY DEFERRED
        FOR EACH ROW EXECUTE FUNCTION ${tenant}.see()`);
    const { subscribers } = await app.app.get(Database).app();
    subscribers.push({
      afterTransactionStart: ({ manager }) => manager.query(`SET LOCAL ROLE ${tenant}`),
    });
    const fn = (_, manager) =>
      manager.query(`INSERT INTO ${tenant}.seen VALUES (current_user)`).then(swallow);
    const [result] = await outcomeOf(fn, {}).finally(() => subscribers.pop());
    expect(result).toBe('Booked');
    expect(await app.sql(`SELECT who FROM ${tenant}.seen`)).toEqual([
      { who: `${tenant} ${tenant}` },
    ]);
  });

  /** An adapter over a plain pool, which refuses nothing by itself. `script` may end it wrongly. */
  const adapterOn = (from, script = (client, work) => work(client).then(() => 'COMMIT')) => ({
    query: (client, text, values) => client.query(text, values),
    async transaction(work) {
      const client = await from.connect();
      try {
        await client.query('BEGIN');
        await client.query(await script(client, work));
      } catch (error) {
        await client.query('ROLLBACK').catch(swallow);
        throw error;
      } finally {
        client.release(client.getTransactionStatus() !== 'I');
      }
    },
  });

  describe('an adapter', () => {
    let calls;
    const book = (task, client) => (calls++, client.query(insertOf(task)).then(swallow));
    const through = async (adapter, fn = book, options = {}) => {
      calls = 0;
      return outcomeOf(fn, { via: adapter, ...options });
    };
    const NO_TRANSACTION = /does not run its statements in one transaction/;

    test.each<[string, any, RegExp]>([
      [
        'begins no transaction',
        () => ({ ...via, transaction: (work) => work(prisma) }),
        NO_TRANSACTION,
      ],
      [
        'queries its pool',
        () => ({ ...via, query: (_, ...rest) => via.query(prisma, ...rest) }),
        NO_TRANSACTION,
      ],
      ['never calls the function', () => ({ ...via, transaction: async () => {} }), NO_TRANSACTION],
      [
        'does not await it',
        () => adapterOn(pool, (client, work) => (work(client).catch(swallow), 'COMMIT')),
        NO_TRANSACTION,
      ],
      [
        'gives no rows',
        () => ({ ...via, query: (tx, text) => tx.$executeRawUnsafe(text) }),
        /must resolve to the rows/,
      ],
    ])('that %s is refused before the function runs', async (_, adapter, why) => {
      expect([await through(adapter()), calls]).toEqual([failure(why), 0]);
    });

    test('on another database is refused before the function runs', async () => {
      const other = new pg.Pool({ connectionString: elsewhere() });
      const outcome = await through(adapterOn(other)).finally(() => other.end());
      expect([outcome, calls]).toEqual([failure(/"via" is on another database/), 0]);
    });

    test.each([() => prisma, () => undefined])('that is none is refused', async (given) => {
      const task = await app.send(async (run) => {
        try {
          await run.transaction('book', swallow, { via: given() });
        } catch (error) {
          return error.message;
        }
      });
      expect(outputsOf(task)[0]).toMatch('must be a TransactionAdapter');
    });

    test.each(['ROLLBACK', 'SELECT'])(
      'that ends with %s and reports no error is no success',
      async (text) => {
        const adapter = adapterOn(pool, (client, work) => work(client).then(() => text));
        expect(await through(adapter)).toEqual(failure(/has not committed/));
      },
    );

    test("that commits after the function's error commits nothing", async () => {
      const adapter = adapterOn(pool, (client, work) =>
        work(client)
          .catch(swallow)
          .then(() => 'COMMIT'),
      );
      const fn = (task, client) => book(task, client).then(fail('No.'));
      expect(await through(adapter, fn)).toEqual(['No.', 0]);
    });

    test('that throws after its commit has made the step once', async () => {
      const adapter = {
        ...adapterOn(pool),
        transaction: (work) => adapterOn(pool).transaction(work).then(fail('Hook.')),
      };
      expect([await through(adapter, book, { retries: 0 }), calls]).toEqual([['Booked', 1], 1]);
    });

    test('that tries again by itself makes the step once', async () => {
      let tries = 0;
      const lossy = adapterOn(pool, (client, work) =>
        work(client).then(() => (++tries === 1 ? 'SELECT 1/0' : 'COMMIT')),
      );
      const adapter = {
        ...lossy,
        transaction: (work) => lossy.transaction(work).catch(() => lossy.transaction(work)),
      };
      expect([await through(adapter, book, { retries: 0 }), calls]).toEqual([['Booked', 1], 2]);
    });

    test.each([
      ['end', false],
      ['/* done */ SELECT 1;\r\n-- now\nRollBack Work', false],
      ["SELECT E'\\''; ABORT", false],
      ['SELECT \'; COMMIT\', $a$; END $a$ AS "; abort" -- ; rollback', true],
      ['SAVEPOINT a; ROLLBACK TRANSACTION TO a', true],
    ])('whose function sends %j commits all or nothing', async (text, commits) => {
      const fn = async (task, client) => {
        await (async () => client.query({ text }))().catch(swallow);
        await book(task, client);
      };
      expect(await through(adapterOn(pool), fn)).toEqual(
        commits ? ['Booked', 1] : failure(/ended from inside.*nothing was committed/),
      );
    });

    test('whose function rolls back by another way, and goes on, is not tried again', async () => {
      const fn = (task, client) =>
        pg.Client.prototype.query.call(client, 'ROLLBACK').then(() => book(task, client));
      expect(await through(adapterOn(pool), fn)).toEqual([
        expect.stringMatching(/committed by itself/),
        1,
      ]);
    });

    test('commits nothing that its function sends after a time-out', async () => {
      const [timedOut, sent] = [deferred(), deferred<string>()];
      const fn = async (task, client) => {
        await timedOut.promise;
        sent.resolve(
          book(task, client).then(
            () => task,
            () => task,
          ) as any,
        );
        await sent.promise;
      };
      const [result] = await through(adapterOn(pool), fn, { timeoutMs: 1000, retries: 0 });
      timedOut.resolve();
      expect([result, await rowsOf(await sent.promise)]).toEqual([
        expect.stringMatching('timed out'),
        0,
      ]);
      await until(() => pool.idleCount === pool.totalCount);
    });

    test('has its statement canceled when its task is', async () => {
      const locker = await pool.connect();
      const lockRow = `UPDATE ${schema}.account SET n = 1`;
      const blocked = async () =>
        (
          await app.sql('SELECT pid FROM pg_stat_activity WHERE $1 = ANY(pg_blocking_pids(pid))', [
            locker.processID,
          ])
        )[0];
      try {
        await locker.query(`BEGIN; ${lockRow}`);
        const task = await app.start((run) =>
          run.transaction('book', (tx) => tx.$executeRawUnsafe(lockRow), { via }),
        );
        const { pid } = await until(blocked);
        await app.caller.call('CancelTask', { id: task.id });
        const idle = `SELECT FROM pg_stat_activity WHERE pid = $1 AND state = 'idle'`;
        await until(async () => (await app.sql(idle, [pid])).length);
      } finally {
        locker.release(true);
      }
    });
  });

  /** Each calls `work` with the options that put a call into a transaction of the app's own. */
  const OWN = {
    pg: (work) => adapterOn(pool).transaction((transaction) => work({ transaction })),
    Prisma: (work) =>
      prisma.$transaction((transaction) => work({ transaction, via }), { timeout: 60_000 }),
    Kysely(work) {
      const query = (tx, text, values) => tx.executeQuery(CompiledQuery.raw(text, values));
      const db = new Kysely({ dialect: new PostgresDialect({ pool }) });
      return db
        .transaction()
        .execute((transaction) => work({ transaction, via: { ...via, query } }));
    },
    Drizzle(work) {
      const query = (tx, text, values) =>
        tx.execute(
          drizzleSql.join(
            text
              .split(/\$(\d+)/)
              .map((part, at) =>
                at % 2 ? drizzleSql.param(values[part - 1]) : drizzleSql.raw(part),
              ),
          ),
        );
      return drizzle(pool).transaction((transaction) =>
        work({ transaction, via: { ...via, query } }),
      );
    },
  };

  test.each([
    ['pg', (tx, text) => tx.query(text)],
    ['Prisma', (tx, text) => tx.$executeRaw(Object.assign([text], { raw: [text] }))],
    ['Kysely', (tx, text) => kyselySql.raw(text).execute(tx)],
    ['Drizzle', (tx, text) => tx.execute(drizzleSql`${drizzleSql.raw(text)}`)],
  ])("a ROLLBACK in %s's own transaction is not sent", async (orm, send) => {
    let own;
    const adapter = {
      transaction: (work) => OWN[orm]((given) => ((own = given.via), work(given.transaction))),
      query: (...given) => ((own ?? adapterOn(pool)) as any).query(...given),
    };
    const fn = (first) => async (task, tx) => {
      await (async () => send(tx, first))().catch(swallow);
      await send(tx, insertOf(task));
    };
    expect(await outcomeOf(fn('SELECT 1'), { via: adapter })).toEqual(['Booked', 1]);
    expect(await outcomeOf(fn('ROLLBACK'), { via: adapter })).toEqual(failure(/ended from inside/));
  });

  const tasksIn = async (contextId) =>
    (await app.sql('SELECT FROM $schema.task WHERE context_id = $1', [contextId])).length;
  const opening = (more = {}) => ({
    agent: 'script',
    text: script(() => 'Ran.'),
    contextId: randomUUID(),
    ...more,
  });

  describe.each(Object.keys(OWN))("in the app's transaction by %s", (orm) => {
    test.each(['script', 'lone'])(
      'a task of the agent %s starts once, and only with the commit',
      async (agent) => {
        const message = opening({
          agent,
          messageId: randomUUID(),
          metadata: { odd: `'"\\,{}$1?` },
        });
        const start = (inside) => app.tasks.start({ ...message, ...inside });
        await expect(OWN[orm]((inside) => start(inside).then(fail('No.')))).rejects.toThrow('No.');
        expect(await tasksIn(message.contextId)).toBe(0);
        let first, again;
        await OWN[orm](
          async (inside) => ([first, again] = [await start(inside), await start(inside)]),
        );
        expect(again).toMatchObject({ id: first.id, history: [{ metadata: message.metadata }] });
        await until(async () => (await app.row(first)).state === 'TASK_STATE_COMPLETED');
        expect(await tasksIn(message.contextId)).toBe(1);
      },
    );

    test('a signal is sent only with the commit', async () => {
      const task = await app.start((run) => run.waitForSignal('paid'));
      const send = (data, inside) =>
        app.tasks.signal(task.id, 'paid', data, { id: 'one', ...inside });
      await expect(OWN[orm]((inside) => send('lost', inside).then(fail('No.')))).rejects.toThrow(
        'No.',
      );
      await OWN[orm]((inside) => send('kept', inside).then(() => send('repeated', inside)));
      expect(outputsOf(await app.reaches(task, 'COMPLETED'))).toEqual(['kept']);
    });

    test('a task that the rollback overtakes is not stored', async () => {
      for (let trips = 0; trips < 4; trips++) {
        const message = opening();
        let started: Promise<unknown>;
        await OWN[orm](async (inside) => {
          started = app.tasks.start({ ...message, ...inside }).then(
            () => 'stored',
            ({ message }) => message,
          );
          const { transaction: tx, via: { query } = adapterOn(pool) } = inside;
          for (let n = 0; n < trips; n++) await query(tx, 'SELECT 1', []);
          throw new Error('No.');
        }).catch(swallow);
        expect(await started).toMatch(
          /^stored$|an open transaction|already (closed|committed|rolled)|closed transaction/,
        );
        expect(await tasksIn(message.contextId)).toBe(0);
      }
    });
  });

  describe('tasks.start', () => {
    test.each<[string, any, RegExp]>([
      ['a pool', () => ({ transaction: pool }), /is a pool/],
      ['a client in no transaction', (client) => ({ transaction: client }), /an open transaction/],
      [
        'a client that never connected',
        () => ({ transaction: new pg.Client(databaseUrl) }),
        /an open transaction/,
      ],
      [
        'an idle client of a pg that keeps no status',
        (client) => ({ transaction: { query: client.query.bind(client), on: swallow } }),
        /an open transaction/,
      ],
      [
        "Prisma's client in no transaction",
        () => ({ transaction: prisma, via }),
        /an open transaction/,
      ],
      ['an ORM with no adapter', (client) => ({ transaction: drizzle(client) }), /as "via"/],
      ['an adapter with no transaction', () => ({ via }), /begins no transaction/],
    ])('refuses %s, and stores nothing', async (_, given, why) => {
      const [client, message] = [await pool.connect(), opening()];
      const started = app.tasks.start({ ...message, ...given(client) }).finally(client.release);
      await expect(started).rejects.toThrow(why);
      expect(await tasksIn(message.contextId)).toBe(0);
    });

    test('refuses a client on another database', async () => {
      const other = new pg.Pool({ connectionString: elsewhere() });
      const started = adapterOn(other).transaction((transaction) =>
        app.tasks.start(opening({ transaction })),
      );
      await expect(started.finally(() => other.end())).rejects.toThrow('on another database');
    });

    test("works under a tenant's role, and lends the app's statements none of ours", async () => {
      const message = opening();
      const roles = new Set();
      await OWN.pg(async ({ transaction }) => {
        await transaction.query(`SET LOCAL ROLE ${tenant}`);
        const see = async () =>
          roles.add((await transaction.query('SELECT current_user')).rows[0].current_user);
        const started = app.tasks.start({ ...message, transaction });
        await Promise.all([
          started,
          (async () => {
            for (let n = 0; n < 20; n++) await see();
          })(),
        ]);
        await see();
      });
      expect([[...roles], await tasksIn(message.contextId)]).toEqual([[tenant], 1]);
    });

    test("says what to do under a tenant's role in an ORM's transaction", async () => {
      const started = OWN.Prisma(async (inside) => {
        await inside.transaction.$executeRawUnsafe(`SET LOCAL ROLE ${tenant}`);
        await app.tasks.start(opening(inside));
      });
      await expect(started).rejects.toThrow(/permission denied.*has not changed its role/);
    });

    test('takes the client of a run.transaction', async () => {
      const message = opening();
      let tries = 0;
      const work = async (_ledger, _task, { client }) => {
        await app.tasks.start({ ...message, transaction: client });
        if (++tries === 1) throw new Error('Busy.');
      };
      expect([await attempt('pg', work), await tasksIn(message.contextId)]).toEqual([
        ['Booked', 1],
        1,
      ]);
    });
  });
});
