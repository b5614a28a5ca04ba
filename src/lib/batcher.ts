import { setImmediate as nextTurn } from 'node:timers/promises';
import { inCleanContext } from './clean-context.js';

interface Queued<Item, Result> {
  item: Item;
  resolve(result: Result): void;
  reject(error: unknown): void;
}

interface BatcherOptions<Item> {
  /** An item's share of a batch. A batch takes no more items once its sum reaches 1. */
  weight(item: Item): number;
  /** Whether an error says nothing about the items, so that trying each alone is pointless. */
  failsAll(error: unknown): boolean;
  /** A batch does not wait for the one before it. */
  overlapping?: boolean;
}

/** A batch that takes this long may be on a silent connection, or behind a lock. */
const STALL_MS = 500;

/**
 * The most batches in flight. If this many stall, the fault is not one connection's, and more would
 * only fill the pool.
 */
const MAX_IN_FLIGHT = 3;

/** A statement's fixed cost is about that of this many items, so a smaller batch is wasteful. */
const FULL_ENOUGH = 8;

/** A run that is given one commit takes up to this many turns of the event loop to write again. */
const GATHER_TURNS = 4;

/**
 * Sends items one batch at a time. What piles up while a batch is in flight goes in the next, with
 * no timer. When a batch fails each item is tried alone, so that one bad item fails only itself.
 *
 * A batch that stalls is overtaken by later ones. So if one item must follow another, add it only
 * once the other has its result.
 */
export class Batcher<Item, Result> {
  private readonly queue: Queued<Item, Result>[] = [];
  private isScheduled = false;
  private inFlight = 0;
  /** The batch that the queue waits for, until it ends or stalls. */
  private leader: Queued<Item, Result>[] | undefined;

  constructor(
    /** Must be atomic, and give one result for each item, in order. */
    private readonly send: (items: Item[]) => Promise<Result[]>,
    private readonly options: BatcherOptions<Item>,
  ) {}

  add(item: Item): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.queue.push({ item, resolve, reject });
      this.flushSoon();
    });
  }

  private flushSoon(): void {
    if (this.isScheduled || this.leader || this.queue.length === 0) return;
    if (this.inFlight >= MAX_IN_FLIGHT) return;
    this.isScheduled = true;
    // A batch is many callers' work, and belongs in the trace and the log of none of them.
    inCleanContext(() => setImmediate(this.gather, 1));
  }

  /**
   * Lets a small batch wait a few turns of the event loop for the work that is under way. With
   * nothing under way, those turns take microseconds.
   */
  private readonly gather = (turns: number): void => {
    if (turns < GATHER_TURNS && this.queue.length < FULL_ENOUGH) {
      setImmediate(this.gather, turns + 1);
      return;
    }
    this.isScheduled = false;
    this.sendNext();
  };

  private sendNext(): void {
    const batch = this.takeBatch();
    if (batch.length === 0) return;
    void (this.options.overlapping ? this.flush(batch) : this.lead(batch));
    this.flushSoon();
  }

  private async lead(batch: Queued<Item, Result>[]): Promise<void> {
    const stepAside = (): void => {
      if (this.leader === batch) this.leader = undefined;
      this.flushSoon();
    };
    this.leader = batch;
    this.inFlight++;
    const stall = setTimeout(stepAside, STALL_MS);
    await this.flush(batch);
    clearTimeout(stall);
    this.inFlight--;
    stepAside();
  }

  private takeBatch(): Queued<Item, Result>[] {
    let sum = 0;
    const last = this.queue.findIndex(({ item }) => (sum += this.options.weight(item)) >= 1);
    return this.queue.splice(0, last < 0 ? this.queue.length : last + 1);
  }

  private async flush(batch: Queued<Item, Result>[]): Promise<void> {
    try {
      const results = await this.send(batch.map(({ item }) => item));
      if (this.leader === batch && this.queue.length >= FULL_ENOUGH) {
        // The next batch leaves first, so that Postgres works on it while we handle these results.
        this.sendNext();
        await nextTurn();
      }
      batch.forEach((queued, index) => queued.resolve(results[index] as Result));
    } catch (error) {
      if (this.options.failsAll(error)) {
        // The queued items would fail in the same way, so they fail too, unless other batches have
        // been overtaking this one.
        const isBlocking = this.leader === batch || this.inFlight >= MAX_IN_FLIGHT;
        const waiting = isBlocking ? this.queue.splice(0) : [];
        for (const queued of [...batch, ...waiting]) queued.reject(error);
      } else if (batch.length === 1) {
        batch[0]?.reject(error);
      } else {
        await Promise.all(batch.map((queued) => this.flush([queued])));
      }
    }
  }
}

/** A result that says which item of its batch it is for, counting from 1. */
export interface Placed {
  place: number;
}

/** For each item, its result if it has one. */
export function inPlaces<Result extends Placed>(
  items: unknown[],
  results: Result[],
): (Result | undefined)[] {
  const placed: (Result | undefined)[] = items.map(() => undefined);
  for (const result of results) placed[result.place - 1] = result;
  return placed;
}
