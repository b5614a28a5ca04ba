import type { INestApplicationContext } from '@nestjs/common';
import type { Problem } from '../engine/execution.js';
import type { LateEntry } from '../log/entries.js';
import { ReplicaHost } from '../scheduler/runs/replica-host.js';
import { Replays } from '../scheduler/runs/replays.js';
import { TaskRepository } from '../store/task/task.repository.js';
import { skillName, type SkillRef } from '../store/task/task-row.js';
import { blockOf } from '../tasks/blocked.js';

/** Finds the faults of a skill that show only on a replay, so that its first test fails with the reason. */
export class ReplayChecks {
  private readonly lateWakes: Error[] = [];
  /** The tasks that have been replayed after their end, each with the length of its log. */
  private readonly replayed = new Set<string>();

  /** Makes every wait unload its run, and records what a skill does after that. */
  watch(module: INestApplicationContext): void {
    module.get(ReplicaHost).onLateWake = (task, entry) =>
      void this.lateWakes.push(lateWakeError(task, entry));
  }

  throwIfLate(): void {
    const [first] = this.lateWakes.splice(0);
    if (first) throw first;
  }

  /** Throws if the task, or one below it, is blocked by its code and is not being tried again. */
  async throwIfBlocked(module: INestApplicationContext, taskId: string): Promise<void> {
    for (const { id, blockCode, isMoving } of await module
      .get(TaskRepository)
      .activity.read(taskId)) {
      if (!blockCode || blockCode === 'PARENT_FAILED' || isMoving) continue;
      const task = await module.get(TaskRepository).reader.find('all', id, 'whole');
      const blocked = task && blockOf(task.log);
      if (blocked) throw blockedError(task, blocked, 'is blocked');
    }
  }

  /** Replays a task that has ended, and its children, and throws if one of them differs. */
  async replayEnded(module: INestApplicationContext, taskId: string): Promise<void> {
    const task = await module.get(TaskRepository).reader.find('all', taskId, 'whole');
    const end = task?.log.findLastIndex(({ kind }) => kind === 'ended') ?? -1;
    if (!task || end < 0 || this.replayed.has(`${taskId} ${end}`)) return;
    this.replayed.add(`${taskId} ${end}`);
    if (!task.log.some((entry) => 'scope' in entry)) return;
    const problem = await module.get(Replays).check(task);
    if (problem)
      throw blockedError(task, problem, 'has ended, but a replay of it would be blocked');
    for (const entry of task.log) {
      const child = entry.kind === 'waiting' && entry.wait.kind === 'child' && entry.wait.details;
      if (child) await this.replayEnded(module, child.taskId as string);
    }
  }
}

function blockedError(task: SkillRef, { code, message }: Problem, what: string): Error {
  const error = new Error(`A task of ${skillName(task)} ${what} (${code}). ${message}`);
  return Object.assign(error, { code });
}

function lateWakeError(task: SkillRef, { what, name }: LateEntry): Error {
  const did = {
    call: `came to "${name}"`,
    result: `ended "${name}"`,
    end: 'returned or threw',
  }[what];
  return new Error(
    `The skill ${skillName(task)} ${did} after its run had been unloaded, and so needs a late wake, which a crash can lose. While one of its waits was open, it awaited something that is not a call of run. Put that work in a run.step(), or withdraw the wait with run.race().`,
  );
}
