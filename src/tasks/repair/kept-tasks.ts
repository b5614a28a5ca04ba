import type { KeptReason, KeptTask } from '../../api/erasure.js';
import type { Obstacle } from '../../store/task/task-trees.js';

const WORDS: Record<KeptReason, string> = {
  NOT_ENDED: 'has not ended. Cancel it first, or let it finish.',
  OWES_UNDO:
    'owes an undo. Run that, or let it finish, first. If it has failed for good or cannot run, delete that task by its id to write it off.',
  OWES_DELIVERY:
    'has a webhook or a listener that is yet to be told of it. Try again once that is delivered or given up.',
  OWES_CANCEL:
    'has yet to cancel a task at a remote agent. Try again once that is done or given up.',
  NEEDED_FOR_RETRY:
    'has failed, and a retry of it would need this one. Delete that task, which takes this one with it.',
  BUSY: 'is locked by another transaction. Try again.',
};

/** Says why a task was not deleted, and what to do about it. */
export function keptTaskOf(taskId: string, { reason, heldBy }: Obstacle): KeptTask {
  const subject = heldBy === taskId ? 'The task' : `The task ${heldBy}, in the same tree,`;
  return { taskId, reason, heldBy, message: `${subject} ${WORDS[reason]}` };
}
