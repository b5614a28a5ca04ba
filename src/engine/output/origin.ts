import type { OutputOrigin } from '../../log/entries.js';
import type { Scope } from '../machine/calls.js';

/** The innermost loop around a scope, whose next round makes the output here a thing of the past. */
export function originOf({ path }: Scope): OutputOrigin {
  return { loop: path.findLast(([, part]) => typeof part === 'number')?.[0] };
}
