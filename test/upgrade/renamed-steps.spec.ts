import { beforeAll, describe, expect, test } from '@jest/globals';
import { Logger } from '@nestjs/common';
import { HOUR } from '../support/simulation/programs.js';
import { World } from '../support/simulation/world.js';

// Formats 1 and 2 stored no scopes. Each task here sleeps, loses its scopes, and wakes under `after`.

beforeAll(() => Logger.overrideLogger(false));

let paid: string[];

async function upgrade(before, after) {
  paid = [];
  const world = new World({
    isScripted: true,
    queueMs: () => 1,
    skill: (run) => (world.runs === 1 ? before : after)(run),
    async beforeLoad() {
      if (world.runs === 2) for (const entry of world.task.log) delete entry.scope;
    },
  });
  const { state, blocked } = await world.ending();
  return { end: blocked?.code ?? state, paid };
}

const pay = (name) => (run) =>
  run.step(name, ({ idempotencyKey }) => (paid.push(name), idempotencyKey));
const payWithNoKey = (name) => (run) => run.step(name, () => paid.push(name));
const nap = (run) => run.sleep('nap', HOUR);
const inTurn =
  (...calls) =>
  async (run) => {
    for (const call of calls) await call(run);
  };
const inside = (name, call) => (run) => run.step(name, () => call(run));

describe('a finished step with no scope that a deploy renames', () => {
  test.each([
    ['reads its key', pay],
    ['has an undo', (name) => (run) => run.step(name, () => paid.push(name), { undo() {} })],
    ['is a transaction', (name) => (run) => run.transaction(name, () => paid.push(name))],
    [
      'lies in an unfinished step',
      (name) =>
        inside(
          'order',
          inTurn(pay(name), (run) => run.sleep('inner', HOUR)),
        ),
    ],
  ])('blocks before it runs again if it %s', async (_, named) => {
    expect(await upgrade(inTurn(named('pay'), nap), inTurn(named('settle'), nap))).toEqual({
      end: 'DIVERGED',
      paid: ['pay'],
    });
  });

  test('is the only one to run again if nothing tells it from a step around others', async () => {
    const [before, after] = [
      ['pay', 'tip'],
      ['settle', 'thank'],
    ].map((names) => inTurn(...names.map(payWithNoKey), nap));
    expect(await upgrade(before, after)).toEqual({
      end: 'DIVERGED',
      paid: ['pay', 'tip', 'settle'],
    });
  });
});

test.each([
  ['a finished step', inTurn(inside('order', pay('pay')), nap, (run) => run.sleep('again', HOUR))],
  ['an unfinished step', inside('order', inTurn(inside('part', pay('pay')), nap))],
  [
    "a race's loser",
    inTurn(
      (run) =>
        run.race('r', {
          slow: () =>
            inside(
              'order',
              inTurn(pay('pay'), (run) => run.sleep('long', HOUR)),
            )(run),
          quick: () => run.sleep('short', 100),
        }),
      nap,
    ),
  ],
])('an unchanged skill goes on with a finished step inside %s', async (_, skill) => {
  expect(await upgrade(skill, skill)).toEqual({ end: 'TASK_STATE_COMPLETED', paid: ['pay'] });
});
