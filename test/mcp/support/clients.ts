import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { TasksClientExtension } from '@modelcontextprotocol/client/ext/tasks';
import { A2ATasksService } from 'nest-a2a';
import { A2AMcpModule } from 'nest-a2a/mcp';
import { startApp } from '../../support/app.js';
import { jwtAuth } from '../../support/tokens.js';
import { DeskAgent, HrAgent } from './agents.js';

/** An app with the desk's skills as tools. Give `options` of another to make it a replica. */
export async function startMcp(mcp = {}, { options = {}, ...more }: any = {}) {
  const host = await startApp({
    imports: [A2AMcpModule.forRoot(mcp)],
    providers: [DeskAgent, HrAgent],
    options: { auth: jwtAuth, admin: { scope: 'admin' }, approvals: true, ...options },
    ...more,
  });
  return { ...host, mcp: `${host.url}/mcp`, tasks: host.app.get(A2ATasksService) };
}

/**
 * The official client. It speaks an earlier revision unless `modern`, shows forms if it has `onForm`,
 * and with `tasks` declares that extension.
 */
export async function connect(url, token, { modern, onForm, tasks }: any = {}) {
  const extension = tasks && new TasksClientExtension();
  const client = new Client(
    { name: 'test', version: '1.0.0' },
    {
      capabilities: onForm ? { elicitation: { form: {} } } : {},
      versionNegotiation: modern || tasks ? { mode: { pin: '2026-07-28' } } : undefined,
      extensions: extension ? [extension] : [],
    },
  );
  if (onForm) client.setRequestHandler('elicitation/create', ({ params }) => onForm(params));
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  await client.connect(
    new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }),
  );
  const call = (name, args = {}, options?): any =>
    client.callTool({ name, arguments: args }, options);
  return { client, call, tasks: extension };
}

export const textOf = ({ content }) => content.map(({ text }) => text).join('\n');

/** One JSON-RPC request, in the revision of 2026-07-28 if it has `capabilities`. */
export async function post(url, token, method, params: any = {}, more: any = {}) {
  const { capabilities, headers, signal } = more;
  const version = capabilities ? '2026-07-28' : '2025-11-25';
  const name = params.name ?? params.taskId;
  const envelope = capabilities && {
    'io.modelcontextprotocol/protocolVersion': version,
    'io.modelcontextprotocol/clientInfo': { name: 'test', version: '1.0.0' },
    'io.modelcontextprotocol/clientCapabilities': capabilities,
  };
  const _meta = { ...params._meta, ...envelope };
  return fetch(url, {
    method: 'POST',
    signal,
    headers: {
      'Content-Type': 'application/json',
      Accept: 'application/json, text/event-stream',
      'MCP-Protocol-Version': version,
      'Mcp-Method': method,
      ...(name && { 'Mcp-Name': name }),
      ...(token && { Authorization: `Bearer ${token}` }),
      ...headers,
    },
    body: JSON.stringify({ jsonrpc: '2.0', id: 7, method, params: { ...params, _meta } }),
  });
}
