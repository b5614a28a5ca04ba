import { differs, ofKind, resultOf } from './records.js';

const idsOf = (logged) => logged.map(({ message }) => message.messageId);

/** `acknowledged` has the ids of the messages for which a replica gave the caller a receipt, in order. */
function* messages({ caller, state, log, forwarded }) {
  const read = idsOf(ofKind(log, 'resolved').flatMap(({ messages: some = [] }) => some));
  const unread = ofKind(log, 'ended').flatMap(({ unread: some = [] }) => some);
  yield* differs('Its messages', [...read, ...idsOf(unread)], caller.acknowledged);
  const fate = state === 'COMPLETED' ? 'forwarded' : 'dropped';
  for (const one of unread) if (one.state !== fate) yield `A message is ${one.state}.`;
  if (caller.skill === 'hears' && state === 'COMPLETED')
    yield* differs('What its skill heard', resultOf(log).heard, read);

  const named = unread.filter(({ taskId }) => taskId);
  yield* differs(
    'The tasks that its messages started',
    forwarded.map((task) => [task.id, task.log[0].message.messageId, task.state]),
    named.map(({ taskId, message }) => [taskId, message.messageId, 'COMPLETED']),
  );
  const ends = forwarded.map((task) => ofKind(task.log, 'ended')[0]?.storedAt);
  if (ends.some((at, n) => at < ends[n - 1])) yield 'Those tasks ended out of order.';
}

export const MESSAGE_CHECKS = { 'every message is accounted for, once and in order': messages };
