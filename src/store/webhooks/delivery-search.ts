import { Injectable } from '@nestjs/common';
import { conditionsOf } from '../conditions.js';
import { Database, type Sql, type Transaction } from '../connection/database.js';
import { DeliveryRepository } from './delivery.repository.js';
import type { DeliveryRow, DeliveryState } from '../entities.js';
import { Params } from '../task/task-row.js';

export interface AddressedDelivery extends Omit<DeliveryRow, 'queuedAt'> {
  url: string;
}

export interface DeliveryFilter {
  id?: string;
  taskId?: string;
  /** `failing` is any that is not delivered and has had a try that failed. */
  state?: DeliveryState | 'failing';
  /** An id. Ids begin with the time. */
  before?: string;
}

interface Undelivered {
  pending: number;
  dead: number;
  failing: number;
}

const FAILING = "d.state <> 'delivered' AND d.last_error IS NOT NULL";

/** Every caller's deliveries, for operators. */
@Injectable()
export class DeliverySearch {
  private readonly s: string;

  constructor(
    private readonly database: Database,
    private readonly deliveries: DeliveryRepository,
  ) {
    this.s = database.schema;
  }

  /** The latest first. */
  list(
    filter: DeliveryFilter,
    limit: number,
    sql: Sql = this.database,
  ): Promise<AddressedDelivery[]> {
    const params = new Params();
    const isFailing = filter.state === 'failing';
    const conditions = conditionsOf(params, [
      ['d.id =', filter.id],
      ['d.task_id =', filter.taskId],
      ['d.state =', isFailing ? undefined : filter.state],
      ['d.id <', filter.before],
    ]);
    return sql.query(
      `SELECT d.id, d.task_id AS "taskId", d.config_id AS "configId", d.seq,
         d.task_state AS "taskState", d.state, d.attempts, d.last_error AS "lastError",
         d.created_at AS "createdAt", d.attempted_at AS "attemptedAt",
         (SELECT url FROM ${this.s}.push_config WHERE task_id = d.task_id AND id = d.config_id)
       FROM ${this.s}.webhook_delivery d WHERE ${conditions} AND ${isFailing ? FAILING : 'true'}
       ORDER BY d.id DESC LIMIT ${params.add(limit)}`,
      params.values,
    );
  }

  /** Reads only the undelivered, through their index. */
  async undelivered(): Promise<Undelivered> {
    const [counts] = await this.database.query<Undelivered>(
      `SELECT count(*) FILTER (WHERE state = 'pending')::int AS pending,
         count(*) FILTER (WHERE state = 'dead')::int AS dead,
         count(*) FILTER (WHERE ${FAILING})::int AS failing
       FROM ${this.s}.webhook_delivery d WHERE state <> 'delivered'`,
    );
    return counts ?? { pending: 0, dead: 0, failing: 0 };
  }

  /** Begins a new series of tries now. Resolves to the delivery as it was, if there is one. */
  async redeliver(tx: Transaction, id: string): Promise<AddressedDelivery | undefined> {
    await tx.query(`SELECT FROM ${this.s}.webhook_delivery WHERE id = $1 FOR NO KEY UPDATE`, [id]);
    const [delivery] = await this.list({ id }, 1, tx);
    if (!delivery) return undefined;
    await tx.query(
      `UPDATE ${this.s}.webhook_delivery SET state = 'pending', queued_at = now() WHERE id = $1`,
      [id],
    );
    // A pending delivery already has its job.
    if (delivery.state !== 'pending') await this.deliveries.schedule(tx, delivery, delivery.url);
    // A config's jobs go in order, so any of them that is backing off would hold this one up.
    await this.deliveries.hurry(tx, delivery.taskId, delivery.configId);
    return delivery;
  }
}
