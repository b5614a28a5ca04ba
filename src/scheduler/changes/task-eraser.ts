import { Injectable } from '@nestjs/common';
import { meter } from '../../lib/telemetry.js';
import { AuditRepository } from '../../store/audit.repository.js';
import { Database, type Transaction } from '../../store/connection/database.js';
import { Hints } from '../../store/connection/hints.js';
import { RemoteJobs } from '../../store/jobs/remote-jobs.js';
import { BATCH_EVENTS } from '../../store/task/task-batches.js';
import type { TaskRow } from '../../store/task/task-row.js';
import type { Obstacle, TreeSurvey, IgnoredObstacles } from '../../store/task/task-trees.js';
import { TaskRepository } from '../../store/task/task.repository.js';

export interface EraseOptions extends IgnoredObstacles {
  /** What asked for the deletion, for the metric. */
  cause: 'delete' | 'purge' | 'retention';
  /** Commits with the deletion of these tasks. */
  hook?(tx: Transaction, erased: TaskRow[]): Promise<void>;
  /**
   * Called once the tasks are locked, to say which of them should still be deleted. By default all
   * are.
   */
  confirm?(tx: Transaction, ids: string[]): Promise<string[]>;
}

export interface Erased {
  /** The deleted tasks, with their descendants. */
  ids: string[];
  /** Why each of the other tasks was kept, by its id. */
  kept: Map<string, Obstacle>;
}

/**
 * The one place that deletes tasks. A task is deleted with all its descendants in one transaction,
 * and only once its whole tree has ended and owes nothing. The root is locked first, as it is by a
 * retry. So in a race with a retry, either the retry finds no task, or this finds a task that has
 * not ended.
 */
@Injectable()
export class TaskEraser {
  private readonly counter = meter().createCounter('a2a.tasks.deleted', {
    unit: '{task}',
    description: 'Tasks that were deleted, children included, by what asked for it.',
  });

  constructor(
    private readonly database: Database,
    private readonly tasks: TaskRepository,
    private readonly audit: AuditRepository,
    private readonly jobs: RemoteJobs,
    private readonly hints: Hints,
  ) {}

  /** Deletes, in one transaction, those of the surveyed tasks that can still be deleted. */
  erase(surveys: TreeSurvey[], options: EraseOptions): Promise<Erased> {
    const { trees } = this.tasks;
    return this.database.transaction(async (tx) => {
      const roots = await trees.tryLock(tx, [...new Set(surveys.map(({ rootId }) => rootId))]);
      const asked = surveys.flatMap(({ id, rootId }) => (roots.has(rootId) ? id : []));
      const below = [...(await trees.members(asked, tx)).values()].flat();
      const locked = await trees.tryLock(tx, [...new Set(below.map(({ id }) => id))]);

      // Only what is read from here on is sure to hold until the commit.
      const ids = surveys.map(({ id }) => id);
      const now = await trees.survey(ids, options, tx);
      const members = await trees.members(asked, tx);
      const kept = new Map<string, Obstacle>();
      for (const { id, rootId, obstacle } of now) {
        const isLocked = members.get(id)?.every((task) => locked.has(task.id));
        if (obstacle || !isLocked)
          kept.set(id, obstacle ?? { reason: 'BUSY', heldBy: rootId, isFresh: true });
      }
      const free = now.flatMap(({ id }) => (kept.has(id) ? [] : id));
      const meant = (await options.confirm?.(tx, free)) ?? free;
      const erased = new Map(
        meant.flatMap((id) => members.get(id) ?? []).map((task) => [task.id, task]),
      );
      if (erased.size > 0) await this.delete(tx, [...erased.values()], options);
      return { ids: [...erased.keys()], kept };
    });
  }

  private async delete(tx: Transaction, tasks: TaskRow[], options: EraseOptions): Promise<void> {
    const ids = tasks.map(({ id }) => id);
    await this.jobs.drop(tx, ids);
    await this.tasks.trees.delete(tx, tasks);
    await this.audit.anonymize(tx, ids);
    await options.hook?.(tx, tasks);
    tx.afterCommit(() => {
      this.hints.tellAll('erased', '*');
      for (const { agent, skill } of tasks) {
        const attributes = { 'a2a.agent': agent, 'a2a.skill': skill };
        this.counter.add(1, { ...attributes, 'a2a.delete.cause': options.cause });
      }
    });
  }
}

/** Splits surveys, in order, so that each transaction stays short unless a single tree is large. */
export function inTransactions(surveys: TreeSurvey[]): TreeSurvey[][] {
  const batches: TreeSurvey[][] = [];
  const roots = new Set<string>();
  let events = BATCH_EVENTS;
  for (const survey of surveys) {
    const isNewTree = !roots.has(survey.rootId);
    if (isNewTree && events >= BATCH_EVENTS) {
      batches.push([]);
      events = 0;
    }
    batches.at(-1)?.push(survey);
    if (isNewTree) events += survey.events;
    roots.add(survey.rootId);
  }
  return batches;
}
