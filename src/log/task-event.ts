import type { TaskEvent } from '../api/task-event.js';
import { openingOf, statusOf, type LogEntry } from './entries.js';
import { labelsIn } from './labels.js';

/** What a listener is told of a task, from its log up to the change that paused, blocked or ended it. */
export function eventFieldsOf(
  log: readonly LogEntry[],
): Pick<TaskEvent, 'blocked' | 'caller' | 'labels'> {
  const latest = log.findLast(statusOf);
  const fields = { caller: openingOf(log).caller, labels: Object.fromEntries(labelsIn(log)) };
  if (latest?.kind !== 'blocked') return fields;
  const { code, message, status } = latest;
  return { ...fields, blocked: { code, message, since: status.timestamp as string } };
}
