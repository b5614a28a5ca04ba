import { afterAll, afterEach, beforeAll, describe, expect, test } from '@jest/globals';
import { tokenFor } from '../support/tokens.js';
import { until } from '../support/until.js';
import { mended } from './support/agents.js';
import { connect, post, startMcp, textOf } from './support/clients.js';

let host, hasty, ann, bo;
const clients = [];
beforeAll(async () => {
  host = await startMcp({ waitMs: 600_000 });
  hasty = await startMcp({ waitMs: 0 }, { options: host.options });
  ann = await tokenFor('ann', [], { tenant: 'acme' });
  bo = await tokenFor('ann', [], { tenant: 'globex' });
});
afterEach(() => Promise.all(clients.splice(0).map(({ client }) => client.close())));
afterAll(() => Promise.all([host.close(), hasty.close()]));

const accept = (content) => ({ action: 'accept', content });
const stateOf = async (id) => (await host.tasks.get(id)).status.state;

/** A client whose user gives these replies to forms, in order. */
async function user(replies, { url = host.mcp, token = ann, ...options }: any = {}) {
  const forms = [];
  const onForm = (form) => replies[forms.push(form) - 1];
  const connected = await connect(url, token, { modern: true, onForm, ...options });
  clients.push(connected);
  return { ...connected, forms };
}

describe('a client that shows forms', () => {
  test('shows the prompt and the payload, and the skill gets what was filled in', async () => {
    const { call, forms } = await user([accept({ approved: true })]);
    expect((await call('desk_pay', { amount: 40 })).structuredContent).toEqual({ paid: 40 });
    expect(forms).toMatchObject([{ message: expect.stringMatching(/^Pay it\?.*"amount": 40/s) }]);
    expect(forms[0].requestedSchema).toEqual({
      type: 'object',
      properties: { approved: { type: 'boolean' }, note: { type: 'string' } },
      required: ['approved'],
    });
  });

  test('gets a text field for a question with no schema, and a form again for a refused answer', async () => {
    const replies = [{ answer: 'Ann' }, { amount: 500 }, { amount: 50 }].map(accept);
    const { call, forms } = await user(replies);
    expect(textOf(await call('desk_interview'))).toBe('Ann wants 50');
    expect(forms[0].requestedSchema.properties).toEqual({ answer: { type: 'string' } });
    expect(forms[2].message).toContain('greater than 100');
  });

  test('a declined form is a no where the schema has one, and otherwise cancels', async () => {
    const { call } = await user([{ action: 'decline' }, { action: 'decline' }]);
    expect((await call('desk_pay', { amount: 40 })).structuredContent).toEqual({ paid: 0 });
    const { _meta, isError } = await call('desk_interview');
    expect([isError, await stateOf(_meta['nest-a2a/taskId'])]).toEqual([
      true,
      'TASK_STATE_CANCELED',
    ]);
  });

  test('a form that is closed decides nothing, and task_status shows it again', async () => {
    const { call } = await user([{ action: 'cancel' }, accept({ approved: true })]);
    const { taskId, state } = (await call('desk_wipe')).structuredContent;
    expect(state).toBe('TASK_STATE_INPUT_REQUIRED');
    expect(textOf(await call('task_status', { taskId }))).toBe('wiped');
  });

  test.each([
    ['desk_bank', {}],
    ['desk_address', { message: 'now' }],
    ['desk_managed', {}],
  ])('gets no form from %s, with or without tasks', async (tool, args) => {
    for (const tasks of [false, true]) {
      const { call, forms } = await user([], { tasks });
      expect((await call(tool, args)).structuredContent.question.prompt).toBeTruthy();
      expect(forms).toEqual([]);
    }
  });

  test("a form's state reaches only its own caller's task, of the same tool, and a repeat answers once", async () => {
    const send = async (token, name, more = {}) => {
      const capabilities = { elicitation: {} };
      const params = { name, arguments: {}, ...more };
      return (await post(host.mcp, token, 'tools/call', params, { capabilities })).json();
    };
    const { inputRequests, requestState } = (await send(ann, 'desk_interview')).result;
    const [key] = Object.keys(inputRequests);
    const filled = { requestState, inputResponses: { [key]: accept({ answer: 'Ann' }) } };
    for (const refused of [
      await send(bo, 'desk_interview', filled),
      await send(ann, 'desk_wipe', filled),
      await send(ann, 'desk_interview', { ...filled, requestState: `${requestState}x` }),
    ]) {
      expect(refused.error).toMatchObject({ code: -32602, message: 'Invalid requestState.' });
    }
    const next = (await send(ann, 'desk_interview', filled)).result.inputRequests;
    expect(Object.values(next)).toMatchObject([{ params: { message: 'How much?' } }]);
    expect((await send(ann, 'desk_interview', filled)).result.inputRequests).toEqual(next);
  });
});

describe('a client with the Tasks extension', () => {
  const start = async (tasks, name, args = {}) =>
    (await tasks.callTool({ name, arguments: args })).task.taskId;
  const whenAsking = (tasks, taskId, but?) =>
    until(async () => {
      const [request] = Object.entries<any>((await tasks.get(taskId)).inputRequests ?? {});
      return request?.[0] !== but && request;
    });

  test('gets a quick result at once', async () => {
    const { tasks } = await user([], { tasks: true });
    const outcome = await tasks.callTool({ name: 'desk_echo', arguments: { message: 'hi' } });
    expect([outcome.kind, textOf(outcome.result)]).toEqual(['result', 'hi']);
  });

  test('answers through tasks/update, and a question that is asked again has a new key', async () => {
    const { tasks } = await user([], { tasks: true });
    const taskId = await start(tasks, 'desk_interview');
    const [name] = await whenAsking(tasks, taskId);
    await tasks.update(taskId, { [name]: accept({ answer: 'Ann' }) });
    const [amount] = await whenAsking(tasks, taskId, name);
    await tasks.update(taskId, { [amount]: accept({ amount: 500 }) });
    const [again, { params }] = await whenAsking(tasks, taskId, amount);
    expect(params.message).toContain('greater than 100');
    await tasks.update(taskId, { [amount]: accept({ amount: 1 }), unknown: { action: 'decline' } });
    await tasks.update(taskId, { [again]: accept({ amount: 50 }) });
    const { result } = await tasks.waitFor(taskId, { pollIntervalMs: 20 });
    expect(textOf(result)).toBe('Ann wants 50');
  });

  test('a failure is a completed task with an error, which stays so after a retry', async () => {
    const { tasks, call } = await user([], { tasks: true, url: hasty.mcp });
    const ids = [];
    for (const message of ['seen', 'unseen']) {
      const taskId = await start(tasks, 'desk_flaky', { message });
      await host.tasks.signal(taskId, 'go');
      await until(async () => (await stateOf(taskId)) === 'TASK_STATE_FAILED');
      ids.push(taskId);
      mended.add(message);
    }
    const [seen, unseen] = ids;
    const reported = await tasks.get(seen);
    expect(reported).toMatchObject({ status: 'completed', result: { isError: true } });
    for (const id of ids) {
      await host.tasks.retry(id);
      await until(async () => (await stateOf(id)) === 'TASK_STATE_COMPLETED');
    }
    const other = await user([], { tasks: true });
    expect(await other.tasks.get(seen)).toEqual(reported);
    expect(textOf((await tasks.get(unseen)).result)).toBe('mended');
    expect(textOf(await call('task_status', { taskId: seen }))).toBe('mended');
  });

  test('a later question that no form holds ends the MCP task with the way to go on', async () => {
    const { tasks } = await user([], { tasks: true, url: hasty.mcp });
    const taskId = await start(tasks, 'desk_address', { message: 'later' });
    await host.tasks.signal(taskId, 'go');
    const ended = await tasks.waitFor(taskId, { pollIntervalMs: 20 });
    const questionId = ended.result.structuredContent.question.id;
    const { call } = await user([], { tasks: true });
    const answer = { home: { city: 'Oslo' } };
    expect(textOf(await call('task_answer', { taskId, questionId, answer }))).toBe('Oslo');
    expect(await tasks.get(taskId)).toEqual(ended);
  });

  test('a task that waits for votes is working and says so, and only its caller can reach it', async () => {
    const { tasks } = await user([], { tasks: true });
    const taskId = await start(tasks, 'desk_board');
    expect(await tasks.get(taskId)).toMatchObject({
      status: 'working',
      statusMessage: expect.stringContaining('Other people decide'),
    });
    const { tasks: others } = await user([], { tasks: true, token: bo });
    for (const attempt of [
      () => others.get(taskId),
      () => others.update(taskId, {}),
      () => others.cancel(taskId),
    ])
      await expect(attempt()).rejects.toMatchObject({ code: -32602 });
    await tasks.cancel(taskId);
    await tasks.cancel(taskId);
    expect((await tasks.get(taskId)).status).toBe('cancelled');
  });
});
