import { statusOf, type LogEntry } from './entries.js';
import { messagesIn, receiptOf } from './messages.js';

// What the rest of the code needs to know of a single entry.

/** Whether the entry counts against `limits.outputBytes`. */
export function countsAsOutput({ kind }: LogEntry): boolean {
  return kind !== 'opened' && kind !== 'answered';
}

/** How much of `limits.outputBytes` a stored log has used. */
export function outputBytesOf(log: readonly LogEntry[]): number {
  if (log.length === 1) return 0;
  // The rounds before a loop's latest may have been left out.
  const counted = log.findLast((entry) => entry.kind === 'looped');
  const rest = counted ? log.slice(log.lastIndexOf(counted)) : log;
  return rest.reduce(
    (sum, entry) => sum + (entry.kind === 'artifact' ? (entry.mergedBytes ?? 0) : 0),
    (counted?.bytes ?? 0) + Buffer.byteLength(JSON.stringify(rest.filter(countsAsOutput))),
  );
}

/**
 * Whether a run may still write this entry after its task was canceled. An undo needs its step's
 * result, and tokens that were used must be counted.
 */
export function outlivesEnd({ kind }: LogEntry): boolean {
  return kind === 'step' || kind === 'used';
}

/** Whether a child's entry may change what its parent does. */
export function concernsParent(entry: LogEntry, streams = false): boolean {
  if (entry.kind === 'artifact') return streams;
  if (entry.kind === 'accepted' || entry.kind === 'unused') return true;
  return entry.kind !== 'progress' && entry.kind !== 'answered' && statusOf(entry) !== undefined;
}

const PROGRESS = new Set<LogEntry['kind']>(['step', 'resolved', 'raced', 'looped', 'undone']);

/** Whether the entry shows that a run got further than the last, which resets the count of crashes. */
export function isProgress({ kind }: LogEntry): boolean {
  return PROGRESS.has(kind);
}

export function delegates({ kind }: LogEntry): boolean {
  return kind === 'delegated';
}

interface Measure {
  counter: 'settled' | 'waits' | 'undos' | 'tokens' | 'messages';
  count: number;
  attributes: Record<string, string | undefined>;
}

const NOTHING: Measure[] = [];

/** What the entry adds to the metrics. */
export function measureOf(entry: LogEntry): Measure[] {
  switch (entry.kind) {
    case 'suspended':
    case 'paused':
    case 'ended':
      return [
        { counter: 'settled', count: 1, attributes: { 'a2a.task.state': entry.status.state } },
        ...measureOfMessages(entry),
      ];
    case 'resolved':
      return measureOfMessages(entry);
    case 'waiting':
      return [{ counter: 'waits', count: 1, attributes: { 'a2a.wait.kind': entry.wait.kind } }];
    case 'undone':
      return [
        {
          counter: 'undos',
          count: 1,
          attributes: { 'a2a.undo.state': entry.error ? 'failed' : 'done' },
        },
      ];
    case 'used':
      return (['input', 'output'] as const).map((type) => ({
        counter: 'tokens',
        count: entry.usage[`${type}Tokens`],
        attributes: { 'gen_ai.token.type': type, 'gen_ai.request.model': entry.usage.model },
      }));
    default:
      return NOTHING;
  }
}

function measureOfMessages(entry: LogEntry): Measure[] {
  return messagesIn(entry).map((logged) => ({
    counter: 'messages',
    count: 1,
    attributes: { 'a2a.message.state': receiptOf(logged).state },
  }));
}
