import { equal } from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import type { Lab } from '../lab.js';
import { compare, type Work } from '../measure.js';
import { printComparison } from '../report.js';
import { CONNECTIONS, echo } from './requests.js';

const TOOL = 'bench_work';

function callIn(version: string): Work {
  const headers = {
    'Content-Type': 'application/json',
    Accept: 'application/json, text/event-stream',
    'MCP-Protocol-Version': version,
    ...(version >= '2026' && { 'Mcp-Method': 'tools/call', 'Mcp-Name': TOOL }),
  };
  const envelope = {
    'io.modelcontextprotocol/protocolVersion': version,
    'io.modelcontextprotocol/clientInfo': { name: 'bench', version: '1.0.0' },
    'io.modelcontextprotocol/clientCapabilities': {},
  };
  return async (target) => {
    const message = `hello ${randomUUID()}`;
    const _meta = version >= '2026' ? envelope : undefined;
    const params = { name: TOOL, arguments: { message }, _meta };
    const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params });
    const request = { method: 'POST', path: '/mcp', body, headers } as const;
    const { result } = await target.json<{ result?: { content: { text: string }[] } }>(request);
    equal(result?.content[0]?.text, message);
  };
}

/** The same skill as an MCP tool and by A2A, each on a server of its own. */
export async function mcp(lab: Lab): Promise<void> {
  const works = new Map([
    [await lab.ours('MCP 2026-07-28', { servesMcp: true }), callIn('2026-07-28')],
    [await lab.ours('MCP 2025-11-25', { servesMcp: true }), callIn('2025-11-25')],
    [await lab.ours('A2A, blocking send'), echo],
  ]);
  const work: Work = (target) => (works.get(target) as Work)(target);
  printComparison(
    `A quick call, ${CONNECTIONS} connections`,
    await compare(lab, [...works.keys()], CONNECTIONS, work),
  );
}
