import { Injectable } from '@nestjs/common';
import type { KeptReason } from '../../api/erasure.js';
import { A2AConfig } from '../../lib/config.js';
import { OPEN_STATES, TERMINAL_STATES } from '../../protocol/task-state.js';
import { Database, type Sql, type Transaction } from '../connection/database.js';
import { GIVE_UP_MS } from '../jobs/remote-jobs.js';
import { LogCache } from './log-cache.js';
import { batchesOf } from './task-batches.js';
import { MAY_BE_RETRIED } from './task-filter.js';
import { TASK_COLUMNS, type TaskRow } from './task-row.js';

/** Where a task stands: in which tree, and what would keep it from being deleted. */
export interface TreeSurvey {
  id: string;
  /** The topmost task above it that is stored, or the task itself. */
  rootId: string;
  /** The tasks and the events of the whole tree. A root that has not ended counts alone. */
  size: number;
  events: number;
  obstacle: Obstacle | null;
}

export interface Obstacle {
  reason: KeptReason;
  heldBy: string;
  /** The obstacle has only just arisen, and is likely to be gone in a moment. */
  isFresh?: boolean;
}

/** Obstacles that a deletion may ignore. */
export interface IgnoredObstacles {
  /**
   * Gives up the undos of a task that is asked for by its id, if they have failed or cannot run. Once
   * its root has ended, only the tasks below it can then keep it. Otherwise two such tasks of one
   * tree would keep each other for ever.
   */
  writeOff?: boolean;
  /** The event whose listener asks for the deletion. */
  eventId?: string;
}

/** A place in the walk through expired tasks. The time is text, which keeps its microseconds. */
export interface ExpiredRoot {
  id: string;
  at: string;
  /** It has failed, and owes no undo. */
  isFailed: boolean;
}

const IS_OPEN = `state = ANY('{${OPEN_STATES.join()}}')`;
const NIL = '00000000-0000-0000-0000-000000000000';
const JUST_NOW = `now() - interval '3 s'`;

/**
 * The condition that the task `t` has undos which have failed, or which cannot run: it has ended, and
 * is blocked for a missing key, or no replica of the last day had both its skill and its keys.
 */
function hasStuckUndo(s: string): string {
  return `(t.undo = 'failed' OR t.undo IN ('owed', 'due') AND NOT t.${IS_OPEN} AND (
    t.run_state = 'blocked' OR NOT EXISTS (
      SELECT FROM ${s}.heartbeat h WHERE h.alive_until > now() - interval '1 day'
        AND t.agent || '/' || t.skill = ANY(h.skills) AND h.key_ids @> coalesce(t.key_ids, '{}'))))`;
}

/** Reads, locks and deletes tasks together with all that is below them, whoever owns them. */
@Injectable()
export class TaskTrees {
  private readonly s: string;

  constructor(
    private readonly database: Database,
    private readonly cache: LogCache,
    private readonly config: A2AConfig,
  ) {
    this.s = database.schema;
  }

  /**
   * Surveys those of the tasks that exist, in the order given. A delivery that still could not be
   * decrypted at the end of `push.retryForMs` stays pending, in case the key comes back, but no
   * longer keeps its task from being deleted.
   */
  survey(
    ids: string[],
    { writeOff = false, eventId }: IgnoredObstacles = {},
    tx?: Transaction,
  ): Promise<TreeSurvey[]> {
    const { s } = this;
    // Each `OFFSET 0` keeps the planner to an index, where it might read a whole table for each level.
    return this.walk(
      `WITH RECURSIVE above AS (
         SELECT t.id, place, $2 AND ${hasStuckUndo(s)} AS is_written_off, 0 AS height, t.id AS root, t.parent_id
         FROM unnest($1::uuid[]) WITH ORDINALITY given(id, place),
           LATERAL (SELECT * FROM ${s}.task WHERE id = given.id OFFSET 0) t
         UNION ALL
         SELECT a.id, a.place, a.is_written_off, a.height + 1, p.id, p.parent_id
         FROM above a, LATERAL (SELECT * FROM ${s}.task WHERE id = a.parent_id OFFSET 0) p
       ), asked AS (
         SELECT a.*, CASE WHEN a.is_written_off AND NOT t.${IS_OPEN} THEN a.id ELSE a.root END AS top,
           t.parent_id IS NULL AND ${MAY_BE_RETRIED} AS may_retry
         FROM (SELECT DISTINCT ON (id) * FROM above ORDER BY id, height DESC) a,
           LATERAL (SELECT * FROM ${s}.task WHERE id = a.root OFFSET 0) t
       ), tree AS (
         SELECT tops.top, t.id, t.seq, t.state, t.undo FROM (SELECT DISTINCT top FROM asked) tops,
           LATERAL (SELECT * FROM ${s}.task WHERE id = tops.top OFFSET 0) t
         UNION ALL
         SELECT tree.top, c.id, c.seq, c.state, c.undo
         FROM tree, LATERAL (SELECT * FROM ${s}.task WHERE parent_id = tree.id OFFSET 0) c
         WHERE NOT (tree.id = tree.top AND tree.${IS_OPEN})
       ), obstacles AS (
         SELECT top, id, 1 AS rank, 'NOT_ENDED' AS reason, false AS is_fresh FROM tree WHERE ${IS_OPEN}
         UNION ALL
         SELECT top, id, 2, 'OWES_UNDO', false FROM tree
         WHERE undo <> 'done' AND id NOT IN (SELECT id FROM asked WHERE is_written_off)
         UNION ALL
         SELECT top, id, 3, 'OWES_DELIVERY', d.is_fresh FROM tree, LATERAL (
           SELECT attempts = 0 AND queued_at > ${JUST_NOW} AS is_fresh FROM ${s}.webhook_delivery
           WHERE task_id = tree.id AND state || '' = 'pending' AND id IS DISTINCT FROM $3::uuid
             AND (attempted_at > queued_at + $4 * interval '1 ms') IS NOT TRUE OFFSET 0) d
         UNION ALL
         SELECT top, id, 4, 'OWES_CANCEL', j.is_fresh FROM tree, LATERAL (
           SELECT queued_at > ${JUST_NOW} AS is_fresh FROM ${s}.remote_job
           WHERE task_id = tree.id AND is_cancel AND queued_at > now() - interval '${GIVE_UP_MS} ms' OFFSET 0) j
       )
       SELECT a.id, a.root AS "rootId", sums.size, sums.events, CASE
         WHEN o.rank = 1 OR o.reason IS NOT NULL AND NOT needed
           THEN json_build_object('reason', o.reason, 'heldBy', o.id, 'isFresh', o.is_fresh)
         WHEN needed THEN json_build_object('reason', 'NEEDED_FOR_RETRY', 'heldBy', a.root) END AS obstacle
       FROM (SELECT *, may_retry AND id <> top AS needed FROM asked) a
       JOIN (SELECT top, count(*)::int AS size, sum(seq)::float8 AS events FROM tree GROUP BY top) sums USING (top)
       LEFT JOIN (SELECT DISTINCT ON (top) * FROM obstacles ORDER BY top, is_fresh, rank, id) o USING (top)
       ORDER BY a.place`,
      [ids, writeOff, eventId ?? null, this.config.push.retryForMs],
      tx,
    );
  }

  /** By each of these tasks' ids: the task, and all below it. */
  async members(ids: string[], tx?: Transaction): Promise<Map<string, TaskRow[]>> {
    const rows = await this.walk<TaskRow & { top: string }>(
      `WITH RECURSIVE tree AS (
         SELECT given.id AS top, t.* FROM unnest($1::uuid[]) given(id),
           LATERAL (SELECT ${TASK_COLUMNS} FROM ${this.s}.task t WHERE t.id = given.id OFFSET 0) t
         UNION ALL
         SELECT tree.top, c.* FROM tree,
           LATERAL (SELECT ${TASK_COLUMNS} FROM ${this.s}.task t WHERE t.parent_id = tree.id OFFSET 0) c
       ) SELECT * FROM tree`,
      [ids],
      tx,
    );
    const members = new Map<string, TaskRow[]>(ids.map((id) => [id, []]));
    for (const row of rows) members.get(row.top)?.push(row);
    return members;
  }

  /** The ids of those that it could lock. It waits for none, so it cannot deadlock with a run or a retry. */
  async tryLock(tx: Transaction, ids: string[]): Promise<Set<string>> {
    const rows = await tx.query<{ id: string }>(
      `SELECT t.id FROM unnest($1::uuid[]) given(id), LATERAL (
         SELECT id FROM ${this.s}.task WHERE id = given.id FOR UPDATE SKIP LOCKED) t`,
      [ids],
    );
    return new Set(rows.map(({ id }) => id));
  }

  /**
   * Deletes tasks in batches, so that no statement is long. All the rows that name them go too,
   * except the audit's.
   */
  async delete(tx: Transaction, tasks: TaskRow[]): Promise<void> {
    for (const batch of batchesOf(tasks)) {
      await tx.query(`DELETE FROM ${this.s}.task WHERE id = ANY($1)`, [batch.map(({ id }) => id)]);
    }
  }

  /** Takes the tasks that no longer exist out of this replica's cache of logs. */
  async uncacheDeleted(): Promise<void> {
    const ids = this.cache.ids();
    if (ids.length === 0) return;
    const gone = await this.database.query<{ id: string }>(
      `SELECT id FROM unnest($1::uuid[]) given(id)
       WHERE (SELECT t.id FROM ${this.s}.task t WHERE t.id = given.id) IS NULL`,
      [ids],
    );
    this.cache.drop(new Set(gone.map(({ id }) => id)));
  }

  /**
   * The root tasks that ended longer ago than this, oldest first. A task whose parent is no longer
   * stored counts as a root.
   */
  expiredRoots(maxAgeMs: number, limit: number, after?: ExpiredRoot): Promise<ExpiredRoot[]> {
    const oldest = `ORDER BY t.updated_at, t.id LIMIT ${limit}`;
    return this.database.query(
      `SELECT t.id, t.updated_at::text AS at, ${MAY_BE_RETRIED} AND t.undo IS NULL AS "isFailed"
       FROM unnest($1::text[]) wanted(state), LATERAL (
         SELECT * FROM ${this.s}.task t
         WHERE t.state = wanted.state AND t.updated_at < now() - $2 * interval '1 ms'
           AND (t.updated_at, t.id) > ($3::timestamptz, $4::uuid)
           AND (t.parent_id IS NULL OR (SELECT p.id FROM ${this.s}.task p WHERE p.id = t.parent_id) IS NULL)
         ${oldest}
       ) t ${oldest}`,
      [TERMINAL_STATES, maxAgeMs, after?.at ?? '-infinity', after?.id ?? NIL],
    );
  }

  /** Those of the tasks that ended longer ago than this, and have not been retried since. */
  async endedBefore(sql: Sql, ids: string[], maxAgeMs: number): Promise<string[]> {
    const rows = await sql.query<{ id: string }>(
      `SELECT id FROM (SELECT * FROM ${this.s}.task WHERE id = ANY($1) OFFSET 0) t
       WHERE NOT ${IS_OPEN} AND updated_at < now() - $2 * interval '1 ms'`,
      [ids, maxAgeMs],
    );
    return rows.map(({ id }) => id);
  }

  /**
   * Runs a recursive query with JIT off. The planner expects vast trees, and would spend seconds
   * compiling a statement that takes a moment.
   */
  private async walk<Row>(text: string, values: unknown[], tx?: Transaction): Promise<Row[]> {
    if (!tx) return this.database.transaction((own) => this.walk<Row>(text, values, own));
    await tx.query('SET LOCAL jit = off');
    return tx.query<Row>(text, values);
  }
}
