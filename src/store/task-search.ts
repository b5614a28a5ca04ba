import { Injectable } from '@nestjs/common';
import { isUuid } from '../common/ids.js';
import { A2AError } from '../protocol/errors.js';
import type { TaskState } from '../protocol/model.js';
import { TASK_STATES } from '../protocol/task-state.js';
import { Database } from './database.js';
import { TaskCounts } from './task-counts.js';
import { logColumn, parseLog, type LogView } from './task-reader.js';
import { Params, TASK_COLUMNS, type Owner, type Scope, type StoredTask } from './task-row.js';

export interface TaskFilter {
  states?: readonly TaskState[];
  agent?: string;
  skill?: string;
  callerId?: string;
  contextId?: string;
  /** The status is from this time or later. */
  updatedFrom?: Date;
  updatedBefore?: Date;
}

export interface ListedTask extends StoredTask {
  createdAt: Date;
  updatedAt: Date;
}

export interface TaskPage {
  tasks: ListedTask[];
  nextCursor: string | undefined;
}

/** The conditions of a filter on the alias `t`, but for its states. */
export function filterConditions(params: Params, filter: TaskFilter): string {
  const tests: [string, unknown][] = [
    ['t.agent =', filter.agent],
    ['t.skill =', filter.skill],
    ['t.caller_id =', filter.callerId],
    ['t.context_id =', filter.contextId],
    ['t.updated_at >=', filter.updatedFrom],
    ['t.updated_at <', filter.updatedBefore],
  ];
  const given = tests.filter(([, value]) => value !== undefined);
  return given.map(([test, value]) => `${test} ${params.add(value)}`).join(' AND ') || 'true';
}

/** Lists tasks, the latest status first. */
@Injectable()
export class TaskSearch {
  constructor(
    private readonly database: Database,
    private readonly counts: TaskCounts,
  ) {}

  /** Indexes are ordered within a state, so this takes a page of each state and merges them. */
  async page(
    scope: Scope,
    filter: TaskFilter,
    { size, cursor, view }: { size: number; cursor?: string; view: LogView },
  ): Promise<TaskPage> {
    const s = this.database.schema;
    const params = new Params();
    const [time, id] = cursor ? decodeCursor(cursor) : [];
    const after = time ? `(t.updated_at, t.id) < (${params.add(time)}, ${params.add(id)})` : 'true';
    const latest = `ORDER BY t.updated_at DESC, t.id DESC LIMIT ${params.add(size + 1)}`;
    const rows = await this.database.query<Omit<ListedTask, 'log'> & { log: string }>(
      `SELECT ${TASK_COLUMNS}, t.created_at AS "createdAt", t.updated_at AS "updatedAt",
         ${logColumn(s, view)}
       FROM (
         SELECT t.* FROM unnest(${params.add(filter.states ?? TASK_STATES.slice(1))}::text[]) wanted(state),
         LATERAL (
           SELECT * FROM ${s}.task t
           WHERE t.state = wanted.state AND ${params.within(scope)}
             AND ${filterConditions(params, filter)} AND ${after} ${latest}
         ) t ${latest}
       ) t ${latest}`,
      params.values,
    );
    const tasks = rows.slice(0, size).map(parseLog);
    const last = rows.length > size ? tasks.at(-1) : undefined;
    return { tasks, nextCursor: last && encodeCursor(last) };
  }

  /** Exact. Without a context or a time in the filter it reads counters, and no task. */
  async total(owner: Owner, filter: TaskFilter): Promise<number> {
    const { states = TASK_STATES, ...others } = filter;
    if (Object.values(others).every((value) => value === undefined)) {
      return this.counts.total(owner, states);
    }
    const params = new Params();
    const [row] = await this.database.query<{ n: number }>(
      `SELECT count(*)::int AS n FROM ${this.database.schema}.task t
       WHERE t.state = ANY(${params.add(states)}) AND ${params.within(owner)}
         AND ${filterConditions(params, filter)}`,
      params.values,
    );
    return row?.n ?? 0;
  }
}

function encodeCursor({ updatedAt, id }: ListedTask): string {
  return Buffer.from(`${updatedAt.getTime()} ${id}`).toString('base64url');
}

function decodeCursor(cursor: string): [Date, string] {
  const [time = '', id = ''] = Buffer.from(cursor, 'base64url').toString().split(' ');
  if (/^\d{1,13}$/.test(time) && isUuid(id)) return [new Date(Number(time)), id];
  throw new A2AError('INVALID_PARAMS', 'The pageToken or cursor is not one that this server gave.');
}
