import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from '@jest/globals';
import { A2AAgent, Input, Run, Skill } from 'nest-a2a';
import { z } from 'zod';
import { never } from '../../src/lib/deferred.js';
import { Runner } from '../../src/scheduler/runs/runner.js';
import { HOUR, useRig } from '../support/rig.js';
import { fail, notebook, play, script } from '../support/scripts.js';
import { write } from '../support/writes.js';
import { tokenFor } from '../support/tokens.js';
import { until } from '../support/until.js';

// What must stay true of the calls that followed an outcome, once a retry has forgotten that.

const description = 'Runs a script.';
let most = 100;

@A2AAgent({ id: 'payouts', name: 'Payouts', description })
class PayoutsAgent {
  @Skill({ description, default: true, onError: 'block' }) careful(@Run() run) {
    return play(run);
  }
  @Skill({ description, onCrash: 'fail' }) once(@Run() run) {
    return play(run);
  }
  @Skill({ description }) typed(
    @Input(z.object({ sum: z.number().refine((sum) => sum <= most) })) input,
  ) {
    return input;
  }
}

const rig = useRig(
  { aroundRun: (_run, next) => sleep(1).then(next) },
  { providers: [PayoutsAgent] },
);
const payouts = async () => rig.agent('payouts', { token: await tokenFor('ann') });
const approvers = { ids: ['maria'] };
const approvalsOf = async ({ id }) => (await rig.admin.get(`approvals?taskId=${id}`)).items;

async function accept(task) {
  const block = await rig.blocks(task);
  await rig.unloaded(task);
  expect(await rig.retry(task, { accept: true })).toBe(200);
  return block;
}

describe('after an accept of a reworded question', () => {
  async function reworded(then) {
    const state = { isDeployed: false };
    const task = await rig.send(async (run) => {
      const { sum } = await run.suspend('sum', {
        prompt: state.isDeployed ? 'How many EUR?' : 'How much?',
      });
      return then(run, sum, state.isDeployed);
    });
    await rig.admin.post(`tasks/${task.id}/answer`, { data: { sum: 100 } });
    await rig.unloaded(task);
    state.isDeployed = true;
    return task;
  }
  const answerAnew = async (task, sum) => {
    await rig.ends(task, 'INPUT_REQUIRED');
    await rig.admin.post(`tasks/${task.id}/answer`, { data: { sum } });
  };

  test('an approval of the old answer does not count for the new one', async () => {
    const { notes, note } = notebook();
    const task = await reworded(async (run, sum) => {
      await run.approval('ok', { prompt: 'Pay?', payload: { sum }, approvers });
      await run.step('pay', note(sum));
    });
    const [{ id }] = await approvalsOf(task);
    await rig.tasks.vote(id, { approved: true, by: { id: 'maria' } });
    await accept(task);
    await answerAnew(task, 9000);
    await rig.ends(task, 'AUTH_REQUIRED');
    expect([(await approvalsOf(task))[0], notes]).toMatchObject([
      { state: 'open', payload: { sum: 9000 } },
      [],
    ]);
  });

  test('a step that the same deploy renamed blocks the task again', async () => {
    const { notes, note } = notebook();
    const task = await reworded((run, _sum, isDeployed) =>
      run.step(isDeployed ? 'transfer' : 'pay', note('paid')).then(() => run.waitForSignal('go')),
    );
    await rig.tasks.signal(task.id, 'go', 'done');
    await accept(task);
    await rig.ends(task, 'INPUT_REQUIRED');
    await rig.caller.start({ sum: 100 }, { taskId: task.id });
    expect([(await accept(task)).message, await rig.resultOf(task), notes]).toEqual([
      expect.stringMatching(/no longer asks for the step "pay"/),
      'done',
      ['paid', 'paid'],
    ]);
  });

  test('a step that is unchanged is not done again, and can still be undone', async () => {
    const { notes, note } = notebook();
    const skill = (run) =>
      run
        .step('hold', note('held'), { undo: note('released') })
        .then(() => run.waitForSignal('go'));
    const goesOn = await reworded(skill);
    await rig.tasks.signal(goesOn.id, 'go', 'done');
    await accept(goesOn);
    await answerAnew(goesOn, 100);
    expect([await rig.resultOf(goesOn), notes.splice(0)]).toEqual(['done', ['held']]);

    const canceled = await reworded(skill);
    await rig.tasks.signal(canceled.id, 'go');
    await accept(canceled);
    await rig.ends(canceled, 'INPUT_REQUIRED');
    await rig.tasks.cancel(canceled.id);
    await rig.logs(canceled, 'undone');
    expect(notes).toEqual(['held', 'released']);
  });
});

test('run.patched keeps a retried task from a renamed step that followed its failure', async () => {
  const { notes, note } = notebook();
  let isDeployed = false;
  const task = await rig.send(async (run) => {
    const error = await run
      .step('letter', isDeployed ? () => {} : fail('Bug.'))
      .catch((thrown) => thrown);
    await run.step(
      isDeployed && (await run.patched('transfer')) ? 'transfer' : 'pay',
      note('paid'),
    );
    if (error) throw error;
  });
  isDeployed = true;
  await rig.retry(task);
  await rig.ends(task, 'COMPLETED');
  expect(notes).toEqual(['paid']);
});

describe('a task that an error has blocked', () => {
  test('can be undone past the failure that it forgot', async () => {
    const { notes, note } = notebook();
    const task = await (
      await payouts()
    ).send(
      script(async (run) => {
        const error = await run.step('letter', fail('Bug.')).catch((thrown) => thrown);
        await run.step('pay', note('paid'), { undo: note('reversed') });
        throw error;
      }),
    );
    await rig.tasks.cancel(task.id);
    await rig.logs(task, 'undone');
    expect(notes).toEqual(['paid', 'reversed']);
  });

  test("runs a child that was cut off under onCrash: 'fail' again only for an operator", async () => {
    let pays = 0;
    const child = script((run) => run.step('pay', () => (++pays === 1 ? never() : 'paid')));
    const task = await (
      await payouts()
    ).start(
      script(async (run) => {
        const { finishReason, text } = await run.delegate('c', 'payouts', child, { skill: 'once' });
        if (finishReason !== 'stop') throw new Error('The child failed.');
        return text;
      }),
    );
    await until(() => pays);
    for (const { execution, held } of rig.app.get(Runner).runs.values()) {
      if (held.row.parentId === task.id) execution.handOver('shutdown');
    }
    await rig.blocked(task);
    // As a deploy does.
    await write(rig, task, { next: { to: 'queue' } });
    await rig.logs(task, 'blocked', 2);
    await rig.unloaded(task);
    expect(pays).toBe(1);
    await rig.retry(task);
    expect([await rig.resultOf(task), pays]).toEqual(['paid', 2]);
  });
});

describe('a race whose loser has been undone', () => {
  const holds = (run) =>
    run.step('hold', () => 1, { undo() {} }).then(() => run.waitForSignal('confirm'));

  test('is not forgotten by a retry from a step', async () => {
    const task = await rig.send(async (run) => {
      await run.race('r', {
        room: () => holds(run),
        quote: () => run.sleep('a', 100).then(() => run.step('quote', () => 1)),
      });
      throw new Error('Bug.');
    });
    await rig.unloaded(task);
    const { status, body } = await rig.admin.post(`tasks/${task.id}/retry`, { from: 'quote' });
    expect([status, body.message]).toEqual([
      409,
      expect.stringContaining('an undo in the race "r"'),
    ]);
  });

  test('keeps its time-out through a retry, and does not wait it out again', async () => {
    const task = await rig.start(async (run) => {
      await run.race('r', { room: () => holds(run), late: () => run.sleep('limit', HOUR) });
      throw new Error('Too late.');
    });
    await rig.unloaded(task);
    rig.skip(HOUR);
    await rig.ends(task, 'FAILED');
    await rig.retry(task);
    await rig.logs(task, 'ended', 2);
  });
});

test('a check finds the unfit input of a task that has not started', async () => {
  await rig.tasks.pause('payouts', 'typed');
  const task = await (await payouts()).start({ sum: 50 }, { skill: 'typed' });
  most = 10;
  expect((await rig.tasks.check({ skill: 'typed' })).problems).toEqual([
    {
      taskId: task.id,
      code: 'DIVERGED',
      message: expect.stringContaining('no longer takes the input'),
    },
  ]);
});
