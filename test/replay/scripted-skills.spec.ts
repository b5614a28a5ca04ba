import { beforeAll, describe, expect, jest, test } from '@jest/globals';
import { Logger } from '@nestjs/common';
import { HOUR } from '../support/simulation/programs.js';
import { World } from '../support/simulation/world.js';
import { hooksOf } from '../../src/engine/run-hooks.js';

// Skills whose signals, children and delays are all set by the test.

beforeAll(() => Logger.overrideLogger(false));

let world;
function play(skill, setting = {}) {
  world = new World({ isScripted: true, queueMs: () => 1, skill, ...setting });
  return world.ending();
}

/** The task's second run begins only after a day, when all that it waits for has come. */
const LATE = { queueMs: () => (world.runs === 1 ? 24 * HOUR : 1) };

/** Has something happen so long after the task's first run came here. */
const later = (ms, act) => world.runs === 1 && world.time.after(ms, act);
const send = (topic) => () => (world.task.post(`signal:${topic}`, topic), world.check());
const childNamed = (name) => [...world.task.children.values()].find((one) => one.name === name);

/** Work that is not `run`'s, and so is done again by each replay. */
const lookUp = (ms) => world.time.sleep(ms);
const refuse = () => Promise.reject(new Error('No.'));

describe('a race', () => {
  test.each([
    ['signal', () => 0],
    ['signal', () => new Date(world.time.now() - 100)],
    ['timer', () => new Date(world.time.now() - 900)],
    ['timer', () => -1e30],
  ])('of an early signal and a time that has passed goes by their times: %s', async (key, end) => {
    const { result } = await play(async (run) => {
      later(500, send('paid'));
      await run.step('work', () => lookUp(1000));
      return run.race('r', {
        timer: () => run.sleep('due', end()),
        signal: () => run.waitForSignal('paid'),
      });
    });
    expect(result.key).toBe(key);
  });

  test('of a quick step and a time that has passed is won by the time', async () => {
    const { result } = await play((run) =>
      run.race('r', { work: () => run.step('work', () => 1), late: () => run.sleep('late', -1) }),
    );
    expect(result.key).toBe('late');
  });

  test.each([
    ['b', 3, 2],
    ['a', 2, 3],
    ['late', 6, 7],
  ])('of children goes by when they ended, not when they began: %s', async (key, a, b) => {
    const { result } = await play((run) => {
      for (const [name, hours] of Object.entries({ a, b })) {
        later(1000, () => world.task.advance(childNamed(name), { kind: 'claimed' }));
        later(hours * HOUR, () => world.task.complete(childNamed(name)));
      }
      return run.race('r', {
        a: () => run.delegate('a', 'worker', 'x'),
        b: () => run.delegate('b', 'worker', 'x'),
        late: () => run.sleep('late', 5 * HOUR),
      });
    }, LATE);
    expect(result.key).toBe(key);
  });

  test('is won by the earlier signal though a step is around its wait', async () => {
    const { result } = await play((run) => {
      later(HOUR, send('a'));
      later(2 * HOUR, send('b'));
      return run.race('r', {
        a: () => run.step('around', () => run.waitForSignal('a')),
        b: () => run.waitForSignal('b'),
      });
    }, LATE);
    expect(result.key).toBe('a');
  });

  test('keeps a branch that looks something up before it waits', async () => {
    const { result } = await play((run) => {
      later(HOUR, send('paid'));
      return run.race('r', {
        paid: () => lookUp(300).then(() => run.waitForSignal('paid')),
        late: () => run.sleep('late', 5 * HOUR),
      });
    });
    expect(result.key).toBe('paid');
  });

  test('is won by the earlier signal though a replay is slow to reach its wait', async () => {
    const { result } = await play((run) => {
      later(HOUR, send('paid'));
      return run.race('r', {
        paid: () => run.step('ask', () => lookUp(2300).then(() => run.waitForSignal('paid'))),
        late: () => run.sleep('late', 5 * HOUR),
      });
    }, LATE);
    expect(result.key).toBe('paid');
  });

  test.each([
    ['a timer', (run) => run.sleep('late', HOUR)],
    ['an answer', (run) => run.suspend('stop', { prompt: 'Stop?' })],
  ])('that %s wins cancels a child that a replay is slow to reach', async (_what, stop) => {
    const skill = async (run) => {
      await run.race('r', {
        work: () =>
          run.step('ask', () => lookUp(2300).then(() => run.delegate('c', 'worker', 'x'))),
        stop: () => stop(run),
      });
    };
    await play(skill, { answerAfterMs: HOUR });
    expect(childNamed('c').log.at(-1).status.state).toBe('TASK_STATE_CANCELED');
  });

  test('is not failed by a call that only a replay of its loser comes to', async () => {
    const { state } = await play(async (run) => {
      await run.race('r', {
        slow: () => lookUp(500).then(() => run.step('quote', () => 'fresh')),
        quick: () => run.sleep('limit', 10),
      });
      await run.step('quote', () => 'cached');
      await run.sleep('rest', HOUR);
      await lookUp(1000);
    });
    expect(state).toBe('TASK_STATE_COMPLETED');
  });

  test('blocks if a branch no longer reaches its wait', async () => {
    const skill = (run) =>
      run.race('r', {
        changed: () => (world.runs === 1 ? run.waitForSignal('s') : new Promise(() => {})),
        late: () => run.sleep('late', HOUR),
      });
    expect((await play(skill)).blocked.message).toMatch('the wait for a signal "s"');
  });
});

describe('an undo', () => {
  const undos = () => world.task.log.filter(({ kind }) => kind === 'undone');
  const reserve = (run, name) => run.step(name, () => 1, { undo() {} });

  test('sees what the skill did with the result of its step', async () => {
    const released: unknown[] = [];
    await play(async (run) => {
      const seats: number[] = [];
      seats.push(await run.step('seat', () => 7, { undo: () => released.push(...seats) }));
      await run.step('pay', refuse);
    });
    expect(released).toEqual([7]);
  });

  test('is reached in a slow branch, though a replay meets the failure first', async () => {
    await play((run) =>
      Promise.all([
        lookUp(50).then(() => reserve(run, 'seat')),
        run.step('pay', () => lookUp(500).then(refuse)),
      ]),
    );
    expect(undos()).toEqual([{ kind: 'undone', name: 'seat', tries: 1 }]);
  });

  test("is reached in a race's slow loser, which gets no outcome that it had not got", async () => {
    let wentOn = false;
    await play(async (run) => {
      await run.race('r', {
        loser: async () => {
          await lookUp(50);
          await run.step('seat', () => lookUp(900), { undo: () => lookUp(100) });
          wentOn = true;
        },
        winner: () => run.step('quick', () => lookUp(500)),
      });
      await refuse();
    });
    expect([undos(), wentOn]).toEqual([[{ kind: 'undone', name: 'seat', tries: 1 }], false]);
  });

  test('is reached after a crash in a slow loser whose step was in a back-off', async () => {
    let hasCrashed = false;
    const undo = () => hasCrashed || ((hasCrashed = true), world.crash());
    const retries = { retries: 1, backoffMs: 2 * HOUR, undo };
    await play((run) =>
      run.race('r', {
        loser: () => lookUp(50).then(() => run.step('seat', refuse, retries)),
        winner: () => run.sleep('limit', HOUR),
      }),
    );
    expect(undos()).toEqual([{ kind: 'undone', name: 'seat', tries: 1 }]);
  });

  test('is reached behind a patch that was added after its step was cut off', async () => {
    await play(async (run) => {
      later(100, () => world.cancel());
      if (world.runs > 1 && (await run.patched('screen'))) await run.step('screen', () => 1);
      await run.step('seat', () => lookUp(500).then(refuse), { undo() {} });
    });
    expect(undos()).toEqual([{ kind: 'undone', name: 'seat', tries: 1 }]);
  });

  test("is performed though a model's tool ends the replay, as it ended the task", async () => {
    await play(async (run) => {
      const undo = ({ signal }) => lookUp(100).then(() => signal.throwIfAborted());
      await run.step('seat', () => 1, { undo });
      await run.step('tool', refuse).catch((error) => hooksOf(run).fail(error));
    });
    expect(undos()).toEqual([{ kind: 'undone', name: 'seat', tries: 1 }]);
  });

  test.each([
    [
      'that lost a Promise.race',
      (run) => Promise.race([run.sleep('a', 10), run.waitForSignal('b')]),
      3000,
    ],
    ['that it does not await', (run) => void run.waitForSignal('b').catch(() => {}), 500],
  ])("waits for its step's own work beside a wait %s", async (_, wait, workMs) => {
    const did: string[] = [];
    const hold = async (run, signal) => {
      await wait(run);
      await lookUp(workMs);
      did.push(signal.aborted ? 'aborted' : 'held');
    };
    await play(
      (run) => {
        later(workMs - 100, () => world.cancel());
        return run.step('hold', ({ signal }) => hold(run, signal), {
          undo: () => did.push('undo'),
        });
      },
      { options: { concurrency: { limit: 1 } } },
    );
    expect(did).toEqual(['aborted', 'undo']);
  });

  test('is performed when the result cannot be stored and a step still waits', async () => {
    await play(async (run) => {
      await reserve(run, 'seat');
      await Promise.race([run.step('s', () => run.sleep('a', HOUR)), run.sleep('b', 10)]);
      return 1n;
    });
    expect(undos()).toEqual([{ kind: 'undone', name: 'seat', tries: 1 }]);
  });
});

describe('a name that the skill now gives to another kind of call blocks the task', () => {
  const calls = {
    step: (run) => run.step('x', () => 1),
    sleep: (run) => run.sleep('x', 10),
    'sleep of no length': (run) => run.sleep('x', 0),
    question: (run) => run.suspend('x', { prompt: 'X' }),
    signal: (run) => run.waitForSignal('x', { expiresInMs: 10 }).catch(() => {}),
    race: (run) => run.race('x', { only: () => 1 }),
  };
  test.each([
    ['question', 'step'],
    ['sleep of no length', 'step'],
    ['sleep of no length', 'signal'],
    ['sleep', 'signal'],
    ['step', 'sleep'],
    ['step', 'question'],
    ['signal', 'race'],
  ])('a %s that is now a %s', async (before, now) => {
    const skill = async (run) => {
      const isDeployed = world.task.log.some(({ wait }) => wait?.name === 'rest');
      await calls[isDeployed ? now : before](run);
      await run.sleep('rest', HOUR);
    };
    expect((await play(skill)).blocked).toMatchObject({
      code: 'DIVERGED',
      message: expect.stringContaining('"x" is stored, and under its name'),
    });
  });
});

test.each([
  ['step', 'stream'],
  ['stream', 'step'],
])('a %s that the skill has made a %s keeps its text', async (before, now) => {
  async function* chunks() {
    yield* ['Dear ', 'Ann'];
  }
  const calls = {
    step: (run) => run.step('draft', () => 'Dear Ann'),
    stream: (run) => run.stream('draft', chunks),
  };
  const { result } = await play(async (run) => {
    const text = await calls[world.runs === 1 ? before : now](run);
    await run.sleep('rest', HOUR);
    return { text };
  });
  expect(result).toEqual({ text: 'Dear Ann' });
});

describe('a delegation whose agent has moved out of the app', () => {
  /** The child ends after an hour, and the deploy comes before the run with this number. */
  const movedBefore = (number: number) =>
    play(async (run) => {
      later(HOUR, () => world.task.complete(childNamed('x')));
      const remote = { stream() {}, dispatch: () => ({ handle: { taskId: 'remote' } }) };
      const agent = world.runs < number ? 'worker' : remote;
      const { text } = await run.delegate('x', agent, 'go', { unload: true });
      await run.sleep('rest', HOUR);
      return { text };
    });

  test.each([
    ['was still waiting for its child', 2],
    ['has the result of its child', 3],
  ])('blocks a task that %s', async (_name, number) => {
    expect((await movedBefore(number)).blocked).toMatchObject({
      code: 'DIVERGED',
      message: expect.stringContaining(
        'the agent "worker", and the code now gives "remote remote"',
      ),
    });
  });
});

describe('a step that returns with inner steps in flight', () => {
  const around = (inner) =>
    play(async (run) => {
      await run.step('all', () => [1, 2].forEach((n) => inner(run, n)));
      return world.task.ledger;
    });

  test('ends once they have, with their retries and the steps that they lead to', async () => {
    const tried = new Set();
    const flaky = (n) => (tried.has(n) ? n : (tried.add(n), refuse()));
    const { result } = await around(async (run, n) => {
      await run.step(`check ${n}`, () => flaky(n), { retries: 1, backoffMs: n * HOUR });
      await run.transaction(`book ${n}`, (rows) => rows.push(`row ${n}`));
    });
    expect(result).toEqual(['row 1', 'row 2']);
  });

  test('fails if one of them does', async () => {
    const { error } = await around((run, n) => run.step(`${n}`, () => lookUp(50).then(refuse)));
    expect(error).toMatchObject({ message: 'No.' });
  });

  test('has a step that comes later reported', async () => {
    const logged = jest.spyOn(Logger.prototype, 'error');
    await around(async (run, n) => {
      void run.sleep(`nap ${n}`, HOUR);
      await lookUp(500);
      await run.step(`late ${n}`, () => n);
    });
    expect(logged).toHaveBeenCalledWith(expect.stringMatching(/step "all" when .* "late 1"/));
    logged.mockRestore();
  });
});

describe('a question that nothing awaits', () => {
  const ask = (run) => void run.suspend('sure', { prompt: 'Sure?' });
  const answers = () => world.task.log.filter(({ kind }) => kind === 'answered');

  test.each([
    ['step', (run) => run.step('s', () => ask(run))],
    ['round', (run) => run.loop('l', 0, () => ({ done: ask(run) }))],
  ])('is still asked before its %s ends', async (_, skill) => {
    const { result } = await play((run) => skill(run).then(() => answers()), {
      answerAfterMs: HOUR,
    });
    expect(result).toHaveLength(1);
  });

  describe('and that is declined while the skill waits for something else', () => {
    const validate = () => ({ value: { approved: false } });
    const schema = { '~standard': { version: 1, vendor: 'test', validate } };
    const declined = (awaitsLater: boolean) =>
      play(
        async (run) => {
          const asked = run.suspend('sure', { prompt: 'Sure?', schema });
          await run.sleep('rest', 2 * HOUR);
          if (awaitsLater) return await asked;
        },
        { answerAfterMs: HOUR },
      );

    test('fails the task', async () => {
      expect((await declined(false)).error?.message).toMatch('never awaited');
    });

    test('may still be awaited', async () => {
      expect((await declined(true)).result).toEqual({ approved: false });
    });
  });

  test('holds nothing up once its branch has lost', async () => {
    const { state } = await play((run) =>
      run.race('r', {
        slow: () => (ask(run), run.sleep('long', HOUR)),
        quick: () => run.step('work', () => lookUp(50)),
      }),
    );
    expect([state, answers()]).toEqual(['TASK_STATE_COMPLETED', []]);
  });
});

test.each([
  ['at the top of the skill', (_run, work) => work()],
  ['inside a step', (run, work) => run.step('outer', work)],
])('a replay whose read fails %s is tried again', async (_, around) => {
  const onLoad = ({ execution }) => {
    if (world.runs === 2) execution.driver.store.conversation = refuse;
  };
  const skill = (run) => around(run, () => run.conversation().then(() => run.sleep('rest', HOUR)));
  const { state } = await play(skill, { onLoad });
  expect(state).toBe('TASK_STATE_COMPLETED');
  expect(world.task.log.find(({ kind }) => kind === 'stumbled').error.message).toBe('No.');
});

describe("a child's wait for a message", () => {
  const asChild = {
    options: { messages: true },
    beforeLoad: async () => void (world.task.log[0].parent = { id: 'parent', depth: 1 }),
  };

  test('throws once nothing else could end it', async () => {
    const { error } = await play(
      (run) => Promise.all([run.nextMessage('more'), run.sleep('nap', HOUR)]),
      asChild,
    );
    expect(error.message).toMatch(/"more" would never end, because this task is a child/);
  });

  test('may lose a race', async () => {
    const branches = (run) => ({
      more: () => run.nextMessage('more'),
      quiet: () => run.sleep('quiet', HOUR),
    });
    const { result } = await play((run) => run.race('r', branches(run)), asChild);
    expect(result.key).toBe('quiet');
  });
});

test.each([
  ['as it is', (answer) => ({ answer })],
  ['in part', (answer) => [answer.token]],
])('a step that returns credentials %s fails, and they are not stored', async (_, returned) => {
  const answer = { user: 'ann@example.com', token: 'very secret' };
  const schema = {
    '~standard': { version: 1, vendor: 'test', validate: () => ({ value: answer }) },
  };
  const { error } = await play(async (run) => {
    const given = await run.requireAuth('key', { prompt: 'Key?', schema });
    await run.step('who', () => given.user);
    await run.step('login', () => returned(given));
  });
  expect(error.message).toMatch(/step "login" has the credentials of "key"/);
  expect(JSON.stringify(world.task.log)).not.toContain(answer.token);
});
