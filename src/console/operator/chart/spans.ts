import type { EventView } from '../../../admin/replies.js';
import { isBookkeeping } from '../parts/names.js';

export type SpanKind = 'step' | 'failed' | 'wait' | 'stopped' | 'queue';

/** A stretch of a task's time, in milliseconds. */
export interface Span {
  /** What its row calls it, such as "Step" or "Blocked". For a wait it is the wait's kind. */
  what: string;
  /** The name of the step or the wait. */
  name?: string;
  kind: SpanKind;
  from: number;
  to: number;
  /** It has not ended, and `to` is now. */
  isOpen?: boolean;
}

/** These come from inside a step or beside it, and so do not say when the next step began. */
const DURING_STEPS = new Set([
  'artifact',
  'progress',
  'used',
  'labeled',
  'conversed',
  'began',
  'passed',
  'late',
]);

/** The key of the span in which the task as a whole is queued, blocked or failed. No call has an empty name. */
const WHOLE = '';

/**
 * Where a task's time went, by its log. A step's start is not logged, so it is taken to be the event
 * before its end. Steps that ran side by side therefore look as if they had run in turn.
 */
export function spansOf(events: EventView[], now: number): Span[] {
  const log = new SpanLog();
  for (const event of events) log.add(event);
  return log.finish(now);
}

class SpanLog {
  private readonly spans: Span[] = [];
  /** The spans that have not ended, by the names of their calls. */
  private readonly open = new Map<string, Span>();
  /** When each step that is known to be unfinished began its try. */
  private readonly tries = new Map<string, number>();
  /** The time of the latest event after which a step may have begun. */
  private mark = 0;
  private hasEnded = false;

  add(event: EventView): void {
    const at = Math.max(Date.parse(event.at), this.mark);
    if (!isBookkeeping(event)) this.read(event, at);
    if (!DURING_STEPS.has(event.kind)) this.mark = at;
  }

  finish(now: number): Span[] {
    if (this.hasEnded) return this.spans;
    const to = Math.max(now, this.mark);
    if (this.open.size === 0 && this.spans.length > 0) {
      this.spans.push({ what: 'Working', kind: 'step', from: this.mark, to, isOpen: true });
    }
    return [
      ...this.spans,
      ...[...this.open.values()].map((span) => ({ ...span, to, isOpen: true })),
    ];
  }

  private read(event: EventView, at: number): void {
    const { kind, name = '', wait } = event;
    switch (kind) {
      case 'opened':
      case 'interrupted':
      case 'retried':
        this.hasEnded = false;
        return this.begin(WHOLE, { what: 'In the queue', kind: 'queue' }, at);
      case 'blocked':
        this.leaveQueue(this.mark);
        return this.begin(WHOLE, { what: 'Blocked', kind: 'stopped' }, at);
      case 'unblocked':
        return this.end(WHOLE, at);
      case 'claimed':
        return this.leaveQueue(at);
      case 'ended':
        if (event.state !== 'TASK_STATE_CANCELED') this.leaveQueue(this.mark);
        for (const key of this.open.keys()) this.end(key, at);
        this.hasEnded = true;
        // The time after a failure is drawn only if a retry ends it.
        return this.begin(WHOLE, { what: 'Failed, until retried', kind: 'stopped' }, at);
      case 'waiting':
      case 'suspended':
        this.leaveQueue(this.mark);
        return this.begin(name, { what: wait?.kind ?? 'question', name, kind: 'wait' }, at);
      case 'answered':
      case 'resolved':
      case 'withdrawn':
      case 'expired':
        return this.end(name, at);
      case 'began':
        if (!this.tries.has(name)) this.tries.set(name, this.mark);
        return;
      case 'step':
      case 'tried':
      case 'undone':
        return this.step(event, at);
      default:
    }
  }

  /** A task that a server ran at once has no `claimed`, and spent no time in the queue. */
  private leaveQueue(at: number): void {
    if (this.open.get(WHOLE)?.kind === 'queue') this.end(WHOLE, at);
  }

  private step({ kind, name = '', error, wait }: EventView, at: number): void {
    this.leaveQueue(this.mark);
    const from = Math.min(
      Math.max(this.tries.get(name) ?? this.mark, this.open.get(name)?.to ?? 0),
      at,
    );
    this.end(name, from);
    this.tries.delete(name);
    const what = kind === 'undone' ? 'Undo of' : 'Step';
    this.spans.push({ what, name, kind: error ? 'failed' : 'step', from, to: at });
    // Until it is ended, the wait for the next try has the time of that try as its `to`.
    if (wait?.until)
      this.open.set(name, { what, name, kind: 'wait', from: at, to: Date.parse(wait.until) });
  }

  private begin(key: string, span: Omit<Span, 'from' | 'to'>, at: number): void {
    this.end(key, at);
    this.open.set(key, { ...span, from: at, to: at });
  }

  private end(key: string, at: number): void {
    const span = this.open.get(key);
    this.open.delete(key);
    if (span && (key !== WHOLE || at > span.from)) this.spans.push({ ...span, to: at });
  }
}
