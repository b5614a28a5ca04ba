import type { JSX } from 'preact';
import type { KeyUse, Stats } from '../../../admin/replies.js';
import { Badge, type Tone } from '../../shared/notices.js';
import { hrefOf } from '../../shared/route.js';

/** The encryption keys, while a rotation is under way or one is missing. */
export function Keys({ of: { keys } }: { of: Stats['encryption'] }): JSX.Element | null {
  if (keys.every(({ position }) => position === 0)) return null;
  return (
    <section class="card stack tight" aria-label="Encryption keys">
      <h2>Encryption keys</h2>
      {keys.map((key) => {
        const [tone, title, advice] = standingOf(key);
        return (
          <div class="row" key={key.id}>
            <Badge tone={tone}>{title}</Badge>
            <code>{key.id}</code>
            <span class="muted">{advice}</span>
            {key.position !== 0 && key.latestTaskId && (
              <a href={hrefOf('tasks', { search: key.latestTaskId })}>Its newest task</a>
            )}
          </div>
        );
      })}
    </section>
  );
}

function standingOf({ position, inUse }: KeyUse): [tone: Tone, title: string, advice: string] {
  if (position === null) return ['red', 'Missing', 'Tasks need it. Put it back in encryptionKey.'];
  if (position === 0) return ['green', 'Current', 'It encrypts what is stored now.'];
  if (inUse) return ['amber', 'In use', 'Keep it until its tasks are purged.'];
  return ['grey', 'Not in use', 'Nothing that is stored needs it.'];
}
