import { afterEach, beforeAll, describe, expect, jest, test } from '@jest/globals';
import { Logger } from '@nestjs/common';
import { Driver } from '../../src/engine/driver.js';
import { Execution } from '../../src/engine/execution.js';
import { StoredCalls } from '../../src/log/stored-calls.js';
import { checkChanges } from '../support/simulation/changes.js';
import { checkSeed } from '../support/simulation/property.js';

// ENGINE_RUNS is the number of skills to generate, and ENGINE_SEED the seed of the first.
const RUNS = Number(process.env.ENGINE_RUNS ?? 20);
const SEED = Number(process.env.ENGINE_SEED ?? 1);
const TIMEOUT_MS = 120_000 + RUNS * 5000;

beforeAll(() => Logger.overrideLogger(false));
afterEach(() => void jest.restoreAllMocks());

async function sumOver(check, first: number, count: number) {
  let sum = 0;
  for (let seed = first; seed < first + count; seed++) sum += await check(seed);
  return sum;
}

/** Has `change` tamper with each call that a skill makes, before or after the machine takes it. */
function tamper(change) {
  const ask = Reflect.get(Driver.prototype, 'ask');
  jest.spyOn(Driver.prototype, 'ask').mockImplementation(function (this: Driver, call) {
    return change(call, () => ask.call(this, call), this.state);
  });
}

describe('a generated skill', () => {
  test(
    'keeps every promise of the engine, wherever it is stopped',
    async () => expect(await sumOver(checkSeed, SEED, RUNS)).toBeGreaterThan(RUNS),
    TIMEOUT_MS,
  );

  test('breaks one if outcomes are given in the order of the calls, and not of the log', async () => {
    tamper((call, ask, { tickets }) => {
      const promise = ask();
      const index = tickets.findIndex((ticket) => ticket.call === call);
      if (index >= 0) tickets.push(...tickets.splice(index, 1));
      return promise;
    });
    await expect(sumOver(checkSeed, 1, 100)).rejects.toThrow(/^A replay saw .*, where an earlier/);
  });

  test('breaks one if a message stays in the inbox once it is read', async () => {
    tamper((call, ask) => {
      const { consult } = call;
      if (call.kind === 'messages') call.consult = (posts) => ({ ...consult(posts), taken: [] });
      return ask();
    });
    await expect(sumOver(checkSeed, 1, 100)).rejects.toThrow(/^The messages are found as/);
  });
});

describe('a generated skill that a deploy changes', () => {
  test(
    'repeats no stored effect, gets no answer to another question, and blocks as a check foretells',
    async () => expect(await sumOver(checkChanges, SEED, RUNS)).toBeGreaterThanOrEqual(RUNS >> 1),
    TIMEOUT_MS,
  );

  test('repeats an effect if a replay need not reach the stored calls', async () => {
    jest.spyOn(StoredCalls.prototype, 'all').mockReturnValue([]);
    await expect(sumOver(checkChanges, 1, 100)).rejects.toThrow(/^The stored effect .* ran again/);
  });

  test('blocks unforetold if a check finds nothing', async () => {
    jest.spyOn(Execution.prototype, 'problem', 'get').mockReturnValue(undefined);
    await expect(sumOver(checkChanges, 1, 100)).rejects.toThrow(
      /^The check passed a task that blocked/,
    );
  });

  test('gets such an answer if questions are not compared', async () => {
    tamper((call, ask) => ((call.asks = undefined), ask()));
    await expect(sumOver(checkChanges, 1, 100)).rejects.toThrow(/ was given the answer to /);
  });
});
