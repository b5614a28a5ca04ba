import type { JSX } from 'preact';
import type { StoredError } from '../../../log/entries.js';
import { isolated } from '../../shared/direction.js';
import { Folded } from '../../shared/values.js';

/** An error, and under it each of its causes. */
export function ErrorText({ of }: { of: StoredError }): JSX.Element {
  return <p class="prose error-text">{linesOf(of).join('\nCaused by ')}</p>;
}

export function StackTrace({ of: { stack } }: { of: StoredError }): JSX.Element | null {
  if (!stack) return null;
  return (
    <Folded summary="Stack trace">
      <pre tabIndex={0}>{stack}</pre>
    </Folded>
  );
}

function linesOf({ name, code, message, cause }: StoredError): string[] {
  const kind = code === undefined ? name : `${name} (${code})`;
  return [`${kind}: ${isolated(message)}`, ...(cause ? linesOf(cause) : [])];
}
