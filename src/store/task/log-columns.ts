import type { LogEntry, PostedMessage } from '../../log/entries.js';
import { MESSAGE_TOPIC } from '../../log/messages.js';
import type { EntryCodec } from './entry-codec.js';

/** How much of a log to read: all of it, what callers see, or that without the artifacts. */
export type LogView = 'whole' | 'visible' | 'messages';

export const HIDDEN_KINDS: Record<LogView, LogEntry['kind'][]> = {
  whole: [],
  visible: ['step', 'looped'],
  messages: ['step', 'looped', 'artifact'],
};

/** What else to leave out of a log. Such a log is only fit to be shown. */
interface LogCuts {
  /**
   * Only the last so many messages of the history are needed. The entries of earlier ones may come
   * with only their status.
   */
  historyLength?: number;
  /** Large files lack their bytes. */
  withoutFiles?: boolean;
}

/** What `logOf` and `unreadOf` give. */
export interface LogColumns {
  log: string;
  unread: string[] | null;
}

const LIST_BYTES = 16 * 1024 * 1024;
const MAX_INTEGER = 2 ** 31 - 1;

/** The log of the task at the alias `t`, as `EntryCodec` reads it, with streamed chunks merged. */
export function logOf(schema: string, view: LogView, cuts: LogCuts = {}): string {
  return `${schema}.read_log(t.id, 0, t.seq, ${hiddenIn(view)}, ${shownFrom(schema, cuts)},
    ${cuts.withoutFiles === true})`;
}

/**
 * As `logOf`, for each task of a list in this order. Once the logs so far have reached
 * `LIST_BYTES`, it is null for the rest.
 */
export function listedLogOf(
  schema: string,
  view: LogView,
  order: string,
  cuts: LogCuts = {},
): string {
  const size = `(SELECT sum(octet_length(e.body)) FROM ${schema}.event e
    WHERE e.task_id = t.id AND e.seq <= t.seq AND e.kind <> ALL(${hiddenIn(view)})
      AND (e.kind = 'artifact' OR e.head IS NULL OR e.seq >= (SELECT ${shownFrom(schema, cuts)})))`;
  const before = `sum(${size}) OVER (${order} ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)`;
  return `CASE WHEN coalesce(${before}, 0) < ${LIST_BYTES} THEN ${logOf(schema, view, cuts)} END`;
}

/** The bodies of the caller's messages in the inbox of the task at the alias `t`, or null. */
export function unreadOf(schema: string): string {
  return `(SELECT array_agg(i.body ORDER BY i.id) FROM ${schema}.inbox i
    WHERE i.task_id = t.id AND NOT i.is_taken AND i.topic = '${MESSAGE_TOPIC}')`;
}

export async function parseLog<Row extends LogColumns & { id: string }>(
  codec: EntryCodec,
  row: Row,
): Promise<Omit<Row, keyof LogColumns> & { log: LogEntry[]; unread?: PostedMessage[] }> {
  return {
    ...row,
    log: await codec.logOf(row.id, row.log),
    unread: codec.unreadOf(row.id, row.unread),
  };
}

/** A history's length as the database takes it. With none, no message is left out. */
export function historyLimit(length: number | undefined): number | undefined {
  return Number.isInteger(length) ? Math.min(length as number, MAX_INTEGER) : undefined;
}

function hiddenIn(view: LogView): string {
  return `'{${HIDDEN_KINDS[view].join()}}'`;
}

function shownFrom(schema: string, { historyLength }: LogCuts): string {
  const limit = historyLimit(historyLength);
  return limit === undefined ? '0' : `${schema}.first_shown(t.id, t.seq, ${limit})`;
}
