import { expect, it } from '@jest/globals';
import { outputsOf, stateOf } from '../../support/wire.js';
import { callReason, DIALECTS } from './dialects.js';

const PNG = Buffer.from('89504e470d0a1a0a', 'hex');
const NOON = new Date('2030-01-02T12:00:00Z');

class Price {
  #cents = 1250;
  format() {
    return `${this.#cents / 100} EUR`;
  }
}

const turnsIn = ({ messages, input, contents }) => messages ?? input ?? contents;

export function promptTests(lab) {
  const image = (bytes) =>
    lab.version === 6
      ? { type: 'image-data', data: bytes.toString('base64'), mediaType: 'image/png' }
      : { type: 'file', data: { type: 'data', data: bytes }, mediaType: 'image/png' };
  const link = (url) =>
    lab.version === 6
      ? { type: 'image-url', url }
      : { type: 'file', data: { type: 'url', url: new URL(url) }, mediaType: 'image/png' };
  const text = (value) => ({ type: 'text', value });
  const results = {
    bytes: [() => PNG, (png) => ({ type: 'content', value: [image(png)] })],
    date: [() => ({ at: NOON }), ({ at }) => text(at.toUTCString())],
    instance: [() => new Price(), (price) => text(price.format())],
    unstorable: [() => new Response('Hello'), async (reply) => text(`${reply.status}`)],
    'bare date': [() => NOON],
    'bare bytes': [() => ({ png: PNG })],
    'our own mark': [() => ({ output: 'a', '@toModel': text('b') })],
  };
  const twoCalls = (provider) => [
    { call: { at: 'sky' }, reason: callReason(provider) },
    { call: { at: 'sea' }, reason: callReason(provider) },
    { text: 'Done.', reason: DIALECTS[provider].stop },
  ];
  const needsApproval = ({ at }) => at === 'sea';
  // Gemini's package makes up the ids of calls.
  const sent = ({ requests }) => JSON.stringify(requests.map(turnsIn)).replace(/"id":"\w+"/g, '');

  async function compare(provider, loop, [execute, convert]) {
    const tool = { execute, toModelOutput: convert && (({ output }) => convert(output)) };
    const plain = lab.trial(provider, twoCalls(provider), { tool });
    await plain.plain();
    const ours = lab.trial(provider, twoCalls(provider), {
      loop,
      tool: { ...tool, needsApproval },
    });
    const task = await lab.assistant.answer(await ours.send(), 'yes');
    expect([stateOf(task), ours.requests.length]).toEqual(['COMPLETED', 3]);
    expect(sent(ours)).toBe(sent(plain));
  }

  it.each(Object.keys(results))(
    'has what the plain SDK sends for a result that is %s, also after a pause',
    (kind) => Promise.all(lab.loops.map((loop) => compare('Anthropic', loop, results[kind]))),
  );

  it.each(['OpenAI chat', 'OpenAI responses', 'Google'])('has the same for %s', (provider) =>
    Promise.all(['bytes', 'date'].map((kind) => compare(provider, 'streamAgent', results[kind]))),
  );

  it("has the same for a file's URL in a result", () =>
    compare('Anthropic', 'streamAgent', [
      () => 'https://files.example/a.png',
      (url) => ({ type: 'content', value: [link(url)] }),
    ]));

  it('has on a replay what toModelOutput gave the first time', async () => {
    let count = 0;
    const tool = { needsApproval, toModelOutput: () => text(`told ${++count}`) };
    const trial = lab.trial('Anthropic', twoCalls('Anthropic'), { tool });
    await lab.assistant.answer(await trial.send(), 'yes');
    expect(JSON.stringify(trial.requests[2]).match(/told \d/g)).toEqual(['told 1', 'told 2']);
  });

  it('never says that a tool failed because its toModelOutput did', async () => {
    const tool = { toModelOutput: () => Promise.reject(new Error('A bug.')) };
    const trial = lab.trial('Anthropic', twoCalls('Anthropic'), { tool });
    expect([stateOf(await trial.send()), trial.looks, trial.requests.length]).toEqual([
      'FAILED',
      ['sky'],
      1,
    ]);
  });

  it('has no text that is only white space, from this turn or an earlier one', async () => {
    const say = (words) => ({ text: words, reason: 'end_turn' });
    const trial = lab.trial('Anthropic', ['Yes?', '\n\n', 'Pardon?', 'Fine.'].map(say));
    const { contextId } = await trial.send(' ');
    await trial.send([{ text: 'One' }, { text: '\t' }], { contextId });
    await trial.send('\u00a0\r\n', { contextId });
    expect(outputsOf(await trial.send('Two', { contextId }))).toEqual(['Fine.']);
    const texts = ({ messages }) =>
      messages.flatMap(({ content }) => content.map((p) => p.text.trim()));
    expect(trial.requests.map(texts)).toEqual([
      ['[This message is empty.]'],
      ['One'],
      ['One', '[This message is empty.]'],
      ['One', 'Pardon?', 'Two'],
    ]);
  });
}
