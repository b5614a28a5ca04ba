import { A2AError, ERROR_KINDS, type A2AErrorReason } from './errors.js';
import { isJsonObject } from './json.js';
import type { JsonObject, Message, Part } from './model.js';

/** What has become of a message that a working task acknowledged. */
export interface MessageReceipt {
  messageId: string;
  /**
   * `unread` until the skill has `read` it. If the task ends first, the message is `forwarded` to
   * a new task, `refused` as the start of one, or `dropped`.
   */
  state: 'unread' | 'read' | 'forwarded' | 'refused' | 'dropped';
  /** The message itself, unless it is in the task's `history`, was forwarded, or no history was asked for. */
  message?: Message;
  /** In a task: its newest artifact when the message was read, and the length of that one's text then. */
  after?: { artifactId: string; textLength: number };
  /** The task that it was forwarded to. */
  taskId?: string;
  /** Why it was refused: the `reason` of an `A2AError`, such as `INVALID_PARAMS`. */
  code?: string;
  /** The same in words. */
  reason?: string;
}

/** Marks the part of a task's last status that says what became of its unread messages. */
export const UNREAD_NOTICE = 'unread-messages';

/**
 * The receipts in a task or in a status update, oldest first.
 *
 * @example
 * const unread = receiptsOf(task).filter(({ state }) => state === 'unread');
 */
export function receiptsOf({ metadata }: { metadata?: JsonObject }): MessageReceipt[] {
  const listed: unknown[] = Array.isArray(metadata?.messages) ? metadata.messages : [];
  return listed.filter(isReceipt);
}

/** The receipt for the message with this id, if there is one. */
export function receiptFor(
  holder: { metadata?: JsonObject },
  messageId: string,
): MessageReceipt | undefined {
  return receiptsOf(holder).findLast((receipt) => receipt.messageId === messageId);
}

/**
 * The id of the task that a message was forwarded to, if it was. For one that was refused it throws
 * what its sender would have got had no task been at work.
 */
export function taskAfter(receipt: MessageReceipt | undefined): string | undefined {
  if (receipt?.state !== 'refused') return receipt?.taskId;
  const { code = '', reason = 'The message could not start a task.' } = receipt;
  const known = Object.hasOwn(ERROR_KINDS, code) ? (code as A2AErrorReason) : 'INTERNAL_ERROR';
  // The error never has a status that clients retry, since the same message would only get the same
  // receipt.
  const [, status] = ERROR_KINDS[known];
  throw new A2AError(known, reason, { status: status < 429 ? status : 400 });
}

/** Whether a part tells of unread messages, and so is nothing that the agent said. */
export function isNotice({ metadata }: Part): boolean {
  return metadata?.notice === UNREAD_NOTICE;
}

function isReceipt(value: unknown): value is MessageReceipt {
  return (
    isJsonObject(value) && typeof value.messageId === 'string' && typeof value.state === 'string'
  );
}
