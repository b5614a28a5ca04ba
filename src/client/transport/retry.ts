import { A2AError, type A2AErrorReason } from '../../protocol/errors.js';
import { backoffDelay } from '../backoff.js';
import { A2AClientError } from '../client-error.js';
import type { Settings } from '../settings.js';

/** A longer `Retry-After` is the application's to schedule, so its error is thrown instead. */
const LONGEST_RETRY_AFTER_MS = 60_000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

// Marked, not wrapped, so that the user's own error reaches the user as it was thrown.
const transient = new WeakSet<object>();
const renewable = new WeakSet<object>();

/** Marks what the user's `headers` function threw, so that the request is tried again. */
export function markTransient(thrown: unknown): unknown {
  const error = Object(thrown) === thrown ? (thrown as object) : new Error(String(thrown));
  transient.add(error);
  return error;
}

/** Marks a 401 for credentials that the user's `headers` function may replace in time. */
export function markRenewable(error: A2AError): A2AError {
  renewable.add(error);
  return error;
}

/** Whether a call failed over credentials that may be good a little later. */
export function awaitsCredentials(error: unknown): boolean {
  return transient.has(error as object) || renewable.has(error as object);
}

export function statusOf(error: unknown): number | undefined {
  return error instanceof A2AError || error instanceof A2AClientError ? error.status : undefined;
}

export function hasReason(error: unknown, ...reasons: A2AErrorReason[]): error is A2AError {
  return error instanceof A2AError && reasons.includes(error.reason);
}

/** Whether the agent does not offer the operation, at least for this task. */
export function isUnsupported(error: unknown): boolean {
  if (error instanceof A2AClientError) {
    return error.code === 'HTTP_ERROR' && [404, 405, 501].includes(error.status ?? 0);
  }
  return hasReason(error, 'METHOD_NOT_FOUND', 'UNSUPPORTED_OPERATION');
}

/** For a `catch`: gives `undefined` where the agent does not offer the operation. */
export function unlessUnsupported(error: unknown): undefined {
  if (!isUnsupported(error)) throw error;
}

/** Whether the same request may succeed later. */
export function isTransient(error: unknown): boolean {
  if (transient.has(error as object)) return true;
  if (hasReason(error, 'UNAVAILABLE', 'TOO_MANY_REQUESTS')) return true;
  if (hasReason(error, 'INTERNAL_ERROR')) return isTransientStatus(error.status);
  if (!(error instanceof A2AClientError)) return false;
  return ['NETWORK_ERROR', 'STREAM_ENDED'].includes(error.code) || isTransientStatus(error.status);
}

/** Whether a stream or a read was lost on the way, and not refused. */
export function isDrop(error: unknown): boolean {
  return isTransient(error) || (error instanceof A2AClientError && error.code === 'TIMEOUT');
}

export async function withRetries<T>(
  settings: Settings,
  signal: AbortSignal | undefined,
  attempt: () => Promise<T>,
): Promise<T> {
  for (let failures = 0; ; failures++) {
    try {
      return await attempt();
    } catch (error) {
      if (failures >= settings.retries || !isTransient(error)) throw error;
      await backOff(settings, failures, signal, error);
    }
  }
}

/** Like `waitToRetry`, but throws an error that asks for too long a wait. */
export async function backOff(
  settings: Settings,
  earlierWaits: number,
  signal: AbortSignal | undefined,
  error?: unknown,
): Promise<void> {
  if (retryAfterMs(error) > Math.max(LONGEST_RETRY_AFTER_MS, settings.maxBackoffMs)) throw error;
  await waitToRetry(settings, earlierWaits, signal, error);
}

/** Waits before the next attempt, for at least as long as the last one's error asks. */
export async function waitToRetry(
  { backoffMs, maxBackoffMs }: Settings,
  earlierWaits: number,
  signal: AbortSignal | undefined,
  error?: unknown,
): Promise<void> {
  const backoff = { firstMs: backoffMs, maxMs: maxBackoffMs, jitter: [0.5, 1] } as const;
  await sleep(retryAfterMs(error) + backoffDelay(backoff, earlierWaits), signal);
}

/** A `setTimeout` for which `Infinity` is not "at once". Returns the function that clears it. */
export function startTimer(ms: number, onTime: () => void): () => void {
  const timer = setTimeout(onTime, Math.min(ms, LONGEST_TIMER_MS));
  return () => clearTimeout(timer);
}

export function eitherSignal(a?: AbortSignal, b?: AbortSignal): AbortSignal | undefined {
  return a && b ? AbortSignal.any([a, b]) : (a ?? b);
}

/** Stops waiting when the signal aborts. The work goes on, since others may share it. */
export function untilAborted<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  if (!signal) return work;
  return new Promise((resolve, reject) => {
    const stop = (): void => reject(signal.reason);
    if (signal.aborted) stop();
    signal.addEventListener('abort', stop);
    void work.then(resolve, reject).finally(() => signal.removeEventListener('abort', stop));
  });
}

function isTransientStatus(status = 0): boolean {
  return status === 408 || status === 429 || status >= 500;
}

function retryAfterMs(error: unknown): number {
  if (!(error instanceof A2AError || error instanceof A2AClientError)) return 0;
  const value = error.headers?.['Retry-After'] ?? '0';
  const ms = Number.isNaN(Number(value)) ? Date.parse(value) - Date.now() : Number(value) * 1000;
  return ms > 0 ? ms : 0;
}

async function sleep(ms: number, signal: AbortSignal | undefined): Promise<void> {
  signal?.throwIfAborted();
  await new Promise<void>((resolve) => {
    const wake = (): void => {
      clear();
      signal?.removeEventListener('abort', wake);
      resolve();
    };
    const clear = startTimer(ms, wake);
    signal?.addEventListener('abort', wake);
  });
  signal?.throwIfAborted();
}
