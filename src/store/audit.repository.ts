import { Injectable } from '@nestjs/common';
import type { Caller } from '../api/caller.js';
import type { JsonObject } from '../protocol/model.js';
import { conditionsOf } from './conditions.js';
import { Database, type Sql } from './connection/database.js';
import { taskIdCondition } from './task-id-condition.js';
import { Params, type TaskRow } from './task/task-row.js';

export const AUDIT_ACTIONS = [
  'task.answer',
  'answer.refused',
  'task.cancel',
  'task.signal',
  'task.retry',
  'task.undo',
  'task.delete',
  'task.export',
  'skill.pause',
  'skill.resume',
  'delivery.retry',
  'approval.vote',
  'approval.override',
] as const;

export type AuditAction = (typeof AUDIT_ACTIONS)[number];

export interface AuditRecord {
  actor: string;
  action: AuditAction;
  /** Null for what is done to a skill. */
  taskId: string | null;
  /** Names, ids and a vote's reason. A record outlives its task, so it never holds what a message said. */
  details: JsonObject;
}

export interface AuditRow extends AuditRecord {
  id: string;
  at: Date;
}

/** `taskId` is a whole id, or part of one. */
export type AuditFilter = Partial<Pick<AuditRecord, 'actor' | 'action'>> & { taskId?: string };

export function auditRecordOf(
  by: Caller,
  action: AuditAction,
  task: TaskRow,
  more?: JsonObject,
): AuditRecord {
  const { id: taskId, agent, skill, callerId } = task;
  return { actor: by.id, action, taskId, details: { agent, skill, callerId, ...more } };
}

/** Who did what through the admin routes, and who voted how. Nothing changes or deletes a record. */
@Injectable()
export class AuditRepository {
  private readonly table: string;

  constructor(private readonly database: Database) {
    this.table = `${database.schema}.audit`;
  }

  /** Give it the action's own transaction, so that there is no action without its record. */
  async record(sql: Sql, records: AuditRecord[]): Promise<void> {
    await sql.query(
      `INSERT INTO ${this.table} (actor, action, task_id, details)
       SELECT * FROM unnest($1::text[], $2::text[], $3::uuid[], $4::text[])`,
      [
        records.map(({ actor }) => actor),
        records.map(({ action }) => action),
        records.map(({ taskId }) => taskId),
        records.map(({ details }) => JSON.stringify(details)),
      ],
    );
  }

  /** Who did this to a task. If several did, the one whose record is nearest to the time. */
  async actorAt(taskId: string, action: AuditAction, at: Date): Promise<string | undefined> {
    const [row] = await this.database.query<{ actor: string }>(
      `SELECT actor FROM ${this.table} WHERE task_id = $1 AND action = $2
       ORDER BY abs(extract(epoch FROM at - $3::timestamptz)) LIMIT 1`,
      [taskId, action, at],
    );
    return row?.actor;
  }

  /** The latest first, from the one before the id `before`. */
  async list(filter: AuditFilter, limit: number, before?: string): Promise<AuditRow[]> {
    const params = new Params();
    const conditions = conditionsOf(params, [
      ['a.actor =', filter.actor],
      ['a.action =', filter.action],
      ['a.id <', before],
    ]);
    const ofTask = taskIdCondition(params, 'a.task_id', filter.taskId);
    const latest = `${conditions} AND ${ofTask} ORDER BY a.id DESC LIMIT ${params.add(limit)}`;
    return this.select(this.database, latest, params.values);
  }

  /** The oldest first. */
  ofTasks(sql: Sql, taskIds: string[]): Promise<AuditRow[]> {
    return this.select(sql, 'a.task_id = ANY($1) ORDER BY a.id', [taskIds]);
  }

  private async select(sql: Sql, where: string, values: unknown[]): Promise<AuditRow[]> {
    const rows = await sql.query<Omit<AuditRow, 'details'> & { details: string }>(
      `SELECT a.id::text, at, actor, action, task_id AS "taskId", details FROM ${this.table} a WHERE ${where}`,
      values,
    );
    return rows.map((row) => ({ ...row, details: JSON.parse(row.details) as JsonObject }));
  }
}
