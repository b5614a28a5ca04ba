import { Injectable } from '@nestjs/common';
import type { ListedTask, ListTasksOptions, TaskList } from '../api/task-list.js';
import { A2AConfig } from '../lib/config.js';
import { isUuid } from '../lib/ids.js';
import { readLabels } from '../lib/labels.js';
import { A2AError } from '../protocol/errors.js';
import type { TaskState } from '../protocol/model.js';
import { TASK_STATES } from '../protocol/task-state.js';
import { invalidParams } from '../protocol/validation/read-dto.js';
import { isStorable } from '../protocol/validation/rules.js';
import { TaskCallers } from '../store/task/task-callers.js';
import type { TaskFilter } from '../store/task/task-filter.js';
import { CHILD_SUFFIX, keysOf } from '../store/task/task-row.js';
import { TaskSearch } from '../store/task/task-search.js';
import { checkCallOptions, readCaller } from './call-options.js';

const MAX_LIMIT = 500;
const FILTERS = ['agent', 'skill', 'state', 'caller', 'tenant', 'labels', 'parent', 'root'];

/** Lists every caller's tasks for the app's own code. */
@Injectable()
export class TaskFinder {
  constructor(
    private readonly search: TaskSearch,
    private readonly callers: TaskCallers,
    private readonly config: A2AConfig,
  ) {}

  async list(options: ListTasksOptions): Promise<TaskList> {
    checkCallOptions('tasks.list()', options, [...FILTERS, 'cursor', 'limit']);
    const { cursor, limit = 50 } = options;
    const size = Number(limit);
    if (!Number.isInteger(size) || size < 1 || size > MAX_LIMIT) {
      throw invalidParams('limit', `must be a whole number from 1 to ${MAX_LIMIT}`);
    }
    const request = { size, cursor: textOf('cursor', cursor || undefined) };
    const others = filterOf(options);
    const filter = { ...others, ...this.callerFilter(options.caller, others) };
    const { tasks, nextCursor = null } = await this.search.briefs(filter, request);
    const callers = await this.callers.of(tasks.map(({ id }) => id));
    const items = tasks.flatMap((task): ListedTask[] => {
      const { id, contextId, agent, skill, state, tenant, labels } = task;
      const caller = callers.get(id);
      // It was deleted between the two reads.
      if (!caller) return [];
      const parentId = task.parentId ?? undefined;
      const [createdAt, updatedAt] = [task.createdAt.toISOString(), task.updatedAt.toISOString()];
      const where = { id, contextId, agent, skill, parentId };
      return [{ ...where, state, caller, tenant, labels, createdAt, updatedAt }];
    });
    return { items, nextCursor };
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

/** A state as either version, or a person, spells it. */
export function spellState(text: string): string {
  const words = text
    .trim()
    .toUpperCase()
    .replace(/[\s-]+/g, '_');
  return `TASK_STATE_${words.replace(/^TASK_STATE_/, '').replace('CANCELLED', 'CANCELED')}`;
}

/** A null or empty filter is refused: passed over, it would match other people's tasks. */
function filterOf(options: ListTasksOptions): TaskFilter {
  const { agent, skill, state, tenant, labels, parent, root } = options;
  if (parent !== undefined && !isUuid(parent)) throw invalidParams('parent', "must be a task's id");
  if (root !== undefined && typeof root !== 'boolean') {
    throw invalidParams('root', 'must be true or false');
  }
  return {
    agent: textOf('agent', agent),
    skill: textOf('skill', skill),
    states: state === undefined ? undefined : [...new Set([state].flat().map(stateOf))],
    tenant: textOf('tenant', tenant),
    labels: labels === undefined ? undefined : labelsOf(labels),
    parentId: parent,
    isRoot: root,
  };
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
