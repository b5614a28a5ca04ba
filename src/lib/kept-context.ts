import { AsyncResource } from 'node:async_hooks';

/**
 * An async context that can be entered again later. An event listener runs in the context of
 * whoever fires the event. Without this, a skill's abort listener would run in the context of the
 * request that canceled the task.
 */
export class KeptContext {
  private resource: AsyncResource | undefined;

  /** Keeps the context of the calling code. */
  keep(): void {
    this.resource = new AsyncResource('nest-a2a');
  }

  /** Calls `work` in the kept context, or as it is if none has been kept yet. */
  run<T>(work: () => T): T {
    return this.resource ? this.resource.runInAsyncScope(work) : work();
  }
}
