import { setTimeout as sleep } from 'node:timers/promises';
import { MOST, tokenOf, VOTERS } from '../workload.js';
import type { Caller } from './caller.js';
import { requestJson } from './request-json.js';

/** Where approvers find the approval that a status shows. */
export function approvalPathOf(status) {
  return `/a2a-approvals/${/"approvalId":"(.+?)"/.exec(JSON.stringify(status))[1]}`;
}

/** Approves what a status shows. */
export function vote(caller: Caller, status, voter) {
  const path = approvalPathOf(status);
  if (caller.skill === 'amends') return caller.guarded(() => amend(caller, path, voter));
  return caller.guarded(() =>
    caller.postTwice(path, tokenOf(caller.tenant, voter), { approved: true }),
  );
}

/** A vote's reason is its amount, so the result shows whether anyone was counted for another. */
const yes = (amount) => ({ approved: true, data: { amount }, reason: String(amount) });

/** Tries too much, then the voter's own amount, and then agrees to what stands until that is decided. */
async function amend(caller: Caller, path, voter) {
  const token = tokenOf(caller.tenant, voter);
  const { status } = await caller.persist((replica) =>
    requestJson(new URL(path, replica.url), token, yes(MOST + 1)),
  );
  // A 409 says that the task has been canceled.
  if (status !== 400 && status !== 409) throw new Error(`Too much was met with HTTP ${status}.`);
  await caller.postTwice(path, token, yes(MOST - VOTERS.indexOf(voter)));
  for (; ; await sleep(500, undefined, { signal: caller.world.signal })) {
    const { state, data, myVote } = await caller.request(path, token);
    if (state !== 'open') return;
    if (!myVote) await caller.postTwice(path, token, yes(data.amount));
  }
}
