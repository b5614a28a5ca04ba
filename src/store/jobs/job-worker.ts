import { setMaxListeners } from 'node:events';
import { Logger } from '@nestjs/common';
import type { Job } from 'pg-boss';
import { Loop } from '../../lib/loop.js';
import { isUnavailable } from '../../lib/unavailable.js';
import type { Hints } from '../connection/hints.js';
import type { JobQueue, QueueName } from './job-queue.js';

const POLL_MS = 500;
const HEARTBEAT_MS = 2000;
const BATCH_SIZE = 32;
const MAX_BACKOFF_MS = 3600_000;

export interface JobWorkerOptions {
  queue: QueueName;
  /** Jobs in progress on this replica. */
  concurrency: number;
  /** Narrows the next fetch, given the group of each job in progress. */
  limit?: (groups: string[], freeSlots: number) => FetchLimit;
}

export interface FetchLimit {
  /** Patterns, as for SQL's `LIKE`. */
  ignoreGroups: string[];
  maxJobs: number;
}

/** With `'retry'` a job is tried again after 1, 2, 4 … seconds, and at least hourly. */
export type JobOutcome = 'done' | 'retry' | { retryInMs: number };

/**
 * Works a queue with each job on its own. pg-boss's `work` waits for a whole batch, so one slow job
 * would hold up the rest.
 */
export abstract class JobWorker<Data> {
  private readonly logger = new Logger('A2AJobs');
  private readonly loop = new Loop('A2AJobs', POLL_MS, () => this.fetch());
  private readonly heart = new Loop('A2AJobs', HEARTBEAT_MS, () => this.beat());
  private readonly active = new Map<Job<Data>, Promise<void>>();
  private readonly stopping = new AbortController();

  constructor(
    private readonly jobs: JobQueue,
    hints: Hints,
    private readonly options: JobWorkerOptions,
  ) {
    setMaxListeners(0, this.stopping.signal);
    hints.on('queued', (queue) => {
      if (queue === options.queue) this.loop.wake();
    });
  }

  /** Throwing is the same as resolving to `'retry'`. */
  protected abstract handle(data: Data, stopping: AbortSignal): Promise<JobOutcome>;

  start(): void {
    this.loop.start();
    this.heart.start();
  }

  async stop(): Promise<void> {
    await Promise.all([this.loop.stop(), this.heart.stop()]);
    this.stopping.abort();
    await Promise.all(this.active.values());
  }

  private async fetch(): Promise<void> {
    const { queue, concurrency, limit } = this.options;
    const freeSlots = concurrency - this.active.size;
    if (freeSlots <= 0) return;
    const groups = [...this.active.keys()].flatMap(({ groupId }) => groupId ?? []);
    const { ignoreGroups, maxJobs = freeSlots } = limit?.(groups, freeSlots) ?? {};
    const batchSize = Math.min(BATCH_SIZE, freeSlots, maxJobs);
    const jobs = await this.jobs.fetch<Data>(queue, batchSize, ignoreGroups);
    for (const job of jobs) this.active.set(job, this.work(job));
    if (jobs.length === batchSize) this.loop.wake();
  }

  private async beat(): Promise<void> {
    const jobs = [...this.active.keys()];
    if (jobs.length > 0) await this.jobs.boss.touch(this.options.queue, jobs);
  }

  private async work(job: Job<Data>): Promise<void> {
    const outcome = await this.handle(job.data, this.stopping.signal).catch((error: unknown) => {
      if (!isUnavailable(error)) this.logger.error(error);
      return 'retry' as const;
    });
    const { queue } = this.options;
    const settled =
      outcome === 'done'
        ? this.jobs.boss.deleteJob(queue, job)
        : this.jobs.postpone(
            queue,
            job,
            outcome === 'retry' ? this.backoffMs(job) : outcome.retryInMs,
          );
    // If this fails the job's heartbeat stops, and it is tried again.
    await settled.catch(() => {});
    this.active.delete(job);
    this.loop.wake();
  }

  /** A job that shutdown cut short goes to another replica soon. */
  private backoffMs({ retryCount }: Job<Data>): number {
    if (this.stopping.signal.aborted) return 1000;
    return Math.min(1000 * 2 ** retryCount, MAX_BACKOFF_MS) * (1 - Math.random() / 20);
  }
}
