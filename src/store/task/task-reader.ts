import { Injectable } from '@nestjs/common';
import { isUuid } from '../../lib/ids.js';
import { PAUSED_STATES } from '../../protocol/task-state.js';
import { Params } from '../conditions.js';
import { Database, type Sql, type Transaction } from '../connection/database.js';
import { ContentCipher } from '../encryption/content-cipher.js';
import { SharedHashes } from '../encryption/shared-hashes.js';
import { EntryCodec } from './entry-codec.js';
import { listedLogOf, parseLog, unreadOf, type LogView } from './log-columns.js';
import { LogReader } from './log-reader.js';
import type { LogEntry, LoggedEvent } from '../../log/entries.js';
import { withKeptMessages } from '../../log/messages.js';
import {
  TASK_COLUMNS,
  type Owner,
  type OwnerFilter,
  type StoredTask,
  type TaskRow,
} from './task-row.js';

const PAGE_EVENTS = 2000;
const PAGE_BYTES = 256 * 1024;

/** Reads single tasks and their logs. Another owner's task is not found. */
@Injectable()
export class TaskReader {
  private readonly s: string;

  constructor(
    private readonly database: Database,
    private readonly logs: LogReader,
    private readonly codec: EntryCodec,
    private readonly cipher: ContentCipher,
    private readonly hashes: SharedHashes,
  ) {
    this.s = database.schema;
  }

  async find(
    whose: OwnerFilter,
    id: string,
    view: LogView,
    tx?: Sql,
  ): Promise<StoredTask | undefined> {
    return isUuid(id) ? this.logs.read({ whose, id, view }, tx) : undefined;
  }

  /**
   * Reads a task that is about to be answered. Its log is whole, unless the task has finished
   * rounds of a loop: see `StoredTask.lacksRounds`.
   */
  async findToAnswer(whose: OwnerFilter, id: string): Promise<StoredTask | undefined> {
    return isUuid(id)
      ? this.logs.read({ whose, id, view: 'whole', mayLackRounds: true })
      : undefined;
  }

  /** The task with only as much of its log as a reply with this much history shows. */
  async findShown(
    whose: OwnerFilter,
    id: string,
    historyLength?: number,
  ): Promise<StoredTask | undefined> {
    return isUuid(id) ? this.logs.read({ whose, id, view: 'visible', historyLength }) : undefined;
  }

  findRow(whose: OwnerFilter, id: string): Promise<TaskRow | undefined> {
    return this.select(this.database, whose, id);
  }

  /** Locks the task's row until the transaction ends. */
  lock(tx: Transaction, whose: OwnerFilter, id: string): Promise<TaskRow | undefined> {
    return this.select(tx, whose, id, 'FOR NO KEY UPDATE');
  }

  /** The ids of the caller's tasks in a context that show a question, up to `most`. */
  async askingIn(owner: Owner, contextId: string, most: number): Promise<string[]> {
    const params = new Params();
    const rows = await this.database.query<{ id: string }>(
      `SELECT t.id FROM ${this.s}.task t WHERE t.context_id = ${params.add(contextId)}
         AND ${params.within(owner)} AND t.state = ANY(${params.add(PAUSED_STATES)})
         AND EXISTS (SELECT FROM ${this.s}.event
           WHERE task_id = t.id AND seq = t.status_seq AND kind = 'suspended')
       LIMIT ${params.add(most)}`,
      params.values,
    );
    return rows.map(({ id }) => id);
  }

  /** The caller's submitted and working tasks in a context, the latest first. */
  busyIn(owner: Owner, contextId: string): Promise<Pick<TaskRow, 'id' | 'skill'>[]> {
    const params = new Params();
    // The `||` keeps the planner on the index of contexts.
    return this.database.query(
      `SELECT t.id, t.skill FROM ${this.s}.task t WHERE t.context_id = ${params.add(contextId)}
         AND ${params.within(owner)} AND t.state || '' IN ('TASK_STATE_SUBMITTED', 'TASK_STATE_WORKING')
       ORDER BY t.created_at DESC, t.id DESC`,
      params.values,
    );
  }

  /** The task in a context that has an answer with one of these keys. With `taskId` only that one may. */
  async answeredIn(
    owner: Owner,
    contextId: string,
    dedupKeys: string[],
    sql: Sql = this.database,
    taskId?: string,
  ): Promise<string | undefined> {
    const params = new Params();
    const tags = dedupKeys.flatMap((key) => this.cipher.spellingsOf(key));
    // An answer with no tag is found by the key in its body.
    const patterns = dedupKeys.map((key) => `%"dedupKey":"${key}"%`);
    const [row] = await sql.query<{ id: string }>(
      `SELECT t.id FROM ${this.s}.task t WHERE t.context_id = ${params.add(contextId)}
         AND ${taskId ? `t.id = ${params.add(taskId)}` : 'true'}
         AND ${params.within(owner)} AND EXISTS (SELECT FROM ${this.s}.event
           WHERE task_id = t.id AND kind = 'answered' AND CASE WHEN tag IS NULL
             THEN body LIKE ANY(${params.add(patterns)}) ELSE tag = ANY(${params.add(tags)}) END)
       LIMIT 1`,
      params.values,
    );
    return row?.id;
  }

  async findDuplicate(owner: Owner, dedupKey: string, tx?: Sql): Promise<StoredTask | undefined> {
    const { current, earlier } = this.hashes;
    const keys = [current, ...earlier].map((hasher) => hasher.dedupKey(dedupKey));
    const params = new Params();
    const [row] = await (tx ?? this.database).query<{ id: string }>(
      `SELECT t.id FROM ${this.s}.task t
       WHERE t.dedup_key = ANY(${params.add(keys)}) AND ${params.within(owner)}`,
      params.values,
    );
    return row && this.logs.read({ whose: owner, id: row.id, view: 'visible' }, tx);
  }

  /** The task with its log up to an earlier event, by default as callers could see it. */
  findAt(id: string, seq: number, view: LogView = 'visible'): Promise<StoredTask | undefined> {
    return this.logs.read({ whose: 'all', id, view, upto: seq });
  }

  /** The next events after `seq`: at least one if there is any, and otherwise a bounded size. */
  async eventsAfter(id: string, seq: number): Promise<LoggedEvent[]> {
    const rows = await this.database.query<{ seq: number; body: string }>(
      `SELECT seq, ${this.s}.entry_json(kind, head, body) AS body FROM (
         SELECT seq, kind, head, body, sum(bytes) OVER (ORDER BY seq) - bytes AS before
         FROM ${this.s}.event, LATERAL (SELECT octet_length(body) + coalesce(octet_length(head), 0) AS bytes) size
         WHERE task_id = $1 AND seq > $2 AND seq <= $2 + ${PAGE_EVENTS}
       ) page WHERE before < ${PAGE_BYTES} ORDER BY seq`,
      [id, seq],
    );
    return rows.map((row) => ({
      seq: row.seq,
      entry: this.codec.entryOf(id, row.body),
      size: row.body.length,
    }));
  }

  /**
   * The logs of a context's latest tasks before `taskId`, oldest first. Each is read as it stood
   * when that task was made or, if that task had to wait its turn, when it first started.
   *
   * Large files lack their bytes. A task that cannot be decrypted is left out, so that it does not
   * stop all the later ones. With `through`, no task is later than the one with that id.
   */
  async logsBefore(
    owner: Owner,
    { contextId, taskId, through }: { contextId: string; taskId?: string; through?: string },
    limit: number,
  ): Promise<LogEntry[][]> {
    const params = new Params();
    const order = 'ORDER BY t.created_at DESC, t.id DESC';
    const id = params.add(taskId ?? null);
    const made = `coalesce((SELECT created_at FROM ${this.s}.task WHERE id = ${id}), now())`;
    const started = `(SELECT c.at FROM ${this.s}.task own JOIN ${this.s}.event c ON c.task_id = own.id
      WHERE own.id = ${id} AND own.in_order AND c.kind = 'claimed' ORDER BY c.seq LIMIT 1)`;
    const upto = `(SELECT l.seq FROM ${this.s}.event l WHERE l.task_id = t.id
      AND l.at < coalesce(${started}, ${made}) ORDER BY l.seq DESC LIMIT 1)`;
    // Tasks that are made in one batch have the same time. Among those, tasks that wait their turn
    // are ordered by id.
    const isEarlier = `t.created_at <= ${made}
      AND (t.created_at < ${made} OR t.id < ${id} AND ${started} IS NOT NULL)`;
    const tasks = `SELECT t.id, t.created_at, t.state, ${upto} AS seq FROM ${this.s}.task t
      WHERE t.context_id = ${params.add(contextId)} AND ${params.within(owner)}
        AND ${through ? `t.id <= ${params.add(through)}` : 'true'}
        AND ${isEarlier} ${order} LIMIT ${params.add(limit)}`;
    const rows = await this.database.query<{
      id: string;
      log: string | null;
      unread: string[] | null;
    }>(
      `SELECT t.id, ${listedLogOf(this.s, 'visible', order, { withoutFiles: true })} AS log,
         CASE WHEN t.state = 'TASK_STATE_FAILED' THEN ${unreadOf(this.s)} END AS unread
       FROM (${tasks}) t ${order}`,
      params.values,
    );
    const logs: LogEntry[][] = [];
    for (const { log, ...row } of rows.reverse()) {
      if (!log) continue;
      const task = await parseLog(this.codec, { ...row, log });
      logs.push(withKeptMessages(task.log, task.unread));
    }
    return logs;
  }

  /** Marks the task as watched, so that whichever replica writes to it sends a hint. */
  async watch(id: string): Promise<void> {
    await this.database.query(
      `UPDATE ${this.s}.task SET watched = true WHERE id = $1 AND NOT watched`,
      [id],
    );
  }

  /** Of the tasks given with a known `seq`, those that have grown, or are gone (`seq` is null). */
  changedSince(
    known: { id: string; seq: number }[],
  ): Promise<{ id: string; seq: number | null }[]> {
    return this.database.query(
      `SELECT k.id, t.seq FROM unnest($1::uuid[], $2::int[]) AS k(id, seq)
       LEFT JOIN ${this.s}.task t USING (id) WHERE t.seq IS DISTINCT FROM k.seq`,
      [known.map(({ id }) => id), known.map(({ seq }) => seq)],
    );
  }

  private async select(
    sql: Sql,
    whose: OwnerFilter,
    id: string,
    locking = '',
  ): Promise<TaskRow | undefined> {
    if (!isUuid(id)) return undefined;
    const params = new Params();
    const [row] = await sql.query<TaskRow>(
      `SELECT ${TASK_COLUMNS} FROM ${this.s}.task t
       WHERE t.id = ${params.add(id)} AND ${params.within(whose)} ${locking}`,
      params.values,
    );
    return row;
  }
}
