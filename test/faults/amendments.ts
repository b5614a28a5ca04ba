import { completed, differs, resultOf } from './records.js';
import { requestJson } from './request-json.js';
import { MOST, VOTERS } from './workload.js';

// The skill `amends`, whose voters each want another amount. A vote's reason is the amount that it
// was sent with, so the result shows whether anyone was counted for another.

const yes = (amount) => ({ approved: true, data: { amount }, reason: String(amount) });

/** Tries too much, then the voter's own amount, and then agrees to what stands until that is decided. */
export async function amend(caller, path, voter) {
  const status = await caller.persist(async (replica) => {
    const reply = await requestJson(new URL(path, replica.url), voter, yes(MOST + 1));
    if (reply.status === 503) throw new Error(reply.text);
    return reply.status;
  });
  // A 409 says that the task has been canceled.
  if (status !== 400 && status !== 409) throw new Error(`Too much was met with HTTP ${status}.`);
  await caller.postTwice(path, voter, yes(MOST - VOTERS.indexOf(voter)));
  await caller.until(async () => {
    const { state, data, myVote } = await caller.get(path, voter);
    if (state === 'open' && !myVote) await caller.postTwice(path, voter, yes(data.amount));
    return state !== 'open';
  });
}

export function* amendments(record) {
  if (!completed(record, 'amends')) return;
  const { amount, agreed } = resultOf(record.log);
  if (!(amount <= MOST)) yield `It got ${amount}, which its schema refuses.`;
  const expected = VOTERS.map((voter) => [voter, String(amount)]);
  yield* differs('Its voters and their amounts', agreed, expected);
  const paid = record.notes.filter(({ what }) => what === 'pay').map((note) => note.paid);
  yield* differs('The amounts that it paid', [...new Set(paid)], [amount]);
}
