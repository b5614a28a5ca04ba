import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from '@jest/globals';
import { MockLanguageModelV4 } from 'ai/test';
import { A2AModule } from 'nest-a2a';
import { AssistantAgent, MODEL } from '../../examples/assistant/assistant.agent.js';
import { BookingAgent } from '../../examples/booking/booking.agent.js';
import { FlightsService } from '../../examples/booking/flights.service.js';
import { WeatherAgent } from '../../examples/weather/weather.agent.js';
import { startApp } from '../support/app.js';
import { message, outputsOf, questionOf, stateOf, statusText } from '../support/wire.js';

const says = (...deltas) => [
  { type: 'text-start', id: 'text' },
  ...deltas.map((delta) => ({ type: 'text-delta', id: 'text', delta })),
  { type: 'text-end', id: 'text' },
];
const calls = (toolName, input) => ({
  type: 'tool-call',
  toolCallId: randomUUID(),
  toolName,
  input: JSON.stringify(input),
});

/** The model's next replies: each a list of parts, or of promises of parts, or an error. */
let replies;
async function* replyWith(parts) {
  yield { type: 'response-metadata', timestamp: new Date() };
  yield* parts;
  const unified = parts.some(({ type }) => type === 'tool-call') ? 'tool-calls' : 'stop';
  yield { type: 'finish', finishReason: { unified }, usage: { inputTokens: {}, outputTokens: {} } };
}
const model = new MockLanguageModelV4({
  async doStream() {
    const reply = replies.shift();
    if (reply instanceof Error) throw reply;
    return { stream: (ReadableStream as any).from(replyWith(reply)) };
  },
});
const toolResults = () =>
  model.doStreamCalls
    .at(-1)
    .prompt.flatMap(({ role, content }: any) => (role === 'tool' ? content : []))
    .map(({ output }) => output.value.text ?? output.value);

describe('the AI SDK example', () => {
  let subagents, server, assistant;
  beforeAll(async () => {
    subagents = await startApp({ providers: [BookingAgent, FlightsService, WeatherAgent] });
    server = await startApp({
      imports: ['weather', 'booking'].map((name) =>
        A2AModule.forRemote({ name, baseUrl: subagents.url, agent: name }),
      ),
      providers: [AssistantAgent, { provide: MODEL, useValue: model }],
    });
    assistant = server.agent('assistant');
  }, 120_000);
  beforeEach(() => void (model.doStreamCalls.length = 0));
  afterAll(() => Promise.all([server?.close(), subagents?.close()]));

  it("streams the model's text while the model is still writing", async () => {
    const [start, first, ...rest] = says('Hello, ', 'traveller.');
    let goOn;
    const held = new Promise((resolve) => (goOn = () => resolve(rest.shift())));
    replies = [[start, first, held, rest.at(-1)]];

    const stream = await assistant.stream('SendStreamingMessage', { message: message('Hi') });
    const early = await stream.read(({ result }) => result.artifactUpdate);
    expect(early.at(-1).result.artifactUpdate.artifact.parts).toEqual([{ text: 'Hello, ' }]);
    goOn();
    await stream.read();
    const task = await assistant.get(early[0].result.task.id);
    expect(outputsOf(task)).toEqual(['Hello, traveller.\n']);
  });

  it("gives the model the context's earlier turns", async () => {
    replies = [says('Noted.'), says('Rome.')];
    const { contextId } = await assistant.send('I live in Rome');
    await assistant.send('Where do I live?', { contextId });
    expect(model.doStreamCalls[1].prompt.slice(1)).toMatchObject([
      { role: 'user', content: [{ text: 'I live in Rome' }] },
      { role: 'assistant', content: [{ text: 'Noted.\n' }] },
      { role: 'user', content: [{ text: 'Where do I live?' }] },
    ]);
  });

  it.each([
    ['yes', 'Sent.', 1],
    ['no', 'The user declined.', 0],
  ])('asks before a tool runs, and on "%s" repeats no model call', async (answer, result, sent) => {
    const email = { to: `${answer}@example.com`, body: 'The plan' };
    const sentSoFar = () => server.logs.filter((line) => line.includes(email.to)).length;
    replies = [[...says('One ', 'moment.'), calls('email', email)], says('Done.')];
    const paused = await assistant.send('Mail me the plan');
    expect(questionOf(paused).suspendPayload).toEqual(email);
    expect(outputsOf(paused)).toEqual(['One moment.\n']);
    expect([model.doStreamCalls.length, sentSoFar()]).toEqual([1, 0]);

    const done = await assistant.answer(paused, answer);
    expect(outputsOf(done)).toEqual(['One moment.\nDone.\n']);
    expect([model.doStreamCalls.length, sentSoFar()]).toEqual([2, sent]);
    expect(toolResults()).toEqual([result]);
  });

  it("supervises remote agents, and passes a subagent's question up", async () => {
    replies = [
      [
        calls('weather', { message: 'The weather in Tokyo' }),
        calls('booking', { message: 'Book a flight to Tokyo' }),
      ],
      says('Have a good trip.'),
    ];
    const paused = await assistant.send('Take me to Tokyo');
    expect(statusText(paused)).toMatch(/^Book NA\d+ to Tokyo/);

    expect(outputsOf(await assistant.answer(paused, 'yes'))).toEqual(['Have a good trip.\n']);
    expect(model.doStreamCalls).toHaveLength(2);
    expect(toolResults()).toEqual([
      expect.stringContaining('The weekend in Tokyo'),
      expect.stringMatching(/^Booked NA\d+ to Tokyo/),
    ]);
    for (const id of ['weather', 'booking']) {
      expect((await subagents.agent(id).call('ListTasks', {})).totalSize).toBe(1);
    }
  });

  it('tries again when the model cannot be reached', async () => {
    replies = [new Error('Overloaded'), says('Here I am.')];
    expect(outputsOf(await assistant.send('Hi'))).toEqual(['Here I am.\n']);
  });

  it('fails the task when the model breaks off its reply', async () => {
    replies = [[...says('Half a'), { type: 'error', error: new Error('Connection reset') }]];
    const task = await assistant.send('Hi');
    expect([stateOf(task), statusText(task)]).toEqual(['FAILED', 'The model broke off its reply.']);
    expect(model.doStreamCalls).toHaveLength(1);
  });
});
