import { SIDE_BRANCH, type Outcome } from '../../log/stored-calls.js';
import type { Call, StepCall, WaitCall } from './calls.js';
import { finish, giveTicket } from './outcomes.js';
import { Scope } from './scope.js';
import { hasReturned, waitsOf, type RunState } from './state.js';
import { bookTurn } from './resources.js';

/**
 * Routes a call by what the log has of it. With an outcome it takes a ticket, as an open wait it
 * listens again, and otherwise it is held until `gate.ts` lets it begin.
 */
export function route(state: RunState, call: Call): void {
  const outcome = outcomeOf(state, call);
  if (outcome) return giveTicket(state, call, outcome.position, outcome);
  if (call.scope.replaysOnly) {
    finish(call);
    // It may have been the last call that the replay had to reach.
    return bookTurn(state);
  }
  const isOpen = state.log.waits.has(call.name) && !state.log.calls.get(call.name)?.closedAs;
  if (isOpen && (call.is === 'wait' || call.is === 'step')) return listen(state, call);
  state.held.add(call);
}

export function outcomeOf(state: RunState, call: Call): Outcome | undefined {
  const outcome = state.log.calls.get(call.name)?.outcome;
  return call.is === 'wait' && outcome === call.refused ? undefined : outcome;
}

/**
 * Makes an open wait listen for its posts and its deadline. A question has neither until it is
 * shown, and is then passed here again.
 */
export function listen(state: RunState, call: WaitCall | StepCall): void {
  if (stopsAtReturn(state, call)) return;
  const waits = waitsOf(state);
  const { topic, until } = state.log.waits.get(call.name) ?? {};
  waits.open.add(call);
  if (until) waits.nextDue = Math.min(waits.nextDue, Date.parse(until));
  waits.needsLook = true;
  state.hasOutcomeSinceWait = false;
  bookTurn(state);
  if (call.is === 'step') return;
  leaveTopic(state, call);
  call.topic = topic;
  if (topic) waits.byTopic.set(topic, (waits.byTopic.get(topic) ?? new Set<WaitCall>()).add(call));
  if (call.drainsInbox) waits.inbox.completeAt = -Infinity;
  if (call.pause) waits.pauses.add(call);
  if (!call.hasSideBranch || call.sideBranch) return;
  call.sideBranch = new Scope('branch', call.scope, [call.name, SIDE_BRANCH]);
  state.commands.push({ do: 'runSideBranch', call });
}

export function stopListening(state: RunState, call: Call): void {
  if (call.is !== 'wait' && call.is !== 'step') return;
  if (!state.waits?.open.delete(call)) return;
  state.waits.needsLook = true;
  if (call.is === 'step') return;
  state.waits.pauses.delete(call);
  leaveTopic(state, call);
}

/**
 * Whether a call is left hanging because the skill has returned. A branch that outlives the skill
 * stops at its first wait. Timers in a race go on, since one may be the time limit of a step that
 * the task still waits for.
 */
export function stopsAtReturn(state: RunState, call: Call): boolean {
  if (state.rules.purpose !== 'work' || !hasReturned(state)) return false;
  if (call.is === 'step') return Boolean(call.isDispensable);
  return call.is === 'wait' && !(call.kind === 'timer' && call.scope.race);
}

function leaveTopic({ waits }: RunState, call: WaitCall): void {
  const listeners = waits?.byTopic.get(call.topic as string);
  listeners?.delete(call);
  if (listeners?.size === 0) waits?.byTopic.delete(call.topic as string);
}
