import { describe, expect, test } from '@jest/globals';
import { RemoteAgent } from 'nest-a2a/client';
import { deferred, never } from '../../src/lib/deferred.js';
import { until } from '../support/until.js';
import { outputsOf, stateOf } from '../support/wire.js';
import { HOUR, useRig } from '../support/rig.js';
import { fail, notebook, script } from '../support/scripts.js';

// With two slots, anything that waits in its slot soon stops the rest.
const rig = useRig({ runs: { concurrency: 2 } });
const AGAIN = { retries: 3, backoffMs: 1 };

function failing(times, error = {}) {
  const work: any = () => {
    if (++work.calls <= times) throw Object.assign(new Error('Busy.'), error);
    return `try ${work.calls}`;
  };
  return Object.assign(work, { calls: 0 });
}

/** Has the skill's failure retried by a step around it, or by an operator. */
const WAYS: [string, (skill) => Promise<any>][] = [
  ['retries', (skill) => rig.start((run) => run.step('outer', () => skill(run), AGAIN))],
  [
    'an operator',
    async (skill) => {
      const task = await rig.start(skill);
      await rig.ends(task, 'FAILED');
      expect(await rig.retry(task)).toBe(200);
      return task;
    },
  ],
];

describe.each(WAYS)('a retry by %s', (_way, retried) => {
  test("keeps a race's deadline, with the end that it had", async () => {
    const work = failing(1);
    const task = await retried(async (run) => {
      const { key } = await run.race('r', {
        work: () => run.step('ask', work).then(() => run.waitForSignal('reply')),
        late: () => run.sleep('deadline', HOUR),
      });
      return key;
    });
    await until(async () => (await rig.detail(task)).waits.some(({ name }) => name === 'reply'));
    const ends = (await rig.events(task)).flatMap(({ wait }) =>
      wait?.name === 'deadline' ? wait.until : [],
    );
    expect(ends).toEqual([ends[0], ends[0]]);
    rig.skip(HOUR);
    expect([await rig.resultOf(task), work.calls]).toEqual(['late', 2]);
  });

  test('makes a new call after a race that served as a time-out', async () => {
    let calls = 0;
    const task = await retried(async (run) => {
      const { key, value } = await run.race('r', {
        call: () => run.step('call', () => (++calls === 1 ? never() : 'answered')),
        late: () => run.sleep('limit', calls === 0 ? 300 : HOUR),
      });
      if (key === 'late') throw new Error('Too slow.');
      return value;
    });
    expect([await rig.resultOf(task), calls]).toEqual(['answered', 2]);
  });

  test('makes a new call after a plain Promise.race that served as a time-out', async () => {
    let calls = 0;
    const task = await retried((run) =>
      Promise.race([
        run.step('call', () => (++calls === 1 ? never() : 'answered')),
        run.sleep('limit', calls <= 1 ? 300 : HOUR).then(fail('Too slow.')),
      ]),
    );
    expect([await rig.resultOf(task), calls]).toEqual(['answered', 2]);
  });

  test('has a child that failed go on from its failure', async () => {
    const { notes, note } = notebook();
    const ship = failing(1);
    const child = script(
      async (run) => (await run.step('pay', note('paid')), run.step('ship', ship)),
    );
    const task = await retried(async (run) => {
      const { finishReason, text } = await run.delegate('order', 'script', child);
      if (finishReason !== 'stop') throw new Error('The order failed.');
      return text;
    });
    expect([await rig.resultOf(task), notes]).toEqual(['try 2', ['paid']]);
    expect(await rig.childrenOf(task)).toHaveLength(1);
  });

  test('sends anew to a remote agent whose task has failed', async () => {
    const ship = failing(1);
    const order = script((run) => run.step('ship', ship));
    const headers = { Authorization: `Bearer ${rig.acme.options.token}` };
    const remote = new RemoteAgent({ url: rig.url, headers });
    const task = await retried(async (run) => {
      const { finishReason, text } = await run.delegate('order', remote, order);
      if (finishReason !== 'stop') throw new Error('The order failed.');
      return text;
    });
    expect([await rig.resultOf(task), ship.calls]).toEqual(['try 2', 2]);
  });

  test('leaves a child that failed if the skill went on another way', async () => {
    const [card, ship] = [failing(1), failing(1)];
    const child = script((run) => run.step('charge', card));
    const task = await retried(async (run) => {
      const { finishReason } = await run.delegate('card', 'script', child);
      if (finishReason !== 'stop') await run.step('invoice', () => 1);
      return run.step('ship', ship);
    });
    expect([await rig.resultOf(task), card.calls]).toEqual(['try 2', 1]);
  });

  test('does not repeat a failure that the skill had handled', async () => {
    const [card, ship] = [failing(1), failing(1)];
    const task = await retried(async (run) => {
      await run.step('card-a', card).catch(() => run.step('card-b', () => 1));
      return run.step('ship', ship);
    });
    expect([await rig.resultOf(task), card.calls]).toEqual(['try 2', 1]);
  });
});

describe('a child that waits for approval', () => {
  const { notes, note } = notebook();
  const child = script(async (run) => {
    await run.approval('ok', { prompt: 'Pay?', approvers: { ids: ['maria'] } });
    return run.step('pay', note(run.taskId));
  });
  const beside = (run, work) =>
    Promise.all([
      run.delegate('pay', 'script', child).then(({ finishReason }) => finishReason),
      run.waitForSignal('go').then(() => run.step('book', work)),
    ]);

  test.each([
    ['its parent has failed', (run, work) => beside(run, work), (task) => rig.retry(task)],
    [
      'the step around it waits to be tried again',
      (run, work) => run.step('both', () => beside(run, work), { retries: 1, backoffMs: HOUR }),
      () => rig.skip(HOUR),
    ],
  ])('does nothing while %s, and then goes on', async (_name, skill, goOn) => {
    const work = failing(1);
    const task = await rig.start((run) => skill(run, work));
    const { approvalId } = (await rig.ends(task, 'AUTH_REQUIRED')).status.message.parts[1].data;
    const vote = () => rig.tasks.vote(approvalId, { approved: true, by: { id: 'maria' } });
    await rig.tasks.signal(task.id, 'go');
    const [made] = await rig.childrenOf(task);
    expect((await rig.blocked(made)).code).toBe('PARENT_FAILED');
    await expect(vote()).rejects.toThrow();
    await rig.unloaded(task);

    await goOn(task);
    await rig.ends(made, 'AUTH_REQUIRED');
    expect(notes).not.toContain(made.id);
    await vote();
    expect(await rig.resultOf(task)).toEqual(['stop', 'try 2']);
    expect(await rig.childrenOf(task)).toHaveLength(1);
  });
});

describe('a back-off', () => {
  test('of an hour lasts an hour, holds nothing, and keeps its count of tries', async () => {
    const work = failing(9);
    const task = await rig.start((run) => run.step('s', work, { retries: 2, backoffMs: HOUR }));
    for (const tries of [1, 2]) {
      await rig.logs(task, 'tried', tries);
      await rig.unloaded(task);
      const { at, wait } = (await rig.events(task)).findLast(({ kind }) => kind === 'tried');
      expect((await rig.detail(task)).waits).toMatchObject([{ name: 's', kind: 'timer', tries }]);
      expect([work.calls, Date.parse(wait.until) - Date.parse(at) > HOUR - 60_000]).toEqual([
        tries,
        true,
      ]);
      rig.skip(HOUR);
    }
    expect((await rig.ends(task, 'FAILED')).steps).toMatchObject([{ name: 's', tries: 3 }]);
    expect(work.calls).toBe(3);
  });

  test("is as long as an error's retryAfterMs", async () => {
    const work = failing(1, { retryAfterMs: 1 });
    const task = await rig.send((run) => run.step('s', work, { retries: 1, backoffMs: HOUR }));
    expect(outputsOf(task)).toEqual(['try 2']);
  });

  test("of one tenant's steps holds up no other tenant", async () => {
    const waits = script((run) => run.step('s', fail('Down.'), { retries: 9, backoffMs: 20_000 }));
    const tasks = await Promise.all(Array.from({ length: 6 }, () => rig.acme.start(waits)));
    for (const task of tasks) await rig.logs(task, 'tried');
    expect(stateOf(await rig.globex.send(script(() => 'served')))).toBe('COMPLETED');
    for (const { id } of tasks) await rig.acme.call('CancelTask', { id });
  });
});

describe("a step's timeoutMs", () => {
  test('aborts each try that takes too long, and is a failure with a code', async () => {
    const signals: AbortSignal[] = [];
    const hangs = ({ signal }) => (signals.push(signal), never());
    const task = await rig.send((run) =>
      run.step('s', hangs, { timeoutMs: 20, retries: 2, backoffMs: 1 }).catch(({ code }) => code),
    );
    expect(outputsOf(task)).toEqual(['STEP_TIMED_OUT']);
    expect(signals.map(({ aborted }) => aborted)).toEqual([true, true, true]);
  });

  test('that is caught leaves the effect in place, and the log names a step that returns late', async () => {
    const { notes, note } = notebook();
    const bank = deferred();
    const options = { timeoutMs: 20, undo: note('undone') };
    const task = await rig.send((run) =>
      run.step('pay', () => bank.promise, options).catch(({ code }) => code),
    );
    bank.resolve();
    const line = await until(() => rig.lines.find((one) => one.includes(task.id)));
    expect(line).toMatch(/"pay".*returned after it had timed out/);
    expect([outputsOf(task), notes]).toEqual([['STEP_TIMED_OUT'], []]);
  });

  test('counts a wait inside the step, through an unload', async () => {
    const task = await rig.start((run) =>
      run
        .step('s', () => run.waitForSignal('never'), { timeoutMs: HOUR })
        .catch(({ code }) => code),
    );
    await rig.unloaded(task);
    rig.skip(HOUR);
    expect(await rig.resultOf(task)).toBe('STEP_TIMED_OUT');
  });

  test.each([0, -1, NaN, '5'])('of %p is refused', async (timeoutMs) => {
    const task = await rig.send((run) => run.step('s', () => 1, { timeoutMs }));
    expect((await rig.detail(task)).error.message).toMatch('"timeoutMs" of the step "s"');
  });
});

test.each([
  ["the skill's", {}, { skill: 'hurried' }],
  ['its own', { timeoutMs: 50 }, {}],
])('a step that hangs past %s time limit is undone after 30 s', async (_name, options, fields) => {
  const { notes, note } = notebook();
  const task = await rig.start(
    (run) => run.step('s', never, { ...options, undo: note('undone') }),
    fields,
  );
  await rig.ends(task, 'FAILED');
  const served = await Promise.all(
    [rig.acme, rig.globex].map((wire) => wire.send(script(() => 1))),
  );
  expect([served.map(stateOf), notes]).toEqual([['COMPLETED', 'COMPLETED'], []]);
  rig.skip(30_000);
  await until(async () => (await rig.detail(task)).undo === 'done');
  expect(notes).toEqual(['undone']);
});

describe("a race's loser", () => {
  const hold = (run, name, done, note) => async () => {
    await run.step(name, () => done, { undo: ({ result }) => note(`released ${result}`)() });
    return name;
  };

  test('is undone before the race resolves, and not again when the task is', async () => {
    const { notes, note } = notebook();
    const slow = deferred<string>();
    const task = await rig.start(async (run) => {
      const { value } = await run.race('r', {
        slow: hold(run, 'b', slow.promise, note),
        quick: hold(run, 'a', 'a', note),
      });
      await run.step('after', note(`won by ${value}`));
      await run.suspend('q', { prompt: 'Q' });
    });
    await rig.logs(task, 'raced');
    expect(notes).toEqual([]);
    slow.resolve('b');
    await rig.reaches(task, 'INPUT_REQUIRED');
    await rig.caller.call('CancelTask', { id: task.id });
    await until(async () => (await rig.detail(task)).undo === 'done');
    expect(notes).toEqual(['released b', 'won by a', 'released a']);
  });

  test('whose undo fails is shown to operators though the task completes', async () => {
    const release = failing(5);
    const task = await rig.send((run) =>
      run.race('r', {
        held: () => run.step('hold', () => 1, { backoffMs: 1, undo: release }).then(never),
        other: () => run.step('kept', () => 2, { undo: fail('Never.') }),
      }),
    );
    expect([stateOf(task), (await rig.detail(task)).undo]).toEqual(['COMPLETED', 'failed']);
    await rig.admin.post(`tasks/${task.id}/undo`);
    await until(async () => (await rig.detail(task)).undo === 'done');
    expect((await rig.detail(task)).undos).toMatchObject([{ name: 'hold', state: 'done' }]);
  });
});
