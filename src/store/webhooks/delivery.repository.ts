import { Injectable } from '@nestjs/common';
import type { JobInsert } from 'pg-boss';
import { Batcher, inPlaces, type Placed } from '../../lib/batcher.js';
import { A2AConfig } from '../../lib/config.js';
import type { DecryptionError } from '../../lib/decryption-error.js';
import { derivedId, timeOrderedId } from '../../lib/ids.js';
import { isUnavailable } from '../../lib/unavailable.js';
import { Database, type Transaction } from '../connection/database.js';
import { ContentCipher } from '../encryption/content-cipher.js';
import {
  DeliveryEntity,
  PushConfigEntity,
  type DeliveryRow,
  type DeliveryState,
} from '../entities.js';
import { groupPath } from '../jobs/job-groups.js';
import { JobQueue, type QueueName } from '../jobs/job-queue.js';
import { HIDDEN_KINDS } from '../task/log-columns.js';
import type { SkillRef, TaskRow } from '../task/task-row.js';
import { queueOf } from './listener.repository.js';

const MAX_ERROR_LENGTH = 2000;
const BATCHED = { weight: () => 1 / 256, failsAll: isUnavailable };

/** A delivery's job. It holds no content: the task is read when the job runs. */
export interface DeliveryJob {
  deliveryId: string;
}

/** A task and one of its receivers: a webhook's config, or a listener. Its deliveries go in order. */
type DeliverySeries = Pick<DeliveryRow, 'taskId' | 'configId' | 'listener'>;

/** A delivery, with the fields that decide which group's share of a replica it uses. */
interface Addressed extends DeliverySeries {
  id: string;
  /** The URL, if the receiver is a webhook. */
  url: string | null;
  tenant: string | null;
  callerId: string;
}

export interface OwedDelivery
  extends DeliverySeries, SkillRef, Pick<DeliveryRow, 'id' | 'seq' | 'taskState'> {
  /** The size of the events that a webhook's body is made from. */
  bytes: number;
  /** The database's time as this was read, if the delivery has been tried before. */
  retriedAt: Date | null;
}

/** The receiver of a task as it now stands. */
interface Receiver extends Partial<Pick<Addressed, 'configId' | 'listener' | 'url'>> {
  task: TaskRow;
}

/** The record of each webhook and event that is owed or was delivered. Its job does the scheduling. */
@Injectable()
export class DeliveryRepository {
  private readonly s: string;
  private readonly reads = new Batcher((ids: string[]) => this.readNext(ids), BATCHED);
  private readonly successes = new Batcher(
    (ids: string[]) => this.record(ids, null, 'SKIP LOCKED'),
    BATCHED,
  );

  constructor(
    private readonly database: Database,
    private readonly jobs: JobQueue,
    private readonly cipher: ContentCipher,
    private readonly config: A2AConfig,
  ) {
    this.s = database.schema;
  }

  /**
   * Records a delivery of the task's present state to each of its webhooks, or to the one named.
   */
  async enqueue(tx: Transaction, task: TaskRow, configId?: string): Promise<void> {
    const where = { taskId: task.id, ...(configId !== undefined && { id: configId }) };
    const configs = await tx.orm((orm) => orm.findBy(PushConfigEntity, where));
    await this.owe(
      tx,
      configs.map(({ id, url }) => ({ task, configId: id, url })),
    );
  }

  /** Records a delivery for each, with its job. */
  async owe(tx: Transaction, receivers: Receiver[]): Promise<void> {
    if (receivers.length === 0) return;
    const rows = receivers.map(({ task: { id: taskId, seq, state }, ...receiver }) => ({
      ...{ id: timeOrderedId(), taskId, seq, state },
      ...receiver,
    }));
    const made = await tx.query<Addressed>(
      `WITH n AS (
         SELECT * FROM json_to_recordset($1::text::json)
         AS n(id uuid, "taskId" uuid, seq integer, state text, "configId" text, listener text, url text)
       ), made AS (
         INSERT INTO ${this.s}.webhook_delivery (id, task_id, seq, task_state, config_id, listener)
         SELECT id, "taskId", seq, state, "configId", listener FROM n
       )
       SELECT n.*, t.* FROM n, LATERAL (
         SELECT tenant, caller AS "callerId" FROM ${this.s}.task WHERE id = n."taskId" OFFSET 0
       ) t`,
      [JSON.stringify(rows)],
    );
    await this.schedule(tx, made);
  }

  /** Gives each of these deliveries a job. */
  async schedule(tx: Transaction, deliveries: Addressed[]): Promise<void> {
    for (const queue of new Set(deliveries.map(queueOfSeries))) {
      const jobs = deliveries.filter((one) => queueOfSeries(one) === queue).map(jobOf);
      await this.jobs.sendAll(tx, queue, jobs);
    }
  }

  /** Ends the back-off of a series' deliveries. */
  endBackOff(tx: Transaction, series: DeliverySeries): Promise<void> {
    return this.jobs.endBackOff(tx, queueOfSeries(series), keyOf(series));
  }

  /**
   * The earliest delivery still owed in the same series as this one. The queue orders a series' jobs by
   * when their transactions began, which need not be the order in which they committed.
   */
  nextInSeries(id: string): Promise<OwedDelivery | undefined> {
    return this.reads.add(id);
  }

  /**
   * When a delivery that has failed is to be tried next, if that time has yet to come. Any job of its
   * series would try it, so one that was made during the back-off must wait that out too.
   */
  async backsOffUntil(delivery: OwedDelivery): Promise<Date | undefined> {
    if (!delivery.retriedAt) return undefined;
    return this.jobs.putOffUntil(queueOfSeries(delivery), keyOf(delivery), delivery.retriedAt);
  }

  /**
   * Records a try. A failure stays `pending` until the delivery has been owed for too long. So does
   * a success during which an earlier one was resent, since its receiver must hear of it last.
   */
  async recordAttempt(
    { id, taskId }: Pick<DeliveryRow, 'id' | 'taskId'>,
    error: string | undefined,
  ): Promise<DeliveryState | undefined> {
    // A listener's error may be of any length, and may have a character that Postgres refuses.
    const text = error?.slice(0, MAX_ERROR_LENGTH).replaceAll('\0', '\uFFFD');
    const sealed = text === undefined ? null : this.cipher.seal('delivery error', taskId, text);
    // A batch waits for no lock, so that it holds up no other delivery. A row that it skips is written alone.
    const batched = sealed === null ? await this.successes.add(id) : undefined;
    return batched ?? (await this.record([id], sealed))[0];
  }

  /** Shows operators why a series' deliveries wait. The message has no content, and counts as no try. */
  async recordUndecrypted(series: DeliverySeries, { message }: DecryptionError): Promise<void> {
    await this.database.query(
      `UPDATE ${this.s}.webhook_delivery SET attempted_at = now(), last_error = $4
       WHERE task_id = $1 AND state || '' = 'pending' AND (config_id = $2 OR listener = $3)`,
      [series.taskId, series.configId, series.listener, message],
    );
  }

  /** For a delivery that its receiver no longer wants. */
  async drop(id: string): Promise<void> {
    await this.database.orm((orm) => orm.delete(DeliveryEntity, { id }));
  }

  /** The first event that each task still owes to each of these listeners. */
  firstOwedTo(
    listeners: string[],
  ): Promise<(DeliverySeries & Pick<DeliveryRow, 'id' | 'attempts'>)[]> {
    return this.database.query(
      `SELECT DISTINCT ON (task_id, listener) id, task_id AS "taskId", config_id AS "configId", listener, attempts
       FROM ${this.s}.webhook_delivery WHERE state = 'pending' AND listener = ANY($1)
       ORDER BY task_id, listener, seq`,
      [listeners],
    );
  }

  private async readNext(ids: string[]): Promise<(OwedDelivery | undefined)[]> {
    const { s } = this;
    const owed = await this.database.query<OwedDelivery & Placed>(
      `SELECT place::int, d.id, d.task_id AS "taskId", d.config_id AS "configId", d.listener, d.seq,
         d.task_state AS "taskState", t.agent, t.skill,
         (SELECT coalesce(sum(octet_length(body)), 0)::float8 FROM ${s}.event
          WHERE d.listener IS NULL AND task_id = d.task_id AND seq <= d.seq AND kind <> ALL($2)) AS bytes,
         CASE WHEN d.attempted_at IS NOT NULL THEN now() END AS "retriedAt"
       FROM unnest($1::uuid[]) WITH ORDINALITY AS asked(id, place),
       LATERAL (SELECT * FROM ${s}.webhook_delivery WHERE id = asked.id OFFSET 0) own,
       LATERAL (SELECT agent, skill FROM ${s}.task WHERE id = own.task_id OFFSET 0) t, LATERAL (
         SELECT * FROM (SELECT * FROM ${s}.webhook_delivery WHERE task_id = own.task_id OFFSET 0) of_task
         WHERE state = 'pending' AND (config_id = own.config_id OR listener = own.listener)
         ORDER BY seq, id LIMIT 1
       ) d`,
      [ids, HIDDEN_KINDS.visible],
    );
    return inPlaces(ids, owed);
  }

  /** Gives the new state of each delivery that was pending. `error` is as it is stored. */
  private async record(
    ids: string[],
    error: string | null,
    locking: 'SKIP LOCKED' | '' = '',
  ): Promise<(DeliveryState | undefined)[]> {
    const table = `${this.s}.webhook_delivery`;
    const rows = await this.database.query<{ id: string; state: DeliveryState }>(
      `UPDATE ${table} d SET
         attempts = attempts + 1, attempted_at = now(), last_error = coalesce($2::text, last_error),
         state = CASE WHEN $2::text IS NULL AND EXISTS (
             SELECT FROM (SELECT * FROM ${table} WHERE task_id = d.task_id OFFSET 0) earlier
             WHERE (earlier.config_id = d.config_id OR earlier.listener = d.listener)
               AND earlier.state = 'pending' AND earlier.seq < d.seq
           ) THEN 'pending' WHEN $2::text IS NULL THEN 'delivered'
           WHEN queued_at < now() - $3 * interval '1 ms' THEN 'dead' ELSE 'pending' END
       WHERE state || '' = 'pending' AND id = ANY(ARRAY(
         SELECT free.id FROM unnest($1::uuid[]) AS asked(id),
         LATERAL (SELECT id FROM ${table} WHERE id = asked.id FOR NO KEY UPDATE ${locking}) free))
       RETURNING id, state`,
      [ids, error, this.config.push.retryForMs],
    );
    const states = new Map(rows.map(({ id, state }) => [id, state]));
    return ids.map((id) => states.get(id));
  }
}

function queueOfSeries({ listener }: DeliverySeries): QueueName {
  return listener === null ? 'webhooks' : queueOf(listener);
}

function keyOf({ taskId, configId }: DeliverySeries): string {
  return derivedId(taskId, configId);
}

/** Webhooks share a replica by their origins and URLs, and a listener's events by their tenants. */
function jobOf(delivery: Addressed): JobInsert<DeliveryJob> {
  const { id: deliveryId, url, tenant, callerId } = delivery;
  const id = url === null ? groupPath(tenant ?? callerId) : groupPath(new URL(url).origin, url);
  return { data: { deliveryId }, singletonKey: keyOf(delivery), group: { id } };
}
