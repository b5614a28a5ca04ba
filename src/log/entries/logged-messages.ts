import type { Caller } from '../../api/caller.js';
import type { Message } from '../../protocol/model.js';
import type { MessageReceipt } from '../../protocol/receipts.js';
import type { OpenedEntry } from '../entries.js';

/** A message, and who sent it. */
export interface SentMessage {
  message: Message;
  by: Caller;
}

/** A message that was sent to a working task. */
export interface LoggedMessage {
  message: Message;
  /**
   * An id that the message has both in the inbox and in the log. Its `messageId` would not do,
   * since that may repeat if `deduplicate` is off.
   */
  postedAs: string;
}

/**
 * A message to a working task, as it lies in the inbox. It has all the fields of its request,
 * because it starts a task of its own if this task completes without reading it.
 */
export interface PostedMessage
  extends LoggedMessage, Pick<OpenedEntry, 'extensions' | 'metadata' | 'acceptedOutputModes'> {
  by: Caller;
  /** The message was sent to an earlier task, which ended without reading it. */
  wasForwarded?: true;
}

/** A message that its task never read, and what was done with it when the task ended. */
export type UnreadMessage = LoggedMessage &
  Pick<MessageReceipt, 'state' | 'taskId' | 'code' | 'reason'>;
