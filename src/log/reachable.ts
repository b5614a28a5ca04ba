import type { ScopePath } from './entries.js';
import { isUnplacedWork } from './old-formats.js';
import type { Replay } from './replay.js';
import { awaitsVerdict, SIDE_BRANCH, type StoredCall } from './stored-calls.js';

// Which stored calls a replay has to ask for before it may do anything new.

/**
 * The calls that the run must reach: those outside any step, and the open waits inside steps. A
 * step that holds an open wait has to be entered again, or nothing would listen for that wait.
 */
export function dueInRun(log: Replay): StoredCall[] {
  return [...log.calls.all()].filter(
    (call) => isDue(log, call) && (stepAround(call.scope) === undefined || isOpen(log, call)),
  );
}

/** The calls that a try of this step must reach. A step nested in it has a list of its own. */
export function dueInStep(log: Replay, step: string): StoredCall[] {
  return [...log.calls.inside(step)].filter(
    (call) => stepAround(call.scope) === step && isDue(log, call),
  );
}

/** The name of the innermost step in a path. */
export function stepAround(scope: ScopePath = []): string | undefined {
  return scope.findLast(([, part]) => part === undefined)?.[0];
}

/**
 * Whether a wait is open. A question whose answer has no verdict yet counts as open, unless the
 * answer came to a try that has since failed: then it is left for the step's next try.
 */
function isOpen({ waits, calls }: Replay, call: StoredCall): boolean {
  if (!awaitsVerdict(call)) return waits.has(call.name);
  const answeredAt = call.outcome?.position ?? 0;
  return (call.scope ?? []).every(
    ([name, part]) =>
      part !== undefined || (!waits.has(name) && answeredAt > (calls.get(name)?.triedAt ?? 0)),
  );
}

/**
 * Whether a replay must reach this call. It need not if the call lies in a finished step, a
 * finished round, a side branch, or a race's loser that owes no undo for it. A call with no stored
 * scope might lie in any of those. It is required while it is open. If it is finished work, it is
 * required of the first replay, until that meets something in which it may lie.
 */
function isDue(log: Replay, call: StoredCall): boolean {
  if (call.isOptional && !call.dueAfter?.every(({ outcome }) => outcome)) return false;
  if (!call.scope) return isOpen(log, call) || (!log.hasLoggedScopes && isUnplacedWork(call));
  const owesUndo = log.undos.get(call.name)?.state === 'owed';
  return call.scope.every(([name, part]) => {
    const outcome = log.calls.get(name)?.outcome;
    if (part === undefined) return !outcome;
    if (typeof part === 'number') return !outcome?.isDone && part === (outcome?.round ?? 0) + 1;
    return part !== SIDE_BRANCH && (!outcome || outcome.value === part || owesUndo);
  });
}
