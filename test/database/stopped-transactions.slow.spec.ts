import { randomUUID } from 'node:crypto';
import { afterAll, afterEach, beforeAll, describe, expect, test } from '@jest/globals';
import pg from 'pg';
import { DataSource } from 'typeorm';
import { deferred, never } from '../../src/lib/deferred.js';
import { Database } from '../../src/store/connection/database.js';
import { ReceiptRepository } from '../../src/store/receipt.repository.js';
import { pgBouncer, startPgBouncer } from '../support/replicas/pgbouncer.js';
import { startScripts } from '../support/scripts.js';
import { databaseUrl, freshStore } from '../support/database.js';
import { until } from '../support/until.js';
import { outputsOf, stateOf } from '../support/wire.js';

const POOL_SIZE = 3;
const BOUNCER_SIZE = 8;
const REASON = new Error('Stopped by the test.');

const SETUPS = [
  'embedded',
  ...(databaseUrl ? ['url', 'lent'] : []),
  ...(databaseUrl && pgBouncer ? ['PgBouncer'] : []),
];

describe.each(SETUPS)('a transaction that is stopped (%s)', (setup) => {
  const { schema } = freshStore();
  const table = `${schema}.entry`;
  const lockRow = `UPDATE ${schema}.account SET n = n + 1`;
  const poolSize = setup === 'embedded' ? 1 : POOL_SIZE;
  let app, source, bouncer, receipts, held;
  const finished = deferred();

  async function databaseOf() {
    if (setup === 'embedded') return { embedded: 'memory://' };
    if (setup === 'url') return { poolSize, url: databaseUrl };
    if (setup === 'PgBouncer')
      return { poolSize, url: (bouncer = await startPgBouncer(BOUNCER_SIZE)).url };
    return new DataSource({ type: 'postgres', url: databaseUrl, poolSize }).initialize();
  }

  beforeAll(async () => {
    app = await startScripts({ options: { schema, database: await databaseOf() } });
    await app.sql(`CREATE TABLE ${table} (key text, code int UNIQUE DEFERRABLE INITIALLY DEFERRED);
      CREATE TABLE $schema.account AS SELECT 0 AS n`);
    source = await app.app.get(Database).app();
    receipts = app.app.get(ReceiptRepository);
    // A task that keeps its lease, under which tests call the repository themselves.
    const task = await app.start((run) => run.step('hold', () => finished.promise));
    held = await until(async () => {
      const { id, lease } = await app.row(task);
      return lease && { id, lease };
    });
  });
  afterEach(() => void source.subscribers.splice(0));
  afterAll(async () => {
    finished.resolve();
    await app.close();
    if (source.isInitialized) await source.destroy();
    await bouncer?.stop();
  });

  const insert = (manager, key) => manager.query(`INSERT INTO ${table} VALUES ($1)`, [key]);
  const rowsOf = async (key) =>
    (await app.sql(`SELECT FROM ${table} WHERE key = $1`, [key])).length;

  /** Begins a transaction that inserts a row and then does `work`. */
  function begin(work: (manager) => unknown = () => {}) {
    const [key, aborter, entered] = [randomUUID(), new AbortController(), deferred<any>()];
    const whole = async (manager) => {
      await insert(manager, key);
      entered.resolve(manager);
      await work(manager);
      return { value: '1', types: [['bigint']] };
    };
    const result = receipts.transact(held, key, whole, aborter.signal).catch((error) => error);
    const stop = () => (aborter.abort(REASON), result);
    return { key, entered: entered.promise, result, stop };
  }

  async function expectStopped({ key, stop }) {
    expect(await stop()).toBe(REASON);
    expect([await receipts.close(held, key), await rowsOf(key)]).toEqual([undefined, 0]);
  }

  test('keeps its receipt if it had committed', async () => {
    const { key, result, stop } = begin();
    const packed = await result;
    await stop();
    expect(packed).toEqual({ value: '1', types: [['bigint']] });
    expect([await receipts.close(held, key), await rowsOf(key)]).toEqual([packed, 1]);
  });

  test('frees its connection though its function hangs, and refuses what that sends later', async () => {
    for (let round = 0; round <= poolSize; round++) {
      const transaction = begin(never);
      const manager = await transaction.entered;
      const client = await manager.queryRunner.connect();
      await expectStopped(transaction);
      await expect(insert(manager, transaction.key)).rejects.toThrow('released');
      await expect(client.query('SELECT 1')).rejects.toThrow('has been stopped');
    }
  });

  test('does not wait for a subscriber that hangs before the commit', async () => {
    const reached = deferred();
    source.subscribers.push({ beforeTransactionCommit: () => (reached.resolve(), never()) });
    const transaction = begin();
    await reached.promise;
    await expectStopped(transaction);
  });

  test('never begins if it was waiting for a connection', async () => {
    const holders = Array.from({ length: poolSize }, () => begin(never));
    await Promise.all(holders.map(({ entered }) => entered));
    let begun = 0;
    source.subscribers.push({ beforeTransactionStart: () => ++begun });
    const [waiting, next] = [begin(), begin()];
    if (setup !== 'embedded') await until(() => source.driver.master.waitingCount === 2);
    expect(await waiting.stop()).toBe(REASON);
    await holders[0].stop();
    expect([(await next.result).value, begun]).toEqual(['1', 1]);
    await Promise.all(holders.map(({ stop }) => stop()));
  });

  test('has a row exactly if it has a receipt, whenever the abort comes', async () => {
    for (let turns = 0; turns < 40; turns++) {
      const { key, entered, stop } = begin();
      if (turns > 0) await entered;
      for (let turn = 0; turn < turns; turn++) await new Promise(setImmediate);
      const result = await stop();
      const receipt = await receipts.close(held, key);
      expect([REASON, receipt]).toContainEqual(result);
      expect(await rowsOf(key)).toBe(receipt ? 1 : 0);
    }
  });

  test("is rolled back at its step's time-out, and tried again", async () => {
    let tries = 0;
    const task = await app.send((run) =>
      run.transaction(
        'book',
        async (manager) => {
          await insert(manager, run.taskId);
          return ++tries === 1 ? never() : 'Booked';
        },
        { timeoutMs: 500, retries: 5, backoffMs: 1 },
      ),
    );
    expect([outputsOf(task), await rowsOf(task.id)]).toEqual([['Booked'], 1]);
  });

  if (setup === 'embedded') return;

  if (setup === 'PgBouncer') {
    test('does not wait for the pooler to find it a session', async () => {
      await begin().result;
      const others = Array.from({ length: BOUNCER_SIZE }, () => new pg.Client(bouncer.url));
      for (const other of others) await other.connect().then(() => other.query('BEGIN'));
      const reached = deferred();
      source.subscribers.push({ beforeTransactionStart: () => reached.resolve() });
      const transaction = begin();
      await reached.promise;
      await new Promise(setImmediate);
      const result = await transaction.stop();
      await Promise.all(others.map((other) => other.end()));
      expect(result).toBe(REASON);
      await expectStopped(transaction);
    });
  }

  describe('behind a lock', () => {
    let locker;
    beforeAll(async () => {
      locker = new pg.Client(databaseUrl);
      await locker.connect();
      await locker.query(`BEGIN; ${lockRow}; INSERT INTO ${table} VALUES ('locker', 1)`);
    });
    afterAll(() => locker.end());

    /** How many statements the server has waiting for the test's locks. */
    const blocked = async () =>
      (
        await app.sql(
          `SELECT FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND pid IN
             (SELECT pid FROM pg_locks WHERE relation IN ('$schema.account'::regclass, '${table}'::regclass))`,
        )
      ).length;
    const untilBlocked = (count) => until(async () => (await blocked()) === count);

    test('is canceled on the server, with the statements that it had queued', async () => {
      const transaction = begin((manager) =>
        Promise.all([manager.query(lockRow), manager.query(lockRow)]),
      );
      await untilBlocked(1);
      expect(await transaction.stop()).toBe(REASON);
      expect(await blocked()).toBe(0);
      await expectStopped(transaction);
      expect(app.logs.join()).not.toMatch(/Postgres is (busy|unavailable)/);
    });

    test('is canceled in its commit', async () => {
      const transaction = begin((manager) => manager.query(`INSERT INTO ${table} VALUES ('', 1)`));
      await untilBlocked(1);
      expect(await transaction.stop()).toBe(REASON);
      expect(await blocked()).toBe(0);
      await expectStopped(transaction);
    });

    test('loses its connection if its statement outlives the cancel', async () => {
      const stubborn = `DO $$ BEGIN LOOP BEGIN ${lockRow}; EXIT;
        EXCEPTION WHEN query_canceled THEN NULL; END; END LOOP; END $$`;
      const transaction = begin((manager) => manager.query(stubborn));
      await untilBlocked(1);
      await expectStopped(transaction);
      await untilBlocked(0);
    });

    test.each([
      ["their steps' time-out", { timeoutMs: 300 }, 'plain'],
      ["their skill's time-out", {}, 'hurried'],
    ])('leaves the pool to others when ten meet %s', async (_, options, skill) => {
      const stuck = (run) =>
        run
          .transaction('book', (manager) => manager.query(lockRow), options)
          .catch(({ code }) => {
            if (code === 'STEP_TIMED_OUT') return code;
            throw new Error(code);
          });
      const tasks = await Promise.all(Array.from({ length: 10 }, () => app.send(stuck, { skill })));
      const expected = skill === 'plain' ? ['COMPLETED', ['STEP_TIMED_OUT']] : ['FAILED', []];
      for (const task of tasks) expect([stateOf(task), outputsOf(task)]).toEqual(expected);
      await untilBlocked(0);
      const other = await app.send((run) =>
        run.transaction('book', (manager) => insert(manager, run.taskId)),
      );
      expect(await rowsOf(other.id)).toBe(1);
    });

    test('ends when its task is canceled', async () => {
      const task = await app.start((run) =>
        run.transaction('book', (manager) => manager.query(lockRow)),
      );
      await untilBlocked(1);
      await app.caller.call('CancelTask', { id: task.id });
      await untilBlocked(0);
      expect(stateOf(await app.caller.get(task.id))).toBe('CANCELED');
    });

    test('ends when it loses a race', async () => {
      const task = await app.send(async (run) => {
        const { key } = await run.race('first', {
          slow: () => run.transaction('book', (manager) => manager.query(lockRow)),
          quick: () => run.step('see', () => untilBlocked(1)),
        });
        await run.step('freed', () => untilBlocked(0));
        return key;
      });
      expect(outputsOf(task)).toEqual(['quick']);
    });
  });
});
