import type { LoopedEntry } from '../../log/entries.js';
import type { Replay } from '../../log/replay.js';
import type { Call, LoopCall, NoteCall, RaceCall, StepCall, Try } from './calls.js';
import { ABORT_GRACE_MS, failForSize } from './closing.js';
import { hasSteps } from './in-flight.js';
import { logWithinLimit, nextWrite } from './journal.js';
import { giveTicket } from './outcomes.js';
import { decide } from './races.js';
import { outcomeOf, route, stopsAtReturn } from './route.js';
import { closeScope, freeNames } from './scopes.js';
import { isOver, isShort, type RunState } from './state.js';
import { beginTry } from './steps.js';
import { bookTurn, holdsSlot } from './resources.js';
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
  const isOpen = isShort(state)
    ? call.is === 'step' && mustBeEntered(state, call, isTurn)
    : isCaughtUp(call.scope.step) && hasWaitedEnough(state, call, isTurn);
  if (!isOpen || call.is !== 'step') return isOpen;
  return !followsAnotherTry(state, call) && (Boolean(call.isPassive) || holdsSlot(state));
}

/** A step that encloses an open wait is not new, and only a try of it can come to that wait. */
function mustBeEntered({ log, root, check }: RunState, call: StepCall, isTurn: boolean): boolean {
  const { unreached = new Set<string>() } = root;
  if (check?.differences.length) return false;
  for (const { name } of log.calls.inside(call.name)) if (unreached.has(name)) return true;
  // A wait with no scope may be inside any step that can make calls, once nothing else is missing.
  const mayEnclose = isTurn && !call.isSealed && !call.isPassive;
  return mayEnclose && !someHasScope(log, unreached);
}

function someHasScope({ calls }: Replay, names: Set<string>): boolean {
  for (const name of names) if (calls.get(name)?.scope) return true;
  return false;
}

function isCaughtUp(step: Try | undefined): boolean {
  return !step || (!step.unreached?.size && isCaughtUp(step.parent?.step));
}

/** What has come due goes first: in a race always, and elsewhere after a replay. */
function hasWaitedEnough(state: RunState, call: Call, isTurn: boolean): boolean {
  const { phase } = state;
  const { race } = call.scope;
  if (call.startsNothing) return true;
  if (phase === 'replaying') return false;
  if (call.is === 'wait' && call.makesTask && !isTurn) return false;
  // A round ends only when its steps in flight have.
  if (call.is === 'loop' && call.ends && (!isTurn || hasSteps(call.ends.scope))) return false;
  return !race || (isTurn && !mayBeDecided(state, race));
}

/** Whether something has come in the race, or may have, that the skill has yet to react to. */
function mayBeDecided({ waits }: RunState, race: RaceCall): boolean {
  if (race.tickets > 0) return true;
  return (
    waits !== undefined &&
    (waits.needsLook || waits.contested === 'all' || waits.contested.has(race))
  );
}

/**
 * A failed try may have left this step in flight, whose result then counts. An undo waits for its
 * step too, but only for a while if that ignores its signal.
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

/** Stores the loop's next state, from which a replay begins, and leaves the round out of later reads. */
function endRound(state: RunState, call: LoopCall): void {
  const { journal, log } = state;
  const { scope, round, state: packed, isDone, said } = call.ends as NonNullable<LoopCall['ends']>;
  closeScope(state, scope, 'abandoned');
  freeNames(state, scope);
  const entry: LoopedEntry = {
    kind: 'looped',
    name: call.name,
    scope: call.scope.path,
    round,
    isDone: isDone || undefined,
    seq: journal.seq + 1,
    after: log.spans.latest,
    bytes: journal.usedBytes,
    said,
    ...packed,
  };
  if (!logWithinLimit(state, { entries: [entry] })) return failForSize(state);
  nextWrite(state).replaySpans = log.spans.list();
  route(state, call);
}
