import type { Caller } from '../../api/caller.js';
import type { StoredError } from '../../lib/stored-error.js';
import type { JsonObject, Message, TaskStatus } from '../../protocol/model.js';
import type { CallOrigin } from './call-origin.js';
import type { LoggedMessage } from './logged-messages.js';

/** Something that a task waits for. */
export interface WaitRecord {
  name: string;
  /** The name of one of the kinds in `engine/waits/kinds.ts`. */
  kind: string;
  /** The topic of the posts that may resolve the wait. */
  topic?: string;
  /** When the wait comes due, as an ISO time. */
  until?: string;
  /** What operators are shown of the wait, such as a signal's topic or a child's id. */
  details?: JsonObject;
}

/** A question. Its prompt, payload and schema are in the status message. */
export interface Suspension {
  id: string;
  name: string;
  approverScopes?: string[];
  expiresAt?: string;
  /** Why the previous answer was not taken. */
  refusal?: string;
}

/**
 * A question is shown to the caller. This entry also opens the question's wait, since nobody can
 * answer a question before it is shown.
 */
export interface SuspendedEntry extends CallOrigin {
  kind: 'suspended';
  status: TaskStatus;
  suspension: Suspension;
}

/** An answer to a question, as it is posted and logged. */
export interface Answer {
  /** Absent for credentials, which are kept out of the log. */
  message?: Message;
  by: Caller;
  /** A model gave the answer, in the name of `by`. */
  byModel?: true;
  dedupKey?: string;
  /** If the answer came through the inbox: an id by which its sender can find it in the log. */
  postedAs?: string;
}

export interface AnsweredEntry extends Answer {
  kind: 'answered';
  status: TaskStatus;
  /** The name of the question. */
  name: string;
}

/**
 * The result of checking a vote's data against its approval's schema: the data to show to voters,
 * or what is wrong with it.
 */
export type Judgement = { data: unknown } | { problem: string };

/**
 * Entries about waits. `resolved` and `withdrawn` have a status if the wait was being shown to the
 * caller, since the task then goes back to `working`.
 */
export type WaitsEntry =
  | ({ kind: 'waiting'; wait: WaitRecord } & CallOrigin)
  /**
   * A wait has its outcome. If the wait ended as soon as it was asked for, there is no `waiting`
   * entry before this one, so this one holds its origin, and its kind in `of`.
   */
  | ({
      kind: 'resolved';
      name: string;
      of?: string;
      value?: unknown;
      /** What operators are shown in place of `value`, where that holds callers' claims. */
      summary?: JsonObject;
      /** The caller's messages that the wait has read. A status update tells the caller so. */
      messages?: LoggedMessage[];
      error?: StoredError;
      status?: TaskStatus;
      /**
       * Replaces `status` if a question or an approval is being shown. It repeats that status, so
       * that telling the caller of the read messages does not hide the question.
       */
      standing?: TaskStatus;
    } & CallOrigin)
  /**
   * A wait has been called off. With `suspended`, a later try that asks for the same wait continues
   * it, with its deadline and its votes.
   */
  | { kind: 'withdrawn'; name: string; suspended?: true; status?: TaskStatus }
  /**
   * A wait skipped a post, such as a signal that does not fit its schema. The post stays in the
   * inbox.
   */
  | { kind: 'passed'; name: string; post: string; reason: string }
  /** The answer to the post that asked whether a vote's data fits its approval's schema. */
  | { kind: 'judged'; name: string; postedAs: string; judgement: Judgement }
  /** A wait other than a question, such as an approval, is shown in the task's status. */
  | { kind: 'paused'; name: string; status: TaskStatus }
  | SuspendedEntry
  | AnsweredEntry
  /**
   * The skill reached the answered question, and the answer passed its schema. With `unconfirmed`,
   * the question was a remote agent's, and we only know that the answer was delivered to it.
   */
  | { kind: 'accepted'; name: string; unconfirmed?: true }
  /** An answer had no effect: the agent that asked refused it, or no longer needed it. */
  | { kind: 'unused'; name: string; reason: string; refused?: boolean; status?: TaskStatus }
  /** A question's deadline passed. */
  | { kind: 'expired'; status?: TaskStatus; name: string };
