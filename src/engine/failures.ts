import { RunAbortedError } from '../api/skill-errors.js';
import { fromStoredError, toStoredError, type ErrorClasses } from '../lib/stored-error.js';
import type { StoredError } from '../log/entries.js';
import type { CallPromise } from './call-promise.js';
import type { Failure } from './machine/inputs-and-commands.js';
import type { Scope } from './machine/scope.js';
import { catchStray, isStray } from './stray-rejections.js';

/** The errors that a run has given its skill, and what the skill has done with them. */
export class Failures {
  private readonly names = new WeakMap<object, string>();
  private given: { promise: CallPromise<unknown>; error: unknown; scope: Scope }[] = [];

  constructor(private readonly classes: ErrorClasses | undefined) {}

  /**
   * Makes the error for a stored failure. The first run gets this form too, and not the original,
   * so that a `catch` takes the same path there as on a replay.
   */
  revive(name: string, stored: StoredError): Error {
    const error = fromStoredError(stored, this.classes);
    this.names.set(error, name);
    return error;
  }

  /** Describes what the skill threw, with the names of the stored failures that it is or wraps. */
  of(thrown: unknown): Failure {
    const causes: string[] = [];
    // A set visits what is added while it is being iterated, so this goes to any depth.
    const errors = new Set([thrown]);
    for (const error of errors) {
      const name = this.names.get(error as object);
      if (name !== undefined) causes.push(name);
      if (errors.size < MAX_CAUSES) for (const inner of innerErrorsOf(error)) errors.add(inner);
    }
    return { error: toStoredError(thrown, this.classes), causes };
  }

  reject<T>(promise: CallPromise<T>, error: unknown, scope: Scope): void {
    const given = { promise: promise as CallPromise<unknown>, error, scope };
    promise.reject(error);
    if (error instanceof RunAbortedError) return catchStray(error, () => {});
    if (!promise.isAwaited) this.given.push(given);
    catchStray(error, () => promise.isAwaited && this.given.push(given));
  }

  /** The first error that nothing has awaited, or that has fallen out of a branch which nothing awaits. */
  firstIgnored(within?: Scope): { error: unknown } | undefined {
    return this.given.find(
      ({ promise, error, scope }) =>
        (!promise.isAwaited || isStray(error)) && (!within || scope.isWithin(within)),
    );
  }

  /**
   * As `firstIgnored`, for a try that has ended. The errors inside that try are then dropped, since
   * the try's own outcome accounts for them.
   */
  takeIgnored(scope: Scope): { error: unknown } | undefined {
    const first = this.firstIgnored(scope);
    this.given = this.given.filter((one) => !one.scope.isWithin(scope));
    return first;
  }
}

/**
 * A bound on the search of causes, since a getter may make a new cause each time that it is read.
 */
const MAX_CAUSES = 100_000;

/** An error's `cause`, and the `errors` of what `Promise.any` throws. */
function innerErrorsOf(error: unknown): unknown[] {
  try {
    const { cause, errors } = Object(error) as { cause?: unknown; errors?: unknown };
    return Array.isArray(errors) ? [cause, ...(errors as unknown[])] : [cause];
  } catch {
    return [];
  }
}
