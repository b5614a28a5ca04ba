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
 * These outcomes, the inner failures that led to them, and each race that one of them decided. Such
 * a race must be run again too, or its deadline would be gone. One whose undos have begun stands.
 */
export function withCauses({ calls, undos }: Replay, names: string[]): string[] {
  const hasUndone = (race: string): boolean =>
    [...calls.inside(race)].some(({ name }) => undos.get(name)?.hasBegun);
  // A set visits what is added while it is being iterated, so this goes to any depth.
  const all = new Set(names);
  for (const name of all) {
    const { outcome, scope = [] } = calls.get(name) ?? {};
    for (const cause of outcome?.causes ?? []) all.add(cause);
    for (const [race, branch] of scope) {
      const decision = typeof branch === 'string' ? calls.get(race)?.outcome : undefined;
      const isDecider = decision?.value === branch && isBefore(outcome, decision);
      if (isDecider && !hasUndone(race)) all.add(race);
    }
  }
  return [...all];
}

function isBefore(a?: { position: number }, b?: { position: number }): boolean {
  return a !== undefined && b !== undefined && a.position < b.position;
}
