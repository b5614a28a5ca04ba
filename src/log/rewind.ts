import type { Replay } from './replay.js';
import { hasUndone } from './retry.js';
import { receiptKey, type StoredCall } from './stored-calls.js';

// What an operator's retry `from` a step forgets, and when that is not allowed.

/** Matches the names that `nest-a2a/ai` gives to the steps of a tool call. */
const TOOL_CALL = /(^|\/)tool:/;

/**
 * What a retry from this step forgets: the step, the calls inside it, and those that began or ended
 * after it. The answers of `run.patched` are kept.
 */
export function callsFrom({ calls }: Replay, step: StoredCall): StoredCall[] {
  const end = step.outcome?.position ?? step.position;
  const inside = calls.inside(step.name);
  return [...calls.all()].filter((call) => {
    const isLater = (call.outcome?.position ?? call.position) > end;
    return call.kind !== undefined && (call === step || inside.has(call) || isLater);
  });
}

/**
 * If the call has had an effect that a retry must not forget, this gives the words for it in the
 * error message, such as "the transaction". `receipts` has the keys of the task's committed
 * transactions.
 */
export function lastingEffectOf(
  log: Replay,
  call: StoredCall,
  task: { id: string; from: string; receipts: Set<string> },
): string | undefined {
  const { name, kind, outcome, delegation, asks } = call;
  const hasResult = outcome !== undefined && !outcome.error;
  if (delegation ?? asks?.agent) return 'the delegation';
  if (log.undos.has(name) && (hasResult || name !== task.from)) return 'the undo of the step';
  if (task.receipts.has(receiptKey(task.id, name, call))) return 'the transaction';
  if (kind === 'race' && hasUndone(log, name)) return 'an undo in the race';
  if (!hasResult || kind === 'race' || kind === 'timer') return undefined;
  if (kind === 'step') return TOOL_CALL.test(name) ? 'the tool call' : undefined;
  if (kind === 'message' || kind === 'messages') return outcome.messages && 'the message read by';
  if (kind === 'loop') return 'a finished round of the loop';
  return kind === 'question' ? 'the answer to' : `the ${kind}`;
}
