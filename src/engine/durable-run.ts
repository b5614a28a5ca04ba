import type { Type } from '@nestjs/common';
import type {
  ApprovalResult,
  ApprovalResultWithData,
  RunApprovalOptions,
} from '../api/approvals.js';
import type { Caller } from '../api/caller.js';
import type {
  DelegateOptions,
  LoopRound,
  NextMessageOptions,
  RaceResult,
  SignalOptions,
  StepContext,
  StepOptions,
  SuspendOptions,
  UndoableStepOptions,
} from '../api/run-options.js';
import type { ArtifactInput, ConversationTurn, SkillRun, TextChunks } from '../api/skill-run.js';
import type { Stored } from '../api/stored.js';
import type { RemoteAgent } from '../client/remote/remote-agent.js';
import type { RemoteInput, RemoteResult } from '../client/remote/types.js';
import { MisuseError } from '../lib/misuse-error.js';
import type { Message } from '../protocol/model.js';
import { BaseRun, type Opening } from './base-run.js';
import { CallPromise } from './call-promise.js';
import { checkOptions, checkWork, NO_OPTIONS } from './calls/arguments.js';
import { LastAnswer } from './calls/last-answer.js';
import { loop } from './calls/loop.js';
import { checkName, fullName } from './calls/names.js';
import { orderedRead } from './calls/ordered-read.js';
import { race } from './calls/race.js';
import { packResult, step, triesOf } from './calls/step.js';
import {
  transaction,
  type AnyTransactionOptions,
  type TransactionFunction,
} from './calls/transaction.js';
import { Credentials } from './credentials.js';
import type { Driver } from './driver.js';
import type { Try } from './machine/scope.js';
import { OpenQuestions } from './open-questions.js';
import { RUN_HOOKS, RunHooks } from './run-hooks.js';
import type { RunParts } from './run-parts.js';
import { approval } from './waits/approval.js';
import { nextMessage, takeMessages } from './waits/message.js';
import { question, type QuestionOptions, type AcceptedAnswer } from './waits/question.js';
import { signal } from './waits/signal.js';
import { timer } from './waits/timer.js';
import { waitFor } from './waits/wait.js';

/** The `SkillRun` of a task. Its fields are `#private`, since skills hold and may log it. */
export class DurableRun extends BaseRun implements SkillRun {
  readonly taskId: string;
  readonly contextId: string;
  readonly attempt: number;
  readonly #driver: Driver;
  readonly #parts: RunParts;
  #hooks: RunHooks | undefined;
  readonly #last: LastAnswer;

  constructor(opening: Opening, parts: RunParts) {
    super(opening);
    const { driver } = parts;
    this.taskId = driver.task.id;
    this.contextId = driver.task.contextId;
    this.attempt = driver.log.attempts.number;
    this.#driver = driver;
    this.#parts = parts;
    this.#last = new LastAnswer(driver, { message: this.message, by: this.caller });
  }

  get [RUN_HOOKS](): RunHooks {
    return (this.#hooks ??= new RunHooks(this.#parts));
  }

  get signal(): AbortSignal {
    return this.#driver.signals.of(this.#driver.state.root);
  }

  get lastMessage(): Message {
    return this.#last.get().message;
  }

  get answeredBy(): Caller {
    return this.#last.get().by;
  }

  conversation(): Promise<ConversationTurn[]> {
    return this.#call((driver) =>
      orderedRead(driver, '@conversation', () => driver.store.conversation()),
    );
  }

  step<T>(
    given: string,
    fn: (context: StepContext) => T | PromiseLike<T>,
    options: UndoableStepOptions<Stored<T>> = NO_OPTIONS,
  ): Promise<Stored<T>> {
    return this.#call((driver) => {
      const name = fullName(driver, given);
      checkWork('step', name, fn, options);
      const { retryInMs, timeoutMs } = triesOf(name, options);
      const undo = options.undo?.bind(options) as UndoableStepOptions<unknown>['undo'];
      if (undo) this.#parts.undos.declare(name, options, undo);
      const work = async (context: StepContext, scope: Try): Promise<object> => {
        const result = await fn(context);
        if (scope.names) await this.#parts.questions?.settleWithin(scope);
        return packResult(driver, name, result);
      };
      return step(driver, { name, retryInMs, timeoutMs, hasUndo: undo !== undefined, work });
    });
  }

  transaction<T>(
    given: string,
    fn: TransactionFunction,
    options: AnyTransactionOptions = NO_OPTIONS,
  ): Promise<Stored<T>> {
    return this.#call((driver) => {
      const name = fullName(driver, given);
      checkWork('transaction', name, fn, options);
      return transaction(driver, this.#parts.undos, name, fn, options);
    });
  }

  suspend<T>(name: string, options: SuspendOptions<T>): Promise<T> {
    return this.#ask(async () => {
      const reply = await this.#question(name, options, 'TASK_STATE_INPUT_REQUIRED');
      this.#last.set(reply);
      return reply.value;
    });
  }

  requireAuth<T>(name: string, options: SuspendOptions<T>): Promise<T> {
    return this.#ask(async (driver) => {
      const { value } = await this.#question(name, options, 'TASK_STATE_AUTH_REQUIRED');
      (driver.credentials ??= new Credentials()).add(name, value);
      return value;
    });
  }

  approval<Data>(
    name: string,
    options: RunApprovalOptions<Data>,
  ): Promise<ApprovalResultWithData<Data>>;
  approval(name: string, options: RunApprovalOptions): Promise<ApprovalResult> {
    return this.#ask((driver) =>
      waitFor(driver, approval(driver, this.caller, fullName(driver, name), options)),
    );
  }

  sleep(name: string, msOrDate: number | Date): Promise<void> {
    return this.#call((driver) => waitFor(driver, timer(driver, fullName(driver, name), msOrDate)));
  }

  waitForSignal<T>(name: string, options: SignalOptions<T> = NO_OPTIONS): Promise<T> {
    return this.#call((driver) => {
      checkOptions('wait for a signal', checkName(name), options);
      const { topic = name } = options;
      return waitFor(
        driver,
        signal(driver, fullName(driver, name), Object.assign({}, options, { topic })),
      );
    });
  }

  nextMessage(name: string, options: NextMessageOptions = NO_OPTIONS): Promise<Message> {
    return this.#call((driver) => {
      this.#requireMessages('nextMessage');
      checkOptions('wait for a message', checkName(name), options);
      const isChild = this.#parts.opened.parent !== undefined;
      return waitFor(driver, nextMessage(driver, fullName(driver, name), options, isChild));
    });
  }

  takeMessages(name: string): Promise<Message[]> {
    return this.#call((driver) => {
      this.#requireMessages('takeMessages');
      return waitFor(driver, takeMessages(driver, fullName(driver, name)));
    });
  }

  race<Branches extends Record<string, () => unknown>>(
    name: string,
    branches: Branches,
  ): Promise<RaceResult<Branches>> {
    const { undos } = this.#parts;
    return this.#call((driver) => race(driver, fullName(driver, name), branches, { undos }));
  }

  loop<State, Done>(
    name: string,
    state: State,
    round: LoopRound<State, Done>,
  ): Promise<Stored<Done>> {
    const body = round as (state: unknown) => unknown;
    return this.#call((driver) =>
      loop(this.#parts, this.#last, fullName(driver, name), state, body),
    );
  }

  onClose(fn: () => unknown): void {
    this.#parts.closers.add(fn);
  }

  patched(name: string): Promise<boolean> {
    return this.#call(() => this.#parts.patches.patched(checkName(name)));
  }

  progress(text: string): Promise<void> {
    return this.#call(() => this.#parts.output.progress(text));
  }

  label(labels: Record<string, string | number>): Promise<void> {
    return this.#call(() => this.#parts.output.label(labels));
  }

  artifact(artifact: ArtifactInput): Promise<void> {
    return this.#call(() => this.#parts.output.artifact(artifact));
  }

  stream(
    given: string,
    chunks: (context: StepContext) => TextChunks | PromiseLike<TextChunks>,
    options: StepOptions = NO_OPTIONS,
  ): Promise<string> {
    return this.#call((driver) => {
      const name = fullName(driver, given);
      checkWork('stream', name, chunks, options);
      const key = `stream:${name}`;
      const work = async (context: StepContext): Promise<object> => {
        await this.#parts.output.streams.stream({ key, name: given }, await chunks(context));
        return { streamed: key };
      };
      return step(driver, { name, ...triesOf(name, options), work });
    });
  }

  delegate(
    name: string,
    agent: RemoteAgent | Type | string,
    input: RemoteInput,
    options: DelegateOptions = NO_OPTIONS,
  ): Promise<RemoteResult> {
    return this.#call((driver) => {
      checkOptions('delegation', checkName(name), options);
      return this.#parts.delegations.delegate(fullName(driver, name), agent, input, options);
    });
  }

  #requireMessages(method: string): void {
    if (this.#parts.options.messages) return;
    throw new TypeError(
      `run.${method}() would never get a message, since the skill refuses them. Add "messages: true" to its @Skill().`,
    );
  }

  #question(
    name: string,
    options: SuspendOptions,
    state: QuestionOptions['state'],
  ): Promise<AcceptedAnswer> {
    const driver = this.#driver;
    const own = { name: fullName(driver, name), state, resumeSchema: undefined };
    checkOptions('question', name, options);
    return waitFor(driver, question(driver, Object.assign({}, options, own)));
  }

  #ask<T>(make: (driver: Driver) => Promise<unknown>): Promise<T> {
    const asked = this.#call<T>(make);
    (this.#parts.questions ??= new OpenQuestions()).add(
      asked as CallPromise<unknown>,
      this.#driver.callingScope,
    );
    return asked;
  }

  /**
   * Makes a call. Any error becomes a rejection of its promise, which fails the task if nothing
   * awaits it. A `MisuseError` fails the task in any case.
   */
  #call<T>(make: (driver: Driver) => Promise<unknown>): CallPromise<T> {
    const driver = this.#driver;
    let made: Promise<unknown>;
    try {
      made = make(driver);
    } catch (error) {
      made = Promise.reject(error as Error);
    }
    if (made instanceof CallPromise) return made as CallPromise<T>;
    const promise = new CallPromise<T>();
    const scope = driver.callingScope;
    (made as Promise<T>).then(promise.resolve, (error: unknown) => {
      // A replay may take a race's loser past the point at which it was stopped.
      if (error instanceof MisuseError && !driver.hasStopped(scope) && !scope.isInLoser) {
        driver.fail(error);
        // Inside a step the call must still settle, or that step would never end.
        if (!scope.step) return;
      }
      driver.failures.reject(promise, error, scope);
    });
    return promise;
  }
}
