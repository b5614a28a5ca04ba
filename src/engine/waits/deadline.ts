import { inspect } from 'node:util';

export const MAX_MS = 100 * 365 * 24 * 3600_000;

/** Throws unless the duration is one that a wait can have. `subject` begins the message. */
export function checkDuration(subject: string, ms: unknown): asserts ms is number {
  if (typeof ms === 'number' && Number.isFinite(ms) && ms <= MAX_MS) return;
  throw new TypeError(
    `${subject} must be a number of milliseconds, up to 100 years, and is ${describeValue(ms)}.`,
  );
}

/** The ISO time that is so long after `now`. It is rounded up, so that no wait ends early. */
export function timeAfter(now: number, ms: number): string {
  return new Date(Math.ceil(now + ms)).toISOString();
}

export function describeValue(value: unknown): string {
  return inspect(value, { depth: 0, maxStringLength: 60, maxArrayLength: 3 });
}
