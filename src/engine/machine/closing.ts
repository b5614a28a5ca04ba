import type { AbortCause } from '../../api/skill-errors.js';
import { backoffDelay, type Backoff } from '../../client/backoff.js';
import { isForCaller, toStoredError } from '../../lib/stored-error.js';
import type {
  BlockCause,
  BlockCode,
  EndedEntry,
  LogEntry,
  StoredError,
} from '../../log/entries.js';
import { withCauses } from '../../log/retry.js';
import {
  blockedEntry,
  failureEntry,
  statusNow,
  statusSaying,
  type FailureCode,
} from '../../log/status.js';
import type { Next, UndoState } from '../../store/task/task-change.js';
import type { Change } from '../run-store.js';
import { flush, keepOnlyResults, log, logWithinLimit, outputTooLarge } from './journal.js';
import type { Failure } from './inputs-and-commands.js';
import { outcomesToForget } from './outcomes.js';
import type { Try } from './scope.js';
import { abort, stopCalls } from './close-scope.js';
import { isOver, type Closing, type RunState } from './state.js';
import { releaseSlot } from './resources.js';

// Each way in which a run can end, and its last write.

/** How long a step that has been aborted is waited for before its undo runs all the same. */
export const ABORT_GRACE_MS = 30_000;

/**
 * A replay that keeps meeting an error is tried again with this back-off, and blocks after this
 * long.
 */
const REPLAY_RETRY_MS = 600_000;
const REPLAY_RETRY_BACKOFF: Backoff = { firstMs: 1000, maxMs: 60_000 };

const END: Next = { to: 'end' };
const QUEUE: Next = { to: 'queue' };
const NOTHING: Change = { entries: [] };
const GENERIC_FAILURE = 'The agent failed with an internal error.';

export function close(state: RunState, closing: Closing, change: Change = NOTHING): void {
  if (!isOver(state)) state.commands.push({ do: 'leave' });
  state.phase = 'closing';
  state.closing = closing;
  log(state, change);
  // A check does not abort the skill, but leaves it hanging as an unload does. Otherwise the skill
  // would take the abort for a failure, and run its `catch` blocks.
  if (closing.cause && state.rules.purpose !== 'check') {
    abort(state, state.root, closing.cause);
    stopCalls(state, state.root);
  }
  if (closing.awaitsSteps) releaseSlot(state);
  if (state.rules.purpose === 'check') markClosed(state);
}

/**
 * Sends a closing run's writes. The last one gives up the lease, once the steps in flight have
 * ended or their grace period is over.
 */
export function leave(state: RunState): void {
  const { next, awaitsSteps } = state.closing as Closing;
  const until = (state.root.abortedAt ?? 0) + ABORT_GRACE_MS;
  const waits = awaitsSteps && state.tries.size > 0 && state.now < until;
  state.restUntil = waits ? until : Infinity;
  flush(state, waits ? undefined : next);
}

export function markClosed(state: RunState): void {
  state.phase = 'closed';
  state.journal.chars = 0;
  state.commands.push({ do: 'closed' });
}

export function complete(state: RunState, result: LogEntry[]): void {
  if (!logWithinLimit(state, { entries: result })) return failForSize(state);
  const entries = [{ kind: 'ended', status: statusNow('TASK_STATE_COMPLETED') } as const];
  const undo = state.log.undos.size > 0 ? (undoOutcome(state) ?? 'none') : undefined;
  close(state, { reason: 'ended', next: END }, { entries, undo });
  for (const scope of state.tries) if (scope.call.isPassive) abort(state, scope, 'canceled');
}

/** Fails the task for an error that the skill threw, or blocks it under `onError: 'block'`. */
export function failOrBlock(state: RunState, failure: Failure): void {
  if (!blocksFor(state, failure)) return fail(state, failure);
  const { error, causes } = failure;
  const forget = withCauses(state.log, outcomesToForget(state, state.root, causes));
  const message = `The skill threw ${error.name}: ${error.message.replace(/\.?$/, '.')} Nothing was undone (onError: 'block'). The task is tried again after a deploy, or when it is retried.`;
  const entries = [{ ...blockedEntry(state.rules.task, 'ERROR', message), error, forget }];
  const next: Next = { to: 'block' };
  close(state, { reason: 'blocked', next, cause: 'blocked', awaitsSteps: true }, { entries });
}

/**
 * Whether this error blocks the task. A skill throws `TaskFailedError` and `TaskRejectedError` on
 * purpose, so those always end it.
 */
export function blocksFor({ rules }: RunState, { error: { kind } }: Failure): boolean {
  return rules.blocksOnError && kind !== 'failed' && kind !== 'rejected';
}

/**
 * Ends the task as failed or rejected. Callers see the error's message only if it was meant for
 * them.
 */
export function fail(state: RunState, { error, causes }: Failure): void {
  const ending = error.kind === 'rejected' ? 'TASK_STATE_REJECTED' : 'TASK_STATE_FAILED';
  const text = isForCaller(error) ? error.message : GENERIC_FAILURE;
  const status = statusSaying(state.rules.task, ending, { text });
  endAndUndo(state, { kind: 'ended', status, error }, causes, 'failed');
}

export function failForSize(state: RunState): void {
  fail(state, { error: toStoredError(outputTooLarge(state.rules.outputBytes)), causes: [] });
}

export function timeOut(state: RunState): void {
  endAndUndo(state, timeOutEntry(state), [], 'timeout');
}

export function timeOutEntry({ rules }: RunState): EndedEntry {
  return failureEntry(rules.task, 'TIMED_OUT', `The skill timed out after ${rules.timeoutMs} ms.`);
}

/**
 * Fails the task for a reason of the engine's own, such as too many crashes. Nothing is undone, so
 * that an operator can still choose between a retry and the undos.
 */
export function giveUp(state: RunState, code: FailureCode, message: string): void {
  const entries = [failureEntry(state.rules.task, code, message)];
  close(state, { reason: 'ended', next: END, cause: 'failed' }, { entries });
}

/** Blocks the task. If it is already blocked for the same reason, no second entry is logged. */
export function block(state: RunState, code: BlockCode, why: BlockCause): void {
  const { blocked } = state.log;
  const entry = { ...blockedEntry(state.rules.task, code, why.message), ...why };
  const entries = blocked?.code === code && blocked.message === why.message ? [] : [entry];
  close(state, { reason: 'blocked', next: { to: 'block' }, cause: 'blocked' }, { entries });
}

/**
 * Handles an error that stopped a replay before it had caught up. The first run got past that
 * point, so the error is a new one and may pass. The task sleeps for a back-off, and is then
 * replayed again. Returns false once that has gone on for too long.
 */
export function retryReplayLater(state: RunState, error: StoredError): boolean {
  const { now, log: stored, rules } = state;
  const { tries = 0, since = new Date(now).toISOString() } = stored.stumbled ?? {};
  if (rules.purpose === 'check' || now - Date.parse(since) >= REPLAY_RETRY_MS) return false;
  const until = new Date(now + backoffDelay(REPLAY_RETRY_BACKOFF, tries)).toISOString();
  const waits = [...stored.waits.values()]
    .slice(0, 1)
    .map((wait) => ({ ...wait, topic: undefined }));
  const next: Next = { to: 'sleep', until, topics: [], waits };
  const entries = [{ kind: 'stumbled', error, tries: tries + 1, since } as const];
  close(state, { reason: 'blocked', next, cause: 'blocked' }, { entries });
  return true;
}

/** Ends a run that has performed a task's undos. */
export function finishUndos(state: RunState): void {
  close(state, { reason: 'ended', next: END }, { entries: [], undo: undoOutcome(state) ?? 'done' });
}

/**
 * Closes the run of a task that has been canceled. `wasRefused` means that the run learned of the
 * cancel when its write was refused.
 */
export function cancel(state: RunState, wasRefused: boolean): void {
  keepOnlyResults(state, wasRefused);
  close(state, { reason: 'interrupted', next: QUEUE, cause: 'canceled', awaitsSteps: true });
}

/**
 * Stops the skill and puts the task back in the queue. `cutOff` are the tries that this interrupts.
 */
export function handOver(state: RunState, cause: AbortCause, cutOff: Iterable<Try>): void {
  const { attempts } = state.log;
  const begun = [...cutOff].filter((one) => !one.closedBy && one.startsAfter === undefined);
  const losesNothing =
    state.skill.is === 'uncalled'
      ? attempts.crashes === 0 && !attempts.wasCutOff
      : state.phase === 'idle' && state.tickets.length === 0 && begun.length === 0;
  const entries: LogEntry[] = begun.filter(({ call }) => !call.undoes).map(beganEntry);
  if (!losesNothing) entries.push({ kind: 'interrupted', cause: 'handover' });
  close(state, { reason: 'interrupted', next: QUEUE, cause }, { entries });
}

/** Stops the skill and writes nothing more: the task is someone else's now. */
export function abandon(state: RunState, cause: AbortCause): void {
  close(state, { reason: 'interrupted', next: QUEUE, cause });
  if (state.phase !== 'closed') markClosed(state);
}

export function beganEntry({ call }: Try): LogEntry & { kind: 'began' } {
  return { kind: 'began', name: call.name, scope: call.scope.path, asks: call.asks };
}

/**
 * Ends the task at once. If it owes undos, it goes back to the queue for a run that performs them.
 */
function endAndUndo(state: RunState, entry: EndedEntry, causes: string[], cause: AbortCause): void {
  const forget = withCauses(state.log, outcomesToForget(state, state.root, causes));
  const entries = [{ ...entry, forget }];
  if (state.log.owedUndos.length > 0) {
    const closing = { reason: 'ended', next: QUEUE, cause, awaitsSteps: true } as const;
    return close(state, closing, { entries, undo: 'due' });
  }
  // No undo is owed. Any that were performed belong to the losers of races, and those do not keep a
  // failed task from being retried.
  const outcome = undoOutcome(state);
  const mayRetry = entry.status.state === 'TASK_STATE_FAILED';
  const undo = outcome && mayRetry ? (outcome === 'done' ? 'none' : 'owed') : outcome;
  close(state, { reason: 'ended', next: END, cause }, { entries, undo });
}

/** How the undos that have been tried came out, if any has. */
function undoOutcome({ log: { undos } }: RunState): UndoState | undefined {
  const states = new Set([...undos.values()].map(({ state }) => state));
  if (states.has('failed')) return 'failed';
  return states.has('done') ? 'done' : undefined;
}
