import type { TaskState } from '../../protocol/model.js';
import type { Stats } from '../replies.js';
import type { ViewContext } from './api.js';
import { h, repeat } from './dom.js';
import type { Tone } from './widgets.js';

interface Tile {
  label: string;
  href?: string;
  /** Of a count above zero. */
  tone?: Tone;
  count(stats: Stats): number;
}

function ofStates(label: string, tone: Tone | undefined, ...states: TaskState[]): Tile {
  const count = ({ tasks }: Stats): number => states.reduce((n, one) => n + (tasks[one] ?? 0), 0);
  return { label, tone, count, href: `#/tasks?state=${states.join()}` };
}

export const WAITING: TaskState[] = ['TASK_STATE_INPUT_REQUIRED', 'TASK_STATE_AUTH_REQUIRED'];

const TILES: Tile[] = [
  ofStates('Waiting', 'amber', ...WAITING),
  ofStates('Working', 'blue', 'TASK_STATE_WORKING'),
  ofStates('Completed', undefined, 'TASK_STATE_COMPLETED'),
  ofStates('Failed', 'red', 'TASK_STATE_FAILED'),
  { label: 'Queued runs', count: ({ backlog }) => backlog.count },
  { label: 'Dead webhooks', tone: 'red', count: ({ deliveries }) => deliveries.dead },
];

/** The headline counts. While they cannot be read they show a dash, and never a stale number. */
export function statsStrip({ api, signal }: ViewContext): HTMLElement {
  const tiles = TILES.map((tile) => ({ ...tile, figure: h('strong', {}, '–') }));
  void repeat(2000, signal, async () => {
    const stats = await api.get<Stats>('stats').catch(() => undefined);
    for (const tile of tiles) {
      const count = stats && tile.count(stats);
      tile.figure.textContent = count?.toLocaleString('en') ?? '–';
      tile.figure.className = (count && tile.tone) || '';
    }
  });
  const views = tiles.map(({ label, href, figure }) =>
    h(href ? 'a' : 'div', { class: 'card stat', href }, label, figure),
  );
  return h('section', { class: 'stats', 'aria-label': 'Totals' }, ...views);
}
