import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { TaskDetail } from '../../../admin/replies.js';
import { ConfirmButton } from '../../shared/confirm-button.js';
import { isolated } from '../../shared/direction.js';
import { ACCEPT_WARNING } from '../parts/blocks.js';
import { hasEnded } from '../parts/states.js';

interface Props {
  task: TaskDetail;
  /** Posts to `tasks/:id/<route>`. */
  act: (route: string, body?: object) => void;
  onExport: () => void;
  onDelete: () => void;
  /** The task changed while a dialog was open, and no longer allows its action. */
  onOvertaken: () => void;
}

/** What an operator can do to the task in its present state. */
export function TaskActions({ task, act, onExport, onDelete, onOvertaken }: Props): JSX.Element {
  const isRetryable = (task.blocked || task.state === 'TASK_STATE_FAILED') && !task.whyNotRetried;
  return (
    <div class="row end actions">
      {isRetryable && (
        <button type="button" class="primary" onClick={() => act('retry')}>
          Retry
        </button>
      )}
      {isRetryable && task.blocked?.code === 'DIVERGED' && (
        <ConfirmButton
          label="Accept and retry"
          question="Go on with the code as it is now?"
          yes="Yes, accept the change"
          no="Keep it blocked"
          onConfirm={() => act('retry', { accept: true })}
          onOvertaken={onOvertaken}
        >
          <p>{ACCEPT_WARNING}</p>
        </ConfirmButton>
      )}
      {isRetryable && task.steps.length > 0 && <RetryFrom {...{ task, act, onOvertaken }} />}
      {hasEnded(task.state) && task.undo === 'owed' && (
        <ConfirmButton
          label="Undo"
          question="Undo this task's steps? It cannot be retried afterwards."
          yes="Yes, undo them"
          no="Keep them"
          onConfirm={() => act('undo')}
          onOvertaken={onOvertaken}
        />
      )}
      {task.undo === 'failed' && (
        <button type="button" class="primary" onClick={() => act('undo')}>
          Run failed undos again
        </button>
      )}
      {!hasEnded(task.state) && (
        <ConfirmButton
          label="Cancel task"
          question={`Cancel this task? ${task.undo ? 'Its steps will be undone, and it' : 'It'} cannot be resumed afterwards.`}
          yes="Yes, cancel it"
          no="Keep it"
          onConfirm={() => act('cancel')}
          onOvertaken={onOvertaken}
        />
      )}
      <button type="button" onClick={onExport}>
        Export
      </button>
      {hasEnded(task.state) && (
        <ConfirmButton
          label="Delete"
          look="plain"
          question={`Delete this task${task.childCount > 0 ? ' and all its children' : ''} for good?`}
          yes="Yes, delete it"
          no="Keep it"
          onConfirm={onDelete}
          onOvertaken={onOvertaken}
        >
          <p>Only the audit's record of who did what stays.</p>
          {task.undo === 'failed' && <p>Its failed undos are written off, and will never run.</p>}
        </ConfirmButton>
      )}
    </div>
  );
}

function RetryFrom({ task, act, onOvertaken }: Omit<Props, 'onExport' | 'onDelete'>): JSX.Element {
  const [from, setFrom] = useState('');
  return (
    <ConfirmButton
      label="Retry from a step"
      look="plain"
      question="Retry from which step?"
      yes="Retry from there"
      no="Not now"
      onOpen={() => setFrom(task.steps.at(-1)?.name ?? '')}
      onConfirm={() => act('retry', { from })}
      onOvertaken={onOvertaken}
    >
      <StepChoice steps={task.steps} value={from} onChange={setFrom} />
      <p>
        The results of this step and of all after it are forgotten, and their work is done again.
      </p>
    </ConfirmButton>
  );
}

interface ChoiceProps {
  steps: TaskDetail['steps'];
  value: string;
  onChange: (name: string) => void;
}

function StepChoice({ steps, value, onChange }: ChoiceProps): JSX.Element {
  return (
    <select
      aria-label="Step"
      value={value}
      onChange={(event) => onChange(event.currentTarget.value)}
    >
      {steps.map(({ name, error }) => (
        <option key={name} value={name}>
          {isolated(name) + (error ? ' (failed)' : '')}
        </option>
      ))}
    </select>
  );
}
