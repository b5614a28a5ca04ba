import { describe, expect, it } from '@jest/globals';
import { until } from '../support/until.js';
import { collect } from './support/helpers.js';
import { mockAgent } from './support/mock-agent.js';
import {
  artifact,
  chunk,
  DONE,
  HANDLE,
  message,
  status,
  task,
  update,
  WORKING,
} from './support/replies.js';

const SCHEMA = { type: 'object', required: ['approved'] };
const NO_STREAMS = { capabilities: {} };
const withArtifacts = (state: string, ...artifacts: object[]) => ({
  task: task(state, '', { artifacts }),
});

describe('a result', () => {
  it.each<[string, object, object]>([
    [
      'several artifacts',
      withArtifacts(
        'COMPLETED',
        artifact('a', 'o', 'ne'),
        artifact('b', { n: 1 }),
        artifact('c', 'two'),
      ),
      { finishReason: 'stop', text: 'one\ntwo', data: { n: 1 }, handle: HANDLE },
    ],
    [
      'artifacts with no ids',
      withArtifacts('COMPLETED', artifact('', 'one'), artifact('', 'two')),
      { text: 'one\ntwo' },
    ],
    [
      'content only in status.message',
      { task: task(status('COMPLETED', 'Sunny', { c: 21 })) },
      { finishReason: 'stop', text: 'Sunny', data: { c: 21 } },
    ],
    [
      'a direct message',
      { message: message('Hi') },
      { finishReason: 'stop', text: 'Hi', artifacts: [], message: message('Hi') },
    ],
    [
      'a question',
      {
        task: task(
          status('INPUT_REQUIRED', 'Sure?', {
            suspendPayload: [1],
            resumeSchema: SCHEMA,
            suspensionId: 's',
          }),
        ),
      },
      {
        finishReason: 'suspended',
        prompt: 'Sure?',
        suspendPayload: [1],
        resumeSchema: SCHEMA,
        handle: { suspensionId: 's' },
      },
    ],
    [
      'resumeSchema as a JSON string',
      { task: task(status('AUTH_REQUIRED', 'Sign in', { resumeSchema: JSON.stringify(SCHEMA) })) },
      { finishReason: 'suspended', resumeSchema: SCHEMA },
    ],
    [
      'a payload with no wrapper',
      { task: task(status('INPUT_REQUIRED', { fare: 1 })) },
      { finishReason: 'suspended', suspendPayload: { fare: 1 } },
    ],
    [
      'the question in an artifact',
      withArtifacts('INPUT_REQUIRED', artifact('a', 'Where to?', { resumeSchema: SCHEMA })),
      { finishReason: 'suspended', prompt: 'Where to?', resumeSchema: SCHEMA },
    ],
    [
      'a failure after some output',
      { task: task(status('FAILED', 'Broke.'), 'half') },
      { finishReason: 'failed', text: 'half', statusText: 'Broke.' },
    ],
    ['a rejection', { task: task('REJECTED') }, { finishReason: 'rejected' }],
    ['a cancellation', { task: task('CANCELED') }, { finishReason: 'canceled' }],
  ])('is made from %s, whether or not the agent streams', async (_, reply, expected) => {
    const buffered = await mockAgent({ SendMessage: (call) => call.result(reply) }, NO_STREAMS);
    const streaming = await mockAgent({ SendStreamingMessage: (call) => call.events(reply).end() });
    expect(await buffered.remote().generate('a')).toMatchObject(expected);
    for (const agent of [buffered, streaming]) {
      const { textStream, result } = await agent.remote().stream('a');
      expect((await collect(textStream)).join('')).toBe((await result).text);
      expect(await result).toMatchObject(expected);
    }
  });

  it('waits out a non-blocking reply to a blocking send', async () => {
    const agent = await mockAgent(
      {
        SendMessage: (call) => call.result({ task: task('SUBMITTED') }),
        GetTask: (call, nth) => call.result(nth < 10 ? task('WORKING') : task('COMPLETED', 'done')),
      },
      NO_STREAMS,
    );
    expect(await agent.remote().generate('a')).toMatchObject({
      finishReason: 'stop',
      text: 'done',
    });
  });

  it('is polled for when subscriptions give only a snapshot', async () => {
    const agent = await mockAgent({
      SendMessage: (call) => call.result(WORKING),
      SubscribeToTask: (call) => call.events(WORKING).end(),
      GetTask: (call) => call.result(task('COMPLETED', 'done')),
    });
    expect((await agent.remote().generate('a')).text).toBe('done');
  });

  it('is a failure when a closing message hides one', async () => {
    const agent = await mockAgent({
      SendStreamingMessage: (call) => call.events(WORKING, { message: message('Sorry.') }).end(),
      GetTask: (call) => call.result(task('FAILED')),
    });
    const { result } = await agent.remote().stream('a');
    expect(await result).toMatchObject({ finishReason: 'failed', text: 'Sorry.' });
  });

  it.each(['function_call', 'function_response'])(
    "does not take ADK's %s for data",
    async (type) => {
      const parts = [{ data: { name: 'lookUp' }, metadata: { adk_type: type } }];
      const artifacts = [artifact('a', { fare: 120 }), { artifactId: 'b', parts }];
      const agent = await mockAgent({
        SendMessage: (call) => call.result({ task: task('COMPLETED', undefined, { artifacts }) }),
      });
      expect((await agent.remote().generate('a')).data).toEqual({ fare: 120 });
    },
  );
});

describe('a call', () => {
  it.each<[any, object[]]>([
    ['text', [{ text: 'text' }]],
    [{ to: 'Paris' }, [{ data: { to: 'Paris' } }]],
    [[{ url: 'https://files.example/a' }], [{ url: 'https://files.example/a' }]],
  ])('sends %j with its ids and metadata', async (input, parts) => {
    const agent = await mockAgent({ SendMessage: (call) => call.result({ message: message() }) });
    const fields = { messageId: 'm', contextId: 'c', metadata: { skillId: 'book' } };
    await agent.remote().generate(input, fields);
    expect(agent.calls[1]?.body.params).toEqual({
      message: { role: 'ROLE_USER', parts, ...fields },
    });
  });

  it('refuses an array that is not parts', async () => {
    await expect((await mockAgent()).remote().generate([1, 2])).rejects.toThrow(
      '[{ data: [1, 2] }]',
    );
  });

  it.each(['generate', 'stream'] as const)(
    'to %s awaits onTask before the task ends',
    async (method) => {
      const order: unknown[] = [];
      const agent = await mockAgent(
        {
          SendMessage: (call) => call.result(WORKING),
          GetTask: (call) => order.push('poll') && call.result(task('COMPLETED')),
        },
        NO_STREAMS,
      );
      const onTask = async (handle: object) => {
        await agent.client().getAgentCard();
        order.push(handle);
      };
      const reply = await agent.remote()[method]('a', { onTask });
      if ('result' in reply) await reply.result;
      expect(order).toEqual([HANDLE, 'poll']);
      expect(agent.calls[1]?.body.params.configuration).toEqual({ returnImmediately: true });
    },
  );
});

describe('a stream', () => {
  const streamOf = async (...events: object[]) => {
    const agent = await mockAgent({
      SendStreamingMessage: (call) => call.events(WORKING, ...events),
    });
    return { agent, ...(await agent.remote().stream('a')) };
  };

  it('reports text, parts, status and the result to every reader', async () => {
    const { textStream, fullStream, result } = await streamOf(
      chunk('to an unknown artifact'),
      update('WORKING', 'Thinking'),
      chunk({ n: 1 }, false, 'b'),
      chunk('more', false, 'c'),
      DONE,
    );
    expect(await collect(fullStream)).toEqual([
      { type: 'status', status: status('WORKING') },
      { type: 'text-delta', text: 'to an unknown artifact', artifactId: 'a' },
      { type: 'status', status: status('WORKING', 'Thinking') },
      { type: 'part', part: { data: { n: 1 } }, artifactId: 'b' },
      { type: 'text-delta', text: 'more', artifactId: 'c' },
      { type: 'status', status: status('COMPLETED') },
      { type: 'finish', result: await result },
    ]);
    expect(await collect(textStream)).toEqual(['to an unknown artifact', '\nmore']);
  });

  it('reports a restarted artifact as a reset, and textStream throws rather than repeat', async () => {
    const { textStream, fullStream, result } = await streamOf(
      chunk('one two'),
      chunk('one ', false),
      chunk('2'),
      DONE,
    );
    await expect(collect(textStream)).rejects.toMatchObject({ code: 'ARTIFACT_RESTARTED' });
    const output = (await collect(fullStream)).slice(1, -2);
    expect(output).toMatchObject([
      { text: 'one two' },
      { type: 'reset' },
      { text: 'one ' },
      { text: '2' },
    ]);
    expect((await result).text).toBe('one 2');
  });

  it('takes a replacement that only extends the text as more text', async () => {
    const { textStream } = await streamOf(chunk('one', false), chunk('one two', false), DONE);
    expect(await collect(textStream)).toEqual(['one', ' two']);
  });

  it('falls back to a send when the card promises streams and the agent has none', async () => {
    const agent = await mockAgent({
      SendMessage: (call) => call.result({ task: task('COMPLETED', 'all') }),
    });
    expect(await collect((await agent.remote().stream('a')).textStream)).toEqual(['all']);
  });

  it('closes its connection when the loop is left', async () => {
    const { agent, textStream, result } = await streamOf(chunk('one'));
    for await (const _ of textStream) break;
    await until(() => agent.calls[1]?.isClosed);
    await expect(result).rejects.toMatchObject({ name: 'AbortError' });
  });

  it('throws in its loops and its result when it ends with no end state', async () => {
    const agent = await mockAgent({
      SendStreamingMessage: (call) => call.events(WORKING, chunk('half')).end(),
    });
    const { textStream, result } = await agent.remote().stream('a');
    await expect(collect(textStream)).rejects.toMatchObject({ code: 'STREAM_ENDED' });
    await expect(result).rejects.toMatchObject({ code: 'STREAM_ENDED' });
  });
});
