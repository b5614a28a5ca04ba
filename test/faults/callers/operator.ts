import { setTimeout as sleep } from 'node:timers/promises';
import { mend } from '../skills/outage.js';
import { ENDED, type Caller } from './caller.js';

/** How long a child is left with a signal that it must not act on. Less time could only hide a fault. */
const TEMPTED_MS = 1500;

export const untilEnded = (caller: Caller) => caller.until(({ state }) => ENDED.exec(state)?.[0]);

/** Waits for a task to fail, mends the cause, and retries it by id or by filter, through two replicas at once. */
export async function retryByOperator(caller: Caller) {
  await caller.send();
  const { id, name: contextId, world, seen } = caller;
  const childId = caller.skill === 'abandons' && (await failBesideChild(caller));
  // A deadline may end a race before its step has failed.
  if ((await untilEnded(caller)) !== 'FAILED') return;
  if (childId) {
    await caller.sayGo(childId);
    await sleep(TEMPTED_MS);
    seen.childBlock = (await caller.inspect(childId)).blocked?.code;
    seen.earlyPurge = await caller.request('/a2a-admin/tasks/purge', 'operator', { contextId });
  }
  mend(world.folder, id);
  seen.retriedAt = Date.now();
  if (caller.random.chance(0.5))
    await caller.postTwice('/a2a-admin/tasks/retry', 'operator', { contextId });
  else await caller.postTwice(`/a2a-admin/tasks/${id}/retry`, 'operator', {});
}

/** Lets the task come to its failure once its child waits. Resolves to the child's id. */
async function failBesideChild(caller: Caller) {
  const id = await caller.until(async () =>
    (await caller.ownTasks()).find((one) => one !== caller.id),
  );
  await caller.untilListening(id);
  await caller.sayGo();
  return id;
}

/** Waits for a task's error to block it, mends the cause, and retries it for as long as it is blocked. */
export async function unblockByOperator(caller: Caller) {
  await caller.send();
  const { id, world } = caller;
  const isAtRest = (row) => row.run_state === 'blocked' || ENDED.test(row.state);
  while (!ENDED.test((await world.watcher.until(id, isAtRest)).state)) {
    mend(world.folder, id);
    await caller.postTwice(`/a2a-admin/tasks/${id}/retry`, 'operator', {});
  }
}
