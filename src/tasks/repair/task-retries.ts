import { Injectable } from '@nestjs/common';
import type { Caller } from '../../api/caller.js';
import type { BulkOptions, BulkResult, RetryOptions } from '../../api/repair.js';
import { asUndecrypted, DecryptionError } from '../../lib/decryption-error.js';
import type { RetriedEntry } from '../../log/entries.js';
import { Replay } from '../../log/replay.js';
import { hasUndone, retryEntry } from '../../log/retry.js';
import { callsFrom, lastingEffectOf } from '../../log/rewind.js';
import { A2AError } from '../../protocol/errors.js';
import { compact } from '../../protocol/json.js';
import type { JsonObject, TaskState } from '../../protocol/model.js';
import { invalidParams } from '../../protocol/validation/read-dto.js';
import { TaskBlocks } from '../../scheduler/changes/task-blocks.js';
import { Launcher } from '../../scheduler/launcher.js';
import { auditRecordOf, AuditRepository } from '../../store/audit.repository.js';
import { Database } from '../../store/connection/database.js';
import { ReceiptRepository } from '../../store/receipt.repository.js';
import type { TransactionHook } from '../../store/task/task-change.js';
import type { TaskFilter } from '../../store/task/task-filter.js';
import { TaskRepository } from '../../store/task/task.repository.js';
import { mayBeRetried, type StoredTask, type TaskRow } from '../../store/task/task-row.js';
import { blockOf } from '../blocked.js';
import { found } from '../call.js';
import { BulkWalk } from './bulk-walk.js';
import { FilterNames } from './filter-names.js';

type RetryChoices = Omit<RetryOptions, 'by'>;

/** The entry that retries a task. It is valid only while the task's log has the length `seq`. */
interface Plan {
  id: string;
  seq: number;
  entry: RetriedEntry;
  details: JsonObject;
}

const STATES: TaskState[] = ['TASK_STATE_FAILED', 'TASK_STATE_WORKING'];
const LOGS_AT_ONCE = 8;
const STEPS_SHOWN = 10;

/** An operator's retry of failed and blocked tasks. Each commits with its audit record. */
@Injectable()
export class TaskRetries {
  constructor(
    private readonly database: Database,
    private readonly tasks: TaskRepository,
    private readonly receipts: ReceiptRepository,
    private readonly blocks: TaskBlocks,
    private readonly launcher: Launcher,
    private readonly walk: BulkWalk,
    private readonly names: FilterNames,
    private readonly audit: AuditRepository,
  ) {}

  async one(by: Caller, id: string, how: RetryChoices): Promise<void> {
    const task = found(await this.tasks.reader.find('all', id, 'whole'));
    const refusal = whyNotRetried(task);
    if (refusal) throw conflict(refusal);
    if (how.accept && !blockOf(task.log)) {
      throw conflict(
        `"accept" excuses what blocked a task, and this one is not blocked (${task.state}).`,
      );
    }
    const plan = await this.plan(task, how);
    const record: TransactionHook = (tx) =>
      this.audit.record(tx, [auditRecordOf(by, 'task.retry', task, plan.details)]);
    const isRetried = blockOf(task.log)
      ? (await this.apply(by, [plan])).length > 0
      : await this.launcher.resume(task, plan.entry, record);
    if (!isRetried) throw conflict('The task was retried or deleted by someone else first.');
  }

  /** `given` is the filter as the operator wrote it. With `accept` it takes only blocked tasks. */
  async many(
    by: Caller,
    given: JsonObject,
    matching: TaskFilter,
    options: RetryChoices & BulkOptions,
  ): Promise<BulkResult> {
    if (Object.keys(given).length === 0) {
      throw invalidParams('the filter', 'must have at least one field, such as agent or failure');
    }
    if (matching.states?.some((state) => !STATES.includes(state))) {
      throw invalidParams(
        'state',
        `must be ${STATES.join(' or ')}, as failed and blocked tasks are`,
      );
    }
    if (options.accept && matching.isBlocked === false)
      throw invalidParams('accept', 'is only for blocked tasks');
    await this.names.assertKnown(matching);
    const filter = { ...matching, isRetryable: true, ...(options.accept && { isBlocked: true }) };
    // All the tasks are planned first, so that a retry which one of them refuses changes none.
    if (options.from !== undefined || options.accept) {
      await this.walk.run(filter, { limit: options.limit }, async (tasks) =>
        (await this.plans(tasks, options)).map(({ id }) => id),
      );
    }
    return this.walk.run(filter, options, async (tasks) =>
      this.apply(by, await this.plans(tasks, options), Object.keys(given)),
    );
  }

  /**
   * Plans the retries. A task that has changed since it was listed is left out, since someone else
   * may have retried it. So is a task that cannot be decrypted.
   */
  private async plans(listed: TaskRow[], how: RetryChoices): Promise<Plan[]> {
    const plans: Plan[] = [];
    for (let at = 0; at < listed.length; at += LOGS_AT_ONCE) {
      const some = listed.slice(at, at + LOGS_AT_ONCE).map(async ({ id, seq }) => {
        const task = await this.tasks.reader.find('all', id, 'whole').catch(asUndecrypted);
        if (task instanceof DecryptionError) return [];
        return task?.seq === seq ? this.plan(task, how) : [];
      });
      plans.push(...(await Promise.all(some)).flat());
    }
    return plans;
  }

  private async plan(task: StoredTask, { accept, from }: RetryChoices): Promise<Plan> {
    const log = new Replay(task.log);
    const entry = retryEntry(log, accept);
    const undone = entry.replaces?.find((name) => hasUndone(log, name));
    if (undone !== undefined) {
      throw conflict(
        `The race "${undone}" of the task ${task.id} cannot be run anew, since a loser of it has been undone. Put its winner back, or cancel the task.`,
      );
    }
    if (from !== undefined) {
      const replaces = [...(entry.replaces ?? []), ...(await this.forgottenFrom(task, log, from))];
      Object.assign(entry, { from, replaces });
    }
    const details = compact({ blocked: log.blocked?.code, accept: accept || undefined, from });
    return { id: task.id, seq: task.seq, entry, details };
  }

  private async forgottenFrom({ id }: TaskRow, log: Replay, from: string): Promise<string[]> {
    const step = log.calls.get(from);
    if (step?.kind !== 'step') {
      const steps = [...log.calls.all()].flatMap(({ name, kind }) =>
        kind === 'step' ? `"${name}"` : [],
      );
      const known =
        steps.length > 0 ? `Its latest are ${steps.slice(-STEPS_SHOWN).join(', ')}` : 'It has none';
      throw invalidParams(
        'from',
        `is "${from}", and the task ${id} has no such step to go back to. ${known}`,
      );
    }
    const calls = callsFrom(log, step);
    const receipts = await this.receipts.committedKeys(id);
    for (const call of calls) {
      const effect = lastingEffectOf(log, call, { id, from, receipts });
      if (effect)
        throw conflict(
          `A retry from "${from}" would forget ${effect} "${call.name}" of the task ${id}. Go back to a later step.`,
        );
    }
    return calls.map(({ name }) => name);
  }

  /** Retries the tasks that have not changed since they were planned, and resolves to their ids. */
  private apply(by: Caller, all: Plan[], filter?: string[]): Promise<string[]> {
    const plans = new Map(all.map((plan) => [plan.id, plan]));
    return this.database.transaction(async (tx) => {
      const locked = await this.tasks.blocks.lock(tx, [...plans.keys()]);
      const tasks = locked.filter(({ id, seq, lease }) => !lease && seq === plans.get(id)?.seq);
      const entries = new Map(all.map(({ id, entry }) => [id, entry]));
      await this.blocks.unblock(tx, tasks, { entries, isBulk: filter !== undefined });
      const records = tasks.map((task) =>
        auditRecordOf(by, 'task.retry', task, { ...plans.get(task.id)?.details, filter }),
      );
      await this.audit.record(tx, records);
      return tasks.map(({ id }) => id);
    });
  }
}

/** Why an operator cannot retry the task, if that is so. */
export function whyNotRetried(task: StoredTask): string | undefined {
  const blocked = blockOf(task.log)?.code;
  if (blocked === 'PARENT_FAILED') {
    return `The task is blocked because its parent, ${task.parentId}, or a task above that has failed. Retry that one.`;
  }
  if (blocked) return task.lease ? 'The task is being tried again right now.' : undefined;
  if (task.state !== 'TASK_STATE_FAILED')
    return `Only a failed or a blocked task can be retried, and this is ${task.state}.`;
  if (!mayBeRetried(task))
    return "The task's undos have begun, so it cannot be retried. Start a new one.";
  if (task.parentId)
    return `This is a child task, whose failure has gone to its parent, ${task.parentId}.`;
  return undefined;
}

function conflict(message: string): A2AError {
  return new A2AError('UNSUPPORTED_OPERATION', message);
}
