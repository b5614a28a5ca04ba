import { Injectable } from '@nestjs/common';
import { Batcher } from '../lib/batcher.js';
import { A2AConfig } from '../lib/config.js';
import { unavailable } from '../lib/unavailable.js';
import { A2AError } from '../protocol/errors.js';
import { Database, type Sql } from '../store/connection/database.js';
import type { TaskDraft } from '../store/task/task-change.js';
import { TaskRepository } from '../store/task/task.repository.js';

/** When the backlog is full, a tenant that has less than this share of it is still let in. */
const SMALL_SHARE = 1 / 100;

/** Nobody is let in past so many times `runs.maxBacklog`. */
const HARD_LIMIT = 2;

/** After a count, a replica lets in this share of the remaining room before it counts again. */
const UNCOUNTED_SHARE = 1 / 100;

interface Counts {
  /** Every task that has not started. */
  submitted: number;
  /**
   * The tasks that wait only for a replica. While the backlog is clearly not full, this is an upper
   * bound.
   */
  ready: number;
}

/**
 * Refuses a new task that would have to wait behind too many others.
 *
 * Only tasks that wait for a replica count against the shared backlog. A task that is held back by
 * a limit or by its conversation counts only against its own tenant, and a child task is not
 * counted.
 */
@Injectable()
export class BacklogLimit {
  private readonly totals = new Batcher<void, Counts>(
    async (asked) => Array<Counts>(asked.length).fill(await this.count(this.database)),
    { weight: () => 0, failsAll: () => true },
  );
  /** How many more tasks may be let in before the next count. */
  private uncounted = 0;

  constructor(
    private readonly database: Database,
    private readonly tasks: TaskRepository,
    private readonly config: A2AConfig,
  ) {}

  async check({ tenant, row }: TaskDraft, within?: Sql): Promise<void> {
    if (this.uncounted-- > 0) return;
    const { maxBacklog, maxBacklogPerTenant } = this.config.runs;
    const { submitted, ready } = await (within ? this.count(within) : this.totals.add());
    const room = Math.min(maxBacklog, maxBacklogPerTenant) - submitted;
    this.uncounted = Math.floor(room * UNCOUNTED_SHARE);
    const has = async (count: number): Promise<boolean> =>
      submitted >= count &&
      (await this.tasks.queue.submittedBy(within ?? this.database, tenant ?? row.owner, count)) >=
        count;
    if (await has(maxBacklogPerTenant)) {
      throw new A2AError(
        'TOO_MANY_REQUESTS',
        `You have ${maxBacklogPerTenant} tasks waiting to start, which is the limit (runs.maxBacklogPerTenant).`,
        { headers: { 'Retry-After': '1' } },
      );
    }
    const share = ready < maxBacklog ? maxBacklog : Math.ceil(maxBacklog * SMALL_SHARE);
    if (ready >= maxBacklog * HARD_LIMIT || (await has(share)))
      throw unavailable(`The backlog is at its limit of ${maxBacklog} tasks (runs.maxBacklog).`);
  }

  /**
   * Reads the cheap counters first. The tasks themselves are counted only if the backlog may be
   * full.
   */
  private async count(sql: Sql): Promise<Counts> {
    const { maxBacklog } = this.config.runs;
    const submitted = (await this.tasks.counts.byState(sql))
      .filter(({ state }) => state === 'TASK_STATE_SUBMITTED')
      .reduce((sum, { count }) => sum + count, 0);
    if (submitted < maxBacklog) return { submitted, ready: submitted };
    return { submitted, ready: await this.tasks.queue.readyToStart(sql, maxBacklog * HARD_LIMIT) };
  }
}
