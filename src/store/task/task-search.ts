import { Injectable } from '@nestjs/common';
import { asUndecrypted, DecryptionError } from '../../lib/decryption-error.js';
import { isUuid } from '../../lib/ids.js';
import { statusSaying } from '../../log/status.js';
import { A2AError } from '../../protocol/errors.js';
import type { TaskState } from '../../protocol/model.js';
import { TASK_STATES } from '../../protocol/task-state.js';
import { Params } from '../conditions.js';
import { Database } from '../connection/database.js';
import { EntryCodec } from './entry-codec.js';
import {
  listedLogOf,
  logOf,
  parseLog,
  unreadOf,
  type LogColumns,
  type LogView,
} from './log-columns.js';
import {
  briefColumns,
  DATED_COLUMNS,
  parseBrief,
  type BriefRow,
  type BriefTask,
  type DatedTask,
} from './task-brief.js';
import { filterConditions, statesOf, type TaskFilter } from './task-filter.js';
import { TaskCounts } from './task-counts.js';
import type { Owner, OwnerFilter, StoredTask } from './task-row.js';

export interface PageRequest {
  size: number;
  cursor?: string;
}

export interface TaskPage<Task> {
  tasks: Task[];
  nextCursor: string | undefined;
}

const LATEST_FIRST = 'ORDER BY t.updated_at DESC, t.id DESC';

/** Lists tasks, the latest status first. */
@Injectable()
export class TaskSearch {
  constructor(
    private readonly database: Database,
    private readonly counts: TaskCounts,
    private readonly codec: EntryCodec,
  ) {}

  /** Tasks with their logs. A page of large ones is shorter than `size`. */
  async page(
    whose: OwnerFilter,
    filter: TaskFilter,
    { view, historyLength, ...request }: PageRequest & { view: LogView; historyLength?: number },
  ): Promise<TaskPage<DatedTask & StoredTask>> {
    const log = `, ${listedLogOf(this.database.schema, view, LATEST_FIRST, { historyLength })} AS log,
      ${unreadOf(this.database.schema)} AS unread`;
    const page = await this.select<DatedTask & LogColumns>(whose, filter, request, log);
    const tasks = await Promise.all(
      page.tasks.filter(({ log }) => log).map((row) => this.listed(row)),
    );
    const cutAt = tasks.length < page.tasks.length ? tasks.at(-1) : undefined;
    return { tasks, nextCursor: cutAt ? encodeCursor(cutAt) : page.nextCursor };
  }

  /** Every caller's tasks, at a cost that does not depend on the size of their logs. */
  async briefs(filter: TaskFilter, request: PageRequest): Promise<TaskPage<BriefTask>> {
    const columns = briefColumns(this.database.schema);
    const page = await this.select<BriefRow>('all', filter, request, columns);
    return { ...page, tasks: page.tasks.map((row) => parseBrief(this.codec, row)) };
  }

  /** Every caller's tasks, with nothing of their logs. */
  rows(filter: TaskFilter, request: PageRequest): Promise<TaskPage<DatedTask>> {
    return this.select('all', filter, request);
  }

  /** Any caller's task, with its times and its whole log. */
  async one(id: string): Promise<(BriefTask & StoredTask) | undefined> {
    const s = this.database.schema;
    const [row] = await this.database.query<BriefRow & LogColumns>(
      `SELECT ${DATED_COLUMNS}${briefColumns(s)}, ${logOf(s, 'whole')} AS log, ${unreadOf(s)} AS unread
       FROM ${s}.task t WHERE t.id = $1`,
      [id],
    );
    return row && parseLog(this.codec, parseBrief(this.codec, row));
  }

  /** The root task that has been in one of these states for longest. */
  async oldest(states: readonly TaskState[]): Promise<BriefTask | undefined> {
    const first = 'ORDER BY t.updated_at, t.id LIMIT 1';
    const s = this.database.schema;
    const [row] = await this.database.query<BriefRow>(
      `SELECT ${DATED_COLUMNS}${briefColumns(s)} FROM unnest($1::text[]) wanted(state), LATERAL (
         SELECT * FROM ${s}.task t WHERE t.state = wanted.state AND t.parent_id IS NULL ${first}
       ) t ${first}`,
      [states],
    );
    return row && parseBrief(this.codec, row);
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
         AND ${filterConditions(this.database.schema, params, filter)}`,
      params.values,
    );
    return row?.n ?? 0;
  }

  /** A task that cannot be decrypted has only its state, with a status that says why. */
  private async listed(row: DatedTask & LogColumns): Promise<DatedTask & StoredTask> {
    const task = await parseLog(this.codec, row).catch(asUndecrypted);
    if (!(task instanceof DecryptionError)) return task;
    const status = statusSaying(row, row.state, { text: task.message });
    status.timestamp = row.updatedAt.toISOString();
    return { ...row, log: [{ kind: 'progress', key: '', status }], unread: undefined };
  }

  /** Indexes are ordered within a state, so this takes a page of each state and merges them. */
  private async select<Task extends DatedTask>(
    whose: OwnerFilter,
    filter: TaskFilter,
    { size, cursor }: PageRequest,
    moreColumns = '',
  ): Promise<TaskPage<Task>> {
    const params = new Params();
    const [time, id] = cursor ? decodeCursor(cursor) : [];
    const after = time ? `(t.updated_at, t.id) < (${params.add(time)}, ${params.add(id)})` : 'true';
    const latest = `${LATEST_FIRST} LIMIT ${params.add(size + 1)}`;
    const [ranges, inRange] = this.ranges(params, whose, filter);
    const rows = await this.database.query<Task>(
      `SELECT ${DATED_COLUMNS}${moreColumns}
       FROM (
         SELECT t.* FROM ${ranges}, LATERAL (
           SELECT * FROM ${this.database.schema}.task t
           WHERE ${inRange} AND ${params.within(whose)}
             AND ${filterConditions(this.database.schema, params, filter)} AND ${after} ${latest}
         ) t ${latest}
       ) t ${latest}`,
      params.values,
    );
    const last = rows.length > size ? rows[size - 1] : undefined;
    return { tasks: rows.slice(0, size), nextCursor: last && encodeCursor(last) };
  }

  /** The index ranges to read, as a table `wanted`, and the condition that puts `t` in one. */
  private ranges(params: Params, whose: OwnerFilter, filter: TaskFilter): [string, string] {
    const states = `${params.add(statesOf(filter))}::text[]`;
    const inState = 't.state = wanted.state';
    if (whose !== 'all' || (filter.agent ?? filter.callerId) === undefined) {
      return [`unnest(${states}) wanted(state)`, inState];
    }
    // The index of callers has the agent before the state, so each pair of the two is a range. The
    // counters say which pairs exist.
    const ofAgent = filter.agent === undefined ? 'true' : `agent = ${params.add(filter.agent)}`;
    const pairs = `(SELECT agent, state FROM ${this.database.schema}.task_count
      WHERE owner = '' AND ${ofAgent} AND state = ANY(${states})
      GROUP BY agent, state HAVING sum(n) > 0) wanted`;
    return [pairs, `${inState} AND t.agent = wanted.agent`];
  }
}

function encodeCursor({ updatedAt, id }: DatedTask): string {
  return Buffer.from(`${updatedAt.getTime()} ${id}`).toString('base64url');
}

function decodeCursor(cursor: string): [Date, string] {
  const [time = '', id = ''] = Buffer.from(cursor, 'base64url').toString().split(' ');
  if (/^\d{1,13}$/.test(time) && isUuid(id)) return [new Date(Number(time)), id];
  throw new A2AError('INVALID_PARAMS', 'The pageToken or cursor is not one that this server gave.');
}
