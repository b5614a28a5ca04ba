import { buffer } from 'node:stream/consumers';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from '@jest/globals';
import {
  A2AClient,
  readNotification,
  RemoteAgent,
  type A2AClientOptions,
  type StreamResponse,
} from 'nest-a2a/client';
import { startApp } from '../support/app.js';
import { describeOnPostgres } from '../support/database.js';
import { until } from '../support/until.js';
import { auth, DeskAgent } from './support/desk.agent.js';
import { collect, gate, hold, lastState, listen, QUICK, say, textIn } from './support/helpers.js';
import { startProxy } from './support/proxy.js';

const headers = { Authorization: 'Bearer ann' };
const skill = (skillId: string) => ({ metadata: { skillId } });
const COUNTED = ['one two three', 'TASK_STATE_COMPLETED'];

let app: Awaited<ReturnType<typeof startApp>>;
let proxy: Awaited<ReturnType<typeof startProxy>>;

beforeAll(async () => {
  app = await startApp({
    providers: [DeskAgent],
    options: { auth, push: { allowHosts: ['127.0.0.1'] } },
  });
  proxy = await startProxy(() => app.url);
});
beforeEach(() => {
  hold.current.open();
  hold.current = gate();
});
afterAll(async () => {
  hold.current.open();
  proxy.close();
  await app.close();
});

describe.each([
  ['0.3', 'JSONRPC'],
  ['1.0', 'JSONRPC'],
  ['1.0', 'HTTP+JSON'],
] as const)('against our server, in %s over %s', (protocolVersion, binding) => {
  let options: A2AClientOptions;
  let client: A2AClient;
  let remote: RemoteAgent;

  beforeAll(() => {
    options = { baseUrl: proxy.url, agent: 'desk', protocolVersion, binding, headers, ...QUICK };
    client = new A2AClient(options);
    remote = new RemoteAgent(options);
  });

  it('reads both cards, and is refused without a token', async () => {
    const shown = await Promise.all([client.getAgentCard(), client.getExtendedAgentCard()]);
    expect(shown.map(({ skills }) => skills.some(({ id }) => id === 'lounge'))).toEqual([
      false,
      true,
    ]);
    const stranger = new A2AClient({ ...options, headers: {} });
    await expect(stranger.sendMessage(say('a'))).rejects.toMatchObject({
      reason: 'UNAUTHENTICATED',
    });
  });

  it('sends, reads and lists a task, which a repeated send does not double', async () => {
    const contextId = crypto.randomUUID();
    const request = say('a', { contextId });
    const { task } = await client.sendMessage(request);
    const { id } = task!;
    expect([textIn([{ task }]), lastState([{ task }])]).toEqual(COUNTED);
    expect(textIn(await collect(client.sendMessageStream(request)))).toBe('one two three');
    expect((await client.getTask({ id })).artifacts).toEqual(task!.artifacts);
    const listed = await client.listTasks({ contextId, status: 'TASK_STATE_COMPLETED' });
    expect(listed).toMatchObject({ tasks: [{ id }], totalSize: 1 });
    expect(textIn(await collect(client.resubscribeTask({ id })))).toBe('one two three');
    await expect(client.cancelTask({ id })).rejects.toMatchObject({ code: -32002 });
    await expect(collect(client.resubscribeTask({ id: 'none' }))).rejects.toMatchObject({
      code: -32001,
    });
  });

  it('manages a webhook, and reads its notification', async () => {
    let notified: StreamResponse | undefined;
    const receiver = await listen(async (request, response) => {
      notified = readNotification(
        { headers: request.headers, body: await buffer(request) },
        { token: 't' },
      );
      response.end();
    });
    const { task } = await client.sendMessage({
      ...say('slow'),
      configuration: { returnImmediately: true },
    });
    const ref = { taskId: task!.id, id: 'hook' };
    await client.setTaskPushNotificationConfig({ ...ref, url: receiver.url, token: 't' });
    expect(await client.getTaskPushNotificationConfig(ref)).toMatchObject(ref);
    hold.current.open();
    await until(() => notified).finally(() => receiver.close());
    expect([textIn([notified!]), lastState([notified!])]).toEqual(COUNTED);
    await client.deleteTaskPushNotificationConfig(ref);
    expect((await client.listTaskPushNotificationConfigs({ taskId: ref.taskId })).configs).toEqual(
      [],
    );
  });

  it('replays what it missed while its stream was cut, though the task has ended', async () => {
    const direct = new A2AClient({ url: app.url, headers });
    const events: StreamResponse[] = [];
    for await (const event of client.sendMessageStream(say('slow'))) {
      if (textIn(events) === '' && textIn([event]) !== '') {
        proxy.cut();
        hold.current.open();
        await collect(direct.resubscribeTask({ id: (events[0] ?? event).task!.id }));
      }
      events.push(event);
    }
    expect([textIn(events), lastState(events)]).toEqual(COUNTED);
    expect(proxy.seen.at(-1)).toHaveProperty('last-event-id');
  });

  it('leaves a stream, re-attaches from another object, and cancels', async () => {
    let handle: any;
    const { textStream } = await remote.stream('slow', {
      onTask: (given) => void (handle = given),
    });
    for await (const _ of textStream) break;
    await until(() => proxy.open.size === 0);
    const attached = await new RemoteAgent(options).resumeStream(undefined, { handle });
    for await (const _ of attached.textStream) await remote.cancel({ handle });
    expect(await attached.result).toMatchObject({ finishReason: 'canceled', text: 'one ' });
  });

  it('answers each question once, however often an answer is repeated', async () => {
    const { handle, ...first } = await remote.generate('a', skill('book'));
    expect(first).toMatchObject({
      prompt: 'Fly?',
      suspendPayload: { fare: 120 },
      resumeSchema: { required: ['approved'] },
    });
    expect((await remote.resumeGenerate('perhaps', { handle })).handle).toEqual(handle);
    const clicks = [1, 2, 3].map(() => remote.resumeGenerate({ approved: true }, { handle }));
    const results = [
      ...(await Promise.all(clicks)),
      await remote.resumeGenerate('yes', { handle }),
    ];
    expect(results.map(({ prompt }) => prompt)).toEqual(Array(4).fill('Stay?'));
    const { result } = await remote.resumeStream('no', { runId: results[0]!.runId });
    expect(await result).toMatchObject({
      finishReason: 'stop',
      data: { flight: true, hotel: false },
    });
  });

  it('sends credentials to auth-required', async () => {
    const { task } = await remote.generate('a', { runId: 'r', ...skill('unlock') });
    expect(task?.status.state).toBe('TASK_STATE_AUTH_REQUIRED');
    expect((await remote.resumeGenerate({ key: 'abc' }, { runId: 'r' })).text).toBe(
      'Opened with 3 characters.',
    );
  });

  it.each([
    ['fail', { finishReason: 'failed', text: 'No seats.' }],
    ['greet', { finishReason: 'stop', text: 'Hello back.' }],
  ])('gives the same result of "%s" however it is called', async (id, expected) => {
    expect(await remote.generate('a', skill(id))).toMatchObject(expected);
    expect(await remote.generate('a', { ...skill(id), runId: 'r' })).toMatchObject(expected);
    expect(await (await remote.stream('a', skill(id))).result).toMatchObject(expected);
  });
});

describeOnPostgres('against two replicas', () => {
  it('follows a task to the second when the first shuts down', async () => {
    const leaving = await startApp({
      providers: [DeskAgent],
      options: { ...app.options, runs: { shutdownGraceMs: 10 } },
    });
    let target = leaving.url;
    const remote = new RemoteAgent({
      url: app.url,
      headers,
      fetch: (url, init) => fetch(url.replace(app.url, init.body ? target : app.url), init),
    });
    const { fullStream, result } = await remote.stream('slow');
    let text = '';
    let closed: Promise<void> | undefined;
    for await (const event of fullStream) {
      if (event.type === 'reset') text = '';
      if (event.type !== 'text-delta') continue;
      text += event.text;
      target = app.url;
      closed ??= leaving.close().then(() => hold.current.open());
    }
    await closed;
    expect([text, (await result).task?.status.state]).toEqual(COUNTED);
  });
});
