import type { Label } from '../lib/labels.js';
import type { LogEntry } from './entries.js';

/** The labels that these entries set, in order. Of two with the same key, the later stands. */
export function labelsIn(entries: readonly LogEntry[]): Label[] {
  return entries.flatMap((entry) =>
    entry.kind === 'opened' || entry.kind === 'labeled' ? (entry.labels ?? []) : [],
  );
}
