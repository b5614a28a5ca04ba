import type { RetriedEntry } from './entries.js';
import type { Replay } from './replay.js';
import type { StoredCall } from './stored-calls.js';

// What a further try, of a step or of the whole task, does to the calls that are stored.

/**
 * Forgets these outcomes. The calls among `around` that were logged after one of them keep their
 * values, but the new try may take another path and need not come to them.
 */
export function forget(
  log: Replay,
  names: string[],
  around: Iterable<StoredCall>,
  by: 'operator' | 'step',
): void {
  const forgotten = names.flatMap((name) => log.calls.get(name) ?? []);
  const from = firstOutcomeOf(forgotten);
  for (const call of around) if (call.position > from) call.isOptional = true;
  for (const call of forgotten) {
    if (!call.outcome) continue;
    // A delegation gives the other task's failure as a value, and goes on from it under a new name.
    if (!call.outcome.error && call.kind !== 'race' && call.kind !== 'timer') call.retriedBy = by;
    else clear(log, call);
  }
}

/**
 * What an error that blocked its task came of. A deploy may set the task going with no operator, so a
 * child is only retried as a step would have it. The scopes that the error left have closed.
 */
export function forgetError(log: Replay, names: string[]): void {
  const hasClosed = ({ scope = [] }: StoredCall): boolean =>
    scope.some(
      ([name, part]) => typeof part === 'number' || (part === undefined && names.includes(name)),
    );
  stopRemotes([...log.calls.all()].filter(hasClosed));
  forget(log, names, log.calls.all(), 'step');
}

/** The remote tasks among these calls have been canceled. */
export function stopRemotes(calls: Iterable<StoredCall>): void {
  for (const call of calls) if (call.delegation && !call.delegation.isChild) stopDelegation(call);
}

/** For a replay that looks for undos, which were declared on the path that the task took then. */
export function recallForgotten({ calls }: Replay): void {
  for (const call of calls.all()) {
    if (!call.outcome && call.forgotten)
      Object.assign(call, call.forgotten, { closedAs: undefined });
  }
}

/** What an operator's `accept` or `from` changes. */
export function accept(
  log: Replay,
  { excuses = [], keeps = [], replaces = [], from }: RetriedEntry,
): void {
  const named = (names: string[]): StoredCall[] => names.flatMap((one) => log.calls.get(one) ?? []);
  for (const call of named(excuses)) Object.assign(call, { isOptional: true, dueAfter: undefined });
  for (const call of named(keeps)) call.isTrusted = true;
  const replaced = named(replaces);
  if (from === undefined) putOffStepsAfter(log, replaced);
  excuseAfter(log, replaced);
  if (from !== undefined) log.output.outdate(log.calls.get(from)?.position ?? Infinity);
  for (const call of replaced) {
    if (call.kind === 'step') log.waits.delete(call.name);
    clear(log, call);
    Object.assign(call, { kind: undefined, asks: undefined, asked: undefined });
    Object.assign(call, { isOptional: true, closedAs: 'replaced' });
  }
}

/** These calls are to be made anew, so a replay need not come to what followed from their outcomes. */
export function excuseAfter(log: Replay, calls: StoredCall[]): void {
  const from = firstOutcomeOf(calls);
  for (const call of log.calls.all()) if (call.position > from) call.isOptional = true;
}

/** The task's open waits were closed to others, and its remote tasks canceled, while it stood. */
export function suspendAll(log: Replay): void {
  stopRemotes(log.calls.all());
  for (const call of log.calls.all()) {
    if (!log.waits.has(call.name) || call.kind === 'step') continue;
    call.closedAs = 'suspended';
    if (call.kind === 'question') log.waits.delete(call.name);
  }
}

/** An accept excuses only what its block named. So a step that has been done must still be reached. */
function putOffStepsAfter(log: Replay, replaced: StoredCall[]): void {
  const answered = replaced.filter(({ outcome }) => outcome);
  const from = firstOutcomeOf(answered);
  for (const call of answered) call.hasFollowers = true;
  for (const call of log.calls.all()) {
    const isDone = call.kind === 'step' && call.outcome && !call.outcome.error;
    if (isDone && !call.isOptional && call.position > from && !replaced.includes(call))
      call.dueAfter = answered;
  }
}

function firstOutcomeOf(calls: StoredCall[]): number {
  return calls.reduce(
    (least, { outcome }) => Math.min(least, outcome?.position ?? Infinity),
    Infinity,
  );
}

function clear(log: Replay, call: StoredCall): void {
  const inner = log.calls.inside(call.name);
  if (call.kind === 'race') inner.forEach(stopDelegation);
  // The steps that finished inside a step must still be found under their names.
  call.isOptional = call.kind !== 'step' || inner.size === 0;
  if (call.outcome) call.wait = undefined;
  // A race's old winner would hide what its losers have done since.
  if (call.outcome && call.kind !== 'race')
    call.forgotten = { kind: call.kind, outcome: call.outcome };
  call.outcome = undefined;
  call.tries = 0;
  call.triedAt = log.length;
  log.answers.delete(call.name);
}

/** Of a delegation with no scope it is not known that it was canceled. */
function stopDelegation({ delegation, scope }: StoredCall): void {
  if (delegation && scope && !delegation.isOver) delegation.wasStopped = true;
}
