import { differs, forEachTask, messagesReadIn, ofKind, resultOf } from './records.js';

const idsOf = (logged) => logged.map(({ message }) => message.messageId);

/** `acknowledged` has the ids of the messages for which a replica gave the caller a receipt, in order. */
function* messages({ caller, state, log, forwarded = [], task }) {
  const read = messagesReadIn(log);
  const unread = ofKind(log, 'ended').flatMap(({ unread: some = [] }) => some);
  yield* differs('Its messages', [...read, ...idsOf(unread)], caller?.acknowledged ?? []);
  // Nobody sends any to the tasks that came of the caller's.
  if (!caller) return;
  const fate = state === 'COMPLETED' ? 'forwarded' : 'dropped';
  for (const one of unread) if (one.state !== fate) yield `A message is ${one.state}.`;
  yield* differs(
    "Its caller's receipts",
    (task?.metadata?.messages ?? []).map((receipt) => [receipt.messageId, receipt.state]),
    caller.acknowledged.map((id) => [id, read.includes(id) ? 'read' : fate]),
  );
  if (caller.skill === 'hears' && state === 'COMPLETED')
    yield* differs('What its skill heard', resultOf(log).heard, read);

  const named = unread.filter(({ taskId }) => taskId);
  yield* differs(
    'The tasks that its messages started',
    forwarded.map((one) => [one.id, one.log[0].message.messageId, one.state]),
    named.map(({ taskId, message }) => [taskId, message.messageId, 'COMPLETED']),
  );
  const ends = forwarded.map((one) => ofKind(one.log, 'ended')[0]?.storedAt);
  if (ends.some((at, n) => at < ends[n - 1])) yield 'Those tasks ended out of order.';
}

export const MESSAGE_CHECKS = {
  'every message is accounted for, once and in order': forEachTask(messages),
};
