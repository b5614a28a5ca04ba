import type { JsonObject } from '../protocol/model.js';
import type { Schema } from './skill-run.js';
import type { Stored } from './stored.js';

/** What one call of a model consumed. */
export interface TokenUsage {
  model?: string;
  inputTokens: number;
  outputTokens: number;
}

/** What a step's function receives. */
export interface StepContext {
  /** The same on every try of this step of this task. Give it to the system that the step calls. */
  idempotencyKey: string;
  /** Aborts with the run's signal, at the step's `timeoutMs`, and when its branch loses a race. */
  signal: AbortSignal;
  /** Stores what a model call in this step consumed, for the admin API and the metrics. */
  recordUsage(usage: TokenUsage): void;
}

/** How a step deals with failure. */
export interface StepOptions {
  /** Further tries after the first. Default 0. */
  retries?: number;
  /**
   * The wait before the first retry. It doubles each time, up to 30 s or `backoffMs`, whichever is
   * more, and an error's `retryAfterMs` sets the next one. It is a timer, which holds no slot and
   * survives a restart. Default 200.
   */
  backoffMs?: number;
  /**
   * The longest that one try may take. The step's `signal` then aborts, and the try is a failure
   * with the code `STEP_TIMED_OUT`.
   *
   * @example
   * await run.step('quote', ({ signal }) => getQuote(signal), { timeoutMs: 5000, retries: 2 });
   */
  timeoutMs?: number;
}

/** What an undo receives. */
export interface UndoContext<Result> {
  /** The step's stored result. */
  result: Result;
  /** The key that the step itself was given, by which its effect can be found. */
  idempotencyKey: string;
  /** A key of the undo's own, the same on each of its tries. */
  undoKey: string;
  /** Aborts when the replica shuts down or loses the task. */
  signal: AbortSignal;
}

/** The options of `run.step`. */
export interface UndoableStepOptions<Result> extends StepOptions {
  /**
   * Takes the step's effect back if the task is canceled, or its skill throws or times out.
   * `result` is `undefined` if the step failed or was cut off, and may still have had its effect.
   */
  undo?(context: UndoContext<Result | undefined>): unknown;
}

/** A question for which a run pauses. */
export interface SuspendOptions<T = unknown> {
  prompt: string;
  /** JSON that the caller gets as `suspendPayload`. */
  payload?: unknown;
  /** An answer that fails it is refused, and the question is asked again. */
  schema?: Schema<T>;
  /** After this long with no answer, the call throws a `SuspensionExpiredError`. */
  expiresInMs?: number;
  /** The requester needs these scopes to answer. An operator does not. */
  approverScopes?: string[];
  /**
   * An answer counts only for the prompt and the payload that were shown, and a replay that has
   * others blocks the task. With `'payload'` the prompt may be reworded.
   */
  compare?: 'payload';
}

/** How long a run waits for its caller's next message. */
export interface NextMessageOptions {
  /** After this long with no message, the call throws a `SuspensionExpiredError`. */
  expiresInMs?: number;
}

/** Which signal a run waits for. */
export interface SignalOptions<T = unknown> {
  /** Default: the wait's name. */
  topic?: string;
  /** A signal that fails it is passed over. */
  schema?: Schema<T>;
  /** After this long with no signal, the call throws a `SuspensionExpiredError`. */
  expiresInMs?: number;
  /**
   * Lets this wait be open beside earlier ones on its topic, as in a pool of workers. Without it
   * such a wait throws, since a forgotten earlier one would take its signal.
   */
  shared?: boolean;
}

/** How a round of `run.loop` ends: with the next round's state, or with the loop's result. */
export type LoopResult<State, Done> =
  { next: State; done?: undefined } | { done: Done; next?: undefined };

/**
 * One round of `run.loop`. The shape with `inferred` is never returned. It only makes TypeScript
 * infer `Done` from the results that have `done`, without adding `undefined` for those that have
 * `next`.
 */
export type LoopRound<State, Done> = (
  state: NoInfer<Stored<State>>,
) =>
  | LoopResult<NoInfer<State | Stored<State>>, NoInfer<Done>>
  | { done: Done; inferred: never }
  | PromiseLike<LoopResult<NoInfer<State | Stored<State>>, NoInfer<Done>> | { done: Done; inferred: never }>;

/** The branch of a race that settled first, and its value. */
export type RaceResult<Branches extends Record<string, () => unknown>> = {
  [Key in keyof Branches & string]: { key: Key; value: Awaited<ReturnType<Branches[Key]>> };
}[keyof Branches & string];

/** How a run delegates. `approverScopes` and `expiresInMs` apply to each question passed up. */
export interface DelegateOptions extends Pick<SuspendOptions, 'approverScopes' | 'expiresInMs'> {
  /** Streams the other agent's text into an artifact of this task, under the delegation's name. */
  stream?: boolean;
  /** The other skill's id, sent as `metadata.skillId`. */
  skill?: string;
  /**
   * Makes all the delegations to that agent with this name one conversation, in this task and in the
   * later tasks of its context.
   */
  conversation?: string;
  /** The other agent's conversation to go on with, by its id. It overrides `conversation`. */
  contextId?: string;
  /** The opening message's. */
  metadata?: JsonObject;
  /**
   * Waits for a remote task with no run in memory, by polling it from a queued job.
   * Default: false, but true in a skill that has a `concurrency`.
   */
  unload?: boolean;
}
