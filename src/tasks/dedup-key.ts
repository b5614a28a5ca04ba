import { derivedId } from '../lib/ids.js';
import { withoutPlace } from '../protocol/chat-note.js';
import { isJsonObject } from '../protocol/json.js';
import type { Message } from '../protocol/model.js';
import type { SendMessageRequest } from '../protocol/operations.js';
import type { Owner } from '../store/task/task-row.js';

/**
 * What makes two sends the same. It is stored, so its inputs and their order are part of the format.
 * `content` is left out for credentials, which a hash would open to guessing.
 */
export function dedupKeyOf(
  { agent, owner }: Pick<Owner, 'agent' | 'owner'>,
  { messageId, taskId, contextId }: Message,
  content?: unknown,
): string {
  return derivedId(agent, owner, messageId, taskId, contextId, canonical(content));
}

/** The key of a message that makes a task. */
export function sendKeyOf(
  owner: Pick<Owner, 'agent' | 'owner'>,
  { message, metadata }: SendMessageRequest,
): string {
  return dedupKeyOf(owner, message, [message.parts, withoutPlace(message), metadata?.skillId]);
}

/** A form of JSON that does not depend on the order of its keys. */
function canonical(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(canonical);
  if (!isJsonObject(value)) return value;
  const keys = Object.keys(value).filter((key) => value[key] !== undefined);
  return { keys: keys.sort(), values: keys.map((key) => canonical(value[key])) };
}
