import { Injectable } from '@nestjs/common';
import { OPEN_STATES, TERMINAL_STATES } from '../../protocol/task-state.js';
import { Database, type Sql, type Transaction } from '../connection/database.js';
import { Params, TASK_COLUMNS, type TaskRow } from './task-row.js';
import { filterConditions, isNeeded, type TaskFilter } from './task-filter.js';

/** A batch takes no further task past this many events, so that deleting it stays a short job. */
const BATCH_EVENTS = 100_000;

const EXPIRED_AT_ONCE = 500;

/** Locks and deletes several tasks at a time, whoever owns them. */
@Injectable()
export class TaskBatches {
  constructor(private readonly database: Database) {}

  /**
   * Those of the tasks that still match. It waits for a lone task, but skips the busy ones among
   * several, since waiting with locks held could deadlock with a batch of writes.
   */
  lock(tx: Transaction, ids: string[], filter: TaskFilter): Promise<TaskRow[]> {
    const params = new Params();
    const inState = filter.states ? `t.state = ANY(${params.add(filter.states)})` : 'true';
    // Locked by id alone: given the filter too, the planner may read all that it matches.
    return tx.query(
      `WITH t AS MATERIALIZED (
         SELECT * FROM ${this.database.schema}.task WHERE id = ANY(${params.add(ids)})
         FOR NO KEY UPDATE ${ids.length > 1 ? 'SKIP LOCKED' : ''}
       )
       SELECT ${TASK_COLUMNS} FROM t WHERE ${inState} AND ${filterConditions(this.database.schema, params, filter)}`,
      params.values,
    );
  }

  /** Ended tasks past an age, which have no webhook pending and are not needed any more. */
  lockExpired(tx: Transaction, maxAgeMs: number): Promise<TaskRow[]> {
    const s = this.database.schema;
    return tx.query(
      `SELECT ${TASK_COLUMNS} FROM unnest($1::text[]) wanted(state), LATERAL (
         SELECT * FROM ${s}.task t
         WHERE state = wanted.state AND updated_at < now() - $2 * interval '1 ms' AND NOT (${isNeeded(s)})
           AND NOT EXISTS (SELECT FROM ${s}.webhook_delivery WHERE task_id = t.id AND state = 'pending')
         ORDER BY updated_at LIMIT ${EXPIRED_AT_ONCE} FOR UPDATE SKIP LOCKED
       ) t LIMIT ${EXPIRED_AT_ONCE}`,
      [TERMINAL_STATES, maxAgeMs],
    );
  }

  /** The ids of those that owe an undo, or are children of a task that may still go on. */
  async needed(sql: Sql, tasks: TaskRow[]): Promise<string[]> {
    const s = this.database.schema;
    const rows = await sql.query<{ id: string }>(
      `SELECT id FROM ${s}.task t WHERE id = ANY($1) AND (${isNeeded(s)})`,
      [tasks.map(({ id }) => id)],
    );
    return rows.map(({ id }) => id);
  }

  /** The ids of their children that are open, or have failed and so may have open ones below them. */
  async unfinishedChildren(sql: Sql, parents: TaskRow[]): Promise<string[]> {
    if (parents.length === 0) return [];
    const rows = await sql.query<{ id: string }>(
      `SELECT id FROM ${this.database.schema}.task WHERE parent_id = ANY($1) AND state = ANY($2)`,
      [parents.map(({ id }) => id), [...OPEN_STATES, 'TASK_STATE_FAILED']],
    );
    return rows.map(({ id }) => id);
  }

  /** The ids of those that have ever delegated to a remote agent. */
  async withRemoteTasks(sql: Sql, tasks: TaskRow[]): Promise<string[]> {
    if (tasks.length === 0) return [];
    const rows = await sql.query<{ id: string }>(
      `SELECT DISTINCT task_id AS id FROM ${this.database.schema}.event
       WHERE task_id = ANY($1) AND kind = 'delegated'`,
      [tasks.map(({ id }) => id)],
    );
    return rows.map(({ id }) => id);
  }

  /** Has the rest of the transaction fail on a lock, well before any `statement_timeout`. */
  async waitForNoLock(tx: Transaction): Promise<void> {
    await tx.query(`SET LOCAL lock_timeout = '10ms'`);
  }

  /** Their events, credentials, webhook configs and deliveries go with them. */
  async delete(tx: Transaction, tasks: TaskRow[]): Promise<void> {
    await tx.query(`DELETE FROM ${this.database.schema}.task WHERE id = ANY($1)`, [
      tasks.map(({ id }) => id),
    ]);
  }
}

/** Splits tasks, in order, into batches of about `BATCH_EVENTS` events at most. */
export function batchesOf(tasks: TaskRow[]): TaskRow[][] {
  const batches: TaskRow[][] = [];
  let events = BATCH_EVENTS;
  for (const task of tasks) {
    if (events >= BATCH_EVENTS) {
      batches.push([]);
      events = 0;
    }
    batches.at(-1)?.push(task);
    events += task.seq;
  }
  return batches;
}
