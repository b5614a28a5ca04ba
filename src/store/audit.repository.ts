import { Injectable } from '@nestjs/common';
import type { Caller } from '../api/caller.js';
import type { JsonObject } from '../protocol/model.js';
import { ApprovalRepository } from './approval.repository.js';
import { withReasons } from './audit-reasons.js';
import { conditionsOf, Params, taskIdCondition } from './conditions.js';
import { Database, type Sql } from './connection/database.js';
import type { TaskRow } from './task/task-row.js';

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
  'listener.forget',
  'approval.vote',
  'approval.override',
] as const;

export type AuditAction = (typeof AUDIT_ACTIONS)[number];

export interface AuditRecord {
  actor: string;
  action: AuditAction;
  /** Null for what is done to a skill. */
  taskId: string | null;
  /**
   * Names and ids. A record outlives its task, so it holds no content. Of a filter it holds only
   * the names of the fields.
   */
  details: JsonObject;
}

export interface AuditRow extends AuditRecord {
  id: string;
  at: Date;
}

/** `taskId` is a whole id, or part of one. */
type AuditFilter = Partial<Pick<AuditRecord, 'actor' | 'action'>> & { taskId?: string };

export function auditRecordOf(
  by: Caller,
  action: AuditAction,
  task: TaskRow,
  more?: JsonObject,
): AuditRecord {
  const { id: taskId, agent, skill, callerId } = task;
  return { actor: by.id, action, taskId, details: { agent, skill, callerId, ...more } };
}

/**
 * The details that a record keeps once its task is deleted: who acted, and on what code. The others,
 * such as the task's caller, a topic or a step's name, may be made of someone's data.
 */
const LASTING = new Set([
  ...['agent', 'skill', 'parentId', 'filter', 'blocked', 'accept', 'corrected', 'suspensionId'],
  ...['approvalId', 'approved', 'restarted', 'state', 'issuer', 'tenant', 'deliveryId', 'was'],
]);

function lasting(details: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(details).filter(([name]) => LASTING.has(name)));
}

/** The record of a task's deletion. For a purge, `filter` has the names of its filter's fields. */
export function deletionOf(by: Caller, task: TaskRow, filter?: string[]): AuditRecord {
  const more = { parentId: task.parentId ?? undefined, filter };
  const record = auditRecordOf(by, 'task.delete', task, more);
  return { ...record, details: lasting(record.details) };
}

/** Who did what through the admin routes, and who voted how. No record is ever deleted. */
@Injectable()
export class AuditRepository {
  private readonly table: string;

  constructor(
    private readonly database: Database,
    private readonly approvals: ApprovalRepository,
  ) {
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

  /**
   * Records an action that had no transaction of its own. Its task may have been deleted since, and
   * the record is then anonymized.
   */
  recordAfter(record: AuditRecord): Promise<void> {
    return this.database.transaction(async (tx) => {
      const [task] = await tx.query(
        `SELECT FROM ${this.database.schema}.task WHERE id = $1 FOR KEY SHARE`,
        [record.taskId],
      );
      await this.record(tx, [task ? record : { ...record, details: lasting(record.details) }]);
    });
  }

  /** Leaves only who did what in the records of these tasks, which are being deleted. */
  async anonymize(tx: Sql, taskIds: string[]): Promise<void> {
    const records = await this.ofTasks(tx, taskIds);
    if (records.length === 0) return;
    await tx.query(
      `UPDATE ${this.table} a SET details = kept.details
       FROM unnest($1::bigint[], $2::text[]) kept(id, details) WHERE a.id = ANY($1) AND a.id = kept.id`,
      [records.map(({ id }) => id), records.map(({ details }) => JSON.stringify(lasting(details)))],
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

  /** Lists records, newest first, beginning after the id `before`. */
  async list(filter: AuditFilter, limit: number, before?: string): Promise<AuditRow[]> {
    const params = new Params();
    const conditions = conditionsOf(params, [
      ['a.actor =', filter.actor],
      ['a.action =', filter.action],
      ['a.id <', before],
    ]);
    const ofTask = taskIdCondition(params, 'a.task_id', filter.taskId);
    const latest = `${conditions} AND ${ofTask} ORDER BY a.id DESC LIMIT ${params.add(limit)}`;
    return withReasons(await this.select(this.database, latest, params.values), this.approvals);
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
