import { Injectable } from '@nestjs/common';
import { Database } from '../connection/database.js';

/** For each task that a client was told had ended though it may go on, the event that it was shown. */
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

  /** Gives the first that was recorded, which another replica's may be, or none for a deleted task. */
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
