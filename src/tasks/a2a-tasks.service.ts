import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { ApprovalStatus } from '../api/approvals.js';
import type { PurgeResult } from '../api/erasure.js';
import type {
  ActorOptions,
  BulkOptions,
  BulkResult,
  CheckOptions,
  CheckResult,
  FailureList,
  RetryOptions,
  TaskRecord,
} from '../api/repair.js';
import type { AppTask, ListTasksOptions, TaskFilterOptions, TaskList } from '../api/task-list.js';
import type {
  StartTaskOptions,
  SteerTaskOptions,
  SignalTaskOptions,
  AnswerTaskOptions,
  VoteOptions,
} from '../api/task-options.js';
import { A2AError } from '../protocol/errors.js';
import { countedVotes, lastRound } from '../lib/vote-rounds.js';
import { compact } from '../protocol/json.js';
import type { StreamResponse, Task } from '../protocol/model.js';
import type { SendMessageResponse } from '../protocol/operations.js';
import { receiptFor, type MessageReceipt } from '../protocol/receipts.js';
import { invalidParams } from '../protocol/validation/read-dto.js';
import { asStored } from '../lib/as-stored.js';
import { TaskRepository } from '../store/task/task.repository.js';
import { AppSender } from './app-sender.js';
import { ApprovalVotes } from './approval-votes.js';
import { APP_ID, checkCallOptions, readCaller } from './call-options.js';
import { found } from './call.js';
import { ThrowsHttpErrors } from './http-errors.js';
import { Repairs } from './repair/repairs.js';
import { TaskAnswers } from './task-answers.js';
import { TaskCanceler } from './task-canceler.js';
import { TaskFinder } from './task-finder.js';
import { TaskWatcher } from './events/task-watcher.js';
import { TaskSignals } from './task-signals.js';

const CONTENT = ['text', 'data', 'parts'];

/** The options that say where a message goes, and who sends it. */
export const SEND_OPTIONS = [
  'agent',
  'skill',
  'caller',
  'contextId',
  'messageId',
  'metadata',
] as const;
const START_OPTIONS = [...CONTENT, ...SEND_OPTIONS, 'transaction', 'via'];

/**
 * Tasks for the app's own code. It sees every caller's and needs no approver's scopes, so decide
 * who may act before you call it. Its methods throw an `A2AError`, which a controller can leave to
 * Nest: an unknown id is then a 404, and a second answer a 409.
 *
 * @example
 * await tasks.answer(taskId, { data: { approved: true }, suspensionId, by: { id: slackUser } });
 */
@Injectable()
@ThrowsHttpErrors()
export class A2ATasksService {
  /** @internal */
  constructor(
    private readonly sender: AppSender,
    private readonly answers: TaskAnswers,
    private readonly canceler: TaskCanceler,
    private readonly watcher: TaskWatcher,
    private readonly repository: TaskRepository,
    private readonly signals: TaskSignals,
    private readonly votes: ApprovalVotes,
    private readonly finder: TaskFinder,
    private readonly repairs: Repairs,
  ) {}

  /** Resolves as soon as the task is stored. For a `reply: 'message'` skill use `send`. */
  async start<Tx = never>(options: StartTaskOptions<Tx>): Promise<Task> {
    const { task } = await this.begin(options);
    if (task) return task;
    throw new A2AError('UNSUPPORTED_OPERATION', 'The skill replied with no task. Use send().');
  }

  /**
   * As `start`, but it gives a direct reply too.
   * @internal
   */
  async begin<Tx = never>(options: StartTaskOptions<Tx>): Promise<SendMessageResponse> {
    checkCallOptions('tasks.start()', options, START_OPTIONS);
    return this.sender.send(options, true);
  }

  /** As `start`, but resolves to the task once it pauses, ends or is blocked, or to a direct reply. */
  async send(options: StartTaskOptions): Promise<SendMessageResponse> {
    checkCallOptions('tasks.send()', options, START_OPTIONS);
    refuseTransaction(options);
    return this.sender.send(options, false);
  }

  /**
   * As `start`, with the task and then its updates until it pauses or ends, or with a direct reply.
   * The task starts when the loop does, and goes on if the loop is left.
   *
   * @example
   * for await (const { artifactUpdate } of tasks.stream({ text })) show(artifactUpdate);
   */
  async *stream(options: StartTaskOptions): AsyncIterable<StreamResponse> {
    checkCallOptions('tasks.stream()', options, START_OPTIONS);
    refuseTransaction(options);
    const stream = await this.sender.stream(options);
    try {
      for (let events; (events = await stream.next());) {
        for (const { response } of events) yield asStored(response);
      }
    } finally {
      stream.close();
    }
  }

  /**
   * Every caller's tasks that match, the latest status first.
   *
   * @example
   * const { items } = await tasks.list({ tenant: 'acme', labels: { invoice: 'INV-7' } });
   */
  list(options: ListTasksOptions = {}): Promise<TaskList> {
    return this.finder.list(options);
  }

  /** The task as it stands, with its labels and the tokens that it and its children have used. */
  get(id: string): Promise<AppTask> {
    return this.finder.get(id);
  }

  /** The task, once it has paused or ended. An approval that has been decided is no longer a pause. */
  async wait(id: string, options: { signal?: AbortSignal } = {}): Promise<Task> {
    checkCallOptions('tasks.wait()', options, ['signal']);
    const { signal } = options;
    const task = found(await this.repository.reader.find('all', id, 'visible'));
    const isLeavingPause = await this.votes.isShowingDecided(task);
    signal?.throwIfAborted();
    let giveUp = (): void => {};
    const onAbort = (): void => giveUp();
    signal?.addEventListener('abort', onAbort);
    const result = await this.watcher
      .settled(task, { isLeavingPause, onHangUp: (stop) => (giveUp = stop) })
      .finally(() => signal?.removeEventListener('abort', onAbort));
    signal?.throwIfAborted();
    return result;
  }

  /**
   * Resolves once the skill has taken the answer. Throws if it is invalid or had no effect, and if
   * the task blocks before it is checked. For a remote agent's question it may resolve when the
   * answer is delivered, and not yet judged.
   */
  async answer(id: string, options: AnswerTaskOptions): Promise<Task> {
    checkCallOptions('tasks.answer()', options, [...CONTENT, 'suspensionId', 'by']);
    const { suspensionId, by = { id: APP_ID } } = options;
    const parts = this.sender.checkedParts(options);
    const answer = { parts, suspensionId, by: readCaller('by', by) };
    return asStored(await this.answers.fromOperator(id, answer));
  }

  /**
   * Sends a message to a working task whose skill has `messages`, and resolves once that is stored.
   * It never answers a question. The task must be `caller`'s, who needs its skill's scopes.
   *
   * @example
   * await tasks.steer(taskId, { text: email.body, messageId: email.id, caller: { id: claimant } });
   */
  async steer(id: string, options: SteerTaskOptions): Promise<MessageReceipt> {
    checkCallOptions('tasks.steer()', options, [...CONTENT, 'caller', 'messageId', 'metadata']);
    const { agent } = found(await this.repository.reader.findRow('all', id));
    const { messageId = randomUUID() } = options;
    const metadata = { ...options.metadata, steer: true };
    const { task } = await this.sender.send(
      { ...options, agent, taskId: id, messageId, metadata },
      true,
    );
    // The message that opened the task has no receipt, and a repeat of it is no news.
    return receiptFor(task ?? {}, messageId) ?? { messageId, state: 'read' };
  }

  /**
   * Sends the task a signal, for `run.waitForSignal`, and resolves once that is stored. It may come
   * before the wait. A task that has ended refuses it, unless it failed and can be retried.
   *
   * @example
   * await tasks.signal(event.reference, 'settled', event, { id: event.id });
   */
  async signal<Tx = never>(
    taskId: string,
    topic: string,
    data?: unknown,
    options: SignalTaskOptions<Tx> = {},
  ): Promise<void> {
    checkCallOptions('tasks.signal()', options, ['id', 'transaction', 'via']);
    const app = await this.sender.join(options);
    const route = app && { app };
    await this.signals.send(taskId, { topic, data, id: options.id }, route);
  }

  /**
   * Votes on an approval for a person, by the rules of the approvers' routes: it is a 404 if they may
   * not vote on it, a 400 if its data does not fit, and a 409 if the vote is changed or late.
   *
   * @example
   * await tasks.vote(action.value, { approved: true, by: { id: email, scopes } });
   */
  async vote(approvalId: string, options: VoteOptions): Promise<ApprovalStatus> {
    const { approved, reason, data, by } = options ?? {};
    if (!by) throw invalidParams('by', 'is required, as the person who gives the vote');
    checkCallOptions('tasks.vote()', options, ['approved', 'reason', 'data', 'by']);
    const ballot = { approved, reason, data, by: readCaller('by', by) };
    const approval = await this.votes.cast(approvalId, ballot, { isNamedByApp: true });
    await this.votes.taken(approval);
    const { id, taskId, state, policy, votes } = approval;
    const { data: agreed } = lastRound(votes);
    return compact({
      id,
      taskId,
      state,
      count: policy.count,
      votes: countedVotes(votes),
      data: agreed,
    });
  }

  /** Throws if the task has already ended. */
  cancel(id: string): Promise<Task> {
    return this.canceler.cancel('all', id);
  }

  /**
   * Replays the unfinished tasks that match under this app's code, and names those that a deploy of
   * it would stop. It enters no step and writes nothing. Guards and code outside steps do run.
   *
   * @example
   * const { problems } = await tasks.check();
   */
  check(filter: TaskFilterOptions = {}, options: CheckOptions = {}): Promise<CheckResult> {
    return this.repairs.check(filter, options);
  }

  /** Failed and blocked tasks, in groups by skill, step and error. */
  failures(options: ListTasksOptions = {}): Promise<FailureList> {
    return this.repairs.failures(options);
  }

  /** Sets a failed or a blocked task going. It throws, with the reason, if that cannot be done. */
  retry(id: string, options?: RetryOptions): Promise<Task>;
  /**
   * Retries the failed and blocked tasks that match, each once. It refuses an empty filter, and any
   * field that is `undefined`.
   *
   * @example
   * for (const { filter } of (await tasks.failures()).items) await tasks.retry(filter);
   */
  retry(filter: TaskFilterOptions, options?: RetryOptions & BulkOptions): Promise<BulkResult>;
  async retry(
    which: string | TaskFilterOptions,
    options: RetryOptions = {},
  ): Promise<Task | BulkResult> {
    if (typeof which !== 'string') return this.repairs.retryMany({ ...which, ...options });
    await this.repairs.retry(which, options);
    return this.get(which);
  }

  /**
   * Deletes the tasks that match, with their children and all that is stored about them. A task whose
   * tree has not ended, or still owes something, is left and named in `kept`. It refuses an empty
   * filter, and any field that is `undefined`.
   *
   * @example
   * const { kept } = await tasks.purge({ labels: { person: person.id } }, { by: operator });
   */
  purge(filter: TaskFilterOptions, options: BulkOptions & ActorOptions = {}): Promise<PurgeResult> {
    return this.repairs.purge(filter, options);
  }

  /** From now on no replica starts or wakes a run of the skill. Its tasks are still taken, and wait. */
  pause(agent: string, skill: string, options: ActorOptions = {}): Promise<void> {
    return this.repairs.setPaused('pause', { agent, skill }, options);
  }

  /** Lets the tasks of a paused skill go on. */
  resume(agent: string, skill: string, options: ActorOptions = {}): Promise<void> {
    return this.repairs.setPaused('resume', { agent, skill }, options);
  }

  /** The task with its children, votes and audit, as JSON that `AgentTester.load` takes. It is audited. */
  export(id: string, options: ActorOptions = {}): Promise<TaskRecord> {
    return this.repairs.export(id, options);
  }
}

function refuseTransaction({ transaction }: StartTaskOptions): void {
  if (!transaction) return;
  throw new TypeError(
    'A task cannot run before its transaction commits. Use start() with "transaction".',
  );
}
