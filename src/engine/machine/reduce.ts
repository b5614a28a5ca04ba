import type { WriteResult } from '../run-store.js';
import { addPosts } from './arrivals.js';
import { isOutput, type Call } from './calls.js';
import { abandon, cancel, complete, finishUndos, handOver, leave, markClosed } from './closing.js';
import { admit } from './gate.js';
import { log, logWithinLimit, noteCommitted, outputTooLarge } from './journal.js';
import type { Command, Input } from './inputs-and-commands.js';
import { endBranch } from './races.js';
import { stayOrUnload } from './rest.js';
import { ask, lateKindOf, noteReturn, noteThrow, refuseLate, start } from './skill.js';
import { checkOf, isOver, isReplayBehind, waitsOf, type Closing, type RunState } from './state.js';
import { settle, startCommitted } from './steps.js';
import { takeTurn } from './turn.js';
import { bookTurn, takeSlot } from './resources.js';
import { noteReading, opened, show } from './waits.js';

const MAX_LATE_OUTPUTS = 100;

/** What the machine is told of the world with each input, since it has no clock of its own. */
interface Moment {
  now: number;
  isLeaseCertain: boolean;
}

/** The whole engine: it changes the run's state for one input, and says what must be done next. */
export function reduce(state: RunState, input: Input, moment: Moment): Command[] {
  state.commands = [];
  state.now = moment.now;
  state.isLeaseCertain = moment.isLeaseCertain;
  if (input.is === 'turn') state.turnsBooked--;
  if (input.is === 'alarm') state.alarmAt = Infinity;
  if (state.log.late && isAwaited(state, input)) state.log.late = undefined;

  if (isOver(state)) afterClose(state, input);
  else whileOpen(state, input);

  if (state.phase === 'closing') leave(state);
  setAlarm(state);
  return state.commands;
}

function whileOpen(state: RunState, input: Input): void {
  switch (input.is) {
    case 'start':
      return start(state);
    case 'call':
      return ask(state, input.call);
    case 'output':
      return addOutput(state, input);
    case 'fact':
      return log(state, input.change);
    case 'settled':
      return settle(state, input);
    case 'finished':
      state.tries.delete(input.scope);
      return bookTurn(state);
    case 'branchEnded':
      endBranch(state, input.race, input.key);
      return admit(state, input.race);
    case 'streaming':
      // Counting a new turn here tells the waits that the stream makes from those that were made
      // before it.
      state.skill = { is: 'streaming', sinceTurn: ++state.turns };
      return;
    case 'returned':
      return noteReturn(state);
    case 'threw':
      return noteThrow(state, input);
    case 'unfit':
      checkOf(state).differences.push({ message: input.message });
      return bookTurn(state);
    case 'opened':
      return opened(state, input.call, input.change);
    case 'consulted':
      Object.assign(waitsOf(state).consulting ?? {}, { changes: input.changes });
      return bookTurn(state);
    case 'read':
      return noteReading(state, input.call, input.reading);
    case 'shown':
      if (show(state, input.call, input.entry)) stayOrUnload(state, true);
      return;
    case 'concluded':
      return complete(state, input.entries);
    case 'undone':
      return finishUndos(state);
    case 'posts':
      addPosts(waitsOf(state), input.posts, input.askedAt);
      return lookAgain(state);
    case 'written':
      noteWritten(state, input.result);
      // A commit arrives in an event-loop turn of its own, so the skill has already reacted to all
      // that it was given, and no further turn needs to be booked.
      if (!isOver(state) && state.turnsBooked === 0) takeTurn(state);
      return;
    case 'slot':
      return takeSlot(state);
    case 'turn':
      return takeTurn(state);
    case 'hint':
      if (state.waits) state.waits.inbox.isStale = true;
      return lookAgain(state);
    case 'alarm':
      return lookAgain(state);
    case 'pause':
      state.isPaused = true;
      return lookAgain(state);
    case 'drain':
      state.isDraining = true;
      if (state.skill.is !== 'uncalled') bookTurn(state);
      return;
    case 'cancel':
      if (state.rules.purpose !== 'work') return;
      // A cancel takes the lease away, unless the task has undos.
      return state.log.undos.size > 0 ? cancel(state, false) : abandon(state, 'canceled');
    case 'handOver':
      return handOver(state, input.cause, state.tries);
    case 'abandon':
    case 'leaseLost':
      return abandon(state, input.cause);
  }
}

/**
 * Handles an input once the run is closing or closed. Steps may still end, and the last write may
 * be yet to commit.
 */
function afterClose(state: RunState, input: Input): void {
  const closing = state.closing as Closing;
  noteIfLate(state, closing, input);
  if (input.is === 'call' && !skipLateOutput(state, closing, input.call))
    refuseLate(state, input.call);
  if (input.is === 'settled' && closing.reason !== 'unloaded') settle(state, input);
  if (input.is === 'finished') state.tries.delete(input.scope);
  if (state.phase === 'closed') return;
  if (input.is === 'fact' && closing.awaitsSteps) log(state, input.change);
  if (input.is === 'written') noteWritten(state, input.result);
  // The run stops waiting for its steps, but is not abandoned: the lease may be missing only
  // because its own last write has just given it up.
  if (input.is === 'handOver' || input.is === 'leaseLost') closing.awaitsSteps = false;
  if (input.is === 'abandon') abandon(state, input.cause);
}

/**
 * Resolves a call of output that comes after an unload, and logs nothing: the next run will emit
 * it. The branch must go on, since it may come to a call that wakes the task. After
 * `MAX_LATE_OUTPUTS`, a branch that only ever reports progress is left hanging.
 */
function skipLateOutput(state: RunState, closing: Closing, call: Call): boolean {
  if (closing.reason !== 'unloaded' || !isOutput(call) || closing.hasWoken) return false;
  closing.lateOutputs = (closing.lateOutputs ?? 0) + 1;
  if (closing.lateOutputs > MAX_LATE_OUTPUTS) return false;
  state.commands.push({ do: 'deliver', call, outcome: undefined });
  return true;
}

/**
 * Wakes the task, once, if the skill does something after its run was unloaded. A call that comes
 * after the task has ended can only be reported.
 */
function noteIfLate(state: RunState, closing: Closing, input: Input): void {
  const late = state.rules.purpose === 'work' && !closing.cause ? lateKindOf(input) : undefined;
  if (!late) return;
  if (closing.reason === 'ended' && late.what === 'call') {
    state.commands.push({ do: 'reportDropped', name: late.name as string });
  }
  if (closing.reason !== 'unloaded' || closing.hasWoken) return;
  closing.hasWoken = true;
  const afterMs = state.now - state.activeAt;
  state.commands.push({ do: 'wake', entry: { kind: 'late', ...late, afterMs } });
}

/**
 * Whether this input is the one that came too late for the previous run, and that this run has
 * stayed loaded for.
 */
function isAwaited({ log: { late } }: RunState, input: Input): boolean {
  const { what, name } = lateKindOf(input) ?? {};
  return input.is !== 'streaming' && what === late?.what && name === late?.name;
}

function noteWritten(state: RunState, result: WriteResult): void {
  if (result.is === 'lost') return abandon(state, result.cause);
  if (result.is === 'canceled') return cancel(state, true);
  const wasLast = state.journal.sent?.next.to !== 'hold';
  noteCommitted(state);
  if (wasLast) markClosed(state);
  else if (!isOver(state)) startCommitted(state);
}

/** Logs output. Output outside any step is held back until the replay has caught up. */
function addOutput(state: RunState, { scope, change }: Input & { is: 'output' }): void {
  if (scope.replaysOnly || scope.closedBy) return;
  state.activeAt = state.now;
  if (isReplayBehind(state) && !scope.step) checkOf(state).kept.push(change);
  else if (!logWithinLimit(state, change)) throw outputTooLarge(state.rules.outputBytes);
}

function lookAgain(state: RunState): void {
  if (state.skill.is === 'uncalled') return;
  if (state.waits) state.waits.needsLook = true;
  bookTurn(state);
}

/**
 * Sets the run's one timer for the earliest time that matters to it. The timer is never moved
 * later, since one that fires too soon only causes an extra turn.
 */
function setAlarm(state: RunState): void {
  if (state.phase === 'closed') return;
  const { budget, now, waits, restUntil, nextDeadline } = state;
  const budgetEnd = budget?.since === undefined ? Infinity : budget.since + budget.leftMs;
  let at = Infinity;
  for (const time of [restUntil, nextDeadline, budgetEnd, waits?.nextDue ?? Infinity]) {
    if (time > now && time < at) at = time;
  }
  if (at >= state.alarmAt) return;
  state.alarmAt = at;
  state.commands.push({ do: 'setAlarm' });
}
