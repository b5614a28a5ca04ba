import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { tokenFor } from '../support/tokens.js';
import { until } from '../support/until.js';
import { paid } from './support/agents.js';
import { connect, post, startMcp, textOf } from './support/clients.js';

let host, hasty, ann, operator;
beforeAll(async () => {
  host = await startMcp({ waitMs: 600_000 });
  hasty = await startMcp({ waitMs: 0, modelMayApprove: true }, { options: host.options });
  [ann, operator] = await Promise.all([tokenFor('ann'), tokenFor('olga', ['admin'])]);
});
afterAll(() => Promise.all([host.close(), hasty.close()]));

const stateOf = async (id) => (await host.tasks.get(id)).status.state;

describe.each([
  ['an earlier revision', false],
  ['2026-07-28', true],
])('a client of %s with neither tasks nor forms', (_, modern) => {
  let call, client;
  beforeAll(async () => ({ call, client } = await connect(host.mcp, ann, { modern })));
  afterAll(() => client.close());

  const answer = ({ structuredContent: { taskId, question } }, value) =>
    call('task_answer', { taskId, questionId: question.id, answer: value });

  test("lists each skill with its input's schema, and tells the model how to go on", async () => {
    const { tools } = await client.listTools();
    const named = Object.fromEntries(tools.map((tool) => [tool.name, tool]));
    expect(named.desk_echo.inputSchema).toMatchObject({ required: ['message'] });
    expect(named.desk_echo.description).toMatch(/^Repeats\.\s+For example: hello.*task_status/s);
    expect(named.desk_pay.inputSchema.properties).toEqual({ amount: { type: 'integer' } });
    expect(named.desk_sum.inputSchema.properties.input).toMatchObject({ type: 'array' });
    expect(Object.keys(named).slice(-3)).toEqual(['task_status', 'task_answer', 'task_cancel']);
  });

  test('gets text, data and files', async () => {
    expect(textOf(await call('desk_echo', { message: 'héllo\u0000' }))).toBe('héllo\u0000');
    expect(textOf(await call('desk_direct', { message: 'hi' }))).toBe('direct hi');
    expect((await call('desk_sum', { input: [1, 2] })).structuredContent).toEqual({ result: 3 });
    const { content, structuredContent } = await call('desk_files');
    expect(structuredContent).toEqual({ pages: 1 });
    const uri = 'a2a:artifacts/all/2/claim%20%231.pdf';
    expect(content).toEqual([
      { type: 'image', data: 'AQID', mimeType: 'image/png' },
      { type: 'audio', data: 'BAUG', mimeType: 'audio/wav' },
      { type: 'resource', resource: { uri, mimeType: 'application/pdf', blob: 'BwgJ' } },
      {
        type: 'resource_link',
        uri: 'https://example.com/a.csv',
        name: 'a.csv',
        mimeType: 'text/csv',
      },
      { type: 'text', text: '{"pages":1}' },
    ]);
  });

  test.each([
    ['desk_refuse', { message: 'fail' }, /failed\. No funds/],
    ['desk_refuse', { message: 'reject' }, /rejected the task\. Not ours/],
    ['desk_refuse', { message: 'bug' }, /^(?!.*hunter2)The task failed/s],
    ['desk_pay', { amount: 'ten' }, /amount must be an integer/],
    ['desk_echo', { text: 'hi' }, /text is not an argument\. Use message/],
    ['task_status', { taskId: 'none' }, /Task not found/],
    ['task_answer', { taskId: 'none', answer: 'yes' }, /questionId must be a string/],
  ])('is told in an error result why %s with %j gave nothing', async (name, args, reason) => {
    const result = await call(name, args);
    expect([result.isError, textOf(result)]).toEqual([true, expect.stringMatching(reason)]);
  });

  test('gets a protocol error for an unknown tool', () =>
    expect(call('desk_nothing')).rejects.toMatchObject({ code: -32602 }));

  test('answers a question once, and the timeline says that a model did', async () => {
    const asked = await call('desk_pay', { amount: 40 });
    const { taskId, question } = asked.structuredContent;
    expect(asked.structuredContent).toEqual({
      taskId,
      state: 'TASK_STATE_INPUT_REQUIRED',
      question: {
        id: question.id,
        prompt: 'Pay it?',
        payload: { amount: 40 },
        schema: question.schema,
      },
    });
    expect(question.schema.required).toEqual(['approved']);
    for (const told of [taskId, question.id, 'task_answer', '{"amount":40}', '"approved"'])
      expect(textOf(asked)).toContain(told);

    expect((await answer(asked, { approved: true })).structuredContent).toEqual({ paid: 40 });
    const again = await answer(asked, 'yes');
    expect([again.isError, textOf(again)]).toEqual([true, expect.stringContaining('{"paid":40}')]);
    expect(paid.filter((id) => id === taskId)).toHaveLength(1);

    const headers = { Authorization: `Bearer ${operator}` };
    const events = await fetch(`${host.url}/a2a-admin/tasks/${taskId}/events`, { headers });
    const { items } = await events.json();
    expect(items.find(({ kind }) => kind === 'answered')).toMatchObject({
      by: 'ann',
      byModel: true,
    });
  });

  test("is asked again after an answer that does not fit, and an old question's id answers no other", async () => {
    const first = await call('desk_interview');
    const second = await answer(first, 'Ann');
    expect((await answer(first, { amount: 5 })).isError).toBe(true);
    const refused = await answer(second, { amount: 500 });
    expect([refused.isError, textOf(refused)]).toEqual([
      true,
      expect.stringContaining('greater than 100'),
    ]);
    expect(textOf(await answer(refused, '{"amount": 50}'))).toBe('Ann wants 50');
  });

  test.each([
    ['desk_wipe', 'an approval'],
    ['desk_delegated', 'an approval'],
    ['desk_managed', 'the scopes "manager"'],
    ['desk_bank', 'credentials'],
  ])('may not answer for a person in %s, and is told who can', async (tool, words) => {
    const asked = await call(tool);
    expect(textOf(asked)).toContain(words);
    expect(asked.structuredContent.note).toContain(words);
    const refused = await answer(asked, { approved: true, token: 'x' });
    expect([refused.isError, textOf(refused)]).toEqual([true, expect.stringContaining(words)]);
    expect(await stateOf(asked.structuredContent.taskId)).toMatch(/_REQUIRED$/);
  });

  test("is told of other people's approval, and gets the result after their vote", async () => {
    const waiting = await call('desk_board');
    const { taskId } = waiting.structuredContent;
    const [, approvalId] = /Buy it\?.*Other people.* approval (\S+) on/s.exec(textOf(waiting));
    await host.tasks.vote(approvalId, { approved: true, by: { id: 'chair' } });
    await until(async () => (await stateOf(taskId)) === 'TASK_STATE_COMPLETED');
    expect((await call('task_status', { taskId })).structuredContent).toEqual({ approved: true });
  });

  test('follows a task that outlasts the wait, through another replica', async () => {
    const other = await connect(hasty.mcp, ann, { modern });
    const { structuredContent } = await other.call('desk_slow');
    const { taskId } = structuredContent;
    expect(structuredContent).toEqual({
      taskId,
      state: expect.stringMatching(/SUBMITTED|WORKING/),
    });
    const result = call('task_status', { taskId: ` ${taskId.toUpperCase()}` });
    await host.tasks.signal(taskId, 'go');
    expect(textOf(await result)).toBe('settled');
    await other.client.close();
  });

  test('cancels a task', async () => {
    const { taskId } = (await call('desk_interview')).structuredContent;
    const canceled = await call('task_cancel', { taskId });
    expect(canceled.structuredContent).toEqual({ taskId, state: 'TASK_STATE_CANCELED' });
    expect(await call('task_status', { taskId })).toMatchObject({ isError: true });
    expect(textOf(await call('task_cancel', { taskId }))).toContain('already ended');
  });

  test('gets progress if it asks, and cancels nothing by hanging up', async () => {
    const seen = [];
    const aborter = new AbortController();
    const label = await tokenFor(`leaver-${modern}`);
    const leaver = await connect(host.mcp, label, { modern });
    const onprogress = (one) => seen.push(one);
    const result = leaver.call('desk_slow', {}, { onprogress, signal: aborter.signal });
    await until(() => seen.length === 2);
    expect(seen).toEqual([
      { progress: 1, message: 'Asking the bank.' },
      { progress: 2, message: 'Waiting for the bank.' },
    ]);
    aborter.abort();
    await expect(result).rejects.toThrow();
    await leaver.client.close();
    const [{ id }] = (await host.tasks.list({ caller: `leaver-${modern}` })).items;
    await host.tasks.signal(id, 'go');
    await until(async () => (await stateOf(id)) === 'TASK_STATE_COMPLETED');
  });
});

test('modelMayApprove lets a model approve, within the scopes of its caller', async () => {
  const { call, client } = await connect(host.mcp, ann);
  const answer = ({ structuredContent: { taskId, question } }) =>
    post(hasty.mcp, ann, 'tools/call', {
      name: 'task_answer',
      arguments: { taskId, questionId: question.id, answer: 'yes' },
    });
  const asked = await call('desk_wipe');
  expect((await (await answer(asked)).json()).result.isError).toBeUndefined();
  const { taskId } = asked.structuredContent;
  expect(textOf(await call('task_status', { taskId }))).toBe('wiped');
  expect((await answer(await call('desk_managed'))).status).toBe(403);
  await client.close();
});

test("a replica that stops gives a waiting call its task's id, and no error", async () => {
  const leaving = await startMcp({ waitMs: 600_000 }, { options: host.options });
  const token = await tokenFor('stayer');
  const reply = post(leaving.mcp, token, 'tools/call', { name: 'desk_slow' });
  const { id } = await until(async () => (await host.tasks.list({ caller: 'stayer' })).items[0]);
  const closed = leaving.close();
  expect((await (await reply).json()).result.structuredContent.taskId).toBe(id);
  await closed;
});
