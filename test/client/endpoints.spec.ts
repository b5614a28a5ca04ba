import { describe, expect, it } from '@jest/globals';
import { A2AClient, type A2AClientOptions } from 'nest-a2a/client';
import { say } from './support/helpers.js';
import { CARD, GET_CARD, mockAgent, on, type Call } from './support/mock-agent.js';
import { message } from './support/replies.js';

const reply = (call: Call) => call.result({ message: message('Hi') });

/** Sends a message through a `fetch` that serves this card, and reports the request that followed. */
async function sentWith(card: object, options: A2AClientOptions = {}) {
  let sent: any;
  const client = new A2AClient({
    url: 'https://agent.example',
    ...options,
    async fetch(url, { method, headers, body }) {
      if (method === 'GET') return Response.json({ name: 'A', ...card });
      const json = JSON.parse(body as string);
      sent = { url, headers, method: json.method, params: json.params };
      return Response.json({ error: { code: -32004, message: 'Seen.' } });
    },
  });
  await client.sendMessage(say('a')).catch((error) => {
    if (!sent) throw error;
  });
  return sent;
}

describe("a card's url", () => {
  it.each([
    ['/a2a', 'https://agent.example/a2a'],
    [' https://agent.example/a2a?x=1 ', 'https://agent.example/a2a?x=1'],
    [undefined, 'https://agent.example/'],
    ['http://localhost:9999/a2a', 'https://agent.example/a2a'],
    ['http://127.0.0.1:9999/', 'https://agent.example/'],
    ['http://0.0.0.0:8000/a2a', 'https://agent.example/a2a'],
    ['http://agent.example/a2a', 'https://agent.example/a2a'],
    ['https://other.example/a2a', 'https://other.example/a2a'],
  ])('written as %j leads to %s', async (url, reached) => {
    expect((await sentWith({ url })).url).toBe(reached);
  });

  it.each(['http://intranet.example/a2a', 'http://agent.example:8080/a2a'])(
    'written as %s is not called without TLS, unless its origin is allowed',
    async (url) => {
      await expect(sentWith({ url })).rejects.toThrow('add it to "allowedOrigins"');
      expect((await sentWith({ url }, { allowedOrigins: [url] })).url).toBe(url);
    },
  );

  it('is not fetched through a redirect that leaves TLS', async () => {
    const asked = [];
    const fetch = async (url) => (asked.push(url), Response.redirect('http://intranet.example/'));
    const client = new A2AClient({ url: 'https://agent.example/card.json', fetch });
    await expect(client.getAgentCard()).rejects.toThrow('has no TLS');
    expect(asked).toEqual(['https://agent.example/card.json']);
  });

  it.each(['${BASE_URL}/a2a', 'https://{host}/a2a', 'ftp://agent.example'])(
    'written as %s needs the endpoint option',
    async (url) => {
      await expect(sentWith({ url })).rejects.toThrow('set the option "endpoint"');
      const endpoint = 'https://real.example/a2a';
      expect(await sentWith({ url }, { endpoint, headers: { 'X-Key': 'k' } })).toMatchObject({
        url: endpoint,
        headers: { 'x-key': 'k' },
      });
    },
  );
});

describe('the version and binding', () => {
  const both = {
    supportedInterfaces: [
      { url: '/g', protocolBinding: 'GRPC', protocolVersion: '1.0' },
      { url: '/old', protocolBinding: 'JSONRPC', protocolVersion: '0.3' },
      { url: '/new', protocolBinding: 'JSONRPC', protocolVersion: '1.0', tenant: 'acme' },
      { url: '/rest', protocolBinding: 'HTTP+JSON', protocolVersion: '1.0', tenant: 'a/b' },
    ],
  };

  it.each<[string, object, A2AClientOptions, string, string, string | undefined]>([
    ['none given', { url: '/a' }, {}, '/a', '0.3', 'message/send'],
    ['0.2', { url: '/a', protocolVersion: '0.2.5' }, {}, '/a', '0.3', 'message/send'],
    ['per interface', both, {}, '/new', '1.0', 'SendMessage'],
    ['pinned', both, { protocolVersion: '0.3' }, '/old', '0.3', 'message/send'],
    [
      'pinned but not listed',
      { url: '/a' },
      { protocolVersion: '1.0' },
      '/a',
      '1.0',
      'SendMessage',
    ],
    ['an array', { url: '/a', protocolVersions: ['0.3', '1.0'] }, {}, '/a', '1.0', 'SendMessage'],
    ['"jsonrpc"', { url: '/a', preferredTransport: 'jsonrpc' }, {}, '/a', '0.3', 'message/send'],
    ['"REST" only', on('/r/', '1.0', 'REST'), {}, '/r/message:send', '1.0', undefined],
    [
      'a pinned binding',
      both,
      { binding: 'HTTP+JSON' },
      '/rest/a%2Fb/message:send',
      '1.0',
      undefined,
    ],
  ])('are chosen from %s', async (_, card, options, path, version, method) => {
    expect(await sentWith(card, options)).toMatchObject({
      url: `https://agent.example${path}`,
      headers: { 'a2a-version': version },
      method,
    });
  });

  it('carry the tenant and the extensions', async () => {
    const extensions = ['urn:a', 'urn:b'];
    expect(await sentWith(both, { extensions })).toMatchObject({
      params: { tenant: 'acme' },
      headers: { 'a2a-extensions': 'urn:a, urn:b' },
    });
    const { headers } = await sentWith(both, { extensions, protocolVersion: '0.3' });
    expect(headers['x-a2a-extensions']).toBe('urn:a, urn:b');
  });

  it.each([
    ['GRPC 1.0', on('/a', '1.0', 'GRPC')],
    ['HTTP+JSON 0.3', { url: '/a', preferredTransport: 'HTTP+JSON' }],
    ['JSONRPC 2.0', on('/a', '2.0')],
  ])('are named when a card offers only %s', async (offer, card) => {
    await expect(sentWith(card)).rejects.toThrow(`offers ${offer}. This client speaks`);
  });
});

it('calls an agent whose card has snake_case, unknown keys and mixed security schemes', async () => {
  const agent = await mockAgent({
    [GET_CARD]: (call) =>
      call.json({
        name: 'Loose',
        'x-vendor': {},
        supported_interfaces: [{ url: '/a', protocol_binding: 'JSONRPC', protocol_version: '1.0' }],
        default_input_modes: ['text'],
        securitySchemes: {
          flat: { type: 'http', scheme: 'bearer' },
          wrapped: { httpAuthSecurityScheme: { scheme: 'basic' } },
        },
      }),
    SendMessage: (call) =>
      call.result({ task: { id: 't', context_id: 'c', status: { state: 3 }, extra: 1 } }),
  });
  expect(await agent.client().getAgentCard()).toMatchObject({
    skills: [],
    capabilities: {},
    defaultInputModes: ['text/plain'],
    securitySchemes: {
      flat: { httpAuthSecurityScheme: { scheme: 'bearer' } },
      wrapped: { httpAuthSecurityScheme: { scheme: 'basic' } },
    },
  });
  expect(await agent.client().sendMessage(say('a'))).toEqual({
    task: { id: 't', contextId: 'c', status: { state: 'TASK_STATE_COMPLETED' } },
  });
});

it('keeps an id from stepping out of its HTTP+JSON path', async () => {
  const agent = await mockAgent({}, on('/rest', '1.0', 'HTTP+JSON'));
  await expect(agent.client().getTask({ id: '..' })).rejects.toMatchObject({ code: -32602 });
  await expect(agent.client().getTask({ id: '../a?b' })).rejects.toMatchObject({ status: 404 });
  expect(agent.calls.at(-1)?.path).toBe('/rest/tasks/..%2Fa%3Fb');
});

describe('credentials', () => {
  const headers = { Authorization: 'Bearer t', 'X-Key': 'k' };
  const guarded = () =>
    mockAgent({
      SendMessage: (call) => (call.headers['x-key'] ? reply(call) : call.json({}, 401)),
    });

  it("go to another origin than the card's only when it is allowed", async () => {
    const other = await guarded();
    const agent = await mockAgent({}, on(other.url));
    await expect(agent.client({ headers }).sendMessage(say('a'))).rejects.toThrow(
      '"allowedOrigins"',
    );
    expect(other.calls[0]?.headers).not.toHaveProperty('authorization');
    await agent.client({ headers, allowedOrigins: [`${other.url}/`] }).sendMessage(say('a'));
    expect(other.calls[1]?.headers.authorization).toBe('Bearer t');
  });

  it('follow a redirect within their origin, and no other', async () => {
    const other = await guarded();
    const agent = await mockAgent({
      [GET_CARD]: (call) => call.json({}, 301, { Location: '/moved.json' }),
      'GET /moved.json': (call) => call.json(CARD),
      SendMessage: (call) => call.json({}, 307, { Location: other.url }),
    });
    await expect(agent.client({ headers }).sendMessage(say('a'))).rejects.toMatchObject({
      status: 401,
    });
    expect(agent.callsTo('GET /moved.json')[0]?.headers['x-key']).toBe('k');
    expect(other.calls[0]?.headers).not.toHaveProperty('x-key');
  });

  it('stop at a loop of redirects', async () => {
    const agent = await mockAgent({
      SendMessage: (call) => call.json({}, 307, { Location: '/rpc' }),
    });
    await expect(agent.client({ headers }).sendMessage(say('a'))).rejects.toThrow('redirects');
  });

  it('come from a function anew for each request', async () => {
    const agent = await mockAgent({
      SendMessage: (call, nth) => (nth ? reply(call) : call.json({}, 503)),
    });
    let count = 0;
    await agent.client({ headers: async () => ({ 'X-Key': `k${count++}` }) }).sendMessage(say('a'));
    expect(agent.calls.map((call) => call.headers['x-key'])).toEqual(['k0', 'k1', 'k2']);
  });

  it('are not quoted in an error', async () => {
    const agent = await mockAgent({ [GET_CARD]: (call) => call.json({}, 400) });
    const broken = agent.client({ headers: { Authorization: 'Bearer s3\ncret' } });
    await expect(broken.getAgentCard()).rejects.toThrow(/^The option "headers" holds a character/);
    const inQuery = agent.client({ url: `${agent.url}?key=s3cret` });
    await expect(inQuery.getAgentCard()).rejects.toThrow(/agent-card.json answered HTTP 400/);
  });
});
