import { Injectable } from '@nestjs/common';
import type { BulkOptions, BulkResult } from '../../api/repair.js';
import { batchesOf } from '../../store/task/task-batches.js';
import type { TaskFilter } from '../../store/task/task-filter.js';
import type { TaskRow } from '../../store/task/task-row.js';
import { TaskRepository } from '../../store/task/task.repository.js';

export const BULK_LIMIT = 10_000;

const BATCH_SIZE = 200;

/** Applies an action to the tasks that match a filter, one short transaction at a time. */
@Injectable()
export class BulkWalk {
  constructor(private readonly tasks: TaskRepository) {}

  /**
   * Goes from the latest task backwards, so that tasks which arrive meanwhile cannot keep it going.
   * `act` resolves to the ids of the tasks that it acted on.
   */
  async run(
    filter: TaskFilter,
    { dryRun = false, limit = BULK_LIMIT }: BulkOptions,
    act: (tasks: TaskRow[]) => Promise<string[]>,
  ): Promise<BulkResult> {
    const taskIds: string[] = [];
    let cursor: string | undefined;
    do {
      const size = Math.min(BATCH_SIZE, limit - taskIds.length);
      const page = await this.tasks.search.rows(filter, { size, cursor });
      for (const batch of batchesOf(page.tasks)) {
        taskIds.push(...(dryRun ? batch.map(({ id }) => id) : await act(batch)));
      }
      cursor = page.nextCursor;
    } while (cursor && taskIds.length < limit);
    return { dryRun, count: taskIds.length, taskIds, hasMore: cursor !== undefined };
  }
}
