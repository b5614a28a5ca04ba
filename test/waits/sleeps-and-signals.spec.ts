import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { DataSource } from 'typeorm';
import { z } from 'zod';
import { deferred } from '../../src/lib/deferred.js';
import { databaseUrl, describeOnPostgres } from '../support/database.js';
import { until } from '../support/until.js';
import { outputsOf, stateOf, statusText } from '../support/wire.js';
import { fail, notebook, startScripts } from '../support/scripts.js';

const DAY = 24 * 3600_000;
const limits = { signals: 5, signalBytes: 1000 };

let app, caller, tasks;
beforeAll(async () => {
  app = await startScripts({ options: { limits } });
  ({ caller, tasks } = app);
});
afterAll(() => app.close());

const resultOf = async (task) => outputsOf(await app.reaches(task, 'COMPLETED')).at(-1);

describe('a sleep', () => {
  test.each([50, 1300])('of %d ms never ends early', async (ms) => {
    const task = await app.send(async (run) => {
      const began = await run.step('began', () => Date.now());
      await run.sleep('nap', ms);
      return Date.now() - began;
    });
    expect(outputsOf(task)[0]).toBeGreaterThanOrEqual(ms);
  });

  test.each([0, -1, new Date(0)])('until %p ends at once', async (when) => {
    expect(stateOf(await app.send((run) => run.sleep('nap', when)))).toBe('COMPLETED');
  });

  test('leaves a working task that has no run, and can be followed and canceled', async () => {
    const end = new Date(Date.now() + DAY);
    const task = await app.start((run) => run.sleep('due', end));
    expect(await app.unloaded(task)).toMatchObject({ state: 'TASK_STATE_WORKING', due_at: end });
    const stream = await caller.stream('SubscribeToTask', { id: task.id });
    await caller.call('CancelTask', { id: task.id });
    expect(stateOf((await stream.read()).at(-1).result.statusUpdate)).toBe('CANCELED');
    expect((await app.row(task)).due_at).toBeNull();
  });

  test("does not count against the skill's time limit", async () => {
    expect(stateOf(await app.send((run) => run.sleep('nap', 600), { skill: 'hurried' }))).toBe(
      'COMPLETED',
    );
  });

  test('does not delay a question, and can end while that is open', async () => {
    const reminding = deferred();
    const { notes, note } = notebook();
    const task = await app.send((run) =>
      Promise.all([
        run.suspend('q', { prompt: 'Q' }),
        run
          .sleep('remind', 1100)
          .then(() => run.progress('Reminding.'))
          .then(() => run.step('mail', () => (note('mail')(), reminding.promise))),
      ]),
    );
    await until(() => notes.length);
    expect(statusText(await caller.get(task.id))).toBe('Q');
    const answers = await Promise.allSettled(
      ['one', 'two'].map((text) => tasks.answer(task.id, { text })),
    );
    expect(answers.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
    reminding.resolve();
    const taken = answers[0].status === 'fulfilled' ? 'one' : 'two';
    expect([await resultOf(task), notes]).toEqual([[taken, null], ['mail']]);
  });
});

test.each([
  [(run) => run.sleep('a', NaN), /sleep "a" needs a number.*NaN/],
  [(run) => run.sleep('a', '5s'), /sleep "a" needs a number.*'5s'/],
  [(run) => run.sleep('a', new Date('soon')), /sleep "a".*Invalid Date/],
  [(run) => run.sleep('a', Infinity), /sleep "a".*100 years.*Infinity/],
  [(run) => run.waitForSignal('a', { topic: '' }), /topic of the wait "a"/],
  [(run) => run.waitForSignal('a', { expiresInMs: null }), /"expiresInMs" of the wait "a".*null/],
  [(run) => run.race('a', {}), /race "a" needs at least one branch/],
  [(run) => run.race('a', { b: 1 }), /branch "b" of the race "a" must be a function/],
  [(run) => run.sleep('a', Date.now() + 1000), /sleep "a".*give it a Date/],
  [(run) => run.sleep(1000), /name as its first argument.*1000/],
  [(run) => run.step('a', Promise.resolve()), /step "a" needs a function/],
  [(run) => run.step('a', () => 1, { compensate() {} }), /compensate is not an option.*undo/],
  [(run) => run.step('a', () => 1, { retries: '2' }), /retries must be a number, and is a string/],
  [(run) => run.transaction('a', () => 1, { retries: NaN }), /"a": retries must be a number/],
  [(run) => run.suspend('a', { prompt: 'A?', approverScope: ['b'] }), /approverScope is not an/],
  [
    (run) => run.suspend('a', { prompt: 'A?', expiresInMs: '100' }),
    /"expiresInMs" of the question/,
  ],
  [(run) => run.waitForSignal('a', { timeoutMs: 1 }), /timeoutMs is not an option.*expiresInMs/],
  [(run) => run.delegate('a', 'script', 'x', { skillId: 'b' }), /skillId is not an option/],
  [(run) => run.step('a', () => run.step('a', () => 1).catch(() => {})), /"a" is used twice/],
])('a bad argument is named, and fails the task in spite of a catch: %#', async (call, problem) => {
  const { notes, note } = notebook();
  const task = await app.send(async (run) => {
    await call(run).catch(() => {});
    await run.step('pay', note('paid'));
  });
  expect([stateOf(task), notes]).toEqual(['FAILED', []]);
  expect((await app.admin.get(`tasks/${task.id}`)).error.message).toMatch(problem);
});

describe('a signal', () => {
  test('is kept if it comes early, and does not disturb the step that is running', async () => {
    const gate = deferred();
    const { notes, note } = notebook();
    const task = await app.start(async (run) => {
      await run.step('work', () => (note('work')(), gate.promise));
      return [
        await run.waitForSignal('a', { topic: 't' }),
        await run.waitForSignal('b', { topic: 't' }),
      ];
    });
    for (const n of [1, 2]) await tasks.signal(task.id, 't', n);
    gate.resolve();
    expect([await resultOf(task), notes]).toEqual([[1, 2], ['work']]);
  });

  test('is never lost to a run that is just unloading', async () => {
    const one = async (n) => {
      const task = await app.start((run) => run.waitForSignal('go'));
      await tasks.signal(task.id, 'go', n);
      return resultOf(task);
    };
    const numbers = [...Array(40).keys()];
    expect(await Promise.all(numbers.map(one))).toEqual(numbers);
  });

  test('with the same id is the same signal, even after the end', async () => {
    const task = await app.start(async (run) => [
      await run.waitForSignal('t'),
      await run.waitForSignal('next', { topic: 't' }),
    ]);
    await Promise.all([1, 1, 1].map((n) => tasks.signal(task.id, 't', n, { id: 'first' })));
    await tasks.signal(task.id, 't', 2);
    expect(await resultOf(task)).toEqual([1, 2]);
    await tasks.signal(task.id, 't', 1, { id: 'first' });
    await expect(tasks.signal(task.id, 't', 3)).rejects.toMatchObject({ status: 409 });
  });

  test('that fails the schema is passed over, says why, and is left for another wait', async () => {
    const task = await app.start(async (run) => [
      await run.waitForSignal('paid', { schema: z.object({ amount: z.number() }) }),
      await run.waitForSignal('any', { topic: 'paid' }),
    ]);
    await tasks.signal(task.id, 'paid', { amount: 'lots' });
    const passed = await until(async () =>
      (await app.events(task)).find(({ kind }) => kind === 'passed'),
    );
    expect(passed.reason).toMatch(/amount.*expected number/);
    await app.unloaded(task);
    await tasks.signal(task.id, 'paid', { amount: 5 });
    expect(await resultOf(task)).toEqual([{ amount: 5 }, { amount: 'lots' }]);
  });

  test("is not what a caller's message is", async () => {
    const task = await app.start((run) => run.waitForSignal('settled'));
    await app.unloaded(task);
    await expect(caller.answer(task, 'settled')).rejects.toMatchObject({ code: -32004 });
  });

  test('that does not come in time is an expiry', async () => {
    const task = await app.send((run) => run.waitForSignal('settled', { expiresInMs: 30 }));
    expect([stateOf(task), statusText(task)]).toEqual([
      'FAILED',
      'The wait "settled" expired with no signal.',
    ]);
  });

  test('is kept by a failed task for its retry', async () => {
    let work = fail('Down.');
    const task = await app.send((run) =>
      run.step('work', work).then(() => run.waitForSignal('go')),
    );
    const sent = await app.admin.post(`tasks/${task.id}/signal`, { topic: 'go', data: 'kept' });
    work = async () => undefined as never;
    await app.admin.post(`tasks/${task.id}/retry`);
    expect([sent.status, await resultOf(task)]).toEqual([200, 'kept']);
    expect((await app.admin.get(`audit?taskId=${task.id}`)).items.at(-1)).toMatchObject({
      action: 'task.signal',
      details: { topic: 'go' },
    });
  });

  test('is refused with the reason if it is malformed or past a limit', async () => {
    const { id } = await app.start((run) => run.sleep('long', DAY));
    const loop: any = {};
    loop.self = loop;
    const refusal = (...args) =>
      tasks.signal(...args).catch(({ status, message }) => `${status} ${message}`);
    expect(await refusal(id, 'a\0b', 1)).toMatch(/^400 .*topic/);
    expect(await refusal(id, 't', loop)).toMatch(/^400 .*data.*JSON/);
    expect(await refusal(id, 't', 1, { id: '' })).toMatch(/^400 .*id/);
    expect(await refusal('nobody', 't', 1)).toMatch(/^404/);
    expect(await refusal(id, 't', 'x'.repeat(1000))).toMatch(/^413 .*limits.signalBytes/);
    await tasks.signal(id, 't', 'x'.repeat(600));
    expect(await refusal(id, 't', 'x'.repeat(600))).toMatch(/^429 .*limits.signalBytes/);
    for (let n = 1; n < limits.signals; n++) await tasks.signal(id, 't', n);
    expect(await refusal(id, 't', 1)).toMatch(/^429 .*limits.signals/);
  });
});

describeOnPostgres('signals that come together', () => {
  const waiting = async () => {
    const task = await app.start((run) => run.waitForSignal('go'));
    await app.unloaded(task);
    return task;
  };

  test('count against the limit one by one', async () => {
    const { id } = await app.start((run) => run.sleep('long', DAY));
    const sent = await Promise.allSettled(
      [...Array(8).keys()].map((n) => tasks.signal(id, 't', n)),
    );
    expect(sent.filter(({ status }) => status === 'fulfilled')).toHaveLength(limits.signals);
  });

  test.each([
    [
      "its task's row",
      (manager, { id }) =>
        manager.query(`SELECT FROM ${app.options.schema}.task WHERE id = $1 FOR UPDATE`, [id]),
    ],
    ['its id', (transaction, { id }) => tasks.signal(id, 'go', 'held', { id: 1, transaction })],
  ])('do not wait for one that meets a lock on %s', async (_what, lock) => {
    const [held, free] = await Promise.all([waiting(), waiting()]);
    const source = await new DataSource({ type: 'postgres', url: databaseUrl }).initialize();
    let late: Promise<void> | undefined;
    await source.transaction(async (manager) => {
      await lock(manager, held);
      late = tasks.signal(held.id, 'go', 'held', { id: 1 });
      await tasks.signal(free.id, 'go', 'free');
      expect(await resultOf(free)).toBe('free');
    });
    await source.destroy();
    await late;
    expect(await resultOf(held)).toBe('held');
  });
});

describe('a race', () => {
  test("withdraws the losers' question, timer and step", async () => {
    let aborted;
    const task = await app.start(async (run) => {
      const { key, value } = await run.race('r', {
        asked: () => run.suspend('q', { prompt: 'Q' }),
        late: () => run.sleep('late', DAY),
        slow: async () => {
          await run.waitForSignal('begin');
          await run.step('slow', ({ signal }) => {
            return new Promise((resolve) =>
              signal.addEventListener('abort', () => resolve((aborted = true))),
            );
          });
          await run.step('never', fail('A loser went on.'));
        },
        paid: () => run.waitForSignal('paid'),
      });
      await run.waitForSignal('end');
      return { key, value };
    });
    await app.reaches(task, 'INPUT_REQUIRED');
    await tasks.signal(task.id, 'begin');
    await until(async () => (await app.events(task)).some(({ kind }) => kind === 'resolved'));
    await tasks.signal(task.id, 'paid', 7);
    await app.reaches(task, 'WORKING');
    expect((await app.unloaded(task)).due_at).toBeNull();
    await expect(caller.answer(task, 'yes')).rejects.toMatchObject({ code: -32004 });
    await tasks.signal(task.id, 'end');
    expect([await resultOf(task), aborted]).toEqual([{ key: 'paid', value: 7 }, true]);
    expect((await app.events(task)).map(({ name }) => name)).not.toContain('never');
  });

  test("leaves a loser's signal for a later wait", async () => {
    const gate = deferred();
    const task = await app.start(async (run) => {
      await run.step('gate', () => gate.promise);
      const { key } = await run.race('r', {
        a: () => run.waitForSignal('a'),
        b: () => run.waitForSignal('b'),
      });
      return [key, await run.waitForSignal('later', { topic: 'a' })];
    });
    await tasks.signal(task.id, 'b', 'first');
    await tasks.signal(task.id, 'a', 'second');
    gate.resolve();
    expect(await resultOf(task)).toEqual(['b', 'second']);
  });

  test.each([
    ['a wait', (run) => run.sleep('inner', DAY)],
    ['a step', (run) => run.step('inner', () => 1).then(() => run.sleep('next', DAY))],
    ['progress', (run) => run.progress('Working.').then(() => run.sleep('next', DAY))],
  ])("lets the task unload though a loser's step was awaiting %s", async (_what, inner) => {
    const task = await app.start(async (run) => {
      await run.race('r', { loser: () => run.step('outer', () => inner(run)), winner: () => 1 });
      await run.sleep('rest', DAY);
    });
    expect(JSON.parse((await app.unloaded(task)).waits)).toMatchObject([{ name: 'rest' }]);
  });

  test('answers a patch that a loser was the first to ask about', async () => {
    const task = await app.send(async (run) => {
      await run.race('r', { loser: () => run.patched('p'), winner: () => 1 });
      return run.patched('p');
    });
    expect(outputsOf(task)).toEqual([true]);
  });

  test('rejects as its first branch does', async () => {
    const task = await app.send((run) =>
      run
        .race('r', { a: () => run.step('a', fail('No.')), b: () => run.sleep('b', DAY) })
        .catch((error) => error.message),
    );
    expect(outputsOf(task)).toEqual(['No.']);
  });
});

describeOnPostgres('what came while no replica ran counts by its stored time', () => {
  test.each([
    ['signal', -1000],
    ['timer', 1],
  ])('the %s was first', async (winner, offsetMs) => {
    const first = await startScripts();
    const end = new Date(Date.now() + 2500);
    const task = await first.start(async (run) => {
      const branches = { timer: () => run.sleep('t', end), signal: () => run.waitForSignal('s') };
      return (await run.race('r', branches)).key;
    });
    await first.unloaded(task);
    await first.close();
    const idle = await startScripts({ options: { ...first.options, runs: { concurrency: 0 } } });
    await idle.tasks.signal(task.id, 's');
    await idle.sql('UPDATE $schema.inbox SET at = $1', [new Date(end.getTime() + offsetMs)]);
    await until(() => Date.now() > end.getTime());
    await idle.close();
    const second = await startScripts({ options: first.options });
    expect(outputsOf(await second.reaches(task, 'COMPLETED').finally(second.close))).toEqual([
      winner,
    ]);
  });
});
