import type { RaceCall } from './calls.js';
import { log } from './journal.js';
import { finish } from './outcomes.js';
import { route } from './route.js';
import { Scope } from './scope.js';
import { abandonBranch } from './close-scope.js';
import type { RunState } from './state.js';

// Only the key of a race's winner is stored. A replay gets the winner's value by running that
// branch again. It runs the losers too, since they may declare undos, but gives them only the
// outcomes that they had been given before they lost.

export function openBranches(state: RunState, race: RaceCall): void {
  const decision = state.log.calls.get(race.name)?.outcome;
  for (const key of race.keys) {
    const scope = new Scope('branch', race.scope, [race.name, key]);
    scope.race ??= race;
    if (decision && decision.value !== key) {
      scope.replaysOnly = true;
      scope.lost = { before: decision.position, unseen: decision.unseen ?? [] };
    }
    race.branches.set(key, scope);
  }
  if (!decision && !race.scope.replaysOnly) state.races.add(race);
}

/** A branch has returned or thrown. The first that does so wins, unless the log says otherwise. */
export function endBranch(state: RunState, race: RaceCall, key: string): void {
  if (race.winner !== undefined || race.scope.closedBy || race.branches.get(key)?.lost) return;
  race.winner = key;
  state.races.delete(race);
  const decision = state.log.calls.get(race.name)?.outcome;
  // A stored decision may not say what its losers had been given. They then get no more than they
  // have got in this replay so far.
  for (const { lost } of decision && !decision.unseen ? race.branches.values() : []) {
    if (lost) lost.before = Math.min(lost.before, state.cursor + 1);
  }
  if (!decision && race.scope.replaysOnly) finish(race);
  else route(state, race);
}

/** Logs the winner together with the withdrawal of all that the losers have open. */
export function decide(state: RunState, race: RaceCall): void {
  const { name, scope, winner: key = '' } = race;
  const unseen: string[] = [];
  for (const [other, loser] of race.branches) {
    if (other === key) continue;
    for (const call of loser.calls) if (call.hasTicket) unseen.push(call.name);
    abandonBranch(state, loser);
  }
  log(state, { entries: [{ kind: 'raced', name, key, unseen, scope: scope.path }] });
  route(state, race);
}
