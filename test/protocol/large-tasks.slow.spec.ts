import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { A2AAgent, Run, Skill } from 'nest-a2a';
import { z } from 'zod';
import { startApp } from '../support/app.js';
import { stateOf } from '../support/wire.js';

const description = 'A skill.';

@A2AAgent({ id: 'large', name: 'Large', description })
class LargeAgent {
  @Skill({ description, default: true }) take() {}
  @Skill({ description }) ask(@Run() run) {
    return run.suspend('count', { prompt: 'How many?', schema: z.number() });
  }
  @Skill({ description }) async recall(@Run() run) {
    return (await run.conversation()).map(({ content }) => content[0]).join('');
  }
}

const brief = { configuration: { historyLength: 0 } };
const contextId = 'large';
let server, agent;
const ids = [];
beforeAll(async () => {
  server = await startApp({
    providers: [LargeAgent],
    options: { limits: { answerBytes: 10_000 } },
  });
  agent = server.agent('large');
  for (const text of ['a', 'b'.repeat(9e6), 'c'.repeat(9e6)]) {
    ids.unshift((await agent.send(text, { contextId, ...brief })).id);
  }
});
afterAll(() => server.close());

test('a page ends once it holds 16 MiB, and the next goes on from there', async () => {
  const list = (pageToken?) => agent.call('ListTasks', { contextId, pageToken });
  const first = await list();
  const second = await list(first.nextPageToken);
  expect([first, second].map(({ tasks }) => tasks.map(({ id }) => id))).toEqual([
    ids.slice(0, 2),
    ids.slice(2),
  ]);
  expect(second.nextPageToken).toBe('');
});

test('messages that a page does not show do not fill it', async () => {
  const { tasks } = await agent.call('ListTasks', { contextId, historyLength: 0 });
  expect(tasks.map(({ id }) => id)).toEqual(ids);
});

test('a conversation leaves out what lies before its latest 16 MiB', async () => {
  const { artifacts } = await agent.send('', { skill: 'recall', contextId });
  expect(artifacts[0].parts).toEqual([{ text: 'bc' }]);
});

test('large and small tasks that are read together all come whole', async () => {
  const wanted = [ids[2], ids[0], ids[2], ids[2]];
  const tasks = await Promise.all(wanted.map((id) => agent.get(id)));
  expect(tasks.map(({ history }) => history[0].parts[0].text.length)).toEqual([1, 9e6, 1, 1]);
});

test('refused answers count against answerBytes, and a short one still fits', async () => {
  const task = await agent.send('', { skill: 'ask' });
  const wrong = () => agent.answer(task, 'x'.repeat(4000));
  expect([stateOf(await wrong()), stateOf(await wrong())]).toEqual([
    'INPUT_REQUIRED',
    'INPUT_REQUIRED',
  ]);
  await expect(wrong()).rejects.toMatchObject({
    code: -32602,
    message: expect.stringMatching(/10000 bytes \(limits.answerBytes\)/),
  });
  expect(stateOf(await agent.answer(task, '3'))).toBe('COMPLETED');
});
