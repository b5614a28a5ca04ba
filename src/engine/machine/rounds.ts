import type { LoopedEntry } from '../../log/entries.js';
import type { LoopCall } from './calls.js';
import { failForSize } from './closing.js';
import { logWithinLimit, nextWrite } from './journal.js';
import { finish, outcomesToForget } from './outcomes.js';
import { bookTurn } from './resources.js';
import { route } from './route.js';
import { closeScope, freeNames } from './close-scope.js';
import { checkOf, type RunState } from './state.js';

// How a round of a loop ends: with the next state, or with an error.

/** Stores the loop's next state, from which a replay begins, and leaves the round out of later reads. */
export function endRound(state: RunState, call: LoopCall): void {
  const { journal, log } = state;
  const ends = call.ends as NonNullable<LoopCall['ends']>;
  const { scope, round, state: packed, isDone, said } = ends;
  // A call in this round failed, and nothing awaited it. No replay enters a finished round, so the
  // round is not stored: the loop gets no outcome, and fails the task.
  if (ends.hasIgnoredFailure()) return answer(state, call);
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

/**
 * Suspends a round that has thrown, and lets the loop throw the same error. On a replay, the
 * round's other branches must first reach their stored calls, so until then this is called again in
 * each turn.
 */
export function passOnThrow(state: RunState, call: LoopCall): void {
  const { scope } = call.threw as NonNullable<LoopCall['threw']>;
  const unit = scope.step ?? state.root;
  const inside = state.log.calls.inside(call.name);
  if ([...inside].some(({ name }) => unit.unreached?.has(name)) && !call.scope.closedBy) {
    if (!checkOf(state).thrownRounds.has(call)) bookTurn(state);
    checkOf(state).thrownRounds.add(call);
    return;
  }
  state.check?.thrownRounds.delete(call);
  if (call.scope.closedBy) return;
  if (!scope.replaysOnly) {
    unit.unhandled = [...(unit.unhandled ?? []), ...outcomesToForget(state, scope, [])];
    closeScope(state, scope, 'suspended');
  }
  answer(state, call);
}

function answer(state: RunState, call: LoopCall): void {
  finish(call);
  state.commands.push({ do: 'deliver', call, outcome: undefined });
}
