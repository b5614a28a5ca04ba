import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { A2AAgent, Run, Skill } from 'nest-a2a';
import { Clock } from '../../src/lib/clock.js';
import { DeployWatch } from '../../src/scheduler/deploy-watch.js';
import { TaskQueue } from '../../src/store/task/task-queue.js';
import { Admin, idsOf } from '../admin/support/admin.js';
import { describeOnPostgres } from '../support/database.js';
import { tokenFor } from '../support/tokens.js';
import { until } from '../support/until.js';
import { message, outputsOf, questionOf, stateOf, statusText } from '../support/wire.js';
import { notebook, play, script, startScripts } from '../support/scripts.js';
import { block, kindsOf, write } from '../support/writes.js';

const DAY = 24 * 3600_000;
const REASON = 'The step "pay" is gone.';
const description = 'Runs a script.';

let app, acme, globex;
const as = async (tid, on = app, agent = 'script') =>
  on.agent(agent, { token: await tokenFor('ann', [], { tid }) });
const detail = ({ id }, on = app) => on.admin.get(`tasks/${id}`);
const resultOf = async (task, on = app) => outputsOf(await on.admin.untilState(task, 'COMPLETED'));
const placeOf = async (task, on = app) => (await on.row(task)).run_state;
const listens = script((run) => run.waitForSignal('go'));

async function blocked(wire = acme, skill = listens, code?) {
  const task = await wire.start(skill);
  await app.unloaded(task);
  await block(app, task, code);
  return task;
}

/** Does what would set a task going, if anything were to. */
async function sweep(on = app) {
  await on.app.get(TaskQueue).wake([]);
  await on.app.get(DeployWatch).sweep();
}

beforeAll(async () => {
  app = await startScripts({ options: { approvals: true } });
  [acme, globex] = [await as('acme'), await as('globex')];
});
afterAll(() => app.close());

describe('a blocked task', () => {
  test('is working to its caller, and gives only operators the reason', async () => {
    const task = await blocked();
    const seen = await acme.get(task.id);
    expect([stateOf(seen), statusText(seen)]).toEqual([
      'WORKING',
      expect.stringMatching(/blocked/),
    ]);
    expect(JSON.stringify(seen)).not.toContain('pay');
    await expect(acme.answer(task, 'yes')).rejects.toThrow('is blocked');

    const view = { code: 'DIVERGED', message: REASON, since: seen.status.timestamp };
    expect((await detail(task)).blocked).toEqual(view);
    expect((await app.admin.get(`tasks?search=${task.id}`)).items[0].blocked).toEqual(view);
    expect((await app.events(task)).at(-1)).toMatchObject({
      kind: 'blocked',
      code: 'DIVERGED',
      reason: REASON,
    });
  });

  test('keeps any text as its reason, and is listed even if that is too long to show', async () => {
    const [odd, long] = [await blocked(), await blocked()];
    await block(app, odd, 'REPLAY_FAILED', 'a\0b \ud800');
    await block(app, long, 'REPLAY_FAILED', 'x'.repeat(40_000));
    const listed = async ({ id }) => (await app.admin.get(`tasks?search=${id}`)).items[0].blocked;
    expect((await listed(odd)).message).toBe('a\0b \ud800');
    expect(await listed(long)).toMatchObject({
      code: 'REPLAY_FAILED',
      message: expect.stringMatching(/too long/),
    });
    expect((await detail(long)).blocked.message).toHaveLength(40_000);
  });

  test('is found and canceled by a filter, and its undos then run', async () => {
    const { notes, note } = notebook();
    const books = script(async (run) => {
      await run.step('book', note('book'), { undo: note('undo') });
      await run.waitForSignal('go');
    });
    const [ours, theirs] = [await blocked(globex, books), await blocked(acme)];
    const asleep = await globex.start(listens);
    const list = async (query) => idsOf(await app.admin.all(`tasks?tenant=globex&${query}`));
    expect([await list('blocked=true'), await list('blocked=false')]).toEqual([
      [ours.id],
      [asleep.id],
    ]);
    const { body } = await app.admin.post('tasks/cancel', { blocked: true, tenant: 'globex' });
    expect(body.taskIds).toEqual([ours.id]);
    await until(async () => (await detail(ours)).undo === 'done');
    expect([notes, await list('blocked=true')]).toEqual([['book', 'undo'], []]);
    expect((await detail(theirs)).blocked).toBeDefined();
  });

  test('is woken by no time, signal or vote, and has them all once it is retried', async () => {
    const approvers = { scopes: ['approve'] };
    const task = await acme.send(
      script(async (run) => {
        const [, signal, { approved }] = await Promise.all([
          run.sleep('nap', 3600_000),
          run.waitForSignal('go'),
          run.approval('ok', { prompt: 'Pay?', approvers }),
        ]);
        return { signal, approved };
      }),
    );
    await app.unloaded(task);
    await block(app, task);
    await app.tasks.signal(task.id, 'go', 7);
    const token = await tokenFor('maria', ['approve'], { tid: 'acme' });
    const maria = new Admin(`${app.url}/a2a-approvals`, token);
    expect((await maria.post(questionOf(task).approvalId, { approved: true })).status).toBe(200);
    app.app.get(Clock).shiftMs += DAY;
    await sweep();
    expect([await placeOf(task), (await kindsOf(app, task)).at(-1)]).toEqual([
      'blocked',
      'blocked',
    ]);

    const { status, body } = await app.admin.post(`tasks/${task.id}/retry`);
    expect([status, body.blocked]).toEqual([200, undefined]);
    expect(await resultOf(task)).toEqual([{ signal: 7, approved: true }]);
  });

  test('stays blocked since the same time through a try that logs nothing', async () => {
    const task = await blocked();
    const before = (await detail(task)).blocked;
    await write(app, task, { entries: [{ kind: 'claimed', replica: 'a' }], next: { to: 'block' } });
    expect((await detail(task)).blocked).toEqual(before);
  });
});

describe("an operator's retry", () => {
  const retry = ({ id }, body?) => app.admin.post(`tasks/${id}/retry`, body);

  test('is audited with the code and the accept', async () => {
    const task = await blocked();
    expect((await retry(task, { accept: true })).status).toBe(200);
    const { items } = await app.admin.get(`audit?taskId=${task.id}`);
    expect(items).toMatchObject([
      { action: 'task.retry', details: { blocked: 'DIVERGED', accept: true } },
    ]);
  });

  test('takes a child that its code blocked, and not one whose parent failed', async () => {
    const parent = await acme.start(script((run) => run.delegate('c', 'script', listens)));
    const child = await until(
      async () => (await app.admin.get(`tasks?parent=${parent.id}&waitsFor=signal`)).items[0],
    );
    await block(app, child, 'PARENT_FAILED');
    expect(await retry(child)).toMatchObject({
      status: 409,
      text: expect.stringContaining(parent.id),
    });
    await block(app, child);
    await app.tasks.signal(child.id, 'go', 'done');
    expect((await retry(child)).status).toBe(200);
    await app.admin.untilState(parent, 'COMPLETED');
  });

  test('refuses accept for a task that is not blocked, and fields that it does not know', async () => {
    const failed = await acme.send(script(() => Promise.reject(new Error('No.'))));
    expect(await retry(failed, { accept: true })).toMatchObject({
      status: 409,
      text: expect.stringContaining('not blocked'),
    });
    for (const body of [{ accept: 'yes' }, { acept: true }])
      expect((await retry(await blocked(), body)).status).toBe(400);
    expect(stateOf(await detail(failed))).toBe('FAILED');
  });
});

describeOnPostgres('a task that blocks while someone waits for it', () => {
  let idle, wire;
  beforeAll(async () => {
    idle = await startScripts({ options: { runs: { concurrency: 0 } } });
    wire = await as('acme', idle);
  });
  afterAll(() => idle.close());

  /** No replica is left to run it. */
  async function asking() {
    const options = { ...idle.options, runs: { concurrency: 1 } };
    const worker = await startScripts({ options });
    const task = await wire.send(script((run) => run.suspend('q', { prompt: 'Go?' })));
    await worker.unloaded(task).finally(worker.close);
    // As if its last run were from after that replica left.
    await idle.sql(`UPDATE $schema.task SET leased_at = now() WHERE id = $1`, [task.id]);
    return task;
  }

  test('ends a blocking send and its repeat, and leaves a stream open', async () => {
    const fields = { messageId: randomUUID() };
    const sending = wire.send(listens, fields);
    const task = await until(async () => (await idle.admin.get('tasks?queued=true')).items[0]);
    const stream = await wire.stream('SubscribeToTask', { id: task.id });
    await block(idle, task);
    for (const reply of [await sending, await wire.send(listens, fields)])
      expect([reply.id, stateOf(reply)]).toEqual([task.id, 'WORKING']);
    await idle.tasks.cancel(task.id);
    const states = (await stream.read()).map(({ result }) => result.statusUpdate?.status.state);
    expect(states.slice(1)).toEqual(['TASK_STATE_WORKING', 'TASK_STATE_CANCELED']);
  });

  describe.each(['logged', 'posted'])('with an answer that was %s', (how) => {
    async function blockAfter(answer) {
      const task = await asking();
      if (how === 'posted') await write(idle, task, { next: { to: 'queue' } });
      const reply = answer(task).catch((error) => error);
      const stored = `SELECT FROM $schema.inbox WHERE task_id = $1
        UNION ALL SELECT FROM $schema.event WHERE task_id = $1 AND kind = 'answered'`;
      await until(async () => (await idle.sql(stored, [task.id])).length > 0);
      await block(idle, task);
      return { task, reply: await reply };
    }
    const SAYS_WHY = /answer is stored, but the task is blocked.*DIVERGED.*"pay" is gone/;

    test('gives its caller the working task', async () => {
      const { reply } = await blockAfter((task) =>
        wire.call('SendMessage', { message: message('yes', { taskId: task.id }) }),
      );
      expect(statusText(reply.task)).toMatch(/blocked/);
    });

    test('tells the app why', async () => {
      const { reply } = await blockAfter(({ id }) => idle.tasks.answer(id, { text: 'yes' }));
      expect(reply).toMatchObject({ status: 409, message: expect.stringMatching(SAYS_WHY) });
    });

    test('tells an operator why, and does not audit the answer as refused', async () => {
      const { task, reply } = await blockAfter(({ id }) =>
        idle.admin.post(`tasks/${id}/answer`, { text: 'yes' }),
      );
      expect([reply.status, reply.body.message]).toEqual([409, expect.stringMatching(SAYS_WHY)]);
      const { items } = await idle.admin.get(`audit?taskId=${task.id}`);
      expect(items.map(({ action }) => action)).toEqual(['task.answer']);
    });
  });
});

describeOnPostgres('a task that its code blocked is tried again', () => {
  const startReplica = () => startScripts({ options: app.options });
  async function ready(wire?, code?) {
    const task = await blocked(wire, listens, code);
    await app.tasks.signal(task.id, 'go', 'mended');
    await sweep();
    expect(await placeOf(task)).toBe('blocked');
    return task;
  }

  test('when a replica with its skill starts, and when it leaves; but not if its parent failed', async () => {
    const [first, suspended] = [await ready(), await ready(globex, 'PARENT_FAILED')];
    const replica = await startReplica();
    expect(await resultOf(first)).toEqual(['mended']);
    expect(await kindsOf(app, first)).not.toContain('retried');
    const second = await ready(globex, 'REPLAY_FAILED');
    await replica.close();
    expect(await resultOf(second)).toEqual(['mended']);
    expect(await placeOf(suspended)).toBe('blocked');
  });

  test('when a replica with its skill dies, and not one with other skills', async () => {
    const beat = (skill) =>
      app.sql(
        `INSERT INTO $schema.heartbeat (id, alive_since, alive_until, skills)
         VALUES (gen_random_uuid(), now() - interval '1 hour', now(), $1)`,
        [[skill]],
      );
    const task = await ready();
    await beat('script/other');
    await sweep();
    expect(await placeOf(task)).toBe('blocked');
    await beat('script/plain');
    expect(await resultOf(task)).toEqual(['mended']);
  });

  test('when its run had begun before the replica left, and blocks only afterwards', async () => {
    const task = await acme.start(listens);
    await app.unloaded(task);
    await (await startReplica()).close();
    await sweep();
    await block(app, task);
    await app.tasks.signal(task.id, 'go', 'mended');
    expect(await resultOf(task)).toEqual(['mended']);
  });
});

describeOnPostgres('tasks that never started, and whose skill comes back,', () => {
  @A2AAgent({ id: 'back', name: 'Back', description, whenBusy: 'queue' })
  class BackAgent {
    @Skill({ description, default: true }) ordered(@Run() run) {
      return play(run);
    }
    @Skill({ description, rate: { limit: 2, perMs: DAY, per: 'tenant' } }) daily(@Run() run) {
      return play(run);
    }
  }

  test('keep to their rates and to the order of their conversation, however many they are', async () => {
    const providers = [BackAgent];
    const front = await startScripts({ providers, options: { runs: { concurrency: 0 } } });
    const { notes, note } = notebook();
    const wires = [await as('acme', front, 'back'), await as('globex', front, 'back')];
    const ordered = [];
    for (const n of [1, 2, 3, 4]) {
      const takesTurn = script(async (run) => {
        await run.step('begin', note(`begin ${n}`));
        await run.sleep('nap', 20);
        await run.step('end', note(`end ${n}`));
      });
      ordered.push(await wires[0].start(takesTurn, { contextId: 'chat' }));
    }
    const done = script(() => 'done');
    await Promise.all(
      Array.from({ length: 210 }, (_, n) => wires[n % 2].start(done, { skill: 'daily' })),
    );
    await front.close();

    const options = { ...front.options, runs: {} };
    const without = await startScripts({ options });
    await without.sql(`DELETE FROM $schema.heartbeat WHERE 'back/daily' = ANY(skills)`);
    await without.sql(`UPDATE $schema.task SET queued_at = queued_at - interval '2 hours'`);
    const count = async (query) => (await without.admin.all(`tasks?limit=500&${query}`)).length;
    await until(async () => (await count('blocked=true')) === 214);
    expect((await detail(ordered[0], without)).blocked.code).toBe('SKILL_REMOVED');

    const back = await startScripts({ providers, options });
    try {
      await resultOf(ordered.at(-1), back);
      expect(notes).toEqual([1, 2, 3, 4].flatMap((n) => [`begin ${n}`, `end ${n}`]));
      const held = `SELECT FROM $schema.task WHERE held_by LIKE 'rate:%'`;
      await until(async () => (await back.sql(held)).length === 206);
      for (const tenant of ['acme', 'globex'])
        await until(
          async () => (await count(`skill=daily&state=completed&tenant=${tenant}`)) === 2,
        );
      expect([await count('state=submitted'), await count('blocked=true')]).toEqual([206, 0]);
    } finally {
      await Promise.all([back.close(), without.close()]);
    }
  });
});
