import { Injectable } from '@nestjs/common';
import type { JobInsert } from 'pg-boss';
import { A2AConfig } from '../../lib/config.js';
import type { DecryptionError } from '../../lib/decryption-error.js';
import { derivedId, timeOrderedId } from '../../lib/ids.js';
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

/** A delivery's job. It holds no content: the task is read when the job runs. */
export interface DeliveryJob {
  deliveryId: string;
}

/** A task and one of its receivers: a webhook's config, or a listener. Its deliveries go in order. */
export type DeliverySeries = Pick<DeliveryRow, 'taskId' | 'configId' | 'listener'>;

/** A delivery, with the fields that decide which group's share of a replica it uses. */
export interface Addressed extends DeliverySeries {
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
  /** It is a webhook that was resent, and its receiver has since been sent a later state. */
  isOutdated: boolean;
}

/** The receiver of a task as it now stands. */
interface Receiver extends Partial<Pick<Addressed, 'configId' | 'listener' | 'url'>> {
  task: TaskRow;
}

/** The record of each webhook and event that is owed or was delivered. Its job does the scheduling. */
@Injectable()
export class DeliveryRepository {
  private readonly s: string;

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

  /** Ends the back-off of a line's deliveries. */
  hurry(tx: Transaction, line: DeliverySeries): Promise<void> {
    return this.jobs.hurry(tx, queueOfSeries(line), keyOf(line));
  }

  /**
   * The earliest delivery still owed in the same line as this one. The queue orders a line's jobs by
   * when their transactions began, which need not be the order in which they committed.
   */
  async nextInSeries(id: string): Promise<OwedDelivery | undefined> {
    const { s } = this;
    const [owed] = await this.database.query<OwedDelivery>(
      `SELECT d.id, d.task_id AS "taskId", d.config_id AS "configId", d.listener, d.seq,
         d.task_state AS "taskState", t.agent, t.skill,
         (SELECT coalesce(sum(octet_length(body)), 0)::float8 FROM ${s}.event
          WHERE d.listener IS NULL AND task_id = d.task_id AND seq <= d.seq AND kind <> ALL($2)) AS bytes,
         ${laterWebhook(s, 'd')} IS NOT NULL AS "isOutdated"
       FROM ${s}.webhook_delivery own JOIN ${s}.task t ON t.id = own.task_id, LATERAL (
         SELECT * FROM (SELECT * FROM ${s}.webhook_delivery WHERE task_id = own.task_id OFFSET 0) of_task
         WHERE state = 'pending' AND (config_id = own.config_id OR listener = own.listener)
         ORDER BY seq, id LIMIT 1
       ) d WHERE own.id = $1`,
      [id, HIDDEN_KINDS.visible],
    );
    return owed;
  }

  /**
   * Records a try. A failure stays `pending` until the delivery has been owed for too long. So does
   * an event during whose call an earlier one was resent, since its listener must hear of it last.
   */
  async recordAttempt(
    { id, taskId }: Pick<DeliveryRow, 'id' | 'taskId'>,
    error: string | undefined,
  ): Promise<DeliveryState | undefined> {
    // A listener's error may be of any length, and may have a character that Postgres refuses.
    const text = error?.slice(0, MAX_ERROR_LENGTH).replaceAll('\0', '\uFFFD');
    const [row] = await this.database.query<{ state: DeliveryState }>(
      `UPDATE ${this.s}.webhook_delivery d SET
         attempts = attempts + 1, attempted_at = now(), last_error = coalesce($2::text, last_error),
         state = CASE WHEN $2::text IS NULL AND listener IS NOT NULL AND EXISTS (
             SELECT FROM (SELECT * FROM ${this.s}.webhook_delivery WHERE task_id = d.task_id OFFSET 0) earlier
             WHERE earlier.listener = d.listener AND earlier.state = 'pending' AND earlier.seq < d.seq
           ) THEN 'pending' WHEN $2::text IS NULL THEN 'delivered'
           WHEN queued_at < now() - $3 * interval '1 ms' THEN 'dead' ELSE 'pending' END
       WHERE id = $1 AND state = 'pending' RETURNING state`,
      [
        id,
        text === undefined ? null : this.cipher.seal('delivery error', taskId, text),
        this.config.push.retryForMs,
      ],
    );
    return row?.state;
  }

  /** Shows operators why a line's deliveries wait. The message has no content, and counts as no try. */
  async recordUndecrypted(line: DeliverySeries, { message }: DecryptionError): Promise<void> {
    await this.database.query(
      `UPDATE ${this.s}.webhook_delivery SET attempted_at = now(), last_error = $4
       WHERE task_id = $1 AND state || '' = 'pending' AND (config_id = $2 OR listener = $3)`,
      [line.taskId, line.configId, line.listener, message],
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
}

/**
 * The id of the latest webhook that went out after the one at the alias `d`, to the same receiver. A
 * try that failed counts, since the receiver may have taken it and only its reply been lost.
 */
export function laterWebhook(s: string, d: string): string {
  return `(SELECT id FROM (SELECT * FROM ${s}.webhook_delivery WHERE task_id = ${d}.task_id OFFSET 0) later
    WHERE later.config_id = ${d}.config_id AND later.seq > ${d}.seq AND later.attempts > 0
    ORDER BY later.seq DESC, later.id DESC LIMIT 1)`;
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
