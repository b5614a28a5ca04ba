import { pack, unpack, type Packed } from '../../lib/stored-value.js';
import type { Outcome } from '../../log/stored-calls.js';
import type { Driver } from '../driver.js';
import { Scope, type LoopCall } from '../machine/calls.js';
import { describe } from '../waits/deadline.js';
import type { LastAnswer } from './last-answer.js';

interface RoundResult {
  next?: unknown;
  done?: unknown;
}

/** `run.loop`. It begins at the state that the latest round stored. */
export async function loop(
  run: Driver,
  answers: LastAnswer,
  name: string,
  initial: unknown,
  body: (state: unknown) => unknown,
): Promise<unknown> {
  if (typeof body !== 'function') {
    throw new TypeError(`The loop "${name}" needs a state, and then a function for its rounds.`);
  }
  const { scope: around, host } = run;
  const packed = (what: string, value: unknown): Packed =>
    pack(value, `The ${what} of the loop "${name}"`, host.errors);
  const ask = (ends?: LoopCall['ends']): Promise<Outcome | undefined> =>
    run.ask({
      is: 'loop',
      kind: 'loop',
      name,
      scope: around,
      ends,
      valueFor: (outcome) => outcome,
    });

  const first = packed('state', initial);
  let last = await ask();
  while (!last?.isDone) {
    const round = (last?.round ?? 0) + 1;
    const scope = new Scope('round', around, [name, round]);
    scope.namePrefix = `${scope.unitName}/`;
    const before = answers.get();
    const given = unpack(last ?? first, host.errors);
    const result = (await run.within(scope, async () => body(given))) as RoundResult;
    const isDone = endsLoop(name, result);
    const state = isDone ? packed('result', result.done) : packed('state', result.next);
    const said = answers.get() === before ? undefined : answers.get();
    last = await ask({ scope, round, state, isDone, said });
  }
  return unpack(last, host.errors);
}

function endsLoop(name: string, result: unknown): boolean {
  const given = Object(result) as RoundResult;
  const has = (key: 'next' | 'done'): boolean => given[key] !== undefined;
  // Either may be there and undefined, as in a loop with no state or no result.
  if (has('done') !== has('next')) return has('done');
  if (!has('done') && 'done' in given !== 'next' in given) return 'done' in given;
  throw new TypeError(
    `A round of the loop "${name}" must return either { next } or { done }, and returned ${describe(result)}.`,
  );
}
