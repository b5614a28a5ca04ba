import { setMaxListeners } from 'node:events';
import { Logger } from '@nestjs/common';
import type { GroupOptions, Job, JobWithMetadata } from 'pg-boss';
import { backoffDelay, type Backoff } from '../../client/backoff.js';
import { Batcher } from '../../lib/batcher.js';
import { DecryptionError } from '../../lib/decryption-error.js';
import { BackgroundLoop } from '../../lib/background-loop.js';
import { isUnavailable } from '../../lib/unavailable.js';
import type { Hints } from '../connection/hints.js';
import { FetchAllowance } from './job-groups.js';
import { FetchPacer } from './fetch-pacer.js';
import type { JobQueue, QueueName } from './job-queue.js';

const POLL_MS = 500;
const HEARTBEAT_MS = 2000;
const BATCH_SIZE = 32;
const MAX_FINISHED = 256;
const BACKOFF: Backoff = { firstMs: 1000, maxMs: 3600_000, jitter: [0.95, 1] };

/** For a job whose task's key is missing here. Another replica may have it, or a restart may bring it. */
const KEY_BACKOFF: Backoff = { ...BACKOFF, maxMs: 30_000 };

export interface JobWorkerOptions {
  queue: QueueName;
  /** Jobs in progress on this replica. */
  concurrency: number;
  /**
   * The most jobs that one fetch takes. A subgroup may exceed its share by this many. Default 32.
   */
  batchSize?: number;
  /** How long a shutdown lets the jobs in progress go on. Default 0. */
  graceMs?: number;
}

/**
 * With `'retry'` a job is tried again after 1, 2, 4 … seconds, and at least hourly. With
 * `'elsewhere'` it is due again at once, and this replica skips a few polls so that another gets to
 * take it.
 */
export type JobOutcome = 'done' | 'retry' | 'elsewhere' | { retryInMs: number } | { retryAt: Date };

/**
 * Works a queue through pg-boss's `fetch` and `touch`, with each job on its own.
 *
 * pg-boss's `work` does not fit. It keeps a batch's slots until the slowest job ends, so one
 * receiver that hangs would hold up others. With batches of one, each slot would poll by itself and
 * each job would cost a fetch.
 */
export abstract class JobWorker<Data extends object> {
  private readonly logger = new Logger('A2AJobs');
  private readonly loop = new BackgroundLoop('A2AJobs', POLL_MS, () => this.fetch());
  private readonly heartbeat = new BackgroundLoop('A2AJobs', HEARTBEAT_MS, () => this.beat());
  private readonly active = new Map<Job<Data>, Promise<void>>();
  private readonly stopping = new AbortController();
  private readonly pacer = new FetchPacer(POLL_MS, () => this.loop.wake());
  private readonly finishes = new Batcher<Job<Data>, void>((jobs) => this.finish(jobs), {
    weight: () => 1 / MAX_FINISHED,
    failsAll: isUnavailable,
  });
  /** The latest write of heartbeats. A deletion of some of the same jobs could deadlock with it. */
  private touching: Promise<unknown> | undefined;
  private readonly finishing = new WeakSet<Job<Data>>();
  private restsUntil = 0;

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

  /** Called for a job that is done, before it is deleted. If this throws, the job is tried again. */
  protected async onDone(_data: Data, _id: string): Promise<void> {}

  start(): void {
    this.loop.start();
    this.heartbeat.start();
  }

  async stop(): Promise<void> {
    await this.loop.stop();
    const overdue = setTimeout(() => this.stopping.abort(), this.options.graceMs ?? 0);
    await Promise.all(this.active.values());
    clearTimeout(overdue);
    await this.heartbeat.stop();
  }

  private async fetch(): Promise<void> {
    const { queue, concurrency } = this.options;
    const freeSlots = concurrency - this.active.size;
    if (freeSlots <= 0 || performance.now() < this.restsUntil) return;
    const room = new FetchAllowance([...this.active.keys()], freeSlots);
    if (this.pacer.defers(room.full)) return;
    const batchSize = Math.min(this.options.batchSize ?? BATCH_SIZE, room.maxJobs);
    const startedAt = performance.now();
    const jobs = await this.jobs.fetch<Data>(queue, batchSize, room.full);
    if (jobs.length < batchSize) this.pacer.readToEnd(room.full, performance.now() - startedAt);
    const crowdedOut = new Map<JobWithMetadata<Data>, GroupOptions>();
    for (const job of jobs) {
      const group = room.groupToWaitIn(job);
      if (group) crowdedOut.set(job, group);
      else this.active.set(job, this.work(job));
    }
    if (crowdedOut.size > 0) await this.jobs.regroup(queue, crowdedOut);
    // A short batch need not be the last, since pg-boss gives only one of its jobs for each key.
    if (jobs.length > 0) this.loop.wake();
  }

  private async beat(): Promise<void> {
    const jobs = [...this.active.keys()].filter((job) => !this.finishing.has(job));
    if (jobs.length === 0) return;
    const touched = this.jobs.touch(this.options.queue, jobs);
    this.touching = touched.catch(() => {});
    await touched;
  }

  private async finish(jobs: Job<Data>[]): Promise<void[]> {
    for (const job of jobs) this.finishing.add(job);
    await this.touching;
    await this.jobs.finish(this.options.queue, jobs);
    return [];
  }

  private async work(job: JobWithMetadata<Data>): Promise<void> {
    const outcome = await this.handle(job.data, this.stopping.signal).catch((error: unknown) =>
      this.outcomeAfter(job, error),
    );
    if (outcome === 'elsewhere') this.restsUntil = performance.now() + 3 * POLL_MS;
    const { queue } = this.options;
    const settled =
      outcome === 'done'
        ? this.onDone(job.data, job.id).then(() => this.finishes.add(job))
        : this.jobs.postpone(queue, job, this.delayAfter(job, outcome));
    // If this fails the job's heartbeat stops, and it is tried again.
    await settled.catch(() => {});
    this.active.delete(job);
    this.loop.wake();
  }

  private outcomeAfter({ retryCount }: Job<Data>, error: unknown): JobOutcome {
    if (error instanceof DecryptionError) {
      this.logger.warn(`A job of the queue "${this.options.queue}" waits. ${error.message}`);
      return { retryInMs: backoffDelay(KEY_BACKOFF, retryCount) };
    }
    if (!isUnavailable(error)) this.logger.error(error);
    return 'retry';
  }

  /** A job that shutdown cut short goes to another replica at once. */
  private delayAfter(
    { retryCount }: Job<Data>,
    outcome: Exclude<JobOutcome, 'done'>,
  ): number | Date {
    if (outcome === 'elsewhere') return 0;
    if (outcome !== 'retry') return 'retryAt' in outcome ? outcome.retryAt : outcome.retryInMs;
    return this.stopping.signal.aborted ? 0 : backoffDelay(BACKOFF, retryCount);
  }
}
