import type { Encoded, LogSpan, OpenedEntry, WaitRecord } from '../../log/entries.js';
import { statusOf } from '../../log/entries.js';
import type { TaskStatus } from '../../protocol/model.js';
import { isSettled } from '../../protocol/task-state.js';
import type { Transaction } from '../connection/database.js';
import type { Owner, TaskRow } from './task-row.js';

/**
 * Where a task's undos stand. They are `owed` from the first step that has one, `due` once the task
 * has ended in a way that calls for them, and then `done` or `failed`. `none` writes them off.
 */
export type UndoState = 'owed' | 'due' | 'done' | 'failed' | 'none';

/** An open wait as its task's row has it. */
export interface ListedWait extends WaitRecord {
  /** The wait is a short sleep or back-off, which `AgentTester` waits out. */
  isBrief?: true;
}

/** What becomes of a task's run after a write, whatever its A2A state is. */
export type Next =
  /** The run goes on under this lease, by default the one that it has. */
  | { to: 'hold'; lease?: string }
  /**
   * The task joins the queue. With `isRetry` it is in the lane of bulk retries, and counts against
   * its skill's `rate`.
   */
  | { to: 'queue'; crashed?: boolean; isRetry?: boolean }
  /**
   * The task sleeps until that time, or until a post comes on one of the topics. `waits` is for
   * operators' lists.
   */
  | { to: 'sleep'; until?: string; topics: string[]; waits: ListedWait[] }
  /**
   * The task stops until a deploy, an operator or its parent unblocks it. No time and no post wakes
   * it.
   */
  | { to: 'block' }
  | { to: 'end' };

/** The limits that a task counts under. */
export interface LimitKeys {
  concurrencyKey?: string;
  rateKey?: string;
  /** It starts only when no earlier task of its conversation is busy. */
  inOrder?: boolean;
}

/** A task that has passed admission, and is not stored yet. */
export interface TaskDraft {
  row: Owner & Pick<TaskRow, 'id' | 'contextId' | 'skill' | 'parentId'>;
  tenant: string | undefined;
  limits: LimitKeys;
  opening: Omit<OpenedEntry, 'kind' | 'status'>;
  dedupKey: string | null;
}

export interface TaskChange {
  /** The task as the writer last saw it. The change applies only if `seq` and `lease` still hold. */
  task: TaskRow;
  entries: Encoded[];
  next: Next;
  undo?: UndoState;
  /** The ids of posts that are used up, and of those that need not wake the task again. */
  taken?: string[];
  passed?: string[];
  /** From now on a claimed run reads only these parts of the log, which are in order and apart. */
  replaySpans?: LogSpan[];
  /**
   * Sets the row's `attached`, because the task now has delegations or the like. From then on its
   * pauses and its end use a transaction, in which the follow-ups commit.
   */
  attaches?: boolean;
  /** The task's parent copies its text as it comes. */
  streamsToParent?: boolean;
  /** Its entries happened elsewhere and are only being loaded, so no listener hears of them. */
  isHistory?: boolean;
}

/** More work that must commit with a write, or not at all. It gets the task as written. */
export type TransactionHook = (tx: Transaction, task: TaskRow) => Promise<unknown>;

/** The change's last status, and its place among the entries, counted from 1. */
export function lastStatus({ entries }: TaskChange): (TaskStatus & { place: number }) | undefined {
  const index = entries.findLastIndex(({ entry }) => statusOf(entry));
  const status = index < 0 ? undefined : statusOf((entries[index] as Encoded).entry);
  return status && { state: status.state, timestamp: status.timestamp, place: index + 1 };
}

/** Whether the change pauses, blocks or ends its task, which listeners hear of. */
export function isEvent({ entries, isHistory }: TaskChange): boolean {
  const last = entries.findLast(({ entry }) => statusOf(entry))?.entry;
  if (!last || isHistory) return false;
  return last.kind === 'blocked' || isSettled((statusOf(last) as TaskStatus).state);
}

export function leaseAfter({ task, next }: TaskChange): string | null {
  return next.to === 'hold' ? (next.lease ?? task.lease) : null;
}
