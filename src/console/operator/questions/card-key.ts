import type { TaskSummary } from '../../../admin/replies.js';
import { keep, kept } from '../../shared/kept.js';

/** The name of a child's or a remote agent's question, as its parent asks it. */
const PASSED_UP = /^(.*):question:(\d+)$/s;

/** The name under which a question that was passed up is asked again, if its answer is refused. */
export function nameAfterRefusal(name = ''): string | undefined {
  const [, delegation, count] = PASSED_UP.exec(name) ?? [];
  return count && `${delegation}:question:${Number(count) + 1}`;
}

/**
 * What a question's card, and the text typed into it, are known by. After a refused answer a skill's
 * own question keeps its id, but a child's gets a new one, which must lead to the same card.
 */
export function cardKeyOf({ id, question, refusal, updatedAt }: TaskSummary): string {
  if (!question) return `${id} ${updatedAt}`;
  const key = (refusal && kept<string>(`card ${id} ${question.name}`)) || question.suspensionId;
  const next = nameAfterRefusal(question.name);
  if (next) keep(`card ${id} ${next}`, key);
  return key;
}
