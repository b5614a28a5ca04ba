import { types } from 'node:util';
import { Injectable } from '@nestjs/common';
import { isISO8601 } from 'class-validator';
import type {
  AppTask,
  ListedTask,
  ListTasksOptions,
  TaskFilterOptions,
  TaskList,
} from '../api/task-list.js';
import { A2AConfig } from '../lib/config.js';
import { DecryptionError } from '../lib/decryption-error.js';
import { isUuid } from '../lib/ids.js';
import { readLabels } from '../lib/labels.js';
import { labelsIn } from '../log/labels.js';
import { FAILURE_KEY } from '../log/failure.js';
import { snapshotOf } from '../log/snapshot.js';
import { usageOf } from '../log/usage.js';
import { A2AError } from '../protocol/errors.js';
import type { TaskState } from '../protocol/model.js';
import { TASK_STATES } from '../protocol/task-state.js';
import { invalidParams } from '../protocol/validation/read-dto.js';
import { isStorable } from '../protocol/validation/rules.js';
import type { TaskFilter } from '../store/task/task-filter.js';
import { CHILD_SUFFIX, keysOf } from '../store/task/task-row.js';
import type { PageRequest } from '../store/task/task-search.js';
import { TaskRepository } from '../store/task/task.repository.js';
import { found } from './call.js';
import { checkCallOptions, readCaller } from './call-options.js';

const MAX_LIMIT = 500;

/** A day, or a time with its zone. */
const TIME = /^\d{4}-\d\d-\d\d(T.*(Z|[+-]\d\d:\d\d))?$/;
export const FILTERS = [
  'agent',
  'skill',
  'state',
  'caller',
  'tenant',
  'labels',
  'parent',
  'root',
  'blocked',
  'failure',
  'since',
  'before',
];

/** Reads and lists every caller's tasks for the app's own code. */
@Injectable()
export class TaskFinder {
  constructor(
    private readonly tasks: TaskRepository,
    private readonly config: A2AConfig,
  ) {}

  async get(id: string): Promise<AppTask> {
    const task = found(await this.tasks.reader.find('all', id, 'visible'));
    const labels = Object.fromEntries(labelsIn(task.log));
    const usage = usageOf(task.log, await this.tasks.usage.below(task.id));
    return { ...snapshotOf(task), labels, ...(usage && { usage }) };
  }

  async list(options: ListTasksOptions): Promise<TaskList> {
    checkCallOptions('tasks.list()', options, [...FILTERS, 'cursor', 'limit']);
    const request = pageRequestOf(options);
    const { tasks, nextCursor = null } = await this.tasks.search.briefs(
      this.filterOf(options),
      request,
    );
    const callers = await this.tasks.callers.orErrors(tasks.map(({ id }) => id));
    const items = tasks.flatMap((task): ListedTask[] => {
      const { id, contextId, agent, skill, state, tenant, labels } = task;
      const caller = callers.get(id);
      // The task was deleted between the two reads.
      if (!caller) return [];
      const parentId = task.parentId ?? undefined;
      const [createdAt, updatedAt] = [task.createdAt.toISOString(), task.updatedAt.toISOString()];
      const where = { id, contextId, agent, skill, parentId };
      const whose =
        caller instanceof DecryptionError
          ? {
              caller: { id: task.callerId, scopes: [], claims: {} },
              decryptionError: caller.message,
            }
          : { caller };
      return [{ ...where, state, ...whose, tenant, labels, createdAt, updatedAt }];
    });
    return { items, nextCursor };
  }

  filterOf(options: TaskFilterOptions): TaskFilter {
    const others = filterOf(options);
    return { ...others, ...this.callerFilter(options.caller, others) };
  }

  private callerFilter(given: ListTasksOptions['caller'], others: TaskFilter): TaskFilter {
    if (typeof given !== 'object') return { callerId: textOf('caller', given) };
    const callerId = textOf('caller', given.id ?? null);
    const caller = readCaller('caller', given);
    if (!('claims' in given)) return { callerId };
    if (!given.claims) throw invalidParams('caller.claims', 'must be an object, or be left out');
    // An id and a tenant with no issuer mean that id in that tenant, whoever issued it.
    const tenant = this.config.tenantOf(caller);
    if (tenant && !caller.claims.iss && (others.tenant ?? tenant) === tenant)
      return { callerId, tenant };
    const keys = keysOf(this.config.ownerOf('', caller));
    return { callerId, owners: keys.flatMap((key) => [key, key + CHILD_SUFFIX]) };
  }
}

export function pageRequestOf({ cursor, limit = 50 }: ListTasksOptions): PageRequest {
  const size = Number(limit);
  if (!Number.isInteger(size) || size < 1 || size > MAX_LIMIT) {
    throw invalidParams('limit', `must be a whole number from 1 to ${MAX_LIMIT}`);
  }
  return { size, cursor: textOf('cursor', cursor || undefined) };
}

/** A state as either version, or a person, spells it. */
export function spellState(text: string): string {
  const words = text
    .trim()
    .toUpperCase()
    .replace(/[\s-]+/g, '_');
  return `TASK_STATE_${words.replace(/^TASK_STATE_/, '').replace('CANCELLED', 'CANCELED')}`;
}

/** A field that is null or empty is refused, since ignoring it would match other people's tasks. */
function filterOf(options: TaskFilterOptions): TaskFilter {
  const { agent, skill, state, tenant, labels, parent, root, blocked, failure, since, before } =
    options;
  if (parent !== undefined && !isUuid(parent)) throw invalidParams('parent', "must be a task's id");
  if ('failure' in options && !FAILURE_KEY.test(String(failure))) {
    throw invalidParams('failure', "must be that of a group's filter");
  }
  return {
    agent: textOf('agent', agent),
    skill: textOf('skill', skill),
    states: state === undefined ? undefined : [...new Set([state].flat().map(stateOf))],
    tenant: textOf('tenant', tenant),
    labels: labels === undefined ? undefined : labelsOf(labels),
    parentId: parent,
    isRoot: flagOf('root', root),
    isBlocked: flagOf('blocked', blocked),
    failure,
    updatedFrom: timeOf('since', since),
    updatedBefore: timeOf('before', before),
  };
}

function flagOf(name: string, value: unknown): boolean | undefined {
  if (value === undefined || typeof value === 'boolean') return value;
  throw invalidParams(name, 'must be true or false');
}

function timeOf(name: string, value: Date | string | undefined): Date | undefined {
  if (value === undefined) return undefined;
  // `new Date` alone would take 31 February for 3 March.
  const isTime = types.isDate(value) || (TIME.test(value) && isISO8601(value, { strict: true }));
  if (isTime && !Number.isNaN(new Date(value).getTime())) return new Date(value);
  throw invalidParams(name, 'must be a Date, or a time such as 2026-01-31T09:00:00Z');
}

function textOf(name: string, value: unknown): string | undefined {
  if (Number.isSafeInteger(value)) return String(value);
  if (value === undefined || (typeof value === 'string' && value && isStorable(value)))
    return value;
  throw invalidParams(name, 'must be text that is not empty, with no NUL or lone surrogate');
}

function stateOf(given: unknown): TaskState {
  const state = TASK_STATES.find((one) => one === spellState(String(given)));
  if (state) return state;
  throw invalidParams('state', `must be one of ${TASK_STATES.slice(1).join(', ')}`);
}

function labelsOf(given: unknown): TaskFilter['labels'] {
  try {
    const labels = readLabels(given);
    if (labels.length > 0) return labels;
  } catch (error) {
    throw new A2AError('INVALID_PARAMS', (error as Error).message);
  }
  throw invalidParams('labels', 'must have at least one label, or be left out');
}
