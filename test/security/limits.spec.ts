import { once } from 'node:events';
import { request } from 'node:http';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { A2AAgent, Input, Run, Skill } from 'nest-a2a';
import { PLATFORMS } from '../hosts/support/host.js';
import { startApp } from '../support/app.js';
import { freshStore } from '../support/database.js';
import { jwtAuth, tokenFor } from '../support/tokens.js';
import { until } from '../support/until.js';
import { message, outputsOf, stateOf, statusText } from '../support/wire.js';
import { startJsonServer } from './support/server.js';

const description = 'A skill.';
const store = freshStore();

@A2AAgent({
  id: 'sized',
  name: 'Sized',
  description: 'Gives as much as it is asked.',
  scopes: ['use'],
})
class SizedAgent {
  @Skill({ description, default: true }) ask(@Run() run) {
    return run.suspend('go', { prompt: 'Go?' });
  }
  @Skill({ description }) whole(@Input() size: string) {
    return 'a'.repeat(Number(size));
  }
  @Skill({ description }) async *chunks(@Input() size: string) {
    for (let chunk = 0; chunk < 2; chunk++) yield 'a'.repeat(Number(size) / 2);
  }
  @Skill({ description }) async steps(@Input() size: string, @Run() run) {
    for (const name of ['a', 'b']) await run.step(name, () => name.repeat(Number(size) / 2));
  }
  @Skill({ description, reply: 'message' }) direct(@Input() size: string) {
    return 'a'.repeat(Number(size));
  }
  @Skill({ description }) async recall(@Run() run) {
    return { turns: JSON.stringify(await run.conversation()).match(/turn-\d/g) };
  }
}

let host, agent, hooks;
async function start(limits, adapter?) {
  const options = { ...store, auth: jwtAuth, limits, push: { allowHosts: ['127.0.0.1'] } };
  host = await startApp({ providers: [SizedAgent], options, adapter });
  agent = host.agent('sized', { token: await tokenFor('ann', ['use']) });
}
beforeAll(async () => {
  hooks = await startJsonServer();
});
afterAll(() => hooks.close());

const naming = (name, limit) => expect.stringMatching(`${limit}.*\\(limits\\.${name}\\)`);
const listing = (bytes) =>
  JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'ListTasks' }).padEnd(bytes);

/** Sends the headers and the first bytes of a request that never ends, and resolves to the reply. */
async function unfinished(headers, path = '') {
  const pending = request(agent.url + path, {
    method: 'POST',
    headers: { 'Content-Type': 'application/a2a+json', ...headers },
  });
  pending.write('{"not json');
  const [response] = await once(pending, 'response');
  pending.destroy();
  return response;
}

const DEFAULTS = {
  bodyBytes: 10_485_760,
  jsonDepth: 64,
  parts: 1000,
  idLength: 256,
  pushConfigs: 20,
};
const SMALL = { bodyBytes: 5000, jsonDepth: 8, parts: 3, idLength: 40, pushConfigs: 2 };

describe.each([
  ['by default, on Express', {}, DEFAULTS, PLATFORMS[0][1]],
  ['as configured, on Fastify', SMALL, SMALL, PLATFORMS[1][1]],
])('%s', (_, given, limits, adapter) => {
  beforeAll(() => start(given, adapter()));
  afterAll(() => host.close());

  async function expectLimit(name, attempt) {
    expect((await attempt(limits[name])).error).toBeUndefined();
    const refused = await attempt(limits[name] + 1);
    expect(refused.error).toMatchObject({ code: -32602, message: naming(name, limits[name]) });
  }
  const send = (...args: [any, any?]) => agent.rpc('SendMessage', { message: message(...args) });

  test.each([
    ['with a length', (text) => [text]],
    ['in chunks', (text) => ['', { body: new Blob([text]).stream(), duplex: 'half' }]],
  ])('a body sent %s may be as large as bodyBytes', async (_, form) => {
    expect(
      (await (await agent.post(...form(listing(limits.bodyBytes)))).json()).result,
    ).toBeDefined();
    const refused = await agent.post(...form(listing(limits.bodyBytes + 1)));
    expect(refused.status).toBe(413);
    expect((await refused.json()).error.message).toEqual(naming('bodyBytes', limits.bodyBytes));
  });

  test('a body that is declared too large is refused before it is sent', async () => {
    const headers = { Authorization: `Bearer ${agent.options.token}`, 'Content-Length': 2 ** 30 };
    expect((await unfinished(headers)).statusCode).toBe(413);
  });

  test.each(['', '/', '/message:send'])(
    'a request to "%s" is authorised before its body is read',
    async (path) => {
      expect((await unfinished({}, path)).statusCode).toBe(401);
      expect((await unfinished({ 'Content-Type': 'application/json' }, path)).statusCode).toBe(401);
      const Authorization = `Bearer ${await tokenFor('ann')}`;
      expect((await unfinished({ Authorization }, path)).statusCode).toBe(403);
    },
  );

  test("a refusal over HTTP+JSON is in the request's own JSON type", async () => {
    const { headers } = await unfinished({}, '/message:send');
    expect(headers['content-type']).toMatch(/^application\/a2a\+json/);
  });

  test('JSON may be as deep as jsonDepth', async () => {
    // The envelope, its params, the message, its parts and the part are five levels.
    const nested = (depth) => JSON.parse('['.repeat(depth - 5) + ']'.repeat(depth - 5));
    await expectLimit('jsonDepth', (depth) => send([{ data: nested(depth) }]));
    const levels = limits.bodyBytes / 2 > 200_000 ? 200_000 : 2000;
    const deep = listing(0).replace('}', `,"params":${'['.repeat(levels)}${']'.repeat(levels)}}`);
    expect((await (await agent.post(deep)).json()).error.message).toEqual(
      naming('jsonDepth', limits.jsonDepth),
    );
  });

  test('a message may have as many parts as parts', () =>
    expectLimit('parts', (length) => send(Array.from({ length }, () => ({ text: 'a' })))));

  test.each(['messageId', 'contextId'])('a %s may be as long as idLength', (field) =>
    expectLimit('idLength', (length) => send('hi', { [field]: '語'.repeat(length) })),
  );

  test('a task may have as many configs as pushConfigs, however they race', async () => {
    const { id: taskId } = await agent.send('hi');
    const add = (id) =>
      agent.rpc('CreateTaskPushNotificationConfig', { taskId, id, url: hooks.url });
    const replies = await Promise.all(
      Array.from({ length: limits.pushConfigs + 1 }, (_, index) => add(`hook-${index}`)),
    );
    expect(replies.flatMap(({ error }) => error?.message ?? [])).toEqual([
      naming('pushConfigs', limits.pushConfigs),
    ]);
    const kept = replies.find(({ result }) => result).result.id;
    expect((await add(kept)).error).toBeUndefined();
  });
});

describe('as configured', () => {
  beforeAll(() => start({ outputBytes: 100_000, streamsPerCaller: 2, conversationTasks: 2 }));
  afterAll(() => host.close());

  // What is stored beside the output counts too, so the edge is a little under the limit.
  test.each(['whole', 'chunks', 'steps'])(
    'outputBytes bounds a skill that gives %s',
    async (skill) => {
      expect(stateOf(await agent.send('99000', { skill }))).toBe('COMPLETED');
      const task = await agent.send('100002', { skill });
      expect([stateOf(task), statusText(task)]).toEqual(['FAILED', naming('outputBytes', 100_000)]);
    },
  );

  test('outputBytes bounds a direct reply', async () => {
    expect((await agent.send('99900', { skill: 'direct' })).parts[0].text).toHaveLength(99_900);
    await expect(agent.send('100001', { skill: 'direct' })).rejects.toThrow('limits.outputBytes');
  });

  test('streamsPerCaller counts the open streams of each caller, and makes no task past it', async () => {
    const caller = agent.with({ token: await tokenFor('bo', ['use']) });
    const { id } = await caller.send('hi');
    for (let tries = 0; tries < 3; tries++) await caller.rpc('SubscribeToTask', { id: 'none' });
    const open = [
      await caller.stream('SubscribeToTask', { id }),
      await caller.stream('SubscribeToTask', { id }),
    ];
    const refused = await caller.rpc('SendStreamingMessage', { message: message('hi') });
    expect(refused).toMatchObject({
      status: 429,
      error: { message: naming('streamsPerCaller', 2) },
    });
    expect((await caller.call('ListTasks')).totalSize).toBe(1);
    expect(
      await (await agent.stream('SendStreamingMessage', { message: message('hi') })).read(),
    ).not.toEqual([]);

    open.pop().close();
    open.push(await until(() => caller.stream('SubscribeToTask', { id }).catch(() => undefined)));
    for (const stream of open) stream.close();
  });

  test('conversationTasks keeps the latest tasks of a conversation', async () => {
    for (const turn of [1, 2, 3]) await agent.send(`turn-${turn}`, { contextId: 'long' });
    const [{ turns }] = outputsOf(await agent.send('hi', { skill: 'recall', contextId: 'long' }));
    expect([...new Set(turns)]).toEqual(['turn-2', 'turn-3']);
  });
});
