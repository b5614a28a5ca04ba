import { once } from 'node:events';
import { request } from 'node:http';
import { json, text } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { IsString } from 'class-validator';
import { A2AAgent, Input, Run, Skill } from 'nest-a2a';
import { PLATFORMS } from '../hosts/support/host.js';
import { startApp } from '../support/app.js';
import { message, messageV03, stateOf } from '../support/wire.js';

class TripDto {
  @IsString() to: string;
}

@A2AAgent({ id: 'desk', name: 'Desk', description: 'Takes what peers send.' })
class DeskAgent {
  @Skill({ description: 'Returns nothing.', default: true }) quiet() {}
  @Skill({ description: 'Takes a trip.' }) trip(@Input() trip: TripDto) {
    return trip;
  }
  @Skill({ description: 'Takes images.', inputModes: ['image/*'] }) look() {}
  @Skill({ description: 'Asks.' }) ask(@Run() run) {
    return run.suspend('sure', { prompt: 'Sure?' });
  }
}

describe.each(PLATFORMS)('on %s', (_, adapter) => {
  let server, v1, v03;
  beforeAll(async () => {
    server = await startApp({
      providers: [DeskAgent],
      adapter: adapter(),
      options: { prefix: 'agents', push: { allowHosts: ['127.0.0.1'] } },
      configure: (app) => app.setGlobalPrefix('api'),
    });
    server.url += '/api/agents';
    v1 = server.agent('desk');
    v1.url = `${server.url}/a2a/desk`;
    v03 = v1.with({ version: '' });
  });
  afterAll(() => server?.close());

  const get = (path, headers = {}) => fetch(`${server.url}${path}`, { headers });
  const sendV03 = (part, skillId?) =>
    v03.call('message/send', { message: messageV03('', { parts: [part], metadata: { skillId } }) });

  test.each(['agent-card.json', 'agent.json'])('%s lies below the endpoint', async (file) => {
    for (const headers of [{}, { 'A2A-Version': '1.0' }]) {
      const [below, usual] = await Promise.all([
        get(`/a2a/desk/.well-known/${file}`, headers),
        get('/.well-known/desk/agent-card.json', headers),
      ]);
      expect(await below.json()).toEqual({ ...(await usual.json()), name: 'Desk' });
    }
    expect((await get(`/a2a/nobody/.well-known/${file}`)).status).toBe(404);
  });

  test.each(['1.1', '2.0', '1.12.3'])(
    'version %s gets the newest card, and no call',
    async (version) => {
      const card = async (asked) =>
        (await get('/.well-known/desk/agent-card.json', { 'A2A-Version': asked })).json();
      expect(await card(version)).toEqual(await card('1.0'));
      expect((await v1.with({ version }).rpc('ListTasks')).error.code).toBe(-32009);
    },
  );

  test.each([
    ['1.0', 'SubscribeToTask', { id: 'unknown' }, -32001],
    ['1.0', 'SendStreamingMessage', {}, -32602],
    ['1.0', 'message/stream', {}, -32602],
    ['2.0', 'SubscribeToTask', { id: 'unknown' }, -32009],
  ])('a refused %s %s is a 200 with a plain JSON error', async (version, method, params, code) => {
    const response = await v1.with({ version }).post({ jsonrpc: '2.0', id: 1, method, params });
    expect(response.status).toBe(200);
    expect(response.headers.get('content-type')).toMatch(/^application\/json/);
    expect(await response.json()).toMatchObject({ jsonrpc: '2.0', id: 1, error: { code } });
  });

  /** Unlike `fetch`, it lets a GET have a body, as Go's SDK gives it. */
  async function rest(method, path, body, type?) {
    const headers = { 'A2A-Version': '1.0', 'Content-Length': Buffer.byteLength(body) };
    const sent = request(`${v1.url}/${path}`, { method, headers });
    if (type) sent.setHeader('Content-Type', type);
    const [response] = await once(sent.end(body), 'response');
    return response;
  }

  test.each([
    ['null', 'application/json'],
    ['\uFEFF null\r\n', 'application/a2a+json'],
    ['null', undefined],
    ['\n', 'text/plain'],
  ])('the body %j of the type %s counts as no body', async (body, type) => {
    const { id } = await v1.send('x', { skill: 'ask' });
    expect(await json(await rest('GET', `tasks/${id}`, body, type))).toMatchObject({ id });
    const subscription = await rest('POST', `tasks/${id}:subscribe`, body, type);
    const canceled = await json(await rest('POST', `tasks/${id}:cancel`, body, type));
    expect(canceled).toMatchObject({ status: { state: 'TASK_STATE_CANCELED' } });
    expect(await text(subscription)).toContain('TASK_STATE_CANCELED');
    expect(await text(await rest('POST', 'message:send', body, type))).toContain(
      'params: message must',
    );
  });

  test("a list is filtered by Go's lastUpdatedAfter", async () => {
    await v1.send('x');
    const count = async (year) => {
      const path = `/a2a/desk/tasks?A2A-Version=1.0&lastUpdatedAfter=${year}-01-01T00:00:00Z`;
      return (await (await get(path)).json()).tasks.length;
    };
    expect(await count(2000)).toBeGreaterThan(0);
    expect(await count(2999)).toBe(0);
  });

  test.each([
    ['0.3', 'tasks/resubscribe', { id: 'unknown' }, -32001],
    ['0.3', 'SendStreamingMessage', {}, -32601],
  ])('a refused %s %s is a 200 with one error event', async (version, method, params, code) => {
    const { response, read } = await v1.with({ version }).stream(method, params);
    expect(response.status).toBe(200);
    expect(response.headers.get('content-type')).toMatch(/^text\/event-stream/);
    expect(await read()).toMatchObject([{ jsonrpc: '2.0', id: 1, error: { code } }]);
  });

  test('a refused stream of HTTP+JSON, or of an unknown agent, keeps its status', async () => {
    expect((await get('/a2a/desk/tasks/unknown:subscribe?A2A-Version=1.0')).status).toBe(404);
    const nobody = Object.assign(v1.with({}), { url: `${server.url}/a2a/nobody` });
    expect((await nobody.rpc('SubscribeToTask', { id: 'x' })).status).toBe(404);
  });

  test('EventSource is told to stop once it has the last event of an ended task', async () => {
    const events = await (
      await v1.stream('SendStreamingMessage', { message: message('x') })
    ).read();
    const replay = ({ eventId }) =>
      get(`/a2a/desk/tasks/${events[0].result.task.id}:subscribe?A2A-Version=1.0`, {
        'Last-Event-ID': eventId,
      });
    expect(await (await replay({ eventId: '0' })).text()).toContain('TASK_STATE_COMPLETED');
    expect((await replay(events.at(-1))).status).toBe(204);
  });

  test('a validation error names its field in a BadRequest', async () => {
    const violations = async (params) => {
      const [info, bad] = (await v1.rpc('SendMessage', params)).error.data;
      expect([info.reason, bad['@type']]).toEqual([
        'INVALID_PARAMS',
        'type.googleapis.com/google.rpc.BadRequest',
      ]);
      return bad.fieldViolations;
    };
    expect(await violations({ message: message([{ raw: '!' }]) })).toEqual([
      { field: 'message.parts[0].raw', description: 'must be base64' },
    ]);
    expect(await violations({ message: message({}), metadata: { skillId: 'trip' } })).toEqual([
      { field: 'message.parts', description: 'to must be a string' },
    ]);
  });

  test('includeArtifacts gives an empty list for a task with none', async () => {
    const { contextId } = await v1.send('x');
    const listed = async (more) => (await v1.call('ListTasks', { contextId, ...more })).tasks[0];
    expect((await listed({ includeArtifacts: true })).artifacts).toEqual([]);
    expect(await listed({})).not.toHaveProperty('artifacts');
  });

  test('an integer in quotes is read under 1.0 only', async () => {
    const { id } = await v1.send('x', { configuration: { historyLength: '1' } });
    expect((await v1.call('ListTasks', { pageSize: '5' })).pageSize).toBe(5);
    expect(await v1.call('GetTask', { id, historyLength: '0' })).not.toHaveProperty('history');
    for (const pageSize of ['', '5.5', '0x5', '101']) {
      expect((await v1.rpc('ListTasks', { pageSize })).error.code).toBe(-32602);
    }
    expect((await v03.rpc('tasks/get', { id, historyLength: '0' })).error.code).toBe(-32602);
  });

  test("a part's unset fields yield to its content", async () => {
    const { history } = await v1.send([
      { text: 'x', data: null },
      { text: '', raw: '', url: '', data: { a: 1 } },
      { text: '', data: null },
      { data: null },
    ]);
    expect(history[0].parts).toEqual([
      { text: 'x' },
      { data: { a: 1 } },
      { text: '' },
      { data: null },
    ]);
    await expect(v1.send([{ text: 'x', data: 0 }])).rejects.toThrow('exactly one of');

    const uri = 'https://files.example/a';
    for (const [file, kept] of [
      [{ bytes: 'AAAA', uri: '' }, { bytes: 'AAAA' }],
      [{ bytes: '', uri }, { uri }],
    ]) {
      const task = await sendV03({ kind: 'file', file });
      expect(task.history[0].parts).toEqual([{ kind: 'file', file: kept }]);
    }
  });

  test("a data URL's own media type counts", async () => {
    const look = (uri) => sendV03({ kind: 'file', file: { uri } }, 'look');
    expect((await look('data:image/png;base64,AAAA')).status.state).toBe('completed');
    expect(stateOf(await v1.send([{ url: 'DATA:Image/GIF,x' }], { skill: 'look' }))).toBe(
      'COMPLETED',
    );
    for (const uri of ['data:audio/wav;base64,AAAA', 'data:,image/png']) {
      await expect(look(uri)).rejects.toMatchObject({ code: -32005 });
    }
  });

  test('bytes sent as base64url reach a reader of 0.3 as standard base64', async () => {
    const bytes = Buffer.from([251, 255, 254, 1]);
    const { id } = await v1.send([{ raw: bytes.toString('base64url') }]);
    const { history } = await v03.call('tasks/get', { id });
    expect(history[0].parts[0].file.bytes).toBe(bytes.toString('base64'));
  });

  test('a second 0.3 webhook with no id replaces the first, and no other', async () => {
    const { id } = await v1.send('x', { skill: 'ask' });
    const hook = (name) => `${server.url}/hooks/${name}`;
    const call = (verb, params) => v03.call(`tasks/pushNotificationConfig/${verb}`, params);
    await call('set', { taskId: id, pushNotificationConfig: { id: 'named', url: hook('named') } });
    await call('set', { taskId: id, pushNotificationConfig: { url: hook('first') } });
    await call('set', { taskId: id, pushNotificationConfig: { url: hook('second') } });
    const urlOf = ({ pushNotificationConfig }) => pushNotificationConfig.url;
    expect((await call('list', { id })).map(urlOf)).toEqual([hook('named'), hook('second')]);
    expect(urlOf(await call('get', { id }))).toBe(hook('second'));
  });
});
