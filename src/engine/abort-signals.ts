import { setMaxListeners } from 'node:events';
import { RunAbortedError } from '../api/skill-errors.js';
import type { Scope } from './machine/scope.js';

/** The abort signals of a run's scopes. Each is made on first use, since many steps need none. */
export class AbortSignals {
  private readonly made = new WeakMap<Scope, { aborter: AbortController; signal: AbortSignal }>();

  /** It aborts when this scope, or one around it, is aborted. */
  of(scope: Scope): AbortSignal {
    if (scope.parent && !canBeAborted(scope)) return this.of(scope.parent);
    let own = this.made.get(scope);
    if (!own) {
      const aborter = new AbortController();
      const around = scope.parent && this.of(scope.parent);
      own = {
        aborter,
        signal: around ? AbortSignal.any([around, aborter.signal]) : aborter.signal,
      };
      // Each step in flight may listen, and there may be any number of those.
      setMaxListeners(0, own.signal);
      this.made.set(scope, own);
      this.abort(scope);
    }
    return own.signal;
  }

  abort(scope: Scope): void {
    if (scope.aborted)
      this.made.get(scope)?.aborter.abort(new RunAbortedError(scope.aborted.cause));
  }
}

function canBeAborted(scope: Scope): boolean {
  if (scope.kind !== 'try') return scope.kind === 'branch';
  const { timeoutMs, isPassive } = scope.step?.call ?? {};
  return timeoutMs !== undefined || Boolean(isPassive);
}
