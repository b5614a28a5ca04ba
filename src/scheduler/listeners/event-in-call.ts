import { AsyncLocalStorage } from 'node:async_hooks';

/**
 * Inside a listener: the id of the event that it was called with. That event counts as undelivered
 * until the listener returns, so a purge from inside the listener must not wait for it.
 */
export const eventInCall = new AsyncLocalStorage<string>();
