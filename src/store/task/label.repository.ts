import { Injectable } from '@nestjs/common';
import type { Label } from '../../lib/labels.js';
import { Database, type Sql } from '../connection/database.js';

/** The searchable copy of the labels in each task's log. */
@Injectable()
export class LabelRepository {
  constructor(private readonly database: Database) {}

  /** Of two with the same key, the later stands. */
  set(sql: Sql, taskId: string, labels: Label[]): Promise<void> {
    return this.setAll(sql, [{ taskId, labels }]);
  }

  /** As `set`, for many tasks in one statement. */
  async setAll(sql: Sql, tasks: { taskId: string; labels: Label[] }[]): Promise<void> {
    const rows = tasks.flatMap(({ taskId, labels }) =>
      [...new Map(labels)].map((label) => [taskId, ...label]),
    );
    if (rows.length === 0) return;
    await sql.query(
      `INSERT INTO ${this.database.schema}.label (task_id, key, value)
       SELECT * FROM unnest($1::uuid[], $2::text[], $3::text[])
       ON CONFLICT (task_id, key) DO UPDATE SET value = excluded.value`,
      [0, 1, 2].map((column) => rows.map((row) => row[column])),
    );
  }

  async of(sql: Sql, taskId: string): Promise<Label[]> {
    const rows = await sql.query<{ key: string; value: string }>(
      `SELECT key, value FROM ${this.database.schema}.label WHERE task_id = $1`,
      [taskId],
    );
    return rows.map(({ key, value }) => [key, value]);
  }
}
