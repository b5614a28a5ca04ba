import { hash, randomUUID } from 'node:crypto';
import { databaseNow } from './clock.js';

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

/** Whether this could be one of our ids. Postgres refuses to compare anything else with one. */
export function isUuid(id: string): boolean {
  return UUID.test(id);
}

const MAX_COUNT = 0xfff;
let latestMs = 0;
let prefix = '';
let count = 0;

/**
 * A version 7 UUID. It starts with the time, so new rows land at the end of an index. A count
 * follows, so that the ids of one millisecond sort in the order in which this process made them.
 */
export function timeOrderedId(): string {
  const now = databaseNow();
  if (now === latestMs) {
    count = Math.min(count + 1, MAX_COUNT);
  } else {
    const time = now.toString(16).padStart(12, '0');
    [latestMs, prefix, count] = [now, `${time.slice(0, 8)}-${time.slice(8)}-`, 0];
  }
  return prefix + (0x7000 + count).toString(16) + randomUUID().slice(18);
}

/**
 * The id for a task that is encrypted from its start: a `timeOrderedId` of version 8, with the
 * variant digit "a". Whoever writes for a task has its id, and so knows that it must encrypt
 * without reading the row.
 */
export function encryptedTaskId(): string {
  const id = timeOrderedId();
  return `${id.slice(0, 14)}8${id.slice(15, 19)}a${id.slice(20)}`;
}

export function isEncryptedTaskId(id: string): boolean {
  return id[14] === '8' && id[19] === 'a';
}

/** A version 8 UUID that depends on nothing but the given values. */
export function derivedId(...values: unknown[]): string {
  return uuidOf(hash('sha256', JSON.stringify(values)));
}

/** A version 8 UUID from the hex digits of a hash. */
export function uuidOf(hex: string): string {
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-8${hex.slice(12, 15)}-8${hex.slice(15, 18)}-${hex.slice(18, 30)}`;
}
