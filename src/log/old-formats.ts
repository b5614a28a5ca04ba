import type { EndedEntry, LogEntry } from './entries.js';
import { SIDE_BRANCH, type StoredCall } from './stored-calls.js';

// The one place that knows how formats 1 and 2 differ from today's. Their calls have no scope, which
// the rest of the code takes to mean that it is not known.

const PASSED_UP = /^(.*):question:(\d+)$/s;
const REMINDER = /^(.*):@until:/s;

/** The steps that the module makes by itself, for models and approvals. Today's code may skip some. */
const MODULES_STEP =
  /(^|\/)((model|tool|rule)[:@#]|reply\b|(experimental_)?(on[A-Z]|repairToolCall))|:notify:|:card$/;

/** Whether the call has no scope, and is work of the skill's that has finished and must not be repeated. */
export function isUnplacedWork({ name, kind = '', scope, outcome }: StoredCall): boolean {
  if (scope || !outcome || outcome.error) return false;
  return ['step', 'child', 'remote'].includes(kind) && !MODULES_STEP.test(name);
}

/** A log as it would be written today. */
export function inTodaysFormat(log: readonly LogEntry[]): readonly LogEntry[] {
  return log.some(isOld)
    ? log.flatMap((entry, at) => (isOld(entry) ? mapped(log, at) : entry))
    : log;
}

function isOld(entry: LogEntry): boolean {
  if (entry.kind === 'retried') return !entry.forget;
  if (entry.kind === 'ended') return Boolean(entry.error) && !entry.forget;
  if (entry.kind === 'waiting') return !entry.scope && REMINDER.test(entry.wait.name);
  return entry.kind === 'delegated' && !entry.scope;
}

function mapped(log: readonly LogEntry[], at: number): LogEntry[] {
  const entry = log[at] as LogEntry;
  switch (entry.kind) {
    case 'retried':
      return [{ ...entry, forget: everyFailure(log.slice(0, at)) }];
    case 'ended':
      return [{ ...entry, forget: failuresBehind(entry, log.slice(0, at)) }];
    case 'waiting':
      return [{ ...entry, scope: [[REMINDER.exec(entry.wait.name)?.[1] as string, SIDE_BRANCH]] }];
    default:
      return [entry, ...unloggedRaces(log, (entry as { name: string }).name)];
  }
}

/** Format 1's retry forgot each failed step, and an expiry that nothing had followed. */
function everyFailure(before: LogEntry[]): string[] {
  const last = before.findLast(({ kind }) => ['step', 'suspended', 'expired'].includes(kind));
  return before.flatMap((entry) =>
    (entry.kind === 'step' && entry.error) || (entry.kind === 'expired' && entry === last)
      ? [entry.name]
      : [],
  );
}

/** Format 1 did not list what had failed a task: that has the task's own error, or came last. */
function failuresBehind({ error }: EndedEntry, before: LogEntry[]): string[] {
  const last = before.findLast(({ kind }) => ['step', 'suspended', 'delegated'].includes(kind));
  return before.flatMap((entry) => {
    if (entry.kind === 'expired') {
      const isThrown = error?.name === 'SuspensionExpiredError';
      return isThrown && error.message.includes(`"${entry.name}"`) ? [entry.name] : [];
    }
    if (entry.kind !== 'step' || !entry.error) return [];
    return entry === last || entry.error.message === error?.message ? [entry.name] : [];
  });
}

/** Format 1 passed a remote agent's question up with no race around it, so each answer has won one. */
function unloggedRaces(log: readonly LogEntry[], delegation: string): LogEntry[] {
  const waits = new Set(log.map((entry) => entry.kind === 'waiting' && entry.wait.name));
  return log.flatMap((entry) => {
    const [, name, count] = (entry.kind === 'answered' && PASSED_UP.exec(entry.name)) || [];
    if (name !== delegation || waits.has(`${name}:moved:${count}`)) return [];
    return { kind: 'raced', name: `${name}:asking:${count}`, key: 'answer' };
  });
}
