import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { startReceiver } from '../../support/replicas/receiver.js';
import { databaseUrl, freshStore } from '../../support/database.js';
import { freePort } from '../../support/postgres.js';
import { until } from '../../support/until.js';
import { outputsOf, stateOf } from '../../support/wire.js';
import { callersOf } from './callers.js';
import { loadFixture } from './fixture.js';
import { SOON_MS } from './stage.js';
import { world } from './world.js';

/** Past the fixtures' leases, and what was due in `SOON_MS`. */
const AGE_MS = 1.5 * SOON_MS;
const END_STATES = ['COMPLETED', 'FAILED', 'CANCELED', 'REJECTED'];

/** Today's code on a release's frozen database, for the tests of the enclosing `describe`. */
export class Upgraded {
  readonly schema = freshStore().schema;
  /** What the release answered about its tasks, and the effects that it had begun. */
  seen;
  receiver;
  callers: ReturnType<typeof callersOf>;

  constructor(release, serve, { ageMs = AGE_MS, runs = {} } = {}) {
    let app;
    beforeAll(async () => {
      const [port, url, schema] = [await freePort(), databaseUrl, this.schema];
      this.receiver = await startReceiver();
      this.seen = await loadFixture(release, {
        url,
        schema,
        ageMs,
        receiverUrl: this.receiver.url,
      });
      this.callers = callersOf(port);
      app = await serve({ port, url, schema, runs: { shutdownGraceMs: 0, ...runs } });
    });
    afterAll(() => Promise.all([app?.close(), this.receiver.close()]));
  }

  get names() {
    return Object.keys({ ...this.seen.tasks, ...this.seen.children });
  }

  id(name) {
    return this.seen.tasks[name]?.v1.id ?? this.seen.children[name];
  }

  /** The line of the caller who sent a task. */
  wire(name) {
    return this.callers.wireOf(this.seen.tasks[name].from);
  }

  /** The task as operators see it, since its caller does not see a child. */
  task(name) {
    return this.callers.admin('GET', `tasks/${this.id(name)}`);
  }

  async until(name, check) {
    let task;
    await until(async () => check((task = await this.task(name)))).catch((cause) => {
      throw new Error(`${name} is stuck at ${JSON.stringify(task)}`, { cause });
    });
    return task;
  }

  /** Resolves to the task once it has ended and its undos are over. */
  ended(name) {
    return this.until(name, (task) => END_STATES.includes(stateOf(task)) && task.undo !== 'due');
  }

  /** The steps, undos and model calls that today's code has begun for a task. */
  effects(name, among = world.effects) {
    return among.filter(({ task }) => task === this.id(name));
  }
}

// What callers and operators do to a task. Each gives a function of the app and the task's name.

export const answer = (content) => async (app, name) => {
  await app.until(name, ({ question }) => question);
  await app.wire(name).answer({ id: app.id(name) }, content);
};
export const cancel = (app, name) => app.wire(name).call('CancelTask', { id: app.id(name) });
export const retry = (app, name) => app.callers.admin('POST', `tasks/${app.id(name)}/retry`);

/**
 * A test for each row: a task, what is done to it, how it ends, and the effects that begin now. An end
 * is the `did` that its skill returns, or else a state.
 */
export function testEndings(app: Upgraded, rows: [string, any[], any, string[]][]) {
  test.each(rows)('finishes %s, and repeats nothing', async (name, moves, end, effects) => {
    for (const move of moves) await move(app, name);
    const task = await app.ended(name);
    const isState = typeof end === 'string';
    expect({
      state: stateOf(task),
      did: isState ? undefined : outputsOf(task).at(-1)?.did,
      effects: app.effects(name).map((effect) => effect.name),
    }).toEqual({ state: isState ? end : 'COMPLETED', did: isState ? undefined : end, effects });
  });
  return rows.map(([name]) => name);
}

/** It goes after every test that finishes a task. `finished` names the rows of `testEndings`. */
export function testNothingIsLeft(app: Upgraded, finished: string[]) {
  test('leaves no task of the fixture untested', () => {
    expect(finished.toSorted()).toEqual(app.names.toSorted());
  });

  test('gave each effect that began again the keys that it had', () => {
    const repeats = world.effects.flatMap((now) => {
      const before = app.seen.steps.find(
        ({ task, name }) => task === now.task && name === now.name,
      );
      return before?.idempotencyKey ? [{ now, before }] : [];
    });
    expect(repeats.length).toBeGreaterThan(0);
    for (const { now, before } of repeats) expect(now).toEqual(before);
  });
}
