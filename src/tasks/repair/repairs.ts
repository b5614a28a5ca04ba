import { Injectable } from '@nestjs/common';
import type { Caller } from '../../api/caller.js';
import type { PurgeResult } from '../../api/erasure.js';
import type {
  ActorOptions,
  BulkOptions,
  BulkResult,
  CheckOptions,
  CheckResult,
  FailureList,
  RetryOptions,
  TaskRecord,
} from '../../api/repair.js';
import type { ListTasksOptions, TaskFilterOptions } from '../../api/task-list.js';
import * as is from '../../lib/option-rules.js';
import { A2AError } from '../../protocol/errors.js';
import { compact } from '../../protocol/json.js';
import type { JsonObject } from '../../protocol/model.js';
import { invalidParams } from '../../protocol/validation/read-dto.js';
import type { SkillRef } from '../../store/task/task-row.js';
import { APP_ID, checkCallOptions, readCaller } from '../call-options.js';
import { FILTERS, pageRequestOf, TaskFinder } from '../task-finder.js';
import { BULK_LIMIT } from './bulk-walk.js';
import { DeployCheck } from './deploy-check.js';
import { FailureGroups } from './failure-groups.js';
import { SkillPauses } from './skill-pauses.js';
import { TaskExport } from './task-export.js';
import { TaskPurge } from './task-purge.js';
import { TaskRetries } from './task-retries.js';

const RETRY = { accept: is.flag, from: is.text, by: is.anything };
const MANY = { dryRun: is.flag, limit: is.integer(1, BULK_LIMIT) };
const BULK = { ...RETRY, ...MANY };
const CHECK = { onProgress: is.func, signal: is.anything, replayGraceMs: is.integer(1) };

/** The repairs of `A2ATasksService`. It reads the app's options as the admin routes read requests. */
@Injectable()
export class Repairs {
  constructor(
    private readonly finder: TaskFinder,
    private readonly checks: DeployCheck,
    private readonly retries: TaskRetries,
    private readonly groups: FailureGroups,
    private readonly pauses: SkillPauses,
    private readonly exports: TaskExport,
    private readonly purges: TaskPurge,
  ) {}

  async check(filter: TaskFilterOptions, options: CheckOptions): Promise<CheckResult> {
    checkCallOptions('tasks.check()', filter, FILTERS);
    check('tasks.check()', options, CHECK);
    return this.checks.run(this.finder.filterOf(filter), options);
  }

  async retry(id: string, options: RetryOptions): Promise<void> {
    check('tasks.retry()', options, RETRY);
    return this.retries.one(actorOf(options), id, options);
  }

  async retryMany(options: TaskFilterOptions & RetryOptions & BulkOptions): Promise<BulkResult> {
    checkCallOptions('tasks.retry()', options, [...FILTERS, ...Object.keys(BULK)]);
    const { accept, from, by, dryRun, limit, ...filter } = options;
    const how = { accept, from, dryRun, limit };
    check('tasks.retry()', how, BULK);
    refuseUndefined('tasks.retry()', filter);
    return this.retries.many(actorOf({ by }), filter, this.finder.filterOf(filter), how);
  }

  async purge(given: TaskFilterOptions, options: BulkOptions & ActorOptions): Promise<PurgeResult> {
    const others = [...Object.keys(MANY), 'by'];
    checkCallOptions('tasks.purge()', given, [...FILTERS, ...others]);
    checkCallOptions('tasks.purge()', options, others);
    const { by, dryRun, limit, ...filter } = { ...given, ...options };
    check('tasks.purge()', { dryRun, limit }, MANY);
    refuseUndefined('tasks.purge()', filter);
    const matching = this.finder.filterOf(filter);
    return this.purges.many(actorOf({ by }), Object.keys(filter), matching, { dryRun, limit });
  }

  async failures(options: ListTasksOptions): Promise<FailureList> {
    checkCallOptions('tasks.failures()', options, [...FILTERS, 'cursor', 'limit']);
    const { cursor: _cursor, limit: _limit, ...filter } = options;
    return this.groups.list(
      compact(filter) as JsonObject,
      this.finder.filterOf(filter),
      pageRequestOf(options),
    );
  }

  async setPaused(
    action: 'pause' | 'resume',
    skill: SkillRef,
    options: ActorOptions,
  ): Promise<void> {
    check(`tasks.${action}()`, skill, { agent: is.text, skill: is.text }, true);
    checkCallOptions(`tasks.${action}()`, options, ['by']);
    return this.pauses[action](actorOf(options), skill);
  }

  async export(id: string, options: ActorOptions): Promise<TaskRecord> {
    checkCallOptions('tasks.export()', options, ['by']);
    return this.exports.of(actorOf(options), id);
  }
}

function check(
  method: string,
  options: object,
  rules: Record<string, is.Rule>,
  areRequired = false,
): void {
  checkCallOptions(method, options, Object.keys(rules));
  const problem = (areRequired ? is.shape(rules) : is.shape({}, rules))(options, '');
  if (problem) throw new A2AError('INVALID_PARAMS', `Invalid params: ${problem}.`);
}

/** A bulk action that ignored an undefined field of its filter would change more tasks than were meant. */
function refuseUndefined(method: string, filter: TaskFilterOptions): void {
  const [unset] = Object.entries(filter).find(([, value]) => value === undefined) ?? [];
  if (unset === undefined) return;
  throw invalidParams(
    unset,
    `is undefined. Give ${method} a value for it, or leave the key out on purpose`,
  );
}

function actorOf({ by = { id: APP_ID } }: ActorOptions): Caller {
  return readCaller('by', by);
}
