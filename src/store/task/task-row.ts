import type { OwnerKeys } from '../../lib/config.js';
import type { TaskState } from '../../protocol/model.js';
import type { Transaction } from '../connection/database.js';
import type { LogEntry, PostedMessage, TaskRef } from '../../log/entries.js';

/** Whose tasks a query may see. */
export interface Owner extends OwnerKeys {
  agent: string;
  callerId: string;
}

/** The suffix that a child task has on its owner key, so that no caller finds it. */
export const CHILD_SUFFIX = '/child';

/** Every key that this owner's tasks may be stored under, the main one first. */
export function keysOf({ owner, aliases = [] }: OwnerKeys): string[] {
  return [owner, ...aliases];
}

/** An owner's tasks, or with `'all'` everyone's: for operators and the runner, never for callers. */
export type OwnerFilter = Owner | 'all';

export interface SkillRef {
  agent: string;
  skill: string;
}

export function skillName({ agent, skill }: SkillRef): string {
  return `${agent}/${skill}`;
}

export interface TaskRow extends Owner, TaskRef {
  skill: string;
  state: TaskState;
  /** The number of the latest event. */
  seq: number;
  /** The number of the event that has its status. */
  statusSeq: number;
  /** The task that delegated to it. */
  parentId: string | null;
  undo: 'owed' | 'due' | 'done' | 'failed' | null;
  /** The fencing token of the run that holds the task. */
  lease: string | null;
}

/** A failed task can be retried, unless its undos have begun. */
export function mayBeRetried({ state, undo }: TaskRow): boolean {
  return state === 'TASK_STATE_FAILED' && (undo ?? 'owed') === 'owed';
}

/** A copy of the row alone. It is spelled out, since a rest pattern is many times slower. */
export function rowOf(task: TaskRow): TaskRow {
  const { id, contextId, agent, skill, callerId, owner, parentId } = task;
  const { state, seq, statusSeq, lease, undo } = task;
  return {
    id,
    contextId,
    agent,
    skill,
    callerId,
    owner,
    parentId,
    state,
    seq,
    statusSeq,
    lease,
    undo,
  };
}

/** A task with its log, as of one moment. */
export interface StoredTask extends TaskRow {
  log: LogEntry[];
  /** The caller's messages in its inbox at that moment, oldest first, if it has any. */
  unread?: PostedMessage[];
  /** The task is queued, or one of its deadlines has passed. Only a read by id sets this. */
  isDue?: boolean;
  /**
   * The log was read without its steps and rounds. It cannot be replayed, so the task must go
   * through the queue.
   */
  lacksRounds?: boolean;
  /** The size of the log as it was read by id. */
  bytes?: number;
}

/** The columns of a {@link TaskRow}, from the alias `t`. */
export const TASK_COLUMNS = `t.id, t.context_id AS "contextId", t.agent, t.skill,
  t.caller AS "callerId", t.owner, t.state, t.seq, t.lease,
  t.status_seq AS "statusSeq", t.parent_id AS "parentId", t.undo`;

/**
 * Sets `attached`, for a task that now has webhooks, credentials or messages. Its pauses and its
 * end then use a transaction, which deals with those.
 */
export async function markAttached(tx: Transaction, schema: string, id: string): Promise<void> {
  await tx.query(`UPDATE ${schema}.task SET attached = true WHERE id = $1 AND NOT attached`, [id]);
}
