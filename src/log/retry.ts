import type { LogEntry, RetriedEntry } from './entries.js';
import { Replay } from './replay.js';
import { statusNow } from './status.js';

/** The entry that sets a failed or a blocked task going again. `accepts` excuses what blocked it. */
export function retryEntry(log: readonly LogEntry[] | Replay, accepts = false): RetriedEntry {
  const replay = log instanceof Replay ? log : new Replay(log);
  const { excuses, keeps, replaces } = (accepts && replay.blocked) || {};
  const forget = withCauses(replay, replay.ended?.forget ?? []);
  const status = statusNow('TASK_STATE_WORKING');
  return { kind: 'retried', status, forget, excuses, keeps, replaces };
}

/**
 * The named outcomes, together with the inner failures that led to them and each race that one of
 * them decided.
 *
 * Such a race must be run again. Otherwise the retry would go straight into the old winner, with no
 * rival such as a deadline. The exception is a race whose losers' undos have begun.
 */
export function withCauses(log: Replay, names: string[]): string[] {
  const { calls } = log;
  // A set visits what is added while it is being iterated, so this goes to any depth.
  const all = new Set(names);
  const standing = new Set<string>();
  for (const name of all) {
    const { kind, outcome, scope = [] } = calls.get(name) ?? {};
    for (const cause of outcome?.causes ?? []) all.add(cause);
    for (const [race, branch] of scope) {
      const decision = typeof branch === 'string' ? calls.get(race)?.outcome : undefined;
      const isDecider = decision?.value === branch && isBefore(outcome, decision);
      if (isDecider && !hasUndone(log, race)) all.add(race);
      // The race keeps its winner, so forgetting that timer would only make the task wait it out
      // again.
      else if (isDecider && kind === 'timer') standing.add(name);
    }
  }
  return [...all].filter((name) => !standing.has(name));
}

/**
 * Whether an undo has begun inside this race. The branch that is being undone must never win it.
 */
export function hasUndone({ calls, undos }: Replay, race: string): boolean {
  return [...calls.inside(race)].some(({ name }) => undos.get(name)?.hasBegun);
}

function isBefore(a?: { position: number }, b?: { position: number }): boolean {
  return a !== undefined && b !== undefined && a.position < b.position;
}
