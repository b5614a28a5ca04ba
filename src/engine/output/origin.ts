import type { OutputOrigin } from '../../log/entries.js';
import type { Scope } from '../machine/scope.js';

/**
 * Where output in this scope is given. The loop is recorded so that the output can be dropped from
 * memory when its round ends.
 */
export function outputOriginOf({ path }: Scope): OutputOrigin {
  return { loop: path.findLast(([, part]) => typeof part === 'number')?.[0] };
}
