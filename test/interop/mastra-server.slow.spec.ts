import './support/telemetry-off.js';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from '@jest/globals';
import { A2AAgent } from '@mastra/core/a2a';
import { Agent } from '@mastra/core/agent';
import { Mastra } from '@mastra/core/mastra';
import { InMemoryStore } from '@mastra/core/storage';
import { createTool } from '@mastra/core/tools';
import { MastraServer } from '@mastra/express';
import { InMemoryTaskStore } from '@mastra/server/a2a/store';
import express from 'express';
import { RemoteAgent } from 'nest-a2a/client';
import { z } from 'zod';
import { listen } from '../client/support/helpers.js';
import { collect, headers, QUESTION, REQUEST, useBookingServer } from './support/booking-server.js';

const ours = useBookingServer();

/** A model that calls one tool, and then says what `reply` makes of the tool's result. */
function mockModel(toolName: string, input: object, reply: (result: string) => string[]) {
  const usage = { inputTokens: 1, outputTokens: 1, totalTokens: 2 };
  const turn = ({ prompt }) => {
    const result = prompt.findLast(({ role }) => role === 'tool')?.content[0].output;
    const call = {
      type: 'tool-call',
      toolCallId: 'call-1',
      toolName,
      input: JSON.stringify(input),
    };
    return result
      ? { words: reply(JSON.stringify(result)), finishReason: 'stop' }
      : { call, finishReason: 'tool-calls' };
  };
  return {
    specificationVersion: 'v2',
    provider: 'mock',
    modelId: 'mock',
    supportedUrls: {},
    async doGenerate(options) {
      const { call, words, finishReason } = turn(options);
      return {
        content: [call ?? { type: 'text', text: words.join('') }],
        finishReason,
        usage,
        warnings: [],
      };
    },
    async doStream(options) {
      const { call, words = [], finishReason } = turn(options);
      const deltas = words.map((delta) => ({ type: 'text-delta', id: 't', delta }));
      const content = call
        ? [call]
        : [{ type: 'text-start', id: 't' }, ...deltas, { type: 'text-end', id: 't' }];
      return { stream: ReadableStream.from([...content, { type: 'finish', finishReason, usage }]) };
    },
  } as any;
}

let payments = 0;
const pay = createTool({
  id: 'pay',
  description: 'Pays an invoice.',
  inputSchema: z.object({ amount: z.number() }),
  suspendSchema: z.object({ message: z.string() }),
  resumeSchema: z.object({ approved: z.boolean() }),
  async execute({ amount }, { agent }: any) {
    if (!agent.resumeData) return agent.suspend({ message: `Pay ${amount}?` });
    payments += Number(agent.resumeData.approved);
    return { paid: agent.resumeData.approved };
  },
});

let server;
beforeAll(async () => {
  const agents = {
    payer: new Agent({
      id: 'payer',
      name: 'Payer',
      instructions: 'Pay.',
      tools: { pay },
      model: mockModel('pay', { amount: 5 }, (result) =>
        result.includes('true') ? ['Paid ', 'in ', 'full.'] : ['Not paid.'],
      ),
    }),
    planner: new Agent({
      id: 'planner',
      name: 'Planner',
      instructions: 'Plan.',
      agents: { booking: new A2AAgent({ url: ours.cardUrl('booking'), headers }) },
      model: mockModel('agent-booking', { prompt: REQUEST }, (result) => [result]),
    }),
  };
  const mastra = new Mastra({ agents, storage: new InMemoryStore(), logger: false });
  const app = express().use(express.json());
  await new MastraServer({ app, mastra, taskStore: new InMemoryTaskStore() }).init();
  server = await listen(app);
});
beforeEach(() => void (payments = 0));
afterAll(() => server?.close());

const connect = (agent: string, protocolVersion?: any) =>
  new RemoteAgent({ baseUrl: server.url, prefix: '/api', agent, protocolVersion });

describe.each(['auto', '0.3', '1.0'])('our client, in %s, against a Mastra server', (version) => {
  it.each([{}, { runId: 'invoice' }])('answers a pause of generate with %j', async (options) => {
    const payer = connect('payer', version);
    const paused = await payer.generate('Pay the invoice.', options);
    expect(paused).toMatchObject({
      finishReason: 'suspended',
      prompt: 'Pay 5?',
      resumeSchema: { required: ['approved'] },
    });
    const done = await payer.resumeGenerate({ approved: true }, { handle: paused.handle });
    expect(done).toMatchObject({ finishReason: 'stop', text: 'Paid in full.' });
    expect(payments).toBe(1);
  });

  it('answers a pause of a stream, and gets the text once', async () => {
    const payer = connect('payer', version);
    const { handle, prompt } = await (await payer.stream('Pay the invoice.')).result;
    expect(prompt).toBe('Pay 5?');
    const { textStream, result } = await payer.resumeStream({ approved: true }, { handle });
    expect((await collect(textStream)).join('')).toBe('Paid in full.');
    expect(await result).toMatchObject({ finishReason: 'stop', text: 'Paid in full.' });
    expect(payments).toBe(1);
  });

  it('cancels a paused task', async () => {
    const payer = connect('payer', version);
    const { handle } = await payer.generate('Pay the invoice.');
    expect((await payer.cancel({ handle })).finishReason).toBe('canceled');
    expect(payments).toBe(0);
  });
});

describe('an agent on a Mastra server, with ours as its subagent', () => {
  it.each(['generate', 'stream'])(
    'passes our question up and the answer down (%s)',
    async (how) => {
      const planner = connect('planner');
      const isLive = how === 'stream';
      const paused = await (isLive
        ? (await planner.stream('Plan.')).result
        : planner.generate('Plan.'));
      expect(paused.finishReason).toBe('suspended');
      expect(JSON.stringify(paused.suspendPayload)).toMatch(new RegExp(QUESTION.source.slice(1)));

      const args = [{ approved: true }, { handle: paused.handle }] as const;
      const done = await (isLive
        ? (await planner.resumeStream(...args)).result
        : planner.resumeGenerate(...args));
      expect(done).toMatchObject({
        finishReason: 'stop',
        text: expect.stringContaining('Your reference is'),
      });
      ours.expectBookings(1);
    },
  );
});
