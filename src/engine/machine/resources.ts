import type { RunState } from './state.js';

// What a run needs of its replica in order to go on: turns of the event loop, and a slot.

/**
 * The most turns that are booked at once. Booking several spares a long replay a full pass of the
 * event loop, with its I/O, between each two outcomes.
 */
const TURNS_AHEAD = 64;

/** Makes sure that there is another turn. */
export function bookTurn(state: RunState): void {
  if (state.turnsBooked > 0) return;
  const stored = state.phase === 'replaying' ? (state.root.unreached?.size ?? 0) : 0;
  const count = Math.min(Math.max(state.tickets.length + stored, 1), TURNS_AHEAD);
  state.turnsBooked = count;
  state.commands.push({ do: 'bookTurns', count });
}

/** Whether the run has a slot. If not, it asks for one. */
export function holdsSlot(state: RunState): boolean {
  if (state.slot === 'released') {
    state.slot = 'wanted';
    state.commands.push({ do: 'acquireSlot' });
  }
  return state.slot === 'held';
}

export function takeSlot(state: RunState): void {
  state.slot = 'held';
  if (state.phase === 'idle') state.phase = 'running';
  if (state.budget) state.budget.since ??= state.now;
  bookTurn(state);
}

/**
 * Gives up the run's slot, and stops the clock of the skill's `timeoutMs`. With `isTimed` that
 * clock keeps running, as it must while a remote agent works.
 */
export function releaseSlot(state: RunState, isTimed = false): void {
  const { budget, now } = state;
  if (budget) {
    budget.leftMs -= now - (budget.since ?? now);
    budget.since = isTimed ? now : undefined;
  }
  if (state.slot !== 'held') return;
  state.slot = 'released';
  if (state.phase === 'running') state.phase = 'idle';
  state.commands.push({ do: 'releaseSlot' });
}
