import { mayBeRetried } from '../../../migrations/format-3/fragments.js';
import { isUuid } from '../../lib/ids.js';
import type { Label } from '../../lib/labels.js';
import type { TaskState } from '../../protocol/model.js';
import { OPEN_STATES, TASK_STATES } from '../../protocol/task-state.js';
import { conditionsOf, type Params } from '../conditions.js';
import type { TaskRow } from './task-row.js';

export interface TaskFilter {
  states?: readonly TaskState[];
  agent?: string;
  skill?: string;
  callerId?: string;
  /** It is stored under one of these keys. */
  owners?: string[];
  contextId?: string;
  tenant?: string;
  /** It has all of these. */
  labels?: Label[];
  parentId?: string;
  /** Whether it has no parent. */
  isRoot?: boolean;
  isQueued?: boolean;
  isBlocked?: boolean;
  /** The key of a group of failures. */
  failure?: string;
  /** An operator's retry would set it going. */
  isRetryable?: boolean;
  /** It sleeps on a wait of this kind. */
  waitsFor?: string;
  undo?: NonNullable<TaskRow['undo']>;
  /** The status is from this time or later. */
  updatedFrom?: Date;
  updatedBefore?: Date;
  /** A task's id or at least 8 characters of it, or part of a caller's id or of a label's value, in any letter case. */
  search?: string;
}

/** The SQL form of `mayBeRetried`, for the task at the alias `t`. */
export const MAY_BE_RETRIED = mayBeRetried('t');

/**
 * Whether an operator can retry the task at the alias `t`. Only tasks that need an operator have a
 * `failure`.
 */
export const IS_RETRYABLE = `(t.failure IS NOT NULL AND t.lease IS NULL
  AND (t.block_code IS NOT NULL OR ${MAY_BE_RETRIED}))`;

/**
 * The states that a matching task can be in. A filter for waiting or blocked tasks is narrowed to
 * open states, so that it reads no ended task.
 */
export function statesOf(filter: TaskFilter): TaskState[] {
  const { states = TASK_STATES.slice(1), waitsFor, isBlocked } = filter;
  if (filter.failure ?? filter.isRetryable) {
    return states.filter(
      (state) => state === 'TASK_STATE_WORKING' || state === 'TASK_STATE_FAILED',
    );
  }
  if (isBlocked) return states.filter((state) => state === 'TASK_STATE_WORKING');
  return states.filter((state) => !waitsFor || OPEN_STATES.includes(state));
}

/** The conditions of a filter on the alias `t`, but for its states. */
export function filterConditions(s: string, params: Params, filter: TaskFilter): string {
  const conditions = conditionsOf(params, [
    ['t.agent =', filter.agent],
    ['t.skill =', filter.skill],
    ['t.caller =', filter.callerId],
    ['t.context_id =', filter.contextId],
    ['t.tenant =', filter.tenant],
    ['t.parent_id =', filter.parentId],
    ['t.undo =', filter.undo],
    ['t.failure =', filter.failure],
    ['t.updated_at >=', filter.updatedFrom],
    ['t.updated_at <', filter.updatedBefore],
  ]);
  const { isRoot, isQueued, isBlocked, labels = [] } = filter;
  return [
    conditions,
    filter.owners && `t.owner = ANY(${params.add(filter.owners)})`,
    isRoot !== undefined && `t.parent_id IS ${isRoot ? '' : 'NOT'} NULL`,
    isQueued !== undefined && `t.run_state ${isQueued ? '' : 'NOT'} IN ('queued', 'held')`,
    isBlocked !== undefined && `t.block_code IS ${isBlocked ? 'NOT' : ''} NULL`,
    ...labels.map(
      ([key, value]) => `EXISTS (SELECT FROM ${s}.label l
        WHERE l.task_id = t.id AND l.key = ${params.add(key)} AND l.value = ${params.add(value)})`,
    ),
    filter.waitsFor && `(${waitCondition(s, params, filter.waitsFor)})`,
    filter.search && `(${searchCondition(s, params, filter.search)})`,
    filter.isRetryable && IS_RETRYABLE,
  ]
    .filter(Boolean)
    .join(' AND ');
}

/**
 * The condition that a task waits for this kind. A question is found by the task's status, since a
 * task may show one while it runs. Other kinds are found by searching the JSON of `waits` as text.
 * A wait's name cannot give a false match, because quotes in it are escaped.
 */
function waitCondition(s: string, params: Params, kind: string): string {
  if (kind !== 'question') {
    return `strpos(t.waits, ${params.add(`"kind":"${kind}"`)}) > 0`;
  }
  return `(SELECT kind FROM ${s}.event
    WHERE task_id = t.id AND seq = t.status_seq) = 'suspended'`;
}

/** Only a whole UUID uses indexes. Anything else reads tasks until the page is full. */
function searchCondition(s: string, params: Params, search: string): string {
  const lower = search.toLowerCase();
  if (isUuid(lower)) {
    const labeled = tasksLabeled(s, params.add([search, lower, search.toUpperCase()]));
    return `t.id = ANY(${params.add(lower)}::uuid || ARRAY(${labeled})) OR t.caller = ${params.add(search)}`;
  }
  const wanted = `lower(${params.add(search)})`;
  // The columns' own collation knows the cases of ASCII letters only.
  const folded = (text: string): string => `lower((${text}) COLLATE "default")`;
  const inText = `strpos(${folded('t.caller')}, ${wanted}) > 0 OR EXISTS (
    SELECT FROM ${s}.label l WHERE l.task_id = t.id
      AND (strpos(${folded('l.value')}, ${wanted}) > 0 OR ${folded(`l.key || ':' || l.value`)} = ${wanted}))`;
  if (!/^[\da-f-]{8,}$/.test(lower)) return inText;
  return `${inText} OR strpos(t.id::text, ${params.add(lower)}) > 0`;
}

/** The ids of the tasks with a label of one of these values. The index begins with the key, so each key is looked up. */
function tasksLabeled(s: string, values: string): string {
  return `WITH RECURSIVE keys(key) AS (
      SELECT min(key) FROM ${s}.label
      UNION ALL SELECT (SELECT min(key) FROM ${s}.label WHERE key > keys.key) FROM keys WHERE key IS NOT NULL
    ) SELECT l.task_id FROM keys, LATERAL (
      SELECT task_id FROM ${s}.label WHERE key = keys.key AND value = ANY(${values}) OFFSET 0
    ) l`;
}
