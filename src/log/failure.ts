import { hash } from 'node:crypto';
import type { BlockCode, LogEntry, StoredError } from './entries.js';

// Groups failed and blocked tasks by their cause, so that operators can see and retry them
// together.

export interface FailureCause {
  /** The call that failed, or that differs. */
  step?: string;
  blocked?: BlockCode;
  error?: StoredError;
}

export const FAILURE_KEY = /^[\da-f]{16}$/;

/** The start of a message is enough to tell its cause. */
const COMPARED_CHARS = 500;

/** Words with a digit or an @ are mostly ids, amounts and addresses. An HTTP status is part of the cause. */
const PARTICULARS = /\b(?:status|code|HTTP):? \d{3}\b|([\w.-]*[\d@][\w.@-]*)/gi;

/**
 * The failure that an entry stands for, if any. A failed child has none, and nor has a task that is
 * blocked by its parent's failure: the parent's failure stands for them.
 */
export function failureOf(entry: LogEntry, isChild: boolean): FailureCause | undefined {
  if (entry.kind === 'ended' && entry.status.state === 'TASK_STATE_FAILED' && !isChild) {
    return { step: entry.forget?.[0], error: entry.error };
  }
  if (entry.kind !== 'blocked' || entry.code === 'PARENT_FAILED') return undefined;
  const step = entry.forget?.[0] ?? entry.calls?.stored[0]?.name;
  return { step, blocked: entry.code, error: entry.error };
}

/**
 * The key of a failure's group. Ids and numbers are ignored, so `No order 17` in the step `ship 17`
 * has the same key as `No order 18` in `ship 18`.
 */
export function failureKeyOf(entry: LogEntry, isChild: boolean): string | undefined {
  const failure = failureOf(entry, isChild);
  if (!failure) return undefined;
  const {
    step,
    blocked,
    error: { name, code, status, message } = {} as Partial<StoredError>,
  } = failure;
  const cause = [
    blocked,
    withoutParticulars(step),
    name,
    code,
    status,
    withoutParticulars(message),
  ];
  return hash('sha256', JSON.stringify(cause)).slice(0, 16);
}

function withoutParticulars(text = ''): string {
  return text.slice(0, COMPARED_CHARS).replace(PARTICULARS, (all, word) => (word ? '#' : all));
}
