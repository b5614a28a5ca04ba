import { describe, expect, it } from '@jest/globals';
import { RemoteAgent } from 'nest-a2a/client';
import { collect } from './support/helpers.js';
import { CARD, mockAgent, type Call } from './support/mock-agent.js';
import { chunk, DONE, HANDLE, message, status, task, update, WORKING } from './support/replies.js';

const asking = (suspensionId: string, text?: string, fields?: object) =>
  task(status('INPUT_REQUIRED', 'Sure?', { suspensionId }), text, fields);
const handle = { ...HANDLE, suspensionId: 's1' };
const complete = (call: Call) => call.result({ task: task('COMPLETED', 'booked') });

describe('an answer', () => {
  it.each([
    ['yes', { text: 'yes' }],
    [{ approved: true }, { data: { approved: true } }],
    [false, { data: false }],
    [[{ data: { ok: 1 }, metadata: { a: 1 } }], { data: { ok: 1 }, metadata: { a: 1 } }],
    [[{ raw: 'AAAA', filename: 'a.png' }], { raw: 'AAAA', filename: 'a.png' }],
    [[{ text: 'milk', done: true }], { data: [{ text: 'milk', done: true }] }],
    [[], { data: [] }],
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

  it.each([
    ['has had an answer', [{ ...message('yes'), role: 'ROLE_USER' }], 'suspended'],
    ['was only reworded', [], 'stop'],
  ])('with no messageId goes by whether its question %s', async (_, later, finishReason) => {
    const history = [{ ...message('The flight?'), messageId: 'm0' }, ...later];
    const stored = task(status('INPUT_REQUIRED', 'And this?'), undefined, { history });
    const agent = await mockAgent({
      GetTask: (call) => call.result(stored),
      SendMessage: complete,
    });
    const old = { ...HANDLE, questionId: 'm0' };
    expect(await agent.remote().resumeGenerate('yes', { handle: old })).toMatchObject({
      finishReason,
    });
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

describe('waiting for others', () => {
  const approval = (approvalId: string, text = 'Waiting for a manager.') =>
    task(status('AUTH_REQUIRED', text, { approvalId }));
  const named = { ...HANDLE, approvalId: 'a1' };

  it('is reported as a suspension with the id of the approval', async () => {
    const agent = await mockAgent({ SendMessage: (call) => call.result({ task: approval('a1') }) });
    expect(await agent.remote().generate('pay')).toMatchObject({
      finishReason: 'suspended',
      approvalId: 'a1',
      handle: named,
    });
  });

  it('lasts while the same approval is open, however its status changes', async () => {
    const again = update('AUTH_REQUIRED', 'One of two votes.', { approvalId: 'a1' });
    let stored = approval('a1');
    const agent = await mockAgent({
      GetTask: (call) => call.result(stored),
      SubscribeToTask(call) {
        call.events({ task: stored }, update('WORKING'), again, chunk('paid'), DONE);
        stored = task('COMPLETED', 'paid');
      },
    });
    const result = await agent.remote().wait({ handle: named });
    expect(result).toMatchObject({ finishReason: 'stop', text: 'paid' });
  });

  it.each<[string, any, object[], object]>([
    ['another approval', named, [approval('a1'), approval('a2')], { approvalId: 'a2' }],
    ['a question after an approval', named, [approval('a1'), asking('s1')], { handle }],
    [
      'an answer by someone else',
      handle,
      [asking('s1'), task('FAILED')],
      { finishReason: 'failed' },
    ],
    [
      'a second pause with no name',
      { ...HANDLE, questionId: '' },
      [task('INPUT_REQUIRED'), task('WORKING'), task('INPUT_REQUIRED', 'two')],
      { text: 'two' },
    ],
  ])(
    'ends at %s, where subscriptions close at a pause',
    async (_, handle, [first, ...later], end) => {
      const states = [...Array(12).fill(first), ...later];
      const next = () => (states.length > 1 ? states.shift() : states[0]);
      const agent = await mockAgent({
        GetTask: (call) => call.result(next()),
        SubscribeToTask: (call) => call.events({ task: next() }).end(),
      });
      expect(await agent.remote().wait({ handle })).toMatchObject(end);
    },
  );
});

describe('a call that is not waited for', () => {
  it('gives the handle, by which the task can be read later', async () => {
    const agent = await mockAgent({
      SendMessage: (call) => call.result(WORKING),
      GetTask: (call, nth) => call.result(nth ? asking('s1') : task('WORKING')),
    });
    const remote = agent.remote();
    expect(await remote.dispatch('a')).toEqual({ handle: HANDLE });
    expect(await remote.peek({ handle: HANDLE })).toBeUndefined();
    expect(await remote.peek({ handle: HANDLE })).toMatchObject({ prompt: 'Sure?', handle });
    expect(await remote.dispatchAnswer('yes', { handle })).toEqual({ handle: HANDLE });
    expect(agent.callsTo('SendMessage').map(({ body }) => body.params.configuration)).toEqual(
      Array(2).fill({ returnImmediately: true }),
    );
  });

  it('gives the result of a direct reply', async () => {
    const agent = await mockAgent({
      SendMessage: (call) => call.result({ message: message('Hi') }),
    });
    expect(await agent.remote().dispatch('a')).toMatchObject({ result: { text: 'Hi' } });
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
    const copy = remote.withPolicy({ keyProvider: () => undefined, required: false });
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
