import { ConflictException, Injectable } from '@nestjs/common';
import type { Caller } from '../../api/caller.js';
import { A2AError } from '../../protocol/errors.js';
import { isTerminal } from '../../protocol/task-state.js';
import { TaskChanges } from '../../scheduler/changes/task-changes.js';
import {
  auditRecordOf,
  AuditRepository,
  type AuditAction,
  type AuditRecord,
} from '../../store/audit.repository.js';
import { Database } from '../../store/connection/database.js';
import { encode, type Suspension } from '../../log/entries.js';
import { SignalSearch } from '../../store/signal-search.js';
import { TaskRepository } from '../../store/task/task.repository.js';
import type { TransactionHook } from '../../store/task/task-change.js';
import { UncheckedAnswerError } from '../../tasks/blocked.js';
import { found } from '../../tasks/call.js';
import { TaskAnswers } from '../../tasks/task-answers.js';
import { TaskCanceler } from '../../tasks/task-canceler.js';
import { TaskSignals } from '../../tasks/task-signals.js';
import { partsOf } from './answer-parts.js';
import type { SentSignal } from '../replies.js';
import type { AnswerBody, SignalBody } from '../requests/requests.dto.js';

/** What an operator can do to one task. Each action commits with its audit record. */
@Injectable()
export class TaskActions {
  constructor(
    private readonly database: Database,
    private readonly tasks: TaskRepository,
    private readonly audit: AuditRepository,
    private readonly answers: TaskAnswers,
    private readonly canceler: TaskCanceler,
    private readonly signals: TaskSignals,
    private readonly signalSearch: SignalSearch,
    private readonly changes: TaskChanges,
  ) {}

  async answer(by: Caller, id: string, body: AnswerBody): Promise<void> {
    const answer = { parts: partsOf(body), by, suspensionId: body.suspensionId };
    let record: AuditRecord | undefined;
    const recorder =
      ({ id: asked, name }: Suspension): TransactionHook =>
      (tx, task) => {
        record = auditRecordOf(by, 'task.answer', task, { question: name, suspensionId: asked });
        return this.audit.record(tx, [record]);
      };
    await this.answers.fromOperator(id, answer, recorder).catch(async (error: unknown) => {
      // Only the skill can check an answer, and it does so once the answer is stored.
      if (record && isVerdict(error)) {
        await this.audit.recordAfter({ ...record, action: 'answer.refused' });
      }
      throw error;
    });
  }

  async cancel(by: Caller, id: string): Promise<void> {
    await this.canceler.cancel('all', id, { hook: this.recorder(by, 'task.cancel') });
  }

  /** A repeat of a signal changes nothing, and is not recorded again. */
  signal(by: Caller, id: string, signal: SignalBody): Promise<SentSignal> {
    return this.database.transaction(async (tx) => {
      const task = found(await this.tasks.reader.lock(tx, 'all', id));
      const outcome = await this.signals.send(id, signal, { tx });
      if (outcome === 'repeated') return { outcome };
      const { topic } = signal;
      const details = { topic, ...(outcome === 'corrected' && { corrected: true }) };
      await this.audit.record(tx, [auditRecordOf(by, 'task.signal', task, details)]);
      return { outcome, id: await this.signalSearch.latestId(tx, id, topic) };
    });
  }

  /** Runs the undos of a task that the engine failed, or runs again those that failed. */
  async undo(by: Caller, id: string): Promise<void> {
    await this.database.transaction(async (tx) => {
      const task = found(await this.tasks.reader.lock(tx, 'all', id));
      if (!isTerminal(task.state)) {
        throw new ConflictException(
          `The task has not ended (${task.state}). Cancel it to undo it.`,
        );
      }
      if (task.undo === 'due') throw new ConflictException("The task's undos are in progress.");
      if (task.undo !== 'owed' && task.undo !== 'failed')
        throw new ConflictException('The task owes no undo.');
      const entries = [encode({ kind: 'undoing' })];
      await this.changes.applyIn(tx, [{ task, entries, next: { to: 'queue' }, undo: 'due' }]);
      await this.recorder(by, 'task.undo')(tx, task);
    });
  }

  private recorder(by: Caller, action: AuditAction): TransactionHook {
    return (tx, task) => this.audit.record(tx, [auditRecordOf(by, action, task)]);
  }
}

/**
 * Whether the error means that the skill did not take the answer. After an outage, a time-out or a
 * block the answer is still stored, and may yet be taken.
 */
function isVerdict(error: unknown): boolean {
  if (!(error instanceof A2AError) || error instanceof UncheckedAnswerError) return false;
  return error.reason !== 'UNAVAILABLE';
}
