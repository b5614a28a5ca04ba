/** The time between two fetches that read a whole backlog, as a multiple of the time that one takes. */
const REST_FACTOR = 10;

/**
 * Keeps a backlog from being read again for each few jobs that leave it.
 *
 * While a group has its share of a worker, a fetch looks for the jobs of other groups, and reads past
 * all that wait in the full one. If it finds the end of the queue that way, the next such fetch has to
 * wait. So these take a bounded part of the time, however long the backlog is.
 */
export class FetchPacer {
  private skipped: string[] = [];
  private restsUntil = 0;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly maxRestMs: number,
    private readonly wake: () => void,
  ) {}

  /** Notes a fetch that skipped these groups, and found fewer jobs than it had room for. */
  readToEnd(skipped: string[], tookMs: number): void {
    if (skipped.length === 0) return;
    this.skipped = skipped;
    this.restsUntil = performance.now() + Math.min(tookMs * REST_FACTOR, this.maxRestMs);
  }

  /** Whether a fetch that skips these groups must wait. If so, `wake` is called when it may go. */
  defers(full: string[]): boolean {
    const leftMs = this.restsUntil - performance.now();
    if (leftMs <= 0 || !this.skipped.every((group) => full.includes(group))) return false;
    clearTimeout(this.timer);
    this.timer = setTimeout(this.wake, Math.ceil(leftMs)).unref();
    return true;
  }
}
