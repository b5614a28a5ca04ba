import { randomUUID } from 'node:crypto';
import { compact } from '../protocol/json.js';
import type { Message, Part } from '../protocol/model.js';

/** A message that the app or an operator sends from inside the process. */
export function userMessage(parts: Part[], fields: Partial<Message> = {}): Message {
  return { messageId: randomUUID(), role: 'ROLE_USER', parts, ...compact(fields) };
}
