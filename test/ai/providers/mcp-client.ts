import { createMCPClient } from '@ai-sdk/mcp';
import { expect, it } from '@jest/globals';
import { until } from '../../support/until.js';
import { outputsOf } from '../../support/wire.js';

const RESULTS = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'sky', version: '1' },
  }),
  'tools/list': () => ({
    tools: [{ name: 'look', inputSchema: { type: 'object', properties: { at: {} } } }],
  }),
  'tools/call': (call) => ({ content: [{ type: 'text', text: `Blue ${call.arguments.at}.` }] }),
};

/** An MCP server with one tool, which notes what its clients do. */
function transportTo(seen) {
  const transport: any = {
    start: async () => seen.push('open'),
    close: async () => seen.push('close'),
    async send({ id, method, params }) {
      if (method === 'tools/call') seen.push('call');
      if (id === undefined) return;
      transport.onmessage({ jsonrpc: '2.0', id, result: RESULTS[method](params) });
    },
  };
  return transport;
}

export function mcpClientTests(lab) {
  it('is closed as often as it was opened over two pauses, as in the guide', async () => {
    const seen = [];
    const count = (what) => seen.filter((one) => one === what).length;
    async function loop(run, { model }) {
      const client = await createMCPClient({ transport: transportTo(seen) });
      run.onClose(() => client.close());
      const tools = await client.tools();
      return lab.ours.streamAgent(run, { model, tools, toolApproval: () => 'user-approval' });
    }
    const replies = [
      ...['sky', 'sea'].map((at) => ({ call: { at }, reason: 'tool_use' })),
      { text: 'Done.', reason: 'end_turn' },
    ];
    const trial = lab.trial('Anthropic', replies, { loop });
    let task = await trial.send();
    for (const runs of [1, 2]) {
      await until(() => count('close') === runs);
      task = await lab.assistant.answer(task, 'yes');
    }
    await until(() => count('close') === 3);
    expect(seen.join(' ')).toBe('open close open call close open call close');
    expect(outputsOf(task)).toEqual(['Done.']);
    const results = trial.requests[2].messages.flatMap(({ content }) => content[0].content ?? []);
    expect(results.map(({ text }) => text)).toEqual(['Blue sky.', 'Blue sea.']);
  });
}
