import { never } from '../../lib/deferred.js';
import { toStoredError } from '../../lib/stored-error.js';
import { pack, unpack, type Packed } from '../../lib/stored-value.js';
import type { Outcome } from '../../log/stored-calls.js';
import type { LoopCall } from '../machine/calls.js';
import { Scope } from '../machine/scope.js';
import { describeValue } from '../waits/deadline.js';
import type { RunParts } from '../run-parts.js';
import type { LastAnswer } from './last-answer.js';

interface RoundResult {
  next?: unknown;
  done?: unknown;
}

/** `run.loop`. It begins at the state that the latest round stored. */
export async function loop(
  parts: RunParts,
  answers: LastAnswer,
  name: string,
  initial: unknown,
  body: (state: unknown) => unknown,
): Promise<unknown> {
  if (typeof body !== 'function') {
    throw new TypeError(`The loop "${name}" needs a state, and then a function for its rounds.`);
  }
  const { driver } = parts;
  const { scope: around, host } = driver;
  const packed = (what: string, value: unknown): Packed =>
    pack(value, `The ${what} of the loop "${name}"`, host.errors);
  const ask = (
    end?: Pick<LoopCall, 'ends' | 'threw' | 'isInternal'>,
  ): Promise<Outcome | undefined> =>
    driver.ask({
      is: 'loop',
      kind: 'loop',
      name,
      scope: around,
      ...end,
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
    let ended: { isDone: boolean; state: Packed };
    try {
      const result = (await driver.within(scope, async () => body(given))) as RoundResult;
      if (parts.questions) await parts.questions.settleWithin(scope);
      const isDone = endsLoop(name, result);
      if (!isDone) refuseOpenWait(scope);
      ended = {
        isDone,
        state: isDone ? packed('result', result.done) : packed('state', result.next),
      };
    } catch (error) {
      await ask({ threw: { scope, error: toStoredError(error) }, isInternal: true });
      throw error;
    }
    const said = answers.get() === before ? undefined : answers.get();
    const hasIgnoredFailure = (): boolean => driver.failures.firstIgnored(scope) !== undefined;
    last = await ask({ ends: { scope, round, ...ended, said, hasIgnoredFailure } });
    if (last) continue;
    driver.fail(driver.failures.firstIgnored(scope)?.error);
    return never();
  }
  return unpack(last, host.errors);
}

/**
 * Throws if a wait for a signal or a message is still open at the end of a round. Such a wait has
 * lost a plain `Promise.race`, and would take a post that is meant for the next round.
 */
function refuseOpenWait(round: Scope): void {
  for (const call of round.calls) {
    if (call.is !== 'wait' || call.exclusiveTopic === undefined || call.scope.unit !== round)
      continue;
    throw new Error(
      `The wait "${call.name}" is still open at the end of its round, and would take a ${call.kind} that is meant for the next. If it lost a Promise.race, use run.race(), which withdraws its losers.`,
    );
  }
}

function endsLoop(name: string, result: unknown): boolean {
  const given = Object(result) as RoundResult;
  const has = (key: 'next' | 'done'): boolean => given[key] !== undefined;
  // The key may be present with the value `undefined`, as in a loop with no state or no result.
  if (has('done') !== has('next')) return has('done');
  if (!has('done') && 'done' in given !== 'next' in given) return 'done' in given;
  throw new TypeError(
    `A round of the loop "${name}" must return either { next } or { done }, and returned ${describeValue(result)}.`,
  );
}
