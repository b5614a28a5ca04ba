import type { JSX } from 'preact';
import type { Stats } from '../../../admin/replies.js';
import type { TaskState } from '../../../protocol/model.js';
import type { Tone } from '../../shared/notices.js';
import { hrefOf } from '../../shared/route.js';
import { usePolled } from '../../shared/use-polled.js';
import { PAUSED } from './states.js';
import { useOperator } from './use-operator.js';

interface Tile {
  label: string;
  href?: string;
  /** The colour that the count has while it is above zero. */
  tone?: Tone;
  /** It is shown only while its count is above zero. */
  isRare?: boolean;
  count: (stats: Stats) => number;
}

function countOf({ tasks }: Stats, states: TaskState[]): number {
  return states.reduce((sum, state) => sum + (tasks[state] ?? 0), 0);
}

function ofStates(label: string, states: TaskState[], tone?: Tone): Tile {
  const count = (stats: Stats): number => countOf(stats, states);
  return { label, tone, count, href: hrefOf('tasks', { state: states.join() }) };
}

/** The tasks that wait for an answer or a vote. A child's pause is counted on its root. */
export function waitingIn(stats: Stats): number {
  return Math.max(0, countOf(stats, PAUSED) - stats.pausedChildren);
}

const TILES: Tile[] = [
  {
    label: 'Waiting',
    tone: 'amber',
    href: hrefOf('tasks', { state: PAUSED.join(), root: 'true' }),
    count: waitingIn,
  },
  ofStates('Working', ['TASK_STATE_WORKING'], 'blue'),
  ofStates('Completed', ['TASK_STATE_COMPLETED']),
  ofStates('Failed', ['TASK_STATE_FAILED'], 'red'),
  {
    label: 'Blocked',
    tone: 'amber',
    href: hrefOf('tasks', { blocked: 'true' }),
    count: ({ blocked }) => blocked.count,
  },
  {
    label: 'Queued runs',
    href: hrefOf('tasks', { queued: 'true' }),
    count: ({ backlog }) => backlog.count,
  },
  {
    label: 'Failed undos',
    tone: 'red',
    href: hrefOf('tasks', { undo: 'failed' }),
    count: ({ undos }) => undos.failed,
  },
  {
    label: 'Failing webhooks',
    tone: 'red',
    href: hrefOf('webhooks', { state: 'failing' }),
    count: ({ failingDeliveries, failingEvents }) => failingDeliveries - failingEvents,
  },
  {
    label: 'Failing events',
    isRare: true,
    tone: 'red',
    href: hrefOf('webhooks', { state: 'failing' }),
    count: ({ failingEvents }) => failingEvents,
  },
];

/** The headline counts. While they cannot be read they show a dash, and never a stale number. */
export function StatsStrip(): JSX.Element {
  const { api } = useOperator();
  const { value, error } = usePolled(() => api.get<Stats>('/stats'));
  return (
    <section class="stats" aria-label="Totals">
      {TILES.map(({ label, href, tone, isRare, count }) => {
        const figure = value && !error ? count(value) : undefined;
        if (isRare && !figure) return null;
        return (
          <a key={label} class="card stat" href={href}>
            {label}
            <strong class={figure ? tone : undefined}>{figure?.toLocaleString('en') ?? '–'}</strong>
          </a>
        );
      })}
    </section>
  );
}
