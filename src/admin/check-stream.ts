import type { CheckOptions, CheckProgress, CheckResult } from '../api/repair.js';
import type { SseSource } from '../http/sse.js';
import { deferred } from '../lib/deferred.js';
import { describeError } from './admin-error.filter.js';

/**
 * Streams a deploy check as `progress` events and then one `result`. A slow reader gets only the
 * latest progress.
 */
export function checkStream(
  run: (onProgress: CheckOptions['onProgress']) => Promise<CheckResult>,
): SseSource {
  let next = deferred<CheckProgress>();
  let isOver = false;
  const result = run((progress) => {
    next.resolve(progress);
    next = deferred();
  });
  result.catch(() => {});
  return {
    async next() {
      if (isOver) return undefined;
      const data = await Promise.race([result, next.promise]);
      isOver = !('total' in data);
      return [`event: ${isOver ? 'result' : 'progress'}\ndata: ${JSON.stringify(data)}\n\n`];
    },
    failure: (error) => (isOver ? {} : describeError(error).body),
    close: () => void (isOver = true),
  };
}
