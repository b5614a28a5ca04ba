import './support/telemetry-off.js';
import {
  BaseLlm,
  InMemoryRunner,
  LlmAgent,
  LongRunningFunctionTool,
  RemoteA2AAgent,
  setLogger,
  toA2a,
} from '@google/adk';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import express from 'express';
import { A2AAgent, Input, Run, Skill } from 'nest-a2a';
import { RemoteAgent } from 'nest-a2a/client';
import { z } from 'zod';
import { collect, listen } from '../client/support/helpers.js';
import { startApp } from '../support/app.js';

setLogger(null);

/** Asks for a sign-off, and then thinks aloud and streams its reply. */
class MockModel extends BaseLlm {
  constructor() {
    super({ model: 'mock' });
  }

  async *generateContentAsync({ contents }) {
    const say = (parts, partial = false) => ({ content: { role: 'model', parts }, partial });
    const answer = contents.at(-1).parts.find((part) => part.functionResponse)?.functionResponse;
    if (!answer) return yield say([{ functionCall: { name: 'sign_off', args: { amount: 5 } } }]);
    const thought = { text: 'The user agreed. ', thought: true };
    const words = answer.response.approved ? ['Paid ', 'in ', 'full.'] : ['Not paid.'];
    yield say([thought], true);
    for (const text of words) yield say([{ text }], true);
    yield say([thought, { text: words.join('') }]);
  }

  connect(): never {
    throw new Error('The mock has no live mode.');
  }
}

/** The part by which ADK takes the answer to its long-running tool call. */
const answerTo = ({ id, name }: any) => [
  { data: { id, name, response: { approved: true } }, metadata: { adk_type: 'function_response' } },
];

let adk, ours;

@A2AAgent({ id: 'travel', name: 'Travel', description: 'Books flights.', answerByContext: true })
class TravelAgent {
  @Skill({ description: 'Books a flight.' })
  async fly(@Input() city: string, @Run() run) {
    return `${city}: ${await run.suspend('confirm', { prompt: `Fly to ${city}?` })}`;
  }
}

@A2AAgent({ id: 'poet', name: 'Poet', description: 'Streams.' })
class PoetAgent {
  @Skill({ description: 'Streams a line.' })
  async *recite() {
    yield* ['One, ', 'two, ', 'three.'];
    await new Promise((resolve) => setTimeout(resolve, 1));
  }
}

@A2AAgent({ id: 'boss', name: 'Boss', description: 'Delegates.' })
class BossAgent {
  @Skill({ description: 'Has an invoice paid.' })
  async pay(@Run() run) {
    return (await run.delegate('pay', new RemoteAgent({ url: adk.url }), 'Pay.')).text;
  }
}

beforeAll(async () => {
  const signOff = new LongRunningFunctionTool({
    name: 'sign_off',
    description: 'Asks a person.',
    parameters: z.object({ amount: z.number() }),
    execute: () => undefined,
  });
  const agent = new LlmAgent({
    name: 'payer',
    description: 'Pays.',
    model: new MockModel(),
    tools: [signOff],
  });
  const app = express().use(express.json());
  adk = await listen(app);
  const port = Number(new URL(adk.url).port);
  await toA2a(agent, { app, host: '127.0.0.1', port, allowUnauthenticated: true });
  ours = await startApp({ providers: [TravelAgent, PoetAgent, BossAgent] });
});
afterAll(async () => {
  adk?.close();
  await ours?.close();
});

describe('our client against an ADK agent', () => {
  const paid = { finishReason: 'stop', text: 'Paid in full.' };

  it.each([{}, { runId: 'invoice' }])('answers a pause of generate with %j', async (options) => {
    const payer = new RemoteAgent({ url: adk.url });
    const { handle, suspendPayload } = await payer.generate('Pay.', options);
    expect(suspendPayload).toMatchObject({ name: 'sign_off', args: { amount: 5 } });
    expect(await payer.resumeGenerate(answerTo(suspendPayload), { handle })).toMatchObject(paid);
  });

  it('streams the reply once, without the thoughts', async () => {
    const payer = new RemoteAgent({ url: adk.url });
    const { handle, suspendPayload } = await (await payer.stream('Pay.')).result;
    const { textStream, result } = await payer.resumeStream(answerTo(suspendPayload), { handle });
    expect(await collect(textStream)).toEqual(['Paid ', 'in ', 'full.']);
    expect(await result).toMatchObject(paid);
  });

  it('is asked again after an answer in plain text', async () => {
    const payer = new RemoteAgent({ url: adk.url });
    const { handle } = await payer.generate('Pay.');
    expect(await (await payer.resumeStream('yes', { handle })).result).toMatchObject({
      finishReason: 'suspended',
      prompt: expect.stringContaining('No input provided'),
    });
  });

  it('passes the pause up and its answer down through run.delegate', async () => {
    const boss = new RemoteAgent({ baseUrl: ours.url, agent: 'boss' });
    const { handle, suspendPayload } = await boss.generate('Pay.');
    expect(await boss.resumeGenerate(answerTo(suspendPayload), { handle })).toMatchObject(paid);
  });
});

describe("ADK's RemoteA2AAgent against ours", () => {
  /** Each call is a turn of one conversation, and resolves to the texts that ADK has stored for it. */
  async function conversationWith(id: string) {
    const agentCard = `${ours.url}/a2a/${id}/`;
    const runner = new InMemoryRunner({
      agent: new RemoteA2AAgent({ name: id, agentCard }),
      appName: 'app',
    });
    const key = { appName: 'app', userId: 'ann' };
    const { id: sessionId } = await runner.sessionService.createSession(key);
    return async (text: string) => {
      await collect(
        runner.runAsync({ ...key, sessionId, newMessage: { role: 'user', parts: [{ text }] } }),
      );
      const { events } = (await runner.sessionService.getSession({ ...key, sessionId }))!;
      const turn = events.slice(events.findLastIndex(({ author }) => author === 'user') + 1);
      return turn.flatMap(
        ({ content, errorMessage }) =>
          errorMessage ?? content?.parts?.map((part) => part.text) ?? [],
      );
    };
  }

  it('stores a streamed reply, whole and once', async () => {
    const say = await conversationWith('poet');
    // The chunk that closes the artifact may be stored as a part with no text.
    expect((await say('Recite.')).join('')).toBe('One, two, three.');
  });

  it('answers a question with its next message', async () => {
    const say = await conversationWith('travel');
    expect(await say('Rome')).toContain('Fly to Rome?');
    expect(await say('yes')).toEqual(['Rome: yes']);
  });
});
