import { MisuseError } from '../../lib/misuse-error.js';
import type { Driver } from '../driver.js';
import { describeValue } from '../waits/deadline.js';

export function checkName(name: string): string {
  if (typeof name === 'string' && name !== '') return name;
  throw new MisuseError(
    `A step or a wait needs a name as its first argument, as in run.sleep('pause', 1000), and got ${describeValue(name)}.`,
  );
}

/** The name with the prefix of the calling code's scope, such as its round. */
export function fullName(driver: Driver, name: string): string {
  const { namePrefix } = driver.scope;
  return checkName(name).startsWith(namePrefix) ? name : namePrefix + name;
}
