import { isUnavailable, unavailable } from './unavailable.js';

/**
 * Wraps an error of the app's code so that callers are shown nothing of it, even if it has a status
 * of its own, as a remote agent's 401 does. Its stack is kept for the log.
 */
export function masked(error: unknown): Error {
  if (isUnavailable(error))
    return unavailable('The agent is unavailable. Try again shortly.', error);
  const stack = String((error as Error | undefined)?.stack ?? error);
  return Object.assign(new Error('The agent failed.'), { stack });
}
