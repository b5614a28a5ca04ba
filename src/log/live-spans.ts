import type { LogSpan, LoopedEntry } from './entries.js';

interface Span {
  after: number;
  upto: number;
  /** Who needs the whole span, and who needs only its last entry. */
  needers: Set<string>;
  lastNeeders: Set<string>;
}

/**
 * The parts of a log that a replay still needs, so that the finished rounds of a loop are not read.
 *
 * Each `looped` entry ends a span. An entry inside a loop is needed by that loop until its round
 * has ended, and any other entry is needed by the task for good. A span that nobody needs is left
 * out. For example, after round 3 of a loop that follows two steps, a replay reads the span with
 * those steps, the last `looped` entry, and whatever comes after it.
 */
export class LiveSpans {
  /** The number of the latest `looped` entry, or 0. */
  latest = 0;
  private readonly spans = new Set<Span>();
  private readonly byNeeder = new Map<string, Span[]>();
  private open = new Set<string>();

  /**
   * Notes who needs the entry that is being added: a loop by its name, the task as `''`, or a key
   * such as `@label:order`, which needs the entry that last set that label.
   */
  need(needer: string): void {
    this.open.add(needer);
  }

  /** Notes that none of the entries so far is needed under this name any longer. */
  release(needer: string): void {
    this.open.delete(needer);
    for (const span of this.byNeeder.get(needer) ?? []) {
      span.needers.delete(needer);
      span.lastNeeders.delete(needer);
      if (span.needers.size + span.lastNeeders.size === 0) this.spans.delete(span);
    }
    this.byNeeder.delete(needer);
  }

  /** Ends the open span with a `looped` entry, and says who needs that entry itself. */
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

  /** The needed spans, oldest first, with adjacent ones joined. The last one has no end. */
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
