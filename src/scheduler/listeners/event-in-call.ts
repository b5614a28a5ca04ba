import { AsyncLocalStorage } from 'node:async_hooks';

/**
 * The id of the event that the current code was called with as a listener. That event is owed until
 * the call returns, so a purge from inside the call must not wait for it.
 */
export const eventInCall = new AsyncLocalStorage<string>();
