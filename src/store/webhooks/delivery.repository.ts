import { Injectable } from '@nestjs/common';
import { A2AConfig } from '../../lib/config.js';
import { derivedId, timeOrderedId } from '../../lib/ids.js';
import { Database, type Transaction } from '../connection/database.js';
import {
  DeliveryEntity,
  PushConfigEntity,
  type DeliveryRow,
  type DeliveryState,
} from '../entities.js';
import { groupPath } from '../jobs/job-groups.js';
import { JobQueue } from '../jobs/job-queue.js';
import { HIDDEN_KINDS } from '../task/log-columns.js';
import type { TaskRow } from '../task/task-row.js';

export interface DeliveryJob {
  deliveryId: string;
}

export interface OwedDelivery extends Pick<DeliveryRow, 'id' | 'taskId' | 'configId' | 'seq'> {
  agent: string;
  /** Of the events that its body is made from. */
  bytes: number;
}

/** The record of each webhook that is owed or was sent. Its queue job does the scheduling. */
@Injectable()
export class DeliveryRepository {
  constructor(
    private readonly database: Database,
    private readonly jobs: JobQueue,
    private readonly config: A2AConfig,
  ) {}

  /** Owes the task as it now stands to each of its configs, or to the one named. */
  async enqueue(tx: Transaction, task: TaskRow, configId?: string): Promise<void> {
    const where = { taskId: task.id, ...(configId !== undefined && { id: configId }) };
    for (const config of await tx.orm((orm) => orm.findBy(PushConfigEntity, where))) {
      const { id: taskId, seq, state: taskState } = task;
      const delivery = { id: timeOrderedId(), taskId, configId: config.id, seq, taskState };
      await tx.orm((orm) => orm.insert(DeliveryEntity, delivery));
      await this.schedule(tx, delivery, config.url);
    }
  }

  async schedule(
    tx: Transaction,
    { id, taskId, configId }: Pick<DeliveryRow, 'id' | 'taskId' | 'configId'>,
    url: string,
  ): Promise<void> {
    await this.jobs.send(tx, 'webhooks', { deliveryId: id } satisfies DeliveryJob, {
      singletonKey: derivedId(taskId, configId),
      group: { id: groupPath(new URL(url).origin, url) },
    });
  }

  /** Ends the back-off of a config's deliveries. */
  async hurry(tx: Transaction, taskId: string, configId: string): Promise<void> {
    await this.jobs.hurry(tx, 'webhooks', derivedId(taskId, configId));
  }

  /**
   * The earliest delivery still owed to the same config as this one. The queue orders a config's
   * jobs by when their transactions began, which need not be the order in which they committed.
   */
  async nextInLine(id: string): Promise<OwedDelivery | undefined> {
    const s = this.database.schema;
    const [owed] = await this.database.query<OwedDelivery>(
      `SELECT d.id, d.task_id AS "taskId", d.config_id AS "configId", d.seq,
         (SELECT agent FROM ${s}.task WHERE id = d.task_id),
         (SELECT coalesce(sum(octet_length(body)), 0)::float8 FROM ${s}.event
          WHERE task_id = d.task_id AND seq <= d.seq AND kind <> ALL($2)) AS bytes
       FROM ${s}.webhook_delivery d
       WHERE d.state = 'pending'
         AND (d.task_id, d.config_id) = (SELECT task_id, config_id FROM ${s}.webhook_delivery WHERE id = $1)
       ORDER BY d.seq, d.id LIMIT 1`,
      [id, HIDDEN_KINDS.visible],
    );
    return owed;
  }

  /** Records a try. A failure stays `pending` until the delivery has been owed for too long. */
  async recordAttempt(id: string, error: string | undefined): Promise<DeliveryState | undefined> {
    const [row] = await this.database.query<{ state: DeliveryState }>(
      `UPDATE ${this.database.schema}.webhook_delivery SET
         attempts = attempts + 1, attempted_at = now(), last_error = coalesce($2::text, last_error),
         state = CASE WHEN $2::text IS NULL THEN 'delivered'
           WHEN queued_at < now() - $3 * interval '1 ms' THEN 'dead' ELSE 'pending' END
       WHERE id = $1 AND state = 'pending' RETURNING state`,
      [id, error ?? null, this.config.push.retryForMs],
    );
    return row?.state;
  }
}
