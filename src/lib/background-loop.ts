import { Logger } from '@nestjs/common';
import { inCleanContext } from './clean-context.js';
import { isUnavailable } from './unavailable.js';

/**
 * Runs a function whenever it is woken, and at each interval if one is given. It never runs twice
 * at once, and never in the async context of whoever woke it.
 */
export class BackgroundLoop {
  private timer: NodeJS.Timeout | undefined;
  private running: Promise<void> | undefined;
  private again = false;
  private isStarted = false;

  constructor(
    private readonly name: string,
    private readonly intervalMs: number | undefined,
    private readonly work: () => Promise<void>,
  ) {}

  start(): void {
    this.isStarted = true;
    if (this.intervalMs === undefined) return;
    this.timer = setInterval(() => this.wake(), this.intervalMs);
    this.wake();
  }

  wake(): void {
    if (!this.isStarted) return;
    this.again = true;
    this.running ??= inCleanContext(() => this.run());
  }

  async stop(): Promise<void> {
    clearInterval(this.timer);
    this.isStarted = false;
    await this.running;
  }

  private async run(): Promise<void> {
    while (this.again && this.isStarted) {
      this.again = false;
      await Promise.resolve()
        .then(this.work)
        .catch((error: unknown) => {
          // The database logs an outage once; the next turn tries again.
          if (!isUnavailable(error)) new Logger(this.name).error(error);
        });
    }
    this.running = undefined;
  }
}
