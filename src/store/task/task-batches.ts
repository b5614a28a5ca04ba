import { Injectable } from '@nestjs/common';
import { OPEN_STATES } from '../../protocol/task-state.js';
import { Params } from '../conditions.js';
import { Database, type Sql, type Transaction } from '../connection/database.js';
import { TASK_COLUMNS, type TaskRow } from './task-row.js';
import { filterConditions, type TaskFilter } from './task-filter.js';

/** A batch takes no further task past this many events, so that deleting it stays a short job. */
export const BATCH_EVENTS = 100_000;

/** Finds and locks several tasks at a time, whoever owns them. */
@Injectable()
export class TaskBatches {
  constructor(private readonly database: Database) {}

  /**
   * Locks those of the tasks that still match the filter. It waits for a single task, but among
   * several it skips those that are locked, since waiting while holding locks could deadlock with a
   * batch of writes.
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

  /**
   * Makes the rest of the transaction fail at once on a lock, and not only at `statement_timeout`.
   */
  async waitForNoLock(tx: Transaction): Promise<void> {
    await tx.query(`SET LOCAL lock_timeout = '10ms'`);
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
