import type { JSX } from 'preact';
import type { StoredError } from '../../../log/entries.js';

/** An error, and under it each of its causes. */
export function ErrorText({ of }: { of: StoredError }): JSX.Element {
  return <p class="prose error-text">{linesOf(of).join('\nCaused by ')}</p>;
}

function linesOf({ name, code, message, cause }: StoredError): string[] {
  const kind = code === undefined ? name : `${name} (${code})`;
  return [`${kind}: ${message}`, ...(cause ? linesOf(cause) : [])];
}
