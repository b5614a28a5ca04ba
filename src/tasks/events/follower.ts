import type { LoggedEvent } from '../../log/entries.js';

/** A reader that is this far behind is given nothing more, and catches up from the database. */
const MAX_PENDING_CHARS = 256 * 1024;

interface FollowerSource {
  eventsAfter(seq: number): Promise<LoggedEvent[]>;
  leave(follower: Follower): void;
}

/** One reader's place in a task's log. It gives every event once and in order, in bounded memory. */
export class Follower {
  private pending: LoggedEvent[] = [];
  private pendingChars = 0;
  private wake: (() => void) | undefined;
  private closed = false;
  private failure: Error | undefined;

  constructor(
    private cursor: number,
    /** The latest event that is known to be committed. */
    private latest: number,
    private readonly source: FollowerSource,
  ) {}

  /** The next events, once there are any, or `undefined` after `close`. */
  async next(): Promise<LoggedEvent[] | undefined> {
    while (!this.closed) {
      if (this.cursor >= this.latest) await this.change();
      if (this.closed || this.cursor >= this.latest) continue;
      const events = this.takePending() ?? (await this.source.eventsAfter(this.cursor));
      const last = events.at(-1);
      if (last) {
        this.cursor = last.seq;
        return events;
      }
      if (!this.closed) await this.change();
    }
    if (this.failure) throw this.failure;
    return undefined;
  }

  /** Takes consecutive events that have just been committed. */
  offer(events: LoggedEvent[]): void {
    const isWaiting = this.wake !== undefined;
    for (const event of events) {
      this.latest = Math.max(this.latest, event.seq);
      const hasRoom = isWaiting || this.pendingChars + event.size <= MAX_PENDING_CHARS;
      if (!hasRoom || event.seq !== (this.pending.at(-1)?.seq ?? this.cursor) + 1) continue;
      this.pending.push(event);
      this.pendingChars += event.size;
    }
    this.resume();
  }

  /** Stops following. If a failure is given, `next` throws it. */
  close(failure?: Error): void {
    if (this.closed) return;
    this.closed = true;
    this.failure = failure;
    this.source.leave(this);
    this.resume();
  }

  /** Resolves at the next offer, or at `close`. */
  private change(): Promise<void> {
    return new Promise((resolve) => (this.wake = resolve));
  }

  private takePending(): LoggedEvent[] | undefined {
    const events = this.pending.filter(({ seq }) => seq > this.cursor);
    this.pending = [];
    this.pendingChars = 0;
    return events.length > 0 ? events : undefined;
  }

  private resume(): void {
    this.wake?.();
    this.wake = undefined;
  }
}
