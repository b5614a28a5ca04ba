import type { AbortCause } from '../../api/skill-errors.js';
import type { LogEntry } from '../../log/entries.js';
import { unusedAnswer } from '../../log/questions.js';
import { isWithin, type DelegatedTask, type StoredCall } from '../../log/stored-calls.js';
import type { Effect } from '../run-store.js';
import type { Call } from './calls.js';
import { latestWrite, log, withStatus } from './journal.js';
import { finish } from './outcomes.js';
import { stopListening } from './route.js';
import type { Scope } from './scope.js';
import type { Closure, RunState } from './state.js';

// Closing a scope calls off all that was opened inside it. A scope that is over for good is
// `abandoned`: a lost branch, or a step or a round that has its result. A failed try is only
// `suspended`, since another try may follow.

/** Nothing more starts in the scope, and what the log has open inside it is called off. */
export function closeScope(state: RunState, scope: Scope, how: Closure): void {
  stopCalls(state, scope);
  const [name] = scope.path.at(-1) ?? [''];
  for (const stored of state.log.calls.inside(name)) {
    if (isWithin(stored, scope.path)) withdraw(state, stored, how);
  }
}

/** Calls off a stored call's wait, and the task that it has made. */
export function withdraw(state: RunState, stored: StoredCall, how: Closure): void {
  const { name, wait, delegation } = stored;
  const entries: LogEntry[] = [];
  const effects: Effect[] = delegation && !delegation.isOver ? stopOf(delegation, how) : [];
  if (wait && state.log.waits.has(name)) {
    const suspended = how === 'suspended' || undefined;
    entries.push(withStatus(state, { kind: 'withdrawn', name, suspended }));
    effects.push(...(state.rules.kinds[wait.kind]?.onWithdrawn?.(wait, how) ?? []));
  }
  log(state, { entries, effects });
  if (effects.length > 0) state.journal.lastCancelingWrite = latestWrite(state);
  if (how === 'suspended') return;
  const reason = 'the question was withdrawn';
  log(state, { entries: unusedAnswer(state.log, state.rules.task, name, reason) });
}

export function abandonBranch(state: RunState, branch: Scope): void {
  closeScope(state, branch, 'abandoned');
  abort(state, branch, 'canceled');
}

/** Aborts the signals of the steps in a scope. */
export function abort(state: RunState, scope: Scope, cause: AbortCause): void {
  if (scope.aborted) return;
  scope.aborted = { at: state.now, cause };
  state.commands.push({ do: 'abort', scope });
}

/**
 * Stops all the calls in a scope, so that none gets an outcome. A step that is running is refused
 * only once its function has ended.
 */
export function stopCalls(state: RunState, scope: Scope): void {
  scope.isClosed = true;
  for (const call of scope.calls) {
    finish(call);
    stopListening(state, call);
    state.held.delete(call);
    if (call.is === 'race') state.races.delete(call);
    const running = call.is === 'step' ? call.latestTry : undefined;
    if (running?.startsAfter !== undefined) state.tries.delete(running);
    if (!running || !state.tries.has(running)) refuse(state, call, call.is !== 'wait');
  }
}

/**
 * Handles a call that can have no outcome, because its scope has closed.
 *
 * Inside a running step the call throws, or that step would never end. Elsewhere it never settles,
 * so that no `catch` runs. The exception is an aborted run, whose calls throw if they `mayThrow`.
 */
export function refuse(state: RunState, call: Call, mayThrow = true): void {
  const { step, closedBy } = call.scope;
  const cause = state.root.aborted?.cause;
  if (step?.closedBy && state.tries.has(step)) {
    step.wasCutOff = true;
    state.commands.push({ do: 'refuse', call, cause: cause ?? 'canceled' });
  } else if (cause && mayThrow && closedBy === state.root) {
    state.commands.push({ do: 'refuse', call, cause });
  }
}

/** Lets the next try, or the next round, take the names that this one took. */
export function freeNames(state: RunState, scope: Scope): void {
  for (const name of scope.names ?? []) state.names.delete(name);
  scope.names = undefined;
}

function stopOf({ name, taskId: id, isChild }: DelegatedTask, how: Closure): Effect[] {
  if (!isChild) return [{ type: 'cancelRemote', delegation: name }];
  return [{ type: how === 'abandoned' ? 'cancelChild' : 'suspendChild', id }];
}
