import { ConflictException, Injectable } from '@nestjs/common';
import type { Caller } from '../../api/caller.js';
import { retryEntry } from '../../log/retry.js';
import { compact } from '../../protocol/json.js';
import { TaskBlocks } from '../../scheduler/changes/task-blocks.js';
import { Launcher } from '../../scheduler/launcher.js';
import { AuditRepository } from '../../store/audit.repository.js';
import { Database } from '../../store/connection/database.js';
import { BlockRepository } from '../../store/task/block.repository.js';
import type { TransactionHook } from '../../store/task/task-change.js';
import { TaskReader } from '../../store/task/task-reader.js';
import { mayBeRetried, type StoredTask } from '../../store/task/task-row.js';
import { blockOf } from '../../tasks/blocked.js';
import { found } from '../../tasks/call.js';
import type { RetryBody } from '../requests/requests.dto.js';
import { auditRecordOf } from './task-actions.js';

/** An operator's retry of a failed or a blocked task. It commits with its audit record. */
@Injectable()
export class TaskRetries {
  constructor(
    private readonly database: Database,
    private readonly reader: TaskReader,
    private readonly rows: BlockRepository,
    private readonly blocks: TaskBlocks,
    private readonly launcher: Launcher,
    private readonly audit: AuditRepository,
  ) {}

  async retry(by: Caller, id: string, { accept = false }: RetryBody): Promise<void> {
    const task = found(await this.reader.find('all', id, 'whole'));
    const blocked = blockOf(task.log)?.code;
    const details = compact({ blocked, accept: accept || undefined });
    const record: TransactionHook = (tx) =>
      this.audit.record(tx, [auditRecordOf(by, 'task.retry', task, details)]);
    if (blocked) return this.retryBlocked(task, accept, record);
    if (accept) {
      throw new ConflictException(
        `"accept" excuses what blocked a task, and this one is not blocked (${task.state}).`,
      );
    }
    return this.retryFailed(task, record);
  }

  private retryBlocked(task: StoredTask, accept: boolean, record: TransactionHook): Promise<void> {
    return this.database.transaction(async (tx) => {
      const row = found((await this.rows.lock(tx, [task.id]))[0]);
      if (row.blockCode === 'PARENT_FAILED') {
        throw new ConflictException(
          `The task is blocked because its parent, ${task.parentId}, or a task above that has failed. Retry that one.`,
        );
      }
      if (row.lease) throw new ConflictException('The task is being tried again right now.');
      // What the operator accepts must be the block that was read.
      if (row.seq !== task.seq) throw changedFirst();
      await this.blocks.unblock(tx, [row], [retryEntry(task.log, accept)]);
      await record(tx, row);
    });
  }

  /** The skill runs from its top. Stored outcomes stand, but for the failure that ended the task. */
  private async retryFailed(task: StoredTask, record: TransactionHook): Promise<void> {
    if (task.state !== 'TASK_STATE_FAILED') {
      throw new ConflictException(
        `Only a failed or a blocked task can be retried, and this is ${task.state}.`,
      );
    }
    if (!mayBeRetried(task)) {
      throw new ConflictException(
        "The task's undos have begun, so it cannot be retried. Start a new one.",
      );
    }
    if (task.parentId) {
      throw new ConflictException(
        `This is a child task, whose failure has gone to its parent, ${task.parentId}.`,
      );
    }
    if (!(await this.launcher.resume(task, retryEntry(task.log), record))) throw changedFirst();
  }
}

function changedFirst(): Error {
  return new ConflictException('The task was retried or deleted by someone else first.');
}
