import { Injectable, Logger } from '@nestjs/common';
import { Clock } from '../lib/clock.js';
import type { DecryptionError } from '../lib/decryption-error.js';
import { encode, type LogEntry } from '../log/entries.js';
import { blockedEntry } from '../log/status.js';
import { isTerminal } from '../protocol/task-state.js';
import { Database, type Transaction } from '../store/connection/database.js';
import type { BlockRow } from '../store/task/block.repository.js';
import type { TaskChange } from '../store/task/task-change.js';
import type { TaskRow } from '../store/task/task-row.js';
import { TaskRepository } from '../store/task/task.repository.js';
import { TaskChanges } from './changes/task-changes.js';

/**
 * How long a task sleeps before another replica may try it. It is longer than the replicas' poll,
 * so that all of them have seen when the task is due.
 */
const AGAIN_MS = 750;

export interface UndecryptedRun {
  /** The task's row as it was leased. */
  task: TaskRow;
  error: DecryptionError;
}

/**
 * Gives up the runs that this replica has leased and cannot decrypt. If another live replica has
 * the key, as in the middle of a roll-out, the task is left for that one. Otherwise it is blocked.
 * A blocked task is tried again whenever a replica starts, so a deploy that restores the key
 * unblocks it.
 */
@Injectable()
export class UndecryptedRuns {
  private readonly logger = new Logger('A2AEncryption');

  constructor(
    private readonly database: Database,
    private readonly tasks: TaskRepository,
    private readonly changes: TaskChanges,
    private readonly clock: Clock,
  ) {}

  /** `neverRan` says that the skill was not even called. If this fails, the leases run out. */
  async giveUp(runs: UndecryptedRun[], neverRan?: true): Promise<void> {
    if (runs.length === 0) return;
    const byLease = new Map(runs.map(({ task, error }) => [task.lease, error]));
    await this.database.transaction(async (tx) => {
      const changes: TaskChange[] = [];
      const ids = runs.map(({ task }) => task.id);
      for (const task of await this.tasks.blocks.lock(tx, ids)) {
        const error = byLease.get(task.lease);
        if (error) changes.push(await this.changeFor(tx, task, error, neverRan));
      }
      await this.changes.applyIn(tx, changes);
    });
  }

  private async changeFor(
    tx: Transaction,
    task: BlockRow,
    { missingKey, message }: DecryptionError,
    neverRan?: true,
  ): Promise<TaskChange> {
    const entries: LogEntry[] = [{ kind: 'interrupted', cause: 'handover', neverRan }];
    if (missingKey && (await this.tasks.leases.someoneDecrypts(tx, task, missingKey))) {
      const until = new Date(this.clock.now() + AGAIN_MS).toISOString();
      const next = { to: 'sleep' as const, until, topics: [], waits: [] };
      return { task, entries: entries.map(encode), next };
    }
    // A task that has ended, and runs only for its undos, keeps its status.
    if (!isTerminal(task.state) && task.blockCode !== 'DECRYPTION_FAILED')
      entries.push(blockedEntry(task, 'DECRYPTION_FAILED', message));
    tx.afterCommit(() => this.logger.error(`Task ${task.id} is blocked. ${message}`));
    return { task, entries: entries.map(encode), next: { to: 'block' } };
  }
}
