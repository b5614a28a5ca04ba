import type { JSX } from 'preact';
import { hrefOf } from '../../shared/route.js';

/** Each leads to the tasks that have it. */
export function Labels({ of }: { of: Record<string, string> }): JSX.Element | null {
  const labels = Object.entries(of).map(([key, value]) => `${key}:${value}`);
  if (labels.length === 0) return null;
  return (
    <span class="tags">
      {labels.map((label) => (
        <a key={label} href={hrefOf('tasks', { label })}>
          <bdi>{label.slice(0, label.indexOf(':'))}</bdi>:
          <bdi>{label.slice(label.indexOf(':') + 1)}</bdi>
        </a>
      ))}
    </span>
  );
}
