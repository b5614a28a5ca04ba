import { Logger } from '@nestjs/common';
import type { KeptContext } from '../lib/kept-context.js';

/** The functions of `run.onClose`. One that fails stops no other. */
export class Closers {
  /** It is undefined once they have been called. */
  private closers: (() => unknown)[] | undefined = [];

  constructor(private readonly context: KeptContext) {}

  add(fn: () => unknown): void {
    if (typeof fn !== 'function') throw new TypeError('run.onClose() needs a function.');
    if (this.closers) this.closers.push(fn);
    else this.call(fn);
  }

  /** Calls the functions in reverse order, since a later one may use what an earlier one closes. */
  close(): void {
    const closers = this.closers ?? [];
    this.closers = undefined;
    for (const fn of closers.reverse()) this.call(fn);
  }

  private call(fn: () => unknown): void {
    this.context
      .run(async () => fn())
      .catch((error: unknown) => new Logger('A2ARun').error('An onClose function failed.', error));
  }
}
