/**
 * Each provider's wire format. A reply is `{ text?, call?, reason?, blocks? }`: `call` is the input
 * of a call of the tool `look`, `blocks` come first as they are, and with no reason it has no finish.
 * `whole` gives the body of a plain response, and `events` those of a stream.
 */

const anthropic = {
  model: (packages, settings) => packages.createAnthropic(settings)('claude-sonnet-4-5'),
  whole: ({ text, call, reason, blocks = [], container }) => ({
    type: 'message',
    id: 'msg_1',
    role: 'assistant',
    content: [
      ...blocks,
      ...(text ? [{ type: 'text', text }] : []),
      ...(call ? [{ type: 'tool_use', id: 'toolu_1', name: 'look', input: call }] : []),
    ],
    container,
    stop_reason: reason ?? null,
    usage: { input_tokens: 100, output_tokens: 10 },
  }),
  events(reply) {
    const { content, stop_reason, usage, container } = anthropic.whole(reply);
    const blocks = content.flatMap((block, index) => {
      const [emptied, ...deltas] = anthropicDeltas(block);
      return [
        { type: 'content_block_start', index, content_block: { ...block, ...emptied } },
        ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
        { type: 'content_block_stop', index },
      ];
    });
    const end = [
      { type: 'message_delta', delta: { stop_reason, container }, usage },
      { type: 'message_stop' },
    ];
    const start = { type: 'message_start', message: { id: 'msg_1', usage } };
    return [start, ...blocks, ...(stop_reason ? end : [])];
  },
};

/** The fields that a block starts without, and then the deltas that fill them. */
function anthropicDeltas({
  type,
  text,
  citations = [],
  content,
  input,
  thinking,
  signature,
}): any[] {
  const cited = citations.map((citation) => ({ type: 'citations_delta', citation }));
  if (type === 'text')
    return [{ text: '', citations: undefined }, ...cited, { type: 'text_delta', text }];
  if (type === 'compaction') return [{ content: null }, { type: 'compaction_delta', content }];
  if (input)
    return [{ input: {} }, { type: 'input_json_delta', partial_json: JSON.stringify(input) }];
  if (!thinking) return [{}];
  return [
    { thinking: '' },
    { type: 'thinking_delta', thinking },
    { type: 'signature_delta', signature },
  ];
}

const chatMessage = ({ text, call }) => ({
  role: 'assistant',
  content: text,
  tool_calls: call && [
    {
      index: 0,
      id: 'call_1',
      type: 'function',
      function: { name: 'look', arguments: JSON.stringify(call) },
    },
  ],
});
const chatUsage = { prompt_tokens: 100, completion_tokens: 10 };

const chat = {
  model: (packages, settings) => packages.createOpenAI(settings).chat('gpt-4o'),
  whole: (reply) => ({
    choices: [{ index: 0, message: chatMessage(reply), finish_reason: reply.reason }],
    usage: chatUsage,
  }),
  events: (reply) => [
    { choices: [{ index: 0, delta: chatMessage(reply) }] },
    ...(reply.reason
      ? [{ choices: [{ index: 0, delta: {}, finish_reason: reply.reason }], usage: chatUsage }]
      : []),
  ],
};

const responses = {
  model: (packages, settings) => packages.createOpenAI(settings).responses('gpt-4o'),
  whole({ text, call, reason, blocks = [], annotations = [] }) {
    const content = [{ type: 'output_text', text, annotations }];
    const called = { id: 'fc_1', call_id: 'call_1', name: 'look', arguments: JSON.stringify(call) };
    const status = ['completed', 'failed'].includes(reason) ? reason : 'incomplete';
    return {
      id: 'resp_1',
      created_at: 1_700_000_000,
      model: 'gpt-4o',
      status: reason ? status : 'in_progress',
      error: reason === 'failed' ? { code: 'server_error', message: 'It failed.' } : null,
      incomplete_details: reason && status === 'incomplete' ? { reason } : null,
      output: [
        ...blocks,
        ...(text ? [{ type: 'message', role: 'assistant', id: 'msg_1', content }] : []),
        ...(call ? [{ type: 'function_call', status: 'completed', ...called }] : []),
      ],
      usage: { input_tokens: 100, output_tokens: 10 },
    };
  },
  events(reply) {
    const response = responses.whole(reply);
    const items = response.output.flatMap((item, output_index) => [
      { type: 'response.output_item.added', output_index, item },
      ...(item.type === 'message'
        ? [
            {
              type: 'response.output_text.delta',
              output_index,
              item_id: item.id,
              delta: item.content[0].text,
            },
            ...item.content[0].annotations.map((annotation) => ({
              type: 'response.output_text.annotation.added',
              annotation,
            })),
          ]
        : []),
      { type: 'response.output_item.done', output_index, item },
    ]);
    const end = { type: `response.${response.status}`, sequence_number: 9, response };
    return [{ type: 'response.created', response }, ...items, ...(reply.reason ? [end] : [])];
  },
};

const google = {
  model: (packages, settings) => packages.createGoogle(settings)('gemini-2.5-flash'),
  whole({ text, call, reason, blocks = [], groundingMetadata }) {
    const called = call ? [{ functionCall: { name: 'look', args: call } }] : [];
    const parts = [...blocks, ...(text ? [{ text }] : []), ...called];
    return {
      candidates: [{ content: { role: 'model', parts }, finishReason: reason, groundingMetadata }],
      usageMetadata: { promptTokenCount: 100, candidatesTokenCount: 10 },
    };
  },
  events: (reply) => [google.whole(reply)],
};

/** The reason that a provider gives for a reply which calls a tool. */
export const callReason = (name) =>
  ({ Anthropic: 'tool_use', 'OpenAI chat': 'tool_calls' })[name] ?? DIALECTS[name].stop;

/** By their names in the docs' table, with the reason that each gives for a whole reply. */
export const DIALECTS = {
  Anthropic: { ...anthropic, stop: 'end_turn' },
  'OpenAI chat': { ...chat, stop: 'stop' },
  'OpenAI responses': { ...responses, stop: 'completed' },
  Google: { ...google, stop: 'STOP' },
};
