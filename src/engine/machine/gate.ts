import type { Call, NoteCall, RaceCall, StepCall } from './calls.js';
import { ABORT_GRACE_MS, failForSize } from './closing.js';
import { hasSteps } from './in-flight.js';
import { logWithinLimit } from './journal.js';
import { giveTicket } from './outcomes.js';
import { decide } from './races.js';
import { endRound } from './rounds.js';
import { outcomeOf, route, stopsAtReturn } from './route.js';
import type { Try } from './scope.js';
import { isOver, isReplayBehind, type RunState } from './state.js';
import { beginTry } from './steps.js';
import { bookTurn, holdsSlot } from './resources.js';
import { mayHoldUnplaced } from './unplaced.js';
import { beginWait } from './waits.js';

// The one gate through which every new call begins.

/** Begins a call that has just been held, if it need not wait for a turn. */
export function admit(state: RunState, call: Call): void {
  if (!state.held.has(call)) return;
  if (mayBegin(state, call, false)) begin(state, call);
  else bookTurn(state);
}

/** Begins the held calls that may begin. Call it in a turn, once what has come has been looked for. */
export function admitHeld(state: RunState): void {
  for (const call of state.held) {
    if (!isOver(state) && mayBegin(state, call, true)) begin(state, call);
  }
}

function mayBegin(state: RunState, call: Call, isTurn: boolean): boolean {
  if (state.skill.is === 'concluding') return false;
  const isOpen = isReplayBehind(state)
    ? call.is === 'step' && mustBeEntered(state, call, isTurn)
    : isCaughtUp(call.scope.step) && areArrivalsLogged(state, call, isTurn);
  if (!isOpen || call.is !== 'step') return isOpen;
  return !followsAnotherTry(state, call) && (Boolean(call.isPassive) || holdsSlot(state));
}

/**
 * Whether a step must begin although the replay has not caught up. A step that holds an open wait
 * is not new work, and the replay can reach that wait only by entering the step.
 */
function mustBeEntered(state: RunState, call: StepCall, isTurn: boolean): boolean {
  const { log, root, check } = state;
  const { unreached = new Set<string>() } = root;
  if (check?.differences.length) return false;
  for (const { name } of log.calls.inside(call.name)) if (unreached.has(name)) return true;
  return isTurn && mayHoldUnplaced(state, call);
}

function isCaughtUp(step: Try | undefined): boolean {
  return !step || (!step.unreached?.size && isCaughtUp(step.parent?.step));
}

/**
 * Whether a call may begin as far as arrivals go. After a replay, and at all times inside a race,
 * the posts and deadlines that have come are logged before anything new begins.
 */
function areArrivalsLogged(state: RunState, call: Call, isTurn: boolean): boolean {
  const { phase } = state;
  const { race } = call.scope;
  if (call.startsNothing) return true;
  if (phase === 'replaying') return false;
  if (call.is === 'wait' && call.makesTask && !isTurn) return false;
  // A round or a try ends only when its steps in flight have.
  const ending = call.is === 'loop' ? call.ends?.scope : call.is === 'note' && call.ends;
  if (ending && (!isTurn || hasSteps(ending))) return false;
  return !race || (isTurn && !mayBeDecided(state, race));
}

/** Whether the race may have an outcome or an arrival that the skill has not reacted to yet. */
function mayBeDecided({ waits }: RunState, race: RaceCall): boolean {
  if (race.tickets > 0) return true;
  return (
    waits !== undefined &&
    (waits.needsLook || waits.contested === 'all' || waits.contested.has(race))
  );
}

/**
 * Whether this step must wait for a try that is still running.
 *
 * An outer step that failed may have left a try of this step in flight, and its result then counts.
 * An undo waits for its step too, but for at most `ABORT_GRACE_MS` once that has been aborted.
 */
function followsAnotherTry(state: RunState, call: StepCall): boolean {
  const { name, undoes } = call;
  if (undoes === undefined && !call.scope.step) return false;
  for (const other of state.tries) {
    if (other.call.name !== name && other.call.name !== undoes) continue;
    const { abortedAt } = other;
    if (abortedAt === undefined) return true;
    if (undoes !== undefined && state.now < abortedAt + ABORT_GRACE_MS) return true;
  }
  return false;
}

function begin(state: RunState, call: Call): void {
  state.held.delete(call);
  if (stopsAtReturn(state, call)) return;
  if (call.is === 'loop') return endRound(state, call);
  if (outcomeOf(state, call)) return route(state, call);
  if (call.is === 'step') beginTry(state, call);
  else if (call.is === 'wait') beginWait(state, call);
  else if (call.is === 'race') decide(state, call);
  else logNote(state, call);
}

/** Output past the limit fails the run, even if the skill never awaits the call. */
function logNote(state: RunState, call: NoteCall): void {
  if (!logWithinLimit(state, call.change ?? { entries: [] })) return failForSize(state);
  giveTicket(state, call, state.log.length);
}
