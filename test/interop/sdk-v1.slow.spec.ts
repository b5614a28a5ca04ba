import { randomUUID } from 'node:crypto';
import * as sdk from '@a2a-js/sdk';
import { ClientFactory, JsonRpcTransportFactory, RestTransportFactory } from '@a2a-js/sdk/client';
import { GrpcTransportFactory } from '@a2a-js/sdk/client/grpc';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { GRPC } from '../support/bindings.js';
import { message, outputsOf, questionOf, stateOf, statusText } from '../support/wire.js';
import {
  collect,
  FORECAST,
  headers,
  QUESTION,
  REQUEST,
  TICKET,
  useBookingServer,
} from './support/booking-server.js';

const server = useBookingServer({ grpc: GRPC });

const request = (content, fields?) =>
  sdk.SendMessageRequest.fromJSON({ message: message(content, fields) });
/** What the SDK understood, written back as JSON. */
const taskOf = (task): any => sdk.Task.toJSON(task);
const eventsOf = async (stream): Promise<any[]> =>
  (await collect(stream)).map((event) => sdk.StreamResponse.toJSON(event));

describe.each([
  ['JSONRPC', JsonRpcTransportFactory],
  ['HTTP+JSON', RestTransportFactory],
  ['GRPC', GrpcTransportFactory],
])('@a2a-js/sdk 1.3 over %s', (binding, Transport) => {
  const connect = (url, path?, serviceParameters: object = headers) => {
    const authorize = {
      before: async (call) => {
        call.options = {
          ...call.options,
          serviceParameters: { ...call.options?.serviceParameters, ...serviceParameters },
        };
      },
      after: async () => {},
    };
    const clientConfig = { interceptors: [authorize] };
    return new ClientFactory({ transports: [new Transport()], clientConfig }).createFromUrl(
      url,
      path,
    );
  };
  let client;
  const send = async (content, fields?) =>
    taskOf(await client.sendMessage(request(content, fields)));

  beforeAll(async () => {
    client = await connect(server.origin());
  });

  it('finds the default agent at the origin', async () => {
    expect(client.transport.protocolName).toBe(binding);
    expect((await client.getAgentCard()).name).toBe('Booking');
  });

  it('books a flight', async () => {
    const paused = await send(REQUEST);
    expect(stateOf(paused)).toBe('INPUT_REQUIRED');
    expect(statusText(paused)).toMatch(QUESTION);
    expect(questionOf(paused).resumeSchema.required).toEqual(['approved']);

    const done = await send({ approved: true }, { taskId: paused.id, contextId: paused.contextId });
    expect(stateOf(done)).toBe('COMPLETED');
    expect(outputsOf(done)).toEqual([expect.stringMatching(TICKET)]);
    expect(taskOf(await client.getTask({ id: paused.id }))).toEqual(done);
    server.expectBookings(1);
  });

  it('books a flight over streams', async () => {
    const first = await eventsOf(client.sendMessageStream(request({ to: 'Paris' })));
    const paused = first.at(-1).statusUpdate;
    expect(stateOf(paused)).toBe('INPUT_REQUIRED');

    const answer = request('yes', { taskId: first[0].task.id });
    const [{ task }, { artifactUpdate }, { statusUpdate }] = await eventsOf(
      client.sendMessageStream(answer),
    );
    expect([task, statusUpdate].map(stateOf)).toEqual(['WORKING', 'COMPLETED']);
    expect(artifactUpdate.artifact.parts[0].data).toMatchObject(questionOf(paused).suspendPayload);
    server.expectBookings(1);
  });

  it('streams a forecast in chunks', async () => {
    const weather = await connect(server.cardUrl('weather'), '');
    const events = await eventsOf(weather.sendMessageStream(request('The weather in Paris?')));
    const parts = events.flatMap((event) => event.artifactUpdate?.artifact.parts ?? []);
    expect(parts.length).toBeGreaterThan(1);
    expect(parts.map(({ text }) => text).join('')).toMatch(FORECAST);
  });

  it('subscribes to a paused task and sees it end', async () => {
    const { id } = await send(REQUEST);
    const stream = client.resubscribeTask({ id });
    expect(stateOf(taskOf((await stream.next()).value.payload.value))).toBe('INPUT_REQUIRED');
    await send('yes', { taskId: id });
    expect(stateOf((await eventsOf(stream)).at(-1).statusUpdate)).toBe('COMPLETED');
  });

  it('cancels a paused task', async () => {
    const { id } = await send(REQUEST);
    const canceled = await client.cancelTask(sdk.CancelTaskRequest.fromJSON({ id }));
    expect(stateOf(taskOf(canceled))).toBe('CANCELED');
    server.expectBookings(0);
  });

  it('lists tasks by context and state, page by page', async () => {
    const contextId = randomUUID();
    const ids = [];
    for (let count = 0; count < 4; count++) ids.unshift((await send(REQUEST, { contextId })).id);
    await send('no', { taskId: ids.pop() });
    const filter = { contextId, status: 'TASK_STATE_INPUT_REQUIRED', pageSize: 2 };
    const list = (pageToken?) =>
      client.listTasks(sdk.ListTasksRequest.fromJSON({ ...filter, pageToken }));

    const first = await list();
    const second = await list(first.nextPageToken);
    expect([...first.tasks, ...second.tasks].map(({ id }) => id)).toEqual(ids);
    expect([first.totalSize, second.nextPageToken]).toEqual([3, '']);
  });

  it('creates, reads, lists and deletes a webhook', async () => {
    const key = { taskId: (await send(REQUEST)).id, id: 'mine' };
    const config = { ...key, url: `${server.origin()}/hook` };
    const list = () =>
      client.listTaskPushNotificationConfig(
        sdk.ListTaskPushNotificationConfigsRequest.fromJSON(key),
      );

    const made = await client.createTaskPushNotificationConfig(
      sdk.TaskPushNotificationConfig.fromJSON(config),
    );
    expect(made).toMatchObject(config);
    expect(await client.getTaskPushNotificationConfig(key)).toMatchObject(config);
    expect((await list()).configs).toMatchObject([config]);
    await client.deleteTaskPushNotificationConfig(key);
    expect((await list()).configs).toEqual([]);
  });

  it('reads the extended card', async () => {
    const card = await (await connect(server.cardUrl('desk'), '')).getAgentCard();
    expect(card.skills.map(({ id }) => id)).toEqual(['greet', 'refund']);
  });

  it("gets the protocol's errors as its own classes", async () => {
    const { id } = await send('no', { taskId: (await send(REQUEST)).id });
    const nameOf = (call) => call.catch((error) => error.name);
    expect(await nameOf(client.getTask({ id: randomUUID() }))).toBe('TaskNotFoundError');
    expect(await nameOf(client.cancelTask({ id }))).toBe('TaskNotCancelableError');
    expect(await nameOf(send('yes', { taskId: id }))).toBe('UnsupportedOperationError');
    // The SDK gives the error of an event as the cause of a plain `Error`.
    const refusal = await collect(client.resubscribeTask({ id })).catch((error) => error);
    expect((refusal.cause ?? refusal).name).toBe('UnsupportedOperationError');
  });

  it('raises the refusal of a stream', async () => {
    await expect(collect(client.resubscribeTask({ id: 'unknown' }))).rejects.toThrow(/not found/);
    await expect(collect(client.sendMessageStream(request([])))).rejects.toThrow(/message\.parts/);
  });

  it('is refused without a token', async () => {
    const stranger = await connect(server.origin(), undefined, {});
    await expect(stranger.sendMessage(request(REQUEST))).rejects.toThrow(/token/i);
  });
});
