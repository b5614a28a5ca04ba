import { deferred, type Deferred } from '../lib/deferred.js';

/** A run's share of its replica's heap. */
export interface HeapShare {
  isLow(): boolean;
  /** Resolves once the run may hold so much more. */
  roomFor(bytes: number): Promise<void>;
}

/** A smaller result never waits. */
const LARGE_CHARS = 64 * 1024;

/**
 * Counts what all the runs of a replica have logged and not yet written. A large result is copied
 * several times on its way to the database, so when there is too much, further large results wait.
 */
export class WriteBuffer {
  private chars = 0;
  private waiter: Deferred<void> | undefined;

  constructor(private readonly maxChars: number) {}

  get isFull(): boolean {
    return this.chars > this.maxChars;
  }

  add(chars: number): void {
    this.chars += chars;
    if (this.isFull) return;
    this.waiter?.resolve();
    this.waiter = undefined;
  }

  /**
   * Resolves once there is room for the result in `holder`. Meanwhile a large result is moved off
   * the heap, into a `Buffer`. That frees memory only if `holder` has the one reference to it. The
   * value comes back parsed from its JSON.
   */
  async setAside(holder: { value?: unknown }, memory?: HeapShare): Promise<void> {
    const bytes = bytesIfLarge(holder);
    if (!bytes) return;
    holder.value = undefined;
    await memory?.roomFor(bytes.length);
    while (this.isFull) await (this.waiter ??= deferred()).promise;
    holder.value = JSON.parse(bytes.toString());
  }
}

function bytesIfLarge({ value }: { value?: unknown }): Buffer | undefined {
  try {
    const json = (JSON.stringify(value) as string | undefined) ?? '';
    return json.length < LARGE_CHARS ? undefined : Buffer.from(json);
  } catch {
    // The write says why it is not JSON.
    return undefined;
  }
}
