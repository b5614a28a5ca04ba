import { inspect } from 'node:util';
import { MisuseError } from '../../lib/misuse-error.js';
import type { StoredCall } from '../../log/stored-calls.js';

export const MAX_MS = 100 * 365 * 24 * 3600_000;

/** Throws unless the duration is one that a wait can have. `subject` begins the message. */
export function checkDuration(subject: string, ms: unknown): asserts ms is number {
  if (typeof ms === 'number' && Number.isFinite(ms) && ms <= MAX_MS) return;
  throw new MisuseError(
    `${subject} must be a number of milliseconds, up to 100 years, and is ${describeValue(ms)}.`,
  );
}

/** The ISO time that is so long after `now`. It is rounded up, so that no wait ends early. */
export function timeAfter(now: number, ms: number): string {
  return new Date(Math.ceil(now + ms)).toISOString();
}

/**
 * The deadline for a wait on posts. One that an earlier try has opened keeps its deadline. A deadline
 * is never in the past, so a wait with no time left still takes a post that is already there.
 */
export function deadlineFor(
  now: number,
  expiresInMs: number | undefined,
  earlier: StoredCall | undefined,
): string | undefined {
  if (expiresInMs === undefined) return undefined;
  return earlier?.wait?.until ?? timeAfter(now, Math.max(expiresInMs, 0));
}

export function describeValue(value: unknown): string {
  return inspect(value, { depth: 0, maxStringLength: 60, maxArrayLength: 3 });
}
