import { Injectable } from '@nestjs/common';
import type { BlockCode } from '../../log/entries.js';
import { OPEN_STATES, TERMINAL_STATES } from '../../protocol/task-state.js';
import { Database, type Sql, type Transaction } from '../connection/database.js';
import { skillName, TASK_COLUMNS, type SkillRef, type TaskRow } from './task-row.js';

/** A task's row, with whether it is blocked. */
export interface BlockRow extends TaskRow {
  /**
   * Set from the task's `blocked` entry until its next status, and so also while it is being tried
   * again.
   */
  blockCode: BlockCode | null;
  /** The task is blocked and is not being tried again: it is neither queued nor running. */
  hasBlockedRunState: boolean;
}

/** The most tasks that one transaction of a sweep blocks or sets going. */
export const BLOCK_BATCH = 200;

const COLUMNS = `${TASK_COLUMNS}, t.block_code AS "blockCode", t.run_state = 'blocked' AS "hasBlockedRunState"`;

/** Finds and locks the tasks that are to be blocked, or set going again. */
@Injectable()
export class BlockRepository {
  private readonly s: string;

  constructor(private readonly database: Database) {
    this.s = database.schema;
  }

  /**
   * Locks the queued tasks of a skill that no live replica has. A task counts once it has been
   * queued, and the skill has been gone, for `patienceMs`. With `answered`, a task that someone has
   * just answered or retried counts at once.
   */
  lockOrphans(
    tx: Transaction,
    skill: SkillRef,
    { answered, patienceMs }: { answered: boolean; patienceMs: number },
  ): Promise<BlockRow[]> {
    const longAgo = `now() - $4 * interval '1 ms'`;
    const isUnseenSince = (time: string): string =>
      `NOT EXISTS (SELECT FROM ${this.s}.heartbeat WHERE alive_until > ${time} AND $3 = ANY(skills))`;
    return tx.query(
      `SELECT ${COLUMNS} FROM ${this.s}.task t
       WHERE t.agent = $1 AND t.skill = $2 AND t.run_state = 'queued'
       AND t.state <> ALL('{${TERMINAL_STATES.join()}}')
       AND ${isUnseenSince('now()')}
       AND (t.queued_at < ${longAgo} AND ${isUnseenSince(longAgo)} OR $5 AND EXISTS (
         SELECT FROM ${this.s}.event
         WHERE task_id = t.id AND seq = t.seq AND kind IN ('answered', 'expired', 'retried', 'unblocked')))
       ORDER BY t.id LIMIT ${BLOCK_BATCH} FOR NO KEY UPDATE SKIP LOCKED`,
      [skill.agent, skill.skill, skillName(skill), patienceMs, answered],
    );
  }

  /**
   * The tasks that may have been blocked by code that is no longer deployed: their last run began
   * before a replica with their skill started, left or died.
   *
   * Stored times are compared, so this also finds a task whose run was still going during the
   * deploy. It costs one index look-up for each skill, however many tasks stay blocked.
   */
  async outdatedIds(skills: readonly SkillRef[]): Promise<string[]> {
    const rows = await this.database.query<{ id: string }>(
      `SELECT t.id FROM unnest($1::text[], $2::text[], $3::text[]) k(agent, skill, name), LATERAL (
         SELECT max(CASE WHEN alive_until <= now() THEN alive_until ELSE alive_since END) AS at
         FROM ${this.s}.heartbeat WHERE k.name = ANY(skills)
       ) deploy, LATERAL (
         SELECT id FROM ${this.s}.task
         WHERE agent = k.agent AND skill = k.skill AND leased_at < deploy.at
           AND run_state = 'blocked' AND block_code IS DISTINCT FROM 'PARENT_FAILED'
         ORDER BY leased_at LIMIT ${BLOCK_BATCH}
       ) t LIMIT ${BLOCK_BATCH}`,
      [skills.map(({ agent }) => agent), skills.map(({ skill }) => skill), skills.map(skillName)],
    );
    return rows.map(({ id }) => id);
  }

  /** The ids of these tasks' open children, and of theirs in turn. */
  async openBelow(sql: Sql, parentIds: string[]): Promise<string[]> {
    // `OFFSET 0` keeps the planner from reading every open task in place of each parent's children.
    const rows = await sql.query<{ id: string }>(
      `WITH RECURSIVE family(id, is_below) AS (
         SELECT unnest($1::uuid[]), false UNION ALL
         SELECT child.id, true FROM family, LATERAL (
           SELECT id FROM ${this.s}.task WHERE parent_id = family.id AND state = ANY($2) OFFSET 0
         ) child
       ) SELECT id FROM family WHERE is_below`,
      [parentIds, OPEN_STATES],
    );
    return rows.map(({ id }) => id);
  }

  /** Locks tasks in the order of their ids, as a batch of writes does, to avoid a deadlock. */
  lock(tx: Transaction, ids: string[]): Promise<BlockRow[]> {
    return tx.query(
      `SELECT ${COLUMNS} FROM ${this.s}.task t WHERE t.id = ANY($1) ORDER BY t.id FOR NO KEY UPDATE`,
      [ids],
    );
  }

  /** The ids of those tasks that were blocked before their first run. */
  async neverStarted(sql: Sql, tasks: BlockRow[]): Promise<Set<string>> {
    // The other codes come from a run.
    const ids = tasks.flatMap(({ id, blockCode }) =>
      blockCode === 'SKILL_REMOVED' || blockCode === 'PARENT_FAILED' ? id : [],
    );
    if (ids.length === 0) return new Set();
    const rows = await sql.query<{ id: string }>(
      `SELECT id FROM unnest($1::uuid[]) id WHERE (
         SELECT seq FROM ${this.s}.event
         WHERE task_id = id AND kind NOT IN ('opened', 'blocked', 'unblocked') ORDER BY seq LIMIT 1
       ) IS NULL`,
      [ids],
    );
    return new Set(rows.map(({ id }) => id));
  }
}
