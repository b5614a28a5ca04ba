import { Injectable } from '@nestjs/common';
import type { ApprovalResult, ApprovalState } from '../api/approvals.js';
import { keysOfPolicy, type ApprovalPolicy } from '../lib/approval-policy.js';
import { Clock } from '../lib/clock.js';
import { resultOf, type StoredVote } from '../lib/vote-rounds.js';
import type { JsonObject } from '../protocol/model.js';
import { Database, type Sql, type Transaction } from './connection/database.js';
import { ContentCipher } from './encryption/content-cipher.js';
import type { SkillRef, TaskRow } from './task/task-row.js';

/** An approval as a run opens it. Its times are ISO times. */
export interface NewApproval {
  id: string;
  /** The name of the approval's wait. */
  name: string;
  createdAt: string;
  expiresAt?: string;
  policy: ApprovalPolicy;
  prompt: string;
  payload: unknown;
  /** The JSON Schema of the data that a vote in favour carries. */
  schema?: JsonObject;
}

export interface StoredApproval extends NewApproval, SkillRef {
  taskId: string;
  /** The id of the task's caller, as it was given. */
  requester: string;
  /** An approval whose deadline has passed is `expired`, whether or not its run has woken yet. */
  state: ApprovalState;
  /** How long it has been open, or was. */
  ageMs: number;
  /** All the votes, including those for earlier data, which no longer count. */
  votes: StoredVote[];
}

/** Enough of an approval to choose it for a list. */
export interface ApprovalBrief extends Pick<StoredApproval, 'id' | 'policy' | 'ageMs' | 'votes'> {
  bytes: number;
}

/** Which approvals to list: the open ones, those under some keys, or all of one task's. */
export interface ApprovalFilter {
  keys?: string[];
  taskId?: string;
}

type Row = Omit<
  StoredApproval,
  Json | 'createdAt' | 'expiresAt' | 'prompt' | 'payload' | 'schema'
> &
  Record<Json | 'content', string> & { createdAt: Date; expiresAt: Date | null };
type Json = 'name' | 'policy' | 'votes';

export const approvalTopic = (id: string): string => `approval:${id}`;

// In every statement $1 is the tester's shift of the clock.
const NOW = `(clock_timestamp() + $1 * interval '1 ms')`;
const IS_OPEN = `a.state = 'open' AND (a.expires_at > ${NOW}) IS NOT FALSE`;
const AGE = `extract(epoch FROM least(a.closed_at, a.expires_at, ${NOW}) - a.created_at)::float8 * 1000`;

/** Approvals and their votes. All that decides one happens under the lock of its row. */
@Injectable()
export class ApprovalRepository {
  private readonly s: string;

  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
    private readonly cipher: ContentCipher,
  ) {
    this.s = database.schema;
  }

  async open(tx: Transaction, taskId: string, approval: NewApproval): Promise<void> {
    const { id, name, createdAt, expiresAt = null, policy, prompt, payload, schema } = approval;
    const content = this.cipher.seal(
      'approval',
      taskId,
      JSON.stringify({ prompt, payload, schema }),
    );
    const texts = [JSON.stringify(name), JSON.stringify(policy), content];
    await tx.query(
      `INSERT INTO ${this.s}.approval (id, task_id, created_at, expires_at, keys, name, policy, content)
       VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
      [id, taskId, createdAt, expiresAt, keysOfPolicy(policy), ...texts],
    );
  }

  /**
   * Withdraws an approval, even one that has just been decided, since the skill will never get that
   * decision.
   */
  withdraw(tx: Transaction, taskId: string, name: string): Promise<void> {
    const which = `task_id = $2 AND name = $3 AND state <> 'expired'`;
    return this.close(tx, 'withdrawn', which, [taskId, JSON.stringify(name)]);
  }

  /** Takes the open approvals of tasks that have ended, or are suspended, out of the approvers' lists. */
  async suspendAll(tx: Transaction, tasks: Pick<TaskRow, 'id'>[]): Promise<void> {
    if (tasks.length === 0) return;
    const taskIds = tasks.map(({ id }) => id);
    await this.close(tx, 'ended', `task_id = ANY($2) AND state = 'open'`, [taskIds]);
  }

  /** As `suspendAll`, for one approval. */
  suspend(tx: Transaction, id: string): Promise<void> {
    return this.close(tx, 'ended', `id = $2 AND state = 'open'`, [id]);
  }

  /** Puts a suspended approval back, with the votes so far. */
  async resume(tx: Transaction, id: string): Promise<void> {
    await tx.query(
      `UPDATE ${this.s}.approval SET state = 'open', closed_at = NULL WHERE id = $1 AND state = 'ended'`,
      [id],
    );
  }

  /**
   * Closes an approval at its deadline. It waits for a vote that is being stored, and resolves to
   * the decision if a vote came first.
   */
  async expire(id: string): Promise<ApprovalResult | undefined> {
    await this.close(this.database, 'expired', `id = $2 AND state = 'open'`, [id]);
    const [approval] = await this.find([id]);
    if (approval?.state !== 'approved' && approval?.state !== 'declined') return undefined;
    return resultOf(approval.state === 'approved', approval.votes);
  }

  /**
   * Locks and reads an approval. The task's row is locked first, as a cancel does. Otherwise a
   * cancel could deadlock with a vote, which goes on to post to the task.
   */
  async lock(tx: Transaction, id: string): Promise<StoredApproval | undefined> {
    await tx.query(
      `SELECT FROM ${this.s}.task WHERE id = (SELECT task_id FROM ${this.s}.approval WHERE id = $1)
       FOR KEY SHARE`,
      [id],
    );
    await tx.query(`SELECT FROM ${this.s}.approval WHERE id = $1 FOR UPDATE`, [id]);
    return (await this.find([id], tx))[0];
  }

  /** The approval must be locked by this transaction. */
  async saveVotes(tx: Transaction, { id, taskId, state, votes }: StoredApproval): Promise<void> {
    await tx.query(
      `UPDATE ${this.s}.approval SET votes = $3, state = $4::text,
         closed_at = CASE WHEN $4::text <> 'open' THEN ${NOW} END WHERE id = $2`,
      [this.clock.shiftMs, id, this.cipher.seal('votes', taskId, JSON.stringify(votes)), state],
    );
  }

  /** The newest first. */
  async find(ids: string[], sql: Sql = this.database): Promise<StoredApproval[]> {
    const rows = await sql.query<Row>(
      `SELECT a.id, a.task_id AS "taskId", t.agent, t.skill, t.caller AS requester, a.name, a.policy,
         a.content, a.votes, a.created_at AS "createdAt", a.expires_at AS "expiresAt", ${AGE} AS "ageMs",
         CASE WHEN a.state = 'ended' THEN 'withdrawn'
           WHEN a.state = 'open' AND a.expires_at <= ${NOW} THEN 'expired' ELSE a.state END AS state
       FROM ${this.s}.approval a JOIN ${this.s}.task t ON t.id = a.task_id
       WHERE a.id = ANY($2) ORDER BY a.id DESC`,
      [this.clock.shiftMs, ids],
    );
    return rows.map(({ content, ...row }) => ({
      ...row,
      ...(JSON.parse(this.cipher.open('approval', row.taskId, content)) as Pick<
        NewApproval,
        'prompt' | 'payload' | 'schema'
      >),
      name: JSON.parse(row.name) as string,
      policy: JSON.parse(row.policy) as ApprovalPolicy,
      votes: this.votesOf(row),
      createdAt: row.createdAt.toISOString(),
      expiresAt: row.expiresAt?.toISOString(),
    }));
  }

  /**
   * Lists approvals, newest first, beginning after the id `before`. A list of open approvals leaves
   * out those that this replica cannot decrypt.
   */
  async briefs(filter: ApprovalFilter, limit: number, before?: string): Promise<ApprovalBrief[]> {
    const { keys, taskId } = filter;
    // `OFFSET 0` keeps the planner from walking everyone's approvals in order, past the keys' index.
    const matching = taskId
      ? `task_id = $4`
      : `state = 'open' ${keys ? 'AND keys && $4::uuid[] OFFSET 0' : ''}`;
    const isListed = `${IS_OPEN} AND ${this.cipher.hasKeyFor('a.content')} AND ${this.cipher.hasKeyFor('a.votes')}`;
    const rows = await this.database.query<
      Omit<ApprovalBrief, Json> & Record<'taskId' | 'policy' | 'votes', string>
    >(
      `SELECT a.id, a.task_id AS "taskId", a.policy, a.votes, ${AGE} AS "ageMs", octet_length(a.content) + octet_length(a.votes) AS bytes
       FROM (SELECT * FROM ${this.s}.approval WHERE ${matching}) a
       WHERE ${taskId ? 'true' : isListed} AND ($3::uuid IS NULL OR a.id < $3) ORDER BY a.id DESC LIMIT $2`,
      [this.clock.shiftMs, limit, before ?? null, ...[taskId ?? keys].filter(Boolean)],
    );
    return rows.map((row) => ({
      ...row,
      policy: JSON.parse(row.policy) as ApprovalPolicy,
      votes: this.votesOf(row),
    }));
  }

  /** The votes of these approvals, by id. Those that this replica cannot decrypt are left out. */
  async votesIn(ids: string[]): Promise<Map<string, StoredVote[]>> {
    const rows = await this.database.query<Record<'id' | 'taskId' | 'votes', string>>(
      `SELECT a.id, a.task_id AS "taskId", a.votes FROM ${this.s}.approval a
       WHERE a.id = ANY($1) AND ${this.cipher.hasKeyFor('a.votes')}`,
      [ids],
    );
    return new Map(rows.map((row) => [row.id, this.votesOf(row)]));
  }

  private votesOf({ taskId, votes }: Record<'taskId' | 'votes', string>): StoredVote[] {
    return JSON.parse(this.cipher.open('votes', taskId, votes)) as StoredVote[];
  }

  private async close(sql: Sql, state: string, which: string, values: unknown[]): Promise<void> {
    await sql.query(
      `UPDATE ${this.s}.approval SET state = '${state}', closed_at = coalesce(closed_at, ${NOW})
       WHERE ${which}`,
      [this.clock.shiftMs, ...values],
    );
  }
}
