import type { LogEntry } from './entries.js';
import { statusNow } from './status.js';

/** The entry that sets a failed or a blocked task going again. `accepts` excuses what blocked it. */
export function retryEntry(log: readonly LogEntry[], _accepts = false): LogEntry {
  const end = log.findLast((entry) => entry.kind === 'ended');
  const forget = new Set(end?.forget ?? guessCauses(log));
  // A set visits what is added while it is being iterated, so this follows causes to any depth.
  const failed = new Map(
    log.flatMap((entry) => (entry.kind === 'step' ? [[entry.name, entry] as const] : [])),
  );
  for (const name of forget) for (const cause of failed.get(name)?.causes ?? []) forget.add(cause);
  return { kind: 'retried', status: statusNow('TASK_STATE_WORKING'), forget: [...forget] };
}

/**
 * What ended a task that release 1 failed, which did not record it: the failures that say what the
 * task's own error says, and a failed step that no other step or question followed.
 */
function guessCauses(log: readonly LogEntry[]): string[] {
  const thrown = log.findLast((entry) => entry.kind === 'ended')?.error;
  const last = log.findLast(({ kind }) => ['step', 'suspended', 'delegated'].includes(kind));
  return log.flatMap((entry) => {
    if (entry.kind === 'expired') {
      const isThrown = thrown?.name === 'SuspensionExpiredError';
      return isThrown && thrown.message.includes(`"${entry.name}"`) ? [entry.name] : [];
    }
    if (entry.kind !== 'step' || !entry.error) return [];
    return entry === last || entry.error.message === thrown?.message ? [entry.name] : [];
  });
}
