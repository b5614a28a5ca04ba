import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { databaseUrl, describeOnPostgres } from '../support/database.js';
import { until, untilState } from '../support/until.js';
import { Cluster } from '../support/replicas/cluster.js';
import { isHostile, roleWith } from '../support/replicas/hostile.js';
import { operate, OPERATED } from '../support/replicas/operator.js';

jest.setTimeout(400_000);

const SMALL_HEAP = { env: { NODE_OPTIONS: '--max-old-space-size=512' } };
const times = (count, make) => Promise.all(Array.from({ length: count }, (_, n) => make(n)));

describeOnPostgres('under unfair load', () => {
  let cluster;
  beforeEach(() => {
    cluster = new Cluster(databaseUrl, {
      ...OPERATED,
      agents: 'test/support/replicas/durable-agents.ts',
    });
  });
  afterEach(() => cluster.stop());

  const count = async (where) => (await cluster.sql(`SELECT FROM $schema.${where}`)).length;
  const startFront = () => cluster.start('front', { runs: { concurrency: 0 } });

  // On a slow machine such writes do not fit the hostile set-up's statement_timeout.
  (isHostile ? test.skip : test)(
    '49 large messages and 60 large results all end under a 512 MB heap',
    async () => {
      const front = await startFront();
      const text = 'x'.repeat(9_000_000);
      for (let n = 0; n < 49; n++) {
        await front.start(text, { configuration: { historyLength: 0 } });
      }
      // Results that are made at once or after a wait, by a step or by the skill.
      await times(60, (n) =>
        front.start({ megabytes: 9, inStep: n % 2, waits: n % 7 > 0 }, { skill: 'produces' }),
      );
      // Its leases are long, since a slow machine takes seconds over each turn of such work.
      const worker = await cluster.start('worker', { ...SMALL_HEAP, runs: { leaseMs: 60_000 } });
      const hasDied = () => worker.child.exitCode ?? worker.child.signalCode;
      await until(
        async () => hasDied() || (await count(`task WHERE state ~ 'SUBMITTED|WORKING'`)) === 0,
        360_000,
      );
      expect(worker.output()).not.toMatch(/heap|ERROR/);
      expect(await count(`task WHERE state ~ 'COMPLETED'`)).toBe(109);
      expect(await count('event WHERE octet_length(body) > 9000000')).toBe(109);
    },
  );

  test('of a task that kills its process and 20 beside it, only that one fails', async () => {
    const front = await startFront();
    await times(20, () => front.start('', { skill: 'healthy' }));
    const lethal = await front.start('', { skill: 'lethal' });
    let worker;
    await until(async () => {
      // A worker may die before it is ready.
      if (!worker || worker.child.signalCode) {
        worker = await cluster.start('worker', { runs: { leaseMs: 1000 } }).catch(() => {});
      }
      return (await count(`task WHERE state ~ 'SUBMITTED|WORKING'`)) === 0;
    }, 180_000);
    expect(await cluster.sql(`SELECT id FROM $schema.task WHERE state !~ 'COMPLETED'`)).toEqual([
      { id: lethal.id },
    ]);
    expect((await cluster.log(lethal)).at(-1).error.code).toBe('TOO_MANY_CRASHES');
  });

  test('a write that can never succeed fails its task once, with the cause, and no other', async () => {
    const url = await roleWith(databaseUrl, { statement_timeout: '1s' });
    const replica = await cluster.start('a', { database: { url }, runs: { leaseMs: 30_000 } });
    await cluster.sql(`CREATE FUNCTION $schema.spoil() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        IF NEW.body LIKE '%refused%' THEN RAISE 'Not in this database.'; END IF;
        IF NEW.body LIKE '%endless%' THEN PERFORM pg_sleep(60); END IF;
        RETURN NEW;
      END $$;
      CREATE TRIGGER spoil BEFORE INSERT ON $schema.event FOR EACH ROW
      WHEN (NEW.kind = 'step') EXECUTE FUNCTION $schema.spoil()`);
    const [refused, endless, ...others] = await Promise.all(
      ['refused', 'endless', 'one', 'two'].map((text) => replica.start(text, { skill: 'says' })),
    );
    for (const [task, cause] of [
      [refused, 'Not in this database.'],
      [endless, 'statement timeout'],
    ]) {
      await untilState(replica, task.id, 'FAILED', 60_000);
      const [, ended, ...more] = await cluster.log(task);
      expect(ended.error).toMatchObject({
        code: 'WRITE_FAILED',
        message: expect.stringContaining(cause),
      });
      expect([more, cluster.trail(task)]).toEqual([[], ['say@a']]);
    }
    for (const { id } of others) await untilState(replica, id, 'COMPLETED');
  });

  test('1,000 canceled tasks leave nothing in the queue before the next', async () => {
    const front = await startFront();
    for (let batch = 0; batch < 20; batch++) await times(50, () => front.start('x'));
    await until(async () => {
      expect((await operate(front, 'POST', 'tasks/cancel', { state: 'submitted' })).status).toBe(
        200,
      );
      return (await count(`task WHERE state ~ 'CANCELED'`)) === 1000;
    });
    const { id } = await front.start('x');
    expect(await cluster.sql('SELECT id FROM $schema.task WHERE queued_at IS NOT NULL')).toEqual([
      { id },
    ]);
    await cluster.start('worker', { runs: { concurrency: 1 } });
    await untilState(front, id, 'COMPLETED');
    expect(await count(`event WHERE kind = 'claimed'`)).toBe(1);
  });
});
