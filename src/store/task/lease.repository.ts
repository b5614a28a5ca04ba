import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { A2AConfig } from '../../lib/config.js';
import type { TaskState } from '../../protocol/model.js';
import { Database, type Sql, type Transaction } from '../connection/database.js';
import { ContentCipher } from '../encryption/content-cipher.js';
import { skillName, TASK_COLUMNS, type SkillRef, type TaskRow } from './task-row.js';

/** A lease that is no longer its holder's, or whose task was canceled. `state` is null if it was deleted. */
interface LostLease {
  lease: string;
  state: TaskState | null;
  /** The task was canceled, and its run keeps the lease until the steps in flight are over. */
  isKept: boolean;
}

/** A task whose lease has run out. */
interface ExpiredLease extends TaskRow {
  /**
   * The replica's heartbeat went on well after the lease ran out. So the renewals failed because of
   * the database, and not because of a crash.
   */
  outlived: boolean;
}

const SWEEP_SIZE = 200;
const PREFIX_LENGTH = 19;

/**
 * A lease begins with the same characters as its replica's id, so that a sweep can tell whose it
 * is.
 */
export function leasePrefix(replicaId: string): string {
  return replicaId.slice(0, PREFIX_LENGTH);
}

export function newLease(replicaId: string): string {
  return leasePrefix(replicaId) + randomUUID().slice(PREFIX_LENGTH);
}

/** Which replica holds which run, on the database's clock, and which replicas are alive. */
@Injectable()
export class LeaseRepository {
  private readonly s: string;
  private readonly until: string;

  constructor(
    private readonly database: Database,
    private readonly config: A2AConfig,
    private readonly cipher: ContentCipher,
  ) {
    this.s = database.schema;
    this.until = `now() + interval '${config.runs.leaseMs} ms'`;
  }

  /**
   * Renews leases, and gives those that are lost. It skips locked rows rather than risk a deadlock
   * with a batch of writes. That is safe, since a write renews the lease too.
   */
  renew(held: readonly Pick<TaskRow, 'id' | 'lease'>[]): Promise<LostLease[]> {
    return this.database.queryPromptly(
      `WITH held AS (SELECT * FROM unnest($1::uuid[], $2::uuid[]) AS h(id, lease)),
       renewed AS (
         UPDATE ${this.s}.task SET lease_expires_at = ${this.until} WHERE id = ANY(ARRAY(
           SELECT t.id FROM ${this.s}.task t JOIN held USING (id, lease)
           FOR NO KEY UPDATE OF t SKIP LOCKED))
       )
       SELECT held.lease, t.state, (t.lease = held.lease) IS TRUE AS "isKept" FROM held LEFT JOIN ${this.s}.task t USING (id)
       WHERE t.lease IS DISTINCT FROM held.lease OR t.state = 'TASK_STATE_CANCELED'`,
      [held.map(({ id }) => id), held.map(({ lease }) => lease)],
    );
  }

  async expiredIds(): Promise<string[]> {
    const rows = await this.database.query<{ id: string }>(
      `SELECT id FROM ${this.s}.task WHERE run_state = 'running' AND lease_expires_at < now() LIMIT ${SWEEP_SIZE}`,
    );
    return rows.map(({ id }) => id);
  }

  lockExpired(tx: Transaction, ids: string[]): Promise<ExpiredLease[]> {
    return tx.query(
      `SELECT ${TASK_COLUMNS}, EXISTS (
         SELECT FROM ${this.s}.heartbeat r
         WHERE left(r.id::text, ${PREFIX_LENGTH}) = left(t.lease::text, ${PREFIX_LENGTH})
           AND r.alive_until > t.lease_expires_at + $2 * interval '1 ms'
       ) AS outlived
       FROM ${this.s}.task t WHERE t.id = ANY($1) AND t.lease_expires_at < now()
       ORDER BY t.id FOR NO KEY UPDATE OF t SKIP LOCKED`,
      [ids, this.config.runs.leaseMs / 2],
    );
  }

  /** Records that a replica is alive and has these skills and its keys, and forgets long dead ones. */
  async announce(replicaId: string, skills: readonly SkillRef[]): Promise<void> {
    // A replica that runs no tasks lists no keys, so that no task is left for it to decrypt.
    const keys = this.config.runs.concurrency > 0 ? this.cipher.keys : [];
    await this.database.queryPromptly(
      `WITH forgotten AS (
         DELETE FROM ${this.s}.heartbeat WHERE alive_until < now() - interval '1 day' AND id <> $1
       )
       INSERT INTO ${this.s}.heartbeat AS h (id, alive_until, skills, key_ids) VALUES ($1, ${this.until}, $2, $3)
       ON CONFLICT (id) DO UPDATE SET alive_until = excluded.alive_until,
         alive_since = CASE WHEN h.alive_until < now() THEN now() ELSE h.alive_since END`,
      [replicaId, skills.map(skillName), keys.map(({ id }) => id)],
    );
  }

  /** Whether a live replica has the task's skill, the keys of its log and this further key. */
  async someoneDecrypts(sql: Sql, task: TaskRow, keyId: string): Promise<boolean> {
    const replicas = await sql.query(
      `SELECT FROM ${this.s}.heartbeat WHERE alive_until > now() AND $2 = ANY(skills)
         AND key_ids @> (SELECT t.key_ids || $3::text FROM ${this.s}.task t WHERE t.id = $1) LIMIT 1`,
      [task.id, skillName(task), keyId],
    );
    return replicas.length > 0;
  }

  /** Marks a replica as gone. Its row stays, to show when its skills were last served. */
  async withdraw(replicaId: string): Promise<void> {
    await this.database.query(`UPDATE ${this.s}.heartbeat SET alive_until = now() WHERE id = $1`, [
      replicaId,
    ]);
  }
}
