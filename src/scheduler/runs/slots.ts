import { EventEmitter } from 'node:events';
import { Injectable } from '@nestjs/common';
import type { Slot } from '../../engine/run-host.js';
import { A2AConfig } from '../../lib/config.js';
import { LogMemory, type MemoryAccount } from './memory.js';

/** A slot that a run has been given, and the memory that it counts for. */
interface RunSlot extends Slot {
  memory: MemoryAccount;
  /** The run is over. */
  close(): void;
}

/** This replica's room for runs: `runs.concurrency` slots, and a share of the heap for their logs. */
@Injectable()
export class Slots {
  /** `free` says that a slot or some memory has come free. */
  readonly events = new EventEmitter<{ free: [] }>();
  readonly memory = new LogMemory();
  /** Queued runs are waiting for room, so a new task must not go before them. */
  isContended = false;
  private taken = 0;
  /** Loaded runs that gave up their slots to wait, and want them back. They go first. */
  private readonly returning: (() => void)[] = [];

  constructor(private readonly config: A2AConfig) {}

  /** Takes up to `wanted` slots. Each must then be given to `hold` or to `release`. */
  reserve(wanted: number): number {
    const count = Math.min(wanted, this.config.runs.concurrency - this.taken);
    this.taken += count;
    return count;
  }

  release(count: number): void {
    for (let left = count; left > 0; left--) {
      const next = this.returning.shift();
      if (next) next();
      else this.taken--;
    }
  }

  /** Gives a reserved slot to a run. */
  hold(): RunSlot {
    const memory = this.memory.open();
    let isHeld = true;
    let isClosed = false;
    const release = (): void => {
      if (isHeld) this.release(1);
      isHeld = false;
      this.events.emit('free');
    };
    const acquire = async (): Promise<void> => {
      if (this.reserve(1) === 0) await new Promise<void>((resolve) => this.returning.push(resolve));
      isHeld = true;
      if (isClosed) release();
    };
    const close = (): void => {
      isClosed = true;
      memory.close();
      release();
    };
    return { memory, release, acquire, close };
  }
}
