import { afterAll, beforeAll, expect, jest, test } from '@jest/globals';
import { A2AAgent, Input, Run, Skill } from 'nest-a2a';
import { RemoteAgent } from 'nest-a2a/client';
import { z } from 'zod';
import { TaskPolls } from '../../src/tasks/task-polls.js';
import { mockAgent } from '../client/support/mock-agent.js';
import { status, task } from '../client/support/replies.js';
import { describeOnPostgres } from '../support/database.js';
import { tokenFor } from '../support/tokens.js';
import { DeskAgent } from './support/agents.js';
import { connect, post, startMcp, textOf } from './support/clients.js';

const description = 'A skill.';
const Order = z.object({ amount: z.number() }).meta({ id: 'Order' });

let host, ann, client, call, remote, vendor;

@A2AAgent({ id: 'edge', name: 'Edge', description, defaultInputModes: ['text/markdown'] })
class EdgeAgent {
  @Skill({ description }) order(@Input(Order) order) {
    return order;
  }
  @Skill({ description }) note(@Input() text: string) {
    return { text };
  }
  @Skill({ description, inputModes: ['application/json'] }) data(@Run() run) {
    return run.data;
  }
  @Skill({ description, onError: 'block' }) broken() {
    throw new Error('A bug.');
  }
  @Skill({ description }) async child(@Run() run) {
    return (await run.delegate('ask', DeskAgent, 'go', { skill: 'interview' })).text;
  }
  @Skill({ description }) async far(@Input() skill: string, @Run() run) {
    return (await run.delegate('ask', remote, 'go', { skill })).text;
  }
  @Skill({ description }) async foreign(@Input() who: string, @Run() run) {
    const approverScopes = who === 'anyone' ? undefined : ['manage'];
    return (await run.delegate('ask', vendor, 'go', { approverScopes })).text;
  }
}

beforeAll(async () => {
  host = await startMcp({ waitMs: 600_000 }, { providers: [DeskAgent, EdgeAgent] });
  ann = await tokenFor('ann');
  const headers = { Authorization: `Bearer ${await tokenFor('service', ['manager'])}` };
  remote = new RemoteAgent({ url: `${host.url}/a2a/desk`, headers });
  ({ client, call } = await connect(host.mcp, ann));
});
afterAll(async () => {
  await client.close();
  await host.close();
});

const answer = ({ structuredContent: { taskId, question } }, value) =>
  call('task_answer', { taskId, questionId: question.id, answer: value });

test.each([
  ['edge_order', { amount: 5 }, { amount: 5 }],
  ['edge_note', { message: '# Hi' }, { text: '# Hi' }],
  ['edge_data', { amount: 5 }, { amount: 5 }],
  ['edge_data', {}, {}],
])("%s takes %j in one of its skill's input modes", async (tool, args, result) => {
  expect((await call(tool, args)).structuredContent).toEqual(result);
});

test('a model is not sent straight back to a task that is blocked', async () => {
  const first = await call('edge_broken');
  const { taskId } = first.structuredContent;
  for (const result of [first, await call('task_status', { taskId })]) {
    expect(result.structuredContent.note).toContain('blocked');
    expect(textOf(result)).toContain('later');
  }
});

test('an answer that a child refuses is an error', async () => {
  const refused = await answer(await answer(await call('edge_child'), 'Ann'), { amount: 500 });
  expect([refused.isError, textOf(refused)]).toEqual([true, expect.stringContaining('than 100')]);
  expect(textOf(await answer(refused, { amount: 50 }))).toBe('Ann wants 50');
});

test.each(['wipe', 'managed'])(
  "a model cannot give a remote agent's approval: %s",
  async (message) => {
    const refused = await answer(await call('edge_far', { message }), 'yes');
    expect([refused.isError, textOf(refused)]).toEqual([true, expect.stringContaining('a person')]);
  },
);

test("a model answers another vendor's question unless the delegation has approverScopes", async () => {
  let state = task(status('INPUT_REQUIRED', 'Pay 500?'));
  const agent = await mockAgent(
    {
      GetTask: (request) => request.result(state),
      SendMessage(request) {
        if (request.body.params.message.taskId) state = task('COMPLETED', 'Paid.');
        request.result({ task: state });
      },
    },
    { capabilities: {} },
  );
  vendor = agent.remote();
  const refused = await answer(await call('edge_foreign', { message: 'managers' }), 'yes');
  expect([refused.isError, textOf(refused)]).toEqual([true, expect.stringContaining('a person')]);
  expect(textOf(await answer(await call('edge_foreign', { message: 'anyone' }), 'yes'))).toBe(
    'Paid.',
  );
});

test("a call that repeats an idempotency key gets the first one's task, if it is the same caller's", async () => {
  const send = async (token, key) => {
    const params = { name: 'desk_interview', _meta: { 'nest-a2a/idempotencyKey': key } };
    return (await (await post(host.mcp, token, 'tools/call', params)).json()).result;
  };
  const bo = await tokenFor('ann', [], { tenant: 'globex' });
  const results = await Promise.all([
    send(ann, 'a'),
    send(ann, 'a'),
    send(ann, 'b'),
    send(bo, 'a'),
  ]);
  const ids = results.map(({ structuredContent }) => structuredContent.taskId);
  expect(ids.map((id) => ids.indexOf(id))).toEqual([0, 0, 2, 3]);
  for (const key of [7, ' ', 'x'.repeat(201)])
    expect(textOf(await send(ann, key))).toContain('must be a string of 1 to 200');
});

test('a form that is declined as its question is answered elsewhere cancels nothing', async () => {
  const { taskId } = (await call('desk_interview')).structuredContent;
  const polls = host.app.get(TaskPolls);
  const read = polls.read.bind(polls);
  jest.spyOn(polls, 'read').mockImplementationOnce(async (...args) => {
    const stored = await read(...args);
    await host.tasks.answer(taskId, { text: 'Bo' });
    return stored;
  });
  const capabilities = { elicitation: {}, extensions: { 'io.modelcontextprotocol/tasks': {} } };
  const params = { taskId, inputResponses: { name: { action: 'decline' } } };
  const reply = await (await post(host.mcp, ann, 'tasks/update', params, { capabilities })).json();
  const { question } = (await call('task_status', { taskId })).structuredContent;
  expect([reply.error, question.prompt]).toEqual([undefined, 'How much?']);
});

test('an answer that a remote agent no longer needs is an error, beside how the task stands', async () => {
  const asked = await call('edge_far', { message: 'interview' });
  const { items } = await host.tasks.list({ caller: 'service', skill: 'interview' });
  await host.tasks.answer(items[0].id, { text: 'Bo' });
  const refused = await answer(asked, 'Ann');
  expect([refused.isError, textOf(refused)]).toEqual([true, expect.stringContaining('not taken')]);
});

describeOnPostgres('a read-only replica', () => {
  test('refuses an answer and a cancel, and does not acknowledge them', async () => {
    const { taskId } = (await call('desk_interview')).structuredContent;
    const replica = await startMcp({}, { options: { ...host.options, readOnly: true } });
    const capabilities = { elicitation: {}, extensions: { 'io.modelcontextprotocol/tasks': {} } };
    const send = async (method, params) =>
      (await post(replica.mcp, ann, method, { taskId, ...params }, { capabilities })).json();
    const replies = await Promise.all([
      send('tasks/update', {
        inputResponses: { name: { action: 'accept', content: { answer: 'A' } } },
      }),
      send('tasks/update', { inputResponses: { name: { action: 'decline' } } }),
      send('tasks/cancel', {}),
    ]).finally(replica.close);
    const refusal = { error: { message: expect.stringContaining('read-only') } };
    expect(replies).toMatchObject([refusal, refusal, refusal]);
  });
});
