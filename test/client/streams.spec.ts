import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, describe, expect, it, jest } from '@jest/globals';
import * as fc from 'fast-check';
import type { StreamResponse } from 'nest-a2a/client';
import { A2A_EXTENSIONS } from 'nest-a2a/protocol';
import { until } from '../support/until.js';
import { collect, lastState, say, textIn } from './support/helpers.js';
import { mockAgent, type Call } from './support/mock-agent.js';
import { chunk, DONE, task, update, WORKING } from './support/replies.js';

type Mock = Awaited<ReturnType<typeof mockAgent>>;

const COMPLETED = 'TASK_STATE_COMPLETED';
const REPLAYS = { capabilities: { streaming: true, extensions: [{ uri: A2A_EXTENSIONS.replay }] } };
const data = (result: object) => `data: ${JSON.stringify({ jsonrpc: '2.0', id: 1, result })}`;
const stream = (agent: Mock, options = {}) =>
  collect(agent.client(options).sendMessageStream(say('a')));
const outcome = (events: StreamResponse[]) => [textIn(events), lastState(events)];

afterEach(() => void jest.restoreAllMocks());

describe('reading a stream', () => {
  it.each(['\n', '\r\n', '\r'])('takes lines that end in %j, and skips comments', async (end) => {
    const noise = ['\uFEFF: hello', '', 'retry: 5', '', 'event: ping', 'data: {}', '', ': ping'];
    const lines = [...noise, ...[WORKING, chunk('hi'), DONE].flatMap((event) => [data(event), ''])];
    const agent = await mockAgent({
      SendStreamingMessage: (call) => call.write(lines.join(end) + end),
    });
    expect(await stream(agent)).toEqual([WORKING, chunk('hi'), DONE]);
  });

  it('joins a frame that is split inside a character', async () => {
    const bytes = Buffer.from(`${data(chunk('né 🛫'))}\n\n`);
    const middle = bytes.indexOf('🛫') + 2;
    const agent = await mockAgent({
      async SendStreamingMessage(call) {
        await sleep(30, call.events(WORKING).write(bytes.subarray(0, middle)));
        call.write(bytes.subarray(middle)).events(DONE);
      },
    });
    expect(textIn(await stream(agent))).toBe('né 🛫');
  });

  it.each<[string, (call: Call) => unknown]>([
    ['a JSON error with status 200', (call) => call.error(-32005)],
    ['a JSON error with status 400', (call) => call.error(-32005, 400)],
    [
      'an error event',
      (call) => call.events(WORKING).write('event: error\ndata: {"error":{"code":-32005}}\n\n'),
    ],
  ])('throws %s', async (_, SendStreamingMessage) => {
    const agent = await mockAgent({ SendStreamingMessage });
    await expect(stream(agent)).rejects.toMatchObject({ reason: 'CONTENT_TYPE_NOT_SUPPORTED' });
  });

  it('takes a plain JSON result as the only event', async () => {
    const result = { task: task('COMPLETED', 'hi') };
    const agent = await mockAgent({ SendStreamingMessage: (call) => call.result(result) });
    expect(await stream(agent)).toEqual([result]);
  });

  it.each(['break', 'abort'])('closes the connection on %s', async (how) => {
    const agent = await mockAgent({ SendStreamingMessage: (call) => call.events(WORKING) });
    const controller = new AbortController();
    const client = agent.client({ abortSignal: controller.signal });
    const reading = (async () => {
      for await (const _ of client.sendMessageStream(say('a'))) {
        if (how === 'break') return 'break';
        controller.abort('abort');
      }
    })();
    expect(await reading.catch((reason) => reason)).toBe(how);
    await until(() => agent.calls[1]?.isClosed);
    expect(agent.calls).toHaveLength(2);
  });

  it("follows a subscription across a pause, though a send's stream stops there", async () => {
    const events = [WORKING, update('INPUT_REQUIRED'), update('WORKING'), DONE];
    const serve = (call: Call) => call.events(...events);
    const agent = await mockAgent({ SendStreamingMessage: serve, SubscribeToTask: serve });
    expect(await stream(agent)).toEqual(events.slice(0, 2));
    expect(await collect(agent.client().resubscribeTask({ id: 't1' }))).toEqual(events);
  });
});

describe('a dropped stream', () => {
  const opening = (call: Call) =>
    call.events({ ...WORKING, sseId: 1 }, { ...chunk('one '), sseId: 2 });
  const SHUTDOWN = { error: { code: -32603, message: 'Bye.', data: [{ reason: 'UNAVAILABLE' }] } };

  it.each<[string, (call: Call) => unknown]>([
    ['a broken connection', (call) => call.write('id: 3\ndata: {"half').drop()],
    ['a quiet close', (call) => call.end()],
    ["the server's shutdown", (call) => call.write(`data: ${JSON.stringify(SHUTDOWN)}\n\n`)],
    ['silence', () => {}],
  ])('resumes from Last-Event-ID after %s', async (_, cut) => {
    const agent = await mockAgent(
      {
        SendStreamingMessage: (call) => cut(opening(call)),
        SubscribeToTask: (call, nth) =>
          nth ? call.events(chunk('two'), DONE) : call.json({}, 503),
      },
      REPLAYS,
    );
    expect(outcome(await stream(agent, { idleTimeoutMs: 300 }))).toEqual(['one two', COMPLETED]);
    expect(agent.callsTo('SubscribeToTask').map((call) => call.headers['last-event-id'])).toEqual([
      '2',
      '2',
    ]);
    expect(agent.callsTo('SendStreamingMessage')).toHaveLength(1);
  });

  it('reads the task when a replay closes with no event', async () => {
    const agent = await mockAgent(
      {
        SendStreamingMessage: (call) => opening(call).drop(),
        SubscribeToTask: (call) => call.events().end(),
        GetTask: (call) => call.result(task('COMPLETED', 'one two')),
      },
      REPLAYS,
    );
    expect(outcome(await stream(agent))).toEqual(['one two', COMPLETED]);
  });

  it.each<[string, (call: Call) => unknown]>([
    ['is answered with -32601', (call) => call.error(-32601)],
    ['is refused because the task has ended', (call) => call.error(-32004)],
    ['starts with no snapshot', (call) => call.events(chunk('three'))],
  ])('polls when subscribe %s', async (_, SubscribeToTask) => {
    const polls = [
      task('WORKING', 'one '),
      task('WORKING', 'one two '),
      task('COMPLETED', 'one two three'),
    ];
    const agent = await mockAgent({
      SendStreamingMessage: (call) => call.events(WORKING, chunk('one ')).drop(),
      SubscribeToTask,
      GetTask: (call, nth) => call.result(polls[nth]),
    });
    expect(outcome(await stream(agent))).toEqual(['one two three', COMPLETED]);
  });

  it('gives every piece of text once, wherever it drops and however it is resumed', async () => {
    let words: string[];
    let cuts: { sent: number; missed: number }[];
    let mode: string;
    let made: number;
    const snapshot = () =>
      task(made === words.length ? 'COMPLETED' : 'WORKING', words.slice(0, made).join(''));
    function carryOn(call: Call) {
      const { sent, missed } = cuts.shift() ?? { sent: Infinity, missed: 0 };
      for (const word of words.slice(made, made + sent)) {
        made++;
        call.events({ ...chunk(word), sseId: mode === 'replay' ? made : undefined });
      }
      if (sent === Infinity) return call.events(DONE).end();
      if (mode !== 'replay') made = Math.min(words.length, made + missed);
      call.events().drop();
    }
    const agent = await mockAgent({
      SendStreamingMessage: (call) => carryOn(call.events(WORKING)),
      SubscribeToTask(call) {
        if (mode === 'poll') return call.error(-32601);
        const lastId = call.headers['last-event-id'];
        if (lastId) made = Number(lastId);
        carryOn(lastId ? call : call.events({ task: snapshot() }));
      },
      GetTask(call) {
        made = Math.min(words.length, made + 1);
        call.result(snapshot());
      },
    });
    const cut = fc.record({ sent: fc.nat(3), missed: fc.nat(2) });
    const scenario = fc.record({
      words: fc.array(fc.constantFrom('la', 'la ', 'a', '🛫'), { minLength: 1, maxLength: 8 }),
      cuts: fc.array(cut, { minLength: 1, maxLength: 4 }),
      mode: fc.constantFrom('replay', 'subscribe', 'poll'),
    });
    const property = fc.asyncProperty(scenario, async (given) => {
      [words, cuts, mode, made] = [given.words, [...given.cuts], given.mode, 0];
      expect(outcome(await stream(agent))).toEqual([words.join(''), COMPLETED]);
    });
    await fc.assert(property, { seed: 4, numRuns: 40 });
  });

  it("takes the stored task's word for text that a subscription lost", async () => {
    const agent = await mockAgent({
      SendStreamingMessage: (call) => call.events(WORKING, chunk('one ')).drop(),
      SubscribeToTask: (call) => call.events({ task: task('WORKING', 'one ') }, DONE),
      GetTask: (call) => call.result(task('COMPLETED', 'one two')),
    });
    expect(outcome(await stream(agent))).toEqual(['one two', COMPLETED]);
  });

  it('outlasts a proxy that keeps cutting a quiet subscription', async () => {
    let now = 0;
    jest.spyOn(Date, 'now').mockImplementation(() => now);
    const agent = await mockAgent(
      {
        SendStreamingMessage: (call) => opening(call).drop(),
        SubscribeToTask(call, nth) {
          now += 60_000;
          return nth < 5 ? call.write(': ping\n').drop() : call.events(DONE);
        },
      },
      REPLAYS,
    );
    expect(lastState(await stream(agent, { reconnects: 2 }))).toBe(COMPLETED);
  });

  it.each<[string, (call: Call) => unknown]>([
    ['can neither subscribe nor poll', (call) => call.error(-32601)],
    ['stays down', (call) => call.response.destroy()],
    ['keeps closing with no end state', (call) => call.events(WORKING).end()],
    ['keeps repeating itself', (call) => call.events(WORKING, chunk('one ', false)).end()],
  ])('is an error when the agent %s', async (_, SubscribeToTask) => {
    const agent = await mockAgent({
      SendStreamingMessage: (call) => opening(call).end(),
      SubscribeToTask,
    });
    await expect(stream(agent)).rejects.toMatchObject({ code: 'STREAM_ENDED', taskId: 't1' });
  });

  it('is an error when it never had an event', async () => {
    const agent = await mockAgent({ SendStreamingMessage: (call) => call.events().end() });
    await expect(stream(agent)).rejects.toMatchObject({ code: 'STREAM_ENDED' });
  });
});
