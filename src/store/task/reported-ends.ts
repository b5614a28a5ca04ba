import { Injectable } from '@nestjs/common';
import { Database } from '../connection/database.js';

/**
 * An MCP client that was told that a task had ended must go on seeing that end, even if a retry
 * reverses it. This stores the number of the event that it was shown.
 */
@Injectable()
export class ReportedEnds {
  constructor(private readonly database: Database) {}

  async find(taskId: string): Promise<number | undefined> {
    const [row] = await this.database.query<{ seq: number }>(
      `SELECT seq FROM ${this.database.schema}.reported_end WHERE task_id = $1`,
      [taskId],
    );
    return row?.seq;
  }

  /**
   * Records the event, unless one is recorded already, and gives the one that stands. It gives none
   * if the task has been deleted.
   */
  async record(taskId: string, seq: number): Promise<number | undefined> {
    const { schema } = this.database;
    const [row] = await this.database.query<{ seq: number }>(
      `INSERT INTO ${schema}.reported_end AS r SELECT id, $2 FROM ${schema}.task WHERE id = $1 FOR KEY SHARE
       ON CONFLICT (task_id) DO UPDATE SET seq = r.seq RETURNING seq`,
      [taskId, seq],
    );
    return row?.seq;
  }
}
