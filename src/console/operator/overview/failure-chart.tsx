import type { JSX } from 'preact';
import type { FailureGroup } from '../../../admin/replies.js';
import { durationOf, ShortTime } from '../../shared/time.js';
import { countOf } from '../../shared/words.js';

/** When a group's tasks stopped, from its first to its last. */
export function FailureChart({ of }: { of: FailureGroup }): JSX.Element {
  const { counts, count, firstAt, lastAt, blocked } = of;
  const most = Math.max(...counts);
  const lasted = durationOf(Date.parse(lastAt) - Date.parse(firstAt));
  return (
    <figure class={`spark ${blocked ? 'amber' : 'red'}`}>
      <svg
        role="img"
        aria-label={count > 1 ? `${countOf(count, 'task')} over ${lasted}` : 'One task'}
        viewBox={`0 0 ${counts.length} 1`}
        preserveAspectRatio="none"
      >
        {counts.map((inPart, at) => {
          // One task beside a thousand must still be seen.
          const height = inPart && Math.max(inPart / most, 0.08);
          return (
            <rect key={at} x={at + 0.1} y={1 - height} width={0.8} height={height}>
              <title>{countOf(inPart, 'task')}</title>
            </rect>
          );
        })}
      </svg>
      <figcaption>
        <span>
          {count > 1 && 'First '}
          <ShortTime at={firstAt} />
        </span>
        {count > 1 && (
          <span>
            Last <ShortTime at={lastAt} />
          </span>
        )}
      </figcaption>
    </figure>
  );
}
