import { isUnplacedWork } from '../../log/old-formats.js';
import type { StoredCall } from '../../log/stored-calls.js';
import type { Call } from './calls.js';
import type { RunState } from './state.js';

// How a replay is checked against stored calls that have no scope, and so may lie inside any step.
//
// Say the log has a finished "pay", and the skill asks for "settle", which is not stored. That is
// either an unfinished step around "pay", or "pay" under a new name. Only entering it can tell, so
// it is entered tentatively. A step that holds "pay" asks for it. One that does the work itself reads
// its idempotency key first, and is stopped there. The task then blocks, as for any renamed step.

/** Whether the step has to be entered, since all that the replay has yet to reach may lie inside it. */
export function mayHoldUnplaced(state: RunState, call: Call): boolean {
  const { log, root } = state;
  if (!canHoldCalls(state, call)) return false;
  for (const name of root.unreached ?? []) if (log.calls.get(name)?.scope) return false;
  if (call.scope.step || !isTentative(state, call)) return true;
  // If a tentative step has already finished without reaching those calls, the code has changed.
  return ![...log.calls.all()].some(
    ({ kind, scope, outcome }) => kind === 'step' && scope && outcome,
  );
}

/** Whether the step is not stored, and so may be finished work under a new name. */
export function isTentative({ log, root }: RunState, call: Call): boolean {
  if (!root.unreached?.size || log.calls.get(call.name)) return false;
  for (const name of root.unreached) {
    const stored = log.calls.get(name);
    if (stored && isUnplacedWork(stored)) return true;
  }
  return false;
}

/**
 * The replay has reached a finished step or a decided race that has no scope. The unscoped work
 * that was logged before its outcome may lie inside it, where no replay goes, so that work is no
 * longer required.
 */
export function excuseWorkBefore({ log, root }: RunState, reached: StoredCall): void {
  const { kind, scope, outcome } = reached;
  if (scope || !outcome || (kind !== 'step' && kind !== 'race')) return;
  for (const name of root.unreached ?? []) {
    const stored = log.calls.get(name);
    if (!stored) continue;
    if (stored.position > outcome.position) return;
    // A step with an undo is never inside another step.
    const mayBeInside = kind === 'race' || !log.undos.has(name);
    if (mayBeInside && isUnplacedWork(stored)) root.unreached?.delete(name);
  }
}

/** A check enters no step. So once it meets an unfinished one, it requires nothing that may lie there. */
export function excuseWhatMayBeIn(state: RunState, call: Call): void {
  const { log, root } = state;
  if (!canHoldCalls(state, call)) return;
  for (const name of root.unreached ?? []) {
    const stored = log.calls.get(name);
    if (stored && !stored.scope && !log.undos.has(name)) root.unreached?.delete(name);
  }
}

/** A step with an undo is stored before it begins, so one that is not stored has never begun. */
function canHoldCalls({ log }: RunState, call: Call): boolean {
  if (call.is !== 'step' || call.forbidsCalls || call.isPassive || call.doesOwnWork) return false;
  return !call.hasUndo || log.calls.get(call.name) !== undefined;
}
