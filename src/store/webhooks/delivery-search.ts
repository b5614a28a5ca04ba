import { Injectable } from '@nestjs/common';
import { DecryptionError } from '../../lib/decryption-error.js';
import { conditionsOf, Params, taskIdCondition } from '../conditions.js';
import { Database, type Sql, type Transaction } from '../connection/database.js';
import { ContentCipher } from '../encryption/content-cipher.js';
import type { DeliveryRow, DeliveryState } from '../entities.js';
import { DeliveryRepository } from './delivery.repository.js';
import { calledListeners } from './listener.repository.js';

export interface AddressedDelivery extends Omit<DeliveryRow, 'queuedAt'> {
  /** The URL, if the receiver is a webhook. */
  url: string | null;
  agent: string;
  skill: string;
  callerId: string;
  tenant: string | null;
}

export interface DeliveryFilter {
  ids?: string[];
  /** The whole id, or part of it. */
  taskId?: string;
  agent?: string;
  callerId?: string;
  tenant?: string;
  /** The webhook's host, in lower case, with any port. */
  host?: string;
  listener?: string;
  /** `failing` is any that is not delivered, and has had a try that failed or has no replica to call it. */
  state?: DeliveryState | 'failing';
  /** Only deliveries before this id. Ids are ordered by time. */
  before?: string;
}

interface Undelivered {
  pending: number;
  dead: number;
  failing: number;
  failingEvents: number;
}

const UNHEARD =
  'No running replica calls this listener. If it was renamed, give the new method this "id". If it ' +
  'was removed, forget it.';

/**
 * Only a URL's host can be searched. The rest may hold a key, which a filter must not let anyone
 * guess.
 */
const HOST = `regexp_replace(lower(substring(c.url from '//(?:[^/?#]*@)?([^/?#]*)')), ':(80|443)$', '')`;

/** Every caller's deliveries, for operators. */
@Injectable()
export class DeliverySearch {
  private readonly s: string;
  /** The conditions on the alias `d` that its listener is on no running replica, and that it is failing. */
  private readonly isUnheard: string;
  private readonly isFailing: string;

  constructor(
    private readonly database: Database,
    private readonly deliveries: DeliveryRepository,
    private readonly cipher: ContentCipher,
  ) {
    this.s = database.schema;
    this.isUnheard = `d.state <> 'delivered' AND d.listener IS NOT NULL AND d.listener <> ALL(${calledListeners(this.s)})`;
    this.isFailing = `d.state <> 'delivered' AND (d.state = 'dead' OR d.last_error IS NOT NULL OR ${this.isUnheard})`;
  }

  /** The latest first. */
  async list(
    filter: DeliveryFilter,
    limit: number,
    sql: Sql = this.database,
  ): Promise<AddressedDelivery[]> {
    const params = new Params();
    const rows = await sql.query<AddressedDelivery & { isUnheard: boolean }>(
      `SELECT d.id, d.task_id AS "taskId", d.config_id AS "configId", d.listener, d.seq,
         d.task_state AS "taskState", d.state, d.attempts, d.last_error AS "lastError",
         d.created_at AS "createdAt", d.attempted_at AS "attemptedAt",
         c.url, t.agent, t.skill, t.caller AS "callerId", t.tenant, ${this.isUnheard} AS "isUnheard"
       FROM ${this.matching(params, filter)} ORDER BY d.id DESC LIMIT ${params.add(limit)}`,
      params.values,
    );
    return rows.map(({ isUnheard, ...row }) => {
      const isOwnError = row.state === 'dead' && row.lastError !== null;
      return { ...row, lastError: isUnheard && !isOwnError ? UNHEARD : this.errorOf(row) };
    });
  }

  async oldestIds(filter: DeliveryFilter, limit: number): Promise<string[]> {
    const params = new Params();
    const rows = await this.database.query<{ id: string }>(
      `SELECT d.id FROM ${this.matching(params, filter)} ORDER BY d.id LIMIT ${params.add(limit)}`,
      params.values,
    );
    return rows.map(({ id }) => id);
  }

  /** Reads only the undelivered, through their index. */
  async undelivered(): Promise<Undelivered> {
    const [counts] = await this.database.query<Undelivered>(
      `SELECT count(*) FILTER (WHERE state = 'pending')::int AS pending,
         count(*) FILTER (WHERE state = 'dead')::int AS dead,
         count(*) FILTER (WHERE ${this.isFailing})::int AS failing,
         count(*) FILTER (WHERE listener IS NOT NULL AND ${this.isFailing})::int AS "failingEvents"
       FROM ${this.s}.webhook_delivery d WHERE state <> 'delivered'`,
    );
    return counts ?? { pending: 0, dead: 0, failing: 0, failingEvents: 0 };
  }

  /**
   * Begins a new series of tries now, for those that match. Resolves to them as they were, oldest
   * first.
   */
  async redeliver(
    tx: Transaction,
    ids: string[],
    filter?: DeliveryFilter,
  ): Promise<AddressedDelivery[]> {
    const table = `${this.s}.webhook_delivery`;
    // All the deliveries of these tasks, since later ones may be sent again too.
    await tx.query(
      `SELECT FROM ${table} WHERE task_id = ANY(ARRAY(SELECT task_id FROM ${table} WHERE id = ANY($1)))
       ORDER BY id FOR NO KEY UPDATE`,
      [ids],
    );
    const found = (await this.list({ ...filter, ids }, ids.length, tx)).reverse();
    await tx.query(`UPDATE ${table} SET state = 'pending', queued_at = now() WHERE id = ANY($1)`, [
      found.map(({ id }) => id),
    ]);
    const withNoJob = found.filter(({ state }) => state !== 'pending');
    await this.deliveries.schedule(tx, [...withNoJob, ...(await this.oweLater(tx, withNoJob))]);
    // A series' jobs go in order, so any of them that is backing off would hold this one up.
    for (const delivery of found) await this.deliveries.endBackOff(tx, delivery);
    return found;
  }

  /** Owes again what was delivered after these, so that no receiver is left with an old state. */
  private async oweLater(
    tx: Transaction,
    resent: AddressedDelivery[],
  ): Promise<AddressedDelivery[]> {
    const table = `${this.s}.webhook_delivery`;
    if (resent.length === 0) return [];
    const later = await tx.query<{ id: string }>(
      `UPDATE ${table} d SET state = 'pending', queued_at = now() FROM ${table} resent
       WHERE resent.id = ANY($1) AND d.task_id = resent.task_id
         AND (d.config_id = resent.config_id OR d.listener = resent.listener)
         AND d.seq > resent.seq AND d.state = 'delivered' RETURNING d.id`,
      [resent.map(({ id }) => id)],
    );
    return this.list({ ids: later.map(({ id }) => id) }, later.length, tx);
  }

  /** A key that is missing for one task must not hide the other tasks' deliveries. */
  private errorOf({ taskId, lastError }: Pick<DeliveryRow, 'taskId' | 'lastError'>): string | null {
    try {
      return lastError && this.cipher.open('delivery error', taskId, lastError);
    } catch (error) {
      if (error instanceof DecryptionError) return error.message;
      throw error;
    }
  }

  /** The deliveries `d` that match, each with its task `t` and a webhook with its config `c`. */
  private matching(params: Params, filter: DeliveryFilter): string {
    const isFailing = filter.state === 'failing';
    const conditions = conditionsOf(params, [
      ['d.state =', isFailing ? undefined : filter.state],
      ['d.id <', filter.before],
      ['d.listener =', filter.listener],
      ['t.agent =', filter.agent],
      ['t.caller =', filter.callerId],
      ['t.tenant =', filter.tenant],
      [`${HOST} =`, filter.host?.replace(/:(80|443)$/, '')],
    ]);
    return `${this.s}.webhook_delivery d JOIN ${this.s}.task t ON t.id = d.task_id
      LEFT JOIN ${this.s}.push_config c ON c.task_id = d.task_id AND c.id = d.config_id
      WHERE ${conditions} AND ${isFailing ? this.isFailing : 'true'}
        AND ${taskIdCondition(params, 'd.task_id', filter.taskId)}
        AND ${filter.ids ? `d.id = ANY(${params.add(filter.ids)})` : 'true'}`;
  }
}
