import type { JSX } from 'preact';
import type { Stats } from '../../../admin/replies.js';
import type { Tone } from '../../shared/notices.js';
import { hrefOf } from '../../shared/route.js';
import { waitingIn } from '../parts/stats.js';

interface Pointer {
  count: number;
  /** What follows the count, for one and for several. */
  texts: [one: string, several: string];
  tone: Tone;
  href: string;
}

/** The work for a person that other screens have. */
export function pointersOf(stats: Stats): Pointer[] {
  const all: Pointer[] = [
    {
      count: waitingIn(stats),
      texts: ['task waits for an answer or a vote', 'tasks wait for an answer or a vote'],
      tone: 'amber',
      href: hrefOf('inbox'),
    },
    {
      count: stats.undos.failed,
      texts: ['task has an undo that failed', 'tasks have an undo that failed'],
      tone: 'red',
      href: hrefOf('tasks', { undo: 'failed' }),
    },
    {
      count: stats.failingDeliveries - stats.failingEvents,
      texts: ['webhook is failing', 'webhooks are failing'],
      tone: 'red',
      href: hrefOf('webhooks', { state: 'failing' }),
    },
    {
      count: stats.failingEvents,
      texts: ['event has not reached its listener', 'events have not reached their listeners'],
      tone: 'red',
      href: hrefOf('webhooks', { state: 'failing' }),
    },
  ];
  return all.filter(({ count }) => count > 0);
}

export function Pointers({ of }: { of: Pointer[] }): JSX.Element | null {
  if (of.length === 0) return null;
  return (
    <div class="pointers">
      {of.map(({ count, texts: [one, several], tone, href }) => (
        <a key={one} class={`card pointer ${tone}`} href={href}>
          <strong>{count.toLocaleString('en')}</strong> <span>{count === 1 ? one : several}</span>
        </a>
      ))}
    </div>
  );
}
