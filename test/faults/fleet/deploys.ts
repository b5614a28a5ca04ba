import { setTimeout as sleep } from 'node:timers/promises';
import { ENCRYPTION_KEY, NEXT_ENCRYPTION_KEY } from '../../support/encryption-key.js';
import { operate } from '../../support/replicas/operator.js';
import { questionOf } from '../../support/wire.js';
import { ENDED, type Caller } from '../callers/caller.js';
import { approvalPathOf, vote } from '../callers/votes.js';
import { SHORT_GRACE_MS, type Fleet } from './fleet.js';
import type { Traffic } from '../traffic.js';
import { CHANGED, PATCHED, tokenOf, VOTERS } from '../workload.js';

export type Deploy = 'change' | 'patch';

/** How many tasks of each skill are woken at each stage of a deploy. */
const EACH = 5;

/** Tasks that wait for a deploy. */
interface Group {
  callers: Caller[];
  waiting: Promise<unknown>;
  wake(): Promise<unknown>;
}

/**
 * Rolling deploys. `change` and `patch` each send the tasks that are to meet the deploy, and give
 * the deploy. In that order, they are also the two steps of a key's rotation.
 */
export class Deploys {
  /** What the check before a deploy said of tasks that the deploy does not change. */
  readonly falseAlarms: string[] = [];
  /** Those that have not been woken. */
  private readonly groups = new Set<Group>();

  constructor(
    private readonly fleet: Fleet,
    private readonly patienceMs: number,
    private readonly traffic: Traffic,
  ) {}

  /** A release whose skills differ from what their tasks have stored, and then its roll-back. */
  change() {
    const { fleet } = this;
    const skills = Object.keys(CHANGED);
    const [beside, alone] = [this.group(skills, 'beside'), this.group(skills, 'alone', seeBlock)];
    return async () => {
      await this.patiently(beside.waiting, alone.waiting);
      await this.check([...beside.callers, ...alone.callers]);
      fleet.keys = [ENCRYPTION_KEY, NEXT_ENCRYPTION_KEY];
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
      fleet.keys = [NEXT_ENCRYPTION_KEY, ENCRYPTION_KEY];
      await fleet.replace([1, 2], 'patched');
      await this.patiently(beside.wake());
      await fleet.replace([0], 'patched');
      this.traffic.isRotated = true;
      // The first release could not replay a task that has taken the patch, so none is sent sooner.
      void this.group([PATCHED], 'after').wake();
      void alone.wake();
    };
  }

  /** Lets the tasks go on that wait for a deploy which will not come. */
  callOff() {
    for (const group of this.groups) {
      for (const { seen } of group.callers) seen.stage = undefined;
      void group.wake();
    }
  }

  /** Replays every unfinished task under the release `changed`. Only these callers' may have a problem. */
  private async check(callers: Caller[]) {
    const reader = await this.fleet.startReadOnly('changed');
    const reply = await operate(reader, 'POST', 'tasks/check', {
      replayGraceMs: SHORT_GRACE_MS,
    }).catch((error) => ({ status: 0, body: error.message }));
    await reader.stop();
    if (reply.status !== 200) this.falseAlarms.push(`It failed: ${JSON.stringify(reply)}`);
    for (const { seen } of callers) seen.foreseen = 'no problem';
    for (const problem of reply.body.problems ?? []) {
      const caller = callers.find(({ id }) => id === problem.taskId);
      if (caller) caller.seen.foreseen = problem.code;
      // The skill `blocks` is meant to have that one.
      else if (problem.code !== 'ERROR') this.falseAlarms.push(JSON.stringify(problem));
    }
  }

  /** `stage` says whether the new release runs beside the old when they wake, or they come after it. */
  private group(skills, stage: 'beside' | 'alone' | 'after', afterWake?): Group {
    const woken = signal();
    const callers = [];
    const tasks = skills
      .flatMap((skill) => Array(EACH).fill(skill))
      .map((skill) => {
        const waiting = signal();
        const over = this.traffic.sendExtra(skill, async (caller) => {
          callers.push(caller);
          caller.seen.stage = stage;
          await caller.send();
          const wake = await untilWaiting(caller);
          waiting.give();
          await woken.given;
          await wake();
          await afterWake?.(caller);
        });
        return { waiting: Promise.race([waiting.given, over]), over };
      });
    const group = {
      callers,
      waiting: Promise.all(tasks.map(({ waiting }) => waiting)),
      wake: () => {
        woken.give();
        this.groups.delete(group);
        return Promise.all(tasks.map(({ over }) => over));
      },
    };
    this.groups.add(group);
    return group;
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
  await caller.until(({ state }) => state.endsWith('_REQUIRED'));
  const { status } = await caller.read();
  if (status.state === 'TASK_STATE_AUTH_REQUIRED') {
    caller.seen.amount = (
      await caller.request(approvalPathOf(status), tokenOf(caller.tenant, VOTERS[0]))
    ).payload.amount;
    return () => vote(caller, status, VOTERS[0]);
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
