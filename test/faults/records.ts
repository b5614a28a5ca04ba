import { isDeepStrictEqual } from 'node:util';

// A check takes the record of one task, which is all that is known of it, and yields what is wrong
// with it. These help to read a record.

export const ofKind = (log, ...kinds) => log.filter(({ kind }) => kinds.includes(kind));
export const namesOf = (entries) => entries.map(({ name }) => name);
export const completed = ({ caller, state }, skill) =>
  caller.skill === skill && state === 'COMPLETED';

/**
 * Whether a try began after this time. A replica can freeze between the check of its lease and the
 * step's first line, so the first try that it notes on thawing may have begun before the freeze.
 */
export const beganAfter = (time) => (note) => note.at > time && !note.isFirstAfterThaw;

export function resultOf(log) {
  const [part] = ofKind(log, 'artifact').at(-1)?.artifact.parts ?? [];
  return part?.data ?? part?.text;
}

export function* differs(what, actual, expected) {
  if (!isDeepStrictEqual(actual, expected))
    yield `${what}: ${JSON.stringify(actual)}, and not ${JSON.stringify(expected)}.`;
}
