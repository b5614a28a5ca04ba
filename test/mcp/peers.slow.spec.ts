import '../interop/support/telemetry-off.js';
import { createMCPClient } from '@ai-sdk/mcp';
import { afterAll, expect, test } from '@jest/globals';
import { MCPClient } from '@mastra/mcp';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { Cluster } from '../support/replicas/cluster.js';
import { databaseUrl, describeOnPostgres } from '../support/database.js';
import { freePort } from '../support/postgres.js';
import { connect } from './support/clients.js';

const headers = { Authorization: 'Bearer ann' };
const YES = { action: 'accept', content: { approved: true } };

/** Starts a payment, and answers it through the task tools once `asked` has resolved. */
async function byTools(call, asked) {
  const { taskId, question } = await call('desk_pay', { amount: 40 });
  await asked();
  return call('task_answer', { taskId, questionId: question.id, answer: { approved: true } });
}

const structured = (call) => async (name, args) => (await call(name, args)).structuredContent;

/** Each pays through one client, which it keeps over the restart, and gives the structured result. */
const CLIENTS = {
  async 'the official client, in an earlier revision'(url, asked) {
    const { call, client } = await connect(url, 'ann');
    return byTools(structured(call), asked).finally(() => client.close());
  },
  async 'the official client, with forms'(url, asked) {
    const onForm = () => asked().then(() => YES);
    const { call, client } = await connect(url, 'ann', { modern: true, onForm });
    const paying = structured(call)('desk_pay', { amount: 40 });
    return paying.finally(() => client.close());
  },
  async 'the official client, with tasks'(url, asked) {
    const { tasks, client } = await connect(url, 'ann', { tasks: true, onForm: () => YES });
    const { taskId } = (await tasks.callTool({ name: 'desk_pay', arguments: { amount: 40 } })).task;
    const [key] = Object.keys((await tasks.get(taskId)).inputRequests);
    await asked();
    await tasks.update(taskId, { [key]: YES });
    const { result } = await tasks.waitFor(taskId, { pollIntervalMs: 20 });
    await client.close();
    return result.structuredContent;
  },
  async 'the 1.x SDK'(url, asked) {
    const client = new Client({ name: 'test', version: '1.0.0' });
    await client.connect(
      new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }),
    );
    await client.listTools();
    const call = (name, args) => client.callTool({ name, arguments: args });
    return byTools(structured(call), asked).finally(() => client.close());
  },
  async '@ai-sdk/mcp'(url, asked) {
    const client = await createMCPClient({ transport: { type: 'http', url, headers } });
    const tools: any = await client.tools();
    const call = (name, args) => tools[name].execute(args, { toolCallId: name, messages: [] });
    return byTools(structured(call), asked).finally(() => client.close());
  },
  async Mastra(url, asked) {
    const client = new MCPClient({
      servers: { ours: { url: new URL(url), requestInit: { headers } } },
    });
    const tools: any = await client.listTools();
    const call = (name, args) => tools[`ours_${name}`].execute(args, {});
    // Mastra gives its model the structured content alone.
    return byTools(call, asked).finally(() => client.disconnect());
  },
};

describeOnPostgres('a kill between a question and its answer', () => {
  const cluster = new Cluster(databaseUrl, {
    agents: 'test/mcp/support/agents.ts',
    admin: { scope: 'admin' },
    approvals: true,
  });
  afterAll(() => cluster.stop());

  test('loses no task of any client', async () => {
    const port = await freePort();
    const first = await cluster.start('a', { port });
    const names = Object.keys(CLIENTS);
    let waiting = names.length;
    let allAsked;
    const restarted = new Promise((resolve) => (allAsked = resolve))
      .then(() => first.stop('SIGKILL'))
      .then(() => cluster.start('b', { port }));
    const asked = () => (--waiting === 0 && allAsked(), restarted);

    const url = `http://127.0.0.1:${port}/mcp`;
    const results = await Promise.all(
      names.map(async (name) => [name, await CLIENTS[name](url, asked)]),
    );
    expect(results).toEqual(names.map((name) => [name, { paid: 40 }]));
    expect(await cluster.sql('SELECT state FROM $schema.task')).toEqual(
      names.map(() => ({ state: 'TASK_STATE_COMPLETED' })),
    );
  });
});
