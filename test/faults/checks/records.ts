import { isDeepStrictEqual } from 'node:util';

// A check takes the record of one caller's task, and yields what is wrong with it. A record has:
//
//   caller      What the caller sent, and all that it was told.
//   log         The stored entries, each with `storedAt` and `committedAt`.
//   notes       What the skill did, by its own notes. Each try of a step has a `mark` of its own.
//   runs, heard The notes of `aroundRun` and of the listener.
//   hits        The requests that its webhook's receiver got.
//   ledger      The rows that its transactions wrote.
//   children, forwarded, repeats, started
//               The same facts of other tasks: its children, those that its unread messages
//               started, further ones from its first message, and those that it started by itself.

export const ofKind = (log, ...kinds) => log.filter(({ kind }) => kinds.includes(kind));
export const namesOf = (entries) => entries.map(({ name }) => name);
export const completed = ({ caller, state }, skill) =>
  caller.skill === skill && state === 'COMPLETED';

/**
 * Whether a try began after this time. A replica can freeze between the check of its lease and the
 * step's first line, so the first try that it notes on thawing may have begun before the freeze.
 */
export const beganAfter = (time) => (note) => note.at > time && !note.followsThaw;

/** A record's own task, and all that came of it. */
export function familyOf(record) {
  const { children, forwarded, repeats, started } = record;
  return [record, ...children, ...forwarded, ...repeats, ...started];
}

/** Makes a check that holds for each task of a record's family. */
export const forEachTask = (check) =>
  function* (record) {
    for (const task of familyOf(record)) {
      for (const what of check(task, record)) yield task === record ? what : `${task.id}: ${what}`;
    }
  };

/** The ids of the caller's messages that a task has read. */
export const messagesReadIn = (log) =>
  ofKind(log, 'resolved').flatMap(({ messages = [] }) =>
    messages.map(({ message }) => message.messageId),
  );

export function resultOf(log) {
  const [part] = ofKind(log, 'artifact').at(-1)?.artifact.parts ?? [];
  return part?.data ?? part?.text;
}

export function* differs(what, actual, expected) {
  if (!isDeepStrictEqual(actual, expected))
    yield `${what}: ${JSON.stringify(actual)}, and not ${JSON.stringify(expected)}.`;
}
