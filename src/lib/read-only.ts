import { A2AError } from '../protocol/errors.js';

/** What a replica with `readOnly` answers to anything that would write, run or send. */
export function readOnlyRefusal(cause?: unknown): A2AError {
  const message = 'This replica is read-only (readOnly): it writes, runs and sends nothing.';
  return new A2AError('UNSUPPORTED_OPERATION', message, { cause });
}
