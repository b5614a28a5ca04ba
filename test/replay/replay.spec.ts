import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { SuspensionExpiredError } from 'nest-a2a';
import { z } from 'zod';
import { deferred } from '../../src/lib/deferred.js';
import { until } from '../support/until.js';
import { message, outputsOf, stateOf, statusText } from '../support/wire.js';
import { fail, notebook, script, startScripts } from '../support/scripts.js';

let app, caller;
beforeAll(async () => {
  app = await startScripts({ options: { runs: { replayGraceMs: 5000 } } });
  ({ caller } = app);
});
afterAll(() => app.close());

/** A slow and a fast step, of which the slow one is asked for first and ends only after the other. */
function quotes(run, settle = (value) => value) {
  const first = deferred();
  const slow = run.step('slow', () => first.promise.then(() => settle(900)));
  const fast = run.step('fast', () => settle(100));
  void fast.catch(() => {}).then(() => first.resolve());
  return [slow, fast];
}

describe('a replay takes the path of the first run through', () => {
  const refuse = (price) => Promise.reject(new Error(String(price)));
  test.each([
    ['Promise.race', (run) => Promise.race(quotes(run))],
    ['Promise.any', (run) => Promise.any(quotes(run))],
    [
      'the first error of Promise.all',
      (run) => Promise.all(quotes(run, refuse)).catch((e) => +e.message),
    ],
  ])('%s', async (_name, choose) => {
    const paused = await app.send(async (run) => {
      const price = await choose(run);
      await run.suspend('pay', { prompt: `Pay ${price}?` });
      return { price };
    });
    expect(statusText(paused)).toBe('Pay 100?');
    expect(outputsOf(await caller.answer(paused, 'yes'))).toEqual([{ price: 100 }]);
  });

  test('a pool of workers, some of which report progress', async () => {
    const orders = [];
    const paused = await app.send(async (run) => {
      const items = [30, 1, 12, 2, 7, 3, 1, 5];
      const order = [];
      const work = async (worker) => {
        for (let ms; (ms = items.shift());) {
          const name = `item:${items.length}`;
          await run.step(name, () => sleep(ms));
          if (ms % 2) await run.progress(name);
          order.push(`${worker} ${name}`);
        }
      };
      await Promise.all(['a', 'b', 'c'].map(work));
      orders.push(order);
      await run.suspend('go', { prompt: 'Go?' });
    });
    await caller.answer(paused, 'yes');
    expect(orders).toEqual([orders[0], orders[0]]);
  });
});

describe('a retry', () => {
  const retried = async (task) => {
    expect(stateOf(task)).toBe('FAILED');
    expect((await app.admin.post(`tasks/${task.id}/retry`)).status).toBe(200);
    return app.reaches(task, 'COMPLETED');
  };
  const failsOnce = () => {
    let calls = 0;
    return () => (calls++ ? 'fine' : fail('Once.')());
  };

  test('does not repeat a failure that the skill had handled', async () => {
    const { notes, note } = notebook();
    const [cardA, ship] = [failsOnce(), failsOnce()];
    const task = await app.send(async (run) => {
      await run
        .step('card-a', () => (note('a')(), cardA()))
        .catch(() => run.step('card-b', note('b')));
      return run.step('ship', ship);
    });
    await retried(task);
    expect(notes).toEqual(['a', 'b']);
  });

  test.each([
    [
      'as a cause, after a clean-up',
      async (run, work) => {
        const cause = await run.step('work', work).then(
          () => undefined,
          (error) => error,
        );
        if (!cause) return;
        await run.step('clean-up', () => 1);
        throw new Error('Wrapped.', { cause });
      },
    ],
    ['that nothing new followed', (run, work) => run.step('work', work).catch(fail('Replaced.'))],
    ['inside another step', (run, work) => run.step('outer', () => run.step('work', work))],
  ])('repeats a failure that ended the task %s', async (_name, skill) => {
    const work = failsOnce();
    await retried(await app.send((run) => skill(run, work)));
  });

  test('goes on past an expiry that was caught', async () => {
    const crash = failsOnce();
    const task = await app.start(async (run) => {
      const late = await run
        .suspend('q', { prompt: 'Q', expiresInMs: 1 })
        .catch((error) => error.name);
      await crash();
      return late;
    });
    expect(outputsOf(await retried(await app.reaches(task, 'FAILED')))).toEqual([
      'SuspensionExpiredError',
    ]);
  });

  test('asks again a question whose expiry ended the task', async () => {
    let expiresInMs = 1;
    const task = await app.start((run) => run.suspend('q', { prompt: 'Q', expiresInMs }));
    await app.reaches(task, 'FAILED');
    expiresInMs = 60_000;
    await app.admin.post(`tasks/${task.id}/retry`);
    await app.reaches(task, 'INPUT_REQUIRED');
    expect(outputsOf(await caller.answer(task, 'now'))).toEqual(['now']);
  });
});

describe('who answered', () => {
  test('is restored by a stored step that asked', async () => {
    const task = await app.send(async (run) => {
      await run.step('outer', () => run.suspend('inner', { prompt: 'One?' }));
      const seen = [run.answeredBy.id, run.lastMessage.parts[0].text];
      await run.suspend('second', { prompt: 'Two?' });
      return [...seen, run.answeredBy.id];
    });
    await app.tasks.answer(task.id, { text: 'one', by: { id: 'manager' } });
    await until(async () => statusText(await caller.get(task.id)) === 'Two?');
    expect(outputsOf(await caller.answer(task, 'two'))).toEqual([['manager', 'one', 'caller']]);
  });

  test("is each parallel branch's own", async () => {
    const task = await app.send((run) =>
      Promise.all(
        ['a', 'b'].map((name) => run.suspend(name, { prompt: name }).then(() => run.answeredBy.id)),
      ),
    );
    await app.tasks.answer(task.id, { text: 'x', by: { id: 'first' } });
    await until(async () => statusText(await caller.get(task.id)) === 'b');
    await app.tasks.answer(task.id, { text: 'x', by: { id: 'second' } });
    expect(outputsOf(await app.reaches(task, 'COMPLETED'))).toEqual([['first', 'second']]);
  });
});

describe('a question', () => {
  test('that a slow branch takes seconds to reach again is still answered', async () => {
    let delayMs = 0;
    const task = await app.send((run) =>
      Promise.all([
        Promise.resolve(delayMs && sleep(delayMs)).then(() => run.suspend('a', { prompt: 'A' })),
        Promise.resolve()
          .then(() => {})
          .then(() => run.suspend('b', { prompt: 'B' })),
      ]),
    );
    expect(statusText(task)).toBe('A');
    delayMs = 2300;
    expect(statusText(await caller.answer(task, 'a'))).toBe('B');
    delayMs = 0;
    expect(outputsOf(await caller.answer(task, 'b'))).toEqual([['a', 'b']]);
  });

  test.each([0, -5000])('with expiresInMs %d expires at once', async (expiresInMs) => {
    const task = await app.send((run) =>
      run
        .suspend('q', { prompt: 'Q', expiresInMs })
        .catch((error) => error instanceof SuspensionExpiredError),
    );
    expect(outputsOf(task)).toEqual([true]);
  });

  test('gives the skill a copy of its answer', async () => {
    const task = await app.send(async (run) => {
      (await run.suspend('q', { prompt: 'Q' })).amount = 2;
      run.lastMessage.parts[0].data.amount = 3;
    });
    expect((await caller.answer(task, { amount: 1 })).history.at(-1).parts).toEqual([
      { data: { amount: 1 } },
    ]);
  });

  test('that the skill no longer reaches is never reported as answered', async () => {
    let asks = true;
    const task = await app.send((run) => asks && run.suspend('q', { prompt: 'Q' }));
    asks = false;
    await expect(app.tasks.answer(task.id, { text: 'yes' })).rejects.toThrow(
      /is blocked.*no longer asks for the question "q"/,
    );
    expect((await app.admin.get(`tasks/${task.id}`)).blocked.code).toBe('DIVERGED');
  });

  test('that is never awaited still pauses the task, but one that lost a race does not', async () => {
    const forgetful = await app.send((run) => void run.suspend('q', { prompt: 'Q' }));
    const racing = await app.send((run) =>
      Promise.race([run.suspend('q', { prompt: 'Q' }), run.step('s', () => 1)]),
    );
    expect([stateOf(forgetful), stateOf(racing)]).toEqual(['INPUT_REQUIRED', 'COMPLETED']);
  });

  test('that is never awaited fails the task if it is declined', async () => {
    const schema = z.object({ approved: z.boolean() });
    const forgetful = (run) => void run.suspend('q', { prompt: 'Q', schema });
    const agreed = await caller.answer(await app.send(forgetful), 'yes');
    const declined = await caller.answer(await app.send(forgetful), 'no');
    expect([stateOf(agreed), stateOf(declined)]).toEqual(['COMPLETED', 'FAILED']);
    expect((await app.admin.get(`tasks/${declined.id}`)).error.message).toMatch('never awaited');
  });

  test('is not asked with a promise in its prompt', async () => {
    const task = await app.send((run) =>
      run.suspend('q', { prompt: `Pay ${run.step('amount', () => 1)}?` }),
    );
    expect((await app.admin.get(`tasks/${task.id}`)).error.message).toMatch('Await it.');
  });

  test('for credentials names the field and the rule that an answer broke, and never its value', async () => {
    const schema = z.object({
      password: z.string().min(12),
      pin: z
        .string()
        .refine(() => false, { error: ({ input }) => `${String(input).slice(0, 5)} is wrong` }),
    });
    const task = await app.send((run) => run.requireAuth('q', { prompt: 'Q', schema }));
    const text = statusText(await caller.answer(task, { password: 'hunter2', pin: '918273' }));
    expect(text).toMatch(/password: Too small.*12.*; pin does not fit/);
    expect(text).not.toMatch(/hunter2|9182/);
  });
});

describe('a stream', () => {
  test('whose next try yields nothing gives no text', async () => {
    let tries = 0;
    async function* chunks() {
      if (tries++) return;
      yield 'half';
      throw new Error('Cut.');
    }
    const task = await app.send(async (run) => ({
      text: await run.stream('s', chunks, { retries: 1, backoffMs: 1 }),
    }));
    expect(outputsOf(task)).toEqual(['', { text: '' }]);
  });

  test('ends with a last chunk, however late its end comes', async () => {
    const skill = script(async function* (run) {
      yield* ['a', 'b'];
      await until(async () => (await caller.get(run.taskId)).artifacts);
    });
    const events = await (
      await caller.stream('SendStreamingMessage', { message: message(skill) })
    ).read();
    const updates = events.flatMap(({ result }) => result.artifactUpdate ?? []);
    expect(updates.map(({ lastChunk }) => Boolean(lastChunk))).toEqual([false, false, true]);
    expect(outputsOf(await caller.get(events[0].result.task.id))).toEqual(['ab']);
  });

  test('that is still being written is not in the conversation', async () => {
    const gate = deferred();
    const fields = { contextId: 'half-written' };
    const first = await app.start(async function* () {
      yield 'Half';
      await gate.promise;
    }, fields);
    await until(async () => (await caller.get(first.id)).artifacts);
    const second = await app.send(
      async (run) => ({ roles: (await run.conversation()).map(({ role }) => role) }),
      fields,
    );
    gate.resolve();
    expect(outputsOf(second)).toEqual([{ roles: ['user'] }]);
  });
});

test.each([
  ['no toString', () => Object.create(null)],
  [
    'a getter that throws',
    () => ({
      get message() {
        throw new Error('No.');
      },
    }),
  ],
])('a thrown value with %s fails the task once', async (_name, make) => {
  const task = await app.send(() => Promise.reject(make()));
  expect(await app.admin.get(`tasks/${task.id}`)).toMatchObject({
    state: 'TASK_STATE_FAILED',
    attempts: 1,
  });
});

test("the skill gets the request's metadata and output modes, after a resume too", async () => {
  const skill = script(async (run) => {
    await run.suspend('q', { prompt: 'Q' });
    return [run.metadata, run.acceptedOutputModes];
  });
  const { task } = await caller.call('SendMessage', {
    message: message(skill),
    metadata: { locale: 'de' },
    configuration: { acceptedOutputModes: ['text/plain'] },
  });
  expect(outputsOf(await caller.answer(task, 'x'))).toEqual([[{ locale: 'de' }, ['text/plain']]]);
});

test('a patch is false only for a task that had passed it, and never changes', async () => {
  let isNew = false;
  const skill = async (run) => {
    await run.suspend('first', { prompt: 'First?' });
    const patched = isNew && (await run.patched('check'));
    await run.suspend('second', { prompt: 'Second?' });
    await run.suspend('third', { prompt: 'Third?' });
    return { patched };
  };
  const [before, past] = [await app.send(skill), await app.send(skill)];
  await caller.answer(past, 'x');
  isNew = true;
  const finish = async (task) => {
    while (stateOf(task) !== 'COMPLETED') task = await caller.answer(task, 'x');
    return outputsOf(task)[0].patched;
  };
  expect([await finish(before), await finish(past), await finish(await app.send(skill))]).toEqual([
    true,
    false,
    true,
  ]);
});

describe("a step's next try", () => {
  test('joins an inner step that the last try left in flight, whose branch goes no further', async () => {
    const gate = deferred();
    const { notes, note } = notebook();
    let tries = 0;
    const task = await app.send((run) => {
      const branch = async () => {
        await run.step('charge', () => (note('charge')(), gate.promise));
        return run.step('mail', note('mail'));
      };
      const flaky = async () => (++tries === 1 ? fail('Busy.')() : gate.resolve());
      return run.step('both', () => Promise.all([branch(), flaky()]), { retries: 1, backoffMs: 1 });
    });
    expect([outputsOf(task), notes]).toEqual([[['mail', null]], ['charge', 'mail']]);
  });
});

test('a branch that a stored step left behind asks nothing, since no replay would', async () => {
  const gate = deferred();
  const task = await app.send(async (run) => {
    const slow = () =>
      run.step('slow', () => gate.promise).then(() => run.suspend('stray', { prompt: 'Stray' }));
    const race = () => Promise.race([slow(), run.step('fast', () => 1)]);
    await run.step('outer', () => race().then(() => gate.resolve()));
    await run.sleep('nap', 50);
    return run.suspend('q', { prompt: 'Q' });
  });
  expect(statusText(task)).toBe('Q');
});

test('a generator that is not async is streamed too', async () => {
  const task = await app.send(function* () {
    yield* ['one ', 'two'];
  });
  expect(outputsOf(task).join('')).toBe('one two');
});
