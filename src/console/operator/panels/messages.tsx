import type { JSX } from 'preact';
import { Receipt } from '../parts/receipts.js';
import { Panel, type PanelProps } from './panel.js';

const MOST_SHOWN = 20;

/** The caller's messages that are still in the task's inbox. The timeline has all the others. */
export function UnreadMessages({ task, events }: PanelProps): JSX.Element | null {
  const logged = events.reduce((count, { messages = [] }) => count + messages.length, 0);
  const unread = task.metadata?.messages.slice(logged) ?? [];
  if (unread.length === 0) return null;
  return (
    <Panel title="Unread messages">
      {unread.slice(0, MOST_SHOWN).map((receipt, index) => (
        <Receipt key={index} of={receipt} />
      ))}
      {unread.length > MOST_SHOWN && <p class="muted">And {unread.length - MOST_SHOWN} more.</p>}
    </Panel>
  );
}
