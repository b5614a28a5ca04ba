import { setTimeout as sleep } from 'node:timers/promises';
import { questionOf } from '../support/wire.js';
import { approvalPathOf, ENDED, type Caller } from './caller.js';
import type { Fleet } from './fleet.js';
import { CHANGED, PATCHED, VOTERS } from './workload.js';

export type Deploy = 'change' | 'patch';

/** How many tasks of each skill are woken at each stage of a deploy. */
const EACH = 5;

/** Sends a task, and resolves once its script is over. */
type Send = (skill: string, script: (caller: Caller) => Promise<void>) => Promise<void>;

/** Tasks that wait for a deploy. */
interface Group {
  waiting: Promise<unknown>;
  wake(): Promise<unknown>;
}

/** Rolling deploys. Each method sends the tasks that are to meet its deploy, and gives the deploy. */
export class Deploys {
  constructor(
    private readonly fleet: Fleet,
    private readonly patienceMs: number,
    private readonly send: Send,
  ) {}

  /** A release whose skills differ from what their tasks have stored, and then its roll-back. */
  change() {
    const { fleet } = this;
    const skills = Object.keys(CHANGED);
    const [beside, alone] = [this.group(skills, 'beside'), this.group(skills, 'alone', seeBlock)];
    return async () => {
      await this.patiently(beside.waiting, alone.waiting);
      await fleet.replace([0, 1], 'changed');
      await this.patiently(beside.wake());
      // With no replica of the first release left, a task that wakes can only block.
      await fleet.retire(2);
      await this.patiently(alone.wake());
      await fleet.replace([2], 'first');
      await fleet.replace([0, 1], 'first');
    };
  }

  /** A release whose change is behind `run.patched`. It stays. */
  patch() {
    const { fleet } = this;
    const [beside, alone] = [this.group([PATCHED], 'beside'), this.group([PATCHED], 'alone')];
    return async () => {
      await this.patiently(beside.waiting, alone.waiting);
      await fleet.replace([1, 2], 'patched');
      await this.patiently(beside.wake());
      await fleet.replace([0], 'patched');
      // The first release could not replay a task that has taken the patch, so none is sent sooner.
      void this.group([PATCHED], 'after').wake();
      void alone.wake();
    };
  }

  /** `stage` says whether the new release runs beside the old when they wake, or they come after it. */
  private group(skills, stage: 'beside' | 'alone' | 'after', afterWake?): Group {
    const woken = signal();
    const tasks = skills
      .flatMap((skill) => Array(EACH).fill(skill))
      .map((skill) => {
        const waiting = signal();
        const over = this.send(skill, async (caller) => {
          caller.seen.stage = stage;
          const wake = await untilWaiting(caller);
          waiting.give();
          await woken.given;
          await wake();
          await afterWake?.(caller);
        });
        return { waiting: Promise.race([waiting.given, over]), over };
      });
    return {
      waiting: Promise.all(tasks.map(({ waiting }) => waiting)),
      wake: () => (woken.give(), Promise.all(tasks.map(({ over }) => over))),
    };
  }

  /** A task that never gets there is left for the checks to report. */
  private patiently(...work) {
    return Promise.race([Promise.all(work), sleep(this.patienceMs / 2)]);
  }
}

function signal() {
  let give;
  const given = new Promise((resolve) => (give = resolve));
  return { give, given };
}

/** Resolves, once the task is at its wait, to a function that ends the wait. */
async function untilWaiting(caller: Caller) {
  if (['renamed', 'extended', PATCHED].includes(caller.skill)) {
    await caller.untilListening();
    return () => caller.sayGo();
  }
  const status = await caller.until(async () => {
    const task = await caller.read();
    return task.status.state.endsWith('_REQUIRED') && task.status;
  });
  if (status.state === 'TASK_STATE_AUTH_REQUIRED') {
    caller.seen.amount = (await caller.get(approvalPathOf(status), VOTERS[0])).payload.amount;
    return () => caller.vote(status, VOTERS[0]);
  }
  const question = questionOf({ status });
  caller.seen.amount = question.suspendPayload.amount;
  return () => caller.answer(question);
}

/** Records how the task looks to an operator and to its caller, once it has blocked or ended. */
async function seeBlock(caller: Caller) {
  caller.seen.block = await caller.until(async () => {
    const { blocked } = await caller.inspect();
    const { state } = (await caller.read()).status;
    return (blocked || ENDED.test(state)) && { code: blocked?.code, state };
  });
}
