import { isForCaller, toStoredError } from '../../lib/stored-error.js';
import type { LogEntry } from '../../log/entries.js';
import { dueInStep } from '../../log/reachable.js';
import { withCauses } from '../../log/retry.js';
import type { StepCall } from './calls.js';
import { fail, handOver } from './closing.js';
import { latestWrite, log, logWithinLimit, nextWrite, outputTooLarge } from './journal.js';
import type { Failure, Settled, StepResult } from './inputs-and-commands.js';
import { outcomesToForget } from './outcomes.js';
import { route } from './route.js';
import { Try } from './scope.js';
import { abort, closeScope, freeNames, refuse } from './close-scope.js';
import { checkOf, isOver, type RunState } from './state.js';
import { bookTurn } from './resources.js';
import { isTentative } from './unplaced.js';

// A step goes from try to back-off to try, until one gives it an outcome. An undo is a step too.

export function beginTry(state: RunState, call: StepCall): void {
  const { name } = call;
  const scope = new Try(call, (state.log.calls.get(name)?.tries ?? 0) + 1);
  scope.isTentative = isTentative(state, call);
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
  // The `owed` entry and the count of earlier tries must be committed before the step runs. After a
  // crash the undo would otherwise be forgotten, or the step be tried too often.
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

/**
 * Times out the tries that are past their deadlines. A deadline that an earlier run stored is
 * ignored until the replay has caught up, since a post that came before it must be logged first.
 */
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
  // As in `noteThrow`: an error during a shutdown may only mean that something which the step uses
  // is stopping too.
  if (failure && state.isDraining && !isForCaller(failure.error) && !isOver(state)) {
    if (!call.scope.closedBy && !scope.hasTimedOut) handOver(state, 'shutdown', state.tries);
  }
  scope.isSettled = true;
  if (!isRunning) state.tries.delete(scope);
  state.activeAt = state.now;
  if (call.scope.closedBy || isOver(state)) {
    if (result) keepResultOfStopped(state, scope, result);
    refuse(state, call);
  } else if (settled.isTurnedBack) {
    call.doesOwnWork = true;
    closeTry(state, scope, 'suspended');
    freeNames(state, scope);
    route(state, call);
  } else if (!scope.hasTimedOut && isTryBehind(state, scope)) {
    checkOf(state).tries.set(scope, settled);
  } else {
    endTry(state, settled);
  }
  if (!isOver(state)) bookTurn(state);
}

/**
 * Ends the tries whose results were held back, once their slower branches have reached their stored
 * calls.
 */
export function endCaughtUpTries(state: RunState): void {
  for (const [scope, settled] of state.check?.tries ?? []) {
    if (scope.unreached?.size && !scope.closedBy) continue;
    state.check?.tries.delete(scope);
    if (settled && !scope.closedBy) endTry(state, settled);
  }
}

/**
 * Starts a try, or puts that off until a write has committed. There are two reasons to wait.
 *
 * - The lease is uncertain, as after a freeze, and another replica may have finished this step.
 * - A cancel of a child is not committed yet. The step may be the fallback for that child, such as
 *   another way to pay, and both must not go ahead.
 */
function start(state: RunState, scope: Try): void {
  const { committed, lastCancelingWrite } = state.journal;
  if (!state.isLeaseCertain || committed < lastCancelingWrite) return startAfterWrite(state, scope);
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

/**
 * Whether a try that has ended still has stored calls to reach. The calls of earlier, failed tries
 * do not count, since this try may have taken a shorter path.
 */
function isTryBehind({ log: { calls } }: RunState, { call, unreached }: Try): boolean {
  const { triedAt = 0 } = calls.get(call.name) ?? {};
  for (const name of unreached ?? []) {
    if ((calls.get(name)?.position ?? 0) < triedAt) unreached?.delete(name);
  }
  return Boolean(unreached?.size);
}

function endTry(state: RunState, { scope, result, failure }: Settled): void {
  const { call } = scope;
  const causes = failure ? innerCauses(state, scope, failure) : [];
  // The try threw after a timer won its `Promise.race`. The slow call is aborted, or the next try
  // would wait for that very call.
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

/**
 * The failures inside a try that the next try must forget. Call it before the try's calls are
 * stopped.
 */
function innerCauses(state: RunState, scope: Try, { causes }: Failure): string[] {
  const { calls } = state.log;
  const inside = calls.inside(scope.call.name);
  if (inside.size === 0) return [];
  return withCauses(state.log, outcomesToForget(state, scope, causes)).filter((name) => {
    const stored = calls.get(name);
    return stored && inside.has(stored);
  });
}

/** Stops the branches that a try leaves behind, since no replay enters a finished step. */
function closeTry(state: RunState, scope: Try, how: 'suspended' | 'abandoned'): void {
  // A step that succeeded without calling `run` is left open, so that a stream which it returned
  // can go on.
  const isPlain = !scope.names && scope.calls.size === 0 && !scope.unreached && how === 'abandoned';
  if (isPlain) return;
  closeScope(state, scope, how);
  for (const { name } of state.log.calls.inside(scope.call.name))
    state.root.unreached?.delete(name);
}

/**
 * Logs a step's result. One that is past `limits.outputBytes` is logged as a failure, with no
 * further try.
 */
function logResult(state: RunState, scope: Try, result: StepResult = {}): void {
  const entries = [entryOf(scope, result)];
  if (scope.call.undoes !== undefined) return log(state, { entries });
  if (logWithinLimit(state, { entries })) return;
  const error = toStoredError(outputTooLarge(state.rules.outputBytes));
  if (!scope.call.forbidsCalls) return log(state, { entries: [entryOf(scope, { error })] });
  // A transaction has committed by now. Logged as a failure, it would be repeated by a retry and
  // never undone. So its result is logged, and the task fails.
  log(state, { entries });
  if (!isOver(state)) fail(state, { error, causes: [] });
}

/**
 * Stores the result of a try that ended after its scope had closed. Nobody awaits it now, but the
 * work was done, and an undo or a later try needs to know.
 */
function keepResultOfStopped(state: RunState, scope: Try, result: StepResult): void {
  const { name, hasUndo } = scope.call;
  // If a call inside the step was refused, the result may come from a `catch`, and is not the real
  // one. Only an undo has a use for it.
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
