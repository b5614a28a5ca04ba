import { A2A_EXTENSIONS } from './extensions.js';
import { isJsonObject } from './json.js';
import type { JsonObject, Message } from './model.js';

/** A place in a task's output: after the artifact, question or notice with the id `after`. */
export interface Place {
  taskId: string;
  /** Absent before the first of them. */
  after?: string;
}

/** Where a history is cut: at a message, which was sent at this place if it did not open its task. */
export interface Cut extends Place {
  messageId: string;
}

/** What a chat page says of a message that it sends, in the message's metadata. */
export interface ChatNote {
  /** Its id on the page, if that differs. An edited message keeps its id there. */
  id?: string;
  /** The `metadata` that it has on the page. */
  metadata?: unknown;
  /** How far a task's output had come on the page when the user sent it. */
  at?: Place;
  /** That message and all that followed it are no longer part of the conversation. */
  replaces?: Cut;
  /** The ids of the messages just before it on the page that never reached the agent. */
  skips?: string[];
}

/** Something in a conversation. `key` is the id of a message or of an artifact. */
export interface Keyed {
  taskId: string;
  key: string;
}

/** A UUID of version 7, or the like one of version 8 that an encrypted task has. */
const TIME_ORDERED_ID = /^[\da-f]{8}-[\da-f]{4}-(7|8[\da-f]{3}-a)/;

/** Whether a task's id tells its age, as this package's ids do. */
export function isTimeOrdered(taskId: string): boolean {
  return TIME_ORDERED_ID.test(taskId);
}

/** The metadata that carries a note, or a request's or a task's part of the same extension. */
export function extensionMetadata(value: object): JsonObject {
  return { [A2A_EXTENSIONS.transcript]: value };
}

/** A message's note, if it has one. Any caller can write one, so fields of other types are left out. */
export function noteOf({ metadata }: Pick<Message, 'metadata'>): ChatNote | undefined {
  const note = metadata?.[A2A_EXTENSIONS.transcript];
  if (!isJsonObject(note)) return undefined;
  const replaced = placeIn(note.replaces);
  const messageId = replaced && textIn(note.replaces as JsonObject, 'messageId');
  return {
    id: textIn(note, 'id'),
    metadata: note.metadata,
    at: placeIn(note.at),
    replaces: replaced && messageId !== undefined ? { ...replaced, messageId } : undefined,
    skips: Array.isArray(note.skips) ? note.skips.map(String) : undefined,
  };
}

/** A message's metadata without its note's `at`, which moves on between two tries of one message. */
export function withoutPlace({ metadata }: Pick<Message, 'metadata'>): JsonObject | undefined {
  const note = metadata?.[A2A_EXTENSIONS.transcript];
  if (!isJsonObject(note)) return metadata;
  const { at: _at, ...rest } = note;
  return { ...metadata, ...extensionMetadata(rest) };
}

/** From a cancel's metadata: the length that each unfinished artifact's text has on the page. */
export function shownIn(metadata: JsonObject | undefined): Record<string, number> | undefined {
  const given = metadata?.[A2A_EXTENSIONS.transcript];
  if (!isJsonObject(given) || !isJsonObject(given.shown)) return undefined;
  const lengths = Object.entries(given.shown).filter(
    (entry): entry is [string, number] => Number.isInteger(entry[1]) && Number(entry[1]) >= 0,
  );
  return Object.fromEntries(lengths);
}

/**
 * How many of a conversation's items stand before a cut. The message may not be among them: its
 * task may have left it unread, been replaced already, or been deleted.
 */
export function countBefore(items: readonly Keyed[], { taskId, messageId, after }: Cut): number {
  const indexOf = (key: string | undefined): number =>
    items.findLastIndex((item) => item.taskId === taskId && item.key === key);
  const own = indexOf(messageId);
  if (own >= 0) return own;
  const first = items.findIndex((item) => item.taskId === taskId);
  if (first >= 0) return Math.max(first, indexOf(after)) + 1;
  const later = isTimeOrdered(taskId) ? items.findIndex((item) => item.taskId > taskId) : -1;
  return later < 0 ? items.length : later;
}

function placeIn(value: unknown): Place | undefined {
  if (!isJsonObject(value) || typeof value.taskId !== 'string') return undefined;
  return { taskId: value.taskId, after: textIn(value, 'after') };
}

function textIn(object: JsonObject, name: string): string | undefined {
  const value = object[name];
  return typeof value === 'string' ? value : undefined;
}
