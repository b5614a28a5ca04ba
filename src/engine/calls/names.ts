import type { Driver } from '../driver.js';

export function checkName(name: string): string {
  if (typeof name === 'string' && name !== '') return name;
  throw new TypeError('A step or a wait needs a name.');
}

/** The name with the prefix of the calling code's scope, such as its round. */
export function fullName(run: Driver, name: string): string {
  const { namePrefix } = run.scope;
  return checkName(name).startsWith(namePrefix) ? name : namePrefix + name;
}
