import { Injectable } from '@nestjs/common';
import type { Effect } from '../../engine/run-store.js';
import { encode, type EndedEntry } from '../../log/entries.js';
import { statusNow } from '../../log/status.js';
import { delegates } from '../../log/traits.js';
import { isSettled, isTerminal } from '../../protocol/task-state.js';
import { ApprovalRepository } from '../../store/approval.repository.js';
import { Database, type Transaction } from '../../store/connection/database.js';
import { Hints } from '../../store/connection/hints.js';
import { CredentialRepository } from '../../store/credential.repository.js';
import { JobQueue } from '../../store/jobs/job-queue.js';
import { RemoteJobs } from '../../store/jobs/remote-jobs.js';
import {
  lastStatus,
  type Next,
  type TaskChange,
  type TransactionHook,
} from '../../store/task/task-change.js';
import { mayBeRetried, type TaskRow } from '../../store/task/task-row.js';
import { hasFollowUps } from '../../store/task/task-statements.js';
import type { Written } from '../../store/task/task-writer.js';
import { TaskRepository } from '../../store/task/task.repository.js';
import { DeliveryRepository } from '../../store/webhooks/delivery.repository.js';
import type { DelegationJob } from '../jobs/delegation-job.js';
import { ChildTasks } from './child-tasks.js';
import { Effects } from './effects.js';
import {
  UnreadFound,
  UnreadMessages,
  withDecisions,
  type UnreadDecision,
} from './unread-messages.js';

interface ApplyOptions {
  hook?: TransactionHook;
  effects?: Effect[];
  /** The change is written outside any batch, and fails rather than wait for a lock. */
  isAlone?: boolean;
}

/** Changes tasks, and commits with each change all that follows from it. */
@Injectable()
export class TaskChanges {
  constructor(
    private readonly database: Database,
    private readonly tasks: TaskRepository,
    private readonly effects: Effects,
    private readonly children: ChildTasks,
    private readonly unread: UnreadMessages,
    private readonly deliveries: DeliveryRepository,
    private readonly credentials: CredentialRepository,
    private readonly approvals: ApprovalRepository,
    private readonly jobs: JobQueue,
    private readonly remoteJobs: RemoteJobs,
    private readonly hints: Hints,
  ) {}

  /**
   * Resolves to the changed task, or to `undefined` if the task's lease or log is no longer what
   * the change expects. A transaction is used only if something else must commit with the change.
   */
  apply(change: TaskChange, options: ApplyOptions = {}): Promise<TaskRow | undefined> {
    const { hook, effects = [], isAlone } = options;
    change.attaches = effects.length > 0 || change.entries.some(({ entry }) => delegates(entry));
    if (hook || isAlone || effects.length > 0) return this.applyAlone(change, options);
    const batched = this.tasks.writer.write(change);
    if (!hasFollowUps(change)) return batched;
    return batched.then((task) => task ?? this.applyAlone(change, options));
  }

  /** As `apply`, in the caller's transaction. Resolves to the tasks that changed. */
  async applyIn(tx: Transaction, changes: TaskChange[]): Promise<TaskRow[]> {
    const written = await this.tasks.writer.writeIn(tx, changes);
    await this.followUp(tx, written);
    return written.map(({ task }) => task);
  }

  /**
   * Cancels tasks, which must be locked by this transaction and must not have ended. A running task
   * loses its lease, unless it owes undos: its run must first wait for the steps in flight, whose
   * results the undos need.
   */
  async cancel(tx: Transaction, tasks: TaskRow[], shown?: EndedEntry['shown']): Promise<void> {
    const entries = [encode({ kind: 'ended', status: statusNow('TASK_STATE_CANCELED'), shown })];
    const changes = tasks.map((task): TaskChange => {
      if (task.undo !== 'owed') return { task, entries, next: { to: 'end' } };
      const next: Next = { to: task.lease ? 'hold' : 'queue' };
      return { task, entries, next, undo: 'due' };
    });
    await this.applyIn(tx, await this.unread.drop(tx, changes));
    for (const { lease } of tasks) {
      if (lease) tx.afterCommit(() => this.hints.tellAll('stopped', lease));
    }
  }

  /**
   * Cancels these children if they are open, and all the open tasks below them or below a failed
   * one. Waiting for one child while holding the locks of others could deadlock, so a child that is
   * locked is left to a job.
   */
  async abandon(tx: Transaction, ids: string[]): Promise<void> {
    if (ids.length === 0) return;
    const locked = await this.tasks.batches.lock(tx, ids, {});
    const open = locked.filter(({ state }) => !isTerminal(state));
    await this.cancel(tx, open);
    await this.abandonBelow(tx, locked.filter(mayBeRetried));
    // A lone child was waited for, so it is missing only if it has been deleted.
    if (ids.length === 1) return;
    const done = new Set(locked.map(({ id }) => id));
    for (const id of ids.filter((one) => !done.has(one))) {
      const job: DelegationJob = { type: 'cancelChild', id };
      await this.jobs.send(tx, 'delegation_work', job);
    }
  }

  private async applyAlone(
    change: TaskChange,
    options: ApplyOptions,
  ): Promise<TaskRow | undefined> {
    for (let decisions: UnreadDecision[] = []; ;) {
      try {
        return await this.commit(change, options, decisions);
      } catch (error) {
        if (!(error instanceof UnreadFound)) throw error;
        decisions = await this.unread.decide(error, decisions);
      }
    }
  }

  private commit(
    change: TaskChange,
    { hook, effects = [], isAlone }: ApplyOptions,
    decisions: UnreadDecision[],
  ): Promise<TaskRow | undefined> {
    return this.database.transaction(async (tx) => {
      if (isAlone) await this.tasks.batches.waitForNoLock(tx);
      const [written] = await this.tasks.writer.writeIn(tx, [withDecisions(change, decisions)]);
      if (!written) return undefined;
      await this.unread.settle(tx, written, decisions);
      await this.effects.apply(tx, written.task, effects);
      const canceled = effects.flatMap((effect) =>
        effect.type === 'cancelChild' ? effect.id : [],
      );
      await this.abandon(tx, canceled);
      await this.followUp(tx, [written]);
      await hook?.(tx, written.task);
      return written.task;
    });
  }

  private async followUp(tx: Transaction, all: Written[]): Promise<void> {
    const written = all.filter(({ attached, change }) => attached && hasFollowUps(change));
    for (const { change, task } of written) {
      const state = lastStatus(change)?.state;
      if (state && isSettled(state)) await this.deliveries.enqueue(tx, task);
    }
    const ended = written.map(({ task }) => task).filter(({ state }) => isTerminal(state));
    if (ended.length > 0) await this.afterEnd(tx, ended);
  }

  /**
   * Cleans up after tasks that have ended. It is called again when their undos begin, and when
   * those are done.
   */
  private async afterEnd(tx: Transaction, tasks: TaskRow[]): Promise<void> {
    // An undo replays the skill, which needs the credentials to get past its `requireAuth`.
    for (const { id, undo } of tasks) {
      if ((undo ?? 'done') === 'done') await this.credentials.erase(tx, id);
    }
    await this.approvals.suspendAll(tx, tasks);
    for (const taskId of await this.tasks.batches.withRemoteTasks(tx, tasks)) {
      await this.remoteJobs.send(tx, { taskId });
    }
    await this.children.suspendBelow(tx, tasks.filter(mayBeRetried));
    const over = tasks.filter((task) => !mayBeRetried(task));
    await this.abandonBelow(tx, over);
  }

  private async abandonBelow(tx: Transaction, parents: TaskRow[]): Promise<void> {
    await this.abandon(tx, await this.tasks.batches.unfinishedChildren(tx, parents));
  }
}
