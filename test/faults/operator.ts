import { setTimeout as sleep } from 'node:timers/promises';
import { ENDED, type Caller } from './caller.js';
import { mend } from './outage.js';

/** How long a child is left with a signal that it must not act on. Less time could only hide a fault. */
const TEMPTED_MS = 1500;

/** Waits for a task to fail, mends the cause, and retries it, alone or in bulk, through two replicas at once. */
export async function retryByOperator(caller: Caller) {
  const { id, world, seen } = caller;
  const childId = caller.skill === 'abandons' && (await failBesideChild(caller));
  const state = await caller.until(async () => ENDED.exec((await caller.read()).status.state)?.[0]);
  // A deadline may end a race before its step has failed.
  if (state !== 'FAILED') return;
  if (childId) {
    await caller.sayGo(childId);
    await sleep(TEMPTED_MS);
    seen.childBlock = (await caller.inspect(childId)).blocked?.code;
  }
  mend(world.folder, id);
  seen.retriedAt = Date.now();
  const { contextId } = await caller.inspect();
  const isInBulk = Number.parseInt(id.at(-1), 16) % 2 === 0;
  if (isInBulk) await caller.postTwice('/a2a-admin/tasks/retry', 'operator', { contextId });
  else await caller.postTwice(`/a2a-admin/tasks/${id}/retry`, 'operator', {});
}

/** Lets the task come to its failure once its child waits. Resolves to the child's id. */
async function failBesideChild(caller: Caller) {
  const children = 'SELECT id FROM $schema.task WHERE parent_id = $1';
  const { id } = await caller.until(async () => (await caller.world.sql(children, [caller.id]))[0]);
  await caller.untilListening(id);
  await caller.sayGo();
  return id;
}
