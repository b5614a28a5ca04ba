import { Injectable } from '@nestjs/common';
import { OPEN_STATES } from '../../protocol/task-state.js';
import { Params } from '../conditions.js';
import { Database } from '../connection/database.js';
import { filterConditions, statesOf, type TaskFilter } from './task-filter.js';

const IDS_AT_ONCE = 50_000;
const SIZES_AT_ONCE = 200;

/**
 * Goes through the unfinished tasks in the order of their ids, so that a task which changes
 * meanwhile is still met exactly once.
 */
@Injectable()
export class OpenTasks {
  constructor(private readonly database: Database) {}

  async count(filter: TaskFilter): Promise<number> {
    const params = new Params();
    const [row] = await this.database.query<{ n: number }>(
      `SELECT count(*)::int AS n FROM ${this.matching(params, filter)}`,
      params.values,
    );
    return row?.n ?? 0;
  }

  /** Each with the size of its log. */
  async *each(filter: TaskFilter): AsyncGenerator<{ id: string; bytes: number }> {
    for (let after: string | undefined, isLast = false; !isLast;) {
      const ids = await this.idsAfter(filter, after);
      [after, isLast] = [ids.at(-1), ids.length < IDS_AT_ONCE];
      for (let at = 0; at < ids.length; at += SIZES_AT_ONCE) {
        yield* await this.database.query<{ id: string; bytes: number }>(
          `SELECT id, (SELECT coalesce(sum(octet_length(body)), 0)::float8 FROM ${this.database.schema}.event
             WHERE task_id = id) AS bytes FROM unnest($1::uuid[]) id`,
          [ids.slice(at, at + SIZES_AT_ONCE)],
        );
      }
    }
  }

  /**
   * The ids are selected first and sorted afterwards. Otherwise the planner might walk the primary
   * key through every ended task.
   */
  private async idsAfter(filter: TaskFilter, after: string | undefined): Promise<string[]> {
    const params = new Params();
    const rows = await this.database.query<{ id: string }>(
      `WITH open AS MATERIALIZED (SELECT t.id FROM ${this.matching(params, filter)})
       SELECT id FROM open WHERE ${after ? `id > ${params.add(after)}` : 'true'} ORDER BY id LIMIT ${IDS_AT_ONCE}`,
      params.values,
    );
    return rows.map(({ id }) => id);
  }

  private matching(params: Params, filter: TaskFilter): string {
    const s = this.database.schema;
    const states = statesOf(filter).filter((state) => OPEN_STATES.includes(state));
    return `${s}.task t WHERE t.state = ANY(${params.add(states)}) AND ${filterConditions(s, params, filter)}`;
  }
}
