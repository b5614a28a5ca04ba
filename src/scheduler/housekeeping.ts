import { Injectable } from '@nestjs/common';
import { A2AConfig } from '../lib/config.js';
import { Loop } from '../lib/loop.js';
import { Database } from '../store/connection/database.js';
import { batchesOf } from '../store/task/task-batches.js';
import { TaskRepository } from '../store/task/task.repository.js';
import { TaskChanges } from './changes/task-changes.js';

const MINUTE_MS = 60_000;

/** Keeps the counters compact, and applies `retention`. Any number of replicas may do so at once. */
@Injectable()
export class Housekeeping {
  private readonly loop: Loop;
  private readonly maxAgeMs: number | undefined;

  constructor(
    private readonly database: Database,
    private readonly tasks: TaskRepository,
    private readonly changes: TaskChanges,
    { options }: A2AConfig,
  ) {
    this.maxAgeMs = options.retention?.maxAgeMs;
    const intervalMs = Math.min(MINUTE_MS, Math.max(250, this.maxAgeMs ?? MINUTE_MS));
    this.loop = new Loop('A2AHousekeeping', intervalMs, () => this.tidy());
  }

  start(): void {
    this.loop.start();
  }

  stop(): Promise<void> {
    return this.loop.stop();
  }

  private async tidy(): Promise<void> {
    if (this.maxAgeMs !== undefined && (await this.deleteExpired(this.maxAgeMs)) > 0)
      this.loop.wake();
    await this.tasks.counts.merge();
    await this.tasks.queue.forgetStarts();
  }

  private deleteExpired(maxAgeMs: number): Promise<number> {
    return this.database.transaction(async (tx) => {
      const [batch = []] = batchesOf(await this.tasks.batches.lockExpired(tx, maxAgeMs));
      if (batch.length > 0) await this.changes.delete(tx, batch);
      return batch.length;
    });
  }
}
