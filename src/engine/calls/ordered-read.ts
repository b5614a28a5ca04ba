import type { CallPromise } from '../call-promise.js';
import type { Driver } from '../driver.js';

/**
 * Reads something from the store for the skill. No outcome is delivered while the read is under way,
 * so the time that it takes cannot change the order in which the skill's branches go on.
 */
export function orderedRead<T>(
  driver: Driver,
  name: string,
  fetch: () => Promise<T>,
): CallPromise<T> {
  let value: T;
  const read = async (): Promise<'fits'> => {
    value = await fetch();
    return 'fits';
  };
  // Position 0 puts its ticket before all others.
  const call = { is: 'note', kind: 'read', name, position: 0, isRead: true } as const;
  return driver.ask({ ...call, scope: driver.scope, read, valueFor: () => value });
}
