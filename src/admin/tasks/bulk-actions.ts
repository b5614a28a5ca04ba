import { BadRequestException, Injectable } from '@nestjs/common';
import type { Caller } from '../../api/caller.js';
import type { BulkResult } from '../../api/repair.js';
import { compact } from '../../protocol/json.js';
import type { TaskState } from '../../protocol/model.js';
import { isTerminal, TERMINAL_STATES } from '../../protocol/task-state.js';
import { auditRecordOf, AuditRepository, type AuditAction } from '../../store/audit.repository.js';
import { Database, type Transaction } from '../../store/connection/database.js';
import { TaskRepository } from '../../store/task/task.repository.js';
import type { TaskRow } from '../../store/task/task-row.js';
import { TaskChanges } from '../../scheduler/changes/task-changes.js';
import { BulkWalk } from '../../tasks/repair/bulk-walk.js';
import { STATES, type BulkBody } from '../requests/requests.dto.js';
import { filterOf } from './task-filter.js';

interface Operation {
  action: AuditAction;
  states: readonly TaskState[];
  /** Passes over tasks that owe an undo, and children that a parent still needs. */
  sparesNeeded?: boolean;
  apply(tx: Transaction, tasks: TaskRow[]): Promise<void>;
}

/** Cancels or deletes the tasks that match a filter. */
@Injectable()
export class BulkActions {
  constructor(
    private readonly database: Database,
    private readonly walk: BulkWalk,
    private readonly tasks: TaskRepository,
    private readonly changes: TaskChanges,
    private readonly audit: AuditRepository,
  ) {}

  cancel(by: Caller, body: BulkBody): Promise<BulkResult> {
    return this.run(by, body, {
      action: 'task.cancel',
      states: STATES.filter((state) => !isTerminal(state)),
      apply: (tx, tasks) => this.changes.cancel(tx, tasks),
    });
  }

  purge(by: Caller, body: BulkBody): Promise<BulkResult> {
    return this.run(by, body, {
      action: 'task.delete',
      states: TERMINAL_STATES,
      sparesNeeded: true,
      apply: (tx, tasks) => this.changes.delete(tx, tasks),
    });
  }

  private async run(by: Caller, body: BulkBody, operation: Operation): Promise<BulkResult> {
    const { dryRun, limit, ...given } = compact(body);
    if (Object.keys(given).length === 0) {
      throw new BadRequestException(['give at least one filter, such as agent or before']);
    }
    const { action, states, sparesNeeded } = operation;
    if (given.state?.some((state) => !states.includes(state))) {
      throw new BadRequestException([`this action takes only the states ${states.join(', ')}`]);
    }
    const filter = { ...filterOf({ state: [...states], ...given }), sparesNeeded };
    const act = (ids: string[]): Promise<string[]> =>
      this.database.transaction(async (tx) => {
        const tasks = await this.tasks.batches.lock(tx, ids, filter);
        await operation.apply(tx, tasks);
        const records = tasks.map((task) => auditRecordOf(by, action, task, { filter: given }));
        await this.audit.record(tx, records);
        return tasks.map(({ id }) => id);
      });
    return this.walk.run(filter, { dryRun, limit }, async (batch) => {
      const done = await act(batch.map(({ id }) => id));
      // Those that were busy are waited for, one at a time.
      for (const { id } of batch) if (!done.includes(id)) done.push(...(await act([id])));
      return done;
    });
  }
}
