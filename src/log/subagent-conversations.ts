import { openingOf, type ConversedEntry, type LogEntry } from './entries.js';

type Log = readonly LogEntry[];

/**
 * The remote agent's context in which a kept conversation can go on, by the logs of our earlier
 * tasks, oldest first, of which some may have been replaced.
 *
 * There is none if its last delegation did not end, since the agent might take a new message for the
 * answer to a question that is still open. There is none either if a replaced turn spoke in it, since
 * another server cannot be made to forget that.
 */
export function contextToGoOnIn(
  conversation: string,
  logs: readonly Log[],
  replaced: ReadonlySet<Log>,
): string | undefined {
  const entriesOf = (some: readonly Log[]): ConversedEntry[] =>
    some
      .flat()
      .filter((entry) => entry.kind === 'conversed')
      .filter((entry) => entry.conversation === conversation);
  const last = entriesOf(logs.filter((log) => !replaced.has(log))).at(-1);
  if (!last?.isOver) return undefined;
  const isSpoiled = entriesOf([...replaced]).some(({ contextId }) => contextId === last.contextId);
  return isSpoiled ? undefined : last.contextId;
}

/**
 * The earlier children of its context that a child remembers. A model that saw the request of one
 * which is still at work, with no reply, might carry it out a second time.
 */
export function rememberedByChild<T extends Log>(
  logs: readonly T[],
  replacedRoots: ReadonlySet<string | undefined>,
): T[] {
  return logs.filter(
    (log) =>
      log.some(({ kind }) => kind === 'ended') && !replacedRoots.has(openingOf(log).parent?.rootId),
  );
}
