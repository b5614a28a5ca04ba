import { AsyncResource } from 'node:async_hooks';

const TYPE = 'nest-a2a';

/** The names under which Node keeps `AsyncLocalStorage` values on a resource: before 24, and since. */
const STORES = new Set(['kResourceStore', 'context_frame']);

/**
 * A resource with no async context.
 *
 * A resource inherits the context in which it is made. That is empty at the start of a process, but
 * a serverless host may import the app inside its first request. Node has no call that leaves every
 * `AsyncLocalStorage` at once, so the inherited values are deleted here.
 */
const empty = new AsyncResource(TYPE);
for (const key of Object.getOwnPropertySymbols(empty)) {
  if (STORES.has(key.description ?? '')) Reflect.deleteProperty(empty, key);
}

/**
 * Calls `work` where no `AsyncLocalStorage` has a value. Work that is started for many callers, or
 * that outlives its request, would otherwise have the tenant and the logger of whoever woke it.
 */
export function inCleanContext<T>(work: () => T): T {
  // A resource for each call, because `enterWith` writes to the resource that it is called in.
  return empty.runInAsyncScope(() => new AsyncResource(TYPE).runInAsyncScope(work));
}
