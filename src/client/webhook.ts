import { A2AError } from '../protocol/errors.js';
import { isJsonObject, parseJson, snakeCase } from '../protocol/json.js';
import type { StreamResponse } from '../protocol/model.js';
import { v03 } from '../protocol/v03/codec.js';
import { v1 } from '../protocol/v1/codec.js';

const TOKEN_HEADER = 'x-a2a-notification-token';
const V1_FIELDS = ['task', 'message', 'statusUpdate', 'artifactUpdate'];

/** A webhook's request. One from Express or Fastify fits as it is. */
export interface NotificationRequest {
  headers: Headers | Record<string, string | string[] | undefined>;
  /** Parsed JSON, its text, or its bytes. */
  body?: unknown;
}

/**
 * Checks a push notification's token in constant time, and decodes its body from either version.
 * Throws an `A2AError` whose `status` is the one to answer with: 401 or 400.
 *
 * @example
 * const { task } = readNotification(request, { token: process.env.WEBHOOK_TOKEN });
 */
export function readNotification(
  { headers, body }: NotificationRequest,
  { token }: { token: string },
): StreamResponse {
  if (!token) throw new TypeError('readNotification needs the "token" of the webhook config.');
  const entries = headers instanceof Headers ? [...headers] : Object.entries(headers);
  const sent = entries.find(([name]) => name.toLowerCase() === TOKEN_HEADER)?.[1];
  if (typeof sent !== 'string' || !matches(sent, token)) {
    throw new A2AError('UNAUTHENTICATED', 'The notification token is missing or wrong.');
  }

  const isBytes = ArrayBuffer.isView(body) || body instanceof ArrayBuffer;
  const text = isBytes ? new TextDecoder().decode(body as Uint8Array) : body;
  const json = typeof text === 'string' ? parseJson(text) : text;
  if (!isJsonObject(json)) {
    const hint = 'Make sure that the body parser also accepts application/a2a+json.';
    throw new A2AError('INVALID_REQUEST', `The notification is not a JSON object. ${hint}`);
  }
  const isV1 = V1_FIELDS.some((field) => field in json || snakeCase(field) in json);
  try {
    return (isV1 ? v1 : v03).decodeStreamResponse(json);
  } catch (cause) {
    if (!(cause instanceof A2AError)) throw cause;
    throw new A2AError('INVALID_REQUEST', cause.message, { cause });
  }
}

/** Takes a time that depends only on the length of what was sent. */
function matches(sent: string, token: string): boolean {
  let difference = sent.length ^ token.length;
  for (let index = 0; index < sent.length; index++) {
    difference |= sent.charCodeAt(index) ^ token.charCodeAt(index % token.length);
  }
  return difference === 0;
}
