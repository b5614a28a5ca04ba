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

/** Blocks tasks from outside their runs, and sets blocked ones going. The caller must have locked them. */
@Injectable()
export class TaskBlocks {
  constructor(
    private readonly tasks: TaskRepository,
    private readonly hints: Hints,
  ) {}

  /** A task that is running loses its lease. One that already has this code keeps its entry. */
  async block(tx: Transaction, tasks: BlockRow[], code: BlockCode, message: string): Promise<void> {
    const changes = tasks
      .filter(({ isParked, blockCode }) => !isParked || blockCode !== code)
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
   * Queues tasks, each with its entry from an operator's retry. With none it counts as blocked
   * until its run says otherwise. A task that never started is `submitted` again instead, since only then does a claim
   * hold it to its skill's `rate` and to the order of its conversation.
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
