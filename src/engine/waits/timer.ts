import { types } from 'node:util';
import type { Driver } from '../driver.js';
import type { WaitKind } from '../machine/state.js';
import { checkDuration, describeValue, timeAfter } from './deadline.js';
import { resolved, waiting, type Wait } from './wait.js';

export const TIMER: WaitKind = { noun: 'sleep', title: 'Timer' };

/** `run.sleep`. Its end is fixed when it is first reached, and holds through a retry. */
export function timer(run: Driver, name: string, msOrDate: number | Date): Wait<void> {
  const now = run.host.clock.now();
  const ms = types.isDate(msOrDate) ? msOrDate.getTime() - now : msOrDate;
  if (typeof ms !== 'number' || Number.isNaN(ms)) {
    throw new TypeError(
      `The sleep "${name}" needs a number of milliseconds or a valid Date, and got ${describeValue(msOrDate)}.`,
    );
  }
  checkDuration(`The length of the sleep "${name}"`, ms);
  return {
    name,
    kind: 'timer',
    startsNothing: true,
    open(earlier) {
      const until = earlier?.wait?.until ?? timeAfter(now, Math.max(ms, -now));
      return waiting({ name, kind: 'timer', until });
    },
    expire: () => resolved(name),
  };
}
