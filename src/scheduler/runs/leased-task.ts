import { setTimeout as sleep } from 'node:timers/promises';
import { Logger } from '@nestjs/common';
import type { AbortCause } from '../../api/skill-errors.js';
import type { RunWrite, WriteResult } from '../../engine/run-store.js';
import { DecryptionError } from '../../lib/decryption-error.js';
import { toStoredError } from '../../lib/stored-error.js';
import { isUnavailable } from '../../lib/unavailable.js';
import { encode, openingOf, type LateEntry } from '../../log/entries.js';
import { failureEntry } from '../../log/status.js';
import type { TaskState } from '../../protocol/model.js';
import { isTerminal } from '../../protocol/task-state.js';
import { isStatementTimeout } from '../../store/connection/errors.js';
import type { TaskChange } from '../../store/task/task-change.js';
import type { TaskRepository } from '../../store/task/task.repository.js';
import { rowOf, type StoredTask, type TaskRow } from '../../store/task/task-row.js';
import type { TaskChanges } from '../changes/task-changes.js';

const RETRY_MS = 250;
const MAX_TIMEOUTS = 5;

const logger = new Logger('A2ARun');

/** `null` is the state of a deleted task. */
export function causeOfLoss(state: TaskState | null): AbortCause {
  return state === null || state === 'TASK_STATE_CANCELED' ? 'canceled' : 'lease-lost';
}

/** A run's hold on its task: the row as it last wrote it, and the writes under its lease. */
export class LeasedTask {
  /** Set when nothing more should be tried, as at the end of a shutdown. */
  isAbandoned = false;
  row: TaskRow;
  private readonly streamsToParent: boolean | undefined;

  constructor(
    task: StoredTask,
    /** When the latest write that confirmed the lease was sent, by `performance.now()`. */
    public confirmedAt: number,
    private readonly changes: TaskChanges,
    private readonly tasks: TaskRepository,
    /**
     * Called when something cannot be decrypted. It stops the run before the skill can see the
     * error.
     */
    private readonly onUndecrypted: (error: DecryptionError) => Promise<void>,
  ) {
    this.row = rowOf(task);
    this.streamsToParent = openingOf(task.log).parent?.streams;
  }

  /** Calls `work`, and tries again for as long as the database is unavailable. */
  async retryingOutages<T>(work: () => Promise<T>, most = Infinity): Promise<T> {
    for (let tries = 1; ; tries++) {
      try {
        return await work();
      } catch (error) {
        if (error instanceof DecryptionError && this.row.lease) await this.onUndecrypted(error);
        if (!isUnavailable(error) || this.isAbandoned || tries >= most) throw error;
        await sleep(RETRY_MS * (0.5 + Math.random()));
      }
    }
  }

  /**
   * Commits a write of the run. Trying again after an outage is safe: if the first try did commit,
   * the log is longer than the second expects, and the second is refused.
   */
  async write(write: RunWrite): Promise<WriteResult> {
    const { effects, entries, next, undo, taken, passed, replaySpans } = write;
    const { row: task, streamsToParent } = this;
    const change = { task, entries, next, undo, taken, passed, replaySpans, streamsToParent };
    const sentAt = performance.now();
    try {
      const row = await this.changes
        .apply(change, { effects })
        .catch((error: unknown) => this.applyAgain(change, effects, error));
      const now = row ?? (await this.current());
      if (!now || (!row && now.lease !== task.lease))
        return { is: 'lost', cause: causeOfLoss(now?.state ?? null) };
      this.row = now;
      this.confirmedAt = sentAt;
      // If the write was refused and the lease is still ours, the log has grown in one of two ways.
      // Either the task was canceled, or our own earlier try committed and its reply was lost.
      const wasCanceled = !row && now.state === 'TASK_STATE_CANCELED' && !isTerminal(task.state);
      if (wasCanceled && now.seq === task.seq + 1) return { is: 'canceled' };
      // Both have happened. The entries must not be written again, so the write counts as
      // committed, and the row is set back so that the next write finds the cancel.
      if (wasCanceled) this.row = { ...now, state: task.state, seq: now.seq - 1 };
      return { is: 'committed' };
    } catch (error) {
      if (isUnavailable(error) || error instanceof DecryptionError)
        return { is: 'lost', cause: 'lease-lost' };
      await this.failWrite(error);
      return { is: 'lost', cause: 'failed' };
    }
  }

  /**
   * Logs a late event and queues the task. If the task has run again meanwhile there is no need,
   * since that run comes to the same place in the skill.
   */
  async wake(entry: LateEntry): Promise<void> {
    for (let task = await this.current(); task?.lease === null; task = await this.current()) {
      if (isTerminal(task.state) || task.seq !== this.row.seq) return;
      if (await this.changes.apply({ task, entries: [encode(entry)], next: { to: 'queue' } }))
        return;
    }
  }

  async whyLost(): Promise<AbortCause> {
    return causeOfLoss((await this.current())?.state ?? null);
  }

  private current(): Promise<TaskRow | undefined> {
    return this.retryingOutages(() => this.tasks.reader.findRow('all', this.row.id));
  }

  /**
   * Applies a change whose first try threw `firstError`, through outages. A statement time-out may
   * be due to a lock, or to another write in the same batch. So after one the change is tried alone
   * and with no wait for locks, and is given up only if it keeps timing out that way.
   */
  private applyAgain(
    change: TaskChange,
    effects: RunWrite['effects'],
    firstError: unknown,
  ): Promise<TaskRow | undefined> {
    let tries = 0;
    let timeouts = 0;
    return this.retryingOutages(async () => {
      try {
        if (tries++ === 0) throw firstError;
        return await this.changes.apply(change, { effects, isAlone: timeouts > 0 });
      } catch (error) {
        const { cause } = Object(error) as Error;
        timeouts = isUnavailable(error) && isStatementTimeout(cause) ? timeouts + 1 : 0;
        throw timeouts > MAX_TIMEOUTS ? cause : error;
      }
    });
  }

  /**
   * Fails the task after a write that can never succeed. If the lease were left to run out, that
   * would count as a crash, and the task would run again.
   */
  private async failWrite(thrown: unknown): Promise<void> {
    const { row: task } = this;
    const cause = toStoredError(thrown);
    logger.error(`Task ${task.id} could not be written.`, cause.stack);
    const entry = failureEntry(task, 'WRITE_FAILED', 'The task could not be stored.');
    const error = {
      name: 'TaskFailedError',
      code: 'WRITE_FAILED',
      message: `The task could not be stored: ${cause.message}`,
    };
    const hasEnded = isTerminal(task.state);
    const entries = hasEnded ? [] : [encode({ ...entry, error })];
    const change = {
      task,
      entries,
      next: { to: 'end' },
      undo: hasEnded ? 'failed' : undefined,
    } as const;
    const row = await this.retryingOutages(() => this.changes.apply(change)).catch(() => undefined);
    this.row = row ?? task;
  }
}
