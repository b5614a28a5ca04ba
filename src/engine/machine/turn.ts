import { hasTakenAll, takeArrivals } from './arrivals.js';
import { close, fail, timeOut, timeOutEntry } from './closing.js';
import { admitHeld } from './gate.js';
import { flush } from './journal.js';
import { deliverNext, firstTicket, logKept } from './outcomes.js';
import { failReplay, rest } from './rest.js';
import { isOver, isShort, type RunState } from './state.js';
import { endCaughtUpTries, timeOutTries } from './steps.js';
import { bookTurn } from './resources.js';
import type { StoredError } from '../../log/entries.js';

/**
 * One turn of the event loop, by which the skill has reacted to all that it was given. The stages go
 * in order, and the first that gives the skill or a wait something to do ends the turn. Only a turn
 * with nothing to do sends a write, so that what belongs together is written together.
 */
export function takeTurn(state: RunState): void {
  state.turns++;
  state.restUntil = Infinity;
  for (const stage of STAGES) {
    stage(state);
    if (isOver(state)) return;
    if (state.commands.some(isReactedTo)) return bookTurn(state);
  }
  flush(state);
}

const STAGES = [
  keepTime,
  checkReplay,
  lookForArrivals,
  catchUp,
  beginHeld,
  deliverNext,
  comeToRest,
];

const REACTED_TO = new Set(['perform', 'timeOut', 'open', 'deliver', 'show', 'conclude', 'undo']);

function isReactedTo(command: { do: string }): boolean {
  return REACTED_TO.has(command.do);
}

function keepTime(state: RunState): void {
  const { budget, now } = state;
  if (budget?.since === undefined || now < budget.since + budget.leftMs) return timeOutTries(state);
  if (isShort(state)) failReplay(state, timeOutEntry(state).error as StoredError);
  else timeOut(state);
}

function checkReplay(state: RunState): void {
  if (state.check?.tries.size) endCaughtUpTries(state);
  if (state.phase !== 'replaying' || isShort(state) || state.rules.purpose !== 'work') return;
  logKept(state);
  if (state.skill.is === 'threw') fail(state, state.skill.failure);
}

/** A replay takes nothing before it has been given all that is stored. */
function lookForArrivals(state: RunState): void {
  if (state.phase === 'replaying') {
    if (firstTicket(state)) return;
    // A race that the stored outcomes have decided, and waits that may be due as they open, go first.
    admitHeld(state);
    if (firstTicket(state) || state.waits?.opening) return;
  }
  if (state.waits && !isShort(state) && !isOver(state)) takeArrivals(state, state.waits);
}

function catchUp(state: RunState): void {
  if (state.phase !== 'replaying' || isShort(state) || firstTicket(state)) return;
  if (!hasTakenAll(state)) return;
  const { purpose } = state.rules;
  if (purpose === 'check') return close(state, { reason: 'ended', next: { to: 'end' } });
  state.phase = state.slot === 'held' ? 'running' : 'idle';
  if (purpose === 'undo') state.commands.push({ do: 'undo' });
  // What was put off during the replay.
  if (state.tries.size > 0) state.nextDeadline = 0;
  if (state.waits?.inbox.isStale && state.waits.byTopic.size > 0) state.waits.needsLook = true;
  timeOutTries(state);
  if (state.waits?.needsLook) takeArrivals(state, state.waits);
}

function beginHeld(state: RunState): void {
  if (state.phase !== 'replaying') admitHeld(state);
}

function comeToRest(state: RunState): void {
  if (firstTicket(state)) return;
  if (isShort(state) || hasTakenAll(state)) rest(state);
  else if (state.waits?.needsLook && !state.waits.consulting && !state.waits.opening)
    bookTurn(state);
}
