import { Injectable } from '@nestjs/common';
import { AgentRegistry } from '../agents/agent-registry.js';
import { encode, type LogEntry } from '../log/entries.js';
import { statusNow } from '../log/status.js';
import { A2AError } from '../protocol/errors.js';
import { Database, type Sql } from '../store/connection/database.js';
import { Hints } from '../store/connection/hints.js';
import { newLease } from '../store/task/lease.repository.js';
import type { Next, TaskDraft, TransactionHook } from '../store/task/task-change.js';
import { rowOf, type SkillRef, type StoredTask } from '../store/task/task-row.js';
import { newTask, type NewTask } from '../store/task/task-statements.js';
import { TaskRepository } from '../store/task/task.repository.js';
import { BacklogLimit } from './backlog-limit.js';
import { TaskChanges } from './changes/task-changes.js';
import { RunMetrics } from './run-metrics.js';
import { Runner } from './runs/runner.js';
import { Slots } from './runs/slots.js';

export interface CreateOptions {
  hook?: TransactionHook;
  /** A transaction of the app's, with which the task commits or not at all. */
  within?: Sql;
  /** Refuses the task if its caller has a busy one in its context. */
  isExclusive?: boolean;
}

/** The caller has a submitted or working task in the context. */
export class BusyError extends A2AError {
  constructor() {
    super(
      'UNSUPPORTED_OPERATION',
      'An earlier task of this conversation is still in progress. Wait for it, or cancel it.',
    );
  }
}

interface SizedTask {
  task: StoredTask;
  /** The size of its log. */
  bytes: number;
}

/**
 * Starts and resumes tasks. A task that finds room on this replica, and has no limit to wait for,
 * is written already leased and runs at once. Any other joins the queue, from which `RunDispatcher`
 * takes it.
 */
@Injectable()
export class Launcher {
  constructor(
    private readonly runner: Runner,
    private readonly slots: Slots,
    private readonly registry: AgentRegistry,
    private readonly database: Database,
    private readonly tasks: TaskRepository,
    private readonly changes: TaskChanges,
    private readonly backlog: BacklogLimit,
    private readonly metrics: RunMetrics,
    private readonly hints: Hints,
  ) {}

  /** Makes a task. Resolves to `undefined` if it is a duplicate. */
  async create(draft: TaskDraft, options: CreateOptions = {}): Promise<StoredTask | undefined> {
    const { concurrencyKey, rateKey, inOrder } = draft.limits;
    const mustQueue = Boolean(concurrencyKey ?? rateKey ?? inOrder ?? options.within);
    const task = await this.withSlot(draft.row, mustQueue || !this.runner.isOpen, async (lease) => {
      if (!lease) await this.backlog.check(draft, options.within);
      const made = newTask(draft, lease);
      const { entry, body } = made.opening;
      if (!(await this.insert(made, options))) return undefined;
      return { task: Object.assign(rowOf(made.row), { log: [entry] }), bytes: body.length };
    });
    if (task) this.metrics.created(task);
    return task;
  }

  /** Sets a task going that no run holds. Resolves to `undefined` if it has changed since the read. */
  resume(
    task: StoredTask,
    entry: LogEntry,
    hook?: TransactionHook,
  ): Promise<StoredTask | undefined> {
    const isLimited = this.registry.findSkill(task)?.options.concurrency !== undefined;
    const mustQueue = isLimited || Boolean(task.lacksRounds) || !this.runner.isOpen;
    return this.withSlot(task, mustQueue, (lease) =>
      this.append(task, entry, lease ? { to: 'hold', lease } : { to: 'queue' }, hook),
    );
  }

  /** Runs a queued task here if there is room, even before the replica takes from the queue. */
  async claim(task: StoredTask): Promise<void> {
    const status =
      task.state === 'TASK_STATE_SUBMITTED' ? statusNow('TASK_STATE_WORKING') : undefined;
    const entry = { kind: 'claimed', status, replica: this.hints.replicaId } as const;
    await this.withSlot(task, false, async (lease) =>
      lease ? this.append(task, entry, { to: 'hold', lease }) : undefined,
    );
  }

  private async append(
    task: StoredTask,
    entry: LogEntry,
    next: Next,
    hook?: TransactionHook,
  ): Promise<SizedTask | undefined> {
    const encoded = encode(entry);
    const row = await this.changes.apply({ task, entries: [encoded], next }, { hook });
    return (
      row && {
        task: { log: [...task.log, entry], ...row },
        bytes: (task.bytes ?? 0) + encoded.body.length,
      }
    );
  }

  private insert(task: NewTask, { hook, within, isExclusive }: CreateOptions): Promise<boolean> {
    const insertIn = async (sql: Sql): Promise<boolean> => {
      if (isExclusive && (await this.tasks.queue.isBusy(sql, task.row))) throw new BusyError();
      return (await this.tasks.writer.createIn(sql, [task]))[0] ?? false;
    };
    if (within) return insertIn(within);
    if (!hook && !isExclusive) return this.tasks.writer.create(task);
    return this.database.transaction(async (tx) => {
      const isNew = await insertIn(tx);
      if (isNew) await hook?.(tx, task.row);
      return isNew;
    });
  }

  private async withSlot(
    skill: SkillRef,
    mustQueue: boolean,
    write: (lease: string | null) => Promise<SizedTask | undefined>,
  ): Promise<StoredTask | undefined> {
    const { slots, runner } = this;
    const mayRun = !mustQueue && !slots.isContended && slots.memory.free > 0;
    if (!mayRun || !this.registry.findSkill(skill) || slots.reserve(1) === 0)
      return (await write(null))?.task;
    const leasedAt = performance.now();
    const launched = await runner.expecting(async () => {
      let written: SizedTask | undefined;
      try {
        written = await write(newLease(this.hints.replicaId));
        return written?.task;
      } finally {
        if (written) void runner.launch(written.task, written.bytes, leasedAt);
        else slots.hold().close();
      }
    });
    // The database refuses a lease for a paused skill, so the write is tried again with none. If it
    // was refused for another reason, it is refused again.
    return launched ?? (await write(null))?.task;
  }
}
