import { hasTakenAll, takeArrivals } from './arrivals.js';
import { blocksFor, close, failOrBlock, timeOut, timeOutEntry } from './closing.js';
import { admitHeld } from './gate.js';
import { flush } from './journal.js';
import { deliverNext, firstTicket, logKept } from './outcomes.js';
import { failReplay, rest } from './rest.js';
import { passOnThrow } from './rounds.js';
import { isOver, isReplayBehind, type RunState } from './state.js';
import { endCaughtUpTries, timeOutTries } from './steps.js';
import { bookTurn } from './resources.js';
import type { StoredError } from '../../log/entries.js';

/**
 * Called once the event loop has turned, and so the skill has reacted to all that it was given.
 *
 * The stages run in order. The first that gives the skill or a wait something to react to ends the
 * turn, and books another. Only a turn with nothing to react to sends a write, so that entries
 * which belong together are committed together.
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
  if (isReplayBehind(state)) failReplay(state, timeOutEntry(state).error as StoredError);
  else timeOut(state);
}

function checkReplay(state: RunState): void {
  if (state.check) for (const call of state.check.thrownRounds) passOnThrow(state, call);
  if (state.check?.tries.size) endCaughtUpTries(state);
  if (state.phase !== 'replaying' || isReplayBehind(state) || state.rules.purpose !== 'work')
    return;
  logKept(state);
  if (state.skill.is === 'threw') failOrBlock(state, state.skill.failure);
}

/**
 * Takes posts and deadlines for the open waits. A replay does so only after it has been given all
 * the stored outcomes.
 */
function lookForArrivals(state: RunState): void {
  if (state.phase === 'replaying') {
    if (firstTicket(state)) return;
    // First decide the races that the stored outcomes have ended, and open the waits that may be
    // due at once. Either can change which wait should get a post.
    admitHeld(state);
    if (firstTicket(state) || state.waits?.opening) return;
  }
  if (state.waits && !isReplayBehind(state) && !isOver(state)) takeArrivals(state, state.waits);
}

function catchUp(state: RunState): void {
  if (state.phase !== 'replaying' || isReplayBehind(state) || firstTicket(state)) return;
  if (!hasTakenAll(state)) return;
  const { purpose } = state.rules;
  if (purpose === 'check') return endCheck(state);
  state.phase = state.slot === 'held' ? 'running' : 'idle';
  if (purpose === 'undo') state.commands.push({ do: 'undo' });
  // Stored deadlines of steps, and hints of new posts, were ignored during the replay.
  if (state.tries.size > 0) state.nextDeadline = 0;
  if (state.waits?.inbox.isStale && state.waits.byTopic.size > 0) state.waits.needsLook = true;
  timeOutTries(state);
  if (state.waits?.needsLook) takeArrivals(state, state.waits);
}

function endCheck(state: RunState): void {
  const { skill, log } = state;
  const blocks = skill.is === 'threw' && !log.ended && blocksFor(state, skill.failure);
  if (blocks) failOrBlock(state, skill.failure);
  else close(state, { reason: 'ended', next: { to: 'end' } });
}

function beginHeld(state: RunState): void {
  if (state.phase !== 'replaying') admitHeld(state);
}

function comeToRest(state: RunState): void {
  if (firstTicket(state)) return;
  if (isReplayBehind(state) || hasTakenAll(state)) rest(state);
  else if (state.waits?.needsLook && !state.waits.consulting && !state.waits.opening)
    bookTurn(state);
}
