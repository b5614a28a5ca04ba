import { AsyncLocalStorage } from 'node:async_hooks';
import { appendFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

/** What the cluster tells a replica's process. */
export const settings = JSON.parse(process.env.REPLICA);

/** Whose requests and runs the calling code is inside, the outermost first. */
export const contexts = new AsyncLocalStorage<string[]>();

/** Records what a skill did, in a file that a kill cannot take back. */
export function note(run, what, more = {}) {
  const line = {
    task: run.taskId,
    replica: settings.name,
    what,
    at: Date.now(),
    contexts: contexts.getStore(),
    ...more,
  };
  appendFileSync(join(settings.folder, 'notes'), `${JSON.stringify(line)}\n`);
}

/** Waits until the test lets this task go on, here or everywhere. */
export async function gate(run, signal?) {
  const files = [run.taskId, `${run.taskId}-${settings.name}`];
  while (!files.some((file) => existsSync(join(settings.folder, file)))) {
    await sleep(20, undefined, { signal });
  }
}
