import { statusOf, type Encoded, type OpenedEntry } from './log-entry.js';
import type { TaskStatus } from '../protocol/model.js';
import { isSettled } from '../protocol/task-state.js';
import type { Sql } from './database.js';
import type { TaskRow } from './task-row.js';

// The two statements of the common path. Each takes any number of tasks, as parallel arrays.

export interface NewTask {
  row: TaskRow;
  opening: Encoded;
  dedupKey: string | null;
}

export interface TaskChange {
  /** The task as the writer last saw it. The change applies only if `seq` and `lease` still hold. */
  task: TaskRow;
  entries: Encoded[];
  /** The lease after the change. A task that is neither held nor settled waits in the queue. */
  holder: string | null;
}

export interface Applied {
  id: string;
  /** Another replica may be following the log. */
  watched: boolean;
  /** It has webhooks, credentials or delegations, so a pause or an end means more than an event. */
  attached: boolean;
}

const FENCE = 't.seq = c.seq AND t.lease IS NOT DISTINCT FROM c.lease';

export function lastStatus({ entries }: TaskChange): TaskStatus | undefined {
  const last = entries.findLast(({ entry }) => statusOf(entry));
  return last && statusOf(last.entry);
}

export class TaskStatements {
  private readonly insertSql: string;
  private readonly appendSql: string;

  constructor(
    s: string,
    private readonly leaseMs: number,
  ) {
    this.insertSql = `
      WITH new AS (
        SELECT * FROM unnest($1::uuid[], $2::uuid[], $3::uuid[], $4::timestamptz[], $5::text[],
          $6::text[], $7::text[], $8::text[], $9::text[], $10::text[], $11::text[])
          AS n(id, dedup_key, lease, at, state, agent, skill, caller_id, owner, context_id, body)
      ), made AS (
        INSERT INTO ${s}.task (id, dedup_key, lease, lease_until, queued_at, updated_at, seq,
          state, agent, skill, caller_id, owner, context_id)
        SELECT id, dedup_key, lease,
          CASE WHEN lease IS NOT NULL THEN now() + $12 * interval '1 ms' END,
          CASE WHEN lease IS NULL THEN now() END,
          at, 1, state, agent, skill, caller_id, owner, context_id
        FROM new ORDER BY dedup_key
        ON CONFLICT (dedup_key) WHERE dedup_key IS NOT NULL DO NOTHING
        RETURNING id
      )
      INSERT INTO ${s}.event (task_id, seq, kind, body)
      SELECT id, 1, 'opened', body FROM new JOIN made USING (id)
      RETURNING task_id AS id`;

    this.appendSql = `
      WITH changed AS (
        UPDATE ${s}.task t SET
          seq = t.seq + c.count,
          state = coalesce(c.state, t.state),
          updated_at = coalesce(c.at, t.updated_at),
          lease = c.holder,
          lease_until = CASE WHEN c.holder IS NOT NULL THEN now() + $13 * interval '1 ms' END,
          queued_at = CASE WHEN c.holder IS NULL AND NOT c.settles THEN now() END
        FROM unnest($1::uuid[], $2::int[], $3::uuid[], $4::uuid[], $5::int[], $6::text[],
          $7::timestamptz[], $8::boolean[])
          WITH ORDINALITY AS c(id, seq, lease, holder, count, state, at, settles, place)
        WHERE t.id = c.id AND ${FENCE} AND ($14 OR NOT (c.settles AND t.attached))
        RETURNING c.place, t.id, t.seq - c.count AS base, t.watched, t.attached
      ), logged AS (
        INSERT INTO ${s}.event (task_id, seq, kind, body)
        SELECT changed.id, base + n, kind, body
        FROM unnest($9::int[], $10::int[], $11::text[], $12::text[]) AS e(place, n, kind, body)
        JOIN changed USING (place)
      )
      SELECT place::int, id, watched, attached FROM changed`;
  }

  /** Makes each task with its first event. `false` means that its `dedupKey` is taken. */
  async insert(sql: Sql, tasks: NewTask[]): Promise<boolean[]> {
    const made = await sql.query<{ id: string }>(this.insertSql, [
      tasks.map(({ row }) => row.id),
      tasks.map(({ dedupKey }) => dedupKey),
      tasks.map(({ row }) => row.lease),
      tasks.map(({ opening }) => (opening.entry as OpenedEntry).status.timestamp),
      tasks.map(({ row }) => row.state),
      tasks.map(({ row }) => row.agent),
      tasks.map(({ row }) => row.skill),
      tasks.map(({ row }) => row.callerId),
      tasks.map(({ row }) => row.owner),
      tasks.map(({ row }) => row.contextId),
      tasks.map(({ opening }) => opening.body),
      this.leaseMs,
    ]);
    const ids = new Set(made.map(({ id }) => id));
    return tasks.map(({ row }) => ids.has(row.id));
  }

  /**
   * Applies each change that passes the fence. Outside a transaction it also passes over a change
   * that settles an attached task, since the work that this calls for must commit with it.
   */
  async append(
    sql: Sql,
    changes: TaskChange[],
    inTransaction: boolean,
  ): Promise<(Applied | undefined)[]> {
    const statuses = changes.map(lastStatus);
    const entries = changes.flatMap((change) => change.entries);
    const rows = await sql.query<Applied & { place: number }>(this.appendSql, [
      changes.map(({ task }) => task.id),
      changes.map(({ task }) => task.seq),
      changes.map(({ task }) => task.lease),
      changes.map(({ holder }) => holder),
      changes.map((change) => change.entries.length),
      statuses.map((status) => status?.state ?? null),
      statuses.map((status) => status?.timestamp ?? null),
      statuses.map((status) => status !== undefined && isSettled(status.state)),
      changes.flatMap((change, index) => change.entries.map(() => index + 1)),
      changes.flatMap((change) => change.entries.map((_entry, index) => index + 1)),
      entries.map(({ entry }) => entry.kind),
      entries.map(({ body }) => body),
      this.leaseMs,
      inTransaction,
    ]);
    const applied: (Applied | undefined)[] = changes.map(() => undefined);
    for (const row of rows) applied[row.place - 1] = row;
    return applied;
  }
}
