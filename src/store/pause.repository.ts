import { Injectable } from '@nestjs/common';
import type { PausedSkill } from '../api/repair.js';
import { Database, type Transaction } from './connection/database.js';
import { skillName, type SkillRef } from './task/task-row.js';

/** Whether the skill of the task at the alias `t` is paused. */
export function hasPausedSkill(s: string): string {
  return `EXISTS (SELECT FROM ${s}.paused_skill p WHERE p.agent = t.agent AND p.skill = t.skill)`;
}

/** The skills that operators have paused. The statements that give leases give none to these. */
@Injectable()
export class PauseRepository {
  private readonly s: string;

  constructor(private readonly database: Database) {
    this.s = database.schema;
  }

  /** Resolves to false if it was paused already. */
  async add(tx: Transaction, { agent, skill }: SkillRef, by: string): Promise<boolean> {
    const added = await tx.query(
      `INSERT INTO ${this.s}.paused_skill VALUES ($1, $2, $3) ON CONFLICT DO NOTHING RETURNING 1`,
      [agent, skill, by],
    );
    return added.length > 0;
  }

  /** Resolves to false if it was not paused. */
  async remove(tx: Transaction, { agent, skill }: SkillRef): Promise<boolean> {
    const removed = await tx.query(
      `DELETE FROM ${this.s}.paused_skill WHERE agent = $1 AND skill = $2 RETURNING 1`,
      [agent, skill],
    );
    return removed.length > 0;
  }

  list(): Promise<SkillRef[]> {
    return this.database.query(`SELECT agent, skill FROM ${this.s}.paused_skill`);
  }

  /** The paused skills, each with its number of waiting tasks. The cost grows with that number. */
  async describe(): Promise<PausedSkill[]> {
    const rows = await this.database.query<Omit<PausedSkill, 'since'> & { since: Date }>(
      `SELECT agent, skill, paused_by AS by, paused_at AS since, (
         SELECT count(*)::int FROM ${this.s}.task t
         WHERE t.agent = p.agent AND t.skill = p.skill AND t.run_state IN ('queued', 'held')
       ) AS waiting FROM ${this.s}.paused_skill p ORDER BY agent, skill`,
    );
    return rows.map((row) => ({ ...row, since: row.since.toISOString() }));
  }

  /** Whether any replica has said that it runs the skill. */
  async isServed(skill: SkillRef): Promise<boolean> {
    const found = await this.database.query(
      `SELECT FROM ${this.s}.heartbeat WHERE $1 = ANY(skills) LIMIT 1`,
      [skillName(skill)],
    );
    return found.length > 0;
  }
}
