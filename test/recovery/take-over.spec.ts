import { once } from 'node:events';
import { expect, test } from '@jest/globals';
import { never } from '../../src/lib/deferred.js';
import { HOUR } from '../support/simulation/programs.js';
import { World } from '../support/simulation/world.js';

// What a run makes of a log that a crash has cut short.

const named = (world, kind) => world.task.log.filter((entry) => entry.kind === kind);

test.each([
  ['had not come to it', false, true],
  ['had gone past it', true, false],
])('run.patched after a crash of old code that %s', async (_when, passes, isPatched) => {
  const world = new World({
    async skill(run) {
      await run.step('first', () => 1);
      const patched = world.runs > 1 && (await run.patched('fee'));
      if (passes) await run.step('second', () => 2);
      await run.step('last', async () => {
        if (world.runs === 1) await world.time.sleep(100).then(() => world.crash());
      });
      return { patched };
    },
  });
  expect((await world.ending()).result).toEqual({ patched: isPatched });
});

test('crashes with progress between them do not add up', async () => {
  const world = new World({
    onLoad: () => world.runs <= 8 && world.time.after(2500, () => world.crash()),
    async skill(run) {
      for (let poll = 0; poll < 30; poll++) {
        await run.step(`poll ${poll}`, () => poll);
        await run.sleep(`nap ${poll}`, 900);
      }
    },
  });
  expect((await world.ending()).state).toBe('TASK_STATE_COMPLETED');
  expect(named(world, 'interrupted').length).toBeGreaterThan(5);
});

test("a race's deadline that passed before the take-over wins, and its step does not start again", async () => {
  let starts = 0;
  const world = new World({
    queueMs: () => (world.runs === 0 ? 1 : 2 * HOUR),
    onLoad: () => world.runs === 1 && world.time.after(200, () => world.crash()),
    async skill(run) {
      const { key } = await run.race('r', {
        work: () => run.step('work', () => (++starts === 1 ? never() : 'done')),
        late: () => run.sleep('deadline', HOUR),
      });
      return { key };
    },
  });
  expect([(await world.ending()).result, starts]).toEqual([{ key: 'late' }, 1]);
});

test("a loser's child is canceled though the replay is won before that branch comes to it", async () => {
  const world = new World({
    isScripted: true,
    onLoad: () => world.runs === 1 && world.time.after(3000, () => world.crash()),
    async skill(run) {
      const { key } = await run.race('r', {
        quick: () => run.step('work', () => (world.runs === 1 ? never() : 'done')),
        slow: () => world.time.sleep(1500).then(() => run.delegate('pay', 'payer', 'go')),
      });
      const [child] = world.task.children.values();
      await run.sleep('after', HOUR);
      return { key, child: child.log.at(-1).status.state };
    },
  });
  expect((await world.ending()).result).toEqual({ key: 'quick', child: 'TASK_STATE_CANCELED' });
});

test('an undo does not wait out the grace for a step that its replay comes to late', async () => {
  let waitedMs;
  const world = new World({
    queueMs: () => 1,
    onLoad: () => world.runs === 1 && world.time.after(500, () => world.cancel()),
    async skill(run) {
      const since = world.time.now();
      await world.time.sleep(100);
      const undo = () => void (waitedMs = world.time.now() - since);
      await run.step(
        'hold',
        ({ signal }) => once(signal, 'abort').then(() => signal.throwIfAborted()),
        { undo },
      );
    },
  });
  await world.ending();
  expect(waitedMs).toBeLessThan(1000);
});
