import type { Slot } from '../../engine/run-host.js';
import { deferred, type Deferred } from '../../lib/deferred.js';

/** Few enough that a guard's query is not mistaken for a replay that stands still. */
const MAX_WORKING = 32;
const MAX_LOADED = 1000;
const MAX_BYTES = 32 * 1024 * 1024;

export interface Place extends Slot {
  leave(): void;
}

/**
 * Bounds the replays of a check, by their number and the size of their logs. One that only waits out
 * its grace stops counting as at work, so a thousand diverged tasks wait that out together.
 */
export class ReplayRoom {
  private working = 0;
  private loaded = 0;
  private bytes = 0;
  private freed: Deferred<void> | undefined;

  /** A log that is larger than all the room is replayed alone. */
  async enter(bytes: number): Promise<Place> {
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
