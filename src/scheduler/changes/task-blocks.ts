import { Injectable } from '@nestjs/common';
import { encode, type BlockCode, type LogEntry, type RetriedEntry } from '../../log/entries.js';
import { blockedEntry, statusNow } from '../../log/status.js';
import type { Transaction } from '../../store/connection/database.js';
import { Hints } from '../../store/connection/hints.js';
import type { BlockRow } from '../../store/task/block.repository.js';
import type { TaskChange } from '../../store/task/task-change.js';
import { TaskRepository } from '../../store/task/task.repository.js';

interface Retry {
  /** By the tasks' ids. */
  entries: Map<string, RetriedEntry>;
  isBulk: boolean;
}

/** Blocks and unblocks tasks from outside their runs. The caller must have locked the tasks. */
@Injectable()
export class TaskBlocks {
  constructor(
    private readonly tasks: TaskRepository,
    private readonly hints: Hints,
  ) {}

  /**
   * Blocks tasks. A running task loses its lease. One that is already blocked with this code gets
   * no second entry.
   */
  async block(tx: Transaction, tasks: BlockRow[], code: BlockCode, message: string): Promise<void> {
    const changes = tasks
      .filter(({ hasBlockedRunState, blockCode }) => !hasBlockedRunState || blockCode !== code)
      .map((task): TaskChange => {
        const entries: LogEntry[] = [];
        if (task.lease) entries.push({ kind: 'interrupted', cause: 'handover' });
        if (task.blockCode !== code) entries.push(blockedEntry(task, code, message));
        return { task, entries: entries.map(encode), next: { to: 'block' } };
      });
    await this.tasks.writer.writeIn(tx, changes);
    for (const { lease } of tasks) {
      if (lease) tx.afterCommit(() => this.hints.tellAll('stopped', lease));
    }
  }

  /**
   * Queues blocked tasks. With `retry`, each gets its `retried` entry. Without, a task stays marked
   * as blocked until its replay has caught up.
   *
   * A task that never started goes back to `submitted` instead. A claim applies the skill's `rate`
   * and the order of a conversation only to tasks in that state.
   */
  async unblock(tx: Transaction, tasks: BlockRow[], retry?: Retry): Promise<void> {
    const neverStarted = await this.tasks.blocks.neverStarted(tx, tasks);
    const changes = tasks.map((task): TaskChange => {
      const entries: LogEntry[] = neverStarted.has(task.id)
        ? [{ kind: 'unblocked', status: statusNow('TASK_STATE_SUBMITTED') }]
        : [retry?.entries.get(task.id) ?? []].flat();
      return { task, entries: entries.map(encode), next: { to: 'queue', isRetry: retry?.isBulk } };
    });
    await this.tasks.writer.writeIn(tx, changes);
  }
}
