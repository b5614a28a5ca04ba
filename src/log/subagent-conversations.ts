import { openingOf, type ConversedEntry, type LogEntry } from './entries.js';

type Log = readonly LogEntry[];

/**
 * The remote agent's `contextId` in which a kept conversation can continue. `logs` are those of our
 * earlier tasks, oldest first, and `replaced` are those among them that an edit has replaced.
 *
 * There is none if the conversation's last delegation did not end, since the agent might take a new
 * message for the answer to a question that is still open. There is none either if a replaced task
 * has used that context, since another server cannot be made to forget what it was told.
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
 * Which of the earlier children in its context a child is told about: those that have ended, and
 * that no edit has replaced. A model that saw the request of an unfinished one, with no reply,
 * might carry that request out a second time.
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
