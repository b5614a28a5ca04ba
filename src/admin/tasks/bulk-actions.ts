import { BadRequestException, Injectable } from '@nestjs/common';
import type { Caller } from '../../api/caller.js';
import type { PurgeResult } from '../../api/erasure.js';
import type { BulkResult } from '../../api/repair.js';
import { compact } from '../../protocol/json.js';
import { isTerminal } from '../../protocol/task-state.js';
import { TaskChanges } from '../../scheduler/changes/task-changes.js';
import { auditRecordOf, AuditRepository } from '../../store/audit.repository.js';
import { Database } from '../../store/connection/database.js';
import { TaskRepository } from '../../store/task/task.repository.js';
import { BulkWalk } from '../../tasks/repair/bulk-walk.js';
import { FilterNames } from '../../tasks/repair/filter-names.js';
import { TaskPurge } from '../../tasks/repair/task-purge.js';
import { STATES, type BulkBody } from '../requests/requests.dto.js';
import { filterOf } from './task-filter.js';

const UNFINISHED = STATES.filter((state) => !isTerminal(state));

/** Cancels or deletes the tasks that match a filter. */
@Injectable()
export class BulkActions {
  constructor(
    private readonly database: Database,
    private readonly walk: BulkWalk,
    private readonly tasks: TaskRepository,
    private readonly changes: TaskChanges,
    private readonly purges: TaskPurge,
    private readonly names: FilterNames,
    private readonly audit: AuditRepository,
  ) {}

  async cancel(by: Caller, body: BulkBody): Promise<BulkResult> {
    const { dryRun, limit, ...given } = compact(body);
    const fields = Object.keys(given);
    if (fields.length === 0) {
      throw new BadRequestException(['give at least one filter, such as agent or before']);
    }
    if (given.state?.some(isTerminal)) {
      throw new BadRequestException([`this action takes only the states ${UNFINISHED.join(', ')}`]);
    }
    const filter = filterOf({ state: UNFINISHED, ...given });
    await this.names.assertKnown(filter);
    const act = (ids: string[]): Promise<string[]> =>
      this.database.transaction(async (tx) => {
        const tasks = await this.tasks.batches.lock(tx, ids, filter);
        await this.changes.cancel(tx, tasks);
        const records = tasks.map((task) =>
          auditRecordOf(by, 'task.cancel', task, { filter: fields }),
        );
        await this.audit.record(tx, records);
        return tasks.map(({ id }) => id);
      });
    return this.walk.run(filter, { dryRun, limit }, async (batch) => {
      const done = await act(batch.map(({ id }) => id));
      // The batch skipped the tasks that were locked. Each is now tried alone, which waits for its
      // lock.
      for (const { id } of batch) if (!done.includes(id)) done.push(...(await act([id])));
      return done;
    });
  }

  purge(by: Caller, body: BulkBody): Promise<PurgeResult> {
    const { dryRun, limit, ...given } = compact(body);
    return this.purges.many(by, Object.keys(given), filterOf(given), { dryRun, limit });
  }
}
