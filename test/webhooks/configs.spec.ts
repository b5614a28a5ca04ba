import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { A2AAgent, Run, Skill, TaskRejectedError } from 'nest-a2a';
import { startReceiver, withWebhook } from '../support/replicas/receiver.js';
import { startApp } from '../support/app.js';
import { until } from '../support/until.js';
import { message, messageV03, outputsOf } from '../support/wire.js';

@A2AAgent({ id: 'desk', name: 'Desk', description: 'Ends as it is told.' })
class DeskAgent {
  @Skill({ description: 'Ends as it is told.' })
  async act(@Run() run) {
    await run.progress('Working.');
    if (run.text === 'fail') throw new Error('A secret.');
    if (run.text === 'reject') throw new TaskRejectedError('No.');
    if (run.text === 'ask') await run.suspend('confirm', { prompt: 'Sure?' });
    if (run.text === 'login') await run.requireAuth('login', { prompt: 'Who?' });
    return 'done';
  }
}

let server, desk, old, receiver;
beforeAll(async () => {
  receiver = await startReceiver(({ path }, response) => {
    if (path === '/moved') response.setHeader('Location', '/elsewhere');
    return { '/moved': 307, '/silent': 0, '/broken': 500 }[path] ?? 204;
  });
  const push = { allowHosts: ['127.0.0.1'], timeoutMs: 1500, retryForMs: 2500 };
  server = await startApp({
    providers: [DeskAgent],
    options: { push, limits: { pushConfigs: 3 } },
  });
  desk = server.agent('desk');
  old = desk.with({ version: '0.3' });
});
afterAll(async () => {
  await server.close();
  receiver.close();
});

const heard = (task, count = 1) =>
  until(() => receiver.of(task).length >= count && receiver.of(task));
const create = ({ id }, config = {}) =>
  desk.call('CreateTaskPushNotificationConfig', { taskId: id, url: receiver.url, ...config });
const deliveries = ({ id }) =>
  server.sql('SELECT * FROM $schema.webhook_delivery WHERE task_id = $1 ORDER BY seq', [id]);
const dead = (task) =>
  until(async () => (await deliveries(task)).find(({ state }) => state === 'dead'));

describe('a config', () => {
  test('is created, got, listed and deleted in 1.0', async () => {
    const { id: taskId } = await desk.send('ask');
    const named = await create({ id: taskId }, { id: 'mine', token: 't' });
    const unnamed = await create({ id: taskId });
    expect(named).toEqual({ id: 'mine', taskId, url: receiver.url, token: 't' });
    const ref = { taskId, id: 'mine' };
    expect(await desk.call('GetTaskPushNotificationConfig', ref)).toEqual(named);
    const list = (more?) => desk.call('ListTaskPushNotificationConfigs', { taskId, ...more });
    expect(await list()).toEqual({ configs: [named, unnamed] });
    const { nextPageToken: pageToken } = await list({ pageSize: 1 });
    expect(await list({ pageToken })).toEqual({ configs: [unnamed] });

    expect(await desk.call('DeleteTaskPushNotificationConfig', ref)).toEqual({});
    expect(await desk.call('DeleteTaskPushNotificationConfig', ref)).toEqual({});
    expect((await desk.rpc('GetTaskPushNotificationConfig', ref)).error.code).toBe(-32001);
    expect(await list()).toEqual({ configs: [unnamed] });
  });

  test('is set, got, listed and deleted in 0.3', async () => {
    const { id } = await desk.send('ask');
    const call = (verb, params) => old.call(`tasks/pushNotificationConfig/${verb}`, params);
    const [first, second] = ['z', 'a'].map((name) => ({
      taskId: id,
      pushNotificationConfig: { id: name, url: receiver.url },
    }));
    expect(await call('set', first)).toEqual(first);
    await call('set', second);
    expect(await call('get', { id })).toEqual(first);
    expect(await call('get', { id, pushNotificationConfigId: 'a' })).toEqual(second);
    expect(await call('delete', { id, pushNotificationConfigId: 'z' })).toBeNull();
    expect(await call('list', { id })).toEqual([second]);
  });

  test('needs a task, and is refused past the limit', async () => {
    await expect(create({ id: 'none' })).rejects.toMatchObject({ code: -32001 });
    const task = await desk.send('ask');
    for (const id of ['a', 'b', 'c', 'a']) await create(task, { id });
    await expect(create(task, { id: 'd' })).rejects.toThrow('limits.pushConfigs');
  });

  test('that comes with each message of a task is still one config', async () => {
    const task = await desk.send('ask', withWebhook(receiver.url));
    await desk.answer(task, 'yes', withWebhook(receiver.url));
    expect(await deliveries(task)).toHaveLength(2);
  });

  test('with a loopback address that is not allowed is refused, and makes no task', async () => {
    const params = {
      message: message('x', { contextId: 'refused' }),
      ...withWebhook('http://127.0.0.2/'),
    };
    const { error } = await desk.rpc('SendMessage', params);
    expect([error.code, error.message]).toEqual([
      -32602,
      expect.stringContaining('push.allowHosts'),
    ]);
    expect((await desk.call('ListTasks', { contextId: 'refused' })).tasks).toEqual([]);
    await expect(create(await desk.send('x'), { url: 'http://127.0.0.2/' })).rejects.toThrow(
      'push.allowHosts',
    );
  });

  test.each([
    { token: 'a\r\nX-More: 1' },
    { authentication: { scheme: 'Bearer', schemes: ['Bearer'], credentials: 'a\nX-More: 1' } },
    { authentication: { scheme: 'A\r\nX-More: 1', schemes: ['A\r\nX-More: 1'], credentials: 'a' } },
  ])('cannot add a header with %j', async (config) => {
    const task = await desk.send('x');
    await expect(create(task, config)).rejects.toMatchObject({ code: -32602 });
    const params = { taskId: task.id, pushNotificationConfig: { url: receiver.url, ...config } };
    expect((await old.rpc('tasks/pushNotificationConfig/set', params)).error.code).toBe(-32602);
  });
});

describe('a webhook', () => {
  test.each([
    ['finish', 'COMPLETED'],
    ['fail', 'FAILED'],
    ['reject', 'REJECTED'],
    ['ask', 'INPUT_REQUIRED'],
    ['login', 'AUTH_REQUIRED'],
  ])('for "%s" is the task as %s, and is owed before the caller hears', async (text, state) => {
    const task = await desk.send(text, withWebhook(receiver.url));
    expect(await deliveries(task)).toMatchObject([{ task_state: `TASK_STATE_${state}` }]);
    expect((await heard(task))[0].body).toEqual({ task });
  });

  test('is sent on a cancel', async () => {
    const { id } = await desk.send('ask', withWebhook(receiver.url));
    const task = await desk.call('CancelTask', { id });
    expect((await heard(task, 2))[1].body).toEqual({ task });
  });

  test.each(['ask', 'finish'])('is sent at once to a config added after "%s"', async (text) => {
    const task = await desk.send(text, withWebhook(`${receiver.url}/early`));
    await create(task, { url: `${receiver.url}/late` });
    expect((await heard(task, 2)).map(({ path }) => path).sort()).toEqual(['/early', '/late']);
    expect(await deliveries(task)).toHaveLength(2);
  });

  test('of 1.0 carries the token and the authentication', async () => {
    const secrets = { token: 't', authentication: { scheme: 'Bearer', credentials: 'c' } };
    const task = await desk.send('x', withWebhook(receiver.url, secrets));
    expect((await heard(task))[0].headers).toMatchObject({
      'content-type': 'application/a2a+json',
      'x-a2a-notification-token': 't',
      authorization: 'Bearer c',
      'x-a2a-delivery-id': (await deliveries(task))[0].id,
    });
  });

  test('of 0.3 is a bare 0.3 task, whichever version ends it', async () => {
    const authentication = { schemes: ['Basic'], credentials: 'c' };
    const pushNotificationConfig = { url: receiver.url, token: 't', authentication };
    const params = { message: messageV03('ask'), configuration: { pushNotificationConfig } };
    const task = await old.call('message/send', params);
    expect(outputsOf(await desk.answer(task, 'yes'))).toEqual(['done']);
    const [paused, ended] = await heard(task, 2);
    expect([paused.body, ended.body]).toEqual([task, await old.call('tasks/get', { id: task.id })]);
    expect(ended.headers).toMatchObject({
      'content-type': 'application/json',
      'x-a2a-notification-token': 't',
      authorization: 'Basic c',
    });
  });

  test('is owed with the change of state, or neither happens', async () => {
    const task = await desk.send('ask', withWebhook(receiver.url));
    await server.sql(
      `ALTER TABLE $schema.webhook_delivery ADD CHECK (task_id <> '${task.id}' OR task_state <> 'TASK_STATE_CANCELED')`,
    );
    expect((await desk.rpc('CancelTask', { id: task.id })).error.code).toBe(-32603);
    expect(await desk.get(task.id)).toEqual(task);
  });

  test.concurrent.each([
    ['/moved', 'HTTP 307: redirects are not followed'],
    ['/silent', 'No reply within 1500 ms.'],
    ['/broken', 'HTTP 500'],
  ])('to %s is retried and then kept as dead, and the next is still tried', async (path, why) => {
    const task = await desk.send('ask', withWebhook(receiver.url + path));
    await desk.answer(task, 'yes');
    const delivery = await dead(task);
    expect([delivery.task_state, delivery.last_error]).toEqual(['TASK_STATE_INPUT_REQUIRED', why]);
    await until(() => receiver.of(task).at(-1).state === 'TASK_STATE_COMPLETED');
    expect(receiver.of(task).filter(({ id }) => id === delivery.id)).toHaveLength(
      delivery.attempts,
    );
    expect(new Set(receiver.of(task).map((hit) => hit.path))).toEqual(new Set([path]));
  });
});
