import type { JSX } from 'preact';
import type { TaskState } from '../../../protocol/model.js';
import { Badge, type Tone } from '../../shared/notices.js';

export const STATES: Partial<Record<TaskState, [label: string, tone: Tone]>> = {
  TASK_STATE_SUBMITTED: ['Submitted', 'grey'],
  TASK_STATE_WORKING: ['Working', 'blue'],
  TASK_STATE_INPUT_REQUIRED: ['Input required', 'amber'],
  TASK_STATE_AUTH_REQUIRED: ['Auth required', 'amber'],
  TASK_STATE_COMPLETED: ['Completed', 'green'],
  TASK_STATE_FAILED: ['Failed', 'red'],
  TASK_STATE_REJECTED: ['Rejected', 'red'],
  TASK_STATE_CANCELED: ['Canceled', 'grey'],
};

export const PAUSED: TaskState[] = ['TASK_STATE_INPUT_REQUIRED', 'TASK_STATE_AUTH_REQUIRED'];

export function hasEnded(state: TaskState): boolean {
  return /COMPLETED|FAILED|CANCELED|REJECTED/.test(state);
}

export function labelOf(state: TaskState): string {
  return STATES[state]?.[0] ?? state;
}

export function StateBadge({ state }: { state: TaskState }): JSX.Element {
  return <Badge tone={STATES[state]?.[1] ?? 'grey'}>{labelOf(state)}</Badge>;
}

/** An id begins with the time, so its end tells tasks apart. */
export function TaskLink({ id }: { id: string }): JSX.Element {
  return (
    <a href={`#/tasks/${id}`} class="mono id" title={id}>
      {id.slice(-8)}
    </a>
  );
}
