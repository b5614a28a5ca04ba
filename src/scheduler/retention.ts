import { Injectable } from '@nestjs/common';
import { Database } from '../store/connection/database.js';
import type { ExpiredRoot, TreeSurvey } from '../store/task/task-trees.js';
import { TaskRepository } from '../store/task/task.repository.js';
import { TaskChanges } from './changes/task-changes.js';
import { inTransactions, TaskEraser } from './changes/task-eraser.js';

const ROOTS_AT_ONCE = 500;

/** Deletes the trees whose roots ended long enough ago, a batch at a time. */
@Injectable()
export class Retention {
  /**
   * The last root that this pass has seen. Without it, trees that cannot be deleted would fill
   * every batch.
   */
  private position: ExpiredRoot | undefined;

  constructor(
    private readonly database: Database,
    private readonly tasks: TaskRepository,
    private readonly changes: TaskChanges,
    private readonly eraser: TaskEraser,
  ) {}

  /** Resolves to whether this pass has more to do. */
  async deleteBatch(maxAgeMs: number): Promise<boolean> {
    const roots = await this.tasks.trees.expiredRoots(maxAgeMs, ROOTS_AT_ONCE, this.position);
    // The position moves first, so that a batch which keeps failing does not hold up the trees
    // behind it.
    this.position = roots.length === ROOTS_AT_ONCE ? roots.at(-1) : undefined;
    if (roots.length === 0) return false;
    const ids = roots.map(({ id }) => id);
    const surveys = await this.tasks.trees.survey(ids);
    await this.cancelBlocked(roots, surveys, maxAgeMs);

    const [batch, ...rest] = inTransactions(surveys.filter(({ obstacle }) => !obstacle));
    if (!batch) return this.position !== undefined;
    await this.eraser.erase(batch, {
      cause: 'retention',
      confirm: (tx, free) => this.tasks.trees.endedBefore(tx, free, maxAgeMs),
    });
    if (rest.length > 0) this.position = roots.find(({ id }) => id === batch.at(-1)?.id);
    return this.position !== undefined;
  }

  /**
   * Cancels the blocked children of failed tasks that nobody has retried in time. A later pass can
   * then delete their trees.
   */
  private async cancelBlocked(
    roots: ExpiredRoot[],
    surveys: TreeSurvey[],
    maxAgeMs: number,
  ): Promise<void> {
    const failed = new Set(roots.flatMap(({ id, isFailed }) => (isFailed ? id : [])));
    for (const { id, obstacle } of surveys) {
      if (!failed.has(id) || obstacle?.reason !== 'NOT_ENDED') continue;
      await this.database.transaction(async (tx) => {
        const locked = [...(await this.tasks.trees.tryLock(tx, [id]))];
        await this.changes.abandon(tx, await this.tasks.trees.endedBefore(tx, locked, maxAgeMs));
      });
    }
  }
}
