import { asksOf, differenceIn, shownWith } from '../../log/asks.js';
import type { Asks, ScopePath } from '../../log/entries.js';
import { dueInRun, stepAround } from '../../log/reachable.js';
import type { StoredCall } from '../../log/stored-calls.js';
import type { Call } from './calls.js';
import { differenceMessage, describeCall } from './divergence.js';
import { logKept } from './outcomes.js';
import { checkOf, isReplayBehind, type RunState } from './state.js';
import { excuseWhatMayBeIn, excuseWorkBefore } from './unplaced.js';

// A replay is compared with its log, call by call. `gate.ts` lets nothing new begin until every
// stored call that can be reached has been asked for, and `rest.ts` blocks a task that never gets there.

/** How many unknown calls the message of a block names. */
const UNKNOWN_SHOWN = 3;

/** The names that this run has to ask for. */
export function unreachedAtStart({ log, rules }: RunState): Set<string> | undefined {
  if (rules.purpose === 'undo') return new Set(log.owedUndos.map(({ name }) => name));
  if (log.length === 1) return undefined;
  const due = dueInRun(log).filter(
    // A check enters no step.
    ({ scope }) => rules.purpose === 'work' || stepAround(scope) === undefined,
  );
  return new Set(due.map(({ name }) => name));
}

/** Notes that the skill has asked for this call. False if it is not the one that is stored. */
export function reach(state: RunState, call: Call): boolean {
  const { name, scope } = call;
  const stored = state.log.calls.get(name);
  if (state.rules.purpose === 'check' && !stored?.outcome) excuseWhatMayBeIn(state, call);
  if (!stored) {
    const isEarly = isReplayBehind(state) || scope.step?.unreached?.size;
    if (isEarly && checkOf(state).unknown.length < UNKNOWN_SHOWN) checkOf(state).unknown.push(call);
    return true;
  }
  const difference = differenceOf(state, stored, call);
  if (difference && !isChecked(state, call) && stored.kind !== call.kind) return false;
  if (difference && isChecked(state, call)) {
    const isDelegation = call.asks?.agent && (stored.outcome ?? stored.kind === call.kind);
    differ(state, call, difference, isDelegation ? 'keeps' : 'replaces');
    return false;
  }
  const isUndo = call.is === 'step' && call.undoes !== undefined;
  const hasMoved = stored.isOptional || !isSamePath(stored.scope, scope.path);
  if (hasMoved && mustMatch(state, stored) && !scope.replaysOnly && !isUndo) {
    checkOf(state).reached.push([name, scope.path]);
  }
  scope.step?.unreached?.delete(name);
  state.root.unreached?.delete(name);
  excuseWorkBefore(state, stored);
  logKept(state);
  return true;
}

/**
 * Whether a difference in this call blocks the task. It does not in a race's loser, whose values
 * are not used, or in an undo run, which must reach its undos whatever else has changed.
 */
export function isChecked({ rules }: RunState, { scope }: Call): boolean {
  return rules.purpose !== 'undo' && !scope.isInLoser;
}

/**
 * Records that a call differs from the log. The task blocks once its steps in flight have ended.
 */
export function differ(
  state: RunState,
  call: Call,
  how: string,
  remedy: 'keeps' | 'replaces',
): void {
  const { name } = call;
  const message = differenceMessage(state, state.log.calls.get(name) ?? call, how, remedy);
  checkOf(state).differences.push({ call, message, remedy });
}

function differenceOf(state: RunState, stored: StoredCall, call: Call): string | undefined {
  if (stored.isTrusted || !mustMatch(state, stored)) return undefined;
  const before = stored.asked ? asksOf(shownWith(stored.asked)) : stored.asks;
  const { asks, compare } = call;
  const difference = before && asks && differenceIn(before, asks, compare);
  if (difference) return difference;
  const isDelegated = (one?: Asks): boolean => one?.agent !== undefined;
  const hasChangedKind =
    (stored.kind !== undefined && stored.kind !== call.kind) ||
    (stored.scope !== undefined &&
      stored.asks !== undefined &&
      isDelegated(before) !== isDelegated(asks));
  if (hasChangedKind) {
    return `is stored, and under its name the code now asks for ${describeCall(state, call)}`;
  }
  const winner = stored.outcome?.value as string | undefined;
  if (call.is !== 'race' || winner === undefined || call.keys.includes(winner)) return undefined;
  return `was won by "${winner}", and the code now has only ${call.keys.map((key) => `"${key}"`).join(', ')}`;
}

/**
 * Whether the code must still match this stored call, because something depends on it: a value, an
 * open wait, votes, another task, or work that has begun.
 */
function mustMatch({ log }: RunState, stored: StoredCall): boolean {
  if (stored.closedAs === 'replaced') return false;
  if (stored.outcome ?? stored.delegation ?? log.waits.has(stored.name)) return true;
  return stored.kind !== 'question' && !stored.isOptional;
}

function isSamePath(stored: ScopePath | undefined, path: ScopePath): boolean {
  return (
    stored?.length === path.length &&
    stored.every(([name, part], depth) => path[depth]?.[0] === name && path[depth][1] === part)
  );
}
