import { MisuseError } from '../../lib/misuse-error.js';
import type { Behaviour, Driver } from '../driver.js';
import type { RaceCall } from '../machine/calls.js';
import type { Undos } from './undos.js';

interface RaceOptions {
  /** Given for a race of the skill's own, whose losers may owe undos. */
  undos?: Undos;
}

/** Runs each branch in a scope of its own, and settles as the winner does, once its losers are undone. */
export async function race<Key extends string>(
  driver: Driver,
  name: string,
  branches: Record<Key, () => unknown>,
  { undos }: RaceOptions = {},
): Promise<{ key: Key; value: unknown }> {
  const { scope } = driver;
  const call: RaceCall & Behaviour<Key> = {
    is: 'race',
    kind: 'race',
    name,
    scope,
    isInternal: !undos,
    startsNothing: true,
    keys: checkedKeys(name, branches),
    branches: new Map(),
    tickets: 0,
    valueFor: (outcome) => outcome?.value as Key,
  };
  const winner = driver.ask(call);
  const results = new Map<string, Promise<unknown>>();
  for (const [key, branch] of call.branches) {
    const result = driver.within(branch, async () => branches[key as Key]());
    const end = (): void => driver.tell({ is: 'branchEnded', race: call, key });
    results.set(key, result);
    result.then(end, end);
  }
  const key = await winner;
  await undos?.performLost(name, scope);
  return { key, value: await results.get(key) };
}

function checkedKeys(name: string, branches: Record<string, unknown>): string[] {
  const keys = Object.keys(Object(branches) as object);
  const wrong = keys.find((key) => typeof branches[key] !== 'function');
  if (keys.length === 0) throw new MisuseError(`The race "${name}" needs at least one branch.`);
  if (wrong === undefined) return keys;
  throw new MisuseError(
    `The branch "${wrong}" of the race "${name}" must be a function, such as () => run.sleep(…).`,
  );
}
