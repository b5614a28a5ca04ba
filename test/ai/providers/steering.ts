import { expect, it } from '@jest/globals';
import { z } from 'zod';
import { untilState } from '../../support/until.js';
import { outputsOf, stateOf, statusText } from '../../support/wire.js';
import { callReason, DIALECTS } from './dialects.js';

const say = (text) => ({ text, reason: 'end_turn' });
const look = (at) => ({ call: { at }, reason: 'tool_use' });

/** An Anthropic request, with one line for each block. */
const linesOf = ({ messages }) =>
  messages.flatMap(({ role, content }) =>
    content.map(({ type, text }) => `${role}: ${text?.trim() ?? type}`),
  );

export function steeringTests(lab) {
  const { ai, ours } = lab;

  /** The guide's loops. */
  const ownLoops = {
    async generateText(run, options) {
      const { prompt, ...own } = lab.own(run, options);
      const { prepareStep, next } = ours.durableSteering(run);
      let messages = [{ role: 'user', content: prompt }];
      for (;;) {
        const result = await ai.generateText({ ...own, messages, prepareStep });
        if (!(messages = await next(result))) return result.text;
      }
    },
    async *streamText(run, options) {
      const { prompt, ...own } = lab.own(run, options);
      const { prepareStep, next } = ours.durableSteering(run);
      for (let messages = [{ role: 'user', content: prompt }]; messages;) {
        const result = ai.streamText({ ...own, messages, prepareStep });
        yield* result.textStream;
        messages = await next(result);
      }
    },
  };

  /** A trial of the skill that takes messages. A reply's `meanwhile` is sent before that reply comes. */
  function steered(replies, { provider = 'Anthropic', loop = 'streamAgent', ...more }: any = {}) {
    let taskId;
    const scripted = replies.map(({ meanwhile = [], ...reply }) => async () => {
      for (const content of meanwhile) await lab.assistant.start(content, { taskId });
      return reply;
    });
    const trial = lab.trial(provider, scripted, {
      ...more,
      loop: ownLoops[loop] ?? loop,
      options(run) {
        ({ taskId } = run);
        return typeof more.options === 'function' ? more.options(run) : more.options;
      },
    });
    const send = (content = 'Hi', fields = {}) =>
      trial.send(content, { skill: 'steered', ...fields });
    return { ...trial, send };
  }

  it.each(lab.loops)(
    'reaches the next call and keeps its place over pauses, with %s',
    async (loop) => {
      const trial = steered(
        [
          { ...look('sky'), meanwhile: ['One', 'Two'] },
          look('sea'),
          { ...say('Blue. '), meanwhile: ['Three'] },
          look('sea'),
          say('Done.'),
        ],
        { loop, tool: { needsApproval: ({ at }) => at === 'sea' } },
      );
      let task = await trial.send();
      for (let pauses = 0; pauses < 2; pauses++) task = await lab.assistant.answer(task, 'yes');

      const looked = ['assistant: tool_use', 'user: tool_result'];
      const all = [
        ...['user: Hi', ...looked, 'user: One', 'user: Two', ...looked],
        ...['assistant: Blue.', 'user: Three', ...looked],
      ];
      expect(trial.requests.map(linesOf)).toEqual([1, 5, 7, 9, 11].map((n) => all.slice(0, n)));
      expect(outputsOf(task).join('')).toBe(loop === 'generateText' ? 'Done.' : 'Blue. Done.');
      expect(task.metadata.messages.map(({ state }) => state)).toEqual(['read', 'read', 'read']);
      expect(trial.looks).toEqual(['sky', 'sea', 'sea']);
    },
  );

  it.each([
    ['was refused', { status: 529 }],
    ['broke off', { text: 'Half a' }],
  ])('reaches the next try of a call that %s', async (_, failure) => {
    const trial = steered(
      [look('sky'), { ...failure, meanwhile: ['One'] }, look('sea'), say('Done.')],
      {
        tool: { needsApproval: ({ at }) => at === 'sea' },
      },
    );
    const task = await lab.assistant.answer(await trial.send(), 'yes');
    const before = ['user: Hi', 'assistant: tool_use', 'user: tool_result'];
    expect(trial.requests.slice(1).map(linesOf)).toEqual([
      before,
      [...before, 'user: One'],
      [...before, 'user: One', ...before.slice(1)],
    ]);
    expect([outputsOf(task).join(''), trial.looks]).toEqual(['Done.', ['sky', 'sea']]);
  });

  it.each(['OpenAI chat', 'OpenAI responses', 'Google'])('reaches %s', async (provider) => {
    const reason = DIALECTS[provider].stop;
    const replies = [
      { call: { at: 'sky' }, reason: callReason(provider), meanwhile: ['One'] },
      { text: 'Blue.', reason, meanwhile: ['Two'] },
      { text: 'Done.', reason },
    ];
    const trial = steered(replies, { provider });
    expect(outputsOf(await trial.send())).toEqual(['Blue.', 'Done.']);
    const heard = trial.requests.map((body) => JSON.stringify(body).match(/(?<=")(One|Two)(?=")/g));
    expect(heard).toEqual([null, ['One'], ['One', 'Two']]);
  });

  it("is in its place in a later turn's memory", async () => {
    const trial = steered([{ ...say('Rome?'), meanwhile: ['Oslo'] }, say('Oslo.'), say('Bye.')]);
    await trial.send('Thanks', { contextId: (await trial.send()).contextId });
    expect(linesOf(trial.requests[2])).toEqual([
      'user: Hi',
      'assistant: Rome?',
      'user: Oslo',
      'assistant: Oslo.',
      'user: Thanks',
    ]);
  });

  it('brings its files, and no blank text', async () => {
    const parts = [{ text: ' ' }, { raw: 'iVBORw0KGgo=', mediaType: 'image/png' }];
    const trial = steered([{ ...say('\n'), meanwhile: [parts] }, say('A dot.')]);
    await trial.send();
    expect(linesOf(trial.requests[1])).toEqual(['user: Hi', 'user: image']);
  });

  it.each(lab.loops)("rejects the task for a file's URL that is refused, with %s", async (loop) => {
    for (const url of ['gs://bucket/other.pdf', 'data:application/pdf;base64,***']) {
      const file = [{ url, mediaType: 'application/pdf' }];
      const trial = steered([{ ...look('sky'), meanwhile: [file] }, say('Read.')], { loop });
      const task = await trial.send();
      expect([stateOf(task), statusText(task), trial.requests.length]).toEqual([
        'REJECTED',
        expect.stringMatching(/^A file's .*URL/),
        1,
      ]);
    }
  });

  it("is seen by the app's prepareStep, and makes a structured output the last reply's", async () => {
    const seen = [];
    const options = {
      output: ai.Output.object({ schema: z.object({ city: z.string() }) }),
      prepareStep: ({ messages }) => void seen.push(messages.length),
    };
    const city = (name) => ({ text: JSON.stringify({ city: name }), reason: 'stop' });
    const trial = steered([{ ...city('Rome'), meanwhile: ['Oslo'] }, city('Oslo')], {
      provider: 'OpenAI chat',
      options,
    });
    expect([outputsOf(await trial.send()), seen]).toEqual([[{ city: 'Oslo' }], [1, 3]]);
  });

  it("is left to the outer loop by one inside a tool, and is not lost to a loop's successor", async () => {
    const loop = async (run, { model }) => {
      const ask = () =>
        ours.streamAgent(run, {
          model,
          messages: [{ role: 'user', content: 'Inner' }],
          publish: false,
        });
      const tools = { look: ai.tool({ inputSchema: z.object({}), execute: ask }) };
      await ours.streamAgent(run, { model, tools, publish: false });
      return ours.streamAgent(run, { model });
    };
    const replies = [look('sky'), { ...say('In.'), meanwhile: ['One'] }, say('Out.'), say('End.')];
    const trial = steered(replies, { loop });
    expect(outputsOf(await trial.send())).toEqual(['End.']);
    expect(trial.requests.slice(1).map(linesOf)).toEqual([
      ['user: Inner'],
      ['user: Hi', 'assistant: tool_use', 'user: tool_result', 'user: One'],
      ['user: Hi', 'user: One'],
    ]);
  });

  it('reaches a later loop if nextMessage, a step or a round has read it, also after a pause', async () => {
    const loop = async (run, { model }) => {
      const hear = async (text) => {
        await run.step(`send ${text}`, () => lab.assistant.start(text, { taskId: run.taskId }));
        await run.nextMessage(text);
      };
      await hear('One');
      await run.step('outer', () => hear('Two'));
      await run.loop('rounds', ['Three', 'Four'], async ([text, ...next]) => {
        await hear(text);
        if (next.length > 0) return { next };
        await run.suspend('pause', { prompt: 'Go on?' });
        return { done: await ours.streamAgent(run, { model }) };
      });
      await run.suspend('again', { prompt: 'Go on?' });
      await ours.streamAgent(run, { model });
    };
    const trial = steered([say('In.'), say('Out.')], { loop });
    let task = await trial.send();
    for (let pauses = 0; pauses < 2; pauses++) task = await lab.assistant.answer(task, 'yes');
    const said = ['Hi', 'One', 'Two', 'Three', 'Four'].map((text) => `user: ${text}`);
    expect([stateOf(task), trial.requests.map(linesOf)]).toEqual(['COMPLETED', [said, said]]);
  });

  it('is given once to a loop whose step is tried again', async () => {
    let failures = 1;
    const loop = (run, { model }) => {
      const work = async () => {
        const tool = ai.tool({ inputSchema: z.object({}), execute: () => 'Blue' });
        const prepareStep = ({ stepNumber }) => {
          if (stepNumber === 1 && failures-- > 0) throw new Error('Down.');
        };
        await ours.streamAgent(run, { model, tools: { look: tool }, prepareStep });
      };
      return run.step('work', work, { retries: 1, backoffMs: 1 });
    };
    const trial = steered([{ ...look('sky'), meanwhile: ['One'] }, say('Done.')], { loop });
    await trial.send();
    expect(trial.requests.map(linesOf)).toEqual([
      ['user: Hi'],
      ['user: Hi', 'assistant: tool_use', 'user: tool_result', 'user: One'],
    ]);
  });

  it.each([
    { steer: false },
    { prompt: 'A title', publish: false },
    { messages: [{ role: 'user', content: 'A title' }], publish: false },
  ])('stays unread with %j', async (options) => {
    const trial = steered([{ ...say('Rome.'), meanwhile: ['Oslo'] }, say('Oslo.')], {
      options,
    });
    const task = await trial.send();
    expect([outputsOf(task), task.metadata.messages]).toMatchObject([
      ['Rome.'],
      [{ state: 'forwarded', taskId: expect.any(String) }],
    ]);
  });

  it('is answered only to the skill with publish: false, also after a pause', async () => {
    const loop = async (run, options) => ({ text: await ours.streamAgent(run, options) });
    const replies = [
      { ...look('sky'), text: 'Looking.' },
      { ...say('Blue.'), meanwhile: ['Sure?'] },
      say('Yes.'),
    ];
    const tool = { needsApproval: true };
    const paused = await steered(replies, { loop, tool, options: { publish: false } }).send();
    await lab.assistant.start('yes', { taskId: paused.id });
    const task = await untilState(lab.assistant, paused.id, 'COMPLETED');
    expect([outputsOf(paused), outputsOf(task)]).toEqual([
      [],
      [{ text: 'Looking.\n\nBlue.\n\nYes.' }],
    ]);
  });
}
