import type { RetriedEntry } from './entries.js';
import type { Replay } from './replay.js';
import type { StoredCall } from './stored-calls.js';

// How a retry, of a step or of the whole task, changes the stored calls.

/**
 * Forgets the outcomes of the named calls, so that the next try makes those calls again.
 *
 * The calls in `around` that were logged after a forgotten outcome keep their values, but become
 * optional: the next try may take another path, and never reach them.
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
    // A delegation whose task failed has a value, and no error. That value stays, and `retriedBy`
    // makes the delegation try again under a new name. See `engine/delegation/delegation.ts`.
    if (!call.outcome.error && call.kind !== 'race' && call.kind !== 'timer') call.retriedBy = by;
    else clear(log, call);
  }
}

/**
 * Forgets the calls behind an error that blocked the task (`onError: 'block'`).
 *
 * A deploy may unblock the task with no operator involved, so a failed child is retried by the
 * rules of a step's retry. The error has also closed the rounds and the failed steps that it passed
 * through, which canceled the remote tasks inside them.
 */
export function forgetError(log: Replay, names: string[]): void {
  const hasClosed = ({ scope = [] }: StoredCall): boolean =>
    scope.some(
      ([name, part]) => typeof part === 'number' || (part === undefined && names.includes(name)),
    );
  stopRemotes([...log.calls.all()].filter(hasClosed));
  forget(log, names, log.calls.all(), 'step');
}

/** Notes that the remote tasks of these calls have been canceled. */
export function stopRemotes(calls: Iterable<StoredCall>): void {
  for (const call of calls) if (call.delegation && !call.delegation.isChild) stopDelegation(call);
}

/**
 * Puts back the outcomes that a retry forgot. The replay of an undo run needs them, since an undo
 * may have been declared on the path that the skill took before the retry.
 */
export function recallForgotten({ calls }: Replay): void {
  for (const call of calls.all()) {
    if (!call.outcome && call.forgotten)
      Object.assign(call, call.forgotten, { closedAs: undefined });
  }
}

/** Applies an operator's retry with `accept` or `from` to the stored calls. */
export function accept(
  log: Replay,
  { excuses = [], keeps = [], replaces = [], from }: RetriedEntry,
): void {
  const named = (names: string[]): StoredCall[] => names.flatMap((one) => log.calls.get(one) ?? []);
  for (const call of named(excuses)) Object.assign(call, { isOptional: true, dueAfter: undefined });
  for (const call of named(keeps)) call.isTrusted = true;
  const replaced = named(replaces);
  if (from === undefined) deferStepsAfter(log, replaced);
  excuseAfter(log, replaced);
  if (from !== undefined) log.output.outdate(log.calls.get(from)?.position ?? Infinity);
  for (const call of replaced) {
    if (call.kind === 'step') log.waits.delete(call.name);
    clear(log, call);
    Object.assign(call, { kind: undefined, asks: undefined, asked: undefined });
    Object.assign(call, { isOptional: true, closedAs: 'replaced' });
  }
}

/**
 * These calls will be made anew, so the calls that were logged after their outcomes become
 * optional.
 */
export function excuseAfter(log: Replay, calls: StoredCall[]): void {
  const from = firstOutcomeOf(calls);
  for (const call of log.calls.all()) if (call.position > from) call.isOptional = true;
}

/**
 * Marks the task's open waits as suspended and its remote tasks as canceled, which is what happened
 * to them when the task or its parent failed.
 */
export function suspendAll(log: Replay): void {
  stopRemotes(log.calls.all());
  for (const call of log.calls.all()) {
    if (!log.waits.has(call.name) || call.kind === 'step') continue;
    call.closedAs = 'suspended';
    if (call.kind === 'question') log.waits.delete(call.name);
  }
}

/**
 * A step that succeeded after a replaced call is optional only until that call has an outcome
 * again. An `accept` excuses just the calls that its block named. If the step has been renamed too,
 * the task must block again, and not do the step's work twice.
 */
function deferStepsAfter(log: Replay, replaced: StoredCall[]): void {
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
  // A step that holds other calls stays required, so that those are found again under their names.
  call.isOptional = call.kind !== 'step' || inner.size === 0;
  if (call.outcome) call.wait = undefined;
  // A race's outcome is not kept for undo runs, where the old winner would hide what the losers
  // have done since the retry.
  if (call.outcome && call.kind !== 'race')
    call.forgotten = { kind: call.kind, outcome: call.outcome };
  call.outcome = undefined;
  call.tries = 0;
  call.triedAt = log.length;
  log.answers.delete(call.name);
}

/**
 * Closing a scope cancels only the delegations that are known to lie in it, so one with no stored
 * scope may still be running.
 */
function stopDelegation({ delegation, scope }: StoredCall): void {
  if (delegation && scope && !delegation.isOver) delegation.wasStopped = true;
}
