import { describe, expect, test } from '@jest/globals';
import { deferred } from '../../src/lib/deferred.js';
import { sorted } from '../support/sorted.js';
import { until } from '../support/until.js';
import { outputsOf, stateOf, statusText } from '../support/wire.js';
import { HOUR, useRig } from '../support/rig.js';
import { fail, notebook, script } from '../support/scripts.js';

const rig = useRig({ limits: { children: 50, bodyBytes: 200_000 } });
const failureOf = async (skill) => (await rig.detail(await rig.send(skill))).error?.message;

describe('run.loop', () => {
  test('begins a replay at its last state, with names and keys of its own in each round', async () => {
    const entered = new Map<string, number[]>();
    const tasks = await rig.startBoth(async (run) => {
      const first = await run.step('first', () => 'first');
      const keys = await run.loop('poll', new Set(), async (seen) => {
        entered.set(run.taskId, [...(entered.get(run.taskId) ?? []), seen.size]);
        seen.add(await run.step('check', ({ idempotencyKey }) => idempotencyKey));
        await run.progress('Checked.');
        if (seen.size === 3) return { done: seen };
        await run.sleep('pause', HOUR);
        return { next: seen };
      });
      return [first, keys.size];
    });
    for (const round of [1, 2]) {
      for (const task of tasks)
        await rig.logs(task, 'waiting', round).then(() => rig.unloaded(task));
      rig.skip(HOUR);
    }
    for (const task of tasks) {
      expect([await rig.resultOf(task), entered.get(task.id)]).toEqual([
        ['first', 3],
        [0, 0, 1, 1, 2],
      ]);
      expect((await rig.kinds(task)).filter((kind) => kind === 'progress')).toHaveLength(3);
    }
  });

  test('leaves finished rounds out of what a wake reads, beside another loop and a branch too', async () => {
    const count = (run, name) =>
      run.loop(name, 0, async (n) => {
        await run.step('work', () => n);
        await run.label({ [name]: n });
        if (n < 100) return { next: n + 1 };
        await run.sleep('rest', HOUR);
        return { done: n };
      });
    const task = await rig.start((run) =>
      Promise.all([
        count(run, 'a'),
        count(run, 'b'),
        run.step('x', () => 'x').then(() => run.step('y', () => 'y')),
      ]),
    );
    await rig.logs(task, 'waiting', 2);
    const { seq, replay_spans: spans } = await rig.unloaded(task);
    const read = spans.reduce(
      (sum, at, n) => sum + (n % 2 ? (at ?? seq) : -at),
      spans.length % 2 ? seq : 0,
    );
    expect([seq > 600, read < 40]).toEqual([true, true]);
    rig.skip(HOUR);
    expect(await rig.resultOf(task)).toEqual([100, 100, 'y']);
  });

  test("gives a round the last round's answer as its lastMessage, after any kind of wake", async () => {
    const task = await rig.send((run) =>
      run.loop('chat', [], async (heard) => {
        if (heard.length === 2) await run.sleep('think', HOUR);
        const next = [...heard, heard.length > 0 ? run.lastMessage.parts[0].text : 'hello'];
        if (next.length === 3) return { done: next };
        await run.suspend('turn', { prompt: `Turn ${next.length}` });
        return { next };
      }),
    );
    expect(statusText(await rig.caller.answer(task, 'one'))).toBe('Turn 2');
    await rig.tasks.answer(task.id, { text: 'two' });
    await rig.logs(task, 'waiting');
    await rig.unloaded(task);
    rig.skip(HOUR);
    expect(await rig.resultOf(task)).toEqual(['hello', 'one', 'two']);
  });

  test('replies to each answer with all the output and history, from inside its rounds and outside', async () => {
    const words = (word) =>
      async function* () {
        for (let n = 0; n < 150; n++) yield word;
      };
    const first = await rig.send(async (run) => {
      for (const name of ['x', 'y']) {
        await run.loop(name, 0, async (n) => {
          await run.stream('reply', words(`${n}`));
          await run.suspend('turn', { prompt: `${name}${n}` });
          return n < 2 ? { next: n + 1 } : { done: n };
        });
        await run.stream(`after ${name}`, words(name));
      }
    });
    const shown = ({ artifacts, history }) => [
      artifacts.map(({ parts }) => parts[0].text),
      history.slice(1).map(({ parts }) => parts[0].text),
    ];
    for (const text of ['a', 'b', 'c', 'd']) await rig.caller.answer(first, text);
    const own = await rig.tasks.answer(first.id, { text: 'e' });
    own.history[1].parts[0].text = 'changed by the app';
    await until(async () => statusText(await rig.tasks.get(first.id)) === 'y2');
    const expected = [
      '0 1 2 x 0 1 2 y'.split(' ').map((word) => word.repeat(150)),
      ['x0', 'a', 'x1', 'b', 'x2', 'c', 'y0', 'd', 'y1', 'e', 'y2', 'f'],
    ];
    expect(shown(await rig.caller.answer(first, 'f'))).toEqual(expected);
    // With a length of its own, this read finds nothing in the replica's cache.
    const read = await rig.caller.call('GetTask', { id: first.id, historyLength: 99 });
    expect(shown(read)).toEqual(expected);
  });

  test('withdraws what a round leaves open, and waits for its steps in flight', async () => {
    const { notes, note } = notebook();
    const task = await rig.start((run) =>
      run.loop('l', 0, async (n) => {
        if (n === 2) return { done: [notes.length, await run.waitForSignal('s')] };
        await Promise.race([run.waitForSignal('s', { shared: true }), run.step('quick', () => 1)]);
        void run.step('a', () => 1).then(() => run.step('b', note(n)));
        return { next: n + 1 };
      }),
    );
    await rig.logs(task, 'looped', 2);
    await rig.tasks.signal(task.id, 's', 'last');
    expect(await rig.resultOf(task)).toEqual([2, 'last']);
  });

  test('throws for a wait that lost a Promise.race, and would take the next signal', async () => {
    const round = (run) =>
      Promise.race([run.waitForSignal('s'), run.sleep('tick', 1)]).then(() => ({ next: 0 }));
    expect(await failureOf((run) => run.loop('l', 0, () => round(run)))).toMatch(
      /"l#1\/s" is still open.*use run.race/,
    );
  });

  test('suspends the child of a round that throws, though the skill goes on, and replays that', async () => {
    const { notes, note } = notebook();
    const child = script((run) =>
      run.waitForSignal('go').then(() => run.step('pay', note('child paid'))),
    );
    const task = await rig.start(async (run) => {
      const round = () =>
        Promise.all([
          run.delegate('c', 'script', child),
          run.waitForSignal('break').then(fail('No.')),
        ]);
      await run.loop('l', 0, round).catch(() => run.step('other way', note('parent paid')));
      return run.waitForSignal('end');
    });
    const [made] = await until(async () => (await rig.childrenOf(task))[0] && rig.childrenOf(task));
    await rig.tasks.signal(task.id, 'break');
    await until(() => notes.length);
    await rig.tasks.signal(made.id, 'go');
    expect((await rig.detail(made)).blocked.code).toBe('PARENT_FAILED');
    await rig.unloaded(task);
    await rig.tasks.signal(task.id, 'end', 'done');
    expect([await rig.resultOf(task), (await rig.childrenOf(task))[0].state, notes]).toEqual([
      'done',
      'TASK_STATE_CANCELED',
      ['parent paid'],
    ]);
  });

  test.each([
    ['a round', (run, row) => run.loop('l', 0, () => (void run.step('row', row), { done: 1 }))],
    [
      'a step',
      (run, row) => run.step('s', () => (void run.step('row', row), run.sleep('nap', 200))),
    ],
  ])(
    'fails for a failure that nothing awaited in %s, which a retry runs again',
    async (_where, work) => {
      let tries = 0;
      const row = () => (++tries === 1 ? fail('Lost.')() : 1);
      const task = await rig.start((run) => work(run, row).then(() => run.waitForSignal('go')));
      expect((await rig.ends(task, 'FAILED')).error.message).toBe('Lost.');
      await rig.retry(task);
      await rig.tasks.signal(task.id, 'go', 'done');
      expect([await rig.resultOf(task), tries]).toEqual(['done', 2]);
    },
  );

  test('goes on in the round that failed after a retry', async () => {
    const { notes, note } = notebook();
    let isDown = true;
    const task = await rig.send((run) =>
      run.loop('l', 1, async (n) => {
        await run.step('pay', note(n));
        await run.step('mail', () => n === 2 && isDown && fail('Down.')());
        return n < 3 ? { next: n + 1 } : { done: n };
      }),
    );
    isDown = false;
    await rig.retry(task);
    expect([await rig.resultOf(task), notes]).toEqual([3, [1, 2, 3]]);
  });

  test.each([
    ['an undo', (run) => run.step('s', () => 1, { undo() {} }), /undo inside the loop "l"/],
    ['no result', () => undefined, /must return either { next } or { done }/],
    ['both results', () => ({ next: 1, done: 2 }), /must return either/],
    [
      'a state that cannot be kept',
      () => ({ next: { p: Promise.resolve() } }),
      /state of the loop "l"/,
    ],
  ])('refuses a round with %s', async (_name, round, problem) => {
    expect(await failureOf((run) => run.loop('l', 0, () => round(run)))).toMatch(problem);
  });
});

describe('a second wait on a topic', () => {
  test('throws if an earlier turn has left one open, and names the fix', async () => {
    const message = await failureOf(async (run) => {
      for (const n of [1, 2])
        await Promise.race([
          run.waitForSignal(`stop:${n}`, { topic: 'stop' }),
          run.sleep(`nap:${n}`, 1),
        ]);
    });
    expect(message).toMatch(/"stop:2" is on the same topic as "stop:1".*run\.race.*shared: true/);
  });

  test('is taken from a pool of workers that says so, and from waits that open together', async () => {
    const task = await rig.start(async (run) => {
      const take = (name, shared?) => run.waitForSignal(name, { topic: 'job', shared });
      const worker = async (id) => [await take(`${id}1`, true), await take(`${id}2`, true)];
      const pooled = await Promise.all(['a', 'b'].map(worker));
      return sorted([...pooled.flat(), ...(await Promise.all([take('x'), take('y')]))]);
    });
    for (const job of [1, 2, 3, 4, 5, 6]) await rig.tasks.signal(task.id, 'job', job);
    expect(await rig.resultOf(task)).toEqual([1, 2, 3, 4, 5, 6]);
  });
});

test('signals that fail a schema are logged once, however many waits pass them over', async () => {
  const schema = {
    '~standard': {
      version: 1,
      vendor: 'test',
      validate: (value) => (value > 0 ? { value } : { issues: [{ message: 'too small' }] }),
    },
  };
  const task = await rig.start(async (run) => [
    await run.waitForSignal('a', { topic: 't', schema }),
    await run.waitForSignal('b', { topic: 't', schema }),
  ]);
  for (const value of [0, 0, 0, 1]) await rig.tasks.signal(task.id, 't', value);
  await rig.logs(task, 'waiting', 2);
  await rig.unloaded(task);
  await rig.tasks.signal(task.id, 't', 2);
  expect(await rig.resultOf(task)).toEqual([1, 2]);
  expect((await rig.kinds(task)).filter((kind) => kind === 'passed')).toHaveLength(3);
});

describe('a skill that returns with steps in flight', () => {
  test('ends when they have, and the steps that they lead to', async () => {
    const { notes, note } = notebook();
    const gate = deferred();
    const task = await rig.start((run) => {
      for (const n of [1, 2, 3, 4, 5])
        void run.step(`a${n}`, () => gate.promise).then(() => run.transaction(`b${n}`, note(n)));
      return 'done';
    });
    expect(stateOf(await rig.caller.get(task.id))).toBe('WORKING');
    gate.resolve();
    expect([await rig.resultOf(task), sorted(notes)]).toEqual(['done', [1, 2, 3, 4, 5]]);
  });

  test('waits out their back-offs, and stops a branch at its first wait', async () => {
    const { notes, note } = notebook();
    let tries = 0;
    const task = await rig.start((run) => {
      void run
        .step('flaky', () => ++tries === 1 && fail('Busy.')(), { retries: 1, backoffMs: HOUR })
        .then(() => run.sleep('nap', 0))
        .then(() => run.step('after', note('after')));
      return 'done';
    });
    await rig.logs(task, 'tried');
    await rig.unloaded(task);
    rig.skip(HOUR);
    expect([await rig.resultOf(task), tries, notes]).toEqual(['done', 2, []]);
  });

  test.each([
    ['a step', (run) => void run.step('s', fail('Lost.')), /^Lost\.$/],
    ['a name that is taken', (run) => [1, 2].forEach(() => run.step('s', () => 1)), /used twice/],
    ['an artifact', (run) => void run.artifact({ parts: [] }), /at least one part/],
  ])('fails for the failure of %s that nothing awaited', async (_name, skill, problem) => {
    expect(await failureOf(skill)).toMatch(problem);
  });

  test('completes if such a failure was caught', async () => {
    const task = await rig.send((run) => void run.step('s', fail('Lost.')).catch(() => {}));
    expect(stateOf(task)).toBe('COMPLETED');
  });

  test('reports a call that comes after its end', async () => {
    const gate = deferred();
    await rig.send((run) => void gate.promise.then(() => run.step('forgotten', () => 1)));
    gate.resolve();
    expect(await until(() => rig.lines.find((line) => line.includes('"forgotten"')))).toMatch(
      /was not run/,
    );
  });
});

test.each([
  ['progress that is no text', (run) => run.progress({ percent: 5 }), /progress\(\) needs text/],
  [
    'a field that an artifact does not have',
    (run) => run.artifact({ parts: [{ text: 'a' }], append: true }),
    /append is not an option/,
  ],
  ['a step that gives its work uncalled', (run) => run.step('s', () => () => 1), /is a function/],
  ['a stream of a whole text', (run) => run.stream('s', () => 'text'), /must give an AsyncIter/],
])('%s fails the task, and names the fix', async (_name, skill, problem) => {
  expect(await failureOf(skill)).toMatch(problem);
});

describe('a delegation is refused at once, and no child runs,', () => {
  const child = script(() => 1);
  test.each([
    [
      'in a fan-out past the limit',
      (run) =>
        Promise.all(
          Array.from({ length: 20_000 }, (_, n) => run.delegate(`${n}`, 'script', child)),
        ),
      /limit of 50 children/,
    ],
    [
      'for its metadata',
      (run) => run.delegate('c', 'script', child, { metadata: { a: 'x'.repeat(300_000) } }),
      /limits\.bodyBytes/,
    ],
    [
      'for its size',
      (run) => run.delegate('c', 'script', 'x'.repeat(300_000)),
      /limits\.bodyBytes/,
    ],
  ])('%s', async (_name, skill, problem) => {
    const task = await rig.send(skill);
    expect([statusText(task), await rig.childrenOf(task)]).toEqual([
      expect.stringMatching(problem),
      [],
    ]);
  });
});

test('run.onClose is called once for each run, however it ends, and one that throws stops no other', async () => {
  const { notes, note } = notebook();
  const skill = async (run) => {
    run.onClose(note('closed'));
    run.onClose(fail('Stuck.'));
    await run.suspend('a', { prompt: 'A' });
    await run.suspend('b', { prompt: 'B' });
    await run.step('hang', ({ signal }) => until(() => signal.aborted));
  };
  const task = await rig.send(skill);
  expect(outputsOf(await rig.caller.answer(task, 'x'))).toEqual([]);
  await rig.tasks.answer(task.id, { text: 'x' });
  expect(notes).toHaveLength(2);
  await rig.caller.call('CancelTask', { id: task.id });
  await until(() => notes.length === 3);
});
