import type { JSX } from 'preact';
import type { VoteView } from '../../admin/approval-replies.js';
import { isolated } from './direction.js';
import { RelativeTime } from './time.js';

/** Who has voted on an approval, how, when and why. */
export function Votes({ of }: { of: VoteView[] }): JSX.Element {
  return (
    <ol class="timeline" aria-label="Votes">
      {of.map(({ by, approved, reason, at, override }, index) => (
        <li key={index} class={`stack ${approved ? 'green' : 'red'}`}>
          <div class="row">
            <strong>{`${isolated(by)} ${approved ? 'approved' : 'declined'}${override ? ' by override' : ''}`}</strong>
            <span class="end muted">
              <RelativeTime at={at} />
            </span>
          </div>
          {reason && (
            <p class="prose" dir="auto">
              {reason}
            </p>
          )}
        </li>
      ))}
    </ol>
  );
}
