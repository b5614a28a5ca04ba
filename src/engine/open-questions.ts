import { markFinal } from '../lib/final-errors.js';
import type { CallPromise } from './call-promise.js';
import type { Scope } from './machine/scope.js';

const IGNORED_NO =
  'A question or an approval was declined, but the skill never awaited it, and went on. Await each run.suspend() and run.approval().';

/** The questions and approvals that are open in a run, so that a missing `await` cannot skip one. */
export class OpenQuestions {
  private readonly scopes = new Map<CallPromise<unknown>, Scope>();

  add(asked: CallPromise<unknown>, scope: Scope): void {
    this.scopes.set(asked, scope);
    // One that is declined before anything has awaited it is kept for the end of its scope.
    void asked.settled().then((answer) => {
      if (asked.isAwaited || !isRefusal(answer)) this.scopes.delete(asked);
    });
  }

  /**
   * Waits for the questions and approvals in this scope that nothing has awaited, and throws if one
   * is declined. One that lost a `Promise.race` counts as awaited, and one whose own scope has
   * ended was withdrawn with it.
   */
  async settleWithin(around: Scope): Promise<void> {
    for (const [asked, scope] of this.scopes) {
      if (asked.isAwaited || scope.closedBy || !scope.isWithin(around)) continue;
      if (isRefusal(await asked.settled())) throw markFinal(new Error(IGNORED_NO));
    }
  }
}

function isRefusal(answer: unknown): boolean {
  return (Object(answer) as { approved?: unknown }).approved === false;
}
