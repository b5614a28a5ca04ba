import type { JSX } from 'preact';
import type { QueueView, TaskSummary, WaitView } from '../../../admin/replies.js';
import { Badge, type Tone } from '../../shared/notices.js';
import { settingOf } from '../../shared/settings.js';
import { RelativeTime } from '../../shared/time.js';
import { quoted } from './names.js';
import { TaskLink } from './states.js';

/** What each kind of wait is called, by its name. */
export const WAIT_KINDS = settingOf<Record<string, string>>('wait-kinds') ?? {};

export const UNDO_STATES: Record<NonNullable<TaskSummary['undo']>, [label: string, tone: Tone]> = {
  owed: ['Undo owed', 'amber'],
  due: ['Undoing', 'blue'],
  done: ['Undone', 'grey'],
  failed: ['Undo failed', 'red'],
};

const QUEUE_REASONS: Record<QueueView['reason'], string> = {
  replica: 'until a server with its skill has room',
  concurrency: "by its skill's concurrency limit",
  rate: "by its skill's rate limit",
  paused: 'until its skill is resumed',
  order: 'behind an earlier task in its context',
};

/** What is waited for, and until when. */
export function Wait({ of }: { of: WaitView }): JSX.Element {
  const { name, kind, topic, until, taskId, remote, tries } = of;
  return (
    <span>
      {tries ? `Try ${tries + 1} of the step` : (WAIT_KINDS[kind] ?? kind)} {quoted(name)}
      {topic && topic !== name && ` on the topic ${quoted(topic)}`}
      {remote && ` at ${remote}`}
      {kind === 'child' && taskId && (
        <>
          {' '}
          <TaskLink id={taskId} />
        </>
      )}
      {until && (
        <span class="muted">
          {' '}
          · {kind === 'timer' ? 'due' : 'expires'} <RelativeTime at={until} />
        </span>
      )}
    </span>
  );
}

/** Why a task is queued, and since when. */
export function Queued({ of: { reason, behind, since } }: { of: QueueView }): JSX.Element {
  return (
    <span>
      Queued {QUEUE_REASONS[reason]} {behind && <TaskLink id={behind} />}{' '}
      <span class="muted">
        · <RelativeTime at={since} />
      </span>
    </span>
  );
}

export function UndoBadge({ state }: { state: keyof typeof UNDO_STATES }): JSX.Element {
  const [label, tone] = UNDO_STATES[state];
  return <Badge tone={tone}>{label}</Badge>;
}
