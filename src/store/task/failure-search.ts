import { Injectable } from '@nestjs/common';
import { orUndecrypted, type DecryptionError } from '../../lib/decryption-error.js';
import type { LogEntry } from '../../log/entries.js';
import { Params } from '../conditions.js';
import { Database } from '../connection/database.js';
import { EntryCodec } from './entry-codec.js';
import { filterConditions, IS_RETRYABLE, statesOf, type TaskFilter } from './task-filter.js';
import type { SkillRef } from './task-row.js';

export const FAILURE_BUCKETS = 24;

export interface StoredGroup extends SkillRef {
  failure: string;
  count: number;
  retryable: number;
  firstAt: Date;
  lastAt: Date;
  latestTaskId: string;
  /** The entry that failed or blocked that task. */
  entry: LogEntry | DecryptionError;
  /**
   * For a chart: the time from `firstAt` to `lastAt` is cut into `FAILURE_BUCKETS` parts, and this
   * has the count for each part that is not empty, by its index.
   */
  buckets: Record<string, number>;
}

/** Groups failed and blocked tasks. It reads the rows of those alone, and one entry for each group. */
@Injectable()
export class FailureSearch {
  constructor(
    private readonly database: Database,
    private readonly codec: EntryCodec,
  ) {}

  /** The group with the latest failure first. */
  async groups(filter: TaskFilter, limit: number, offset: number): Promise<StoredGroup[]> {
    const s = this.database.schema;
    const params = new Params();
    const sameGroup = 'USING (agent, skill, failure)';
    const rows = await this.database.query<
      Omit<StoredGroup, 'entry' | 'buckets'> & Record<'entry' | 'buckets', string>
    >(
      `WITH failed AS MATERIALIZED (
         SELECT t.id, t.agent, t.skill, t.failure, t.updated_at, t.status_seq, ${IS_RETRYABLE} AS is_retryable
         FROM ${s}.task t WHERE t.failure IS NOT NULL AND t.state = ANY(${params.add(statesOf(filter))})
           AND ${filterConditions(s, params, filter)}
       ), groups AS MATERIALIZED (
         SELECT agent, skill, failure, count(*)::int AS count, count(*) FILTER (WHERE is_retryable)::int AS retryable,
           min(updated_at) AS "firstAt", max(updated_at) AS "lastAt"
         FROM failed GROUP BY 1, 2, 3 ORDER BY "lastAt" DESC, 1, 2, 3
         LIMIT ${params.add(limit)} OFFSET ${params.add(offset)}
       ), latest AS (
         SELECT DISTINCT ON (agent, skill, failure) agent, skill, failure, id, status_seq
         FROM failed JOIN groups ${sameGroup} WHERE updated_at = "lastAt" ORDER BY 1, 2, 3, id DESC
       ), charts AS (
         SELECT agent, skill, failure, json_object_agg(bucket, n)::text AS buckets FROM (
           SELECT agent, skill, failure, count(*) AS n, floor(${FAILURE_BUCKETS} * extract(epoch FROM updated_at - "firstAt")
             / (extract(epoch FROM "lastAt" - "firstAt") + 0.001))::int AS bucket
           FROM failed JOIN groups ${sameGroup} GROUP BY 1, 2, 3, bucket
         ) counted GROUP BY 1, 2, 3
       )
       SELECT groups.*, latest.id AS "latestTaskId", charts.buckets,
         (SELECT body FROM ${s}.event WHERE task_id = latest.id AND seq = latest.status_seq) AS entry
       FROM groups JOIN latest ${sameGroup} JOIN charts ${sameGroup} ORDER BY "lastAt" DESC, 1, 2, 3`,
      params.values,
    );
    return rows.map((row) => ({
      ...row,
      entry: orUndecrypted(() => this.codec.entryOf(row.latestTaskId, row.entry)),
      buckets: JSON.parse(row.buckets) as StoredGroup['buckets'],
    }));
  }
}
