import { Injectable } from '@nestjs/common';
import type { TaskEventOptions } from '../../api/task-event.js';
import { derivedId } from '../../lib/ids.js';
import type { TaskState } from '../../protocol/model.js';
import { Database, type Transaction } from '../connection/database.js';
import { JobQueue, type QueueName } from '../jobs/job-queue.js';
import type { SkillRef } from '../task/task-row.js';

type ListenerFilter = Pick<TaskEventOptions, 'agent' | 'skill' | 'states'> & { id: string };

/** A listener over all the replicas that have it or had it, with the filter of the latest. */
interface ListenerRow {
  id: string;
  agent: string | null;
  skill: string | null;
  states: TaskState[] | null;
  /** The running replicas that call it. */
  replicas: number;
  /** Its events that are still owed, and those that were given up. */
  pending: number;
  dead: number;
}

/** A listener that no replica has had for this long is not just being restarted, and holds up no deletion. */
const PATIENCE = `interval '1 day'`;

/** Each listener has a queue of its own, which only the replicas that have it work. */
export function queueOf(listener: string): QueueName {
  return `listener/${derivedId(listener)}`;
}

/** Whether the replica of the listener's row at the alias `l` is running. */
function isAlive(s: string, l: string): string {
  return `EXISTS (SELECT FROM ${s}.heartbeat WHERE id = ${l}.replica AND alive_until > now())`;
}

/** An array of the ids of the listeners that a running replica calls. */
export function calledListeners(s: string): string {
  return `ARRAY(SELECT id FROM ${s}.listener l WHERE ${isAlive(s, 'l')})`;
}

/** Which replica has which listener. Events are owed to a listener for as long as it has a row. */
@Injectable()
export class ListenerRepository {
  private readonly s: string;

  constructor(
    private readonly database: Database,
    private readonly jobs: JobQueue,
  ) {
    this.s = database.schema;
  }

  /** Changes nothing for the listeners that this replica already has. Their queues must exist. */
  register(replicaId: string, listeners: readonly ListenerFilter[]): Promise<void> {
    const rows = listeners.map(({ id, agent, skill, states }) => ({ id, agent, skill, states }));
    return this.alone(async (tx) => {
      await tx.query(
        `INSERT INTO ${this.s}.listener (id, replica, agent, skill, states)
         SELECT id, $1, agent, skill, states
         FROM json_to_recordset($2::text::json) AS n(id text, agent text, skill text, states text[])
         ON CONFLICT DO NOTHING`,
        [replicaId, JSON.stringify(rows)],
      );
    });
  }

  /** Whether a replica of the last day had such a skill, or this listener with such a filter. */
  async hasSeen({ id, agent, skill }: ListenerFilter): Promise<boolean> {
    const rows = await this.database.query(
      `SELECT FROM ${this.s}.heartbeat, unnest(skills) name
       WHERE (split_part(name, '/', 1) = $2) IS NOT FALSE AND (split_part(name, '/', 2) = $3) IS NOT FALSE
       UNION ALL SELECT FROM ${this.s}.listener
       WHERE id = $1 AND agent IS NOT DISTINCT FROM $2 AND skill IS NOT DISTINCT FROM $3 LIMIT 1`,
      [id, agent ?? null, skill ?? null],
    );
    return rows.length > 0;
  }

  /** Whether the filter of any replica's listener of this id takes such an event. */
  async hears(id: string, { agent, skill }: SkillRef, state: TaskState): Promise<boolean> {
    const rows = await this.database.query(
      `SELECT WHERE $1 = ANY(${this.s}.listeners_of($2, $3, $4))`,
      [id, agent, skill, state],
    );
    return rows.length > 0;
  }

  /** Also those that are gone, until they are forgotten. */
  list(): Promise<ListenerRow[]> {
    const { s } = this;
    return this.database.query(
      `SELECT id, agent, skill, states, coalesce(pending, 0) AS pending, coalesce(dead, 0) AS dead,
         (SELECT count(*)::int FROM unnest(${calledListeners(s)}) called WHERE called = id) AS replicas
       FROM (SELECT DISTINCT ON (id) * FROM ${s}.listener ORDER BY id, registered_at DESC) latest
       FULL JOIN (
         SELECT listener AS id, count(*) FILTER (WHERE state = 'pending')::int AS pending,
           count(*) FILTER (WHERE state = 'dead')::int AS dead
         FROM ${s}.webhook_delivery WHERE state <> 'delivered' AND listener IS NOT NULL GROUP BY 1
       ) undelivered USING (id) ORDER BY id`,
    );
  }

  /**
   * Notes which rows have lost their replica, and deletes those whose place a running replica has
   * taken. That is one that started later, or any after a minute, as when a deploy is called off. One
   * for another agent may be another service's, and takes a place only after a day. The last rows of a
   * listener stay until it is forgotten, since it may be down and not removed.
   */
  async sweep(): Promise<void> {
    const { s } = this;
    await this.database.query(
      `WITH gone AS (
         DELETE FROM ${s}.listener l WHERE NOT ${isAlive(s, 'l')} AND EXISTS (
           SELECT FROM ${s}.listener heir WHERE heir.id = l.id AND ${isAlive(s, 'heir')}
             AND (l.lost_at < now() - ${PATIENCE} OR (heir.agent = l.agent) IS NOT FALSE
               AND (heir.registered_at > l.registered_at OR l.lost_at < now() - interval '1 minute')))
         RETURNING id, replica
       )
       UPDATE ${s}.listener l SET lost_at = CASE WHEN lost_at IS NULL THEN now() END
       WHERE (lost_at IS NULL) <> ${isAlive(s, 'l')} AND (id, replica) NOT IN (TABLE gone)`,
    );
  }

  /** Gives up the events that are owed to listeners which have been gone for a day. Resolves to their ids. */
  async giveUpOrphans(): Promise<string[]> {
    const table = `${this.s}.webhook_delivery`;
    const isOrphan = `state = 'pending' AND listener IS NOT NULL
      AND listener <> ALL(ARRAY(
        SELECT id FROM ${this.s}.listener l WHERE (lost_at < now() - ${PATIENCE}) IS NOT TRUE OR ${isAlive(this.s, 'l')}))`;
    const found = await this.database.query(`SELECT FROM ${table} WHERE ${isOrphan} LIMIT 1`);
    if (found.length === 0) return [];
    return this.alone(async (tx) => {
      const rows = await tx.query<{ id: string }>(
        `WITH dead AS (UPDATE ${table} SET state = 'dead' WHERE ${isOrphan} RETURNING listener)
         SELECT DISTINCT listener AS id FROM dead`,
      );
      for (const { id } of rows) await this.jobs.clear(tx, queueOf(id));
      return rows.map(({ id }) => id);
    });
  }

  /** Owes a listener nothing more, and drops its undelivered events, unless a running replica has it. */
  async forget(tx: Transaction, id: string): Promise<{ dropped: number } | 'running' | 'unknown'> {
    const { s } = this;
    await this.lock(tx);
    const rows = await tx.query<{ isAlive: boolean }>(
      `SELECT ${isAlive(s, 'l')} AS "isAlive" FROM ${s}.listener l WHERE id = $1`,
      [id],
    );
    if (rows.some((row) => row.isAlive)) return 'running';
    await tx.query(`DELETE FROM ${s}.listener WHERE id = $1`, [id]);
    const [{ dropped } = { dropped: 0 }] = await tx.query<{ dropped: number }>(
      `WITH dropped AS (
         DELETE FROM ${s}.webhook_delivery WHERE listener = $1 AND state <> 'delivered' RETURNING 1
       ) SELECT count(*)::int AS dropped FROM dropped`,
      [id],
    );
    if (rows.length === 0 && dropped === 0) return 'unknown';
    await this.jobs.clear(tx, queueOf(id));
    return { dropped };
  }

  private alone<T>(work: (tx: Transaction) => Promise<T>): Promise<T> {
    return this.database.transaction(async (tx) => {
      await this.lock(tx);
      return work(tx);
    });
  }

  /** A listener that comes back just as its queue is cleared must not lose the job of a new event. */
  private async lock(tx: Transaction): Promise<void> {
    await tx.query('SELECT pg_advisory_xact_lock(hashtext($1))', [`nest-a2a listeners ${this.s}`]);
  }
}
