import { Injectable } from '@nestjs/common';
import type { RecordedTask } from '../../api/repair.js';
import type { JsonObject } from '../../protocol/model.js';
import { ApprovalRepository, type StoredApproval } from '../approval.repository.js';
import { Database, type Sql, type Transaction } from '../connection/database.js';
import { ContentCipher } from '../encryption/content-cipher.js';
import { EntryCodec } from './entry-codec.js';
import { LabelRepository } from './label.repository.js';
import { TASK_COLUMNS, type TaskRow } from './task-row.js';

type TreeMember = TaskRow & { bytes: number };

type Rows<Row> = Map<string, Row[]>;

/** An app's `verify` may have kept the caller's token among the claims. */
const SECRET_CLAIM = /^authorization$|(token|secret|password|api[_-]?key)$/i;

/**
 * Reads a tree of tasks for an export, and restores the rows that belong to a task which a test
 * loads.
 */
@Injectable()
export class TaskRecords {
  private readonly s: string;

  constructor(
    database: Database,
    private readonly approvals: ApprovalRepository,
    private readonly labels: LabelRepository,
    private readonly cipher: ContentCipher,
    private readonly codec: EntryCodec,
  ) {
    this.s = database.schema;
  }

  /** The task and all below it, each after its parent, with the sizes of their logs. */
  family(sql: Sql, id: string): Promise<TreeMember[]> {
    return sql.query(
      `WITH RECURSIVE family(id, depth) AS (
         SELECT $1::uuid, 0 UNION ALL
         SELECT child.id, depth + 1 FROM family, LATERAL (
           SELECT id FROM ${this.s}.task WHERE parent_id = family.id OFFSET 0) child
       ) SELECT ${TASK_COLUMNS},
         (SELECT sum(octet_length(body) + coalesce(octet_length(head), 0))::float8 FROM ${this.s}.event WHERE task_id = t.id) AS bytes
       FROM family JOIN ${this.s}.task t USING (id) ORDER BY depth, id`,
      [id],
    );
  }

  /** Credentials and webhook configs are left out. */
  async read(sql: Sql, family: TaskRow[]): Promise<RecordedTask[]> {
    const ids = family.map(({ id }) => id);
    const byTask = async <Row>(columns: string, table: string, rest = ''): Promise<Rows<Row>> => {
      const found: Rows<Row> = new Map(ids.map((id) => [id, []]));
      const rows = await sql.query<Row & { owner: string }>(
        `SELECT task_id AS owner, ${columns} FROM ${this.s}.${table} WHERE task_id = ANY($1) ${rest}`,
        [ids],
      );
      for (const row of rows) found.get(row.owner)?.push(row);
      return found;
    };
    const events = await byTask<{ at: Date; body: string }>(
      `at, ${this.s}.entry_json(kind, head, body) AS body`,
      'event',
      'ORDER BY task_id, seq',
    );
    const labels = await byTask<{ key: string; value: string }>('key, value', 'label');
    const receipts = await byTask<{ key: string; result: string }>(
      'key, result',
      'receipt',
      'AND result IS NOT NULL',
    );
    const posts = await byTask<{ topic: string; at: Date; body: string; state: string }>(
      'topic, at, body, state',
      'inbox',
      'AND NOT is_taken ORDER BY id',
    );
    const stored = await byTask<{ id: string; state: string }>(
      'id, state',
      'approval',
      'ORDER BY id',
    );
    const found = await this.approvals.find(
      [...stored.values()].flat().map(({ id }) => id),
      sql,
    );
    const approvals = new Map(found.map((approval) => [approval.id, approval]));

    return family.map(({ id, contextId, agent, skill, parentId, state, undo }) => ({
      ...{
        id,
        contextId,
        agent,
        skill,
        parentId: parentId ?? undefined,
        state,
        undo: undo ?? undefined,
      },
      labels: Object.fromEntries((labels.get(id) ?? []).map(({ key, value }) => [key, value])),
      events: (events.get(id) ?? []).map(({ at, body }) => ({
        at: at.toISOString(),
        entry: withoutSecrets(JSON.stringify(this.codec.entryOf(id, body))) as JsonObject,
      })),
      approvals: (stored.get(id) ?? []).map((row) => {
        const { name, createdAt, expiresAt, policy, prompt, payload, schema, votes } =
          approvals.get(row.id) as StoredApproval;
        const approval = {
          id: row.id,
          state: row.state,
          name,
          createdAt,
          expiresAt,
          policy,
          prompt,
          payload,
          schema,
          votes,
        };
        return withoutSecrets(JSON.stringify(approval)) as JsonObject;
      }),
      posts: (posts.get(id) ?? []).map((post) => ({
        topic: post.topic,
        at: post.at.toISOString(),
        body: withoutSecrets(this.cipher.open('post', id, post.body)),
        isPassed: post.state === 'passed',
      })),
      receipts: (receipts.get(id) ?? []).map(({ key, result }) => ({
        key,
        result: JSON.parse(this.cipher.open('receipt', id, result)) as unknown,
      })),
    }));
  }

  /** Restores all that belongs to a task, except its row and its log. */
  async restore(
    tx: Transaction,
    { id, labels, approvals, posts, receipts }: RecordedTask,
  ): Promise<void> {
    await this.labels.set(tx, id, Object.entries(labels));
    for (const approval of approvals as unknown as StoredApproval[]) {
      await this.approvals.open(tx, id, approval);
      await this.approvals.saveVotes(tx, { ...approval, taskId: id });
    }
    for (const { topic, at, body, isPassed } of posts) {
      await tx.query(
        `INSERT INTO ${this.s}.inbox (task_id, is_taken, at, state, topic, body) VALUES ($1, false, $2, $3, $4, $5)`,
        [
          id,
          at,
          isPassed ? 'passed' : 'new',
          topic,
          this.cipher.seal('post', id, JSON.stringify(body ?? null)),
        ],
      );
    }
    for (const { key, result } of receipts) {
      await tx.query(`INSERT INTO ${this.s}.receipt VALUES ($1, $2, $3)`, [
        id,
        key,
        this.cipher.seal('receipt', id, JSON.stringify(result)),
      ]);
    }
  }
}

/** Parses stored JSON, and drops the claims that look like credentials from each caller in it. */
function withoutSecrets(json: string): unknown {
  return JSON.parse(json, function (this: JsonObject, key: string, value: unknown) {
    if (key !== 'claims' || !Array.isArray(this.scopes)) return value;
    return Object.fromEntries(
      Object.entries(Object(value) as JsonObject).filter(([name]) => !SECRET_CLAIM.test(name)),
    );
  });
}
