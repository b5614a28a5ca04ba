import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { TaskRejectedError } from 'nest-a2a';
import { RemoteAgent } from 'nest-a2a/client';
import { z } from 'zod';
import { deferred } from '../../src/lib/deferred.js';
import { until } from '../support/until.js';
import { outputsOf, questionOf, stateOf, statusText } from '../support/wire.js';
import {
  fail,
  notebook,
  script,
  ScriptAgent,
  scriptFor,
  startScripts,
} from '../support/scripts.js';

const DAY = 24 * 3600_000;
const schema = z.object({ approved: z.boolean() });

// With one slot, anything that waits in its slot is a deadlock.
let app, caller, self;
beforeAll(async () => {
  app = await startScripts({
    options: { runs: { concurrency: 1 }, limits: { delegationDepth: 4, children: 60 } },
  });
  ({ caller } = app);
  const headers = { Authorization: `Bearer ${caller.options.token}` };
  self = new RemoteAgent({ url: app.url, headers });
});
afterAll(() => app.close());

const childrenOf = ({ id }) =>
  app.sql('SELECT id, state FROM $schema.task WHERE parent_id = $1 ORDER BY id', [id]);
const resultOf = async (task) => outputsOf(await app.reaches(task, 'COMPLETED')).at(-1);
const stateNow = async (id) => stateOf(await app.tasks.get(id));

describe.each([
  ['a child', () => ScriptAgent, {}],
  ['a remote task', () => self, {}],
  ['a remote task with unload', () => self, { unload: true }],
])('%s', (kind, agent, given) => {
  const delegate = (run, fn, options = {}) =>
    run.delegate('work', agent(), scriptFor(run, fn), { ...given, ...options });
  /** A skill for the other task, which tells its id. */
  const other = (fn) => {
    const id = deferred<string>();
    return { id: id.promise, skill: (run) => (id.resolve(run.taskId), fn(run)) };
  };

  test('completes in a chain three deep', async () => {
    const level = (n) => async (run) =>
      n ? `${n}${(await delegate(run, level(n - 1))).text}` : run.caller.id;
    expect(outputsOf(await app.send(level(3)))).toEqual(['321caller']);
  });

  test('gives how it ended', async () => {
    const declines = () => Promise.reject(new TaskRejectedError('No.'));
    const task = await app.send(async (run) => {
      const { finishReason, statusText: why } = await delegate(run, declines);
      return [finishReason, why];
    });
    expect(outputsOf(task)).toEqual([['rejected', 'No.']]);
  });

  test('asks through its parent, and streams around the question', async () => {
    async function* asks(run) {
      yield 'Before, ';
      const { approved } = await run.suspend('q', { prompt: 'Go?', payload: { price: 5 }, schema });
      yield `after: ${approved}`;
    }
    const task = await app.send(async (run) => {
      await delegate(run, asks, { stream: true });
    });
    expect([statusText(task), questionOf(task).suspendPayload, outputsOf(task)]).toEqual([
      'Go?',
      { price: 5 },
      ['Before, '],
    ]);
    await expect(app.tasks.answer(task.id, { data: { approved: 1 } })).rejects.toThrow(
      /not accepted.*approved/,
    );
    await app.reaches(task, 'INPUT_REQUIRED');
    await app.tasks.answer(task.id, { text: 'yes' });
    expect(outputsOf(await app.reaches(task, 'COMPLETED'))).toEqual(['Before, after: true']);
  });

  test('gets credentials, which no log or post keeps', async () => {
    const login = async (run) => (await run.requireAuth('key', { prompt: 'Key?' })).length;
    const task = await app.send(async (run) => (await delegate(run, login)).data);
    expect(stateOf(task)).toBe('AUTH_REQUIRED');
    expect(outputsOf(await caller.answer(task, 's3cret'))).toEqual([6]);
    for (const table of ['event', 'inbox']) {
      expect(await app.sql(`SELECT FROM $schema.${table} WHERE body LIKE '%s3cret%'`)).toEqual([]);
    }
  });

  test("that withdraws its question has the parent's withdrawn too", async () => {
    const { id, skill } = other(async (run) => {
      const branches = {
        asked: () => run.suspend('q', { prompt: 'Q' }),
        told: () => run.waitForSignal('s'),
      };
      return (await run.race('r', branches)).key;
    });
    const task = await app.send(async (run) => (await delegate(run, skill)).text);
    await app.tasks.signal(await id, 's');
    expect(await resultOf(task)).toBe('told');
  });

  test.each([
    ['its parent is canceled', (task) => caller.call('CancelTask', { id: task.id })],
    ['it loses a race', (task) => app.tasks.signal(task.id, 'stop')],
  ])('is canceled when %s', async (_name, stop) => {
    const { id, skill } = other((run) => run.sleep('long', DAY));
    const task = await app.start(async (run) => {
      await run.race('r', {
        work: () => delegate(run, skill),
        stop: () => run.waitForSignal('stop'),
      });
      await run.sleep('long', DAY);
    });
    await app.unloaded({ id: await id });
    await stop(task);
    await until(async () => (await stateNow(await id)) === 'CANCELED');
  });

  test('is stopped while its parent has failed, and a retry gets its result', async () => {
    let isBroken = true;
    const ids: string[] = [];
    const skill = (run) => (
      ids.includes(run.taskId) || ids.push(run.taskId),
      run.waitForSignal('s')
    );
    const task = await app.start(async (run) => {
      const breaks = run.waitForSignal('break').then(() => isBroken && fail('Broken.')());
      return (await Promise.all([delegate(run, skill), breaks]))[0].text;
    });
    await app.unloaded({ id: await until(() => ids[0]) });
    await until(async () =>
      (await app.events(task)).some(
        ({ kind: one, wait }) => one === 'delegated' || wait?.kind === 'child',
      ),
    );
    await app.tasks.signal(task.id, 'break');
    await app.reaches(task, 'FAILED');
    const isChild = kind === 'a child';
    if (isChild)
      expect((await app.admin.get(`tasks/${ids[0]}`)).blocked.code).toBe('PARENT_FAILED');
    else await until(async () => (await stateNow(ids[0])) === 'CANCELED');
    isBroken = false;
    await app.admin.post(`tasks/${task.id}/retry`);
    await app.tasks.signal(await until(() => ids[isChild ? 0 : 1]), 's', 'done');
    expect([await resultOf(task), ids.length]).toEqual(['done', isChild ? 1 : 2]);
  });

  if (kind === 'a child') return;
  test('that someone else answered first has our answer reported as having no effect', async () => {
    const { id, skill } = other(
      async (run) => (await run.suspend('q', { prompt: 'Go?', schema })).approved,
    );
    const task = await app.send(async (run) => (await delegate(run, skill)).data);
    await app.tasks.answer(await id, { text: 'yes' });
    await expect(app.tasks.answer(task.id, { text: 'no' })).rejects.toMatchObject({ status: 409 });
    expect(await resultOf(task)).toBe(true);
  });

  test(`${given.unload ? 'holds no run' : 'stays loaded'} while it works`, async () => {
    let runs = 0;
    const { id, skill } = other((run) => run.waitForSignal('s'));
    const task = await app.start(async (run) => (runs++, (await delegate(run, skill)).text));
    await app.unloaded({ id: await id });
    if (given.unload) await app.unloaded(task);
    await app.tasks.signal(await id, 's', 'done');
    expect([await resultOf(task), runs]).toEqual(['done', given.unload ? 2 : 1]);
  });
});

describe('children', () => {
  test('fan out, once each, and come back together', async () => {
    let runs = 0;
    const { notes, note } = notebook();
    const numbers = [...Array(50).keys()];
    const skills = numbers.map((n) => script(note(n)));
    const task = await app.send(async (run) => {
      runs++;
      return (
        await Promise.all(skills.map((skill, n) => run.delegate(`c:${n}`, 'script', skill)))
      ).map(({ data }) => data);
    });
    expect([outputsOf(task), notes.toSorted((a, b) => a - b)]).toEqual([[numbers], numbers]);
    expect(runs).toBeLessThan(10);
  });

  test('are hidden from the caller, and answered only on the root', async () => {
    const asks = script((run) =>
      run.suspend('q', { prompt: 'Q', approverScopes: ['boss'] }).then(() => run.answeredBy.id),
    );
    const task = await app.send(async (run) => (await run.delegate('c', 'script', asks)).text);
    const [child] = await childrenOf(task);
    await expect(caller.get(child.id)).rejects.toMatchObject({ code: -32001 });
    expect(
      (await caller.call('ListTasks', { pageSize: 100 })).tasks.map(({ id }) => id),
    ).not.toContain(child.id);
    await expect(app.tasks.answer(child.id, { text: 'x' })).rejects.toThrow(task.id);
    await expect(caller.answer(task, 'x')).rejects.toThrow('insufficient_scope');
    await app.tasks.answer(task.id, { text: 'x', by: { id: 'manager' } });
    expect(await resultOf(task)).toBe('manager');
  });

  test('that are queued never start once their parent is canceled', async () => {
    const gate = deferred();
    const { notes, note } = notebook();
    const work = script((run) => run.step('bank', () => (note('call')(), gate.promise)));
    const task = await app.start((run) =>
      Promise.all([...Array(20).keys()].map((n) => run.delegate(`c:${n}`, 'script', work))),
    );
    await until(() => notes.length);
    await caller.call('CancelTask', { id: task.id });
    gate.resolve();
    await until(async () =>
      (await childrenOf(task)).every(({ state }) => state === 'TASK_STATE_CANCELED'),
    );
    expect(notes).toEqual(['call']);
  });

  test('are canceled by a parent that ends, and kept by one that can be retried', async () => {
    const waits = script((run) => run.waitForSignal('s'));
    let work = fail('Down.');
    const parent = (other) => async (run) => {
      const child = run.delegate('c', 'script', waits);
      await run.waitForSignal('go');
      return other(run, child);
    };
    const ends = await app.start(parent(() => 'done'));
    const fails = await app.start(
      parent(async (run, child) => (await run.step('work', work), (await child).text)),
    );
    for (const task of [ends, fails]) {
      await until(async () => (await childrenOf(task)).length);
      await app.tasks.signal(task.id, 'go');
    }
    await app.reaches(ends, 'COMPLETED');
    await until(async () => (await childrenOf(ends))[0].state === 'TASK_STATE_CANCELED');

    await app.reaches(fails, 'FAILED');
    const [child] = await childrenOf(fails);
    await app.tasks.signal(child.id, 's', 'kept');
    expect((await app.admin.get(`tasks/${child.id}`)).blocked.code).toBe('PARENT_FAILED');
    expect((await app.admin.request('DELETE', `tasks/${child.id}`)).status).toBe(409);
    expect(
      (await app.admin.post('tasks/purge', { state: ['completed'] })).body.taskIds,
    ).not.toContain(child.id);
    work = async () => undefined as never;
    await app.admin.post(`tasks/${fails.id}/retry`);
    expect([await resultOf(fails), (await childrenOf(fails)).length]).toEqual(['kept', 1]);
  });

  test('of a child that has failed are canceled when the root ends', async () => {
    const waits = script((run) => run.sleep('long', DAY));
    const fails = script((run) =>
      Promise.all([run.delegate('c', 'script', waits), run.waitForSignal('go').then(fail('No.'))]),
    );
    const task = await app.start((run) => run.delegate('c', 'script', fails));
    const child = await until(async () => (await childrenOf(task))[0]);
    const grandchild = await until(async () => (await childrenOf(child))[0]);
    await app.tasks.signal(child.id, 'go');
    await until(async () => (await stateNow(grandchild.id)) === 'CANCELED');
  });

  test('in a circle end at the depth limit, which is named', async () => {
    const circle = async (run) => {
      const {
        finishReason,
        text,
        statusText: why,
      } = await run.delegate('again', 'script', run.text);
      return finishReason === 'stop' ? text : why;
    };
    expect(outputsOf(await app.send(circle))[0]).toMatch(
      /limit of 4 levels \(limits.delegationDepth\)/,
    );
  });

  test.each([
    [
      'an unknown agent',
      (run) => run.delegate('c', 'nobody', 'x'),
      /"nobody" is not an agent of this app/,
    ],
    ['a class that is no agent', (run) => run.delegate('c', Map, 'x'), /Map is not an agent/],
    [
      "a skill beyond the caller's scopes",
      (run) => run.delegate('c', 'script', 'x', { skill: 'special' }),
      /insufficient_scope/,
    ],
    [
      'more than the limit',
      (run) => Promise.all([...Array(61).keys()].map((n) => run.delegate(`${n}`, 'script', 'x'))),
      /limits.children/,
    ],
  ])('are refused for %s', async (_name, call, problem) => {
    expect(
      outputsOf(await app.send((run) => call(run).catch((error) => error.message)))[0],
    ).toMatch(problem);
  });
});
