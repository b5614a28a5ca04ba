import { setTimeout as sleep } from 'node:timers/promises';
import type { INestApplicationContext } from '@nestjs/common';
import { Clock } from '../lib/clock.js';
import { RunDispatcher } from '../scheduler/run-dispatcher.js';
import { Runner } from '../scheduler/runs/runner.js';
import type { OpenTaskState, TaskActivity } from '../store/task/task-activity.js';
import { TaskRepository } from '../store/task/task.repository.js';

const POLL_MS = 10;

/** A task that was at work before time moved, and does nothing for this long, is not waited for. */
const STUCK_MS = 3000;

/** Moves a test module's time, and tells when its tasks have done all that they can. */
export class TaskTime {
  private readonly clock: Clock;
  private readonly activity: TaskActivity;

  constructor(private readonly module: INestApplicationContext) {
    this.clock = module.get(Clock);
    this.activity = module.get(TaskRepository).activity;
  }

  /** Whether neither the task nor any below it is running, or about to. */
  async isAtRest(taskId: string): Promise<boolean> {
    return !(await this.activity.read(taskId)).some((task) => this.isMoving(task));
  }

  /** Whether only time or a signal can move the task. */
  async isWaiting(taskId: string): Promise<boolean> {
    const family = await this.activity.read(taskId);
    if (family.length === 0 || family.some((task) => this.isMoving(task))) return false;
    if (family.some(({ waits }) => waits?.some(({ kind }) => kind === 'remote'))) return false;
    // A task that a limit holds back will move when some other task ends.
    const isHeld = family.some(({ waits }) => waits === null);
    return !isHeld || (await this.isQuiet(new Set()));
  }

  /**
   * Wakes the tasks that are due. Under the tester a task unloads even for its shortest sleep, and
   * should not have to wait for the next poll.
   */
  wakeDue(): void {
    this.module.get(RunDispatcher).wake();
  }

  /**
   * Waits `ms` between two looks at the tasks. If a task is in a short back-off and none is at work
   * but those `ignored`, it first moves time to whatever comes due next.
   */
  async pass(ms = POLL_MS, ignored = new Set<string>()): Promise<void> {
    const tasks = await this.activity.read();
    const awaited = tasks.filter(({ mark }) => !ignored.has(mark));
    if (awaited.some(isBackingOff) && !awaited.some(needsRealTime)) {
      this.shift(Math.max(this.untilNextDue(tasks), 0));
    }
    await sleep(ms);
  }

  /** Sets the time, unless there is an unfinished task, for which that would move the deadlines. */
  async setIfIdle(now: number): Promise<void> {
    if ((await this.activity.read()).length === 0) this.clock.shiftMs += now - this.clock.now();
  }

  /**
   * Moves time on in steps, with a stop at each deadline on the way. So if a sleep leads to another
   * sleep, the second counts from the end of the first.
   */
  async advance(ms: number): Promise<void> {
    const stuck = await this.settle(new Set(), STUCK_MS);
    for (let leftMs = ms; ;) {
      const stepMs = Math.min(leftMs, Math.max(this.untilNextDue(await this.activity.read()), 1));
      this.shift(stepMs);
      leftMs -= stepMs;
      await this.settle(stuck, Infinity);
      if (leftMs <= 0) return;
    }
  }

  private untilNextDue(tasks: OpenTaskState[]): number {
    const next = tasks.reduce((least, { dueAt }) => Math.min(least, dueAt ?? Infinity), Infinity);
    return Math.ceil(next - this.clock.now());
  }

  private shift(ms: number): void {
    this.clock.shiftMs += ms;
    for (const { execution } of this.module.get(Runner).runs.values()) execution.hint();
    this.wakeDue();
  }

  /**
   * Waits until no task is moving, apart from those whose marks are `ignored`. If the moving tasks
   * do nothing for `patienceMs`, it gives up and resolves to their marks.
   */
  private async settle(ignored: Set<string>, patienceMs: number): Promise<Set<string>> {
    let marks = '';
    for (let since = performance.now(); !(await this.isQuiet(ignored));) {
      const moving = (await this.activity.read()).filter((task) => this.isMoving(task));
      const now = moving
        .map(({ mark }) => mark)
        .sort()
        .join();
      if (now !== marks) [marks, since] = [now, performance.now()];
      if (performance.now() - since > patienceMs) return new Set(moving.map(({ mark }) => mark));
      await this.pass(POLL_MS, ignored);
    }
    return ignored;
  }

  /**
   * Whether no task is moving. It looks twice, since the next task in a limit's line is released a
   * moment after one ends.
   */
  private async isQuiet(ignored: Set<string>): Promise<boolean> {
    const look = async (): Promise<boolean> =>
      (await this.activity.read()).every((task) => ignored.has(task.mark) || !this.isMoving(task));
    return (await look()) && (await sleep(POLL_MS).then(look));
  }

  private isMoving({ isMoving, dueAt, waits }: OpenTaskState): boolean {
    const isDue = dueAt !== null && dueAt <= this.clock.now();
    return isMoving || isDue || Boolean(waits?.some(({ isBrief }) => isBrief));
  }
}

function isBackingOff({ dueAt, waits }: OpenTaskState): boolean {
  return dueAt !== null && Boolean(waits?.some((wait) => wait.isBrief && wait.details?.tries));
}

/** Moving time would use up the timeout of a step or a remote agent that is at work. */
function needsRealTime({ isMoving, waits }: OpenTaskState): boolean {
  return isMoving || Boolean(waits?.some(({ kind }) => kind === 'remote'));
}
