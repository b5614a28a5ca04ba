import { AsyncLocalStorage } from 'node:async_hooks';
import { Injectable, Logger } from '@nestjs/common';
import { PgBoss } from 'pg-boss';
import type {
  Db,
  GroupOptions,
  Job,
  JobInsert,
  JobWithMetadata,
  Queue,
  SendOptions,
} from 'pg-boss';
import { A2AConfig } from '../../lib/config.js';
import type { A2AError } from '../../protocol/errors.js';
import { Database, type Sql, type Transaction } from '../connection/database.js';
import { Hints } from '../connection/hints.js';
import { withoutTimeouts } from '../connection/session-settings.js';

const YEAR_SECONDS = 365 * 24 * 3600;

/**
 * A job is retried until its handler gives up. One whose replica goes silent is retried after
 * `heartbeatSeconds` and a fixed delay, since pg-boss's back-off would put off that take-over too.
 */
const PERSISTENT = {
  retryLimit: 1_000_000,
  retryDelay: 1,
  heartbeatSeconds: 10,
  expireInSeconds: 900,
  retentionSeconds: YEAR_SECONDS,
} as const;

/**
 * Jobs with the same `singletonKey` go one at a time. `DeliveryWorker` keeps their order, since with
 * pg-boss's policy for that, `key_strict_fifo`, each fetch reads every job that waits.
 */
const ORDERED = { ...PERSISTENT, policy: 'singleton' } as const;

const QUEUES = {
  /** Webhooks, in order for each config. */
  webhooks: ORDERED,
  /** Tasks that have ended, and may have left remote tasks open. */
  remote_cancels: PERSISTENT,
  /** Remote tasks to follow, and single delegations to cancel. */
  delegation_work: PERSISTENT,
} satisfies Record<string, Omit<Queue, 'name'>>;

export type QueueName = keyof typeof QUEUES | `listener/${string}`;

/** pg-boss, on our pool and in our schema. */
@Injectable()
export class JobQueue {
  private readonly boss: PgBoss;
  private isSettingUp = true;
  /** The queues that pg-boss has read, and will not read again when it is given a job. */
  private readonly known = new Set<string>();
  /** For the few calls of pg-boss that take no `db`: the transaction in which their SQL runs. */
  private readonly joined = new AsyncLocalStorage<Transaction>();

  constructor(
    private readonly database: Database,
    private readonly hints: Hints,
    { schema, options }: A2AConfig,
  ) {
    const logger = new Logger('A2AJobs');
    this.boss = new PgBoss({
      db: { executeSql: (text, values) => this.execute(text, values) },
      backend: database.isEmbedded ? 'pglite' : 'postgres',
      schema,
      createSchema: false,
      migrate: options.migrate !== false,
      schedule: false,
      superviseIntervalSeconds: 2,
      monitorIntervalSeconds: 2,
      // A rebuild could outlast the pool's query time-out, and finished jobs are deleted at once.
      reindex: false,
      registerInstance: false,
      openTelemetry: { enabled: false },
    }).on('error', (error: Partial<A2AError>) => {
      // The database logs an outage once. pg-boss copies some errors, so their class is no guide.
      if (error.reason !== 'UNAVAILABLE') logger.error(error);
    });
  }

  async start(): Promise<void> {
    await this.boss.start();
    for (const [name, queue] of Object.entries(QUEUES)) await this.boss.createQueue(name, queue);
    for (const name of Object.keys(QUEUES)) this.known.add(name);
    this.isSettingUp = false;
  }

  /** Makes a queue that is ordered as that of the webhooks is, unless it exists. */
  async createOrdered(queue: QueueName): Promise<void> {
    await this.boss.createQueue(queue, ORDERED);
    this.known.add(queue);
  }

  stop(): Promise<void> {
    return this.boss.stop({ graceful: false, close: false });
  }

  /** The job exists only if the transaction commits. */
  async send(
    tx: Transaction,
    queue: QueueName,
    data: object,
    options?: SendOptions,
  ): Promise<void> {
    await this.boss.send(queue, data, { ...options, db: on(tx) });
    if (!options?.startAfter) tx.afterCommit(() => this.hints.tellAll('queued', queue));
  }

  /** As `send`, for many jobs that are due now. */
  async sendAll(tx: Transaction, queue: QueueName, jobs: JobInsert[]): Promise<void> {
    await this.loadQueue(tx, queue);
    await this.boss.insert(queue, jobs, { db: on(tx) });
    tx.afterCommit(() => this.hints.tellAll('queued', queue));
  }

  /** Takes the oldest due jobs, but for those in one of these groups. */
  fetch<Data>(
    queue: QueueName,
    batchSize: number,
    ignoreGroups: string[],
  ): Promise<JobWithMetadata<Data>[]> {
    return this.boss.fetch<Data>(queue, { batchSize, ignoreGroups, includeMetadata: true });
  }

  /** Says that these jobs are still in progress. */
  async touch(queue: QueueName, jobs: Job<unknown>[]): Promise<void> {
    await this.boss.touch(queue, jobs);
  }

  /** Deletes jobs in progress, but for those that another replica has taken over. */
  async finish(queue: QueueName, jobs: Job<unknown>[]): Promise<void> {
    await this.boss.deleteJob(queue, jobs);
  }

  /** Deletes jobs, whatever their state, if the transaction commits. */
  async delete(tx: Transaction, queue: QueueName, ids: string[]): Promise<void> {
    await this.boss.deleteJob(queue, ids, { db: on(tx) });
  }

  /**
   * Puts a job in progress back, unless another replica has taken it over. With a delay in
   * milliseconds, the jobs that wait under its key are put off as long. A date is for this job alone.
   */
  postpone(queue: QueueName, job: JobWithMetadata<unknown>, until: number | Date): Promise<void> {
    const { id, singletonKey } = job;
    const isDelay = typeof until === 'number';
    const startAfter = isDelay ? Math.max(Math.ceil(until), 1) / 1000 : until;
    const which = isDelay && singletonKey ? ({ singletonKey, match: 'all' } as const) : { id };
    return this.database.transaction(async (tx) => {
      const db = on(tx);
      const { affected } = await this.boss.fail(queue, job, undefined, { db });
      if (affected > 0) await this.boss.update(queue, undefined, { ...which, startAfter, db });
    });
  }

  /** The time until which a waiting job with this key is put off, if that is after `now`. */
  async putOffUntil(queue: QueueName, key: string, now: Date): Promise<Date | undefined> {
    const waiting = await this.boss.findJobs(queue, { key, queued: true });
    return waiting.find(({ startAfter }) => startAfter > now)?.startAfter;
  }

  /** Queues fetched jobs anew under other groups, but for those that another replica has taken over. */
  regroup(queue: QueueName, groups: Map<JobWithMetadata<object>, GroupOptions>): Promise<void> {
    return this.database.transaction(async (tx) => {
      const db = on(tx);
      const { settled } = await this.boss.deleteJob(queue, [...groups.keys()], { db });
      const anew = [...groups].flatMap(([{ id, data, singletonKey }, group]) =>
        settled?.includes(id) === false
          ? []
          : { data, group, singletonKey: singletonKey ?? undefined },
      );
      await this.boss.insert(queue, anew, { db });
    });
  }

  /** Makes the waiting jobs with this key due now. */
  async endBackOff(tx: Transaction, queue: QueueName, singletonKey: string): Promise<void> {
    await this.loadQueue(tx, queue);
    // In seconds from the database's own time.
    const startAfter = 0;
    await this.boss.update(queue, undefined, {
      singletonKey,
      match: 'all',
      startAfter,
      db: on(tx),
    });
  }

  /** Deletes every job of a queue. */
  async clear(tx: Transaction, queue: QueueName): Promise<void> {
    await this.joined.run(tx, () => this.boss.deleteAllJobs(queue));
  }

  /**
   * Makes pg-boss read a queue that is new to it, such as that of another replica's listener,
   * inside this transaction. Left to itself it would read through the pool, and a full pool would
   * then deadlock.
   */
  private async loadQueue(tx: Transaction, queue: QueueName): Promise<void> {
    if (this.known.has(queue)) return;
    await this.joined.run(tx, () => this.boss.findJobs(queue, { key: 'none' }));
    this.known.add(queue);
  }

  private async execute(text: string, values?: unknown[]): Promise<{ rows: unknown[] }> {
    const sql = this.isSettingUp ? withoutTimeouts(text) : text;
    return { rows: await (this.joined.getStore() ?? this.database).query(sql, values) };
  }
}

function on(sql: Sql): Db {
  return { executeSql: async (text, values) => ({ rows: await sql.query(text, values) }) };
}
