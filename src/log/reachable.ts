import type { ScopePath } from './entries.js';
import type { Replay } from './replay.js';
import { awaitsVerdict, SIDE_BRANCH, type StoredCall } from './stored-calls.js';

// Which stored calls a replay has to ask for before it may do anything new.

/** Those outside any step, and the open waits inside steps, which only a replay of the step finds. */
export function dueInRun(log: Replay): StoredCall[] {
  return [...log.calls.all()].filter(
    (call) => isDue(log, call) && (stepAround(call.scope) === undefined || isOpen(log, call)),
  );
}

/** Those that a try of this step has to ask for. Each step inside it has its own. */
export function dueInStep(log: Replay, step: string): StoredCall[] {
  return [...log.calls.inside(step)].filter(
    (call) => stepAround(call.scope) === step && isDue(log, call),
  );
}

/** The name of the innermost step in a path. */
export function stepAround(scope: ScopePath = []): string | undefined {
  return scope.findLast(([, part]) => part === undefined)?.[0];
}

/** An answer that a failed try did not get to judge is left for the next. */
function isOpen({ waits, calls }: Replay, call: StoredCall): boolean {
  if (!awaitsVerdict(call)) return waits.has(call.name);
  const answeredAt = call.outcome?.position ?? 0;
  return (call.scope ?? []).every(
    ([name, part]) =>
      part !== undefined || (!waits.has(name) && answeredAt > (calls.get(name)?.triedAt ?? 0)),
  );
}

/** A call with no scope may lie inside a finished step, unless it is still open. */
function isDue(log: Replay, call: StoredCall): boolean {
  if (call.isOptional && !call.dueAfter?.every(({ outcome }) => outcome)) return false;
  if (!call.scope) return isOpen(log, call);
  const owesUndo = log.undos.get(call.name)?.state === 'owed';
  return call.scope.every(([name, part]) => {
    const outcome = log.calls.get(name)?.outcome;
    if (part === undefined) return !outcome;
    if (typeof part === 'number') return !outcome?.isDone && part === (outcome?.round ?? 0) + 1;
    return part !== SIDE_BRANCH && (!outcome || outcome.value === part || owesUndo);
  });
}
