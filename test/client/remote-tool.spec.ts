import { expect, it, jest } from '@jest/globals';
import { generateText } from 'ai';
import { MockLanguageModelV4 } from 'ai/test';
import type { RemoteAgent, RemoteTool } from 'nest-a2a/client';
import { mockAgent } from './support/mock-agent.js';
import { status, task } from './support/replies.js';

const described = {
  name: '24/7 Météo desk',
  description: 'Knows the weather.',
  skills: [{ id: 'forecast', name: 'Forecast', description: 'Gives a forecast.' }],
};

const agentThatGives = (result: object) =>
  mockAgent({ SendMessage: (call) => call.result({ task: result }) }, described);

/** Has a model call the tool once, with this input. */
async function callThroughModel(weather: RemoteTool, input: object) {
  const model = new MockLanguageModelV4({
    doGenerate: {
      content: [
        {
          type: 'tool-call',
          toolCallId: 'call-1',
          toolName: 'weather',
          input: JSON.stringify(input),
        },
      ],
      finishReason: { unified: 'tool-calls', raw: undefined },
      usage: {
        inputTokens: { total: 1, noCache: 1, cacheRead: 0, cacheWrite: 0 },
        outputTokens: { total: 1, text: 1, reasoning: 0 },
      },
      warnings: [],
    },
  });
  const { content } = await generateText({ model, prompt: 'Weather?', tools: { weather } });
  return { offered: model.doGenerateCalls[0]?.tools?.[0], outcome: content.at(-1) };
}

it('describes the agent from its card, and is called by a model of the AI SDK', async () => {
  const agent = await agentThatGives(task('COMPLETED', 'Sunny'));
  const tool = await agent.remote().asTool();
  const { offered, outcome } = await callThroughModel(tool, { message: 'Paris' });
  expect(tool.name).toBe('agent_24_7_meteo_desk');
  expect(offered).toMatchObject({
    description: expect.stringMatching(/Knows the weather\..*Forecast: Gives a forecast\./s),
    inputSchema: { type: 'object', required: ['message'] },
  });
  expect(outcome).toMatchObject({
    type: 'tool-result',
    output: { finishReason: 'stop', text: 'Sunny' },
  });
  expect(agent.callsTo('SendMessage')[0]?.body.params.message.parts).toEqual([{ text: 'Paris' }]);
});

it("does not send a model's invalid input", async () => {
  const agent = await agentThatGives(task('COMPLETED'));
  const { outcome } = await callThroughModel(await agent.remote().asTool(), { city: 'Paris' });
  expect(outcome).toMatchObject({ type: 'tool-error' });
  expect(agent.callsTo('SendMessage')).toEqual([]);
});

it.each(['FAILED', 'REJECTED', 'CANCELED'])(
  'gives the model an error for a %s task',
  async (state) => {
    const agent = await agentThatGives(task(status(state, 'No data.'), 'half'));
    const { outcome } = await callThroughModel(await agent.remote().asTool(), { message: 'Paris' });
    expect(outcome).toMatchObject({
      type: 'tool-error',
      error: { code: 'TASK_UNSUCCESSFUL', message: expect.stringContaining('No data.') },
    });
  },
);

it('gives a question with the handle that answers it', async () => {
  const agent = await agentThatGives(task(status('INPUT_REQUIRED', 'Which Paris?')));
  const tool = await agent.remote().asTool();
  expect(await tool.execute({ message: 'Paris' })).toMatchObject({
    finishReason: 'suspended',
    text: 'Which Paris?',
    handle: { taskId: 't1' },
  });
});

it('goes through run.delegate, under a name that no other call has', async () => {
  const remote = (await agentThatGives(task('COMPLETED', 'Sunny'))).remote();
  const delegate = jest.fn((_name: string, agent: RemoteAgent, input: string) =>
    agent.generate(input),
  );
  const tool = await remote.asTool({ name: 'weather', run: { delegate } });
  expect((await callThroughModel(tool, { message: 'Paris' })).outcome).toMatchObject({
    output: { text: 'Sunny' },
  });
  await tool.execute({ message: 'Rome' }, { toolCallId: 'call-1' });
  await tool.execute({ message: 'Oslo' });
  expect(delegate.mock.calls).toEqual([
    ['weather:call-1', remote, 'Paris'],
    ['weather:call-1#2', remote, 'Rome'],
    ['weather#1', remote, 'Oslo'],
  ]);
});
