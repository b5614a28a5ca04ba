import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import type { Caller } from '../../api/caller.js';
import type { PurgeResult } from '../../api/erasure.js';
import type { BulkOptions } from '../../api/repair.js';
import { isUuid } from '../../lib/ids.js';
import { A2AError } from '../../protocol/errors.js';
import { isTerminal, TERMINAL_STATES } from '../../protocol/task-state.js';
import { invalidParams } from '../../protocol/validation/read-dto.js';
import {
  inTransactions,
  TaskEraser,
  type Erased,
  type EraseOptions,
} from '../../scheduler/changes/task-eraser.js';
import { eventInCall } from '../../scheduler/listeners/event-in-call.js';
import { AuditRepository, deletionOf } from '../../store/audit.repository.js';
import type { TaskFilter } from '../../store/task/task-filter.js';
import type { Obstacle, TreeSurvey } from '../../store/task/task-trees.js';
import { TaskRepository } from '../../store/task/task.repository.js';
import { found } from '../call.js';
import { BULK_LIMIT } from './bulk-walk.js';
import { FilterNames } from './filter-names.js';
import { keptTaskOf } from './kept-tasks.js';

const PAGE_SIZE = 200;
const KEPT_SHOWN = 1000;

/** How long one call waits, in all, for locks and for deliveries that have only just been queued. */
const PATIENCE_MS = 5000;
const AGAIN_MS = 50;

/** One call to delete tasks, and how far it has come. */
interface Purge {
  options: EraseOptions;
  dryRun: boolean;
  limit: number;
  patienceMs: number;
  erased: Set<string>;
  kept: Map<string, Obstacle>;
  hasMore: boolean;
}

/** Deletes tasks for an operator or the app, and says which it had to leave. Each is audited. */
@Injectable()
export class TaskPurge {
  constructor(
    private readonly tasks: TaskRepository,
    private readonly eraser: TaskEraser,
    private readonly names: FilterNames,
    private readonly audit: AuditRepository,
  ) {}

  /**
   * Deletes one task. This is also how an operator gives up an undo that has failed for good, or
   * that cannot run.
   */
  async one(by: Caller, id: string): Promise<void> {
    const purge = this.begin(by, { cause: 'delete', writeOff: true }, {});
    if (isUuid(id)) await this.take(purge, [id]);
    if (purge.erased.has(id)) return;
    const { message } = keptTaskOf(id, found(purge.kept.get(id)));
    throw new A2AError('UNSUPPORTED_OPERATION', message);
  }

  /** `fields` are the names of the filter's fields, as the operator wrote them. */
  async many(
    by: Caller,
    fields: string[],
    filter: TaskFilter,
    options: BulkOptions,
  ): Promise<PurgeResult> {
    if (fields.length === 0)
      throw invalidParams('the filter', 'must have at least one field, such as labels or before');
    if (filter.states?.length === 0 || filter.states?.some((state) => !isTerminal(state)))
      throw invalidParams('state', `must be among ${TERMINAL_STATES.join(', ')}`);
    await this.names.assertKnown(filter);
    const confirm: EraseOptions['confirm'] = async (tx, ids) =>
      (await this.tasks.batches.lock(tx, ids, filter)).map(({ id }) => id);
    const purge = this.begin(
      by,
      { cause: 'purge', confirm, eventId: eventInCall.getStore() },
      options,
      fields,
    );

    const latest = await this.walk(purge, filter);
    // A task whose status changed during the walk has moved to the top of the list, which was read
    // first. So that part is read again.
    if (latest && !purge.hasMore) await this.walk(purge, { ...filter, updatedFrom: latest });

    const { dryRun, erased, hasMore } = purge;
    const left = [...purge.kept].filter(([id]) => !erased.has(id));
    const kept = left.slice(0, KEPT_SHOWN).map(([id, obstacle]) => keptTaskOf(id, obstacle));
    const taskIds = [...erased];
    return { dryRun, count: taskIds.length, taskIds, hasMore, kept, keptCount: left.length };
  }

  private begin(
    by: Caller,
    options: EraseOptions,
    { dryRun = false, limit = BULK_LIMIT }: BulkOptions,
    fields?: string[],
  ): Purge {
    const hook: EraseOptions['hook'] = (tx, tasks) =>
      this.audit.record(
        tx,
        tasks.map((task) => deletionOf(by, task, fields)),
      );
    const progress = { erased: new Set<string>(), kept: new Map(), hasMore: false };
    return { options: { ...options, hook }, dryRun, limit, patienceMs: PATIENCE_MS, ...progress };
  }

  /** Goes through the matches in every state, the latest first. Resolves to the time of the latest. */
  private async walk(purge: Purge, filter: TaskFilter): Promise<Date | undefined> {
    let latest: Date | undefined;
    let cursor: string | undefined;
    do {
      const page = await this.tasks.search.rows(filter, { size: PAGE_SIZE, cursor });
      latest ??= page.tasks[0]?.updatedAt;
      const ended: string[] = [];
      for (const { id, state } of page.tasks) {
        if (isTerminal(state)) ended.push(id);
        else purge.kept.set(id, { reason: 'NOT_ENDED', heldBy: id });
      }
      await this.take(purge, ended);
      cursor = page.nextCursor;
    } while (cursor && !purge.hasMore);
    return latest;
  }

  /**
   * Deletes those of the tasks that can be deleted, and waits a little for those whose obstacle is
   * about to clear.
   */
  private async take(purge: Purge, ids: string[]): Promise<void> {
    for (let left = ids.filter((id) => !purge.erased.has(id)); left.length > 0;) {
      const surveys = await this.tasks.trees.survey(left, purge.options);
      for (const id of left) purge.kept.delete(id);
      for (const { id, obstacle } of surveys) if (obstacle) purge.kept.set(id, obstacle);
      const free = surveys.filter(({ obstacle }) => !obstacle);
      for (const batch of inTransactions(withinLimit(purge, free))) {
        const result = await (purge.dryRun
          ? this.dryRun(batch)
          : this.eraser.erase(batch, purge.options));
        for (const id of result.ids) purge.erased.add(id);
        for (const [id, obstacle] of result.kept) purge.kept.set(id, obstacle);
      }
      left = left.filter((id) => purge.kept.get(id)?.isFresh && !purge.erased.has(id));
      if (left.length === 0 || purge.hasMore || purge.patienceMs <= 0) return;
      const pauseMs = AGAIN_MS * (1 + Math.random());
      purge.patienceMs -= pauseMs;
      await sleep(pauseMs);
    }
  }

  private async dryRun(surveys: TreeSurvey[]): Promise<Erased> {
    const ids = surveys.map(({ id }) => id);
    const members = await this.tasks.trees.members(ids);
    return { ids: [...members.values()].flat().map(({ id }) => id), kept: new Map() };
  }
}

/** A tree is never split, so the last one may take the count past the limit. */
function withinLimit(purge: Purge, free: TreeSurvey[]): TreeSurvey[] {
  const roots = new Set(free.flatMap(({ id, rootId }) => (id === rootId ? id : [])));
  const taken: TreeSurvey[] = [];
  let count = purge.erased.size;
  for (const survey of free) {
    const { id, rootId, size } = survey;
    if (id !== rootId && roots.has(rootId)) continue;
    purge.hasMore ||= count >= purge.limit;
    if (purge.hasMore) break;
    taken.push(survey);
    count += id === rootId ? size : 1;
  }
  return taken;
}
