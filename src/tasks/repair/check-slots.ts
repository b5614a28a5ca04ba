import type { Slot } from '../../engine/run-host.js';
import { deferred, type Deferred } from '../../lib/deferred.js';

/**
 * The most replays at work at once. With many more, a guard's query would take so long that its
 * replay seemed stalled.
 */
const MAX_WORKING = 32;
const MAX_LOADED = 1000;
const MAX_BYTES = 32 * 1024 * 1024;

interface CheckSlot extends Slot {
  leave(): void;
}

/**
 * Limits the replays of a check, by their number and by the size of their logs. A stalled replay
 * that only waits out its grace period no longer counts as at work, so a thousand diverged tasks
 * can wait together.
 */
export class CheckSlots {
  private working = 0;
  private loaded = 0;
  private bytes = 0;
  private freed: Deferred<void> | undefined;

  /** A log that is larger than all the room is replayed alone. */
  async enter(bytes: number): Promise<CheckSlot> {
    while (!this.hasRoomFor(bytes)) await (this.freed ??= deferred()).promise;
    let isWorking = true;
    this.add(1, 1, bytes);
    const release = (): void => {
      this.add(-Number(isWorking), 0, 0);
      isWorking = false;
    };
    const leave = (): void => {
      release();
      this.add(0, -1, -bytes);
    };
    return { release, acquire: () => Promise.resolve(), leave };
  }

  private hasRoomFor(bytes: number): boolean {
    const fits =
      this.working < MAX_WORKING && this.loaded < MAX_LOADED && this.bytes + bytes <= MAX_BYTES;
    return fits || this.loaded === 0;
  }

  private add(working: number, loaded: number, bytes: number): void {
    this.working += working;
    this.loaded += loaded;
    this.bytes += bytes;
    this.freed?.resolve();
    this.freed = undefined;
  }
}
