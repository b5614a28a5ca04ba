import type { EventView, TaskSummary } from '../../../admin/replies.js';
import { isolated } from '../../shared/direction.js';
import { isRecord } from '../../shared/words.js';
import { hasEnded, labelOf } from '../parts/states.js';
import { nameAfterRefusal } from './card-key.js';

/** What has become of a question. */
export type Fate =
  | { is: 'open' }
  /** The skill has yet to take or refuse this answer. */
  | { is: 'checking'; answer: EventView }
  | { is: 'answered'; answer: EventView }
  /** The remote agent that asked has the answer, and has not said what it made of it. */
  | { is: 'delivered'; answer: EventView }
  /** The answer was stored, but the agent that asked did not use it. */
  | { is: 'unused'; answer: EventView; reason: string }
  | { is: 'closed'; why: string };

export const OPEN: Fate = { is: 'open' };

/** Reads the events since the question was last asked. A refused answer has it asked again. */
export function fateOf({ question }: TaskSummary, events: EventView[]): Fate {
  const asks = ({ kind, message }: EventView): boolean =>
    kind === 'suspended' &&
    !!message?.parts.some(
      ({ data }) => isRecord(data) && data.suspensionId === question?.suspensionId,
    );
  const asked = events.findLastIndex(asks);
  if (asked < 0) return OPEN;
  let answer: EventView | undefined;
  let refusal: Fate | undefined;
  for (const event of events.slice(asked + 1)) {
    const { kind, name, state, by } = event;
    if (name === question?.name) {
      if (kind === 'answered') answer = event;
      if (kind === 'accepted' && answer) return { is: 'answered', answer };
      if (kind === 'delivered' && answer) return { is: 'delivered', answer };
      if (kind === 'unused' && answer) {
        const unused: Fate = { is: 'unused', answer, reason: event.reason ?? '' };
        if (!event.refused) return unused;
        // This refusal is the outcome only if the same question is not asked again after it.
        refusal = unused;
      }
      if (kind === 'expired') return { is: 'closed', why: 'This question expired with no answer.' };
    }
    if (refusal && event.refusal && name === nameAfterRefusal(question?.name)) return OPEN;
    if (refusal && state && state !== 'TASK_STATE_WORKING') return refusal;
    if (state && hasEnded(state)) {
      const end = `${labelOf(state)}${by ? ` by ${isolated(by)}` : ''}`;
      return { is: 'closed', why: `The task ended without using an answer. ${end}.` };
    }
    if (state && !answer) return { is: 'closed', why: 'The task no longer asks this question.' };
  }
  return answer ? { is: 'checking', answer } : OPEN;
}

/** Whether a value approves or declines. Any other answer gives `undefined`. */
export function verdictOf(value: unknown): boolean | undefined {
  return isRecord(value) && typeof value.approved === 'boolean' ? value.approved : undefined;
}

/** The same for the answer in an event, whose text a skill also reads as JSON. */
export function verdictIn({ message }: EventView): boolean | undefined {
  const parts = message?.parts ?? [];
  const data = parts.find((part) => part.data !== undefined)?.data;
  try {
    return verdictOf(data ?? JSON.parse(parts[0]?.text ?? ''));
  } catch {
    return undefined;
  }
}

/** Whether the question can never be open again. */
export function isSettled({ is }: Fate): boolean {
  return is !== 'open' && is !== 'checking';
}
