import { isForCaller, toStoredError } from '../../lib/stored-error.js';
import type { LogEntry } from '../../log/entries.js';
import { dueInStep } from '../../log/reachable.js';
import { withCauses } from '../../log/retry.js';
import { Try, type StepCall } from './calls.js';
import { fail, handOver } from './closing.js';
import { latestWrite, log, logWithinLimit, nextWrite, outputTooLarge } from './journal.js';
import type { Failure, Settled, StepResult } from './messages.js';
import { setbacksOf } from './outcomes.js';
import { route } from './route.js';
import { abort, closeScope, freeNames, refuse } from './scopes.js';
import { checkOf, isOver, type RunState } from './state.js';
import { bookTurn } from './resources.js';

// A step goes from try to back-off to try, until one gives it an outcome. An undo is a step too.

export function beginTry(state: RunState, call: StepCall): void {
  const { name } = call;
  const scope = new Try(call, (state.log.calls.get(name)?.tries ?? 0) + 1);
  call.latestTry = scope;
  state.tries.add(scope);
  if (state.log.calls.inside(name).size > 0) {
    scope.unreached = new Set(dueInStep(state.log, name).map((inner) => inner.name));
    checkOf(state).tries.set(scope, undefined);
  }
  const isOwedNow = call.hasUndo && state.log.undos.get(name)?.state !== 'owed';
  if (isOwedNow) {
    log(state, { entries: [{ kind: 'owed', name, scope: call.scope.path }], undo: 'owed' });
  }
  // The debt, and the count of the tries so far, must be committed before the step can have its effect.
  if (isOwedNow || scope.number > 1) startAfterWrite(state, scope);
  else start(state, scope);
}

/** Starts the tries that have been waiting for a commit. */
export function startCommitted(state: RunState): void {
  const { committed } = state.journal;
  if (state.nextStart > committed) return;
  state.nextStart = Infinity;
  for (const scope of state.tries) {
    const { startsAfter } = scope;
    if (startsAfter === undefined) continue;
    if (startsAfter <= committed) start(state, scope);
    else state.nextStart = Math.min(state.nextStart, startsAfter);
  }
}

/** While a replay catches up, what came before a stored deadline may yet be logged first. */
export function timeOutTries(state: RunState): void {
  if (state.now < state.nextDeadline) return;
  state.nextDeadline = Infinity;
  for (const scope of state.tries) {
    if (scope.closedBy && scope.abortedAt !== undefined) continue;
    const deadline = state.phase === 'replaying' ? scope.deadlineHere : scope.deadline;
    if (state.now < deadline) {
      state.nextDeadline = Math.min(state.nextDeadline, deadline);
      continue;
    }
    scope.hasTimedOut = true;
    state.commands.push({ do: 'timeOut', scope });
    abort(state, scope, 'timeout');
    closeTry(state, scope, 'suspended');
  }
}

export function settle(state: RunState, settled: Settled): void {
  const { scope, result, failure, isRunning } = settled;
  const { call } = scope;
  // Nest lets providers close what a skill uses before we may drain.
  if (failure && state.isDraining && !isForCaller(failure.error) && !isOver(state)) {
    if (!call.scope.closedBy && !scope.hasTimedOut) handOver(state, 'shutdown', state.tries);
  }
  scope.isSettled = true;
  if (!isRunning) state.tries.delete(scope);
  state.activeAt = state.now;
  if (call.scope.closedBy || isOver(state)) {
    if (result) keepResultOfStopped(state, scope, result);
    refuse(state, call);
  } else if (!scope.hasTimedOut && isShortInside(state, scope)) {
    checkOf(state).tries.set(scope, settled);
  } else {
    endTry(state, settled);
  }
  if (!isOver(state)) bookTurn(state);
}

/** Ends the tries that had returned before a slower branch of theirs had asked for its stored calls. */
export function endCaughtUpTries(state: RunState): void {
  for (const [scope, settled] of state.check?.tries ?? []) {
    if (scope.unreached?.size && !scope.closedBy) continue;
    state.check?.tries.delete(scope);
    if (settled && !scope.closedBy) endTry(state, settled);
  }
}

/**
 * A replica that was frozen must not start a step that its successor may have finished. Nor may a step
 * pay another way while the child that it replaces can still go on.
 */
function start(state: RunState, scope: Try): void {
  const { committed, callsOff } = state.journal;
  if (!state.isLeaseCertain || committed < callsOff) return startAfterWrite(state, scope);
  const { name, timeoutMs } = scope.call;
  scope.startsAfter = undefined;
  if (timeoutMs !== undefined) {
    const stored = state.log.calls.get(name)?.deadline;
    scope.deadlineHere = state.now + timeoutMs;
    scope.deadline = stored ? Date.parse(stored) : scope.deadlineHere;
    state.nextDeadline = Math.min(state.nextDeadline, scope.deadline);
  }
  state.commands.push({ do: 'perform', scope });
}

function startAfterWrite(state: RunState, scope: Try): void {
  nextWrite(state);
  scope.startsAfter = latestWrite(state);
  state.nextStart = Math.min(state.nextStart, scope.startsAfter);
  bookTurn(state);
}

/** A try may end sooner than an earlier one did, but not sooner than it did itself before a replay. */
function isShortInside({ log: { calls } }: RunState, { call, unreached }: Try): boolean {
  const { triedAt = 0 } = calls.get(call.name) ?? {};
  for (const name of unreached ?? []) {
    if ((calls.get(name)?.position ?? 0) < triedAt) unreached?.delete(name);
  }
  return Boolean(unreached?.size);
}

function endTry(state: RunState, { scope, result, failure }: Settled): void {
  const { call } = scope;
  const causes = failure ? innerCauses(state, scope, failure) : [];
  // Or the next try would wait for the very call that took too long.
  if (failure && scope.timeOut !== undefined) abort(state, scope, 'timeout');
  closeTry(state, scope, failure ? 'suspended' : 'abandoned');
  if (failure?.retryInMs !== undefined) {
    const { name, asks, undoes } = call;
    const until = new Date(Math.ceil(state.now + failure.retryInMs)).toISOString();
    const [tries, error, forget] = [scope.number, failure.error, causes];
    const origin = undoes === undefined ? { scope: call.scope.path, asks } : {};
    log(state, { entries: [{ kind: 'tried', name, tries, error, forget, until, ...origin }] });
    freeNames(state, scope);
  } else if (failure) {
    const { error } = failure;
    log(state, { entries: [entryOf(scope, causes.length > 0 ? { error, causes } : { error })] });
  } else {
    logResult(state, scope, result);
  }
  if (!isOver(state)) route(state, call);
}

/** The inner failures that another try must forget. They are worked out before its calls are stopped. */
function innerCauses(state: RunState, scope: Try, { causes }: Failure): string[] {
  const { calls } = state.log;
  const inside = calls.inside(scope.call.name);
  if (inside.size === 0) return [];
  return withCauses(state.log, setbacksOf(state, scope, causes)).filter((name) => {
    const stored = calls.get(name);
    return stored && inside.has(stored);
  });
}

/** No replay goes inside a stored step, so the branches that a try leaves behind are stopped. */
function closeTry(state: RunState, scope: Try, how: 'suspended' | 'abandoned'): void {
  // What a step that made no call goes on to do, such as a stream that it returned, is not cut off.
  const isPlain = !scope.names && scope.calls.size === 0 && !scope.unreached && how === 'abandoned';
  if (isPlain) return;
  closeScope(state, scope, how);
  for (const { name } of state.log.calls.inside(scope.call.name))
    state.root.unreached?.delete(name);
}

/** A result that is past the limit is a failure, but no reason to repeat the work. */
function logResult(state: RunState, scope: Try, result: StepResult = {}): void {
  const entries = [entryOf(scope, result)];
  if (scope.call.undoes !== undefined) return log(state, { entries });
  if (logWithinLimit(state, { entries })) return;
  const error = toStoredError(outputTooLarge(state.rules.outputBytes));
  if (!scope.call.isSealed) return log(state, { entries: [entryOf(scope, { error })] });
  // A transaction has committed by now. As a failure it would be repeated, and never undone.
  log(state, { entries });
  if (!isOver(state)) fail(state, { error, causes: [] });
}

/** The work was done, so it is stored for an undo or a later try, though nobody waits for it now. */
function keepResultOfStopped(state: RunState, scope: Try, result: StepResult): void {
  const { name, hasUndo } = scope.call;
  // What a step returns after catching its own cut-off is of use only to its undo.
  if ((scope.wasCutOff && !hasUndo) || state.log.calls.get(name)?.outcome) return;
  const isOvertaken =
    state.log.waits.has(name) || [...state.tries].some((other) => other.call.name === name);
  if (!isOvertaken) logResult(state, scope, result);
}

function entryOf({ call, number: tries }: Try, fields: StepResult | Partial<Failure>): LogEntry {
  const { name, asks, undoes } = call;
  if (undoes !== undefined) {
    return {
      kind: 'undone',
      name: undoes,
      tries,
      ...('error' in fields && { error: fields.error }),
    };
  }
  return { kind: 'step', name, scope: call.scope.path, asks, tries, ...fields };
}
