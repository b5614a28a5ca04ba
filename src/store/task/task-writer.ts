import { Injectable } from '@nestjs/common';
import { Batcher } from '../../lib/batcher.js';
import { Clock } from '../../lib/clock.js';
import { A2AConfig } from '../../lib/config.js';
import { isUnavailable } from '../../lib/unavailable.js';
import type { Encoded, LoggedEvent } from '../../log/entries.js';
import { labelsIn } from '../../log/labels.js';
import { Database, type Sql, type Transaction } from '../connection/database.js';
import { Hints } from '../connection/hints.js';
import { SharedHashes } from '../encryption/shared-hashes.js';
import { DeliveryRepository } from '../webhooks/delivery.repository.js';
import { EntryCodec } from './entry-codec.js';
import { LabelRepository } from './label.repository.js';
import { LogCache } from './log-cache.js';
import { isEvent, lastStatus, leaseAfter, type TaskChange } from './task-change.js';
import { TaskQueue } from './task-queue.js';
import { rowOf, skillName, type TaskRow } from './task-row.js';
import { parentToTell, TaskStatements, type Applied, type NewTask } from './task-statements.js';

type CommitListener = (task: TaskRow, events: LoggedEvent[]) => void;

/** A change that was applied, and the task as it left it. */
export interface Written {
  change: TaskChange;
  task: TaskRow;
  attached: boolean;
}

const BATCH_CHARS = 4_000_000;
const BATCH_TASKS = 256;

/**
 * Every write to a task and its log. Outside a transaction, the writes of all tasks are batched
 * into one statement. After each commit it tells whoever may be waiting for it.
 */
@Injectable()
export class TaskWriter {
  private readonly statements: TaskStatements;
  private readonly listeners: CommitListener[] = [];
  private readonly inserts = new Batcher<NewTask, boolean>(
    (tasks) => this.statements.insert(this.database, tasks),
    { weight: ({ opening }) => weightOf([opening]), failsAll: isUnavailable },
  );
  private readonly writes = new Batcher<TaskChange, Applied | undefined>(
    (changes) => this.statements.write(this.database, changes, 'nothing'),
    { weight: ({ entries }) => weightOf(entries), failsAll: isUnavailable },
  );
  private readonly heardWrites = new Batcher<TaskChange, Applied | undefined>(
    (changes) => this.database.transaction((tx) => this.writeWithEvents(tx, changes, 'events')),
    { weight: ({ entries }) => weightOf(entries), failsAll: isUnavailable },
  );
  /**
   * The kinds of event that had a listener when they were last written. Postgres decides anew at
   * each write, so this only spares such a change a wasted first try with no transaction.
   */
  private readonly heard = new Set<string>();

  constructor(
    private readonly database: Database,
    private readonly hints: Hints,
    private readonly queue: TaskQueue,
    private readonly cache: LogCache,
    private readonly deliveries: DeliveryRepository,
    private readonly labels: LabelRepository,
    config: A2AConfig,
    clock: Clock,
    codec: EntryCodec,
    hashes: SharedHashes,
  ) {
    this.statements = new TaskStatements(
      database.schema,
      config.runs.leaseMs,
      clock,
      codec,
      hashes,
    );
  }

  /** Calls the listener with each entry that this replica commits, except a task's first. */
  onCommit(listener: CommitListener): void {
    this.listeners.push(listener);
  }

  /** Makes a task, which is queued unless it is leased. `false` means that it is a duplicate. */
  async create(task: NewTask): Promise<boolean> {
    if ('labels' in task.opening.entry && task.opening.entry.labels) {
      const [made] = await this.database.transaction((tx) => this.createIn(tx, [task]));
      return made ?? false;
    }
    if (mayFollowAlias(task)) await this.joinConversation(this.database, task);
    const made = await this.inserts.add(task);
    if (made) this.cache.keepOpening(task.row.id, task.opening.body);
    if (made && !task.row.lease) this.hints.tellAll('ready', skillName(task.row));
    return made;
  }

  /** As `create`. In a transaction of the app's, whose commit we do not see, a poll finds the task. */
  async createIn(sql: Sql | Transaction, tasks: NewTask[]): Promise<boolean[]> {
    for (const task of tasks.filter(mayFollowAlias)) await this.joinConversation(sql, task);
    const made: boolean[] = [];
    for (let at = 0; at < tasks.length; at += BATCH_TASKS) {
      made.push(...(await this.statements.insert(sql, tasks.slice(at, at + BATCH_TASKS))));
    }
    const stored = tasks.filter((_, index) => made[index]);
    await this.labels.setAll(
      sql,
      stored.map(({ row, opening }) => ({ taskId: row.id, labels: labelsIn([opening.entry]) })),
    );
    for (const { row, opening } of stored) this.cache.keepOpening(row.id, opening.body);
    const queued = new Set(tasks.flatMap(({ row }) => (row.lease ? [] : skillName(row))));
    if ('afterCommit' in sql) {
      sql.afterCommit(() => queued.forEach((skill) => this.hints.tellAll('ready', skill)));
    }
    return made;
  }

  /**
   * As `createIn`, but the tasks are dated just after the transaction, so that their
   * `run.conversation()` includes what the transaction has logged.
   */
  async createAfter(tx: Transaction, tasks: NewTask[]): Promise<void> {
    if (tasks.length === 0) return;
    await this.createIn(tx, tasks);
    await tx.query(
      `UPDATE ${this.database.schema}.task SET created_at = now() + interval '1 microsecond' WHERE id = ANY($1)`,
      [tasks.map(({ row }) => row.id)],
    );
  }

  /**
   * Resolves to `undefined` if the task's lease or log is not what the change expects, or if the
   * change needs a transaction.
   */
  async write(change: TaskChange): Promise<TaskRow | undefined> {
    const isHeard = this.heard.size > 0 && isEvent(change) && this.heard.has(kindOfEvent(change));
    const applied = await (isHeard ? this.heardWrites : this.writes).add(change);
    if (!applied) return undefined;
    const task = rowAfter(change, applied);
    this.announce(change, task, applied);
    return task;
  }

  /** As `write`, in a transaction. Resolves to the changes that were applied. */
  async writeIn(tx: Transaction, changes: TaskChange[]): Promise<Written[]> {
    if (changes.length === 0) return [];
    const results = await this.writeWithEvents(tx, changes, 'all');
    return changes.flatMap((change, index) => {
      const applied = results[index];
      if (!applied) return [];
      const task = rowAfter(change, applied);
      tx.afterCommit(() => this.announce(change, task, applied));
      return { change, task, attached: applied.attached };
    });
  }

  /** Tells the followers of a task of its latest events, which have been committed. */
  publish(task: TaskRow, events: LoggedEvent[], watched: boolean): void {
    for (const listener of this.listeners) listener(task, events);
    if (watched && events.length > 0) this.hints.tellOthers('grew', task.id);
  }

  /** Every way to pause, block or end a task comes through here if a listener is to hear of it. */
  private async writeWithEvents(
    tx: Transaction,
    changes: TaskChange[],
    commits: 'events' | 'all',
  ): Promise<(Applied | undefined)[]> {
    const results = await this.statements.write(tx, changes, commits);
    const owed = changes.flatMap((change, index) => {
      const applied = results[index];
      if (!applied || !isEvent(change)) return [];
      this.heard[applied.listeners ? 'add' : 'delete'](kindOfEvent(change));
      const task = rowAfter(change, applied);
      return (applied.listeners ?? []).map((listener) => ({ task, listener }));
    });
    await this.deliveries.owe(tx, owed);
    return results;
  }

  private async joinConversation(sql: Sql, { row }: NewTask): Promise<void> {
    row.owner = await this.queue.keyInOrder(sql, row);
  }

  private announce(change: TaskChange, task: TaskRow, applied: Applied): void {
    const events = change.entries.map(({ entry, body }, index) => ({
      seq: change.task.seq + index + 1,
      entry,
      size: body.length,
    }));
    this.publish(task, events, applied.watched);
    if (change.next.to === 'queue' || applied.mayBeQueued)
      this.hints.tellAll('ready', skillName(task));
    if (applied.linesLeft) this.queue.moveLines(applied.linesLeft);
    const parentId = parentToTell(change);
    if (parentId) this.hints.tellAll('posted', parentId);
  }
}

/** Whether the task waits for earlier ones, which may have been stored under an alias of its owner. */
function mayFollowAlias({ row, limits }: NewTask): boolean {
  return Boolean(row.aliases && limits.inOrder);
}

function kindOfEvent(change: TaskChange): string {
  return `${skillName(change.task)} ${lastStatus(change)?.state}`;
}

function rowAfter(change: TaskChange, { undo }: Applied): TaskRow {
  const row = rowOf(change.task);
  const status = lastStatus(change);
  if (status) {
    row.state = status.state;
    row.statusSeq = row.seq + status.place;
  }
  row.seq += change.entries.length;
  row.lease = leaseAfter(change);
  row.undo = undo;
  return row;
}

function weightOf(entries: Encoded[]): number {
  return entries.reduce((sum, { body }) => sum + body.length, 0) / BATCH_CHARS + 1 / BATCH_TASKS;
}
