import { Injectable } from '@nestjs/common';
import type { AroundRun, RunInfo } from '../../api/around-run.js';
import { A2AConfig } from '../../lib/config.js';
import { RemoteRegistry } from '../../remotes/remote-registry.js';

/** Gives the app's code the async context of the task that it works for. */
@Injectable()
export class RunContext {
  constructor(
    private readonly remotes: RemoteRegistry,
    private readonly config: A2AConfig,
  ) {}

  /**
   * Calls `work` inside the app's `aroundRun`, with the task's caller known to remote agents. It
   * rejects if either throws. Call it in a clean context.
   */
  enter<T>(run: RunInfo, work: () => Promise<T>): Promise<T> {
    const { aroundRun } = this.config.options;
    return this.remotes.onBehalfOf(run.caller, () =>
      aroundRun ? wrapped(aroundRun, run, work) : work(),
    );
  }
}

/**
 * Calls `work` through `aroundRun`, and gives the result of `work` whatever `aroundRun` returns or
 * catches.
 */
async function wrapped<T>(aroundRun: AroundRun, run: RunInfo, work: () => Promise<T>): Promise<T> {
  let result: Promise<T> | undefined;
  let done: Promise<void> | undefined;
  const next = (): Promise<void> => {
    done ??= (result = work()).then(() => {});
    // An `aroundRun` that does not await it must not end the process.
    done.catch(() => {});
    return done;
  };
  try {
    await aroundRun(run, next);
  } finally {
    // From here on `next` starts nothing.
    done ??= Promise.resolve();
  }
  if (result) return result;
  throw new Error(
    'aroundRun returned without calling next(), so nothing was run. Return the promise that leads to next().',
  );
}
