/**
 * The queue for the connections of a full pool, in which urgent statements go first. The pool's own
 * queue is first come, first served. On a busy replica, lease renewals would wait there behind the
 * runs' writes until the leases ran out.
 */
export class ConnectionQueue {
  private readonly waiting: (() => void)[] = [];

  constructor(
    private free: number,
    private readonly timeoutMs: number | undefined,
  ) {}

  /**
   * Takes a place. It gives a promise only if it must wait. Each place must be given back with
   * `leave`.
   */
  enter(isUrgent: boolean): Promise<void> | undefined {
    if (this.free > 0) {
      this.free--;
      return undefined;
    }
    return new Promise((resolve, reject) => {
      const giveUp = (): void => {
        this.waiting.splice(this.waiting.indexOf(admit), 1);
        reject(new Error('timeout exceeded when waiting for a connection'));
      };
      const timer = this.timeoutMs ? setTimeout(giveUp, this.timeoutMs) : undefined;
      const admit = (): void => {
        clearTimeout(timer);
        resolve();
      };
      if (isUrgent) this.waiting.unshift(admit);
      else this.waiting.push(admit);
    });
  }

  leave(): void {
    const next = this.waiting.shift();
    if (next) next();
    else this.free++;
  }
}
