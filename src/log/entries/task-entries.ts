import type { Caller } from '../../api/caller.js';
import type { Label } from '../../lib/labels.js';
import type { StoredError } from '../../lib/stored-error.js';
import type { TraceCarrier } from '../../lib/telemetry.js';
import type { JsonObject, Message, TaskStatus } from '../../protocol/model.js';
import type { Asks } from './call-origin.js';
import type { UnreadMessage } from './logged-messages.js';

/** The delegation that made a child task. */
export interface ParentLink {
  id: string;
  name: string;
  rootId: string;
  /** 1 for a child of the root. */
  depth: number;
  /** The parent copies the child's text as it comes. */
  streams?: boolean;
}

/** The first entry of every log: the request that started the task. */
export interface OpenedEntry {
  kind: 'opened';
  status: TaskStatus;
  message: Message;
  caller: Caller;
  /**
   * The scopes that the skill demands. They are stored so that a replica which does not have the
   * skill can still check the sender of an answer.
   */
  scopes?: string[];
  /** The skill has `messages: true`. It is stored for the same reason as `scopes`. */
  takesMessages?: true;
  extensions?: string[];
  metadata?: JsonObject;
  acceptedOutputModes?: string[];
  /** The labels that the task has from its start. */
  labels?: Label[];
  trace?: TraceCarrier;
  parent?: ParentLink;
}

export interface EndedEntry {
  kind: 'ended';
  status: TaskStatus;
  error?: StoredError;
  /** If the task failed: the names of the calls whose outcomes a retry would forget. */
  forget?: string[];
  unread?: UnreadMessage[];
  /**
   * If the user of a chat page stopped the task: how many characters of each unfinished artifact
   * the page had shown by then, by artifact id.
   */
  shown?: Record<string, number>;
}

/** Why a task is blocked. */
export type BlockCode =
  'DIVERGED' | 'SKILL_REMOVED' | 'REPLAY_FAILED' | 'PARENT_FAILED' | 'DECRYPTION_FAILED' | 'ERROR';

/**
 * What a retry with `accept: true` does about the calls that blocked the task. Each field lists
 * calls by name.
 */
export interface Remedies {
  /** Stored calls that the code no longer makes. A replay need not reach them. */
  excuses?: string[];
  /**
   * Stored calls that stay in force, though the code now asks for something else under their names.
   */
  keeps?: string[];
  /** Stored calls that are dropped, and made anew as the code now asks for them. */
  replaces?: string[];
}

/** The task has stopped until a deploy or an operator mends it. Callers see only the status. */
export interface BlockedEntry extends Remedies {
  kind: 'blocked';
  status: TaskStatus;
  code: BlockCode;
  message: string;
  /** The first few calls that differ: as the log has them, and as the code now makes them. */
  calls?: { stored: NamedCall[]; asked: NamedCall[] };
  /** For `ERROR` and `REPLAY_FAILED`. */
  error?: StoredError;
  /** For `ERROR`: the failures that no longer count, so that the next try makes those calls again. */
  forget?: string[];
}

export type BlockCause = Omit<BlockedEntry, 'kind' | 'status' | 'code'>;

export interface NamedCall {
  name: string;
  kind?: string;
  asks?: Asks;
}

export interface RetriedEntry extends Remedies {
  kind: 'retried';
  status: TaskStatus;
  /** The outcomes that no longer count. */
  forget?: string[];
  /**
   * The step from which an operator retried. That step and the calls after it are in `replaces`.
   */
  from?: string;
  /** The retry came from the `retries` of a step in the parent task, and not from an operator. */
  byStep?: true;
}

/**
 * The skill did something after its run had been unloaded, as when a plain `setTimeout` ends beside
 * an open wait. This entry wakes the task, and the next run stays loaded until the skill has done
 * that thing again.
 */
export interface LateEntry {
  kind: 'late';
  /**
   * `call`: the skill made a call. `result`: a step, a branch or a round ended. `end`: the skill
   * returned or threw.
   */
  what: 'call' | 'result' | 'end';
  name?: string;
  afterMs: number;
}

/** Entries about the task as a whole: its status, and the start and the end of its runs. */
export type TaskEntry =
  | OpenedEntry
  | EndedEntry
  | RetriedEntry
  | BlockedEntry
  | LateEntry
  /** A blocked task goes on. */
  | { kind: 'unblocked'; status: TaskStatus }
  /** A replica took the run from the queue. */
  | { kind: 'claimed'; status?: TaskStatus; replica: string }
  /**
   * The run went back to the queue, because its lease ran out (`crash`) or its replica gave it up
   * (`handover`). With `neverRan`, the replica had claimed the task and not yet called the skill.
   */
  | { kind: 'interrupted'; cause: 'crash' | 'handover'; neverRan?: true }
  /**
   * An error stopped a replay before it had caught up, and the run will be tried again. `tries`
   * counts such errors in a row, and `since` is the time of the first.
   */
  | { kind: 'stumbled'; error: StoredError; tries: number; since: string }
  /** An operator asked for the undos that have not succeeded. */
  | { kind: 'undoing' };
