import type { Type } from '@nestjs/common';
import type { StandardSchemaV1 } from '@standard-schema/spec';
import type { Observable } from 'rxjs';
import type { EntityManager } from 'typeorm';
import type { RemoteAgent } from '../client/remote/remote-agent.js';
import type { RemoteInput, RemoteResult } from '../client/remote/types.js';
import type { Artifact, JsonObject, Message, Part } from '../protocol/model.js';
import type { ApprovalResult, ApprovalResultWithData, RunApprovalOptions } from './approvals.js';
import type { Caller } from './caller.js';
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
} from './run-options.js';
import type { Stored } from './stored.js';
import type { AdapterTransactionOptions, TransactionContext, TransactionOptions } from './transactions.js';

/** A class-validator DTO class, or a Standard Schema such as one of Zod, Valibot or ArkType. */
export type Schema<T = unknown> = (new () => T) | StandardSchemaV1<unknown, T>;

/** An artifact as a skill gives it. Without an `artifactId` it gets a new one. */
export type ArtifactInput = Omit<Artifact, 'artifactId'> & { artifactId?: string };

/** Text that arrives in pieces, such as a model's output. */
export type TextChunks = AsyncIterable<string> | Observable<string>;

/** One turn of a conversation, in the shape that model SDKs take. */
export type ConversationTurn =
  { role: 'user'; content: string } | { role: 'assistant'; content: string };

/**
 * A skill's handle on its task. A resumed or recovered run starts again from the top of the skill,
 * and each name passed here finds what was stored under it, so a name is unique within a run.
 */
export interface SkillRun {
  readonly taskId: string;
  readonly contextId: string;
  /** Who started the task, as they were then. */
  readonly caller: Caller;
  /** 1, and one more for each crash since the task was started, woken or retried. */
  readonly attempt: number;
  /** Aborts with a `RunAbortedError` on cancel, time-out, block, lost lease and shutdown. */
  readonly signal: AbortSignal;
  /** The message that opened the task. */
  readonly message: Message;
  /** Its text parts, joined by newlines. */
  readonly text: string;
  /** Its first data part's value. */
  readonly data: unknown;
  /** Its parts that hold or point to a file. */
  readonly files: Part[];
  /** The URIs of the agent's extensions that the opening request asked for. */
  readonly extensions: string[];
  /** The opening request's own metadata, apart from its message's. */
  readonly metadata: JsonObject;
  /** The media types that the opening request accepts. Empty if it named none. */
  readonly acceptedOutputModes: string[];
  /** The message that answered the latest `suspend` passed so far, else the opening one. */
  readonly lastMessage: Message;
  /** Who sent `lastMessage`. */
  readonly answeredBy: Caller;

  /** This caller's earlier turns with this agent in this context, as of when the task was made. */
  conversation(): Promise<ConversationTurn[]>;

  /**
   * Runs `fn` and stores its result, or its final failure; a replay gets that without running it.
   *
   * @example
   * const receipt = await run.step('pay', ({ idempotencyKey }) => pay(order, idempotencyKey));
   */
  step<T>(
    name: string,
    fn: (context: StepContext) => T | PromiseLike<T>,
    options?: UndoableStepOptions<Stored<T>>,
  ): Promise<Stored<T>>;

  /**
   * A step whose writes commit together with the record that it ran, and so happen exactly once.
   *
   * @example
   * const entry = await run.transaction('book', (manager) => manager.save(Entry, { amount }));
   * await run.transaction('note', (_, { client }) => drizzle(client).insert(notes).values({ text }));
   */
  transaction<T>(
    name: string,
    fn: (manager: EntityManager, context: TransactionContext) => T | PromiseLike<T>,
    options?: TransactionOptions<Stored<T>>,
  ): Promise<Stored<T>>;
  /**
   * The same in a transaction of an ORM that has its own pool, which `fn` gets in place of a manager.
   *
   * @example
   * const entry = await run.transaction('book', (tx) => tx.entry.create({ data }), { via: prismaAdapter });
   */
  transaction<T, Tx>(
    name: string,
    fn: (tx: NoInfer<Tx>, context: StepContext) => T | PromiseLike<T>,
    options: AdapterTransactionOptions<Stored<T>, Tx>,
  ): Promise<Stored<T>>;

  /**
   * Pauses the task as `input-required`, and resolves, on any replica, to the validated answer.
   *
   * @example
   * const { approved } = await run.suspend('confirm', { prompt: 'Pay?', schema: ApprovalDto });
   */
  suspend<T = unknown>(name: string, options: SuspendOptions<T>): Promise<T>;

  /** As `suspend`, but `auth-required`. The answer is shown to nobody, and erased at the end. */
  requireAuth<T = unknown>(name: string, options: SuspendOptions<T>): Promise<T>;

  /**
   * An approval in which a yes carries data, such as a lower amount. It is approved once `count`
   * people have agreed on the same data.
   *
   * @example
   * const { approved, data } = await run.approval('sign-off', { prompt, payload, schema, approvers });
   * if (approved) await run.step('pay', () => pay(data.amount));
   */
  approval<Data>(name: string, options: RunApprovalOptions<Data> & { schema: Schema<Data> }): Promise<ApprovalResultWithData<Data>>;

  /**
   * Pauses the task as `auth-required` until other people have voted. One no decides it.
   *
   * @example
   * const { approved } = await run.approval('sign-off', { prompt: 'Pay?', approvers: { ids: ['maria'] } });
   */
  approval(name: string, options: RunApprovalOptions): Promise<ApprovalResult>;

  /**
   * Waits for so many milliseconds, or until a date. The end is fixed when it is first reached.
   *
   * @example
   * await run.sleep('due', new Date(invoice.due));
   */
  sleep(name: string, msOrDate: number | Date): Promise<void>;

  /**
   * Resolves to the oldest signal of the topic that no other wait has taken, even if it came early.
   *
   * @example
   * const receipt = await run.waitForSignal('settled', { schema: Receipt, expiresInMs: 3 * DAY });
   */
  waitForSignal<T = unknown>(name: string, options?: SignalOptions<T>): Promise<T>;

  /**
   * Resolves to the oldest unread message that the caller has sent to this task, even if it came
   * early. The task stays `working` while it waits. The skill needs `messages: true`.
   *
   * @example
   * const { parts } = await run.nextMessage('more-facts', { expiresInMs: DAY });
   */
  nextMessage(name: string, options?: NextMessageOptions): Promise<Message>;

  /**
   * Gives all the messages that are unread, oldest first, and does not wait for any. The skill needs
   * `messages: true`.
   *
   * @example
   * for (const { parts } of await run.takeMessages('corrections')) notes.push(textOf(parts));
   */
  takeMessages(name: string): Promise<Message[]>;

  /**
   * Settles as the first branch does, the same on every replay, and stops the other branches.
   *
   * @example
   * const { key } = await run.race('paid-or-late', {
   *   paid: () => run.waitForSignal('paid'),
   *   late: () => run.sleep('grace', 7 * DAY),
   * });
   */
  race<Branches extends Record<string, () => unknown>>(
    name: string,
    branches: Branches,
  ): Promise<RaceResult<Branches>>;

  /**
   * Calls `round` with each `next` state until it gives `done`, and resolves to that. Each round has
   * names of its own. A replay begins at the last stored state, so a late round costs no more to
   * wake than an early one, and all that a round needs from earlier ones must be in the state.
   *
   * @example
   * const polls = await run.loop('poll', 1, async (count) => {
   *   if (await run.step('check', () => isShipped(order))) return { done: count };
   *   await run.sleep('pause', HOUR);
   *   return { next: count + 1 };
   * });
   */
  loop<State, Done>(
    name: string,
    state: State,
    round: LoopRound<State, Done>,
  ): Promise<Stored<Done>>;

  /**
   * Has `fn` called when this run leaves memory, for whatever reason. A `finally` block does not
   * run when a task pauses, so this is where a client is closed.
   *
   * @example
   * const client = await connect();
   * run.onClose(() => client.close());
   */
  onClose(fn: () => unknown): void;

  /**
   * False for a task that had passed this point under older code, else true. It never changes.
   *
   * @example
   * if (await run.patched('fraud-check')) await run.step('screen', () => screen(order));
   */
  patched(name: string): Promise<boolean>;

  /** Tells the caller how the work is going, in a `working` status. */
  progress(text: string): Promise<void>;

  /**
   * Sets labels by which `tasks.list` and operators can find the task. Callers do not see them. It
   * can set up to 32, with keys of up to 64 characters and no colon, and values of up to 256. For
   * labels that a task must have before its skill runs, use `@Skill({ labels })`.
   *
   * @example
   * await run.label({ invoice: invoice.number });
   */
  label(labels: Record<string, string | number>): Promise<void>;

  /** Adds an artifact to the task. */
  artifact(artifact: ArtifactInput): Promise<void>;

  /** A step that streams text into an artifact of this name, and resolves to the whole text. */
  stream(
    name: string,
    chunks: (context: StepContext) => TextChunks | PromiseLike<TextChunks>,
    options?: StepOptions,
  ): Promise<string>;

  /**
   * Has another agent do a task, durably: a remote one, or one of this app by its class or its id.
   * Its questions pause this task, and the answers are passed down. It resolves once that task has
   * ended, in whatever way, so check `finishReason`.
   *
   * @example
   * const { finishReason, data } = await run.delegate('book', this.booking, { to: 'Paris' });
   */
  delegate(
    name: string,
    agent: RemoteAgent | Type | string,
    input: RemoteInput,
    options?: DelegateOptions,
  ): Promise<RemoteResult>;
}
