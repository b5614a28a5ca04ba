import { execFile } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { describe, expect, it } from '@jest/globals';
import { A2A_EXTENSIONS } from 'nest-a2a/protocol';
import { built } from '../support/build.js';
import { until } from '../support/until.js';
import { collect, lastState, say } from './support/helpers.js';
import { CARD, GET_CARD, mockAgent, on, type Call } from './support/mock-agent.js';
import { chunk, DONE, HANDLE, message, status, task, WORKING } from './support/replies.js';

const reply = (call: Call) => call.result({ message: message('Hi') });
const errorEvent = (code: number) => (call: Call) =>
  call
    .write(`data: ${JSON.stringify({ jsonrpc: '2.0', error: { code, message: 'No.' } })}\n\n`)
    .end();

describe('a subscription', () => {
  it.each<[string, (call: Call) => unknown]>([
    ['is refused with -32602', (call) => call.error(-32602)],
    ['is refused with -32001', (call) => call.error(-32001)],
    ['is refused in an error event', errorEvent(-32603)],
    ['is refused with a bare 409', (call) => call.json({}, 409)],
    ['gets 204', (call) => call.response.writeHead(204).end()],
    ['never gets through', (call) => call.response.destroy()],
    ['holds no JSON', (call) => call.write('data: oops\n\n')],
  ])('that %s leaves the result to the stored task', async (_, SubscribeToTask) => {
    const agent = await mockAgent({
      SendMessage: (call) => call.result(WORKING),
      SubscribeToTask,
      GetTask: (call, nth) => call.result(nth < 9 ? task('WORKING') : task('COMPLETED', 'done')),
    });
    expect((await agent.remote().generate('a', { runId: 'r' })).text).toBe('done');
  });

  it('that is stale and then silent gives way to the stored pause, and is closed', async () => {
    const agent = await mockAgent({
      SendMessage: (call) => call.result(WORKING),
      SubscribeToTask: (call) => call.events(WORKING),
      GetTask: (call) => call.result(task(status('INPUT_REQUIRED', 'Sure?'))),
    });
    expect((await agent.remote().generate('a', { runId: 'r' })).prompt).toBe('Sure?');
    await until(() => agent.callsTo('SubscribeToTask')[0]?.isClosed);
  });

  it("takes a 204 for the end of a replay, and keeps an unknown task's error", async () => {
    const agent = await mockAgent(
      {
        SendStreamingMessage: (call) => call.events({ ...WORKING, sseId: 1 }).drop(),
        SubscribeToTask: (call, nth) =>
          nth ? errorEvent(-32001)(call) : call.response.writeHead(204).end(),
        GetTask: (call, nth) => (nth ? call.error(-32001) : call.result(task('COMPLETED'))),
      },
      { capabilities: { streaming: true, extensions: [{ uri: A2A_EXTENSIONS.replay }] } },
    );
    const events = await collect(agent.client().sendMessageStream(say('a')));
    expect(lastState(events)).toBe('TASK_STATE_COMPLETED');
    await expect(collect(agent.client().resubscribeTask({ id: 'x' }))).rejects.toMatchObject({
      reason: 'TASK_NOT_FOUND',
    });
  });
});

describe("a send's stream", () => {
  it('that is refused in its only event throws that error, with its own status', async () => {
    const agent = await mockAgent({ SendStreamingMessage: errorEvent(-32602) });
    await expect(collect(agent.client().sendMessageStream(say('a')))).rejects.toMatchObject({
      reason: 'INVALID_PARAMS',
      status: 400,
    });
    expect(agent.callsTo('SendStreamingMessage')).toHaveLength(1);
  });

  it('that is quiet after an answer is not ended by the pause that was answered', async () => {
    const asked = task(status('INPUT_REQUIRED', 'Sure?'));
    const agent = await mockAgent({
      GetTask: (call, nth) =>
        call.result([asked, task('INPUT_REQUIRED')][nth] ?? task('COMPLETED', 'booked')),
      SendStreamingMessage: (call) => call.events({ task: asked }),
    });
    const { result } = await agent.remote().resumeStream('yes', { handle: HANDLE });
    expect(await result).toMatchObject({ finishReason: 'stop', text: 'booked' });
  });

  it('that closes after showing only the answered pause is followed up', async () => {
    const asked = task(status('INPUT_REQUIRED', 'Sure?'));
    const agent = await mockAgent({
      GetTask: (call, nth) => call.result(nth < 3 ? asked : task('COMPLETED', 'booked')),
      SendStreamingMessage: (call) => call.events({ task: asked }).end(),
    });
    const remote = agent.remote({ maxBackoffMs: 20_000 });
    const { result } = await remote.resumeStream('yes', { handle: HANDLE });
    expect((await result).text).toBe('booked');
  });

  it('drops an event that comes twice under its id, but no word that a text has twice', async () => {
    const run = async (ids: number[]) => {
      const events = [WORKING, chunk('la'), chunk('la'), chunk('la'), DONE];
      const agent = await mockAgent({
        SendStreamingMessage: (call) =>
          call.events(...events.map((e, i) => ({ ...e, sseId: ids[i] }))),
      });
      return (await (await agent.remote().stream('a')).result).text;
    };
    expect([await run([1, 2, 2, 3, 4]), await run([1, 1, 1, 1, 1])]).toEqual(['lala', 'lalala']);
  });
});

describe('a card that says 1.0 of an agent that knows only 0.3', () => {
  const old = { kind: 'message', role: 'agent', parts: [{ kind: 'text', text: 'Hi' }] };
  const gateway = () =>
    mockAgent({
      'message/send': (call) => call.result(old),
      'message/stream': (call) => call.events(old).end(),
      'tasks/get': (call) => call.error(-32001),
    });

  it('is called in 0.3, and from then on only so', async () => {
    const agent = await gateway();
    const remote = agent.remote();
    expect((await remote.generate('a')).text).toBe('Hi');
    expect((await remote.generate('b')).text).toBe('Hi');
    expect(agent.callsTo('SendMessage')).toHaveLength(1);
    expect(agent.callsTo('message/send')[0]).toMatchObject({
      headers: { 'a2a-version': '0.3' },
      body: { params: { message: { role: 'user' } } },
    });
  });

  it('streams in 0.3, and gives the errors of 0.3', async () => {
    const agent = await gateway();
    expect(await collect((await agent.remote().stream('a')).textStream)).toEqual(['Hi']);
    await expect(agent.client().getTask({ id: 'x' })).rejects.toMatchObject({ code: -32001 });
  });

  it('is not called in 0.3 when 1.0 is pinned', async () => {
    const remote = (await gateway()).remote({ protocolVersion: '1.0' });
    await expect(remote.generate('a')).rejects.toMatchObject({ code: -32601 });
  });
});

describe('a card', () => {
  it.each([{ preferredTransport: 'REST', url: '/rest' }, on('host:50051', '1.0', 'GRPC')])(
    'with %j is outranked by the options',
    async (fields) => {
      const agent = await mockAgent({
        [GET_CARD]: (call) => call.json({ name: 'Listed', ...fields }),
        SendMessage: reply,
      });
      const options = {
        endpoint: `${agent.url}/real`,
        binding: 'JSONRPC',
        protocolVersion: '1.0',
      } as const;
      expect((await agent.remote(options).generate('a')).text).toBe('Hi');
      expect(agent.calls.at(-1)?.path).toBe('/real');
    },
  );

  it('with interfaces for 1.1 and 1.0 leads to the exact version', async () => {
    const supportedInterfaces = [on('/next', '1.1'), on('/now', '1.0')].flatMap(
      (c) => c.supportedInterfaces,
    );
    const agent = await mockAgent({ SendMessage: reply }, { supportedInterfaces });
    await agent.remote().generate('a');
    expect(agent.calls.at(-1)?.path).toBe('/now');
  });

  it.each([400, 401, 406, 500])('is found below a URL whose GET is %i', async (code) => {
    const agent = await mockAgent({
      'GET /a2a': (call) => call.json({}, code),
      'GET /a2a/.well-known/agent-card.json': (call) => call.json(CARD),
    });
    expect((await agent.client({ url: `${agent.url}/a2a` }).getAgentCard()).name).toBe('Mock');
  });
});

describe('a refusal', () => {
  it.each<[string, string]>([
    ['{"detail":"Only streaming here"}', '400: Only streaming here'],
    ['{"detail":[{"loc":["body"],"msg":"Field required"}]}', 'Field required'],
    ['Quota\nused up', '400: Quota used up'],
    ['<html>Bad</html>', 'answered HTTP 400.'],
    ['{"detail":"Bad token t0k3n-t0k3n"}', 'Bad token [redacted]'],
  ])('with the body %j says %j', async (body, text) => {
    const agent = await mockAgent({
      SendMessage: ({ response }) => response.writeHead(400).end(body),
    });
    const remote = agent.remote({ headers: { Authorization: 'Bearer t0k3n-t0k3n' } });
    await expect(remote.generate('a')).rejects.toThrow(text);
  });

  it('of a repeated cancel gives the canceled task, but not of a second cancel', async () => {
    const agent = await mockAgent({
      CancelTask: (call, nth) => (nth ? call.error(-32002) : call.response.destroy()),
      GetTask: (call) => call.result(task('CANCELED')),
    });
    expect((await agent.remote().cancel({ handle: HANDLE })).finishReason).toBe('canceled');
    await expect(agent.remote().cancel({ handle: HANDLE })).rejects.toMatchObject({ code: -32002 });
  });
});

describe('a request', () => {
  const traceparent = `00-${'a'.repeat(32)}-${'b'.repeat(16)}-01`;

  it.each([{}, { traceparent }, { traceparent, 'X-Key': 'k' }])(
    'with the headers %j stays a POST through a 301, and only credentials stay behind',
    async (headers) => {
      const other = await mockAgent({ SendMessage: reply });
      const agent = await mockAgent({
        SendMessage: (call) => call.json({}, 301, { Location: other.url }),
      });
      expect((await agent.remote({ headers }).generate('a')).text).toBe('Hi');
      expect(other.calls[0]?.headers.traceparent).toBe(headers.traceparent);
      expect(other.calls[0]?.headers['x-key']).toBeUndefined();
    },
  );

  it("has a User-Agent, which the user's own replaces", async () => {
    const agent = await mockAgent({ SendMessage: reply });
    await agent.remote().generate('a');
    await agent.remote({ headers: { 'User-Agent': 'mine' } }).generate('a');
    const sent = agent.calls.map(({ headers }) => headers['user-agent']);
    expect(sent).toEqual(['nest-a2a', 'nest-a2a', 'mine', 'mine']);
  });

  it("outlasts the limit of Node's fetch if timeoutMs says so, and is never sent twice", async () => {
    const agent = await mockAgent({
      [GET_CARD]: (call) => call.json(CARD, 200, { 'Cache-Control': 'max-age=60' }),
      SendMessage: async (call) => reply(await sleep(2500, call)),
    });
    // Jest's sandbox hides Node's dispatcher, whose five minutes are cut to half a second here.
    const program = `
      import { Agent, setGlobalDispatcher } from 'undici';
      import { RemoteAgent } from '${pathToFileURL(built('src/client/index.ts')).href}';
      const agents = [1_200_000, undefined].map((timeoutMs) => new RemoteAgent({ url: '${agent.url}', timeoutMs }));
      await Promise.all(agents.map((remote) => remote.getAgentCard()));
      setGlobalDispatcher(new Agent({ headersTimeout: 500 }));
      const ask = (remote) => remote.generate('a').then(({ text }) => text, ({ code }) => code);
      console.log((await Promise.all(agents.map(ask))).join());`;
    const { stdout } = await promisify(execFile)(process.execPath, [
      '--input-type=module',
      '-e',
      program,
    ]);
    expect(stdout).toBe('Hi,TIMEOUT\n');
    expect(agent.callsTo('SendMessage')).toHaveLength(2);
  });

  it('is tried again when the headers function throws, whose own error is the last word', async () => {
    const agent = await mockAgent({ SendMessage: reply });
    const down = new Error('The vault is down.');
    let asked = 0;
    const flaky = async () => (asked++ % 2 ? {} : Promise.reject(down));
    expect((await agent.remote({ headers: flaky }).generate('a')).text).toBe('Hi');
    const broken = agent.remote({ headers: () => Promise.reject(down) });
    await expect(broken.generate('a')).rejects.toBe(down);
  });

  it('is sent once more after a 401, if the headers function has other credentials', async () => {
    const agent = await mockAgent({
      SendMessage: (call) => (call.headers['x-key'] === 'new' ? reply(call) : call.json({}, 401)),
    });
    const headers = () => ({ 'X-Key': agent.callsTo('SendMessage').length ? 'new' : 'old' });
    expect((await agent.remote({ headers }).generate('a')).text).toBe('Hi');
    const stuck = agent.remote({ headers: () => ({ 'X-Key': 'old' }) });
    await expect(stuck.generate('a')).rejects.toMatchObject({ status: 401 });
    expect(agent.callsTo('SendMessage')).toHaveLength(3);
  });
});
