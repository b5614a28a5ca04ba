import { compact, isJsonObject } from '../../protocol/json.js';
import type { Message, Part } from '../../protocol/model.js';
import type { RemoteCallOptions, RemoteHandle, RemoteInput } from './types.js';

const CONTENTS = ['text', 'raw', 'url', 'data'];
const PART_FIELDS = [...CONTENTS, 'filename', 'mediaType', 'metadata'];

/** The message that starts a task. */
export function openingMessage(input: RemoteInput, options: RemoteCallOptions): Message {
  const contextId = options.contextId ?? options.handle?.contextId;
  return compact({ ...messageOf(inputParts(input), options), contextId });
}

/** The message that answers the handle's question. */
export function answerMessage(
  answer: unknown,
  { taskId, contextId, suspensionId }: RemoteHandle,
  options: RemoteCallOptions,
): Message {
  const metadata = suspensionId ? { ...options.metadata, suspensionId } : options.metadata;
  const message = messageOf(answerParts(answer), { ...options, metadata });
  return compact({ ...message, taskId, contextId: contextId || undefined });
}

/** A message for a working task, marked so that it answers no question that is shown meanwhile. */
export function steeringMessage(
  input: RemoteInput,
  { taskId, contextId }: RemoteHandle,
  options: RemoteCallOptions,
): Message {
  const metadata = { ...options.metadata, steer: true };
  const message = messageOf(inputParts(input), { ...options, metadata });
  return compact({ ...message, taskId, contextId: contextId || undefined });
}

function messageOf(parts: Part[], { messageId, metadata }: RemoteCallOptions): Message {
  return { messageId: messageId ?? crypto.randomUUID(), role: 'ROLE_USER', parts, metadata };
}

export function inputParts(input: RemoteInput): Part[] {
  if (typeof input === 'string') return [{ text: input }];
  if (isJsonObject(input)) return [{ data: input }];
  if (isListOf(input, hasContent)) return input;
  throw new TypeError(
    'The input must be a string, an object, or parts such as [{ data: [1, 2] }].',
  );
}

/** An answer may be any JSON, so a list counts as parts only if its items are nothing else. */
function answerParts(answer: unknown): Part[] {
  if (typeof answer === 'string') return [{ text: answer }];
  return isListOf(answer, isOnlyPart) ? answer : [{ data: answer }];
}

function isListOf(value: unknown, isPart: (item: object) => boolean): value is Part[] {
  return (
    Array.isArray(value) && value.length > 0 && value.every((i) => isJsonObject(i) && isPart(i))
  );
}

function hasContent(item: object): boolean {
  return CONTENTS.some((content) => content in item);
}

function isOnlyPart(item: object): boolean {
  const fields = Object.entries(compact(item));
  return (
    fields.filter(([name]) => CONTENTS.includes(name)).length === 1 &&
    fields.every(([name, value]) =>
      name === 'kind'
        ? value === 'text' || value === 'data'
        : PART_FIELDS.includes(name) &&
          (name === 'data' || name === 'metadata' || typeof value === 'string'),
    )
  );
}
