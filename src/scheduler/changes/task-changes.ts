import { Injectable } from '@nestjs/common';
import type { Effect } from '../../engine/run-store.js';
import { encode } from '../../log/entries.js';
import { statusNow } from '../../log/status.js';
import { delegates } from '../../log/traits.js';
import { isSettled, isTerminal, OPEN_STATES } from '../../protocol/task-state.js';
import { ApprovalRepository } from '../../store/approval.repository.js';
import { Database, type Transaction } from '../../store/connection/database.js';
import { Hints } from '../../store/connection/hints.js';
import { CredentialRepository } from '../../store/credential.repository.js';
import { JobQueue } from '../../store/jobs/job-queue.js';
import { TaskBatches } from '../../store/task/task-batches.js';
import {
  lastStatus,
  type Next,
  type TaskChange,
  type TransactionHook,
} from '../../store/task/task-change.js';
import { mayBeRetried, type TaskRow } from '../../store/task/task-row.js';
import { hasFollowUps } from '../../store/task/task-statements.js';
import { TaskWriter, type Written } from '../../store/task/task-writer.js';
import { DeliveryRepository } from '../../store/webhooks/delivery.repository.js';
import type { DelegationJob } from '../jobs/delegation-job.js';
import { Effects } from './effects.js';

interface ApplyOptions {
  hook?: TransactionHook;
  effects?: Effect[];
  /** It joins no batch, and fails rather than wait for a lock. */
  isAlone?: boolean;
}

/** Changes tasks, and commits with each change all that follows from it. */
@Injectable()
export class TaskChanges {
  constructor(
    private readonly database: Database,
    private readonly writer: TaskWriter,
    private readonly batches: TaskBatches,
    private readonly effects: Effects,
    private readonly deliveries: DeliveryRepository,
    private readonly credentials: CredentialRepository,
    private readonly approvals: ApprovalRepository,
    private readonly jobs: JobQueue,
    private readonly hints: Hints,
  ) {}

  /**
   * Resolves to the task as changed, or to `undefined` if the fence refused the change. It takes a
   * transaction only if something follows from the change.
   */
  async apply(
    change: TaskChange,
    { hook, effects = [], isAlone }: ApplyOptions = {},
  ): Promise<TaskRow | undefined> {
    change.attaches = effects.length > 0 || change.entries.some(({ entry }) => delegates(entry));
    if (!hook && !isAlone && effects.length === 0) {
      const task = await this.writer.write(change);
      if (task || !hasFollowUps(change)) return task;
    }
    return this.database.transaction(async (tx) => {
      if (isAlone) await this.batches.waitForNoLock(tx);
      const [written] = await this.writer.writeIn(tx, [change]);
      if (!written) return undefined;
      await this.effects.apply(tx, written.task, effects);
      const canceled = effects.flatMap((effect) =>
        effect.type === 'cancelChild' ? effect.id : [],
      );
      await this.cancelChildren(tx, canceled);
      await this.followUp(tx, [written]);
      await hook?.(tx, written.task);
      return written.task;
    });
  }

  /** As `apply`, in the caller's transaction. Resolves to the tasks that changed. */
  async applyIn(tx: Transaction, changes: TaskChange[]): Promise<TaskRow[]> {
    const written = await this.writer.writeIn(tx, changes);
    await this.followUp(tx, written);
    return written.map(({ task }) => task);
  }

  /**
   * The tasks must be locked by this transaction, and not have ended. A cancel takes the lease away,
   * but from a run that owes undos, which must first see its steps in flight to their ends.
   */
  async cancel(tx: Transaction, tasks: TaskRow[]): Promise<void> {
    const entries = [encode({ kind: 'ended', status: statusNow('TASK_STATE_CANCELED') })];
    const changes = tasks.map((task): TaskChange => {
      if (task.undo !== 'owed') return { task, entries, next: { to: 'end' } };
      const next: Next = { to: task.lease ? 'hold' : 'queue' };
      return { task, entries, next, undo: 'due' };
    });
    await this.applyIn(tx, changes);
    for (const { id, lease } of tasks) {
      if (lease) tx.afterCommit(() => this.hints.tellAll('stopped', id));
    }
  }

  /** The tasks must be locked by this transaction. A failed one may still have open children. */
  async delete(tx: Transaction, tasks: TaskRow[]): Promise<void> {
    await this.cancelChildren(tx, await this.batches.openChildren(tx, tasks));
    await this.batches.delete(tx, tasks);
  }

  private async followUp(tx: Transaction, all: Written[]): Promise<void> {
    const written = all.filter(({ attached, change }) => attached && hasFollowUps(change));
    for (const { change, task } of written) {
      const state = lastStatus(change)?.state;
      if (state && isSettled(state)) await this.deliveries.enqueue(tx, task);
      if (!isTerminal(task.state)) continue;
      // An undo replays the skill, which needs them to get past its `requireAuth`.
      if ((task.undo ?? 'done') === 'done') await this.credentials.erase(tx, task.id);
      if (state === 'TASK_STATE_CANCELED' || change.undo === 'due') {
        await this.jobs.send(tx, 'remote_cancels', { taskId: task.id });
      }
    }
    await this.approvals.endAll(
      tx,
      idsOf(written, ({ task }) => isTerminal(task.state)),
    );
    await this.approvals.reopenAll(tx, idsOf(all, wasRetried));
    const over = written
      .map(({ task }) => task)
      .filter((task) => isTerminal(task.state) && !mayGoOn(task));
    await this.cancelChildren(tx, await this.batches.openChildren(tx, over));
  }

  /** Waiting for a busy child with other locks held could deadlock, so a job cancels those. */
  private async cancelChildren(tx: Transaction, ids: string[]): Promise<void> {
    if (ids.length === 0) return;
    const locked = await this.batches.lock(tx, ids, { states: OPEN_STATES });
    await this.cancel(tx, locked);
    const done = new Set(locked.map(({ id }) => id));
    for (const id of ids.filter((one) => !done.has(one))) {
      await this.jobs.send(tx, 'delegation_work', {
        type: 'cancelChild',
        id,
      } satisfies DelegationJob);
    }
  }
}

function idsOf(written: Written[], test: (one: Written) => boolean): string[] {
  return written.filter(test).map(({ task }) => task.id);
}

function wasRetried({ change, task }: Written): boolean {
  return isTerminal(change.task.state) && !isTerminal(task.state);
}

/** Whether an ended task may yet need its delegations. A child's failure has gone to its parent. */
export function mayGoOn(task: TaskRow): boolean {
  return task.parentId === null && mayBeRetried(task);
}
