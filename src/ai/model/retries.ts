import { AISDKError } from 'ai';
import { TaskFailedError, TaskRejectedError } from '../../api/skill-errors.js';
import type { StepContext } from '../../api/run-options.js';
import type { SkillRun } from '../../api/skill-run.js';
import { backoffDelay, type Backoff } from '../../client/backoff.js';
import { STOPPED } from '../timeouts.js';
import { retryAfterMs } from './retry-after.js';

const RETRIES = 2;
/** A provider that says when to come back is likely to answer then. */
const RETRIES_WHEN_ASKED = 10;
const BACKOFF: Backoff = { firstMs: 1000, maxMs: 30_000, jitter: [1, 1.25] };

/**
 * The `code` of a stored failure that was tried again. It tells a replay to go on to the next try
 * too.
 */
const WILL_RETRY = 'MODEL_WILL_RETRY';

export const NO_FINISH = 'it ended with no proper finish.';

/** A reply that failed after the provider had begun it. */
export class BrokenReplyError extends Error {
  override readonly name: string = 'BrokenReplyError';

  constructor(cause: unknown) {
    super(`The model broke off its reply: ${messageOf(cause)}`, { cause });
  }
}

export interface RetryPolicy {
  maxRetries: number | undefined;
  /** The loop's abort signal. A try ends when this or its step's signal aborts. */
  abortSignal: AbortSignal | undefined;
  /** The least that the next wait must last. */
  minWaitMs?: () => number;
  /** Is awaited before each further try, on a replay too. */
  afterWait?: () => Promise<void>;
}

interface ProviderError {
  message?: unknown;
  statusCode?: number;
  isRetryable?: boolean;
}

/** Makes each try of a model call a step, and each wait between two tries a durable sleep. */
export async function withRetries<T>(
  run: SkillRun,
  name: string,
  { maxRetries, abortSignal, minWaitMs, afterWait }: RetryPolicy,
  call: (context: StepContext) => Promise<T>,
): Promise<T> {
  for (let tries = 1; ; tries++) {
    const step = tries === 1 ? name : `${name}:try:${tries}`;
    let askedMs: number | undefined;
    try {
      return (await run.step(step, async (context) => {
        const signal = AbortSignal.any([context.signal, abortSignal ?? context.signal]);
        try {
          return await call({ ...context, signal });
        } catch (thrown) {
          if (context.signal.aborted) throw thrown;
          if (signal.aborted) throw new TaskFailedError(STOPPED, { cause: signal.reason });
          if (isSkillError(thrown)) throw thrown;
          const error = asBroken(thrown);
          const waitMs = retryAfterMs(error);
          const limit = maxRetries ?? (waitMs === undefined ? RETRIES : RETRIES_WHEN_ASKED);
          throw Object.assign(forTimeline(error, tries <= limit && isRetryable(error)), { waitMs });
        }
      })) as T;
    } catch (error) {
      run.signal.throwIfAborted();
      if (isSkillError(error)) throw error;
      const { code, waitMs } = error as { code?: unknown; waitMs?: number };
      if (code !== WILL_RETRY) throw forCaller(error as Error);
      askedMs = waitMs;
    }
    const waitMs = askedMs ?? backoffDelay(BACKOFF, tries - 1);
    await run.sleep(`${step}:wait`, Math.ceil(Math.max(waitMs, minWaitMs?.() ?? 0)));
    await afterWait?.();
  }
}

function isRetryable(error: unknown): boolean {
  if (error instanceof BrokenReplyError) {
    // The SDK calls a lost connection not retryable, going by the reply's status of 200.
    const { isRetryable, statusCode = 0 } = Object(error.cause) as ProviderError;
    return isRetryable !== false || statusCode < 400;
  }
  // The SDK's other errors are faults of the set-up, such as a missing key.
  return (Object(error) as ProviderError).isRetryable ?? !AISDKError.isInstance(error);
}

/** A failure with a status of success is a reply that broke off before its first part was read. */
function asBroken(error: unknown): unknown {
  const { statusCode = 0 } = Object(error) as ProviderError;
  return statusCode >= 200 && statusCode < 300 ? new BrokenReplyError(error) : error;
}

function isSkillError(error: unknown): boolean {
  return error instanceof TaskFailedError || error instanceof TaskRejectedError;
}

function forTimeline(error: unknown, willRetry: boolean): Error {
  const { name = 'Error', statusCode: status } = Object(error) as ProviderError & Partial<Error>;
  const code = willRetry ? WILL_RETRY : undefined;
  return Object.assign(new Error(messageOf(error)), { name, status, code });
}

/** Without the provider's own words, which may quote a key or the instructions. */
function forCaller(cause: Error & { status?: number }): Error {
  const known: Record<string, string> = {
    BrokenReplyError: 'The model broke off its reply.',
    AI_UnsupportedFunctionalityError: `The model cannot take this request: ${cause.message}`,
  };
  const other = `The call to the model failed${cause.status ? ` with HTTP ${cause.status}` : ''}.`;
  return new TaskFailedError(known[cause.name] ?? other, { cause });
}

function messageOf(error: unknown): string {
  const { message } = Object(error) as ProviderError;
  if (typeof message === 'string') return message;
  return typeof error === 'string' ? error : JSON.stringify(error);
}
