import { A2AClientError } from '../client-error.js';
import type { Settings } from '../settings.js';
import { awaitsCredentials, hasReason, isTransient, statusOf, withRetries } from './retry.js';

/** Node's and gRPC's words for a connection that was never made. */
const NOT_CONNECTED =
  /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|Connect Timeout|No connection established|Name resolution failed/;

/**
 * Tries a send again, for an agent that may not spot a repeated `messageId`. If the reply is lost, such
 * an agent would do the work twice. So the send is repeated only if it is known not to have been taken.
 */
export function withSafeRetries<T>(
  settings: Settings,
  signal: AbortSignal | undefined,
  send: () => Promise<T>,
): Promise<T> {
  return withRetries(settings, signal, send, wasNotTaken).catch((error: unknown) => {
    if (isTransient(error) && !wasNotTaken(error)) {
      (error as Error).message +=
        ' The agent may have taken the message, so a repeat could do the work twice.';
    }
    throw error;
  });
}

function wasNotTaken(error: unknown): boolean {
  if (!isTransient(error)) return false;
  if (awaitsCredentials(error) || hasReason(error, 'TOO_MANY_REQUESTS')) return true;
  if (error instanceof A2AClientError && error.code === 'TOKEN_ERROR') return true;
  if (error instanceof A2AClientError && error.code === 'NETWORK_ERROR')
    return NOT_CONNECTED.test(error.message);
  return [408, 429, 503].includes(statusOf(error) ?? 0);
}
