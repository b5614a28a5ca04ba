import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { afterAll, expect, it } from '@jest/globals';
import { tool } from 'ai';
import { A2AAgent, Run, Skill } from 'nest-a2a';
import { streamAgent } from 'nest-a2a/ai';
import { z } from 'zod';
import { startApp } from '../support/app.js';
import { outputsOf, stateOf, statusText } from '../support/wire.js';
import { calls, startProvider } from './support/provider.js';

const provider = await startProvider();
let server;

async function deploy(messages) {
  @A2AAgent({ id: 'assistant', name: 'Assistant', description: 'Chats.' })
  class Assistant {
    @Skill({ description: 'Pays.', messages })
    async chat(@Run() run) {
      const model = createOpenAICompatible({ name: 'test', baseURL: provider.url })('test-model');
      const pay = tool({ inputSchema: z.object({}), needsApproval: true, execute: () => 'Paid.' });
      await streamAgent(run, { model, tools: { pay }, onStepStart() {}, onFinish() {} });
      await run.suspend('bye', { prompt: 'Bye?' });
    }
  }
  await server?.close();
  server = await startApp({ providers: [Assistant], options: server?.options });
  return server.agent('assistant');
}

afterAll(async () => {
  await server?.close();
  provider.close();
});

it('finishes paused tasks while deploys turn their messages on and off', async () => {
  const pay = [calls('pay', {})];
  provider.script(['Nothing to pay.'], pay, pay, pay, ['Done.']);
  let assistant = await deploy(false);
  const past = await assistant.send('Hi');
  const task = await assistant.answer(await assistant.send('Pay'), 'yes');

  assistant = await deploy(true);
  expect(stateOf(await assistant.answer(past, 'yes'))).toBe('COMPLETED');
  await assistant.start('And Bo', { taskId: task.id, metadata: { steer: true } });
  expect(stateOf(await assistant.answer(task, 'yes'))).toBe('INPUT_REQUIRED');

  assistant = await deploy(false);
  expect(statusText(await assistant.answer(task, 'yes'))).toBe('Bye?');
  const ended = await assistant.answer(task, 'yes');
  expect([stateOf(ended), outputsOf(ended)]).toEqual(['COMPLETED', ['Done.']]);
  const said = provider.requests.at(-1).messages.filter(({ role }) => role !== 'assistant');
  expect(said.map(({ content }) => content)).toEqual(['Pay', 'Paid.', 'Paid.', 'And Bo', 'Paid.']);
});
