import { beforeEach, describe, expect, test } from '@jest/globals';
import { A2AAgent, Run, Skill, TaskFailedError, TaskRejectedError } from 'nest-a2a';
import { deferred } from '../../src/lib/deferred.js';
import { idsOf } from '../admin/support/admin.js';
import { useRig } from '../support/rig.js';
import { fail, notebook, play, script, startScripts } from '../support/scripts.js';
import { describeOnPostgres } from '../support/database.js';
import { tokenFor } from '../support/tokens.js';
import { sorted } from '../support/sorted.js';
import { until } from '../support/until.js';
import { outputsOf, stateOf, statusText } from '../support/wire.js';

const description = 'Runs a script.';

@A2AAgent({ id: 'payouts', name: 'Payouts', description })
class PayoutsAgent {
  @Skill({ description, default: true, onError: 'block' }) careful(@Run() run) {
    return play(run);
  }
  @Skill({ description, concurrency: { limit: 1 } }) single(@Run() run) {
    return play(run);
  }
  @Skill({ description, rate: { limit: 3, perMs: 3600_000 } }) rated(@Run() run) {
    return play(run);
  }
}

const rig = useRig({}, { providers: [PayoutsAgent] });
const payouts = async (tid = 'acme') =>
  rig.agent('payouts', { token: await tokenFor('ann', [], { tid }) });
const groups = async (query = '') => (await rig.admin.get(`failures?${query}`)).items;
const retryAll = (body) => rig.admin.post('tasks/retry', body);
const times = (count, make) => Promise.all(Array.from({ length: count }, (_, n) => make(n)));
let isBroken;

beforeEach(async () => {
  isBroken = true;
  for (const action of ['cancel', 'purge'])
    await rig.admin.post(`tasks/${action}`, { since: '2000-01-01' });
});

describe("onError: 'block'", () => {
  function payout(where) {
    const { notes, note } = notebook();
    const letter = () => {
      if (isBroken) throw new TypeError('No such template.', { cause: new Error('ENOENT') });
      return 'Dear Ann';
    };
    const skill = script(async (run) => {
      await run.step('pay', note('paid'), { undo: note('reversed') });
      return where === 'in a step' ? run.step('letter', letter) : letter();
    });
    return { notes, skill };
  }

  test.each(['in a step', 'outside one'])(
    'undoes nothing for a bug %s, and goes on once that is mended',
    async (where) => {
      const { notes, skill } = payout(where);
      const task = await (await payouts()).send(skill);
      expect([stateOf(task), statusText(task)]).toEqual([
        'WORKING',
        expect.not.stringContaining('template'),
      ]);
      await rig.unloaded(task);
      expect(await rig.detail(task)).toMatchObject({
        blocked: {
          code: 'ERROR',
          message: expect.stringContaining('TypeError: No such template.'),
        },
        error: { name: 'TypeError', cause: { message: 'ENOENT' } },
        undo: 'owed',
      });
      expect(await rig.retry(task)).toBe(200);
      await rig.logs(task, 'blocked', 2);
      await rig.unloaded(task);
      isBroken = false;
      expect(await rig.retry(task)).toBe(200);
      expect([await rig.resultOf(task), notes]).toEqual(['Dear Ann', ['paid']]);
    },
  );

  test('lets the task be canceled, which undoes it', async () => {
    const { notes, skill } = payout('in a step');
    const task = await (await payouts()).send(skill);
    await rig.unloaded(task);
    await rig.tasks.cancel(task.id);
    await until(async () => (await rig.detail(task)).undo === 'done');
    expect(notes).toEqual(['paid', 'reversed']);
  });

  test('keeps the result of a step that was in flight beside the error', async () => {
    const { notes, note } = notebook();
    const gate = deferred();
    const slow = () => gate.promise.then(note('paid'));
    const task = await (
      await payouts()
    ).send(
      script((run) =>
        Promise.all([
          run.step('pay', slow),
          run.step('letter', isBroken ? fail('Bug.') : () => 'sent'),
        ]),
      ),
    );
    gate.resolve();
    await rig.unloaded(task);
    isBroken = false;
    await rig.retry(task);
    expect([await rig.resultOf(task), notes]).toEqual([['paid', 'sent'], ['paid']]);
  });

  test.each([
    [TaskFailedError, 'FAILED'],
    [TaskRejectedError, 'REJECTED'],
  ])("leaves the skill's own verdict alone: %p", async (Verdict, state) => {
    const skill = script((run) => run.step('s', () => Promise.reject(new Verdict('No.'))));
    expect(stateOf(await (await payouts()).send(skill))).toBe(state);
  });

  describeOnPostgres('on several replicas', () => {
    test('is mended by a deploy, with no operator', async () => {
      const { notes, skill } = payout('in a step');
      const task = await (await payouts()).send(skill);
      await rig.unloaded(task);
      isBroken = false;
      const next = await startScripts({ options: rig.options, providers: [PayoutsAgent] });
      expect([await rig.resultOf(task).finally(() => next.close()), notes]).toEqual([
        'Dear Ann',
        ['paid'],
      ]);
    });
  });
});

const ships = (n, error = `No order ${n} for ann${n}@example.com.`) =>
  script((run) => run.step(`ship ${n}`, () => (isBroken ? fail(error)() : n)));

describe('GET failures', () => {
  test('groups by skill, step and error, whatever their ids, with a filter for lists and retries', async () => {
    const shipped = await times(5, (n) => [rig.acme, rig.globex][n % 2].send(ships(n)));
    for (const status of [403, 500])
      await rig.send((run) => run.step('bill', fail(`Request failed with status code ${status}`)));
    await rig.unloaded(await (await payouts()).send(ships(9)));
    const child = ships(7);
    await rig.send(async (run) => (await run.delegate('handled', 'script', child)).finishReason);

    const all = await groups();
    expect(all.map(({ skill, step, count, blocked }) => [skill, step, count, blocked])).toEqual([
      ['careful', 'ship 9', 1, 'ERROR'],
      ['plain', 'bill', 1, undefined],
      ['plain', 'bill', 1, undefined],
      ['plain', expect.stringMatching(/^ship \d$/), 5, undefined],
    ]);
    const { filter, counts, firstAt, lastAt, retryable, error } = all[3];
    const stamps = sorted(shipped.map(({ status }) => status.timestamp));
    expect([firstAt, lastAt, retryable, error.message]).toEqual([
      stamps[0],
      stamps[4],
      5,
      expect.stringMatching(/^No order/),
    ]);
    expect([counts.length, counts.reduce((a, b) => a + b)]).toEqual([24, 5]);
    expect(await rig.tasks.failures()).toEqual({ items: all, nextCursor: null });
    expect(await rig.admin.all('failures?limit=3')).toEqual(all);

    const ids = idsOf(shipped).sort();
    expect(idsOf(await rig.admin.all(`tasks?${new URLSearchParams(filter)}`)).sort()).toEqual(ids);
    expect(idsOf((await rig.tasks.list(filter)).items).sort()).toEqual(ids);
    const [ofGlobex] = await groups('tenant=globex');
    expect((await retryAll({ ...ofGlobex.filter, dryRun: true })).body.count).toBe(2);
    isBroken = false;
    expect((await retryAll(filter)).body.taskIds.sort()).toEqual(ids);
    for (const task of shipped) await rig.ends(task, 'COMPLETED');
    expect(await groups()).toEqual(all.slice(0, 3));
  });

  test('shows a diverged group with the stored call, and its tasks show both calls', async () => {
    isBroken = false;
    const task = await rig.send((run) =>
      run.suspend('ok', { prompt: 'Pay?', payload: { sum: isBroken ? 9000 : 100 } }),
    );
    isBroken = true;
    await rig.admin.post(`tasks/${task.id}/answer`, { text: 'yes' });
    const asking = (sum) => [
      { name: 'ok', kind: 'question', asks: { prompt: '"Pay?"', payload: `{"sum":${sum}}` } },
    ];
    expect((await rig.blocked(task)).calls).toEqual({ stored: asking(100), asked: asking(9000) });
    await rig.unloaded(task);
    const [group] = await groups();
    expect(group).toMatchObject({
      step: 'ok',
      blocked: 'DIVERGED',
      error: { message: expect.stringContaining('9000') },
    });
    expect((await rig.admin.get('stats')).blocked).toEqual({
      count: 1,
      skills: [{ agent: 'script', skill: 'plain', code: 'DIVERGED', count: 1 }],
    });
    const { items } = await rig.tasks.failures({ blocked: true, since: undefined });
    expect((await rig.tasks.retry(items[0].filter, { dryRun: true })).count).toBe(1);
    expect((await rig.tasks.retry(group.filter, { accept: true })).count).toBe(1);
    expect((await rig.ends(task, 'INPUT_REQUIRED')).question.suspendPayload).toEqual({ sum: 9000 });
  });

  test('counts apart the tasks that cannot be retried, each of which says why', async () => {
    const task = await rig.send((run) => run.step('hold', fail('Full.'), { undo() {} }));
    await until(async () => (await rig.detail(task)).undo === 'done');
    expect(await groups()).toMatchObject([{ count: 1, retryable: 0 }]);
    expect((await rig.detail(task)).whyNotRetried).toMatch(/undos have begun/);
    expect((await retryAll({ agent: 'script' })).body.count).toBe(0);
  });
});

describe('POST tasks/retry', () => {
  test('retries each task once, whatever the clicks, and though it fails again at once', async () => {
    const tasks = await times(30, (n) => [rig.acme, rig.globex][n % 2].send(ships(n)));
    const [{ filter }] = await groups();
    const replies = await times(4, () => retryAll(filter));
    expect(sorted(replies.flatMap(({ body }) => body.taskIds))).toEqual(idsOf(tasks).sort());
    await until(async () => (await groups())[0]?.count === 30);
    expect((await retryAll(filter)).body.count).toBe(0);
    for (const task of tasks) expect((await rig.detail(task)).attempts).toBe(2);
    expect((await rig.admin.get(`audit?taskId=${tasks[0].id}`)).items).toMatchObject([
      { actor: 'operator', action: 'task.retry', details: { filter: Object.keys(filter) } },
    ]);
  });

  test('takes turns with new tasks, even those of the same tenant', async () => {
    const wire = await payouts();
    const { notes, note } = notebook();
    const gate = deferred();
    const old = script((run) =>
      run.step('s', isBroken ? fail('Down.') : () => gate.promise.then(note('old'))),
    );
    await times(12, () => wire.send(old, { skill: 'single' }));
    isBroken = false;
    await retryAll({ skill: 'single' });
    await wire.start(script(note('new')), { skill: 'single' });
    gate.resolve();
    await until(() => notes.length === 13);
    expect(notes.indexOf('new')).toBeLessThan(5);
  });

  test("keeps to the skill's rate", async () => {
    const wire = await payouts();
    const tasks = await times(2, (n) => wire.send(ships(n), { skill: 'rated' }));
    isBroken = false;
    await retryAll({ skill: 'rated' });
    const standing = async () =>
      sorted(
        (await Promise.all(tasks.map(rig.detail))).map(
          ({ state, queued }) => queued?.reason ?? state,
        ),
      ).join();
    await until(async () => (await standing()) === 'TASK_STATE_COMPLETED,rate');
  });

  test.each([
    [{}, /at least one field/],
    [{ state: 'completed' }, /state must be/],
    [{ failure: 'abc' }, /failure must be/],
    [{ agent: 'Script' }, /agent is unknown: .*Script/],
    [{ agent: 'script', before: 'noon' }, /before must be/],
    [{ agent: 'script', from: 'ship 1' }, /from is .*ship 1.*no such step.*ship 0/],
  ])('refuses %j, and changes nothing', async (body, problem) => {
    const tasks = [await rig.acme.send(ships(0)), await rig.acme.send(ships(1))];
    const { status, text } = await retryAll(body);
    expect([status, text]).toEqual([400, expect.stringMatching(problem)]);
    await expect(rig.tasks.retry(body)).rejects.toThrow(problem);
    for (const task of tasks) expect(await rig.kinds(task)).not.toContain('retried');
  });
});

describe('a retry from a step', () => {
  test('runs that step and those after it again, with the same keys, and writes their output anew', async () => {
    const calls = [];
    const task = await rig.send(async (run) => {
      const step = (name, value) =>
        run.step(name, ({ idempotencyKey }) => (calls.push([name, idempotencyKey]), value));
      await step('claim', 1);
      const rate = await step('rate', isBroken ? -1 : 2);
      const sum = await step('sum', rate * 50);
      await run.artifact({ name: 'quote', parts: [{ data: { sum } }] });
      if (sum < 0) throw new Error('The sum is negative.');
    });
    isBroken = false;
    await rig.tasks.retry(task.id, { from: 'rate', by: { id: 'olga' } });
    expect(outputsOf(await rig.ends(task, 'COMPLETED'))).toEqual([{ sum: 100 }]);
    expect(calls.slice(3)).toEqual(calls.slice(1, 3));
    expect((await rig.admin.get(`audit?taskId=${task.id}`)).items).toMatchObject([
      { actor: 'olga', details: { from: 'rate' } },
    ]);
  });

  test('asks an open question anew, and lets the skill take another path', async () => {
    const wire = await payouts();
    const task = await wire.start(
      script(async (run) => {
        const sum = await run.step('sum', () => (isBroken ? 9000 : 100));
        const flagged = sum > 1000 && run.sleep('audit', 3600_000).then(fail('Too much.'));
        await Promise.all([run.suspend('ok', { prompt: `Pay ${sum}?` }), flagged]);
      }),
    );
    await rig.ends(task, 'INPUT_REQUIRED');
    rig.skip(3600_000);
    await rig.blocked(task);
    await rig.unloaded(task);
    isBroken = false;
    expect(await rig.retry(task, { from: 'sum' })).toBe(200);
    expect((await rig.ends(task, 'INPUT_REQUIRED')).question.prompt).toBe('Pay 100?');
  });

  const child = script(() => 'done');
  test.each([
    ['the undo of the step "x"', (run) => run.step('x', () => 1, { undo() {} })],
    ['the transaction "x"', (run) => run.transaction('x', () => 1)],
    ['the delegation "x"', (run) => run.delegate('x', 'script', child)],
    ['the tool call "tool:pay:1"', (run) => run.step('tool:pay:1', () => 1)],
    ['the answer to "x"', (run) => run.suspend('x', { prompt: 'Ok?' })],
    ['the signal "x"', (run) => run.waitForSignal('x')],
    ['a finished round of the loop "x"', (run) => run.loop('x', 0, () => ({ done: 1 }))],
  ])('is refused if it would forget %s', async (what, call) => {
    const task = await (
      await payouts()
    ).start(
      script(async (run) => {
        await run.step('first', () => 1);
        await call(run);
        await run.step('last', () => 1);
        throw new Error('Bug.');
      }),
    );
    await rig.tasks.signal(task.id, 'x');
    if (what.includes('answer')) {
      await rig.ends(task, 'INPUT_REQUIRED');
      await rig.admin.post(`tasks/${task.id}/answer`, { text: 'yes' });
    }
    await rig.blocked(task);
    await rig.unloaded(task);
    const { status, body } = await rig.admin.post(`tasks/${task.id}/retry`, { from: 'first' });
    expect([status, body.message]).toEqual([409, expect.stringContaining(`would forget ${what}`)]);
    expect(await rig.retry(task, { from: 'last' })).toBe(200);
  });
});
