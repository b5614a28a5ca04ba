import { statusOf, type BlockedEntry, type LogEntry } from '../log/entries.js';
import { A2AError } from '../protocol/errors.js';

/** The entry that blocks the task, if no other status has followed it. */
export function blockOf(log: readonly LogEntry[]): BlockedEntry | undefined {
  const latest = log.findLast(statusOf);
  return latest?.kind === 'blocked' ? latest : undefined;
}

/**
 * Tells an operator or the app that an answer was stored, and neither taken nor refused. It holds
 * the reason for the block, so callers must not see it.
 */
export class UncheckedAnswerError extends A2AError {
  constructor({ code, message }: BlockedEntry) {
    super(
      'UNSUPPORTED_OPERATION',
      `The answer is stored, but the task is blocked and has not checked it (${code}). ${message}`,
    );
  }
}
