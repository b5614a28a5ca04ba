import { Injectable } from '@nestjs/common';
import type { AbortCause } from '../../api/skill-errors.js';
import type { RunStore } from '../../engine/run-store.js';
import { A2AConfig } from '../../lib/config.js';
import { openingOf } from '../../log/entries.js';
import { ApprovalRepository } from '../../store/approval.repository.js';
import { CredentialRepository } from '../../store/credential.repository.js';
import { InboxRepository } from '../../store/inbox.repository.js';
import { LeaseLostError, ReceiptRepository } from '../../store/receipt.repository.js';
import { TaskRepository } from '../../store/task/task.repository.js';
import type { StoredTask } from '../../store/task/task-row.js';
import { TaskChanges } from '../changes/task-changes.js';
import { TaskDrafts } from '../changes/task-drafts.js';
import { UndecryptedRuns } from '../undecrypted-runs.js';
import { Conversations } from './conversations.js';
import { LeasedTask } from './leased-task.js';

/** A `run.transaction` that keeps meeting a conflict or an outage fails after this many tries. */
const MAX_TRANSACTION_TRIES = 100;

interface RunCallbacks {
  /** Called with the size of each entry that is written. */
  onGrow: (bytes: number) => void;
  /**
   * Called when a transaction finds that the lease is gone, or when the task cannot be decrypted.
   */
  onLost: (cause: AbortCause) => void;
}

/** Gives each run its `RunStore`. */
@Injectable()
export class RunStores {
  constructor(
    private readonly changes: TaskChanges,
    private readonly drafts: TaskDrafts,
    private readonly tasks: TaskRepository,
    private readonly posts: InboxRepository,
    private readonly credentials: CredentialRepository,
    private readonly receipts: ReceiptRepository,
    private readonly approvals: ApprovalRepository,
    private readonly conversations: Conversations,
    private readonly undecrypted: UndecryptedRuns,
    private readonly config: A2AConfig,
  ) {}

  /** `leasedAt` is a `performance.now()` from before the lease was taken. */
  open(
    task: StoredTask,
    leasedAt: number,
    { onGrow, onLost }: RunCallbacks,
  ): { held: LeasedTask; store: RunStore } {
    const held: LeasedTask = new LeasedTask(task, leasedAt, this.changes, this.tasks, (error) => {
      onLost('lease-lost');
      return this.undecrypted.giveUp([{ task: held.row, error }]);
    });
    const { id: taskId, contextId } = task;
    const { caller, message, parent } = openingOf(task.log);
    const moment = { contextId, taskId, message, rootId: parent?.rootId };
    const { leaseMs } = this.config.runs;
    const stopIfLost = async (error: unknown): Promise<never> => {
      if (error instanceof LeaseLostError) onLost(await held.whyLost());
      throw error;
    };
    const store: RunStore = {
      isLeaseCertain: () => performance.now() - held.confirmedAt < leaseMs,
      write(write) {
        for (const { body } of write.entries) onGrow(body.length);
        return held.write(write);
      },
      inbox: (known) => held.retryingOutages(() => this.posts.untaken(taskId, known)),
      credential: (suspensionId) =>
        held.retryingOutages(() => this.credentials.find({ taskId, suspensionId })),
      conversation: () => held.retryingOutages(() => this.conversations.before(held.row, moment)),
      history: async () =>
        (await held.retryingOutages(() => this.tasks.reader.find('all', taskId, 'messages')))
          ?.log ?? [],
      remoteContext: (conversation) =>
        held.retryingOutages(() =>
          this.conversations.remoteContext(held.row, moment, conversation),
        ),
      draftChild: (request) => this.drafts.child(caller, request),
      child: (id) => held.retryingOutages(() => this.tasks.reader.find('all', id, 'visible')),
      approval: async (id) => (await held.retryingOutages(() => this.approvals.find([id])))[0],
      expireApproval: (id) => held.retryingOutages(() => this.approvals.expire(id)),
      transact: (key, work, signal, via) =>
        held
          .retryingOutages(
            () => this.receipts.transact(held.row, key, work, signal, via),
            MAX_TRANSACTION_TRIES,
          )
          .catch(stopIfLost),
      closeTransaction: (key) =>
        held.retryingOutages(() => this.receipts.close(held.row, key)).catch(stopIfLost),
      wake: (entry) => held.wake(entry),
    };
    return { held, store };
  }
}
