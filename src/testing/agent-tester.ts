import { randomUUID } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { INestApplicationContext } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { A2AModule } from '../a2a.module.js';
import type { MessageContent, VoteOptions } from '../api/task-options.js';
import { toResult } from '../client/remote/result.js';
import type { CallerInput } from '../api/caller.js';
import type { A2AOptions, AppEntities, DatabaseOptions } from '../api/options.js';
import type { RecordedTask, TaskRecord } from '../api/repair.js';
import type { TransactionContext } from '../api/transactions.js';
import { Clock } from '../lib/clock.js';
import { A2AConfig } from '../lib/config.js';
import { receiptFor, taskAfter } from '../protocol/receipts.js';
import { isSettled } from '../protocol/task-state.js';
import { TaskRepository } from '../store/task/task.repository.js';
import { Database } from '../store/connection/database.js';
import { checkCallOptions, readCaller } from '../tasks/call-options.js';
import { found } from '../tasks/call.js';
import { TaskAnswers } from '../tasks/task-answers.js';
import { userMessage } from '../tasks/user-message.js';
import { ListenerCalls } from './listener-calls.js';
import { RecordLoader } from './record-loader.js';
import { ReplayChecks } from './replay-checks.js';
import { TaskTime } from './task-time.js';
import type { TestResult } from './test-result.js';
import { A2ATasksService, SEND_OPTIONS } from '../tasks/a2a-tasks.service.js';
import type {
  TestModuleFactory,
  TesterOptions,
  TestSendOptions,
  TestSteerOptions,
  TestAnswerOptions,
} from './tester-options.js';
import { waitForTask, waitUntilAtRest } from './wait-for-task.js';

const REPLAY_GRACE_MS = 2000;

/**
 * Runs agents on the real runner and store, with no server. Results are a `RemoteAgent`'s. A skill is
 * replayed from its log after every wait, and once more at its end.
 *
 * @example
 * const tester = await AgentTester.start((a2a) =>
 *   Test.createTestingModule({ imports: [a2a], providers: [BookingAgent] }).compile(),
 * );
 * const paused = await tester.send({ to: 'Paris' });
 * await tester.restart();
 * const { data } = await tester.answer(paused, { approved: true });
 */
export class AgentTester {
  private running: INestApplicationContext | undefined;
  /** How far time has been moved, which a restart keeps. */
  private shiftMs = 0;
  private readonly checks = new ReplayChecks();

  private constructor(
    private readonly factory: TestModuleFactory,
    private readonly options: A2AOptions,
    private readonly folder: string,
    private readonly replaysAtEnd: boolean,
  ) {}

  /** Unless `options` name a database, it is an embedded one that `close` deletes. */
  static async start(
    factory: TestModuleFactory,
    { database = {}, replayAtEnd = true, ...options }: TesterOptions = {},
  ): Promise<AgentTester> {
    const folder = await mkdtemp(join(tmpdir(), 'nest-a2a-'));
    const all: A2AOptions = {
      database: namesDatabase(database) ? database : { ...database, embedded: folder },
      // This is not `auth: 'none'`, under which an agent may not declare scopes.
      auth: { verify: () => undefined },
      encryptionKey: randomUUID(),
      approvals: { routes: false },
      ...options,
      runs: { shutdownGraceMs: 0, replayGraceMs: REPLAY_GRACE_MS, ...options.runs },
    };
    const tester = new AgentTester(factory, all, folder, replayAtEnd);
    try {
      await tester.restart();
    } catch (error) {
      await tester.close();
      throw error;
    }
    return tester;
  }

  /** The module as it is since the latest restart. */
  get module(): INestApplicationContext {
    if (this.running) return this.running;
    throw new Error('The tester is closed.');
  }

  /** For what the other methods do not cover, such as a task that is started and not waited for. */
  get tasks(): A2ATasksService {
    return this.module.get(A2ATasksService);
  }

  /** Sends text, or any other JSON as data, and then waits as `wait` does. */
  async send(input: unknown, options: TestSendOptions = {}): Promise<TestResult> {
    checkCallOptions('tester.send()', options, SEND_OPTIONS);
    const { messageId = randomUUID() } = options;
    const { task, message } = await this.tasks.begin({
      ...options,
      messageId,
      ...contentOf(input),
    });
    if (!task) return toResult(randomUUID(), undefined, message);
    // Under `whenBusy: 'steer'` a busy task may have had the message, and handed it on.
    for (let { id } = task; ;) {
      const result = await this.wait(id);
      const next = taskAfter(receiptFor(result.task ?? {}, messageId));
      if (next === undefined) return result;
      id = next;
    }
  }

  /** Sends a message to that result's task, which must be at work or asleep, and waits again. */
  async steer(
    { handle }: TestResult,
    input: unknown,
    options: TestSteerOptions = {},
  ): Promise<TestResult> {
    checkCallOptions('tester.steer()', options, ['caller', 'messageId', 'metadata']);
    if (!handle) throw new Error('A direct reply has no task to send a message to.');
    await this.tasks.steer(handle.taskId, { ...options, ...contentOf(input) });
    // The task may go on showing a question while the message is on its way to the skill.
    await waitUntilAtRest(new TaskTime(this.module), handle.taskId);
    return this.wait(handle.taskId);
  }

  /** Answers that result's question, and waits again. It throws if the answer is not taken. */
  async answer(
    { handle }: TestResult,
    answer: unknown,
    options: TestAnswerOptions = {},
  ): Promise<TestResult> {
    checkCallOptions('tester.answer()', options, ['by', 'caller']);
    const { caller, ...operator } = options;
    if (caller && operator.by) throw new TypeError('Give an answer "caller" or "by", not both.');
    if (!handle) throw new Error('A direct reply has no task to answer.');
    const { taskId, suspensionId } = handle;
    if (caller) await this.answerAs(caller, taskId, suspensionId, answer);
    else await this.tasks.answer(taskId, { ...operator, ...contentOf(answer), suspensionId });
    return this.wait(taskId);
  }

  /** Votes on that result's approval as `tasks.vote` does, and waits again. */
  async vote({ handle }: TestResult, vote: VoteOptions): Promise<TestResult> {
    if (!handle?.approvalId) throw new Error('That result waits for no approval.');
    await this.tasks.vote(handle.approvalId, vote);
    return this.wait(handle.taskId);
  }

  /**
   * Waits until a task pauses or ends or, as `'waiting'`, until only time, a signal or a message can move it. It
   * also waits for the listeners. It throws, with the reason, if the task is blocked or its skill
   * would not survive a replay.
   */
  async wait(taskId: string): Promise<TestResult> {
    return this.checked(taskId, await waitForTask(this, taskId));
  }

  /**
   * Stores an exported task, replays it under the test's code, and then gives what `wait` would. If
   * no other task is unfinished, time is first set back to that of the export.
   *
   * @example
   * const paused = await tester.load(JSON.parse(await readFile('claim.json', 'utf8')));
   */
  async load(record: TaskRecord): Promise<TestResult> {
    const [loader, time] = [new RecordLoader(this.module), new TaskTime(this.module)];
    await loader.check(record);
    await time.setIfIdle(Date.parse(record.exportedAt));
    await loader.store(record);
    const { id } = record.tasks[0] as RecordedTask;
    await waitUntilAtRest(time, id);
    await new ListenerCalls(this.module).settle();
    const task = await this.tasks.get(id);
    const result = toResult(randomUUID(), task);
    return this.checked(
      id,
      isSettled(task.status.state) ? result : { ...result, finishReason: 'waiting' },
    );
  }

  /**
   * Moves time on for sleeps, deadlines and reminders, and resolves when all that came due has run.
   * Listeners that have failed are called again. `Date.now()` stays as it is.
   *
   * @example
   * await tester.advance(30 * DAY);
   */
  async advance(ms: number): Promise<void> {
    if (!Number.isFinite(ms) || ms < 0) {
      throw new TypeError(
        `advance() needs a number of milliseconds, 0 or more, and got ${String(ms)}.`,
      );
    }
    const listeners = new ListenerCalls(this.module);
    await listeners.retryFailed();
    await new TaskTime(this.module).advance(ms);
    await listeners.settle();
  }

  /**
   * Runs `fn` in a transaction on the tester's database: to make and read your own tables, or to give
   * `tasks.start` a `transaction`. An embedded database runs no task meanwhile.
   *
   * @example
   * const { rows } = await tester.transaction((_, { client }) => client.query('TABLE payable'));
   */
  transaction<T>(
    fn: (manager: EntityManager, context: Pick<TransactionContext, 'client'>) => T | PromiseLike<T>,
  ): Promise<T> {
    return this.module.get(Database).appTransaction(async (transaction, sql) => {
      // Our first statement is what keeps others from committing the transaction.
      await sql.query('SELECT');
      const result = await transaction.perform(async (manager, client) =>
        fn(manager as EntityManager, { client } as TransactionContext),
      );
      await transaction.commit(() => Promise.resolve());
      return result;
    }, new AbortController().signal);
  }

  /** Throws away the module and every provider, and starts anew on the same database. */
  async restart(): Promise<void> {
    await this.stop();
    const module = await this.factory(A2AModule.forRoot(this.options));
    module.get(Clock).shiftMs = this.shiftMs;
    this.checks.watch(module);
    this.running = await module.init();
  }

  /** Stops the module. Call it when the tests are over. */
  async close(): Promise<void> {
    await this.stop();
    await rm(this.folder, { recursive: true, force: true });
    this.checks.throwIfLate();
  }

  private async checked(taskId: string, result: TestResult): Promise<TestResult> {
    const { checks, module } = this;
    checks.throwIfLate();
    await checks.throwIfBlocked(module, taskId);
    if (this.replaysAtEnd) await checks.replayEnded(module, taskId);
    return result;
  }

  private async answerAs(
    given: CallerInput,
    taskId: string,
    suspensionId: unknown,
    answer: unknown,
  ): Promise<void> {
    const { module } = this;
    const caller = readCaller('caller', given);
    const { agent } = found(await module.get(TaskRepository).reader.findRow('all', taskId));
    const owner = module.get(A2AConfig).ownerOf(agent, caller);
    const parts = [typeof answer === 'string' ? { text: answer } : { data: answer }];
    const message = userMessage(parts, { taskId, metadata: { suspensionId } });
    const answers = module.get(TaskAnswers);
    const { task, answered } = await answers.fromCaller({ caller, owner }, message);
    await answers.taken(task, answered as string);
  }

  private async stop(): Promise<void> {
    const { running } = this;
    this.running = undefined;
    if (running) this.shiftMs = running.get(Clock).shiftMs;
    await running?.close();
  }
}

function namesDatabase(database: DatabaseOptions | AppEntities): database is DatabaseOptions {
  return Object.keys(database).some((key) => key !== 'entities' && key !== 'synchronize');
}

function contentOf(value: unknown): MessageContent {
  return typeof value === 'string' ? { text: value } : { data: value };
}
