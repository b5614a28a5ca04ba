import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { A2AModule } from 'nest-a2a';
import { AssistantAgent } from '../../examples/assistant/assistant.agent.js';
import { chooseModel, MODEL } from '../../examples/assistant/model.js';
import { BookingAgent } from '../../examples/booking/booking.agent.js';
import { FlightsService } from '../../examples/booking/flights.service.js';
import { WeatherAgent } from '../../examples/weather/weather.agent.js';
import { calls, startProvider } from '../ai/support/provider.js';
import { startApp } from '../support/app.js';
import { built } from '../support/build.js';
import { compileChecked } from '../support/typescript.js';
import { outputsOf, questionOf, stateOf, statusText } from '../support/wire.js';

/** Type-checks the guide's first example, and imports it. */
async function importGuideExample() {
  const [, code] = /^```ts\n(.*?)^```/ms.exec(readFileSync('docs/guides/ai-sdk.md', 'utf8'));
  const folder = built('ai-guide');
  const file = join(folder, 'support.agent.ts');
  mkdirSync(folder, { recursive: true });
  writeFileSync(file, code);
  compileChecked(folder, [file]);
  return import(file.replace(/ts$/, 'js'));
}

describe('the model examples', () => {
  let provider, remote, server, assistant;
  beforeAll(async () => {
    provider = await startProvider();
    // The guide names its model by a string, which the SDK looks up here.
    globalThis.AI_SDK_DEFAULT_PROVIDER = createOpenAICompatible({
      name: 'test',
      baseURL: provider.url,
    });
    const { SupportAgent } = await importGuideExample();
    remote = await startApp({ providers: [BookingAgent, FlightsService] });
    server = await startApp({
      imports: [A2AModule.forRemote({ name: 'booking', url: remote.url })],
      providers: [
        SupportAgent,
        AssistantAgent,
        WeatherAgent,
        { provide: MODEL, useValue: chooseModel({}) },
      ],
    });
    assistant = server.agent('assistant');
  });
  afterAll(() => Promise.all([server?.close(), remote?.close(), provider?.close()]));

  it("the guide's agent asks before its tool runs", async () => {
    provider.script([calls('refund', { order: 'A1' })], ['Refunded.']);
    const support = server.agent('support');
    const paused = await support.send('Refund A1');
    expect(statusText(paused)).toBe('Run "refund" with {"order":"A1"}?');
    expect(outputsOf(await support.answer(paused, 'yes'))).toEqual(['Refunded.']);
    expect(provider.toolResults()).toEqual(['Refunded order A1.']);
  });

  it('the assistant says that its model is scripted, unless a key gives it a real one', async () => {
    expect(outputsOf(await assistant.send('Hi'))).toEqual([
      expect.stringMatching(/^\[Scripted model\] .*AI_GATEWAY_API_KEY/),
    ]);
    expect(chooseModel({ AI_GATEWAY_API_KEY: 'key' })).toMatchObject({ provider: 'gateway' });
  });

  it.each([
    ['yes', /Sent an email/, 1],
    ['no', /declined/, 0],
  ])('the assistant asks before it mails, and follows a "%s"', async (answer, reply, sent) => {
    const to = `${answer}@example.com`;
    const paused = await assistant.send(`Email ${to}`);
    expect(questionOf(paused).suspendPayload.input.to).toBe(to);
    expect(outputsOf(await assistant.answer(paused, answer)).at(-1)).toMatch(reply);
    expect(server.logs.filter((line) => line.includes(to))).toHaveLength(sent);
  });

  it('the assistant asks a local and a remote agent, and passes a question up', async () => {
    const paused = await assistant.send('Get the weather and book a flight to Tokyo');
    expect(statusText(paused)).toMatch(/^Book NA\d+ to Tokyo/);
    const done = await assistant.answer(paused, 'yes');
    expect(stateOf(done)).toBe('COMPLETED');
    expect(outputsOf(done).at(-1)).toMatch(/The weekend in Tokyo.*Booked NA\d+ to Tokyo/s);
    expect((await remote.agent('booking').call('ListTasks', {})).totalSize).toBe(1);
  });
});
