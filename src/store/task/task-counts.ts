import { Injectable } from '@nestjs/common';
import type { BlockCode } from '../../log/entries.js';
import type { TaskState } from '../../protocol/model.js';
import { PAUSED_STATES } from '../../protocol/task-state.js';
import { Database, type Sql } from '../connection/database.js';
import { keysOf, type Owner, type SkillRef } from './task-row.js';

const EVERYONE = '';
const MERGED_AT_ONCE = 20_000;

interface StateCount {
  agent: string;
  state: TaskState;
  count: number;
}

interface BlockedCount extends SkillRef {
  code: BlockCode;
  count: number;
}

interface RareCounts {
  undosDue: number;
  undosFailed: number;
  pausedChildren: number;
}

/** Reads the counters that triggers keep in step with the tasks, in the same transactions. */
@Injectable()
export class TaskCounts {
  private readonly table: string;

  constructor(private readonly database: Database) {
    this.table = `${database.schema}.task_count`;
  }

  async total(owner: Owner, states: readonly TaskState[]): Promise<number> {
    const [row] = await this.database.query<{ n: number | null }>(
      `SELECT sum(n)::float8 AS n FROM ${this.table}
       WHERE owner = ANY($1) AND agent = $2 AND state = ANY($3)`,
      [keysOf(owner), owner.agent, states],
    );
    return row?.n ?? 0;
  }

  /** Over all callers. */
  byState(sql: Sql = this.database): Promise<StateCount[]> {
    return sql.query(
      `SELECT agent, state, sum(n)::float8 AS count FROM ${this.table}
       WHERE owner = $1 GROUP BY agent, state HAVING sum(n) <> 0`,
      [EVERYONE],
    );
  }

  /** Counts that have no counter. Each is taken from a partial index that holds only such tasks. */
  async rare(): Promise<RareCounts> {
    const count = `SELECT count(*)::int FROM ${this.database.schema}.task WHERE`;
    const [row] = await this.database.query<RareCounts>(
      `SELECT (${count} undo = 'due') AS "undosDue", (${count} undo = 'failed') AS "undosFailed",
         (${count} parent_id IS NOT NULL AND state = ANY('{${PAUSED_STATES.join()}}')) AS "pausedChildren"`,
    );
    return row as RareCounts;
  }

  blocked(): Promise<BlockedCount[]> {
    return this.database.query(
      `SELECT agent, skill, block_code AS code, count(*)::int AS count FROM ${this.database.schema}.task
       WHERE block_code IS NOT NULL GROUP BY 1, 2, 3 ORDER BY 1, 2, 3`,
    );
  }

  /**
   * Adds up each connection's rows into slot 0. Rows that come to zero are deleted, so that no
   * owner's key outlasts that owner's tasks. Resolves to whether more may be left.
   */
  async merge(): Promise<boolean> {
    const [row] = await this.database.query<{ n: number; emptied: string[] }>(
      `WITH merged AS (
         DELETE FROM ${this.table} WHERE ctid = ANY(ARRAY(
           SELECT ctid FROM ${this.table} WHERE slot <> 0 LIMIT ${MERGED_AT_ONCE} FOR UPDATE SKIP LOCKED))
         RETURNING *
       ), sums AS (
         INSERT INTO ${this.table} AS c (owner, agent, state, slot, n)
         SELECT owner, agent, state, 0, sum(n) FROM merged GROUP BY 1, 2, 3 HAVING sum(n) <> 0 ORDER BY 1, 2, 3
         ON CONFLICT (owner, agent, state, slot) DO UPDATE SET n = c.n + excluded.n RETURNING owner, n
       )
       SELECT count(*)::int AS n, ARRAY(SELECT owner FROM sums WHERE n = 0) AS emptied FROM merged`,
    );
    if (row?.emptied.length) {
      await this.database.query(
        `DELETE FROM ${this.table} WHERE ctid = ANY(ARRAY(
           SELECT ctid FROM ${this.table} WHERE owner = ANY($1) AND slot = 0 AND n = 0 FOR UPDATE SKIP LOCKED))`,
        [row.emptied],
      );
    }
    return row?.n === MERGED_AT_ONCE;
  }
}
