import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { Body, Controller, Post, UseGuards } from '@nestjs/common';
import { A2AAgent, Skill } from 'nest-a2a';
import { A2AMcpModule } from 'nest-a2a/mcp';
import { PLATFORMS, postJson } from '../hosts/support/host.js';
import { startApp } from '../support/app.js';
import { tokenFor } from '../support/tokens.js';
import { DeskAgent, HrAgent } from './support/agents.js';
import { post, startMcp, textOf } from './support/clients.js';

/** Another MCP module's endpoint, and a route below ours. */
@Controller()
class OtherController {
  @Post(['mcp', 'agents/mcp/notes']) take(@Body() body) {
    return body;
  }
}

class NotBanned {
  canActivate = (context) => !context.getArgByIndex(0).headers['x-banned'];
}

const echo = { name: 'desk_echo', arguments: { message: 'hi' } };

describe.each(PLATFORMS)('on %s, under two prefixes', (_, adapter) => {
  let host, url, ann;
  beforeAll(async () => {
    host = await startMcp(
      { allowedOrigins: ['https://app.example.com/'] },
      {
        adapter: adapter(),
        controllers: [OtherController],
        configure: (app) => app.setGlobalPrefix('api'),
        options: {
          prefix: 'agents',
          routeDecorators: { protocol: [UseGuards(NotBanned)] },
          limits: { bodyBytes: 300_000, streamsPerCaller: 1 },
        },
      },
    );
    url = `${host.url}/api/agents/mcp`;
    ann = await tokenFor('ann', [], { tenant: 'acme' });
  });
  afterAll(() => host.close());

  const resultOf = async (token, method, params?) =>
    (await (await post(url, token, method, params)).json()).result;

  test("a request with no token is led to the resource's metadata", async () => {
    const response = await post(url, undefined, 'tools/list');
    const address = `${host.url}/.well-known/oauth-protected-resource/api/agents/mcp`;
    expect(response.status).toBe(401);
    expect(response.headers.get('WWW-Authenticate')).toBe(`Bearer resource_metadata="${address}"`);
    expect(await (await fetch(address)).json()).toEqual({
      resource: url,
      authorization_servers: ['https://issuer.test'],
      scopes_supported: ['audit', 'hr'],
      bearer_methods_supported: ['header'],
    });
  });

  test('a caller lists only what its scopes allow', async () => {
    const guarded = async (token) =>
      (await resultOf(token, 'tools/list')).tools
        .map(({ name }) => name)
        .filter((name) => /audit|salary/.test(name));
    expect(await guarded(ann)).toEqual([]);
    expect(await guarded(await tokenFor('bo', ['audit', 'hr']))).toEqual([
      'desk_audit',
      'hr_eu_salary',
    ]);
  });

  test.each([
    ['desk_audit', 'audit', {}, {}],
    ['hr_eu_salary', 'hr', {}, { capabilities: {} }],
    ['desk_audit', 'audit', { _meta: { progressToken: 1 } }, {}],
  ])(
    'a call of %s without the scope %s is a 403 that names it',
    async (name, scope, params, more) => {
      const response = await post(url, ann, 'tools/call', { name, ...params }, more);
      expect([response.status, (await response.json()).id]).toEqual([403, 7]);
      expect(response.headers.get('WWW-Authenticate')).toMatch(
        new RegExp(`^Bearer error="insufficient_scope", scope="${scope}", resource_metadata="http`),
      );
    },
  );

  test("another tenant's namesake finds no task", async () => {
    const { taskId, question } = (await resultOf(ann, 'tools/call', { name: 'desk_interview' }))
      .structuredContent;
    const other = await tokenFor('ann', [], { tenant: 'globex' });
    for (const [name, more] of [
      ['task_status', {}],
      ['task_cancel', {}],
      ['task_answer', { questionId: question.id, answer: 'x' }],
    ] as const) {
      const result = await resultOf(other, 'tools/call', { name, arguments: { taskId, ...more } });
      expect(textOf(result)).toBe('Task not found.');
    }
  });

  test.each([
    ['https://app.example.com', 200],
    ['http://localhost:6274', 200],
    ['https://app.example.com.evil.test', 403],
    ['null', 403],
  ])('a page of %s gets %i', async (Origin, status) => {
    expect((await post(url, ann, 'tools/call', echo, { headers: { Origin } })).status).toBe(status);
  });

  test("the guards of the protocol's routeDecorators apply", async () => {
    const headers = { 'X-Banned': '1' };
    expect((await post(url, ann, 'tools/call', echo, { headers })).status).toBe(403);
  });

  test("the module's limits apply, and not the host's", async () => {
    const saying = (message) => post(url, ann, 'tools/call', { ...echo, arguments: { message } });
    expect((await saying('x'.repeat(200_000))).status).toBe(200);
    expect((await saying('x'.repeat(400_000))).status).toBe(413);
    expect((await saying(JSON.parse('['.repeat(99) + ']'.repeat(99)))).status).toBe(400);

    const token = await tokenFor('streamer');
    const streamed = () =>
      post(url, token, 'tools/call', { name: 'desk_slow', _meta: { progressToken: 1 } });
    const first = await streamed();
    const second = await streamed();
    expect([first.status, second.status, second.headers.get('Retry-After')]).toEqual([
      200,
      429,
      '1',
    ]);
    expect((await host.tasks.list({ caller: 'streamer' })).items).toHaveLength(1);
    await first.body.cancel();
  });

  test.each([
    [{ capabilities: {}, headers: { 'Mcp-Name': 'desk_wipe' } }],
    [{ capabilities: {}, headers: { 'MCP-Protocol-Version': '2025-11-25' } }],
    [{ capabilities: { elicitation: 5 } }],
    [{ headers: { 'MCP-Protocol-Version': '1999-01-01' } }],
  ])('a call with %j is a 400, and makes no task', async (more) => {
    const response = await post(url, await tokenFor('careless'), 'tools/call', echo, more);
    expect([response.status, (await host.tasks.list({ caller: 'careless' })).items]).toEqual([
      400,
      [],
    ]);
  });

  test('many calls at once, with one id, each get their own result', async () => {
    const names = Array.from({ length: 30 }, (_, index) => `caller-${index}`);
    const texts = names.map(async (message, index) => {
      const more = index % 2 ? { capabilities: {} } : {};
      const params = { ...echo, arguments: { message } };
      const { id, result } = await (
        await post(url, await tokenFor(message), 'tools/call', params, more)
      ).json();
      return [id, textOf(result)];
    });
    expect(await Promise.all(texts)).toEqual(names.map((name) => [7, name]));
  });

  test.each([
    ['{"jsonrpc":', -32700],
    ['[]', -32600],
  ])('the body %s is a 400', async (body, code) => {
    const response = await postJson(url, body, { Authorization: `Bearer ${ann}` });
    expect([response.status, (await response.json()).error.code]).toEqual([400, code]);
  });

  test("there is no session to GET, and the app's own routes keep their bodies", async () => {
    expect((await fetch(url, { headers: { Authorization: `Bearer ${ann}` } })).status).toBe(405);
    for (const path of ['mcp', 'agents/mcp/notes'])
      expect(await (await postJson(`${host.url}/api/${path}`, { a: 1 })).json()).toEqual({ a: 1 });
  });
});

describe('start-up', () => {
  const auth = { verify: (id) => ({ id }) };

  function agent(id, ...skills) {
    class Agent {}
    for (const skill of skills) {
      const descriptor = { value: () => 'done', writable: true, configurable: true };
      Object.defineProperty(Agent.prototype, skill, descriptor);
      Skill({ description: 'A skill.' })(Agent.prototype, skill, descriptor);
    }
    A2AAgent({ id, name: id, description: 'An agent.' })(Agent);
    return Agent;
  }

  async function problemOf(options, metadata) {
    let made;
    const configure = (app) => (made = app);
    try {
      const imports = [A2AMcpModule.forRoot(options)];
      await startApp({
        imports,
        providers: [DeskAgent],
        options: { auth },
        configure,
        ...metadata,
      });
    } catch (error) {
      return error.message;
    } finally {
      await made?.close();
    }
  }

  test.each<[string, object, object]>([
    [
      'would be the tool a_b_c, as the skill "c" of "a_b" is',
      {},
      { providers: [agent('a_b', 'c'), agent('a', 'b_c')] },
    ],
    [
      'would be the tool task_status, as one of its own',
      {},
      { providers: [agent('task', 'status')] },
    ],
    [`"agents" has HrAgent, which is none of this app's: desk`, { agents: [HrAgent] }, {}],
    ['OtherController serves /mcp too', {}, { controllers: [OtherController] }],
    ['waitMS is not an option', { waitMS: 5 }, {}],
  ])('stops with: %s', async (problem, options, metadata) => {
    expect(await problemOf(options, metadata)).toContain(problem);
  });

  test('serves only the chosen agents, under legal names, at its own path', async () => {
    const long = agent('a'.repeat(100), 'one', 'two');
    const host = await startApp({
      imports: [A2AMcpModule.forRoot({ agents: [long], path: '/tools/' })],
      options: { auth },
      providers: [DeskAgent, long],
      controllers: [OtherController],
    });
    const url = `${host.url}/tools`;
    const { tools } = (await (await post(url, 'ann', 'tools/list')).json()).result;
    expect(tools.map(({ name }) => /^[\w-]{1,64}$/.test(name))).toEqual(Array(5).fill(true));
    const { id: taskId } = await host.agent('desk', { token: 'ann' }).send('hi', { skill: 'echo' });
    const status = await post(url, 'ann', 'tools/call', {
      name: 'task_status',
      arguments: { taskId },
    });
    expect(textOf((await status.json()).result)).toBe('Task not found.');
    await host.close();
  });

  test('an app without the module has no such route', async () => {
    const host = await startApp({ options: { auth }, providers: [DeskAgent] });
    expect((await post(`${host.url}/mcp`, 'ann', 'tools/list')).status).toBe(404);
    await host.close();
  });
});
