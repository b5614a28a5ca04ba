import type { Limits } from '../api/options.js';
import { asJson } from '../lib/stored-value.js';
import { A2AError } from '../protocol/errors.js';
import { invalidParams } from '../protocol/validation/read-dto.js';

// The refusals that signals, messages and votes share.

/** The JSON text of data that is to be posted to a task. Throws a 400 about `subject` if it has none. */
export function jsonTextOf(subject: string, data: unknown): string {
  let json: string | undefined;
  try {
    json = JSON.stringify(asJson(data, 'it'));
  } catch (error) {
    throw invalidParams(subject, `must be JSON (${(error as Error).message.replace(/\.$/, '')})`);
  }
  if (json === undefined) throw invalidParams(subject, `must be JSON, and is a ${typeof data}`);
  return json;
}

/** The error for a post that has no room in its task's inbox. `subject` names the posts that fill it. */
export function inboxFull(
  subject: string,
  why: 'too many' | 'too large',
  { signals, signalBytes }: Required<Limits>,
): A2AError {
  const limit =
    why === 'too many'
      ? `${signals} (limits.signals)`
      : `${signalBytes} bytes (limits.signalBytes)`;
  return new A2AError('TOO_MANY_REQUESTS', `${subject} would pass the limit of ${limit}.`);
}
