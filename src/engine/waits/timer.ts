import { types } from 'node:util';
import { MisuseError } from '../../lib/misuse-error.js';
import type { Driver } from '../driver.js';
import type { WaitKind } from '../machine/state.js';
import { checkDuration, describeValue, timeAfter } from './deadline.js';
import { resolved, waiting, type Wait } from './wait.js';

export const TIMER: WaitKind = { noun: 'sleep', title: 'Timer' };

/** A length that is this near to the present time is a timestamp, as of `Date.now() + 1000`. */
const TEN_YEARS_MS = 10 * 365 * 24 * 3600_000;

/** `run.sleep`. Its end is fixed when it is first reached, and holds through a retry. */
export function timer(driver: Driver, name: string, msOrDate: number | Date): Wait<void> {
  const now = driver.host.clock.now();
  const ms = types.isDate(msOrDate) ? msOrDate.getTime() - now : msOrDate;
  if (typeof ms !== 'number' || Number.isNaN(ms)) {
    throw new MisuseError(
      `The sleep "${name}" needs a number of milliseconds or a valid Date, and got ${describeValue(msOrDate)}.`,
    );
  }
  if (typeof msOrDate === 'number' && Math.abs(ms - now) < TEN_YEARS_MS) {
    throw new MisuseError(
      `The sleep "${name}" got ${ms}, which as a length is over 40 years. For a point in time, give it a Date.`,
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
