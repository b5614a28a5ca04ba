import { ABORT_GRACE_MS } from './closing.js';
import type { Scope } from './scope.js';
import type { RunState } from './state.js';

// What a run has under way that is not in the log, and that an unload would lose.

/**
 * With `work` in flight, the run keeps its slot and shows no question. With something `passive`, it
 * gives up its slot and only stays loaded.
 */
interface InFlight {
  is: 'work' | 'passive';
  /** When this stops counting as in flight, if nothing else happens first. */
  until: number;
}

const WORK: InFlight = { is: 'work', until: Infinity };
const PASSIVE: InFlight = { is: 'passive', until: Infinity };

export function inFlight(state: RunState): InFlight | undefined {
  let found: InFlight | undefined;
  for (const scope of state.tries) {
    const { abortedAt, call } = scope;
    if (scope.hasTimedOut && !scope.isSettled) return WORK;
    if (abortedAt !== undefined) {
      // An aborted step is waited for only if it has an undo, which needs its result, or is an
      // undo.
      const until = abortedAt + ABORT_GRACE_MS;
      const isAwaited = (call.hasUndo || call.undoes) && state.now < until;
      if (isAwaited && until < (found?.until ?? Infinity)) found = { is: 'passive', until };
    } else if (call.isPassive) found ??= PASSIVE;
    else if (!waitsInside(scope)) return WORK;
  }
  if (busyBranch(state, true)) found ??= PASSIVE;
  return streamOf(state) ?? found;
}

/**
 * Whether an undecided race has a branch with no open call. Such a branch is awaiting something
 * other than `run`, such as a plain promise. `inStep` chooses the races inside steps, or those
 * outside.
 */
export function busyBranch({ races }: RunState, inStep: boolean): boolean {
  for (const race of races) {
    if (Boolean(race.scope.step) !== inStep) continue;
    for (const branch of race.branches.values()) if (!waitsInside(branch)) return true;
  }
  return false;
}

/**
 * Whether a scope has steps that must end before it does, or undelivered outcomes that may lead to
 * more steps.
 */
export function hasSteps(scope: Scope): boolean {
  for (const call of scope.calls) {
    if (call.hasTicket) return true;
    if (call.is !== 'step' || call.isDispensable) continue;
    const { latestTry } = call;
    if (!latestTry || latestTry.isClosed || !waitsInside(latestTry)) return true;
  }
  return false;
}

function waitsInside(scope: Scope): boolean {
  for (const call of scope.calls) if (call.is !== 'race') return true;
  return false;
}

/**
 * A stream that the skill has returned counts as work, unless it has itself called a wait. After a
 * long silence it counts as passive: it may be awaiting a question that was asked before it began,
 * and that question can then be shown.
 */
function streamOf({ skill, waits, activeAt, now, rules }: RunState): InFlight | undefined {
  if (skill.is !== 'streaming') return undefined;
  for (const call of waits?.open ?? []) {
    if (call.is === 'step' || (call.askedInTurn ?? 0) >= skill.sinceTurn) return undefined;
  }
  const until = activeAt + rules.replayGraceMs;
  return now < until ? { is: 'work', until } : PASSIVE;
}
