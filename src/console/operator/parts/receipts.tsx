import type { JSX } from 'preact';
import type { MessageReceipt } from '../../../protocol/receipts.js';
import { Badge, type Tone } from '../../shared/notices.js';
import { Parts } from './parts.js';
import { TaskLink } from './states.js';

const STATES: Record<MessageReceipt['state'], [label: string, tone: Tone]> = {
  unread: ['Not read yet', 'amber'],
  read: ['Read', 'green'],
  forwarded: ['Went to a new task', 'blue'],
  refused: ['Could not start a task', 'red'],
  dropped: ['Dropped unread', 'grey'],
};

/** A message that the caller sent to a working task, and what became of it. */
export function Receipt({ of }: { of: MessageReceipt }): JSX.Element {
  const { state, message, taskId, reason } = of;
  const [label, tone] = STATES[state];
  return (
    <div class="stack tight">
      {state !== 'read' && (
        <div class="row">
          <Badge tone={tone}>{label}</Badge>
          {taskId && <TaskLink id={taskId} />}
        </div>
      )}
      {message && <Parts of={message.parts} />}
      {reason && <p class="muted">{reason}</p>}
    </div>
  );
}
