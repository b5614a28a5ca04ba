import { getHeapStatistics } from 'node:v8';
import type { HeapShare } from '../../engine/write-buffer.js';

/**
 * The most that the loaded logs may have in all. It is a small share of the heap, because a log is
 * in memory several times over: as text, parsed, and as the skill's own copy.
 */
export const MEMORY_BUDGET = getHeapStatistics().heap_size_limit / 16;

/**
 * No task is claimed beyond the budget, but the results of runs that have begun may take the total
 * this far.
 */
const RESULTS_BUDGET = MEMORY_BUDGET * 1.5;

/**
 * After this long one result is let in regardless, since the runs that hold the memory may be
 * waiting for the run that needs it.
 */
const PATIENCE_MS = 5000;

/** The memory that one run counts for. */
export interface MemoryAccount extends HeapShare {
  /** Counts bytes that were added to the run's log. */
  use: (bytes: number) => void;
  /** The run is over. */
  close(): void;
}

interface RunUsage {
  used: number;
  /** Counted for a result that has been let in, and has not been written yet. */
  granted: number;
  isClosed: boolean;
}

interface RoomRequest {
  usage: RunUsage;
  bytes: number;
  grant: () => void;
}

/**
 * The size of the logs that a replica has loaded. A large result that does not fit waits here. The
 * run that already holds most goes first, so that a few runs finish rather than all grow.
 */
export class LogMemory {
  private bytes = 0;
  private readonly requests: RoomRequest[] = [];
  private timer: NodeJS.Timeout | undefined;

  /** What is left for further runs. */
  get free(): number {
    return this.requests.length > 0 ? 0 : MEMORY_BUDGET - this.bytes;
  }

  /** Whether so little is loaded that one run may be taken whatever its size. */
  get isNearlyEmpty(): boolean {
    return this.bytes < MEMORY_BUDGET / 4;
  }

  open(): MemoryAccount {
    const usage: RunUsage = { used: 0, granted: 0, isClosed: false };
    return {
      isLow: () => this.free <= 0,
      roomFor: (bytes) =>
        new Promise((grant) => {
          this.requests.push({ usage, bytes, grant });
          this.serve();
        }),
      use: (bytes) => {
        const counted = Math.min(bytes, usage.granted);
        usage.granted -= counted;
        this.count(usage, bytes - counted);
      },
      close: () => {
        this.count(usage, -usage.used);
        usage.isClosed = true;
        this.serve();
      },
    };
  }

  private count(usage: RunUsage, bytes: number): void {
    if (usage.isClosed) return;
    usage.used += bytes;
    this.bytes += bytes;
  }

  private serve(isOverdue = false): void {
    const { requests } = this;
    if (requests.length === 0) return;
    requests.sort((a, b) => b.usage.used - a.usage.used);
    const { usage, bytes, grant } = requests[0] as RoomRequest;
    const waiting = [...new Set(requests.map((request) => request.usage))];
    const canComeFree = waiting.reduce((left, { used }) => left - used, this.bytes);
    if (!isOverdue && this.bytes + bytes > RESULTS_BUDGET && canComeFree >= MEMORY_BUDGET / 8) {
      this.timer ??= setTimeout(() => this.serve(true), PATIENCE_MS).unref();
      return;
    }
    clearTimeout(this.timer);
    this.timer = undefined;
    requests.shift();
    usage.granted += bytes;
    this.count(usage, bytes);
    grant();
    this.serve();
  }
}
