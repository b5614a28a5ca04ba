import { Injectable } from '@nestjs/common';
import { A2AConfig } from '../lib/config.js';
import { BackgroundLoop } from '../lib/background-loop.js';
import { TaskRepository } from '../store/task/task.repository.js';
import { Retention } from './retention.js';

const MINUTE_MS = 60_000;

/** Keeps the counters compact, and applies `retention`. Any number of replicas may do so at once. */
@Injectable()
export class Housekeeping {
  private readonly loop: BackgroundLoop;
  private readonly maxAgeMs: number | undefined;

  constructor(
    private readonly tasks: TaskRepository,
    private readonly retention: Retention,
    { options }: A2AConfig,
  ) {
    this.maxAgeMs = options.retention?.maxAgeMs;
    const intervalMs = Math.min(MINUTE_MS, Math.max(250, this.maxAgeMs ?? MINUTE_MS));
    this.loop = new BackgroundLoop('A2AHousekeeping', intervalMs, () => this.tidy());
  }

  start(): void {
    this.loop.start();
  }

  stop(): Promise<void> {
    return this.loop.stop();
  }

  private async tidy(): Promise<void> {
    if (await this.tasks.counts.merge()) this.loop.wake();
    await this.tasks.queue.forgetStarts();
    // A replica that runs no tasks would otherwise never compare its clock with the database's.
    await this.tasks.queue.readClock();
    if (this.maxAgeMs !== undefined && (await this.retention.deleteBatch(this.maxAgeMs)))
      this.loop.wake();
  }
}
