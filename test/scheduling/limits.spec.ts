import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { A2AAgent, Run, Skill } from 'nest-a2a';
import { deferred } from '../../src/lib/deferred.js';
import { Database } from '../../src/store/connection/database.js';
import { databaseUrl, describeOnPostgres } from '../support/database.js';
import { tokenFor } from '../support/tokens.js';
import { until } from '../support/until.js';
import { message, outputsOf, stateOf } from '../support/wire.js';
import { notebook, play, script, startScripts } from '../support/scripts.js';

const DAY = 24 * 3600_000;
const description = 'Runs a script.';

@A2AAgent({ id: 'limited', name: 'Limited', description })
class LimitedAgent {
  @Skill({ description, default: true, concurrency: { limit: 2 } }) two(@Run() run) {
    return play(run);
  }
  @Skill({ description, concurrency: { limit: 1, per: 'tenant' } }) tenant(@Run() run) {
    return play(run);
  }
  @Skill({ description, concurrency: { limit: 1, per: ({ caller }) => caller.claims.desk } }) desk(
    @Run() run,
  ) {
    return play(run);
  }
  @Skill({ description, rate: { limit: 2, perMs: 400 }, concurrency: { limit: 5 } }) paced(
    @Run() run,
  ) {
    return play(run);
  }
  @Skill({ description, rate: { limit: 1, perMs: DAY, per: 'caller' } }) daily(@Run() run) {
    return play(run);
  }
  @Skill({ description, concurrency: { limit: 1 }, rate: { limit: 1, perMs: DAY, per: 'caller' } })
  both(@Run() run) {
    return play(run);
  }
}

function agentWith(id, options, limits = {}) {
  @A2AAgent({ id, name: id, description, ...options })
  class Agent {
    @Skill({ description, ...limits }) go(@Run() run) {
      return play(run);
    }
  }
  return Agent;
}
const providers = [
  LimitedAgent,
  agentWith('queue', { whenBusy: 'queue' }),
  agentWith('reject', { whenBusy: 'reject' }),
  agentWith('context', { answerByContext: true }),
];

// Two replicas, where there is a server for them to share.
const apps = [];
beforeAll(async () => {
  apps.push(await startScripts({ providers }));
  if (databaseUrl) apps.push(await startScripts({ providers, options: apps[0].options }));
});
afterAll(() => Promise.all(apps.map((app) => app.close())));

let sends = 0;
const as = async (agent, id, claims = {}, app = apps[sends++ % apps.length]) =>
  app.agent(agent, { token: await tokenFor(id, [], claims) });
const reaches = (task, state) =>
  until(async () => stateOf(await apps[0].tasks.get(task.id)) === state);
const held = (task) => until(async () => (await apps[0].row(task)).held_by);
const outputOf = async (task) => {
  await reaches(task, 'COMPLETED');
  return outputsOf(await apps[0].tasks.get(task.id))[0];
};

/** A skill that replies with its name and the replies before it. */
const recall = (name) =>
  script(async (run) => {
    const replies = (await run.conversation()).filter(({ role }) => role === 'assistant');
    return `${name}(${replies.map(({ content }) => content).join()})`;
  });

describe('concurrency', () => {
  test('is never exceeded over all replicas, and every task gets its turn', async () => {
    let [running, most] = [0, 0];
    const skill = script(async (run) => {
      most = Math.max(most, ++running);
      await run.step('work', () => 1);
      running--;
    });
    const done = await Promise.all(
      [...Array(40)].map(async () => (await as('limited', 'a')).send(skill)),
    );
    expect([new Set(done.map(stateOf)), most]).toEqual([new Set(['COMPLETED']), 2]);
  });

  test.each([
    ['tenant', ['a', { tid: 't1' }], ['b', { tid: 't1' }], ['c', { tid: 't2' }]],
    ['desk', ['a', { desk: '1' }], ['b', { desk: '1' }], ['a', { desk: '2' }]],
  ])('per %s holds back only its own key', async (skill, first, same, other) => {
    const gate = deferred();
    const start = async ([id, claims]: any, fn) =>
      (await as('limited', id, claims)).start(script(fn), { skill });
    await reaches(await start(first, () => gate.promise), 'WORKING');
    const [dropped, second] = [await start(same, () => 1), await start(same, () => 2)];
    await reaches(await start(other, () => 3), 'COMPLETED');
    expect(await held(second)).toMatch(/^concurrency:/);
    await apps[0].tasks.cancel(dropped.id);
    gate.resolve();
    await reaches(second, 'COMPLETED');
  });

  test('does not count a waiting task, which takes its turn again when it wakes', async () => {
    const gate = deferred();
    const wire = await as('limited', 'a', { tid: 't3' });
    const paused = await wire.send(
      script((run) => run.suspend('q', { prompt: 'Q' })),
      { skill: 'tenant' },
    );
    await reaches(
      await wire.start(
        script(() => gate.promise),
        { skill: 'tenant' },
      ),
      'WORKING',
    );
    await wire.start('x', { taskId: paused.id });
    await held(paused);
    gate.resolve();
    await reaches(paused, 'COMPLETED');
  });
});

describe('a rate', () => {
  test('spaces first starts over all replicas', async () => {
    const done = await Promise.all(
      [...Array(7)].map(async () =>
        (await as('limited', 'a')).send(
          script(() => 1),
          { skill: 'paced' },
        ),
      ),
    );
    const rows = await apps[0].sql(
      "SELECT at FROM $schema.event WHERE kind = 'claimed' AND task_id = ANY($1) ORDER BY at",
      [done.map(({ id }) => id)],
    );
    const gaps = rows.slice(2).map(({ at }, index) => at - rows[index].at);
    expect(gaps).toHaveLength(5);
    expect(Math.min(...gaps)).toBeGreaterThan(300);
  });

  test("leaves the rest submitted, and counts neither a resume nor another caller's start", async () => {
    const wire = await as('limited', 'early');
    const paused = await wire.send(
      script((run) => run.suspend('q', { prompt: 'Q' })),
      { skill: 'daily' },
    );
    const second = await wire.start(
      script(() => 1),
      { skill: 'daily' },
    );
    expect(await held(second)).toMatch(/^rate:/);
    expect(stateOf(await wire.answer(paused, 'x'))).toBe('COMPLETED');
    expect(
      stateOf(
        await (
          await as('limited', 'late')
        ).send(
          script(() => 1),
          { skill: 'daily' },
        ),
      ),
    ).toBe('COMPLETED');
    expect(stateOf(await wire.get(second.id))).toBe('SUBMITTED');
  });

  test("does not keep another caller's task in the line for the skill's concurrency", async () => {
    const gate = deferred();
    const start = async (id, fn) => (await as('limited', id)).start(script(fn), { skill: 'both' });
    await reaches(await start('eager', () => gate.promise), 'WORKING');
    const [overRate, other] = [await start('eager', () => 1), await start('other', () => 2)];
    await Promise.all([held(overRate), held(other)]);
    // A line's own time, which is only a safeguard, is 30 s away once its head has waited long.
    await apps[0].sql(
      `UPDATE $schema.task SET turn = 0, queued_at = queued_at - interval '1 hour',
         due_at = now() + interval '1 hour' WHERE id = ANY($1)`,
      [[overRate.id, other.id]],
    );
    gate.resolve();
    await until(async () => stateOf(await apps[0].tasks.get(other.id)) === 'COMPLETED', 25_000);
    expect(await held(overRate)).toMatch(/^rate:/);
  });
});

describeOnPostgres('a deploy', () => {
  test('that takes a rate away starts all the tasks that it held back', async () => {
    const rate = { limit: 1, perMs: DAY };
    const before = await startScripts({ providers: [agentWith('eased', {}, { rate })] });
    const start = () => before.tasks.start({ agent: 'eased', text: script(() => 1) });
    const waiting = [await start(), await start(), await start(), await start()].slice(1);
    for (const task of waiting) await until(async () => (await before.row(task)).held_by);
    await before.close();
    const after = await startScripts({
      providers: [agentWith('eased', {})],
      options: before.options,
    });
    await after.sql('UPDATE $schema.task SET due_at = now() WHERE id = $1', [waiting[0].id]);
    const outputs = waiting.map(({ id }) =>
      until(async () => outputsOf(await after.tasks.get(id))[0]),
    );
    expect(await Promise.all(outputs).finally(after.close)).toEqual([1, 1, 1]);
  });
});

describeOnPostgres('a claim that has waited for another', () => {
  /** Keeps a claim of the task that `start` makes from counting limits, until `meanwhile` is done. */
  function delayClaim(start, meanwhile) {
    return apps[0].app.get(Database).transaction(async (tx) => {
      await tx.query('SELECT pg_advisory_xact_lock(hashtext($1))', [
        `nest-a2a limits "${apps[0].options.schema}"`,
      ]);
      const task = await start();
      const isWaiting = `SELECT FROM pg_stat_activity
        WHERE wait_event = 'advisory' AND query LIKE '%$schema".claim_tasks%'`;
      await until(async () => (await apps[0].sql(isWaiting)).length > 0);
      return { task, result: await meanwhile() };
    });
  }

  test('counts a start against the rate from when it happens', async () => {
    const wire = await as('limited', 'delayed');
    const { task, result } = await delayClaim(
      () =>
        wire.start(
          script(() => 1),
          { skill: 'daily' },
        ),
      () => apps[0].sql("SELECT (now() + interval '24 h 50 ms')::text AS earliest"),
    );
    await reaches(task, 'COMPLETED');
    const starts = await apps[0].sql(
      'SELECT until > $2 AS "lasts" FROM $schema.rate_start WHERE key = $1',
      [(await apps[0].row(task)).rate_key, result[0].earliest],
    );
    expect(starts).toEqual([{ lasts: true }]);
  });

  test('gives a queued task the reply that came meanwhile', async () => {
    const gate = deferred<string>();
    const wire = await as('queue', 'a');
    const first = await wire.start(
      script(() => gate.promise),
      { contextId: 'close' },
    );
    await reaches(first, 'WORKING');
    const { task } = await delayClaim(
      () => wire.start(recall('b'), { contextId: 'close' }),
      () => (gate.resolve('a'), reaches(first, 'COMPLETED')),
    );
    expect(await outputOf(task)).toBe('b(a)');
  });
});

describe('a new message in a busy conversation', () => {
  const asleep = script((run) => run.waitForSignal('go'));

  test("is refused with 'reject', but for a repeat of the first", async () => {
    const fields = { contextId: 'busy', messageId: 'first' };
    const first = await (await as('reject', 'a')).start(asleep, fields);
    await apps[0].unloaded(first);
    const wire = await as('reject', 'a');
    await expect(wire.start(asleep, { contextId: 'busy' })).rejects.toMatchObject({ code: -32004 });
    expect((await wire.start(asleep, fields)).id).toBe(first.id);
    const racing = await Promise.allSettled(
      [1, 2, 3, 4].map(async () => (await as('reject', 'a')).start(asleep, { contextId: 'raced' })),
    );
    expect(racing.filter(({ status }) => status === 'fulfilled')).toHaveLength(1);
  });

  test("waits with 'queue', in order, and has the replies before it", async () => {
    const start = async (text) => (await as('queue', 'a')).start(text, { contextId: 'line' });
    const [first, , third] = [
      await start(asleep),
      await start(recall('b')),
      await start(recall('c')),
    ];
    await held(third);
    await apps[0].tasks.signal(first.id, 'go', 'a');
    await reaches(third, 'COMPLETED');
    expect(outputsOf(await apps[0].tasks.get(third.id))).toEqual(['c(a,b(a))']);
  });
});

describeOnPostgres("tasks that the app's transactions add to a conversation with 'queue'", () => {
  const inTransaction = async (work) => (await apps[0].app.get(Database).app()).transaction(work);
  const start = (contextId, text, transaction?) =>
    apps[0].tasks.start({ agent: 'queue', contextId, text, transaction });

  test('run in order, each with the replies before it', async () => {
    const last = await inTransaction(async (transaction) => {
      for (const name of 'ab') await start('together', recall(name), transaction);
      return start('together', recall('c'), transaction);
    });
    expect(await outputOf(last)).toBe('c(a(),b(a()))');
  });

  test('all run if an earlier one commits later', async () => {
    const first = await start(
      'late',
      script((run) => run.waitForSignal('go')),
    );
    const [second, third] = await inTransaction(async (transaction) => {
      const later = await start('late', recall('c'));
      await held(later);
      return [await start('late', recall('b'), transaction), later];
    });
    await held(second);
    await apps[0].tasks.signal(first.id, 'go', 'a');
    expect(await outputOf(third)).toBe('c(a,b(a))');
  });
});

test('answerByContext takes a message with no task as the answer to the only open question', async () => {
  const wire = await as('context', 'a');
  const asks = script(async (run) => [
    await run.suspend('1', { prompt: '1' }),
    await run.suspend('2', { prompt: '2' }),
  ]);
  const send = async (text, messageId) =>
    (await wire.call('SendMessage', { message: message(text, { contextId: 'c', messageId }) }))
      .task;
  const task = await send(asks, 'opening');
  for (const [text, id] of [
    [asks, 'opening'],
    ['one', 'm1'],
    ['one', 'm1'],
  ]) {
    expect(await send(text, id)).toMatchObject({
      id: task.id,
      status: { state: 'TASK_STATE_INPUT_REQUIRED' },
    });
  }
  expect(outputsOf(await send('two', 'm2'))).toEqual([['one', 'two']]);
  expect((await send('two', 'm2')).id).toBe(task.id);
  expect(
    (
      await send(
        script(() => 1),
        'new',
      )
    ).id,
  ).not.toBe(task.id);
});

describe('with every slot busy', () => {
  async function busyApp(runs) {
    const app = await startScripts({ options: { runs: { concurrency: 1, ...runs } } });
    const gate = deferred();
    await app.start(() => gate.promise);
    const [a, b, c] = await Promise.all(
      ['A', 'B', 'C'].map((tid) => as('script', 'user', { tid }, app)),
    );
    return { app, gate, a, b, c };
  }

  test("another tenant's task is among the next to start", async () => {
    const { app, gate, a, b } = await busyApp({});
    const { notes, note } = notebook();
    const flood = script(note('A'));
    const canceled = await Promise.all([...Array(20)].map(() => a.start(flood)));
    await Promise.all([...Array(60)].map(() => a.start(flood)));
    await Promise.all(canceled.map(({ id }) => a.call('CancelTask', { id })));
    await b.start(script(note('B')));
    gate.resolve();
    await until(() => notes.length === 61).finally(app.close);
    expect(notes.indexOf('B')).toBeLessThan(3);
  });

  test('a full backlog turns away the tenant that filled it, and others only at twice its size', async () => {
    const { app, a, b, c } = await busyApp({ maxBacklog: 1 });
    const status = async (wire) =>
      (
        await wire.rpc('SendMessage', {
          message: message('x'),
          configuration: { returnImmediately: true },
        })
      ).status;
    expect([await status(a), await status(a), await status(b), await status(c)]).toEqual([
      200, 503, 200, 503,
    ]);
    await app.close();
  });

  test('a tenant past its share gets 429', async () => {
    const { app, a, b } = await busyApp({ maxBacklogPerTenant: 2 });
    for (const wire of [a, a, b]) await wire.start('x');
    const { status, headers, error } = await a
      .rpc('SendMessage', { message: message('x') })
      .finally(app.close);
    expect([status, headers.get('Retry-After')]).toEqual([429, '1']);
    expect(error.message).toMatch('runs.maxBacklogPerTenant');
  });
});
