import { expect, it } from '@jest/globals';
import { RemoteAgent } from 'nest-a2a/client';
import { outputsOf } from '../../support/wire.js';

const PAGE = { url: 'https://weather.example/rome', title: 'Rome' };

const text = (words, more = {}) => ({ type: 'text', text: words, ...more });
const citations = [
  { type: 'web_search_result_location', ...PAGE, cited_text: 'Quoted', encrypted_index: 'e' },
];
const said = (id, words) => ({
  type: 'message',
  role: 'assistant',
  id,
  content: [{ type: 'output_text', text: words, annotations: [] }],
});

/** Each says "Let me search", searches, and answers with a citation. */
const REPLIES = {
  Anthropic: {
    blocks: [
      text('Let me search'),
      { type: 'server_tool_use', id: 's', name: 'web_search', input: { query: 'Rome' } },
      {
        type: 'web_search_tool_result',
        tool_use_id: 's',
        content: [{ type: 'web_search_result', ...PAGE, encrypted_content: 'e', page_age: null }],
      },
      text('It is '),
      text('sunny', { citations }),
      text('.'),
    ],
    reason: 'end_turn',
  },
  'OpenAI responses': {
    blocks: [said('msg_0', 'Let me search')],
    text: 'It is sunny.',
    annotations: [{ type: 'url_citation', ...PAGE, start_index: 6, end_index: 11 }],
    reason: 'completed',
  },
  Google: {
    blocks: [
      { text: 'Let me search' },
      { executableCode: { language: 'PYTHON', code: 'search()' } },
      { codeExecutionResult: { outcome: 'OUTCOME_OK', output: 'Sun' } },
    ],
    text: 'It is sunny.',
    groundingMetadata: { groundingChunks: [{ web: { uri: PAGE.url, title: PAGE.title } }] },
    reason: 'STOP',
  },
};

export function searchTests(lab) {
  const sources = { sources: [{ sourceType: 'url', id: expect.any(String), ...PAGE }] };

  it.each(Object.keys(REPLIES))('by %s keeps its sources, and its texts apart', async (name) => {
    const task = await lab.trial(name, [REPLIES[name]]).send();
    expect(outputsOf(task)).toEqual(['Let me search\n\nIt is sunny.', sources]);
    expect(task.artifacts.map((artifact) => artifact.name)).toEqual(['reply', 'sources']);
  });

  it('does not run two sentences together', async () => {
    const blocks = [text('It is 3.'), text('5 °C.', { citations }), text('Rain follows.')];
    const task = await lab.trial('Anthropic', [{ blocks, reason: 'end_turn' }]).send();
    expect(outputsOf(task)[0]).toBe('It is 3.5 °C.\n\nRain follows.');
  });

  it('shows its sources once over a pause, and keeps them from the next turn', async () => {
    const replies = [
      { ...REPLIES.Anthropic, call: { at: 'sky' }, reason: 'tool_use' },
      { text: 'Done.', reason: 'end_turn' },
    ];
    const trial = lab.trial('Anthropic', replies, { tool: { needsApproval: true } });
    const task = await lab.assistant.answer(await trial.send(), 'yes');
    expect(outputsOf(task)).toEqual([expect.any(String), sources, 'Done.']);
    await trial.send('Thanks', { contextId: task.contextId });
    expect(JSON.stringify(trial.requests[2])).toMatch(/It is sunny/);
    expect(JSON.stringify(trial.requests[2])).not.toContain(PAGE.url);
  });

  it("does not give its sources as the task's data", async () => {
    const { metadata } = lab.trial('Google', [REPLIES.Google]);
    const remote = new RemoteAgent({
      url: `${lab.server.url}/.well-known/assistant/agent-card.json`,
      headers: { Authorization: 'Bearer ann' },
    });
    const { data, artifacts } = await remote.generate('Hi', { metadata });
    expect([data, artifacts.length]).toEqual([undefined, 2]);
  });
}
