import { extensionMetadata, noteOf } from '../protocol/chat-note.js';
import type { Message, TaskStatus } from '../protocol/model.js';
import { UNREAD_NOTICE, type MessageReceipt } from '../protocol/receipts.js';
import { statusOf, type EndedEntry, type LogEntry, type LoggedMessage } from './entries.js';
import type { TaskRef, UnreadMessage } from './entries.js';
import { statusSaying } from './status.js';

// Messages to a working task. A message stays in the inbox until one entry takes it into the log:
// the entry of the wait that reads it, or else the entry of the task's end.

export const MESSAGE_TOPIC = 'message';

/**
 * How many unread messages the text of a task's last status describes. Its metadata lists them all.
 */
const NAMED = 5;
const NONE: readonly LoggedMessage[] = [];

/** The messages that the skill read with this entry. */
export function messagesReadIn(entry: LogEntry): readonly LoggedMessage[] {
  return (entry.kind === 'resolved' && entry.messages) || NONE;
}

/** The messages that this entry took from the inbox, read or not. */
export function messagesIn(entry: LogEntry): readonly (LoggedMessage | UnreadMessage)[] {
  return (entry.kind === 'ended' && entry.unread) || messagesReadIn(entry);
}

export function receiptOf(logged: LoggedMessage | UnreadMessage): MessageReceipt {
  const { message, postedAs: _postedAs, ...fate } = logged;
  const receipt: MessageReceipt = { messageId: message.messageId, state: 'read', ...fate };
  return receipt.state === 'forwarded' ? receipt : { ...receipt, message };
}

/**
 * What a task keeps of a message that it forwards: its ids, and its place in a chat. The content is
 * stored only in the task that it goes to, so erasing that task erases it.
 */
export function placeholderOf(message: Message): Message {
  const { messageId, role, taskId, contextId } = message;
  const note = noteOf(message);
  const metadata = note && extensionMetadata({ ...note, metadata: undefined });
  return { messageId, role, taskId, contextId, parts: [], metadata };
}

export function unreadReceiptOf({ message }: LoggedMessage): MessageReceipt {
  return { messageId: message.messageId, state: 'unread', message };
}

export function withoutMessage({ message: _message, ...receipt }: MessageReceipt): MessageReceipt {
  return receipt;
}

/** A task's end, with what became of the messages that it never read. */
export function endedWith(task: TaskRef, ended: EndedEntry, unread: UnreadMessage[]): EndedEntry {
  const { state, timestamp, message: said } = ended.status;
  // Clients join the texts of a message's parts with nothing between them.
  const text = `${said ? '\n' : ''}${sentencesFor(unread).join(' ')}`;
  const notice = { text, metadata: { notice: UNREAD_NOTICE } };
  const { message } = statusSaying(task, state, ...(said?.parts ?? []), notice);
  const metadata = { ...said?.metadata, messages: unread.map(receiptOf).map(withoutMessage) };
  const status: TaskStatus = { state, message: { ...(message as Message), metadata }, timestamp };
  return { ...ended, status, unread };
}

/**
 * A failed task keeps its unread messages in the inbox, for a retry. The user did send them, so a
 * conversation must show them. This gives the log with those messages at its end, as if dropped.
 */
export function withKeptMessages(log: LogEntry[], kept: LoggedMessage[] = []): LogEntry[] {
  const last = kept.length > 0 ? log.findLast(statusOf) : undefined;
  if (last?.kind !== 'ended') return log;
  const unread = kept.map(({ message, postedAs }): UnreadMessage => ({
    message,
    postedAs,
    state: 'dropped',
  }));
  return log.with(log.lastIndexOf(last), { ...last, unread });
}

function sentencesFor(unread: UnreadMessage[]): string[] {
  const isOne = unread.length === 1;
  const opening = isOne
    ? 'The task ended before it read the last message.'
    : `The task ended before it read the last ${unread.length} messages.`;
  if (unread[0]?.state === 'dropped')
    return [opening, isOne ? 'It was dropped.' : 'They were dropped.'];
  const fates = unread.slice(0, NAMED).map(({ message, state, taskId, reason }) => {
    const subject = isOne ? 'It' : `The message "${message.messageId}"`;
    return state === 'forwarded'
      ? `${subject} went to the new task ${taskId}.`
      : `${subject} could not start a task: ${reason}`;
  });
  const more = unread.length > NAMED ? ['The others are in the metadata of this status.'] : [];
  return [opening, ...fates, ...more];
}
