import { expect, jest, test } from '@jest/globals';
import { HOUR } from '../support/simulation/programs.js';
import { World } from '../support/simulation/world.js';

// Moments that are too brief to hit through HTTP.

const FRAGILE = { onCrash: 'fail' };

test.each([
  ['crash', 'has just woken', 2],
  ['shutdown', 'has just woken', 2],
  ['shutdown', 'has not begun', 1],
])(
  "a %s of a run that %s is no attempt, and does not count for onCrash: 'fail'",
  async (fault, _when, run) => {
    const world = new World({
      options: FRAGILE,
      onLoad() {
        if (world.runs !== run) return;
        if (run === 1) world[fault]();
        else world.time.after(0, () => world[fault]());
      },
      skill: (run) => run.sleep('nap', HOUR).then(() => run.attempt),
    });
    expect(await world.ending()).toEqual({ state: 'TASK_STATE_COMPLETED', result: 1 });
    expect(world.runs).toBe(3);
  },
);

test.each(['crash', 'shutdown'])(
  "a %s during a short sleep does not count for onCrash: 'fail'",
  async (fault) => {
    const world = new World({
      options: FRAGILE,
      onLoad: () => world.runs === 1 && world.time.after(200, () => world[fault]()),
      skill: (run) => run.sleep('nap', 900),
    });
    expect((await world.ending()).state).toBe('TASK_STATE_COMPLETED');
  },
);

test("a shutdown of a run that only lingers does not count for onCrash: 'fail'", async () => {
  const world = new World({
    options: FRAGILE,
    onLoad: () => world.runs === 1 && world.time.after(200, () => world.shutdown()),
    skill: (run) => Promise.all([run.sleep('nap', HOUR), run.step('a', () => 1)]),
  });
  expect((await world.ending()).state).toBe('TASK_STATE_COMPLETED');
  expect(world.runs).toBeGreaterThan(1);
});

test.each(['crash', 'shutdown'])(
  "a %s in a step after a wait counts for onCrash: 'fail'",
  async (fault) => {
    const world = new World({
      options: FRAGILE,
      skill: (run) =>
        Promise.all([
          run.sleep('other', 9 * HOUR),
          run.sleep('nap', HOUR).then(() => run.step('pay', () => world[fault]())),
        ]),
    });
    expect((await world.ending()).error.code).toBe('INTERRUPTED');
  },
);

test('a task that crashes each time that it wakes is given up on', async () => {
  const world = new World({
    skill: (run) => (world.runs > 1 && world.crash(), run.sleep('nap', HOUR)),
  });
  expect((await world.ending()).error.code).toBe('TOO_MANY_CRASHES');
});

test('a cancel that meets the closing write has the undo wait for a step in flight', async () => {
  const results: unknown[] = [];
  const world = new World({
    async skill(run) {
      const pay = () => world.time.sleep(500).then(() => 'receipt');
      const paid = run.step('pay', pay, { undo: ({ result }) => results.push(result) });
      await Promise.race([paid, run.sleep('patience', 100)]);
      if (!world.task.hasEnded) world.task.cancel();
    },
  });
  expect((await world.ending()).state).toBe('TASK_STATE_CANCELED');
  expect(results).toEqual(['receipt']);
});

test('a race between a timer and a signal goes by their times, however close they are', async () => {
  for (let seed = 1; seed <= 20; seed++) {
    for (const offsetMs of [-1, 1]) {
      const world = new World({
        seed,
        skill(run) {
          const post = (topic) => () => world.task.post(topic, 1);
          // The first post has the run read its inbox just as the timer comes due.
          world.time.after(96, post('signal:other'));
          world.time.after(100 + offsetMs, post('signal:s'));
          return run.race('r', {
            timer: () => run.sleep('t', 100),
            signal: () => run.waitForSignal('s'),
          });
        },
      });
      expect((await world.ending()).result.key).toBe(offsetMs < 0 ? 'signal' : 'timer');
    }
  }
});

test('a signal wins a race against a branch whose steps keep finishing', async () => {
  let steps = 0;
  const world = new World({
    skill(run) {
      const worker = async (id) => {
        for (let n = 0; n < 300; n++) await run.step(`${id}${n}`, () => ++steps);
      };
      world.time.after(100, () => {
        world.task.post('signal:stop', 1);
        world.check();
      });
      const work = () => Promise.all(['a', 'b', 'c'].map(worker));
      return run.race('r', { work, stop: () => run.waitForSignal('stop') });
    },
  });
  expect((await world.ending()).result.key).toBe('stop');
  expect(steps).toBeLessThan(300);
});

test('results that are ready together in one branch of a race are logged together', async () => {
  const world = new World({
    skill(run) {
      const all = () =>
        Promise.all(Array.from({ length: 200 }, (_, n) => run.delegate(`c${n}`, 'worker', 'x')));
      return run
        .race('r', { all, late: () => run.sleep('late', 99 * HOUR) })
        .then(({ key }) => ({ key }));
    },
  });
  const writes = jest.spyOn(world, 'cut');
  expect((await world.ending()).result).toEqual({ key: 'all' });
  expect(writes.mock.calls.length).toBeLessThan(60);
});

test('a question that is put before the open one blocks the task at its next replay', async () => {
  const world = new World({
    skill(run) {
      const ask = async () => {
        if (world.runs > 1) await run.suspend('added', { prompt: 'Added' });
        await run.suspend('open', { prompt: 'Open' });
      };
      return Promise.all([ask(), run.sleep('nap', 2000).then(() => run.step('remind', () => 1))]);
    },
    answerAfterMs: 9 * HOUR,
  });
  const { blocked } = await world.ending();
  const kinds = world.task.log.map(({ kind }) => kind).filter((kind) => kind !== 'claimed');
  expect(kinds).toEqual(['opened', 'waiting', 'suspended', 'blocked']);
  expect(blocked.message).toMatch(/the question "open".*instead for the question "added"/);
});

test('a run unloads although a hint comes during each read of its inbox', async () => {
  const world = new World({ isScripted: true, skill: (run) => run.waitForSignal('never') });
  const storeOf = world.task.store.bind(world.task);
  let reads = 0;
  world.task.store = (...args) => {
    const store = storeOf(...args);
    const inbox = async (known) => {
      if (++reads < 100) world.time.after(1, () => world.check());
      await new Promise((resolve) => world.time.after(2, resolve));
      return store.inbox(known);
    };
    return { ...store, inbox };
  };
  await world.play();
  expect([world.task.next.to, reads]).toEqual(['sleep', 2]);
});
