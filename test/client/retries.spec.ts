import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, describe, expect, it, jest } from '@jest/globals';
import { A2AClient, A2AClientError } from 'nest-a2a/client';
import { until } from '../support/until.js';
import { collect, lastState, say, textIn } from './support/helpers.js';
import { CARD, GET_CARD, mockAgent, type Call } from './support/mock-agent.js';
import { chunk, DONE, task, WORKING } from './support/replies.js';

const succeed = (call: Call) => call.result({ task: task('COMPLETED') });

afterEach(() => void jest.restoreAllMocks());

describe('a retry', () => {
  it.each<[string, (call: Call) => void]>([
    ['a network error', (call) => call.response.destroy()],
    ['a reply cut short', (call) => call.write('{"jsonrpc"').drop()],
    ['408', (call) => call.json({}, 408)],
    ['429', (call) => call.json({}, 429)],
    ['a JSON-RPC error with 500', (call) => call.error(-32603, 500)],
    ["a gateway's 502 page", (call) => call.response.writeHead(502).end('<html>')],
  ])('follows %s, with the same messageId', async (_, fail) => {
    const agent = await mockAgent({
      SendMessage: (call, nth) => (nth < 2 ? fail(call) : succeed(call)),
      SendStreamingMessage: (call, nth) =>
        nth < 2 ? fail(call) : call.events(WORKING, DONE).end(),
    });
    expect((await agent.remote().generate('a')).finishReason).toBe('stop');
    expect((await (await agent.remote().stream('a')).result).finishReason).toBe('stop');
    for (const method of ['SendMessage', 'SendStreamingMessage']) {
      const ids = agent.callsTo(method).map(({ body }) => body.params.message.messageId);
      expect(ids).toEqual(Array(3).fill(ids[0]));
    }
  });

  it.each<[object, (call: Call) => void]>([
    [{ code: 'HTTP_ERROR', status: 400 }, (call) => call.json({}, 400)],
    [{ reason: 'PERMISSION_DENIED', status: 403 }, (call) => call.json({}, 403)],
    [{ reason: 'INTERNAL_ERROR', code: -32603 }, (call) => call.error(-32603)],
    [{ reason: 'TASK_NOT_FOUND', code: -32001 }, (call) => call.error(-32001, 500)],
    [{ code: -31999, message: 'No.' }, (call) => call.error(-31999)],
    [{ reason: 'INVALID_AGENT_RESPONSE' }, (call) => call.response.end('<html>')],
    [{ reason: 'INVALID_AGENT_RESPONSE' }, (call) => call.result({})],
  ])('does not follow %j', async (error, fail) => {
    const agent = await mockAgent({ SendMessage: fail });
    await expect(agent.client().sendMessage(say('a'))).rejects.toMatchObject(error);
    expect(agent.callsTo('SendMessage')).toHaveLength(1);
  });

  it('covers the card', async () => {
    const agent = await mockAgent({ [GET_CARD]: (call, nth) => call.json(CARD, nth ? 200 : 503) });
    expect((await agent.client().getAgentCard()).name).toBe('Mock');
  });

  /** The waits that a client asks of its timer, against an agent that always answers 503. */
  async function waitsOf(options: object, headers: Record<string, string> = {}) {
    const waits: number[] = [];
    const realTimeout = setTimeout;
    jest.spyOn(globalThis, 'setTimeout').mockImplementation(((run: () => void, ms: number) => {
      if (ms === 999_999) return realTimeout(run, ms);
      waits.push(ms);
      return realTimeout(run, 0);
    }) as typeof setTimeout);
    const fetch = async () => new Response(null, { status: 503, headers });
    const client = new A2AClient({
      url: 'https://agent.example',
      timeoutMs: 999_999,
      fetch,
      ...options,
    });
    await expect(client.getAgentCard()).rejects.toMatchObject({ reason: 'UNAVAILABLE', headers });
    return waits;
  }

  it.each([
    [0, [50, 100, 150, 150]],
    [1, [100, 200, 300, 300]],
  ])('backs off with jitter, up to the limits (random: %i)', async (random, waits) => {
    jest.spyOn(Math, 'random').mockReturnValue(random);
    expect(await waitsOf({ retries: 4, backoffMs: 100, maxBackoffMs: 300 })).toEqual(waits);
  });

  it.each([
    ['7', [7000]],
    ['Thu, 01 Jan 2026 00:00:09 GMT', [9000]],
    ['soon', [0]],
    ['3600', []],
  ])('under Retry-After: %s waits %j', async (value, waits) => {
    jest.spyOn(Date, 'now').mockReturnValue(Date.UTC(2026, 0, 1));
    expect(await waitsOf({ retries: 1, backoffMs: 0 }, { 'Retry-After': value })).toEqual(waits);
  });

  it('stops waiting when the call is aborted', async () => {
    const agent = await mockAgent({
      SendMessage: (call) => call.json({}, 429, { 'Retry-After': '50' }),
    });
    const controller = new AbortController();
    const sent = agent.client().sendMessage(say('a'), { abortSignal: controller.signal });
    await until(() => agent.callsTo('SendMessage')[0]?.isClosed);
    controller.abort(new Error('Enough.'));
    await expect(sent).rejects.toThrow('Enough.');
  });
});

describe('a time limit', () => {
  it.each<[string, (call: Call) => unknown]>([
    ['never starts', () => {}],
    ['never finishes', (call) => call.write('{')],
  ])('ends a reply that %s, and is not retried', async (_, stall) => {
    const agent = await mockAgent({ [GET_CARD]: stall });
    const failure = agent.client({ timeoutMs: 200 }).getAgentCard();
    await expect(failure).rejects.toThrow(A2AClientError);
    await expect(failure).rejects.toMatchObject({ code: 'TIMEOUT' });
    await until(() => agent.calls[0]?.isClosed);
    expect(agent.calls).toHaveLength(1);
  });

  it('cuts neither a long stream that is alive nor a slow reader', async () => {
    const agent = await mockAgent({
      async SendStreamingMessage(call) {
        call.events(WORKING);
        for (let ping = 0; ping < 30; ping++) await sleep(40, call.write(': ping\n'));
        call.events(chunk('late'), DONE).end();
      },
    });
    const events = [];
    const client = agent.client({ timeoutMs: 500, idleTimeoutMs: 500 });
    for await (const event of client.sendMessageStream(say('a'))) {
      if (events.push(event) === 1) await sleep(600);
    }
    expect([textIn(events), lastState(events)]).toEqual(['late', 'TASK_STATE_COMPLETED']);
    expect(agent.calls).toHaveLength(2);
  });

  it('ends a stream that opens and then says nothing', async () => {
    const agent = await mockAgent({ SendStreamingMessage: (call) => call.events() });
    const events = agent.client({ idleTimeoutMs: 50 }).sendMessageStream(say('a'));
    await expect(collect(events)).rejects.toMatchObject({ code: 'TIMEOUT' });
  });
});

describe('the size limit', () => {
  const limit = { maxResponseBytes: 2000 };
  const tooLarge = {
    code: 'RESPONSE_TOO_LARGE',
    message: expect.stringContaining('maxResponseBytes'),
  };

  it('admits a reply of that size, and refuses a byte more', async () => {
    const agent = await mockAgent({
      [GET_CARD]: (call, nth) => call.response.end(JSON.stringify(CARD).padEnd(2000 + nth)),
    });
    expect((await agent.client(limit).getAgentCard()).name).toBe('Mock');
    await expect(agent.client(limit).getAgentCard()).rejects.toMatchObject(tooLarge);
  });

  it.each<[string, (call: Call) => unknown]>([
    ['a whole event', (call) => call.events(WORKING, chunk('x'.repeat(2001)))],
    ['an event of wide characters', (call) => call.events(WORKING, chunk('語'.repeat(700)))],
    ['an event that never ends', (call) => call.events(WORKING).write(`data: ${'x'.repeat(2001)}`)],
  ])('refuses %s, and closes the connection', async (_, SendStreamingMessage) => {
    const agent = await mockAgent({ SendStreamingMessage });
    await expect(collect(agent.client(limit).sendMessageStream(say('a')))).rejects.toMatchObject(
      tooLarge,
    );
    await until(() => agent.calls.at(-1)?.isClosed);
  });

  it('does not count a stream as a whole', async () => {
    const chunks = Array(10).fill(chunk('x'.repeat(1000)));
    const agent = await mockAgent({
      SendStreamingMessage: (call) => call.events(WORKING, ...chunks, DONE),
    });
    expect(textIn(await collect(agent.client(limit).sendMessageStream(say('a'))))).toHaveLength(
      10_000,
    );
  });
});
