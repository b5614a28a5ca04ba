import type { LogEntry } from '../../log/entries.js';
import { parseEntries } from './entry-codec.js';
import type { Segment } from './log-cache.js';

// Rough sizes in V8's heap.
const OBJECT_BYTES = 48;
const VALUE_BYTES = 16;

/**
 * The segment with its entries parsed, for many replies to share. They are frozen, so that no reply
 * can change what the next one shows.
 */
export function withSharedEntries(segment: Segment): Segment {
  if (segment.shared) return segment;
  const entries: LogEntry[] = parseEntries(segment.json);
  let bytes = segment.json.length * 2;
  const unfrozen: object[] = [entries];
  for (let next; (next = unfrozen.pop());) {
    const values: unknown[] = Object.values(Object.freeze(next));
    bytes += OBJECT_BYTES + values.length * VALUE_BYTES;
    for (const value of values) if (typeof value === 'object' && value) unfrozen.push(value);
  }
  return { ...segment, shared: { entries, bytes } };
}
