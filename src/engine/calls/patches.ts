import { isWithin, patchName } from '../../log/stored-calls.js';
import type { Driver } from '../driver.js';
import type { Scope } from '../machine/scope.js';

/** Answers `run.patched`, once for each name and task. */
export class Patches {
  /** The answers of this run, which may not have been logged yet. */
  private readonly answers = new Map<string, boolean>();

  constructor(private readonly driver: Driver) {}

  async patched(name: string): Promise<boolean> {
    const { driver, answers } = this;
    const { scope } = driver;
    const known = (driver.log.calls.get(patchName(name))?.outcome?.value ?? answers.get(name)) as
      boolean | undefined;
    const value = known ?? !this.hasPassed(name, scope);
    const change = { entries: [{ kind: 'patched', name, value } as const] };
    if (!scope.replaysOnly) answers.set(name, value);
    // `false` is returned with no ticket. The code without the patch awaited nothing here, and an
    // extra turn would change the order of its branches.
    if (!value && known === undefined) driver.send({ is: 'output', scope, change });
    if (!value) return false;
    const call = { is: 'note', kind: 'patch', name: patchName(name), scope, change } as const;
    return driver.ask({ ...call, startsNothing: true, valueFor: () => true });
  }

  /**
   * Whether an earlier run passed this point with code that did not have the patch. It did if the
   * log has a call that this run has yet to ask for, or has the end of the race that this point is
   * in.
   */
  private hasPassed(name: string, scope: Scope): boolean {
    const { log, state } = this.driver;
    if (log.late?.name === patchName(name)) return false;
    if (scope.path.some(([race, key]) => typeof key === 'string' && log.calls.get(race)?.outcome)) {
      return true;
    }
    const { names, cursor, root } = state;
    return [...log.calls.all()].some((call) => {
      if (call.kind === undefined || names.has(call.name)) return false;
      // A call with no stored scope may have been made anywhere, so only its position can tell.
      if (!call.scope) return call.position > cursor;
      // A retry may have made a finished call optional. It still counts, or its work would be done
      // twice.
      const isExcused = call.isOptional && call.outcome !== undefined && !call.outcome.error;
      return (
        isWithin(call, scope.path) && (isExcused || (scope.step ?? root).unreached?.has(call.name))
      );
    });
  }
}
