import { setImmediate as realImmediate } from 'node:timers';

/** A turn of the event loop takes time too, so that replies can arrive between two turns. */
const TURN_MS = 0.25;
const MAX_EVENTS = 200_000;

/** An event loop on a fake clock. While it runs, it stands in for the global timers. */
export class VirtualTime {
  private elapsed = 0;
  /** Earliest first. */
  private events: { at: number; act: () => void; isTimeout: boolean }[] = [];

  now = () => Date.UTC(2030, 0) + Math.floor(this.elapsed);

  /** How many timers of `setTimeout` are still set. */
  get timeouts() {
    return this.events.filter(({ isTimeout }) => isTimeout).length;
  }

  after(ms: number, act: () => void, isTimeout = false) {
    const event = { at: this.elapsed + ms, act, isTimeout };
    this.events.splice(this.events.findLastIndex(({ at }) => at <= event.at) + 1, 0, event);
    return event;
  }

  sleep(ms: number) {
    return new Promise<void>((resolve) => this.after(ms, resolve));
  }

  /** Calls `begin`, and then runs events until there are none or `isDone`. */
  async run(begin: () => void, isDone: () => boolean) {
    const real = { setTimeout, clearTimeout, setImmediate, performance };
    Object.assign(globalThis, {
      setTimeout: (act, ms) => this.after(Math.max(ms, 1), act, true),
      clearTimeout: (event) => (this.events = this.events.filter((other) => other !== event)),
      setImmediate: (act) => this.after(TURN_MS, act),
      performance: { now: () => this.elapsed },
    });
    try {
      this.after(0, begin);
      for (let count = 0; this.events.length > 0 && !isDone(); count++) {
        if (count > MAX_EVENTS) throw new Error('The event loop never comes to rest.');
        const { at, act } = this.events.shift()!;
        this.elapsed = at;
        act();
        // All promise callbacks run before the next event, as they do in Node.
        await new Promise((resolve) => realImmediate(resolve));
      }
    } finally {
      Object.assign(globalThis, real);
    }
  }
}
