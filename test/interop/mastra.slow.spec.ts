import { describe, expect, it } from '@jest/globals';
import { MastraClient } from '@mastra/client-js';
import { A2AAgent } from '@mastra/core/a2a';
import * as v1 from '@mastra/core/a2a/v1';
import { message, messageV03, outputsOf, stateOf, statusText } from '../support/wire.js';
import {
  collect,
  FORECAST,
  headers,
  QUESTION,
  REQUEST,
  TICKET,
  useBookingServer,
} from './support/booking-server.js';

const server = useBookingServer();

describe.each(['0.3', '1.0'] as const)("Mastra's A2AAgent in %s", (protocolVersion) => {
  const connect = (url = server.origin()) => new A2AAgent({ url, protocolVersion, headers });
  const run = { runId: 'trip' };

  it('books a flight with generate and resumeGenerate', async () => {
    const agent = connect();
    const paused = await agent.generate(REQUEST, run);
    expect(paused.finishReason).toBe('suspended');
    expect(paused.text).toMatch(QUESTION);

    const done = await agent.resumeGenerate({ approved: true }, run);
    expect(done.finishReason).toBe('stop');
    expect(done.text).toMatch(TICKET);
    server.expectBookings(1);
  });

  it('books a flight with stream and resumeStream', async () => {
    const agent = connect();
    const typesOf = async ({ fullStream }) => (await collect(fullStream)).map(({ type }) => type);
    expect(await typesOf(await agent.stream(REQUEST, run))).toContain('tool-call-suspended');

    const resumed = await agent.resumeStream({ approved: true }, run);
    expect(await typesOf(resumed)).not.toContain('tool-call-suspended');
    expect(await resumed.text).toMatch(TICKET);
    server.expectBookings(1);
  });

  it('reads a streamed forecast with nothing lost or doubled', async () => {
    const forecast = await connect(server.cardUrl('weather')).stream('The weather in Paris?');
    const chunks = (await collect(forecast.fullStream)).filter(({ type }) => type === 'text-delta');
    expect(chunks.map(({ payload }) => payload.text).join('')).toMatch(FORECAST);
  });
});

it("Mastra's A2AAgent raises the refusal of a stream in 0.3", async () => {
  const agent = new A2AAgent({ url: server.cardUrl('gallery'), protocolVersion: '0.3', headers });
  const reply: any = await agent.stream('Not an image.');
  // Mastra rejects each promise of its result, and one that is not awaited goes unhandled.
  const { fullStream, text, task, suspendPayload, resumeSchema } = reply;
  const all = [collect(fullStream), text, task, suspendPayload, resumeSchema, reply.getResult()];
  await Promise.all(all.map((one) => expect(one).rejects.toThrow(/media type/)));
});

describe('MastraClient', () => {
  const mastra = () => new MastraClient({ baseUrl: server.origin(), headers });

  it('books a flight through getA2A', async () => {
    const client: any = mastra().getA2A('booking');
    expect((await client.getAgentCard()).url).toBe(`${server.origin()}/api/a2a/booking`);
    const { result: paused } = await client.sendMessage({ message: messageV03(REQUEST) });
    expect(paused.status.state).toBe('input-required');
    expect(statusText(paused)).toMatch(QUESTION);

    const answer = { message: messageV03('yes', { taskId: paused.id }) };
    const events = await collect(client.sendMessageStream(answer));
    expect(events.at(-1)).toMatchObject({ status: { state: 'completed' }, final: true });
    const { result: done } = await client.getTask({ id: paused.id });
    expect(outputsOf(done)).toEqual([expect.stringMatching(TICKET)]);
    server.expectBookings(1);
  });

  it('raises the refusal of a stream in both versions', async () => {
    const request = v1.SubscribeToTaskRequest.fromJSON({ id: 'unknown' });
    const old = mastra().getA2A('booking').resubscribeTask({ id: 'unknown' });
    await expect(collect(old)).rejects.toThrow(/not found/);
    const current = mastra().getA2AV1('booking').resubscribeTask(request);
    await expect(collect(current)).rejects.toThrow(/not found/);
  });

  it('books a flight through getA2AV1', async () => {
    const client = mastra().getA2AV1('booking');
    const request = (content, fields?) =>
      v1.SendMessageRequest.fromJSON({ message: message(content, fields) });
    expect((await client.getAgentCard()).name).toBe('Booking');
    const reply = await client.sendMessage(request(REQUEST));
    const { task: paused }: any = v1.SendMessageResponse.toJSON(reply);
    expect(stateOf(paused)).toBe('INPUT_REQUIRED');
    expect(statusText(paused)).toMatch(QUESTION);

    const answer = request({ approved: true }, { taskId: paused.id });
    const last = (await collect(client.sendMessageStream(answer))).at(-1);
    expect(last.payload.value.status.state).toBe(v1.TaskState.TASK_STATE_COMPLETED);
    const done = await client.getTask(v1.GetTaskRequest.fromJSON({ id: paused.id }));
    expect(outputsOf(v1.Task.toJSON(done))).toEqual([expect.stringMatching(TICKET)]);
    server.expectBookings(1);
  });
});
