import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable, Logger } from '@nestjs/common';
import { Batcher } from '../../lib/batcher.js';
import { Clock } from '../../lib/clock.js';
import { A2AConfig } from '../../lib/config.js';
import { asUndecrypted, DecryptionError } from '../../lib/decryption-error.js';
import { isUnavailable } from '../../lib/unavailable.js';
import type { LogEntry } from '../../log/entries.js';
import { statusNow } from '../../log/status.js';
import { OPEN_STATES } from '../../protocol/task-state.js';
import { Database, type Sql } from '../connection/database.js';
import { Hints } from '../connection/hints.js';
import { hasPausedSkill } from '../pause.repository.js';
import { EntryCodec } from './entry-codec.js';
import { leasePrefix } from './lease.repository.js';
import { LogReader, parsePart, type LogPart, type StoredSpans } from './log-reader.js';
import { keysOf, type Owner, type SkillRef, type StoredTask, type TaskRow } from './task-row.js';

/**
 * The line in which suspects wait. A suspect is a task on its last attempt after crashes, and a
 * replica runs only one at a time.
 */
export const SUSPECTS = 'suspect';

const RETRY_MS = 250;

/** A skill that a replica can run, with its limits. The names are those that the SQL reads. */
export interface Claimable extends SkillRef {
  concurrency?: number;
  rate?: number;
  per_ms?: number;
}

interface ClaimRequest {
  skills: Claimable[];
  slots: number;
  /** The most that the logs may have in all. With `oneAnyway`, a single larger one is taken too. */
  bytes: number;
  oneAnyway: boolean;
  /** Whether one task may be taken that is on its last attempt after crashes. */
  takesSuspect: boolean;
}

export interface Claimed {
  /** If the task has replay spans, its log has only the entries in those. */
  task: StoredTask;
  /** What the claim has added to the log. */
  entry: LogEntry;
  bytes: number;
  watched: boolean;
  isSuspect: boolean;
}

interface ClaimResult {
  claimed: Claimed[];
  /** Tasks that were leased too, and whose logs this replica cannot decrypt. */
  undecrypted: { task: TaskRow; error: DecryptionError }[];
  /** Why tasks may be left: another claim may find them, or the next is too large. */
  stoppedBy?: 'more' | 'memory';
}

interface WakeResult {
  hasMore: boolean;
  /** One of the given skills has a task to claim. */
  isReady: boolean;
  dueInMs: number | null;
}

interface Backlog extends SkillRef {
  count: number;
  since: Date;
}

type ClaimedRow = Omit<TaskRow, 'id'> & {
  id: string | null;
  watched: boolean;
  isSuspect: boolean;
  spans: StoredSpans | null;
  /** Null if it is large. */
  log: string | null;
};

/**
 * The queue of runs that wait for a replica. It has no table of its own: a task's row says that it
 * is queued.
 */
@Injectable()
export class TaskQueue {
  private readonly s: string;
  private readonly lines = new Batcher<string, void>(
    async (keys) => {
      const [row] = await this.database.query<{ moved: boolean }>(
        `SELECT ${this.s}.move_lines_v3($1, 1) AS moved`,
        [keys],
      );
      if (row?.moved) this.hints.tellAll('ready', '*');
      return [];
    },
    { weight: () => 1 / 500, failsAll: () => true },
  );

  constructor(
    private readonly database: Database,
    private readonly hints: Hints,
    private readonly clock: Clock,
    private readonly config: A2AConfig,
    private readonly logs: LogReader,
    private readonly codec: EntryCodec,
  ) {
    this.s = database.schema;
  }

  /** Compares this replica's clock with the database's, as `wake` does. */
  async readClock(): Promise<void> {
    const sentAt = Date.now();
    const [row] = await this.database.query<{ nowMs: number }>(
      `SELECT extract(epoch FROM clock_timestamp())::float8 * 1000 AS "nowMs"`,
    );
    if (row) this.clock.compare(row.nowMs, sentAt);
  }

  /**
   * Moves the head of a skill's queue past the tasks that have been claimed. Resolves to false if
   * it could not, because a task was just joining the queue.
   */
  async moveHead({ agent, skill }: SkillRef): Promise<boolean> {
    const [row] = await this.database.query<{ moved: boolean }>(
      `SELECT ${this.s}.move_queue_head($1, $2) AS moved`,
      [agent, skill],
    );
    return row?.moved === true;
  }

  /** Queues the sleeping tasks that are due, or have a post. */
  async wake(skills: SkillRef[]): Promise<WakeResult> {
    const sentAt = Date.now();
    const [row] = await this.database.query<WakeResult & { nowMs: number }>(
      `SELECT * FROM ${this.s}.wake_tasks_v3($1, $2)`,
      [JSON.stringify(skills), this.clock.shiftMs],
    );
    const { nowMs, ...result } = row as WakeResult & { nowMs: number };
    this.clock.compare(nowMs, sentAt);
    return result;
  }

  async claim({
    skills,
    slots,
    bytes,
    oneAnyway,
    takesSuspect,
  }: ClaimRequest): Promise<ClaimResult> {
    const { leaseMs, maxAttempts } = this.config.runs;
    const replica = this.hints.replicaId;
    const status = statusNow('TASK_STATE_WORKING');
    const starting: LogEntry = { kind: 'claimed', status, replica };
    const resuming: LogEntry = { kind: 'claimed', replica };
    const rows = await this.database.query<ClaimedRow>(
      `SELECT * FROM ${this.s}.claim_tasks_v3($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)`,
      [
        JSON.stringify(skills),
        slots,
        Math.floor(bytes),
        oneAnyway,
        Math.max(Math.min(maxAttempts, 30_000) - 1, 1),
        Number(takesSuspect),
        leasePrefix(replica),
        leaseMs,
        this.clock.shiftMs,
        status.timestamp,
        JSON.stringify(starting),
        JSON.stringify(resuming),
      ],
    );
    const stoppedBy =
      rows.at(-1)?.id === null ? (rows.pop()?.log as ClaimResult['stoppedBy']) : undefined;
    const undecrypted: ClaimResult['undecrypted'] = [];
    const claimed = await Promise.all(
      rows.map(async ({ watched, isSuspect, spans, log, ...fields }) => {
        const row = fields as TaskRow;
        const read =
          log === null ? this.readLarge(row, spans) : this.codec.open(row.id, log).then(parsePart);
        const part = await read.catch(asUndecrypted);
        if (part instanceof DecryptionError) undecrypted.push({ task: row, error: part });
        if (!part || part instanceof DecryptionError) return [];
        const entry = row.statusSeq === row.seq ? starting : resuming;
        return {
          task: { log: part.log, ...row },
          entry,
          bytes: part.bytes ?? 0,
          watched,
          isSuspect,
        };
      }),
    );
    return { claimed: claimed.flat(), undecrypted, stoppedBy };
  }

  /**
   * Reads a log that was too large to come with its claim, and waits out a short outage to do so. If
   * it cannot, the task is left to its lease, as when the claim's own reply is lost.
   */
  private async readLarge(row: TaskRow, spans: StoredSpans | null): Promise<LogPart | undefined> {
    for (const until = performance.now() + this.config.runs.leaseMs / 2; ; await sleep(RETRY_MS)) {
      try {
        if (spans) return await this.logs.readSpans(row, spans);
        return await this.logs.read({ whose: 'all', id: row.id, view: 'whole', upto: row.seq });
      } catch (error) {
        if (error instanceof DecryptionError) throw error;
        if (isUnavailable(error) && performance.now() < until) continue;
        // The database logs an outage once, and the task loses nothing by it.
        if (!isUnavailable(error))
          new Logger('A2ADispatcher').error(`Task ${row.id} could not be read.`, error);
        return undefined;
      }
    }
  }

  /**
   * Puts the first task of each of these lines back in the queue. If this fails, that task's
   * `due_at` does so later.
   */
  moveLines(keys: string[]): void {
    for (const key of keys) this.lines.add(key).catch(() => {});
  }

  /** Makes a sleeping task due now, though nothing that it waits for is known to have come. */
  async makeDue(id: string): Promise<void> {
    await this.database.query(
      `UPDATE ${this.s}.task SET due_at = least(due_at, now())
       WHERE id = $1 AND run_state = 'asleep'`,
      [id],
    );
    this.hints.tellAll('posted', id);
  }

  /** How many tasks a tenant, or a caller who has none, has waiting to start. It counts up to `most`. */
  submittedBy(sql: Sql, lane: string, most: number): Promise<number> {
    const inLane = `run_state IN ('queued', 'held') AND coalesce(tenant, owner) = $2`;
    return this.countSubmitted(sql, inLane, [most, lane]);
  }

  /** How many tasks wait for nothing but a replica to start them. It counts up to `most`. */
  readyToStart(sql: Sql, most: number): Promise<number> {
    return this.countSubmitted(sql, `run_state = 'queued' AND NOT ${hasPausedSkill(this.s)}`, [
      most,
    ]);
  }

  /** Whether the caller has a submitted or working task in a context. Other such checks wait for `tx`. */
  async isBusy(tx: Sql, task: Owner & { contextId: string }): Promise<boolean> {
    const { agent, owner, contextId } = task;
    await tx.query('SELECT FROM pg_advisory_xact_lock(hashtextextended($1, 0))', [
      `${this.s} ${agent} ${owner} ${contextId}`,
    ]);
    const busy = await tx.query(
      `SELECT FROM ${this.s}.task WHERE context_id = $1 AND agent = $2 AND owner = ANY($3)
         AND state || '' IN ('TASK_STATE_SUBMITTED', 'TASK_STATE_WORKING') LIMIT 1`,
      [contextId, agent, keysOf(task)],
    );
    return busy.length > 0;
  }

  /**
   * The owner key for a task that waits its turn in a conversation. A claim holds it back only
   * behind tasks with the same key. So if the conversation has an open task under one of the
   * owner's aliases, the new task takes that key.
   */
  async keyInOrder(sql: Sql, { agent, owner, aliases, contextId }: TaskRow): Promise<string> {
    const [open] = await sql.query<{ owner: string }>(
      `SELECT owner FROM ${this.s}.task WHERE context_id = $1 AND agent = $2 AND owner = ANY($3)
         AND state || '' = ANY($4) ORDER BY created_at DESC LIMIT 1`,
      [contextId, agent, aliases, OPEN_STATES],
    );
    return open?.owner ?? owner;
  }

  /** The skills with queued runs, the longest waiting first. */
  backlog(): Promise<Backlog[]> {
    return this.database.query(
      `SELECT agent, skill, count(*)::int AS count, min(queued_at) AS since
       FROM ${this.s}.task WHERE run_state IN ('queued', 'held') GROUP BY agent, skill ORDER BY since`,
    );
  }

  /** The skills that have a run to claim. It steps through the index from one skill to the next. */
  readySkills(): Promise<SkillRef[]> {
    const first = (after: string): string => `SELECT agent, skill FROM ${this.s}.task t
      WHERE run_state = 'queued' AND ${after} ORDER BY agent, skill LIMIT 1`;
    return this.database.query(
      `WITH RECURSIVE found AS (
         (${first('true')}) UNION ALL
         SELECT next.* FROM found, LATERAL (${first('(t.agent, t.skill) > (found.agent, found.skill)')}) next
       ) SELECT * FROM found`,
    );
  }

  /** Forgets the starts that no longer count against any rate. */
  async forgetStarts(): Promise<void> {
    await this.database.query(`DELETE FROM ${this.s}.rate_start WHERE until < now()`);
  }

  /** Children do not count, since no caller sent them. `values` begins with the most to count. */
  private async countSubmitted(sql: Sql, condition: string, values: unknown[]): Promise<number> {
    const [row] = await sql.query<{ n: number }>(
      `SELECT count(*)::int AS n FROM (SELECT FROM ${this.s}.task t
         WHERE state = 'TASK_STATE_SUBMITTED' AND parent_id IS NULL AND ${condition} LIMIT $1) waiting`,
      values,
    );
    return row?.n ?? 0;
  }
}
