import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { A2AAgent, Run, Skill } from 'nest-a2a';
import { agentTool, streamAgent } from 'nest-a2a/ai';
import { RemoteAgent } from 'nest-a2a/client';
import { A2A_EXTENSIONS } from 'nest-a2a/protocol';
import { startApp } from '../support/app.js';
import { untilState } from '../support/until.js';
import { outputsOf, stateOf } from '../support/wire.js';
import { calls, startProvider } from './support/provider.js';

let provider, server, remote;

/** Says all that it has been asked in this conversation. */
@A2AAgent({ id: 'clerk', name: 'Clerk', description: 'Remembers.' })
class Clerk {
  @Skill({ description: 'Recites.' })
  async recite(@Run() run) {
    const asked = (await run.conversation()).filter(({ role }) => role === 'user');
    if (run.text.endsWith('?')) await run.suspend('sure', { prompt: 'Sure?' });
    return [...asked.map(({ content }) => content), run.text].join(' ');
  }
}

@A2AAgent({ id: 'assistant', name: 'Assistant', description: 'Chats.' })
class Assistant {
  @Skill({ description: 'Passes each word on to the clerk.' })
  async chat(@Run() run) {
    const { where, memory, asTool } = run.message.metadata;
    const model = createOpenAICompatible({ name: 'test', baseURL: provider.url })('test-model');
    const clerk = where === 'local' ? Clerk : remote;
    if (asTool) return streamAgent(run, { model, tools: { clerk: await agentTool(clerk, run) } });
    return streamAgent(run, { model, memory, agents: { clerk } });
  }
}

/** For "a b+c" it asks the clerk "a", then "b" and "c" at once, and says the answers. */
function reply({ messages }) {
  const start = messages.findLastIndex(({ role }) => role === 'user');
  const since = (role) => messages.slice(start).filter((message) => message.role === role);
  const words = messages[start].content.split(' ')[since('assistant').length]?.split('+');
  if (words) return words.map((message) => calls('clerk', { message }, `call_${message}`));
  const answers = since('tool').map(({ content }) => JSON.parse(content).text);
  return [answers.join(' | ')];
}

beforeAll(async () => {
  provider = await startProvider();
  provider.script(reply);
  const auth = { verify: (id) => ({ id, scopes: [] }) };
  server = await startApp({ providers: [Assistant, Clerk], options: { auth } });
  // One set of credentials for all callers, so that only the context keeps them apart.
  remote = new RemoteAgent({
    url: `${server.url}/.well-known/clerk/agent-card.json`,
    headers: { Authorization: 'Bearer service' },
  });
});
afterAll(async () => {
  await server?.close();
  provider?.close();
});

describe.each(['local', 'remote'])('a %s subagent', (where) => {
  function chat({ token = 'ann', contextId = crypto.randomUUID(), ...options }: any = {}) {
    const wire = server.agent('assistant', { token });
    const send = (text, metadata = {}) =>
      wire.send(text, { contextId, metadata: { where, ...options, ...metadata } });
    const say = async (text, metadata?) => outputsOf(await send(text, metadata)).join('');
    return { wire, send, say };
  }

  it('has one conversation for each of ours, whoever else uses the same contextId', async () => {
    const contextId = `shared-${where}`;
    const chats = [chat({ contextId }), chat({ contextId, token: 'bo' }), chat({ asTool: true })];
    const turns = async ({ say }, n) => [await say(`a${n} b${n}`), await say(`c${n}`)];
    expect(await Promise.all(chats.map(turns))).toEqual(
      [0, 1, 2].map((n) => [`a${n} | a${n} b${n}`, `a${n} b${n} c${n}`]),
    );
  });

  it('keeps it over a pause for its own question', async () => {
    const { wire, send, say } = chat();
    await say('a');
    const paused = await send('b c? d');
    expect(stateOf(paused)).toBe('INPUT_REQUIRED');
    expect(outputsOf(await wire.answer(paused, 'yes'))).toEqual(['a b | a b c? | a b c? yes d']);
    expect(await say('e')).toBe('a b c? yes d e');
  });

  it('is not shown the request of a call that is still open', async () => {
    const { wire, send, say } = chat();
    await say('a');
    const paused = await send('b?+c');
    expect(await say('d')).toMatch(where === 'local' ? /^a (c )?d$/ : /^d$/);
    await wire.start('yes', { taskId: paused.id });
    expect(outputsOf(await untilState(wire, paused.id, 'COMPLETED'))).toEqual([
      where === 'local' ? 'a b? | a c' : 'a b? | c',
    ]);
  });

  it('does not remember a turn that was replaced', async () => {
    const { send, say } = chat();
    await say('a');
    const { taskId, messageId } = (await send('wrong')).history[0];
    const note = { [A2A_EXTENSIONS.transcript]: { replaces: { taskId, messageId } } };
    const kept = where === 'local' ? 'a ' : '';
    expect(await say('b', note)).toBe(`${kept}b`);
    expect(await say('c')).toBe(`${kept}b c`);
  });

  it('remembers nothing with memory: false', async () => {
    expect(await chat({ memory: false }).say('a b')).toBe('a | b');
  });
});
