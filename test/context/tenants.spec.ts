import { once } from 'node:events';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { A2ATasksService } from 'nest-a2a';
import { z } from 'zod';
import { Clock } from '../../src/lib/clock.js';
import { fail, script, ScriptAgent } from '../support/scripts.js';
import { describeOnPostgres } from '../support/database.js';
import { tokenFor } from '../support/tokens.js';
import { until, untilState } from '../support/until.js';
import { startTenants } from './support/tenants.js';

const HOUR = 3600_000;

describeOnPostgres('with many tenants at once, a task has its own context and credentials', () => {
  let app;
  beforeAll(async () => void (app = await startTenants()));
  afterAll(() => app?.close());

  /**
   * Plays a scene for each tenant at the same time. The scene calls `look` from the code under test
   * `looks` times, and resolves to the task whose code that is.
   */
  async function forEachTenant(scene, { looks = 1, tenants = 12 } = {}) {
    const play = async (tid) => {
      const token = await tokenFor('ann', [], { tid });
      const seen = [];
      const look = async () => void seen.push(await app.witness());
      const [agent, other] = ['script', 'other'].map((id) => app.agent(id, { token }));
      const start = (skill) => agent.start(script(skill));
      const { id: taskId = '' } = await scene({ tid, look, seen, start, agent, other });
      await until(() => seen.length >= looks);
      const own = { tenant: tid, taskId, request: undefined, credentials: `${tid}.${tid}` };
      expect(seen).toEqual(Array.from({ length: looks }, () => own));
    };
    await Promise.all(Array.from({ length: tenants }, (_, n) => play(`tenant-${n}`)));
    expect(app.inherited.splice(0).filter(Boolean)).toEqual([]);
  }

  /** A task that is unloaded at `wait`, is woken by `wake`, and then looks. */
  const woken = (wait, wake) =>
    forEachTenant(async (scene) => {
      const task = await scene.start((run) => wait(run).then(scene.look));
      await app.unloaded(task);
      await wake(task, scene);
      return task;
    });

  const bankTaskOf = (tid, state) =>
    until(async () => {
      const filter = { caller: `${tid}.${tid}`, state: `TASK_STATE_${state}` };
      return (await app.bank.app.get(A2ATasksService).list(filter)).items[0];
    });

  test('on its first run, in a step and in a transaction', () =>
    forEachTenant(
      ({ look, start }) =>
        start(async (run) => {
          await look();
          await run.step('step', look);
          await run.transaction('transaction', look);
        }),
      { looks: 3 },
    ));

  test('after the queue', () =>
    forEachTenant(({ look, other }) => other.send(script(look)), { tenants: 300 }));

  test('in a direct reply', () =>
    forEachTenant(({ look, other }) => other.send(script(look), { skill: 'direct' })));

  test("when the app starts it inside another tenant's request", () =>
    forEachTenant(async ({ tid, look }) => {
      const caller = { id: 'ann', claims: { tid } };
      let id;
      const text = script((run) => ((id = run.taskId), look()));
      await app.asIntruder('send', { agent: 'script', text, caller });
      return { id };
    }));

  test('after a timer', () =>
    woken(
      (run) => run.sleep('nap', HOUR),
      () => void (app.app.get(Clock).shiftMs += HOUR),
    ));

  test('after a signal', () =>
    woken(
      (run) => run.waitForSignal('go'),
      ({ id }) => app.asIntruder('signal', id, 'go'),
    ));

  test('after an answer', () =>
    woken(
      (run) => run.suspend('sure', { prompt: 'Sure?' }),
      ({ id }) => app.asIntruder('answer', id, { text: 'yes' }),
    ));

  test('in notify, and after a vote', () =>
    forEachTenant(
      async ({ tid, look, start }) => {
        let approvalId;
        const notify = ({ id }) => ((approvalId = id), look());
        const options = { prompt: 'Pay?', approvers: { ids: ['maria'] }, notify };
        const task = await start((run) => run.approval('sign-off', options).then(look));
        await app.unloaded(task);
        const by = { id: 'maria', claims: { tid } };
        await app.asIntruder('vote', approvalId, { approved: true, by });
        return task;
      },
      { looks: 2 },
    ));

  test('in the schema of a signal that finds the run loaded', () =>
    forEachTenant(async ({ look, seen, start }) => {
      let looking;
      const schema = z.string().refine(() => (looking ??= look()).then(() => true));
      let isWaiting = false;
      const task = await start(async (run) => {
        const signal = run.waitForSignal('go', { schema });
        await run.step('stay', () => ((isWaiting = true), until(() => seen.length > 0)));
        await signal;
      });
      await until(() => isWaiting);
      await app.asIntruder('signal', task.id, 'go', 'now');
      return task;
    }));

  test('in a child', () =>
    forEachTenant(async ({ look, agent }) => {
      let id;
      const child = script((run) => ((id = run.taskId), look()));
      await agent.send(script((run) => run.delegate('child', ScriptAgent, child)));
      return { id };
    }));

  test('after a child', async () => {
    const child = script((run) => run.waitForSignal('go'));
    await woken(
      (run) => run.delegate('child', ScriptAgent, child),
      async ({ id }) => {
        const { items } = await app.tasks.list({ parent: id });
        await app.asIntruder('signal', items[0].id, 'go');
      },
    );
  });

  test('in the job that follows a remote task, and after it', () =>
    woken(
      (run) => run.delegate('pay', app.remote, 'Pay.', { skill: 'pay', unload: true }),
      async (task, { tid, agent }) => {
        const { id } = await bankTaskOf(tid, 'WORKING');
        await app.bank.app.get(A2ATasksService).signal(id, 'release');
        await untilState(agent, task.id, 'COMPLETED');
      },
    ));

  test('in the job that cancels a remote task', () =>
    forEachTenant(async ({ tid, look, start }) => {
      const task = await start(async (run) => {
        await run.step('look', look);
        await run.delegate('pay', app.remote, 'Pay.', { skill: 'pay', unload: true });
      });
      await app.unloaded(task);
      await app.asIntruder('cancel', task.id);
      await bankTaskOf(tid, 'CANCELED');
      return task;
    }));

  test('after its replica was lost', () =>
    forEachTenant(async ({ look, start }) => {
      let isRunning = false;
      const task = await start((run) =>
        run.attempt > 1 ? look() : ((isRunning = true), once(run.signal, 'abort')),
      );
      await until(() => isRunning);
      await app.sql(
        `UPDATE $schema.task SET lease = gen_random_uuid(), lease_expires_at = now() WHERE id = $1`,
        [task.id],
      );
      return task;
    }));

  test("after an operator's retry", () =>
    forEachTenant(async ({ look, agent }) => {
      let tries = 0;
      const work = () => (++tries > 1 ? look() : fail('Not yet.')());
      const task = await agent.send(script((run) => run.step('work', work)));
      await app.admin.post(`tasks/${task.id}/retry`);
      return task;
    }));

  test('in an undo after a failure', () =>
    forEachTenant(({ look, start }) =>
      start(async (run) => {
        await run.step('hold', () => 'held', { undo: look });
        throw new Error('Broken.');
      }),
    ));

  test("in an abort listener and an undo, after another tenant's request cancels it", () =>
    forEachTenant(
      async ({ look, start }) => {
        let isRunning = false;
        const hold = ({ signal }) => {
          isRunning = true;
          return new Promise((resolve) => signal.addEventListener('abort', () => resolve(look())));
        };
        const task = await start((run) => run.step('hold', hold, { undo: look }));
        await until(() => isRunning);
        await app.asIntruder('cancel', task.id);
        return task;
      },
      { looks: 2 },
    ));

  test("in the module's own log of its failure", async () => {
    const { id } = await app.send(fail('Broken.'));
    const line = app.lines.find((one) => JSON.stringify(one).includes(`Task ${id} of`));
    expect(line).toMatchObject({ taskId: id });
    expect(line.req).toBeUndefined();
  });

  test('while a request does have its own, which these tests would see', async () => {
    let seen;
    Object.assign(app.tasks, { spy: async () => (seen = await app.witness()) });
    await app.asIntruder('spy');
    expect(seen).toMatchObject({
      request: expect.stringMatching(/^Bearer /),
      credentials: 'undefined.undefined',
    });
  });
});
