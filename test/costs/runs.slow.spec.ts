import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { A2AAgent, Run, Skill } from 'nest-a2a';
import pg from 'pg';
import { z } from 'zod';
import { InboxRepository } from '../../src/store/inbox.repository.js';
import { Database } from '../../src/store/connection/database.js';
import { BlockRepository } from '../../src/store/task/block.repository.js';
import { TaskQueue } from '../../src/store/task/task-queue.js';
import { databaseUrl, describeOnPostgres } from '../support/database.js';
import { tokenFor } from '../support/tokens.js';
import { until } from '../support/until.js';
import { message, outputsOf } from '../support/wire.js';
import { play, script, startScripts } from '../support/scripts.js';
import { block, write } from '../support/writes.js';

const DAY = 24 * 3600_000;
const PLAIN = { agent: 'script', skill: 'plain' };
const step = (name, value = 1) => ({ kind: 'step', name, value, tries: 1 });
const as = async (app, tid, agent = 'script') =>
  app.agent(agent, { token: await tokenFor('ann', [], { tid }) });

/** The blocks that Postgres reads for the statements of `work` that match. Each is run again, and rolled back. */
async function blocksRead(app, pattern, work) {
  const database = app.app.get(Database);
  const client = new pg.Client(databaseUrl);
  await client.connect();
  const query = database.query.bind(database);
  let blocks = 0;
  database.query = async (text, values) => {
    if (!pattern.test(text)) return query(text, values);
    // The least of a few, since filling the connection's caches reads thousands of blocks, and
    // another suite's migration can empty them at any time.
    const counts = [];
    while (counts.length < 6) {
      await client.query('BEGIN');
      const { rows } = await client.query(
        `EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) ${text}`,
        values,
      );
      await client.query('ROLLBACK');
      const [{ Plan: plan }] = rows[0]['QUERY PLAN'];
      counts.push(plan['Shared Hit Blocks'] + plan['Shared Read Blocks']);
    }
    blocks += Math.min(...counts);
    return query(text, values);
  };
  try {
    const result = await work();
    expect(blocks).toBeGreaterThan(0);
    return { blocks, result };
  } finally {
    delete database.query;
    await client.end();
  }
}

describeOnPostgres('on a replica that runs nothing', () => {
  let app, acme, globex;
  beforeAll(async () => {
    app = await startScripts({ options: { runs: { concurrency: 0, leaseMs: 600_000 } } });
    [acme, globex] = [await as(app, 'acme'), await as(app, 'globex')];
  });
  afterAll(() => app.close());

  const sleep = { to: 'sleep', topics: [], waits: [] };
  const claim = (bytes = 1e6) =>
    app.app
      .get(TaskQueue)
      .claim({ skills: [PLAIN], slots: 1, bytes, oneAnyway: false, takesSuspect: true });
  async function asleep(wire = acme) {
    const task = await wire.start('x');
    await write(app, task, { next: sleep });
    return task;
  }

  describe('a claim of a task with replay spans', () => {
    /** Its opening and one step, so many steps that are left out, and then these entries. */
    async function looping(wire, leftOut, entries) {
      const task = await asleep(wire);
      await write(app, task, { entries: [step('before')], next: sleep });
      await app.sql(
        `WITH added AS (
           INSERT INTO $schema.event (task_id, seq, kind, body)
           SELECT $1, 2 + n, 'step', $3 FROM generate_series(1, $2::int) n)
         UPDATE $schema.task SET seq = seq + $2::int WHERE id = $1`,
        [task.id, leftOut, JSON.stringify(step('round'))],
      );
      await write(app, task, { replaySpans: [[0, 1], [1, 2], [2, 2], [2 + leftOut]], next: sleep });
      await write(app, task, { entries, next: { to: 'queue' } });
      return task;
    }

    test.each([
      ['small', 'x'],
      ['large', 'x'.repeat(10_000)],
    ])('gives a %s part of the log, at a cost that the rest does not add to', async (_, value) => {
      const costs = [];
      for (const [wire, leftOut] of [
        [acme, 20],
        [globex, 100_000],
      ]) {
        await looping(wire, leftOut, [step('after', value as any)]);
        const { blocks, result } = await blocksRead(app, /claim_tasks|read_spans/, () =>
          claim(20_000),
        );
        const [{ task, entry, bytes }] = result.claimed;
        expect(task.log.map(({ kind, name }) => name ?? kind)).toEqual([
          'opened',
          'before',
          'after',
          'claimed',
        ]);
        expect([task.seq, entry]).toEqual([leftOut + 4, task.log.at(-1)]);
        costs.push({ blocks, bytes });
      }
      expect(costs[1].blocks).toBeLessThan(costs[0].blocks * 2);
      expect(costs[1].bytes).toBeLessThan(costs[0].bytes + 20);
    });

    test('counts the entries in them against its memory, and leaves other readers the whole log', async () => {
      const task = await looping(acme, 3, [step('after', 'x'.repeat(5000) as any)]);
      expect(await claim(5000)).toEqual({ claimed: [], undecrypted: [], stoppedBy: 'memory' });
      await write(app, task, { replaySpans: [[0, 1], [6]], next: { to: 'queue' } });
      expect((await claim(5000)).claimed[0].task.log).toHaveLength(2);
      expect(await app.events(task)).toHaveLength(7);
    });
  });

  test('a signal and a read of the inbox cost the same however many posts were taken', async () => {
    const costs = [];
    for (const [wire, taken] of [
      [acme, 10],
      [globex, 100_000],
    ]) {
      const task = await asleep(wire);
      await app.sql(
        `INSERT INTO $schema.inbox (task_id, is_taken, at, state, topic, dedup_key, body)
         SELECT $1, true, now(), 'told', 'signal:go', gen_random_uuid(), '' FROM generate_series(1, $2::int)`,
        [task.id, taken],
      );
      await app.sql('ANALYZE $schema.inbox');
      const { blocks, result } = await blocksRead(app, /post_signals|\.inbox/, async () => {
        await app.tasks.signal(task.id, 'go', 1, { id: 'new' });
        await app.admin.get(`tasks/${task.id}/signals`);
        return app.app.get(InboxRepository).untaken(task.id, []);
      });
      expect(result).toMatchObject([{ body: 1, isPassed: false }]);
      costs.push(blocks);
    }
    expect(costs[1]).toBeLessThan(costs[0] * 2);
  });

  test('the keys in use cost the same to find however much they encrypt', async () => {
    const costs = [];
    const task = await asleep(acme);
    for (const count of [10, 5000]) {
      await app.sql(
        `WITH posts AS (
           INSERT INTO $schema.inbox (task_id, is_taken, at, state, topic, body)
           SELECT $1, true, now(), 'told', 'signal:go', '~forPost' || n % 2 || '.' || repeat('x', 100)
           FROM generate_series(1, $2::int) n)
         INSERT INTO $schema.task (id, updated_at, seq, state, agent, skill, caller, owner, context_id, key_ids)
         SELECT gen_random_uuid(), now(), 1, 'TASK_STATE_COMPLETED', 'a', 's', 'c', 'o', n, ARRAY['forTask' || n % 2]
         FROM generate_series(1, $2::int) n`,
        [task.id, count],
      );
      const { blocks, result } = await blocksRead(app, /keys_in_use/, () => app.admin.get('stats'));
      const missing = result.encryption.keys.filter(({ position }) => position === null);
      expect(missing.map(({ id }) => id).sort()).toEqual([
        'forPost0',
        'forPost1',
        'forTask0',
        'forTask1',
      ]);
      costs.push(blocks);
    }
    expect(costs[1]).toBeLessThan(costs[0] * 2);
  });

  test('blocked tasks add nothing to a sweep, and are listed by an index', async () => {
    const task = await asleep();
    await block(app, task);
    const sweep = () =>
      blocksRead(app, /wake_tasks|heartbeat/, async () => {
        await app.app.get(TaskQueue).wake([PLAIN]);
        return app.app.get(BlockRepository).outdatedIds([PLAIN]);
      });
    const copy = (place, code) =>
      app.sql(
        `INSERT INTO $schema.task (id, updated_at, seq, state, agent, skill, caller, owner, context_id, run_state, block_code)
         SELECT gen_random_uuid(), now(), 1, state, agent, skill, caller, owner, context_id, $2, $3
         FROM $schema.task, generate_series(1, 20000) WHERE id = $1`,
        [task.id, place, code],
      );
    await copy('asleep', null);
    await app.sql('ANALYZE $schema.task');
    const list = await blocksRead(app, /block_code IS NOT NULL/, () =>
      app.admin.get('tasks?blocked=true'),
    );
    expect(list.result.items).toHaveLength(1);
    expect(list.blocks).toBeLessThan(30);

    const before = await sweep();
    await copy('blocked', 'DIVERGED');
    await app.sql('ANALYZE $schema.task');
    const after = await sweep();
    expect(after.result).toEqual([]);
    expect(after.blocks).toBeLessThan(before.blocks + 20);
  });

  test('progress starts the count of crashes again, and other entries do not', async () => {
    const task = await asleep();
    const after = async (entry, crashed = false) => {
      await write(app, task, { entries: [entry], next: { to: 'queue', crashed } });
      return (await app.row(task)).crashes;
    };
    const crash = () => after({ kind: 'interrupted', cause: 'crash' }, true);
    for (const kind of ['step', 'resolved', 'raced', 'looped', 'undone']) {
      const counts = [await crash(), await after({ kind: 'progress', key: 'p' }), await crash()];
      expect([...counts, await after({ kind, name: 'x' })]).toEqual([1, 1, 2, 0]);
    }
  });
});

describe('signals that a wait has passed over', () => {
  let app;
  beforeAll(async () => {
    app = await startScripts({ options: { limits: { signals: 5, signalBytes: 100 } } });
  });
  afterAll(() => app.close());

  const untaken = async ({ id }) => (await app.admin.get(`tasks/${id}/signals`)).items;
  async function withJunk(junk) {
    const task = await app.start((run) => run.waitForSignal('go', { schema: z.number() }));
    for (const data of junk) await app.tasks.signal(task.id, 'go', data);
    await until(async () => (await untaken(task)).every(({ passedOver }) => passedOver));
    return task;
  }
  const dataOf = async (task) => (await untaken(task)).map(({ data }) => data);

  test('make room for later ones, the oldest first, and only when it is needed', async () => {
    const task = await withJunk(['a', 'b', 'c', 'd', 'e']);
    const posts = await app.app.get(InboxRepository).untaken(task.id, []);
    expect(posts.map(({ isPassed }) => isPassed)).toEqual(Array(5).fill(true));
    await app.tasks.signal(task.id, 'other', 'f');
    expect(await dataOf(task)).toEqual(['b', 'c', 'd', 'e', 'f']);
    await app.tasks.signal(task.id, 'go', 7);
    expect(outputsOf(await app.reaches(task, 'COMPLETED'))).toEqual([7]);
  });

  test('make room in bytes too, and all stay if that is not enough', async () => {
    const [a, b, c] = ['a', 'b', 'c'].map((letter) => letter.repeat(28));
    const task = await withJunk([a, b, c]);
    const kept = 'x'.repeat(58);
    await app.tasks.signal(task.id, 'other', kept);
    expect(await dataOf(task)).toEqual([c, kept]);
    await expect(app.tasks.signal(task.id, 'other', kept)).rejects.toMatchObject({ status: 429 });
    expect(await dataOf(task)).toEqual([c, kept]);
  });
});

describe("one tenant's tasks that wait for a rate", () => {
  const description = 'Runs a script.';
  @A2AAgent({ id: 'paced', name: 'Paced', description })
  class PacedAgent {
    @Skill({ description, rate: { limit: 1, perMs: DAY, per: 'tenant' } }) daily(@Run() run) {
      return play(run);
    }
  }

  let app;
  const done = script(() => 'done');
  const statusOfSend = async (wire) => {
    const configuration = { returnImmediately: true };
    return (await wire.rpc('SendMessage', { message: message(done), configuration })).status;
  };
  const held = (count) =>
    until(
      async () =>
        (await app.sql(`SELECT FROM $schema.task WHERE run_state = 'held'`)).length === count,
    );
  beforeAll(async () => {
    app = await startScripts({ providers: [PacedAgent], options: { runs: { maxBacklog: 5 } } });
  });
  afterAll(() => app.close());

  test("fill nobody's backlog if they are children", async () => {
    const fansOut = script((run) =>
      Promise.all(Array.from({ length: 21 }, (_, n) => run.delegate(`c${n}`, 'paced', done))),
    );
    await (await as(app, 'acme')).start(fansOut);
    await held(20);
    const globex = await as(app, 'globex', 'paced');
    expect(outputsOf(await globex.send(done))).toEqual(['done']);
  });

  test('fill only its own if it sent them', async () => {
    for (const [n, tenant] of ['initech', 'hooli', 'umbrella'].entries()) {
      const wire = await as(app, tenant, 'paced');
      await wire.send(done);
      for (let sent = 1; sent <= 5; sent++) {
        expect(await statusOfSend(wire)).toBe(200);
        await held(20 + 5 * n + sent);
      }
      expect(await statusOfSend(wire)).toBe(503);
    }
    expect(await statusOfSend(await as(app, 'globex', 'paced'))).toBe(200);
  });
});
