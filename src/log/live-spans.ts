import type { LogSpan, LoopedEntry } from './entries.js';

/** The task itself as a dependent. It needs an entry for good. */
export const TASK = '';

/** `run.lastMessage` as a dependent. It needs the entry with the latest answer. */
export const LAST_ANSWER = '@said';

interface Span {
  after: number;
  upto: number;
  /** Who needs the whole span, and who needs only its last entry. */
  dependents: Set<string>;
  lastEntryDependents: Set<string>;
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
  private readonly byDependent = new Map<string, Span[]>();
  private open = new Set<string>();

  /**
   * Notes who needs the entry that is being added: a loop by its name, `TASK`, or a key
   * such as `@label:order`, which needs the entry that last set that label.
   */
  need(dependent: string): void {
    this.open.add(dependent);
  }

  /** Notes that none of the entries so far is needed under this name any longer. */
  release(dependent: string): void {
    this.open.delete(dependent);
    for (const span of this.byDependent.get(dependent) ?? []) {
      span.dependents.delete(dependent);
      span.lastEntryDependents.delete(dependent);
      if (span.dependents.size + span.lastEntryDependents.size === 0) this.spans.delete(span);
    }
    this.byDependent.delete(dependent);
  }

  /** Ends the open span with a `looped` entry, and says who needs that entry itself. */
  close({ after, seq }: LoopedEntry, dependents: string[]): void {
    const span = {
      after,
      upto: seq,
      dependents: this.open,
      lastEntryDependents: new Set(dependents),
    };
    this.spans.add(span);
    for (const dependent of [...span.dependents, ...dependents]) {
      const spans = this.byDependent.get(dependent);
      if (spans) spans.push(span);
      else this.byDependent.set(dependent, [span]);
    }
    this.open = new Set();
    this.latest = seq;
  }

  /** The needed spans, oldest first, with adjacent ones joined. The last one has no end. */
  list(): LogSpan[] {
    const list: LogSpan[] = [];
    for (const { after, upto, dependents } of this.spans) {
      const from = dependents.size > 0 ? after : upto - 1;
      const previous = list.at(-1);
      if (previous?.[1] === from) previous[1] = upto;
      else list.push([from, upto]);
    }
    list.at(-1)?.pop();
    return list;
  }
}
