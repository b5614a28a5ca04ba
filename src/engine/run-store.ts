import type { Type } from '@nestjs/common';
import type { ApprovalResult } from '../api/approvals.js';
import type { DelegateOptions } from '../api/run-options.js';
import type { AbortCause } from '../api/skill-errors.js';
import type { ConversationTurn } from '../api/skill-run.js';
import type { TransactionAdapter, TransactionClient } from '../api/transactions.js';
import type { RemoteHandle } from '../client/remote/types.js';
import type { Label } from '../lib/labels.js';
import type { Packed } from '../lib/stored-value.js';
import type {
  Answer,
  Encoded,
  LateEntry,
  LogEntry,
  LogSpan,
  ParentLink,
  TaskRef,
} from '../log/entries.js';
import type { Message, Part } from '../protocol/model.js';
import type { NewApproval, StoredApproval } from '../store/approval.repository.js';
import type { Post } from '../store/inbox.repository.js';
import type { Next, TaskDraft, UndoState } from '../store/task/task-change.js';

/** Work outside the task's own log, which commits together with the entries that record it. */
export type Effect =
  | { type: 'startChild'; draft: TaskDraft }
  | { type: 'cancelChild'; id: string }
  /** Blocks an open child, and all below it, as `PARENT_FAILED`. */
  | { type: 'suspendChild'; id: string }
  /** Sets a child going that is blocked as `PARENT_FAILED`. */
  | { type: 'resumeChild'; id: string }
  /** Retries a failed child in place, if it can be. Only an operator overrides `onCrash: 'fail'`. */
  | { type: 'retryChild'; id: string; byOperator: boolean }
  /** Takes an open approval out of the approvers' lists, or puts it back with its votes. */
  | { type: 'suspendApproval' | 'resumeApproval'; id: string }
  | { type: 'label'; labels: Label[] }
  /** Has the run look at a child again, as it does when the child posts. */
  | { type: 'checkChild'; topic: string }
  | { type: 'answerChild'; id: string; topic: string; answer: Answer; secret?: CredentialAnswer }
  | ({ type: 'followRemote' } & RemoteWatch)
  | { type: 'openApproval'; approval: NewApproval }
  | { type: 'withdrawApproval'; name: string }
  | { type: 'cancelRemote'; delegation: string };

/** The answer to a `requireAuth`, which is kept apart from the log. */
export interface CredentialAnswer {
  suspensionId: string;
  message: Message;
}

/** A remote task to poll for as long as the wait of this name is open. */
export interface RemoteWatch {
  wait: string;
  topic: string;
  delegation: string;
  /** If the handle names a pause, the task is reported only once it has left that pause. */
  handle: RemoteHandle;
  /** The time of that pause's status. A question that is asked again has a later one. */
  pausedAt?: string;
  /** Whether leaving the pause is enough, or the task must have paused anew or ended. */
  until: 'moved' | 'settled';
}

/** What a part of a run has to store. All of it commits in one write. */
export interface Change {
  entries: LogEntry[];
  effects?: Effect[];
  /** The ids of posts that are used up. */
  taken?: string[];
  /** The ids of posts that stay in the inbox, and need not wake the task again. */
  passed?: string[];
  undo?: UndoState;
}

/** One or more changes, and what becomes of the run. */
export interface RunWrite extends Omit<Change, 'entries'> {
  entries: Encoded[];
  next: Next;
  /** From now on a replay reads only these parts of the log. */
  replaySpans?: LogSpan[];
}

export type WriteResult =
  | { is: 'committed' }
  /** Nothing was written. The task was canceled, and the run keeps its lease to wind down. */
  | { is: 'canceled' }
  /** Nothing was written, and the lease is gone. */
  | { is: 'lost'; cause: AbortCause };

export interface ChildRequest {
  agent: Type | string;
  parts: Part[];
  options: DelegateOptions;
  parent: ParentLink;
}

/**
 * All that a run knows of storage. It belongs to one lease of one task. Each method waits out a
 * database that is away, so one that throws has failed for good.
 */
export interface RunStore {
  /** Whether the lease was confirmed so recently that no other replica can have the task yet. */
  isLeaseCertain(): boolean;
  /** Applies the write if the lease still holds. The run makes one write at a time. */
  write(write: RunWrite): Promise<WriteResult>;
  /** The posts that no run has taken, oldest first, but for those with the given ids. */
  inbox(known: string[]): Promise<Post[]>;
  credential(suspensionId: string): Promise<Message | undefined>;
  conversation(): Promise<ConversationTurn[]>;
  /** The task's own log without its steps and output, and with all the rounds of its loops. */
  history(): Promise<LogEntry[]>;
  /**
   * The remote agent's `contextId` in which the earlier tasks of our context have held this
   * conversation.
   */
  remoteContext(conversation: string): Promise<string | undefined>;
  /** Chooses the child's skill and checks its input, as for any message. It stores nothing. */
  draftChild(request: ChildRequest): Promise<TaskDraft>;
  child(id: string): Promise<(TaskRef & { log: LogEntry[] }) | undefined>;
  approval(id: string): Promise<StoredApproval | undefined>;
  /** Closes the approval to votes. It gives the decision if a vote came first. */
  expireApproval(id: string): Promise<ApprovalResult | undefined>;
  /**
   * Runs `work` in a transaction of the app's, which commits a receipt under `key` with its result.
   * If there is such a receipt already, it gives that result, and does not run `work`.
   * `work` gets an `EntityManager` and its client or, with `via`, that adapter's transaction.
   */
  transact(
    key: string,
    work: (tx: unknown, client?: TransactionClient) => Promise<Packed>,
    signal: AbortSignal,
    via?: TransactionAdapter<unknown>,
  ): Promise<Packed>;
  /**
   * Gives the result under `key` if its transaction has committed. Otherwise it makes sure that no
   * transaction under that key can commit any more.
   */
  closeTransaction(key: string): Promise<Packed | undefined>;
  /**
   * Logs the entry and queues the task, if the task is asleep. It is called after the lease has
   * been given up.
   */
  wake(entry: LateEntry): Promise<void>;
}
