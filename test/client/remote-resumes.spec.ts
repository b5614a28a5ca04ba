import { describe, expect, it } from '@jest/globals';
import { RemoteAgent } from 'nest-a2a/client';
import { collect } from './support/helpers.js';
import { CARD, mockAgent, type Call } from './support/mock-agent.js';
import { chunk, DONE, HANDLE, status, task, WORKING } from './support/replies.js';

const asking = (suspensionId: string, text?: string, fields?: object) =>
  task(status('INPUT_REQUIRED', 'Sure?', { suspensionId }), text, fields);
const handle = { ...HANDLE, suspensionId: 's1' };
const complete = (call: Call) => call.result({ task: task('COMPLETED', 'booked') });

describe('an answer', () => {
  it.each([
    ['yes', { text: 'yes' }],
    [{ approved: true }, { data: { approved: true } }],
    [false, { data: false }],
  ])('%j goes to the task, its context and its question', async (answer, part) => {
    const agent = await mockAgent({
      GetTask: (call) => call.result(asking('s1')),
      SendMessage: complete,
    });
    const result = await agent.remote().resumeGenerate(answer, { handle, metadata: { by: 'ann' } });
    expect(result).toMatchObject({ finishReason: 'stop', text: 'booked' });
    expect(agent.callsTo('SendMessage')[0]?.body.params.message).toMatchObject({
      ...HANDLE,
      parts: [part],
      metadata: { by: 'ann', suspensionId: 's1' },
    });
  });

  it('reaches an agent that cannot show its tasks', async () => {
    const agent = await mockAgent({ SendMessage: complete });
    expect((await agent.remote().resumeGenerate('yes', { handle })).text).toBe('booked');
    expect(agent.callsTo('SendMessage')[0]?.body.params.message.metadata).toEqual({
      suspensionId: 's1',
    });
  });

  it('streams only what follows it, past a snapshot of the old pause', async () => {
    const before = asking('s1', 'old ');
    const agent = await mockAgent({
      GetTask: (call) => call.result(before),
      SendStreamingMessage: (call) => call.events({ task: before }, chunk('new'), DONE),
    });
    const { textStream, result } = await agent.remote().resumeStream('yes', { handle });
    expect(await collect(textStream)).toEqual(['new']);
    expect(await result).toMatchObject({ finishReason: 'stop', text: 'old new' });
  });

  it('is not left at the old pause by a stream that closes early', async () => {
    const agent = await mockAgent({
      GetTask: (call, nth) => call.result(nth ? task('COMPLETED', 'new') : asking('s1')),
      SendStreamingMessage: (call) => call.events({ task: asking('s1') }, chunk('new')).end(),
    });
    const { result } = await agent.remote().resumeStream('yes', { handle });
    expect(await result).toMatchObject({ finishReason: 'stop', text: 'new' });
  });

  const answered = { history: [{ messageId: 'answer-1', role: 'ROLE_USER', parts: [] }] };

  it.each<[string, object, object, object]>([
    ['the task has ended', task('FAILED'), handle, { finishReason: 'failed' }],
    ['the task works again', task('WORKING'), handle, { finishReason: 'stop' }],
    ['another question is open', asking('s2'), handle, { handle: { suspensionId: 's2' } }],
    [
      'its messageId is in the history',
      asking('s1', '', answered),
      handle,
      { finishReason: 'suspended' },
    ],
    [
      'an agent with no suspension ids asks in a new message',
      task(status('INPUT_REQUIRED', 'And the hotel?')),
      { ...HANDLE, questionId: 'm0' },
      { prompt: 'And the hotel?', handle: { questionId: 'm1' } },
    ],
  ])('is not sent again when %s', async (_, stored, handle: any, expected) => {
    const agent = await mockAgent({
      GetTask: (call) => call.result(stored),
      SubscribeToTask: (call) => call.events({ task: task('COMPLETED') }),
    });
    const result = await agent.remote().resumeGenerate('yes', { handle, messageId: 'answer-1' });
    expect(result).toMatchObject(expected);
    expect(agent.callsTo('SendMessage')).toEqual([]);
  });

  it('whose reply was lost gives the result, though its retry is refused', async () => {
    const agent = await mockAgent({
      GetTask: (call, nth) => call.result(nth ? task('COMPLETED', 'booked') : asking('s1')),
      SendMessage: (call, nth) => (nth ? call.error(-32004) : call.response.destroy()),
    });
    expect((await agent.remote().resumeGenerate('yes', { handle })).text).toBe('booked');
  });

  it('throws when it is refused and the question stays open', async () => {
    const agent = await mockAgent({
      GetTask: (call) => call.result(asking('s1')),
      SendMessage: (call) => call.error(-32602),
    });
    await expect(agent.remote().resumeGenerate('yes', { handle })).rejects.toMatchObject({
      code: -32602,
    });
  });

  it('of undefined re-attaches, and streams all the output', async () => {
    const agent = await mockAgent({
      GetTask: (call, nth) =>
        call.result(nth ? task('COMPLETED', 'one two') : task('WORKING', 'one ')),
      SubscribeToTask: (call) => call.events({ task: task('WORKING', 'one ') }, chunk('two'), DONE),
    });
    const { textStream } = await agent.remote().resumeStream(undefined, { handle: HANDLE });
    expect(await collect(textStream)).toEqual(['one ', 'two']);
  });
});

describe('a run id', () => {
  it('names its task after the call was aborted, also in a copy with a policy', async () => {
    const controller = new AbortController();
    const agent = await mockAgent({
      SendMessage: (call) => call.result(WORKING),
      SubscribeToTask: () => controller.abort(),
      CancelTask: (call) => call.result(task('CANCELED', '', { id: call.body.params.id })),
    });
    const remote = agent.remote();
    const running = remote.generate('a', { runId: 'r', abortSignal: controller.signal });
    await expect(running).rejects.toMatchObject({ name: 'AbortError' });
    const copy = remote.withPolicy({ keyProvider: () => undefined });
    expect(await copy.cancel({ runId: 'r' })).toMatchObject({
      finishReason: 'canceled',
      handle: HANDLE,
      runId: 'r',
    });
  });

  it('is forgotten after 1,000 later runs, and an open one only for open ones', async () => {
    const remote = new RemoteAgent({
      url: 'https://agent.example',
      async fetch(_, { body }) {
        if (!body) return Response.json(CARD, { headers: { 'Cache-Control': 'max-age=600' } });
        const { message } = JSON.parse(body as string).params;
        return Response.json({
          result: message ? { task: task(message.parts[0].text) } : task('CANCELED'),
        });
      },
    });
    const run = async (state: string, count: number) => {
      for (let n = 0; n < count; n++) await remote.generate(state, { runId: `${state}${n}` });
    };
    const isKnown = (runId: string) =>
      remote.resumeGenerate(undefined, { runId }).then(
        () => true,
        (error) => error.code,
      );
    await remote.generate('INPUT_REQUIRED', { runId: 'paused' });
    await run('COMPLETED', 1001);
    expect(await isKnown('COMPLETED0')).toBe('UNKNOWN_RUN');
    expect([await isKnown('COMPLETED1'), await isKnown('paused')]).toEqual([true, true]);
    await run('AUTH_REQUIRED', 1001);
    expect([await isKnown('AUTH_REQUIRED0'), await isKnown('AUTH_REQUIRED1')]).toEqual([
      'UNKNOWN_RUN',
      true,
    ]);
  });

  it('or a handle is asked for', async () => {
    const remote = (await mockAgent()).remote();
    await expect(remote.resumeGenerate('yes', {})).rejects.toThrow(
      'Give the "runId" or the "handle"',
    );
  });
});
