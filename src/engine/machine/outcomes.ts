import { dueInRun } from '../../log/reachable.js';
import { statusNow } from '../../log/status.js';
import { awaitsVerdict, type Outcome } from '../../log/stored-calls.js';
import type { Call } from './calls.js';
import { latestWrite, log } from './journal.js';
import type { Scope } from './scope.js';
import { checkOf, isReplayBehind, type RunState, type Ticket } from './state.js';
import { bookTurn, holdsSlot } from './resources.js';
import type { Change } from '../run-store.js';

// A skill is given its outcomes in the order of the log, which is what makes a replay faithful.
//
// Whatever has an outcome takes a ticket with the position of that outcome's entry. Each turn of the
// event loop delivers the earliest ticket, and no other. Between two turns the skill runs until all
// its branches await again, and so makes the calls that it made at that point the first time. If
// "fast" was logged before "slow", `Promise.race([slow, fast])` gives "fast" on every run, though a
// replay asks for "slow" first. An outcome that nobody asks for holds nothing up.

export function giveTicket(state: RunState, call: Call, position: number, outcome?: Outcome): void {
  if (call.scope.hadLostBefore(call.name, position)) return finish(call);
  const write = position > state.storedLength ? latestWrite(state) : 0;
  const isBeingRead = Boolean('isRead' in call && call.isRead && !outcome?.error);
  const ticket = { call, position, outcome, write, isBeingRead };
  state.tickets.splice(placeAfter(state.tickets, position), 0, ticket);
  call.hasTicket = true;
  if (call.scope.race) call.scope.race.tickets++;
  if (isBeingRead && 'isRead' in call) state.commands.push({ do: 'read', call, outcome });
  else bookTurn(state);
}

/** Takes a call's ticket out of the queue. */
export function takeTicket(state: RunState, index: number): Ticket {
  const ticket = index === 0 ? state.tickets.shift() : state.tickets.splice(index, 1)[0];
  const { call } = ticket as Ticket;
  const { race } = call.scope;
  call.hasTicket = false;
  if (race && --race.tickets === 0 && state.waits) state.waits.needsLook = true;
  return ticket as Ticket;
}

/** The earliest ticket of a scope that is still open. */
export function firstTicket(state: RunState): Ticket | undefined {
  while (state.tickets[0]?.call.scope.closedBy) takeTicket(state, 0);
  return state.tickets[0];
}

/** Delivers the earliest outcome, if that is committed and has been read. */
export function deliverNext(state: RunState): void {
  const first = firstTicket(state);
  if (!first || first.isBeingRead || first.write > state.journal.committed) return;
  if (!holdsSlot(state)) return;
  const { call, position, outcome } = takeTicket(state, 0);
  finish(call);
  if (call.is !== 'note' && call.scope.calls.size > 0) {
    for (let { step } = call.scope; step; step = step.parent?.step) step.hasBranched = true;
  }
  state.cursor = Math.max(state.cursor, position);
  state.activeAt = state.now;
  state.hasOutcomeSinceWait = true;
  if (outcome && call.is !== 'note') noteUnhandled(state, call, outcome);
  if (outcome && state.log.calls.get(call.name)?.hasFollowers) requireFollowers(state);
  if (call.is === 'wait' && call.judgesAnswer && !call.scope.replaysOnly) accept(state, call.name);
  state.commands.push({ do: 'deliver', call, outcome });
  bookTurn(state);
}

/** Removes a call from its scopes, because it has been answered or never will be. */
export function finish(call: Call): void {
  for (let scope: Scope | undefined = call.scope; scope; scope = scope.parent) {
    scope.calls.delete(call);
  }
}

/** Logs a change now, or holds it back until the replay has caught up. */
function logOnceCaughtUp(state: RunState, change: Change): void {
  if (isReplayBehind(state)) checkOf(state).kept.push(change);
  else log(state, change);
}

/**
 * Logs the changes that were held back, if the replay has caught up. That also unblocks a blocked
 * task.
 */
export function logKept(state: RunState): void {
  if (isReplayBehind(state) || state.rules.purpose !== 'work') return;
  if (state.log.blocked) {
    log(state, { entries: [{ kind: 'unblocked', status: statusNow('TASK_STATE_WORKING') }] });
  }
  if (!state.check) return;
  const calls = state.check.reached.splice(0);
  if (calls.length > 0) log(state, { entries: [{ kind: 'reached', calls }] });
  for (const change of state.check.kept.splice(0)) log(state, change);
}

/**
 * The names of the outcomes that a retry of this try, or of the run, must forget:
 *
 * - the stored failures that caused the error;
 * - the failures and time-outs after which the skill made no new call;
 * - the failures that had not been delivered yet.
 *
 * If step A fails and the skill falls back on step B, then A's failure was handled, and is kept.
 */
export function outcomesToForget(state: RunState, scope: Scope, causes: string[]): string[] {
  const untold = [...scope.calls].filter(
    (call) =>
      call.is === 'step' && call.hasTicket && state.log.calls.get(call.name)?.outcome?.error,
  );
  return [
    ...causes,
    ...(scope.unhandled ?? []),
    ...[scope.timeOut ?? []].flat(),
    ...untold.map(({ name }) => name),
  ];
}

/** The skill has made a new call, so the failures that it was given before count as handled. */
export function clearUnhandled(state: RunState, { step, branch }: Scope): void {
  for (let around = step; around; around = around.parent?.step)
    around.unhandled = around.timeOut = undefined;
  state.root.unhandled = state.root.timeOut = undefined;
  if (branch) branch.lastTimer = undefined;
}

/**
 * Notes an outcome that may make the skill throw, so that a retry can forget it.
 *
 * That is a failure, or a time-out. With `run.race`, a time-out is a race that a timer won, and
 * `lastTimer` passes that timer's name out of its branch. With a plain `Promise.race`, all that can
 * be seen is a timer that was delivered while other calls were open.
 */
function noteUnhandled(state: RunState, call: Call, outcome: Outcome): void {
  const { name, scope } = call;
  const hasExpired = call.is === 'wait' && outcome.error !== undefined;
  const timeOut = call.is === 'race' ? call.branches.get(call.winner ?? '')?.lastTimer : undefined;
  if (scope.branch && !call.isInternal) {
    scope.branch.lastTimer = hasExpired || call.kind === 'timer' ? name : timeOut;
  }
  if (scope.replaysOnly) return;
  const unit = scope.step ?? state.root;
  const isInRace = scope.branch !== undefined && scope.branch.step === scope.step;
  const mayTimeOut = call.kind === 'timer' && !isInRace && unit.calls.size > 0;
  unit.timeOut = mayTimeOut ? name : undefined;
  // A step's retry forgets a wait that expired inside it. An operator's retry keeps an expiry that
  // the skill has caught.
  const hasFailed = outcome.error
    ? !hasExpired || scope.step !== undefined
    : call.isFailure?.(outcome) && !state.log.calls.get(name)?.retriedBy;
  const unhandled = hasFailed ? name : timeOut;
  if (unhandled !== undefined) (unit.unhandled ??= []).push(unhandled);
}

/**
 * A call that an operator replaced has an outcome again, so the replay must now reach the steps
 * that had followed it. See `dueAfter`.
 */
function requireFollowers({ log: stored, root, names, rules }: RunState): void {
  if (rules.purpose !== 'work') return;
  for (const { name, dueAfter } of dueInRun(stored)) {
    if (dueAfter && !names.has(name)) (root.unreached ??= new Set()).add(name);
  }
}

function accept(state: RunState, name: string): void {
  if (!awaitsVerdict(state.log.calls.get(name))) return;
  logOnceCaughtUp(state, { entries: [{ kind: 'accepted', name }] });
}

/** The index of the first ticket with a later position. */
function placeAfter(tickets: Ticket[], position: number): number {
  let [low, high] = [0, tickets.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((tickets[middle] as Ticket).position <= position) low = middle + 1;
    else high = middle;
  }
  return low;
}
