import { Injectable } from '@nestjs/common';
import { timeOrderedId } from '../../lib/ids.js';
import { Database, type Transaction } from '../connection/database.js';
import { JobQueue } from './job-queue.js';

/** A cancel that cannot be passed on is given up after this long. */
export const GIVE_UP_MS = 24 * 3600_000;

/**
 * A job about a task's remote delegations. With no `type`, it cancels all that were open when the
 * task ended.
 */
interface RemoteJob {
  taskId: string;
  type?: 'followRemote' | 'cancelRemote';
}

/**
 * Queues the jobs about a task's remote delegations, and keeps a row for each until it is done. That
 * is how a delete knows that a task still owes a cancel, and which jobs to take with it.
 */
@Injectable()
export class RemoteJobs {
  private readonly table: string;

  constructor(
    private readonly database: Database,
    private readonly jobs: JobQueue,
  ) {
    this.table = `${database.schema}.remote_job`;
  }

  async send(tx: Transaction, job: RemoteJob): Promise<void> {
    const id = timeOrderedId();
    await this.jobs.send(tx, job.type ? 'delegation_work' : 'remote_cancels', job, { id });
    await tx.query(`INSERT INTO ${this.table} (task_id, id, is_cancel) VALUES ($1, $2, $3)`, [
      job.taskId,
      id,
      job.type !== 'followRemote',
    ]);
  }

  async finish({ taskId }: RemoteJob, id: string): Promise<void> {
    await this.database.query(`DELETE FROM ${this.table} WHERE task_id = $1 AND id = $2`, [
      taskId,
      id,
    ]);
  }

  /**
   * Deletes the remaining jobs of these tasks: polls that are not due yet, and cancels that have
   * been given up.
   */
  async drop(tx: Transaction, taskIds: string[]): Promise<void> {
    const rows = await tx.query<{ id: string }>(
      `SELECT id FROM ${this.table} WHERE task_id = ANY($1)`,
      [taskIds],
    );
    const ids = rows.map(({ id }) => id);
    if (ids.length === 0) return;
    await this.jobs.delete(tx, 'delegation_work', ids);
    await this.jobs.delete(tx, 'remote_cancels', ids);
  }
}
