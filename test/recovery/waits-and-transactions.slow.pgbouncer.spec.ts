import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import pg from 'pg';
import { built } from '../support/build.js';
import { databaseUrl, describeOnPostgres, freshStore } from '../support/database.js';
import { generateLedger, ORMS as ALL_ORMS } from '../support/orms.js';
import { until, untilState } from '../support/until.js';
import { outputsOf } from '../support/wire.js';
import { Cluster } from '../support/replicas/cluster.js';
import { isHostile } from '../support/replicas/hostile.js';
import { OPERATED, signal } from '../support/replicas/operator.js';
import { startRelay } from '../support/replicas/relay.js';

const SHARED = { ...OPERATED, agents: 'test/support/replicas/durable-agents.ts' };

// Prisma reads results with the parsers of `pg`, which the hostile set-up spoils.
const ORMS = ALL_ORMS.filter((orm) => !isHostile || orm !== 'Prisma');

if (ORMS.includes('Prisma')) beforeAll(() => generateLedger(built('ledger')));

/** A URL whose user is no superuser, and acts as another role, which may not see or end its sessions. */
async function actingAsOwner() {
  const { schema: name } = freshStore();
  const client = new pg.Client(databaseUrl);
  await client.connect();
  const statements = `CREATE ROLE ${name}_owner; CREATE ROLE ${name} LOGIN PASSWORD 'p' IN ROLE ${name}_owner;
    ALTER ROLE ${name} SET role = ${name}_owner; GRANT CREATE ON DATABASE "${client.database}" TO ${name}_owner`;
  await client.query(statements).finally(() => client.end());
  return Object.assign(new URL(databaseUrl), { username: name, password: 'p' }).href;
}

/** Starts a task for each ORM, and gives them by its name once each stands inside its transaction. */
async function stopInTransactions(cluster, replica) {
  const start = async (orm) => {
    const task = await replica.start({ stops: true, orm }, { skill: 'books' });
    await cluster.reached(task, `book@${replica.name}`);
    return [orm, task];
  };
  return Object.fromEntries(await Promise.all(ORMS.map(start)));
}

async function startCluster(own = {}, url = databaseUrl) {
  const cluster = new Cluster(url, { ...SHARED, runs: { leaseMs: 2000 } });
  const a = await cluster.start('a', own);
  await cluster.sql('CREATE TABLE $schema.ledger (task uuid, what text)');
  const ledger = async ({ id }) =>
    (await cluster.sql('SELECT what FROM $schema.ledger WHERE task = $1', [id])).map(
      ({ what }) => what,
    );
  const logged = (task, kind) =>
    until(async () => (await cluster.log(task)).some((entry) => entry.kind === kind));
  const result = async (replica, task) =>
    outputsOf(await untilState(replica, task.id, 'COMPLETED', 60_000))[0];
  return { cluster, a, ledger, logged, result };
}

describeOnPostgres('after kill -9', () => {
  let cluster, ledger, logged, result, b, c;
  const tasks: any = {};
  const childrenOf = ({ id }) =>
    cluster.sql('SELECT id FROM $schema.task WHERE parent_id = $1', [id]);
  const begun = (replica) =>
    tasks.limited.filter((task) => cluster.trail(task).some((mark) => replica.test(mark)));

  // One replica is killed with all of this in progress, and two others go on.
  beforeAll(async () => {
    const relay = await startRelay(databaseUrl);
    let a;
    ({ cluster, a, ledger, logged, result } = await startCluster({
      database: { url: relay.url, poolSize: 15 },
    }));
    tasks.signaled = await a.start({ ms: 0, signals: 12 }, { skill: 'waits' });
    await signal(a, tasks.signaled, 'paid', 'first');
    await logged(tasks.signaled, 'resolved');
    for (const point of ['uncommitted', 'committing', 'committed'])
      tasks[point] = await stopInTransactions(cluster, a);
    tasks.undone = await a.start('', { skill: 'undoes' });
    await logged(tasks.undone, 'waiting');
    await a.call('CancelTask', { id: tasks.undone.id });
    await cluster.reached(tasks.undone, 'release:a@a');
    tasks.parent = await a.start('', { skill: 'parent' });
    tasks.child = await until(async () => (await childrenOf(tasks.parent))[0]);
    await cluster.reached(tasks.child, 'gated@a');
    tasks.limited = await Promise.all(
      Array.from({ length: 6 }, () => a.start('', { skill: 'limited' })),
    );
    await until(() => begun(/@a/).length === 2);
    tasks.asleep = await a.start({ ms: 4000, signals: 0 }, { skill: 'waits' });
    await logged(tasks.asleep, 'waiting');

    // These transactions commit, and the write that would log them never arrives.
    relay.silenceNext('"name":"book"', Infinity);
    for (const task of Object.values(tasks.committed)) cluster.open(task, a);
    for (const task of Object.values(tasks.committed))
      await until(async () => (await ledger(task)).length > 0);
    // These write their receipts, and no COMMIT arrives.
    relay.silenceNext(/"name":"book"|CLOSE nest_a2a_commit_guard/, Infinity);
    for (const task of Object.values(tasks.committing)) cluster.open(task, a);
    const writers = `SELECT FROM pg_locks WHERE relation = '$schema.receipt'::regclass AND mode = 'RowExclusiveLock'`;
    await until(async () => (await cluster.sql(writers)).length >= ORMS.length);
    await a.stop('SIGKILL');
    relay.close();
    // A busy machine may cost them a lease too. Tasks on their last attempt would then run one at a time.
    [b, c] = await cluster.startAll(['b', 'c'], { runs: { maxAttempts: 100 } });
  });
  afterAll(() => cluster.stop());

  test('a timer fires once, and not early', async () => {
    await result(b, tasks.asleep);
    const [before, woke, ...more] = cluster.notes(tasks.asleep);
    expect([before.what, woke.what, more]).toEqual(['before', 'woke', []]);
    expect(woke.at - before.at).toBeGreaterThanOrEqual(4000);
  });

  test('each signal is taken once, though two replicas are sent it at the same time', async () => {
    const sent = 'abcdefghijk'.split('');
    const replies = await Promise.all(
      sent.flatMap((id) =>
        [b, c].map((replica) => signal(replica, tasks.signaled, 'paid', id, id)),
      ),
    );
    expect(replies.filter(({ status }) => status >= 300)).toEqual([]);
    const [first, ...rest] = (await result(b, tasks.signaled)).signals;
    expect([first, rest.sort()]).toEqual(['first', sent]);
  });

  describe.each(ORMS)('a transaction by %s', (orm) => {
    test('that had not committed is made again, and leaves one row', async () => {
      const task = tasks.uncommitted[orm];
      cluster.open(task);
      const { by } = await result(b, task);
      expect(by).not.toBe('a');
      expect(await ledger(task)).toEqual([by]);
    });

    test('that had written its receipt, but not committed, leaves one row', async () => {
      const task = tasks.committing[orm];
      cluster.open(task);
      const { by } = await result(b, task);
      expect(by).not.toBe('a');
      expect(await ledger(task)).toEqual([by]);
    });

    test('that had committed, but was not logged, is not made again', async () => {
      const task = tasks.committed[orm];
      expect(await result(b, task)).toEqual({ by: 'a' });
      // Under SERIALIZABLE a conflict may have rolled a try back.
      expect(new Set(cluster.trail(task))).toEqual(new Set(['book@a']));
      expect(await ledger(task)).toEqual(['a']);
      const kinds = (await cluster.log(task)).map(({ kind }) => kind);
      expect(kinds.indexOf('step')).toBeGreaterThan(kinds.indexOf('interrupted'));
    });
  });

  test('a failure that ends as an unhandled rejection fails its task, and not the process', async () => {
    const task = await b.start('', { skill: 'forgets' });
    await untilState(b, task.id, 'FAILED');
    expect((await cluster.log(task)).at(-1).error.message).toBe('No such account.');
    expect(b.child.exitCode).toBeNull();
  });

  test('undos go on from the one that was cut off', async () => {
    cluster.open(tasks.undone);
    await until(async () => (await ledger(tasks.undone)).length === 2);
    expect((await ledger(tasks.undone)).sort()).toEqual(['book', 'unbook']);
    const done = cluster.notes(tasks.undone).map(({ what }) => what);
    expect(done).toEqual(['reserve', 'notify', 'retract', 'release:a', 'release:a']);
  });

  test('a child is not made again, and its result reaches the parent', async () => {
    cluster.open(tasks.child);
    expect((await result(b, tasks.parent)).text).toMatch(/^[bc]$/);
    expect(await childrenOf(tasks.parent)).toEqual([tasks.child]);
  });

  test("the dead replica's share of a limit comes back, and no more than that", async () => {
    for (let ended = 0; ended < 6; ended++) {
      const expected = Math.min(ended + 2, 6);
      await until(() => begun(/@[bc]/).length >= expected);
      // A task with no limit passes through the queue after them, so a claim has looked at each.
      await result(c, await c.start({ ms: 1, signals: 0 }, { skill: 'waits' }));
      expect(begun(/@[bc]/)).toHaveLength(expected);
      const next = begun(/@[bc]/).find(({ isOpen }) => !isOpen);
      next.isOpen = true;
      cluster.open(next);
      await result(b, next);
    }
  });
});

describeOnPostgres('with a faulty link or replica', () => {
  let cluster, ledger, logged, result, a, relay;
  beforeAll(async () => {
    const url = isHostile ? databaseUrl : await actingAsOwner();
    relay = await startRelay(url);
    ({ cluster, a, ledger, logged, result } = await startCluster(
      { database: { url: relay.url } },
      url,
    ));
  });
  afterAll(() => cluster.stop().finally(relay.close));

  test.each(ORMS)('a transaction by %s whose commit gets no reply is made once', async (orm) => {
    relay.loseReplyTo('.receipt VALUES');
    const task = await a.start({ orm }, { skill: 'books' });
    expect(await result(a, task)).toEqual({ by: 'a' });
    expect(relay.hasLostReply()).toBe(true);
    expect([await ledger(task), cluster.trail(task)]).toEqual([['a'], ['book@a']]);
  });

  test('a transaction whose connection goes silent is ended, and made again', async () => {
    relay.silenceNext('.receipt VALUES');
    const task = await a.start({}, { skill: 'books' });
    expect(await result(a, task)).toEqual({ by: 'a' });
    expect([await ledger(task), cluster.trail(task)]).toEqual([['a'], ['book@a', 'book@a']]);
  });

  test('a child whose making gets no reply is made once', async () => {
    relay.loseReplyTo('"parent_id"');
    const task = await a.start('', { skill: 'parent' });
    const children = () =>
      cluster.sql('SELECT id FROM $schema.task WHERE parent_id = $1', [task.id]);
    cluster.open(await until(async () => (await children())[0]));
    expect(await result(a, task)).toEqual({ text: 'a' });
    expect([relay.hasLostReply(), (await children()).length]).toEqual([true, 1]);
  });

  test('a table lock that outlasts a lease counts as no crash', async () => {
    const task = await a.start('', { skill: 'gated' });
    await cluster.reached(task, 'gated@a');
    const holder = new pg.Client(databaseUrl);
    await holder.connect();
    try {
      await holder.query(`BEGIN; LOCK ${cluster.schema}.task`);
      const overdue = `SELECT FROM ${cluster.schema}.task
        WHERE id = $1 AND lease_expires_at < clock_timestamp() - interval '2 s'`;
      await until(async () => (await holder.query(overdue, [task.id])).rowCount);
    } finally {
      await holder.end();
    }
    await logged(task, 'interrupted');
    cluster.open(task);
    await result(a, task);
    expect((await cluster.log(task)).filter(({ cause }) => cause === 'crash')).toEqual([]);
  });

  test("a frozen replica's transactions are ended by the take-over, and commit nothing", async () => {
    const taken: any[] = Object.values(await stopInTransactions(cluster, a));
    const canceled = await a.start({ stops: true, account: 'y' }, { skill: 'books' });
    await cluster.reached(canceled, 'book@a');
    a.freeze();
    // This replica runs nothing, so only its sweep can end them.
    const sweeper = await cluster.start('sweeper', { runs: { concurrency: 0 } });
    const locks = `SELECT FROM pg_locks WHERE relation = '$schema.ledger'::regclass`;
    await until(async () => (await cluster.sql(locks)).length === 0);
    await sweeper.call('CancelTask', { id: canceled.id });
    const b = await cluster.start('b');
    for (const task of [...taken, canceled]) cluster.open(task);
    for (const task of taken) expect(await result(b, task)).toEqual({ by: 'b' });

    a.thaw();
    await b.stop('SIGTERM');
    expect(await result(a, await a.start({ account: 'y' }, { skill: 'books' }))).toEqual({
      by: 'a',
    });
    expect(await Promise.all(taken.map(ledger))).toEqual(ORMS.map(() => ['b']));
    expect(await ledger(canceled)).toEqual([]);
    expect(a.output()).not.toContain('ERROR');
  });
});
