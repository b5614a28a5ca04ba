import type { JSX } from 'preact';
import type { TaskDetail } from '../../../admin/replies.js';
import { Notice } from '../../shared/notices.js';
import { plainRefusal } from '../../shared/plain-errors.js';
import { TaskLink } from '../parts/states.js';

const TASK_ID = /([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})/;

/** Why a task that has stopped offers no retry. A task that the reason names is a link. */
export function NotRetried({ task }: { task: TaskDetail }): JSX.Element | null {
  const reason =
    task.state === 'TASK_STATE_REJECTED'
      ? 'The agent refused this task, and a refusal is final. Start a new one.'
      : task.whyNotRetried;
  if (!reason) return null;
  const pieces = plainRefusal(reason).split(TASK_ID);
  return (
    <Notice tone="grey">
      <strong>No retry. </strong>
      {pieces.map((piece, index) => (index % 2 ? <TaskLink key={index} id={piece} /> : piece))}
    </Notice>
  );
}
