import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { startApp } from '../support/app.js';
import { BINDINGS, GRPC } from '../support/bindings.js';
import { untilState } from '../support/until.js';
import { message, messageV03, outputsOf, stateOf } from '../support/wire.js';
import { EchoAgent, PlainAgent } from '../support/echo.agent.js';

const URI = 'https://extensions.test/audit/v1';

let server, v03;
beforeAll(async () => {
  // The webhooks here are on tasks that never pause or end, so none is called.
  const push = { allowHosts: ['127.0.0.1'] };
  server = await startApp({
    providers: [EchoAgent, PlainAgent],
    options: { grpc: GRPC, push, runs: { shutdownGraceMs: 0 } },
  });
  v03 = server.agent('echo', { version: '' });
});
afterAll(() => server.close());

const codeOf = async (wire, method, params?) => (await wire.rpc(method, params)).error?.code;

describe.each(Object.entries(BINDINGS))('over %s', (_, wireTo) => {
  let v1;
  beforeAll(() => void (v1 = wireTo(server, 'echo')));

  test('a task has only the fields of the schema', async () => {
    const sent = message('hi', { contextId: 'mine', unknown: 1, kind: 'message' });
    const { task } = await v1.call('SendMessage', { message: sent, unknown: 1 });
    expect(task).toEqual({
      id: expect.any(String),
      contextId: 'mine',
      status: { state: 'TASK_STATE_COMPLETED', timestamp: expect.stringMatching(/Z$/) },
      artifacts: [{ artifactId: expect.any(String), parts: [{ text: 'hi' }] }],
      history: [
        {
          messageId: sent.messageId,
          role: 'ROLE_USER',
          parts: [{ text: 'hi' }],
          contextId: 'mine',
          taskId: task.id,
        },
      ],
    });
  });

  test('a send to a finished, a running or an unknown task is refused', async () => {
    const sendTo = (taskId) => codeOf(v1, 'SendMessage', { message: message('x', { taskId }) });
    expect(await sendTo((await v1.send('hi')).id)).toBe(-32004);
    expect(await sendTo((await v1.start('hang')).id)).toBe(-32004);
    expect(await sendTo('nothing')).toBe(-32001);
    expect(await sendTo(crypto.randomUUID())).toBe(-32001);
  });

  test('a task goes on when its caller hangs up', async () => {
    const contextId = crypto.randomUUID();
    const stream = await v1.stream('SendStreamingMessage', {
      message: message('slow', { contextId }),
    });
    const { id } = (await stream.next()).result.task;
    stream.close();
    await untilState(v1, id, 'COMPLETED');
  });

  test('historyLength keeps the latest messages', async () => {
    const { id } = await v1.answer(await v1.send('ask'), 'answer');
    const texts = async (historyLength) =>
      (await v1.call('GetTask', { id, historyLength })).history?.map(({ parts }) => parts[0].text);
    expect(await texts(undefined)).toEqual(['ask', 'What?', 'answer']);
    expect(await texts(2)).toEqual(['What?', 'answer']);
    expect(await texts(0)).toBeUndefined();
  });

  test('a list is filtered and paged, the latest first, with an exact total', async () => {
    const contextId = crypto.randomUUID();
    const tasks = [];
    for (const text of ['a', 'ask', 'b', 'c', 'ask'])
      tasks.unshift(await v1.send(text, { contextId }));
    const list = (params) => v1.call('ListTasks', { contextId, ...params });

    const pages = [await list({ pageSize: 2 })];
    while (pages.at(-1).nextPageToken)
      pages.push(await list({ pageSize: 2, pageToken: pages.at(-1).nextPageToken }));
    expect(pages.map((page) => [page.tasks.length, page.totalSize])).toEqual([
      [2, 5],
      [2, 5],
      [1, 5],
    ]);
    expect(pages.flatMap((page) => page.tasks.map(({ id }) => id))).toEqual(
      tasks.map(({ id }) => id),
    );
    expect(pages.flatMap((page) => page.tasks.flatMap(outputsOf))).toEqual([]);

    const completed = await list({ status: 'TASK_STATE_COMPLETED', includeArtifacts: true });
    expect([completed.tasks.flatMap(outputsOf), completed.totalSize]).toEqual([['c', 'b', 'a'], 3]);
    expect((await list({ statusTimestampAfter: tasks[1].status.timestamp })).totalSize).toBe(2);
    expect(
      (await v03.call('tasks/list', { contextId, status: 'input-required' })).tasks,
    ).toMatchObject([{ kind: 'task' }, { kind: 'task' }]);
  });

  test('the total of an unfiltered list counts every task', async () => {
    await v1.send('one more');
    const [{ n }] = await server.sql(
      "SELECT count(*)::int AS n FROM $schema.task WHERE agent = 'echo'",
    );
    expect((await v1.call('ListTasks')).totalSize).toBe(n);
  });

  test.each([{ pageSize: 0 }, { pageSize: 101 }, { pageToken: 'mine' }, { status: 'done' }])(
    'a list with %j is -32602',
    async (params) => expect(await codeOf(v1, 'ListTasks', params)).toBe(-32602),
  );

  test('a cancel ends the task and its stream, once', async () => {
    const stream = await v03.stream('message/stream', { message: messageV03('hang') });
    const { id } = (await stream.next()).result;
    expect(stateOf(await v1.call('CancelTask', { id }))).toBe('CANCELED');
    expect((await stream.read()).at(-1).result).toMatchObject({
      final: true,
      status: { state: 'canceled' },
    });
    expect(await codeOf(v1, 'CancelTask', { id })).toBe(-32002);
    expect(await codeOf(v1, 'CancelTask', { id: 'nothing' })).toBe(-32001);
  });

  test.each([
    ['SendStreamingMessage', { message: message('x') }, -32004],
    ['SubscribeToTask', { id: 'x' }, -32004],
    ['GetExtendedAgentCard', undefined, -32004],
    ['CreateTaskPushNotificationConfig', { taskId: 'x', url: 'https://hooks.test' }, -32003],
    ['GetTaskPushNotificationConfig', { taskId: 'x', id: 'y' }, -32003],
    ['ListTaskPushNotificationConfigs', { taskId: 'x' }, -32003],
    ['DeleteTaskPushNotificationConfig', { taskId: 'x', id: 'y' }, -32003],
    [
      'SendMessage',
      {
        message: message('x'),
        configuration: { taskPushNotificationConfig: { url: 'https://hooks.test' } },
      },
      -32003,
    ],
  ])('%s on an agent without it is refused', async (method, params, code) => {
    const plain = wireTo(server, 'plain', { headers: { 'A2A-Extensions': URI } });
    expect(await codeOf(plain, method, params)).toBe(code);
  });

  test('a required extension must be asked for', async () => {
    expect(await codeOf(wireTo(server, 'plain'), 'SendMessage', { message: message('x') })).toBe(
      -32008,
    );
  });

  test('the active extensions are echoed, and reach the skill', async () => {
    const headers = { 'A2A-Extensions': `https://unknown.test , ${URI}` };
    const reply = await wireTo(server, 'plain', { headers }).rpc('SendMessage', {
      message: message('x'),
    });
    expect(reply.headers.get('A2A-Extensions')).toBe(URI);
    expect(outputsOf(reply.result.task)).toEqual([{ extensions: [URI] }]);
  });

  test('every kind of part comes back as it was sent', async () => {
    const parts = [
      { text: '\uFEFFGrüße 🛫\0' },
      { text: '' },
      { data: { list: [1.5, null, false, '', {}, []] }, metadata: { 'a.b': null } },
      { data: 0 },
      { raw: '/+8=', filename: 'c.bin', mediaType: 'application/octet-stream' },
      { url: 'https://files.test/d' },
    ];
    expect((await v1.send(parts)).artifacts[0].parts).toEqual(parts);
  });

  test.each(['2.0', '1.1', 'v1.0'])('A2A-Version %s is -32009', async (version) => {
    expect(await codeOf(v1.with({ version }), 'GetTask', { id: 'x' })).toBe(-32009);
  });

  test('a message with no parts, or nested past the limit, is -32602', async () => {
    const deep = JSON.parse(`${'['.repeat(70)}${']'.repeat(70)}`);
    expect(await codeOf(v1, 'SendMessage', { message: message([]) })).toBe(-32602);
    expect((await v1.rpc('SendMessage', { message: message({ deep }) })).error).toMatchObject({
      code: -32602,
      message: expect.stringContaining('limits.jsonDepth'),
    });
  });

  test('a webhook config is created, read, listed and deleted', async () => {
    const { id: taskId } = await v1.start('hang');
    const ref = { taskId, id: 'hook' };
    const config = { ...ref, url: `${server.url}/hook`, token: 'secret' };
    expect(await v1.call('CreateTaskPushNotificationConfig', config)).toEqual(config);
    expect(await v1.call('GetTaskPushNotificationConfig', ref)).toEqual(config);
    expect((await v1.call('ListTaskPushNotificationConfigs', { taskId })).configs).toEqual([
      config,
    ]);
    expect(await v1.call('DeleteTaskPushNotificationConfig', ref)).toEqual({});
    expect(await codeOf(v1, 'GetTaskPushNotificationConfig', ref)).toBe(-32001);
  });

  test.each(Object.keys(BINDINGS))('a task is followed and answered over %s', async (name) => {
    const other = BINDINGS[name](server, 'echo');
    const paused = await v1.send('ask');
    const stream = await other.stream('SubscribeToTask', { id: paused.id });
    expect((await stream.next()).result.task).toEqual(paused);
    expect(outputsOf(await other.answer(paused, 'yes'))).toEqual(['yes']);
    const results = (await stream.read()).map(({ result }) => result);
    expect(results.at(-2).artifactUpdate.artifact.parts).toEqual([{ text: 'yes' }]);
    expect(stateOf(results.at(-1).statusUpdate)).toBe('COMPLETED');
    expect(await codeOf(other, 'SubscribeToTask', { id: paused.id })).toBe(-32004);
  });
});
