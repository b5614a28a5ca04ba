import { beforeAll, describe, expect, it } from '@jest/globals';
import { ClientFactory, JsonRpcTransportFactory } from 'a2a-sdk-v03/client';
import { messageV03, outputsOf, statusText } from '../support/wire.js';
import {
  collect,
  fetchWithToken,
  QUESTION,
  REQUEST,
  TICKET,
  useBookingServer,
} from './support/booking-server.js';

const server = useBookingServer();
const request = (text, fields?) => ({ message: messageV03(text, fields) });

describe('@a2a-js/sdk 0.3', () => {
  let client;
  beforeAll(async () => {
    const transports = [new JsonRpcTransportFactory({ fetchImpl: fetchWithToken })];
    client = await new ClientFactory({ transports }).createFromUrl(server.origin());
  });

  it('books a flight', async () => {
    const paused = await client.sendMessage(request(REQUEST));
    expect(paused.status.state).toBe('input-required');
    expect(statusText(paused)).toMatch(QUESTION);

    const parts = [{ kind: 'data', data: { approved: true } }];
    const done = await client.sendMessage(request('', { taskId: paused.id, parts }));
    expect(done.status.state).toBe('completed');
    expect(outputsOf(done)).toEqual([expect.stringMatching(TICKET)]);
    expect(await client.getTask({ id: paused.id })).toEqual(done);
    server.expectBookings(1);
  });

  it('books a flight over streams', async () => {
    const first = await collect(client.sendMessageStream(request(REQUEST)));
    expect(first.at(-1)).toMatchObject({ status: { state: 'input-required' }, final: true });

    const second = await collect(client.sendMessageStream(request('yes', { taskId: first[0].id })));
    expect(second).toMatchObject([
      { kind: 'task', status: { state: 'working' } },
      { kind: 'artifact-update', artifact: { parts: [{ text: expect.stringMatching(TICKET) }] } },
      { kind: 'status-update', status: { state: 'completed' }, final: true },
    ]);
    server.expectBookings(1);
  });

  it('raises the refusal of a stream', async () => {
    await expect(collect(client.resubscribeTask({ id: 'unknown' }))).rejects.toThrow(/not found/);
    const empty = request('', { parts: [] });
    await expect(collect(client.sendMessageStream(empty))).rejects.toThrow(/message\.parts/);
  });

  it('cancels a paused task', async () => {
    const { id } = await client.sendMessage(request(REQUEST));
    expect((await client.cancelTask({ id })).status.state).toBe('canceled');
    server.expectBookings(0);
  });
});
