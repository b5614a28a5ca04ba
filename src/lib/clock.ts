import { Injectable } from '@nestjs/common';

/** Clocks that differ by less than this are taken to agree, so that jitter moves no deadline. */
const TOLERANCE_MS = 500;

let latestSkewMs = 0;

/** The database's time, by this process's latest reading of it. It dates statuses and ids. */
export function databaseNow(): number {
  return Date.now() + latestSkewMs;
}

/** The time by which waits come due: the database's, so that all replicas agree. */
@Injectable()
export class Clock {
  /** How far `AgentTester` has moved time on. Statements add it to the database's own clock. */
  shiftMs = 0;
  private skewMs = 0;

  now(): number {
    return Date.now() + this.skewMs + this.shiftMs;
  }

  /**
   * Takes a reading of the database's clock, from a statement that was sent at `sentAt` by our own
   * clock. The reading lies somewhere between then and now, so our offset changes only if it is
   * outside that range.
   */
  compare(databaseMs: number, sentAt: number): void {
    const [least, most] = [databaseMs - Date.now(), databaseMs - sentAt];
    if (this.skewMs < least - TOLERANCE_MS || this.skewMs > most + TOLERANCE_MS)
      this.skewMs = Math.round(least);
    latestSkewMs = this.skewMs;
  }
}
