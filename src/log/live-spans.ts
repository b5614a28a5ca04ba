import type { LogSpan, LoopedEntry } from './entries.js';

interface Span {
  after: number;
  upto: number;
  /** Who needs the entries before its last, and who needs only that one. */
  needers: Set<string>;
  lastNeeders: Set<string>;
}

/**
 * The parts of a log that a replay still needs, so that the finished rounds of a loop are not read.
 *
 * Each `looped` entry ends a span. An entry is needed by its loop, until that loop's next round has
 * ended, or else by the task for good. A span that nobody needs is left out. After round 3 of a loop
 * that follows two steps, a replay reads the span with those steps, the last `looped` entry, and
 * whatever comes after it.
 */
export class LiveSpans {
  /** The number of the latest `looped` entry, or 0. */
  latest = 0;
  private readonly spans = new Set<Span>();
  private readonly byNeeder = new Map<string, Span[]>();
  private open = new Set<string>();

  /** The entry that is being added is needed by this loop or the like, or with `''` for good. */
  need(needer: string): void {
    this.open.add(needer);
  }

  /** No entry so far is needed by it any longer. */
  release(needer: string): void {
    this.open.delete(needer);
    for (const span of this.byNeeder.get(needer) ?? []) {
      span.needers.delete(needer);
      span.lastNeeders.delete(needer);
      if (span.needers.size + span.lastNeeders.size === 0) this.spans.delete(span);
    }
    this.byNeeder.delete(needer);
  }

  /** Ends the open span with this entry, which those need. */
  close({ after, seq }: LoopedEntry, needers: string[]): void {
    const span = { after, upto: seq, needers: this.open, lastNeeders: new Set(needers) };
    this.spans.add(span);
    for (const needer of [...span.needers, ...needers]) {
      const spans = this.byNeeder.get(needer);
      if (spans) spans.push(span);
      else this.byNeeder.set(needer, [span]);
    }
    this.open = new Set();
    this.latest = seq;
  }

  /** Oldest first, with neighbours joined. The last one has no end. */
  list(): LogSpan[] {
    const list: LogSpan[] = [];
    for (const { after, upto, needers } of this.spans) {
      const from = needers.size > 0 ? after : upto - 1;
      const previous = list.at(-1);
      if (previous?.[1] === from) previous[1] = upto;
      else list.push([from, upto]);
    }
    list.at(-1)?.pop();
    return list;
  }
}
