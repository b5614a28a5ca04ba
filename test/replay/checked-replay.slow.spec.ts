import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from '@jest/globals';
import { deferred } from '../../src/lib/deferred.js';
import { until } from '../support/until.js';
import { outputsOf, questionOf, stateOf, statusText } from '../support/wire.js';
import { HOUR, useRig } from '../support/rig.js';
import { fail, notebook, script } from '../support/scripts.js';

const rig = useRig();
const approvers = { ids: ['maria'] };
const voteOn = async (task) => {
  const paused = await rig.ends(task, 'AUTH_REQUIRED');
  const { approvalId } = paused.status.message.parts[1].data;
  await rig.tasks.vote(approvalId, { approved: true, by: { id: 'maria' } });
  return approvalId;
};

describe('an amount that is read outside a step, and changes after 100 was shown', () => {
  const paying = (ask) => {
    const { notes, note } = notebook();
    const claim = { amount: 100, notes };
    const skill = async (run) => {
      const { amount } = claim;
      await ask(run, amount);
      return run.step('pay', note(amount));
    };
    return { claim, skill };
  };
  const question = (run, amount) => run.suspend('ok', { prompt: 'Pay?', payload: { amount } });
  const approval = (run, amount) =>
    run.approval('ok', { prompt: 'Pay?', payload: { amount }, approvers });

  test('blocks the task, says what differs, and goes on with 100 once that is back', async () => {
    const { claim, skill } = paying(question);
    const task = await rig.send(skill);
    claim.amount = 9000;
    expect(statusText(await rig.caller.answer(task, 'yes'))).toMatch(/blocked/);
    expect(await rig.blocked(task)).toMatchObject({
      code: 'DIVERGED',
      message: expect.stringMatching(
        /the question "ok" is stored with the payload {"amount":100}, and the code now gives {"amount":9000}.*run\.step\(\).*accept/,
      ),
    });
    expect(claim.notes).toEqual([]);
    claim.amount = 100;
    await rig.retry(task);
    expect([await rig.resultOf(task), claim.notes]).toEqual([100, [100]]);
  });

  test('is asked about anew after an accept', async () => {
    const { claim, skill } = paying(question);
    const task = await rig.send(skill);
    claim.amount = 9000;
    await rig.caller.answer(task, 'yes');
    await rig.retry(task, { accept: true });
    const again = await rig.reaches(task, 'INPUT_REQUIRED');
    expect([questionOf(again).suspendPayload, claim.notes]).toEqual([{ amount: 9000 }, []]);
    expect(questionOf(again).suspensionId).not.toBe(questionOf(task).suspensionId);
    expect(outputsOf(await rig.caller.answer(again, 'yes'))).toEqual([9000]);
  });

  test('blocks an approval too, which an accept puts to a new vote', async () => {
    const { claim, skill } = paying(approval);
    const task = await rig.send(skill);
    claim.amount = 9000;
    const first = await voteOn(task);
    expect((await rig.blocked(task)).message).toMatch(/the approval "ok" .* {"amount":100}/);
    await rig.retry(task, { accept: true });
    await rig.ends(task, 'AUTH_REQUIRED');
    expect(claim.notes).toEqual([]);
    expect(await voteOn(task)).not.toBe(first);
    expect(await rig.resultOf(task)).toBe(9000);
  });

  test('is found beyond the part of a long payload that the message shows', async () => {
    const long = (run, amount) =>
      run.approval('ok', { prompt: 'Pay?', payload: ['x'.repeat(5000), amount], approvers });
    const { claim, skill } = paying(long);
    const task = await rig.send(skill);
    claim.amount = 9000;
    await voteOn(task);
    expect((await rig.blocked(task)).message.length).toBeLessThan(2000);
  });

  test('blocks a delegation, whose stored result an accept keeps', async () => {
    const skills = { 100: script(() => 'paid 100'), 9000: script(() => 'paid 9000') };
    let amount = 100;
    const task = await rig.send(async (run) => {
      const { text } = await run.delegate('pay', 'script', skills[amount]);
      await run.suspend('done', { prompt: 'Done?' });
      return text;
    });
    amount = 9000;
    await rig.caller.answer(task, 'yes');
    expect((await rig.blocked(task)).message).toMatch(
      /the delegation "pay" is stored with the input/,
    );
    await rig.retry(task, { accept: true });
    expect([await rig.resultOf(task), (await rig.childrenOf(task)).length]).toEqual([
      'paid 100',
      1,
    ]);
  });
});

describe('a question', () => {
  test.each([
    ['is blocked if it is reworded', {}, 'WORKING'],
    ["may be reworded with compare: 'payload'", { compare: 'payload' }, 'COMPLETED'],
  ])('%s', async (_name, options, state) => {
    let prompt = 'Pay?';
    const task = await rig.send((run) => run.suspend('q', { prompt, ...options }));
    prompt = 'Shall we pay?';
    expect(stateOf(await rig.caller.answer(task, 'yes'))).toBe(state);
  });

  test('is the same with the keys of its payload in another order', async () => {
    let payload: object = { a: 1, b: { c: 2, d: 3 } };
    const task = await rig.send((run) => run.suspend('q', { prompt: 'Q', payload }));
    payload = { b: { d: 3, c: 2 }, a: 1 };
    expect(outputsOf(await rig.caller.answer(task, 'yes'))).toEqual(['yes']);
  });

  test('that was open through a block is shown again with its id', async () => {
    let name = 'work';
    const task = await rig.send(async (run) => {
      await run.step(name, () => 1);
      return (await Promise.all([run.suspend('q', { prompt: 'Q' }), run.waitForSignal('s')]))[0];
    });
    name = 'renamed';
    await rig.tasks.signal(task.id, 's');
    await rig.blocks(task);
    name = 'work';
    await rig.retry(task);
    const again = await rig.reaches(task, 'INPUT_REQUIRED');
    expect(questionOf(again).suspensionId).toBe(questionOf(task).suspensionId);
    expect(outputsOf(await rig.caller.answer(again, 'yes'))).toEqual(['yes']);
  });
});

describe('a deploy', () => {
  /** A skill that makes these steps, and then waits. */
  const stepsOf = (code, note) => async (run) => {
    for (const name of code.names) await run.step(name, note(name));
    await run.waitForSignal('go');
    await run.waitForSignal('end');
    return 'done';
  };
  async function deployed(names) {
    const { notes, note } = notebook();
    const code = { names: ['check', 'pay'] };
    const tasks = await rig.startBoth(stepsOf(code, note));
    for (const task of tasks) await rig.unloaded(task);
    code.names = names;
    notes.length = 0;
    for (const { id } of tasks) await rig.tasks.signal(id, 'go');
    return { tasks, notes, code };
  }

  test.each([
    ['renames a step', ['check', 'pay-out'], /the step "pay", .*instead for the step "pay-out"/],
    ['removes a step', ['check'], /no longer asks for the step "pay"/],
    ['adds a step before a wait', ['check', 'pay', 'mail'], /"go".*instead for the step "mail"/],
  ])('that %s blocks before anything runs, and a roll-back mends it', async (_name, names, why) => {
    const { tasks, notes, code } = await deployed(names);
    for (const task of tasks) {
      expect(await rig.blocks(task)).toMatchObject({
        code: 'DIVERGED',
        message: expect.stringMatching(why),
      });
    }
    code.names = ['check', 'pay'];
    for (const task of tasks) {
      await rig.tasks.signal(task.id, 'end');
      await rig.retry(task);
      expect(await rig.resultOf(task)).toBe('done');
    }
    expect(notes).toEqual([]);
  });

  test('that only reorders finished steps blocks nothing', async () => {
    const { tasks, notes } = await deployed(['pay', 'check']);
    for (const { id } of tasks) await rig.tasks.signal(id, 'end');
    expect([await rig.resultOf(tasks[0]), await rig.resultOf(tasks[1]), notes]).toEqual([
      'done',
      'done',
      [],
    ]);
  });

  test('that an operator has accepted does not excuse the next', async () => {
    const { tasks, notes, code } = await deployed(['screen', 'pay']);
    const [task, other] = tasks;
    await rig.blocks(task);
    await rig.blocks(other);
    await rig.retry(task, { accept: true });
    await until(async () => (await rig.detail(task)).waits.some(({ name }) => name === 'end'));
    await rig.unloaded(task);
    code.names = ['screen', 'pay-out'];
    await rig.tasks.signal(task.id, 'end');
    expect((await rig.blocks(task)).message).toMatch('the step "pay"');
    expect(notes).toEqual(['screen']);
  });
});

test.each([
  ['at the top', (_run, work) => work()],
  ['inside a step', (run, work) => run.step('outer', work)],
  ['in a race', (run, work) => run.race('r', { work })],
  ['in a round', (run, work) => run.loop('l', 0, async () => ({ done: await work() }))],
])('a name with a random part %s blocks before its step runs again', async (_name, around) => {
  const { notes, note } = notebook();
  const task = await rig.start((run) =>
    around(run, () =>
      run.step(`pay:${randomUUID()}`, note('paid')).then(() => run.waitForSignal('go')),
    ),
  );
  await rig.unloaded(task);
  await rig.tasks.signal(task.id, 'go');
  expect([(await rig.blocks(task)).code, notes]).toEqual(['DIVERGED', ['paid']]);
});

test('a step that is slow to come to the wait inside it is not blocked', async () => {
  let gate = deferred();
  let runs = 0;
  gate.resolve();
  const task = await rig.start((run) =>
    run.step('outer', () => (runs++, gate.promise.then(() => run.waitForSignal('go')))),
  );
  await rig.unloaded(task);
  gate = deferred();
  await rig.tasks.signal(task.id, 'go', 'went');
  await until(() => runs === 2);
  rig.skip(HOUR);
  await rig.detail(task);
  gate.resolve();
  expect(await rig.resultOf(task)).toBe('went');
});

describe('an error that leaves a replay short of its log', () => {
  async function woken() {
    const { notes, note } = notebook();
    const database = { isDown: false };
    const task = await rig.start(async (run) => {
      if (database.isDown) throw new Error('The database is down.');
      await run.step('hold', () => 1, { undo: note('undone') });
      return run.waitForSignal('go');
    });
    await rig.unloaded(task);
    database.isDown = true;
    await rig.tasks.signal(task.id, 'go', 'went');
    return { task, notes, database };
  }

  test('is tried again, and undoes nothing', async () => {
    const { task, notes, database } = await woken();
    await until(async () => (await rig.kinds(task)).includes('stumbled') || rig.skip(10_000));
    database.isDown = false;
    rig.skip(60_000);
    expect([await rig.resultOf(task), notes]).toEqual(['went', []]);
  });

  test('blocks the task after ten minutes, with the real error', async () => {
    const { task, notes, database } = await woken();
    expect(await rig.blocks(task)).toMatchObject({
      code: 'REPLAY_FAILED',
      message: expect.stringContaining('The database is down.'),
    });
    database.isDown = false;
    await rig.retry(task);
    expect([await rig.resultOf(task), notes]).toEqual(['went', []]);
  });

  test('stands if another branch catches up', async () => {
    let isReplay = false;
    const task = await rig.start((run) =>
      Promise.all([
        isReplay ? fail('No.')() : undefined,
        Promise.resolve(isReplay && sleep(50)).then(() => run.waitForSignal('go')),
      ]),
    );
    await rig.unloaded(task);
    isReplay = true;
    await rig.tasks.signal(task.id, 'go');
    expect((await rig.ends(task, 'FAILED')).error.message).toBe('No.');
  });
});

describe('what comes after an unload wakes the task, once:', () => {
  /** It ends only once the first run has gone, and at once in later ones. */
  const lookUp = (run, runs) => (runs === 1 ? rig.unloaded({ id: run.taskId }) : sleep(20));

  test.each([
    [
      'a step',
      (run, late) =>
        Promise.all([run.waitForSignal('go'), late.then(() => run.step('s', () => 1))]),
      'step',
    ],
    ...[
      ['progress', (run) => run.progress('Sending.')],
      ['an artifact', (run) => run.artifact({ parts: [{ text: 'Sent.' }] })],
      ['a read of the conversation', (run) => run.conversation()],
    ].map(([what, first]: any) => [
      `a step after ${what}`,
      (run, late) =>
        Promise.all([
          run.waitForSignal('go'),
          late.then(() => first(run)).then(() => run.step('s', () => 1)),
        ]),
      'step',
    ]),
    [
      'a return',
      (run, late) => Promise.race([run.waitForSignal('go'), late.then(() => 1)]),
      'ended',
    ],
    [
      'a throw',
      (run, late) => Promise.all([run.sleep('t', 99 * HOUR), late.then(fail('No.'))]),
      'ended',
    ],
    [
      'a branch',
      (run, late) =>
        run.race('r', { a: () => late.then(() => 1), b: () => run.waitForSignal('go') }),
      'raced',
    ],
  ])('%s', async (_name, skill, kind) => {
    let runs = 0;
    const task = await rig.start((run) => skill(run, lookUp(run, ++runs)));
    await rig.logs(task, kind);
    expect([(await rig.kinds(task)).filter((one) => one === 'late').length, runs]).toEqual([1, 2]);
  });
});

test('a stream that is returned after a plain race with a wait is whole', async () => {
  async function* slowly() {
    for (const text of ['one ', 'two ', 'three']) yield await sleep(600, text);
  }
  const task = await rig.send(async (run) => {
    await Promise.race([run.waitForSignal('never'), run.step('quick', () => 1)]);
    return slowly();
  });
  expect([stateOf(task), outputsOf(task).join('')]).toEqual(['COMPLETED', 'one two three']);
  expect(await rig.kinds(task)).not.toContain('late');
});

test('output that a deploy adds before a stored call is given once, and progress is dropped', async () => {
  let isNew = false;
  const task = await rig.send(async (run) => {
    if (isNew) await run.progress('Starting.');
    if (isNew) await run.artifact({ name: 'terms', parts: [{ text: 'Terms' }] });
    await run.suspend('first', { prompt: 'First?' });
    await run.suspend('second', { prompt: 'Second?' });
  });
  isNew = true;
  await rig.caller.answer(task, 'x');
  expect(outputsOf(await rig.caller.answer(task, 'x'))).toEqual(['Terms']);
  expect(await rig.kinds(task)).not.toContain('progress');
});
