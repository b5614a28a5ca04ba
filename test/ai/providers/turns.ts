import { expect, it } from '@jest/globals';
import { message, outputsOf, stateOf, statusText } from '../../support/wire.js';

const SUMMARY = { type: 'compaction', content: 'The tool gave the secret 4711.' };
const DONE = { text: 'Done.', reason: 'end_turn' };

const search = (id) => ({ type: 'server_tool_use', id, name: 'web_search', input: { query: id } });
const found = (id) => ({
  type: 'web_search_tool_result',
  tool_use_id: id,
  content: [
    {
      type: 'web_search_result',
      url: 'https://a.example/',
      title: 'A',
      encrypted_content: 'e',
      page_age: null,
    },
  ],
});

export function turnTests(lab) {
  const saidIn = ({ messages }) =>
    messages.filter(({ role }) => role === 'assistant').flatMap(({ content }) => content);

  it.each(lab.loops)(
    'that is paused is sent back whole, and no part of it is repeated, with %s',
    async (loop) => {
      const said = [
        { type: 'thinking', thinking: 'Hm.', signature: 'signed' },
        { type: 'text', text: 'Let me search. ' },
        search('first'),
        found('first'),
        search('second'),
      ];
      const container = { id: 'box', expires_at: '2030-01-01T00:00:00Z' };
      const tokens = [];
      const trial = lab.trial(
        'Anthropic',
        [
          { blocks: said, reason: 'pause_turn', container },
          { status: 529 },
          { blocks: [found('second')], call: { at: 'sky' }, reason: 'tool_use' },
          DONE,
        ],
        {
          loop,
          tool: { needsApproval: true },
          options: { onStepFinish: ({ usage }) => tokens.push(usage.inputTokens) },
        },
      );
      const task = await lab.assistant.answer(await trial.send(), 'yes');
      const texts = outputsOf(task).filter((output) => typeof output === 'string');
      expect(texts.join('')).toBe(loop === 'generateText' ? 'Done.' : 'Let me search. Done.');
      const [, refused, continued, last, ...more] = trial.requests;
      expect([saidIn(refused), saidIn(continued), continued.container]).toEqual([
        said,
        said,
        'box',
      ]);
      expect(saidIn(last)).toMatchObject([...said, found('second'), { type: 'tool_use' }]);
      expect([more, trial.looks, tokens]).toEqual([[], ['sky'], [200, 100]]);
    },
  );

  it.each([
    ['output tokens', { text: 'Dear Ann, we', reason: 'max_tokens' }],
    ['20 model calls', { call: { at: 'sky' }, reason: 'tool_use' }],
  ])(
    'that the limit of %s cuts off is not given to the skill as its text',
    async (limit, reply) => {
      const task = await lab.trial('Anthropic', [reply], { options: { publish: false } }).send();
      expect([stateOf(task), statusText(task), outputsOf(task)]).toEqual([
        'FAILED',
        `The model's reply is unfinished: it reached the limit of ${limit}.`,
        [],
      ]);
    },
  );

  it('that is paused without end fails', async () => {
    const trial = lab.trial('Anthropic', [{ text: 'Wait.', reason: 'pause_turn' }]);
    const task = await trial.send();
    expect([stateOf(task), statusText(task), trial.requests.length]).toEqual([
      'FAILED',
      'The model had not finished after 10 pauses.',
      11,
    ]);
  });

  it.each(lab.loops)(
    'keeps its summary from the caller and for the model, with %s',
    async (loop) => {
      const replies = [
        { blocks: [SUMMARY], reason: 'compaction' },
        { text: 'Looking. ', call: { at: 'sky' }, reason: 'tool_use' },
        { ...DONE, blocks: [SUMMARY] },
      ];
      const { metadata, requests } = lab.trial('Anthropic', replies, {
        loop,
        tool: { needsApproval: true },
      });
      const stream = await lab.assistant.stream('SendStreamingMessage', {
        message: message('Hi', { metadata }),
      });
      const events = await stream.read();
      const task = await lab.assistant.answer(
        await lab.assistant.get(events[0].result.task.id),
        'yes',
      );
      expect(outputsOf(task).join('')).toBe(loop === 'generateText' ? 'Done.' : 'Looking. Done.');
      expect(JSON.stringify([events, task])).not.toContain('secret');
      expect(requests.map((request) => saidIn(request)[0])).toEqual([undefined, SUMMARY, SUMMARY]);
    },
  );

  it('shows the image that Gemini made, and not its drafts', async () => {
    const image = (data) => ({ inlineData: { mimeType: 'image/png', data } });
    const blocks = [{ ...image('AAAA'), thought: true }, image('BBBB')];
    const { artifacts } = await lab.trial('Google', [{ blocks, reason: 'STOP' }]).send();
    expect(artifacts.flatMap(({ parts }) => parts)).toEqual([
      { raw: 'BBBB', mediaType: 'image/png' },
    ]);
  });
}
