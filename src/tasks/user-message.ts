import { randomUUID } from 'node:crypto';
import { compact } from '../protocol/json.js';
import type { Message, Part } from '../protocol/model.js';
import type { TaskRef } from '../log/entries.js';

/** A message that the app or an operator sends from inside the process. */
export function userMessage(parts: Part[], fields: Partial<Message> = {}): Message {
  return { messageId: randomUUID(), role: 'ROLE_USER', parts, ...compact(fields) };
}

/**
 * A copy of the message with this task's ids. It uses no spread, since in Node 20 the fields added
 * after one give each copy a hidden class of its own.
 */
export function inTask(message: Message, { id, contextId }: TaskRef): Message {
  return Object.assign({}, message, { taskId: id, contextId });
}
