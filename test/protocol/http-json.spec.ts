import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { startApp } from '../support/app.js';
import { message, outputsOf, stateOf } from '../support/wire.js';
import { EchoAgent } from '../support/echo.agent.js';

let server;
beforeAll(async () => {
  // The webhooks here are on tasks that never pause or end, so none is called.
  const options = { push: { allowHosts: ['127.0.0.1'] }, runs: { shutdownGraceMs: 0 } };
  server = await startApp({ providers: [EchoAgent], options });
});
afterAll(() => server.close());

function call(method, path, body?, headers = {}) {
  return fetch(`${server.url}/a2a/echo/${path}`, {
    method,
    headers: {
      'A2A-Version': '1.0',
      ...(method === 'POST' && { 'Content-Type': 'application/json' }),
      ...headers,
    },
    body: typeof body === 'object' ? JSON.stringify(body) : body,
  });
}
const json = async (method, path, body?) => (await call(method, path, body)).json();
const start = async (text, fields = {}) =>
  (
    await json('POST', 'message:send', {
      message: message(text, fields),
      configuration: { returnImmediately: text === 'hang' },
    })
  ).task;
const eventsOf = async (response) =>
  (await response.text()).match(/(?<=^data: ).*/gm).map((data) => JSON.parse(data));

test('a task sent over HTTP+JSON is the one that JSON-RPC reads', async () => {
  const task = await start('hi');
  expect(outputsOf(task)).toEqual(['hi']);
  expect(await server.agent('echo').get(task.id)).toEqual(task);
  expect(await json('GET', `tasks/${task.id}?historyLength=0`)).toEqual({
    ...task,
    history: undefined,
  });
});

test("the reply has the request's JSON type", async () => {
  const typeFor = async (type) =>
    (
      await call('POST', 'message:send', { message: message('hi') }, { 'Content-Type': type })
    ).headers.get('content-type');
  expect(await typeFor('application/a2a+json; charset=utf-8')).toBe('application/a2a+json');
  expect(await typeFor('application/json')).toBe('application/json');
});

test('a stream has bare events', async () => {
  const events = await eventsOf(await call('POST', 'message:stream', { message: message('hi') }));
  expect(events.map(Object.keys)).toEqual([['task'], ['artifactUpdate'], ['statusUpdate']]);
});

test.each([
  ['POST', ':'],
  ['GET', ':'],
  ['POST', '%3A'],
])('subscribe by %s, and cancel, need no body (%s)', async (method, colon) => {
  const { id } = await start('hang');
  const subscription = await call(method, `tasks/${id}${colon}subscribe`);
  expect(stateOf(await json('POST', `tasks/${id}${colon}cancel`))).toBe('CANCELED');
  expect(
    (await eventsOf(subscription)).map((event) => stateOf(event.task ?? event.statusUpdate)),
  ).toEqual(['WORKING', 'CANCELED']);
});

test('a list takes its numbers and flags from the query', async () => {
  for (const text of ['a', 'ask', 'b']) await start(text, { contextId: '007' });
  const page = await json(
    'GET',
    'tasks?contextId=007&status=TASK_STATE_COMPLETED&page_size=1&includeArtifacts=true&pageToken=',
  );
  expect([page.tasks.flatMap(outputsOf), page.totalSize]).toEqual([['b'], 2]);
});

test('webhook configs are created, read, paged and deleted', async () => {
  const { id: taskId } = await start('hang');
  const path = `tasks/${taskId}/pushNotificationConfigs`;
  const configs = ['a/b c', 'second'].map((id) => ({ id, taskId, url: `${server.url}/unused` }));
  for (const { id, url } of configs) await json('POST', path, { id, url });
  expect(await json('GET', `${path}/a%2Fb%20c`)).toEqual(configs[0]);
  const first = await json('GET', `${path}?pageSize=1`);
  expect(first.configs).toEqual([configs[0]]);
  expect(await json('GET', `${path}?pageToken=${first.nextPageToken}`)).toEqual({
    configs: [configs[1]],
  });
  expect(await json('DELETE', `${path}/second`)).toEqual({});
  expect(await json('GET', path)).toEqual({ configs: [configs[0]] });
});

test.each([
  ['GET', 'tasks/nothing', undefined, 404, 'NOT_FOUND', 'TASK_NOT_FOUND'],
  ['GET', 'tasks?pageSize=two', undefined, 400, 'INVALID_ARGUMENT', 'INVALID_PARAMS'],
  ['GET', 'tasks?A2A-Version=0.3', undefined, 400, 'FAILED_PRECONDITION', 'VERSION_NOT_SUPPORTED'],
  ['GET', 'extendedAgentCard', undefined, 400, 'FAILED_PRECONDITION', 'UNSUPPORTED_OPERATION'],
  ['POST', 'message:send', '{', 400, 'INVALID_ARGUMENT', 'PARSE_ERROR'],
  ['POST', 'message:send', '[]', 400, 'INVALID_ARGUMENT', 'INVALID_PARAMS'],
  ['POST', 'message:shout', '{}', 404, 'NOT_FOUND', 'METHOD_NOT_FOUND'],
])(
  '%s %s with %s is a %i in the shape of google.rpc.Status',
  async (method, path, body, code, status, reason) => {
    const response = await call(
      method,
      path,
      body,
      path.includes('Version') ? { 'A2A-Version': '' } : {},
    );
    expect(response.status).toBe(code);
    expect(await response.json()).toEqual({
      error: {
        code,
        status,
        message: expect.any(String),
        details: [
          {
            '@type': 'type.googleapis.com/google.rpc.ErrorInfo',
            reason,
            domain: 'a2a-protocol.org',
          },
          ...(reason === 'INVALID_PARAMS'
            ? [expect.objectContaining({ fieldViolations: [expect.anything()] })]
            : []),
        ],
      },
    });
  },
);
