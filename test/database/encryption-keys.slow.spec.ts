import { randomUUID } from 'node:crypto';
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from '@jest/globals';
import { A2AAgent, Run, Skill } from 'nest-a2a';
import pg from 'pg';
import { listener } from '../events/support/claims.js';
import { fail, play, script, scriptFor, ScriptAgent, startScripts } from '../support/scripts.js';
import { startJsonServer } from '../security/support/server.js';
import { databaseUrl, describeOnPostgres, freshStore } from '../support/database.js';
import { until, untilState } from '../support/until.js';
import { outputsOf, stateOf, statusText } from '../support/wire.js';

const [OLD, NEW] = ['old', 'new'].map((word) => word.repeat(11));
const MISSING = /needs the key "[\w-]{8}", which "encryptionKey" does not list/;

@A2AAgent({
  id: 'desk',
  name: 'Desk',
  description: 'Has skills with options.',
  answerByContext: true,
})
class DeskAgent {
  @Skill({ description: 'Runs it.', default: true, onCrash: 'fail' }) once(@Run() run) {
    return play(run);
  }
  @Skill({
    description: 'One an hour.',
    rate: { limit: 1, perMs: 3600_000, per: ({ input }) => input },
  })
  hourly() {
    return 'done';
  }
}

const asks = script(async (run) => [
  await run.suspend('first', { prompt: 'First?', payload: 'x'.repeat(1000) }),
  await run.suspend('second', { prompt: 'Second?' }),
]);
const listens = script((run) => run.waitForSignal('go'));

describeOnPostgres('encryptContent, as replicas and keys change', () => {
  let store, hooks;
  const running = new Set<any>();

  async function start(encryptionKey, encryptContent, more = {}) {
    const runs = { leaseMs: 2000 };
    const options = { ...store, encryptionKey, encryptContent, approvals: true, runs, ...more };
    const host = await startScripts({ providers: [DeskAgent], options });
    running.add(host);
    const desk = host.agent('desk', host.caller.options);
    const keys = async () => (await host.admin.get('stats')).encryption.keys;
    return { ...host, desk, keys };
  }
  async function stopAll() {
    await Promise.all([...running].map((host) => host.close()));
    running.clear();
  }
  const restart = async (key, isOn) => (await stopAll(), start(key, isOn));

  beforeAll(async () => void (hooks = await startJsonServer()));
  beforeEach(() => void (store = freshStore()));
  afterEach(stopAll);
  afterAll(() => hooks.close());

  test('sends, answers, failures, limits and webhooks match across turning it on and a rotation', async () => {
    const sent = [];
    const taskPushNotificationConfig = { url: `${hooks.url}/same` };
    const configuration = { taskPushNotificationConfig };
    hooks.replies['/same'] = {};
    let host;
    for (const [key, isOn] of [
      ['none', false],
      [OLD, true],
      [[NEW, OLD], true],
    ]) {
      host = await restart(key, isOn);
      const [messageId, contextId] = [randomUUID(), randomUUID()];
      const task = await host.desk.send(asks, { messageId, contextId, configuration });
      const answer = { messageId: randomUUID(), contextId };
      await host.desk.send('one', answer);
      sent.push({ task, opening: { messageId, contextId }, answer });
      await host.send(fail('No such order.'));
      await host.desk.start('account 17', { skill: 'hourly' });
      await until(
        async () =>
          (await host.sql(`SELECT FROM $schema.task WHERE run_state IN ('queued', 'running')`))
            .length === 0,
      );
    }

    for (const { task, opening, answer } of sent) {
      expect((await host.desk.send(asks, opening)).id).toBe(task.id);
      expect(statusText(await host.desk.send('one', answer))).toBe('Second?');
      expect(outputsOf(await host.desk.answer(task, 'two', { configuration }))).toEqual([
        ['one', 'two'],
      ]);
      const { configs } = await host.desk.call('ListTaskPushNotificationConfigs', {
        taskId: task.id,
      });
      expect(configs).toMatchObject([taskPushNotificationConfig]);
    }
    expect((await host.tasks.failures()).items).toMatchObject([{ count: 3 }]);
    const hourly = (await host.tasks.list({ skill: 'hourly' })).items;
    expect(hourly.map(({ state }) => state.slice(11))).toEqual([
      'SUBMITTED',
      'SUBMITTED',
      'COMPLETED',
    ]);
    expect(
      await host.sql(`SELECT FROM $schema.event WHERE body LIKE '%two%' AND body LIKE '{%'`),
    ).toEqual([]);

    // The old key may go once its tasks have, and what was sent under the new one is still known.
    const [current, old] = await host.keys();
    expect([current, old]).toMatchObject([
      { position: 0, inUse: true },
      { position: 1, inUse: true },
    ]);
    const older = await host.sql('SELECT id, state FROM $schema.task WHERE id <= $1', [
      old.latestTaskId,
    ]);
    for (const { id, state } of older) {
      if (state === 'TASK_STATE_SUBMITTED') await host.tasks.cancel(id);
      await until(async () => (await host.admin.request('DELETE', `tasks/${id}`)).status < 300);
    }
    expect(await host.keys()).toEqual([current, { id: old.id, position: 1, inUse: false }]);
    host = await restart(NEW, true);
    expect((await host.desk.send(asks, sent[2].opening)).id).toBe(sent[2].task.id);
  });

  test('a replica without the option makes no second task, and keeps an encrypted one so', async () => {
    const off = await start(OLD, false);
    const on = await start(OLD, true);
    const pairs = await Promise.all(
      Array.from({ length: 20 }, (_, n) =>
        Promise.all([off, on].map(({ caller }) => caller.start(listens, { messageId: `m${n}` }))),
      ),
    );
    expect(pairs.filter(([one, other]) => one.id !== other.id)).toEqual([]);

    const task = await on.send(async (run) => {
      const said = await run.suspend('ask', { prompt: 'What?' });
      await run.delegate(
        'child',
        ScriptAgent,
        scriptFor(run, () => said),
      );
      return [said, await run.waitForSignal('go')];
    });
    await on.close();
    running.delete([...running].at(-1));
    await off.caller.start('a secret answer', { taskId: task.id });
    await off.tasks.signal(task.id, 'go', 'a secret signal');
    expect(outputsOf(await off.reaches(task, 'COMPLETED'))).toEqual([
      ['a secret answer', 'a secret signal'],
    ]);
    expect(await off.sql(`SELECT kind FROM $schema.event WHERE body LIKE '%a secret%'`)).toEqual(
      [],
    );
  });

  test('turning it on waits for a transaction that has started a task', async () => {
    const off = await start(OLD, false);
    const client = new pg.Client(databaseUrl);
    await client.connect();
    try {
      const request = {
        agent: 'script',
        text: listens,
        messageId: 'once',
        caller: { id: 'ann' },
      };
      await client.query('BEGIN');
      const first = await off.tasks.start({ ...request, transaction: client });
      const starting = start(OLD, true);
      const waits = `SELECT FROM pg_locks WHERE relation = '$schema.hash_secret'::regclass AND NOT granted`;
      await until(async () => (await off.sql(waits)).length > 0);
      await client.query('COMMIT');
      expect((await (await starting).tasks.start(request)).id).toBe(first.id);
    } finally {
      await client.end();
    }
  });

  test('a replica that lacks a key leaves its tasks to one that has it', async () => {
    const behind = await start(OLD, true);
    const taker = await start([NEW, OLD], true, { runs: { concurrency: 0 } });
    await taker.tasks.pause('desk', 'once');
    const task = await taker.desk.start(script(() => 'done'));
    // It has the key and the skill, and is too busy to claim anything.
    const busy = await start([NEW, OLD], true, { runs: { concurrency: 1 } });
    let release;
    await busy.start(() => new Promise((resolve) => (release = resolve)));
    await until(() => release);
    await taker.tasks.resume('desk', 'once');
    await until(async () => (await taker.events(task)).some(({ kind }) => kind === 'interrupted'));
    release();

    expect(outputsOf(await untilState(taker.desk, task.id, 'COMPLETED'))).toEqual(['done']);
    expect((await taker.events(task)).map(({ kind }) => kind)).not.toContain('blocked');
    expect(behind.logs.join()).not.toContain('is blocked');
  });

  test('a missing key stops its own tasks and no other, and they go on when it is back', async () => {
    let host = await start(OLD, false);
    const clear = await host.caller.start(listens);
    await host.unloaded(clear);
    host = await restart(OLD, true);
    const configuration = { taskPushNotificationConfig: { url: `${hooks.url}/later` } };
    const contextId = 'talk';
    const [ended, failed, asking, approving, sleeping, undoing] = await Promise.all([
      host.send(() => 'done', { contextId, configuration }),
      host.send(fail('Broken.')),
      host.caller.send(asks),
      host.send((run) => run.approval('pay', { prompt: 'Pay?', approvers: { ids: ['bea'] } })),
      host.desk.start(listens),
      host.start(async (run) => {
        await run.step('hold', () => 1, { undo: () => {} });
        await run.waitForSignal('never');
      }),
    ]);
    await Promise.all([host.unloaded(sleeping), host.unloaded(undoing)]);
    await host.tasks.pause('script', 'plain');
    await host.tasks.signal(clear.id, 'go', 'under the old key');

    await stopAll();
    // With so short a patience, a try that counted would be the delivery's last.
    host = await start(NEW, true, { push: { allowHosts: ['127.0.0.1'], retryForMs: 0 } });
    const { caller, admin, tasks } = host;
    const remembers = async (run) => (await run.conversation()).length;
    const later = await host.start(remembers, { contextId });
    const other = await host.start(remembers);
    await tasks.signal(sleeping.id, 'go');
    await admin.post('tasks/cancel', { undo: 'owed' });
    await tasks.resume('script', 'plain');
    expect(outputsOf(await host.reaches(other, 'COMPLETED'))).toEqual([0]);
    for (const task of [clear, sleeping, undoing, later])
      await until(async () => (await host.row(task)).run_state === 'blocked');

    const reads = await Promise.allSettled([ended, other].map(({ id }) => caller.get(id)));
    expect(reads).toMatchObject([
      { reason: { message: expect.stringMatching(MISSING) } },
      { status: 'fulfilled' },
    ]);
    await expect(caller.answer(asking, 'one')).rejects.toThrow(MISSING);
    await expect(tasks.export(ended.id)).rejects.toThrow(MISSING);
    await expect(admin.get(`tasks/${ended.id}`)).rejects.toThrow(/needs the key/);
    const listed = (await caller.call('ListTasks', {})).tasks.find(({ id }) => id === ended.id);
    expect([stateOf(listed), statusText(listed)]).toEqual([
      'COMPLETED',
      expect.stringMatching(MISSING),
    ]);
    const { items } = await tasks.list();
    expect(items.filter(({ decryptionError }) => decryptionError)).toHaveLength(6);
    expect(
      (await admin.get('tasks?blocked=true')).items.map(({ blocked }) => blocked.code),
    ).toEqual(Array(3).fill('DECRYPTION_FAILED'));
    expect((await admin.get(`tasks?search=${failed.id}`)).items[0].decryptionError).toMatch(
      MISSING,
    );
    expect((await tasks.failures()).items.map(({ error }) => error.message)).toEqual(
      Array(3).fill(expect.stringMatching(MISSING)),
    );
    const { problems } = await tasks.check({});
    expect(
      problems.filter(({ code }) => code === 'DECRYPTION_FAILED').map(({ taskId }) => taskId),
    ).toEqual(expect.arrayContaining([asking.id, approving.id, sleeping.id, later.id]));
    expect((await tasks.retry({ state: 'TASK_STATE_FAILED' })).count).toBe(0);
    expect((await admin.get('approvals')).items).toEqual([]);
    await admin.get('audit');
    expect(await host.keys()).toMatchObject([{ position: 0 }, { position: null, inUse: true }]);
    const [{ id: deliveryId }] = (await admin.get('deliveries')).items;
    await admin.post(`deliveries/${deliveryId}/retry`);
    await until(() => host.logs.some((line) => line.includes(ended.id) && /waits/.test(line)));

    hooks.replies['/later'] = {};
    const before = hooks.requestsTo('/later').length;
    host = await restart([NEW, OLD], true);
    expect(outputsOf(await host.reaches(later, 'COMPLETED'))).toEqual([2]);
    expect(outputsOf(await host.reaches(clear, 'COMPLETED'))).toEqual(['under the old key']);
    await untilState(host.desk, sleeping.id, 'COMPLETED');
    await until(async () => (await host.row(undoing)).undo === 'done');
    expect(statusText(await host.caller.answer(asking, 'one'))).toBe('Second?');
    await until(() => hooks.requestsTo('/later').length > before);
  });

  test('a delivery whose key is lost is shown as failing, and does not keep its task for ever', async () => {
    const providers = [listener('Books', {})];
    const options = { ...store, encryptContent: true };
    const before = await startScripts({ providers, options: { ...options, encryptionKey: OLD } });
    running.add(before);
    const configuration = { taskPushNotificationConfig: { url: `${hooks.url}/lost` } };
    const task = await before.start((run) => run.waitForSignal('never'), { configuration });
    await before.unloaded(task);
    await stopAll();
    const host = await startScripts({ providers, options: { ...options, encryptionKey: NEW } });
    running.add(host);
    await host.admin.post('tasks/cancel', { agent: 'script' });
    const failing = async () => (await host.admin.get('deliveries?state=failing')).items;
    await until(async () => (await failing()).length === 2);
    expect(await failing()).toMatchObject(
      Array(2).fill({ state: 'pending', attempts: 0, lastError: expect.stringMatching(MISSING) }),
    );

    const purge = () => host.tasks.purge({ agent: 'script' });
    const queued = `UPDATE $schema.webhook_delivery SET queued_at = now() - $1::interval`;
    await host.sql(queued, ['23 hours']);
    expect((await purge()).kept).toMatchObject([{ reason: 'OWES_DELIVERY' }]);
    await host.sql(queued, ['25 hours']);
    expect(await purge()).toMatchObject({ taskIds: [task.id], kept: [] });
  });

  test('a delete gives up an undo whose key is lost, and a purge does not', async () => {
    let host = await start(OLD, true);
    const task = await host.start(async (run) => {
      await run.step('hold', () => 1, { undo: () => {} });
      await run.waitForSignal('never');
    });
    await host.unloaded(task);
    host = await restart(NEW, true);
    await host.admin.post('tasks/cancel', { agent: 'script' });
    await until(async () => (await host.row(task)).run_state === 'blocked');

    expect((await host.tasks.purge({ agent: 'script' })).kept).toMatchObject([
      { reason: 'OWES_UNDO' },
    ]);
    expect((await host.admin.request('DELETE', `tasks/${task.id}`)).status).toBe(204);
    expect(await host.keys()).toMatchObject([{ position: 0 }]);
  });

  test('an embedded database can have it too', async () => {
    const host = await start(OLD, true, { database: { embedded: 'memory://' } });
    expect(outputsOf(await host.send(() => 'a secret'))).toEqual(['a secret']);
    expect(await host.sql(`SELECT FROM $schema.event WHERE body LIKE '%a secret%'`)).toEqual([]);
    expect(await host.keys()).toMatchObject([{ inUse: true }]);
  });

  test('retention needs no key', async () => {
    const task = await (await start(OLD, true)).send(() => 'done');
    await stopAll();
    const host = await start(NEW, true, { retention: { maxAgeMs: 0 } });
    await until(async () => !(await host.row(task)));
    expect(await host.keys()).toMatchObject([{ position: 0, inUse: false }]);
  });
});
