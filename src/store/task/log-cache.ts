import { getHeapStatistics } from 'node:v8';
import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import type { LogEntry } from '../../log/entries.js';

/** A smaller log is as quickly read again. */
export const CACHED_FROM_BYTES = 4096;

/** The view that has every entry, and so serves all the others. */
const WHOLE = 'whole';

const MAX_BYTES = Math.floor(Math.min(getHeapStatistics().heap_size_limit / 16, 128 * 1024 * 1024));
const SEGMENT_OVERHEAD_BYTES = 128;

/** The entries that one read gave. They stay text, so that no skill or reply can change them. */
export interface Segment {
  /** The number of the event that it reaches. */
  seq: number;
  /**
   * The time of that event, by which the database checks that it still has the same one. A task's
   * first event needs none.
   */
  stamp: string | null;
  /** JSON values between commas. */
  json: string;
  /** The same entries, parsed and frozen, with their size in memory. No skill is given these. */
  shared?: { entries: readonly LogEntry[]; bytes: number };
}

/**
 * The beginnings of the logs that this replica has lately read, bounded in bytes. A log only grows,
 * so they are never out of date. They say nothing of who may read a task, or of whether it still
 * exists: each read asks the database that, along with what is new.
 */
@Injectable()
export class LogCache {
  private readonly logs = new LRUCache<string, readonly Segment[]>({
    maxSize: MAX_BYTES,
    sizeCalculation: (segments) => segments.reduce((sum, one) => sum + sizeOf(one), 0),
  });

  /** The longest cached beginning of this view of a log, up to the event `upto`. */
  known(id: string, view: string, upto = Infinity): readonly Segment[] {
    const within = (name: string): Segment[] =>
      this.logs.get(keyOf(id, name))?.filter(({ seq }) => seq <= upto) ?? [];
    const [own, whole] = [within(view), view === WHOLE ? [] : within(WHOLE)];
    return reachOf(whole) > reachOf(own) ? whole : own;
  }

  /** Caches the segments of a log. They must have been committed. */
  keep(id: string, view: string, segments: readonly Segment[]): void {
    const key = keyOf(id, view);
    if (reachOf(segments) > reachOf(this.logs.peek(key))) this.logs.set(key, segments);
  }

  /** Keeps a large opening as it is written, so that this replica need never read it back. */
  keepOpening(id: string, json: string): void {
    if (json.length >= CACHED_FROM_BYTES) this.keep(id, WHOLE, [{ seq: 1, stamp: null, json }]);
  }

  /** The ids of the tasks of which anything is kept. */
  ids(): string[] {
    return [...new Set([...this.logs.keys()].map(idOf))];
  }

  /** Drops every view of these tasks. */
  drop(ids: ReadonlySet<string>): void {
    const keys = [...this.logs.keys()].filter((key) => ids.has(idOf(key)));
    for (const key of keys) this.logs.delete(key);
  }

  forget(id: string, view: string): void {
    for (const name of [view, WHOLE]) this.logs.delete(keyOf(id, name));
  }
}

function sizeOf({ json, shared }: Segment): number {
  return json.length * 2 + (shared?.bytes ?? 0) + SEGMENT_OVERHEAD_BYTES;
}

function keyOf(id: string, view: string): string {
  return `${id.toLowerCase()} ${view}`;
}

function idOf(key: string): string {
  return key.slice(0, key.indexOf(' '));
}

function reachOf(segments: readonly Segment[] | undefined): number {
  return segments?.at(-1)?.seq ?? 0;
}
