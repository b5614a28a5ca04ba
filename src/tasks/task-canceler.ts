import { Injectable } from '@nestjs/common';
import type { EndedEntry } from '../log/entries.js';
import { shownQuestion } from '../log/questions.js';
import { snapshotOf } from '../log/snapshot.js';
import { A2AError } from '../protocol/errors.js';
import type { Task } from '../protocol/model.js';
import { isTerminal } from '../protocol/task-state.js';
import { TaskChanges } from '../scheduler/changes/task-changes.js';
import { Database } from '../store/connection/database.js';
import type { TransactionHook } from '../store/task/task-change.js';
import { TaskRepository } from '../store/task/task.repository.js';
import type { OwnerFilter } from '../store/task/task-row.js';
import { found } from './call.js';

interface CancelOptions {
  /** Work that commits with the cancel. */
  hook?: TransactionHook;
  /** How much of each unfinished text the caller's page had shown. */
  shown?: EndedEntry['shown'];
  /** The cancel declines this question, and is refused if the task no longer shows it. */
  suspensionId?: unknown;
}

/** Records a cancel, which then reaches the run wherever it is. */
@Injectable()
export class TaskCanceler {
  constructor(
    private readonly database: Database,
    private readonly tasks: TaskRepository,
    private readonly changes: TaskChanges,
  ) {}

  cancel(
    whose: OwnerFilter,
    id: string,
    { hook, shown, suspensionId }: CancelOptions = {},
  ): Promise<Task> {
    return this.database.transaction(async (tx) => {
      const task = found(await this.tasks.reader.lock(tx, whose, id));
      if (isTerminal(task.state)) {
        throw new A2AError('TASK_NOT_CANCELABLE', `The task has already ended (${task.state}).`);
      }
      if (suspensionId != null) {
        const { log } = found(await this.tasks.reader.find(whose, id, 'visible', tx));
        if (shownQuestion(log)?.suspension.id !== suspensionId) {
          const why = 'The task has moved on: that suspensionId is not its open question.';
          throw new A2AError('TASK_NOT_CANCELABLE', why);
        }
      }
      await this.changes.cancel(tx, [task], shown);
      const canceled = found(await this.tasks.reader.find(whose, id, 'visible', tx));
      await hook?.(tx, canceled);
      return snapshotOf(canceled);
    });
  }
}
