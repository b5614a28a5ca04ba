import type { BulkResult } from './repair.js';

/**
 * Why a task was not deleted. All but the last two are about any task of its tree.
 *
 * - `NOT_ENDED`: it has not ended. A blocked task has not.
 * - `OWES_UNDO`: it has an undo that is owed, is running or has failed.
 * - `OWES_DELIVERY`: a webhook or a listener is yet to be told of it.
 * - `OWES_CANCEL`: a remote agent is yet to be told to stop.
 * - `NEEDED_FOR_RETRY`: the task is a child, and its root has failed and can be retried.
 * - `BUSY`: another transaction held the tree for as long as the call waited.
 */
export type KeptReason =
  | 'NOT_ENDED'
  | 'OWES_UNDO'
  | 'OWES_DELIVERY'
  | 'OWES_CANCEL'
  | 'NEEDED_FOR_RETRY'
  | 'BUSY';

/** A task that matched a purge, and is still stored. */
export interface KeptTask {
  taskId: string;
  reason: KeptReason;
  /** The id of the task that the reason is about: this one, or another of its tree. */
  heldBy: string;
  /** The reason in words, with what to do about it. */
  message: string;
}

/** What a purge deleted, children included, and what it had to leave. */
export interface PurgeResult extends BulkResult {
  /** The first 1,000 of the tasks that match and were left. */
  kept: KeptTask[];
  /** How many there are. All that matched is gone once this is 0 and `hasMore` is false. */
  keptCount: number;
}
