import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { Test } from '@nestjs/testing';
import { A2AAgent, Skill } from 'nest-a2a';
import { AgentTester } from 'nest-a2a/testing';
import { ChatAgent, DeskAgent, gate, textOf } from '../waits/support/desk.js';
import { script } from '../support/scripts.js';
import { startApp } from '../support/app.js';
import { built } from '../support/build.js';
import { freshStore } from '../support/database.js';
import { until } from '../support/until.js';

const testerOf = (providers, options = {}) =>
  AgentTester.start(
    (a2a) => Test.createTestingModule({ imports: [a2a], providers }).compile(),
    options,
  );

describe('messages in the tester, on an embedded database with encrypted content', () => {
  let tester;
  beforeAll(async () => {
    tester = await testerOf([DeskAgent, ChatAgent], { encryptContent: true });
  });
  afterAll(() => tester.close());

  const ann = { id: 'ann' };
  const listener = () =>
    script(async (run) => {
      const first = textOf(await run.nextMessage('first'));
      await run.waitForSignal('go');
      return [first, textOf(await run.nextMessage('second'))];
    });

  test('are read across restarts, and one that is left over starts a task', async () => {
    const waiting = await tester.send(listener(), { agent: 'desk', caller: ann });
    const { taskId } = waiting.handle;
    expect(waiting.finishReason).toBe('waiting');
    await expect(tester.steer(waiting, 'not mine')).rejects.toThrow('Task not found');
    await tester.steer(waiting, 'one', { caller: ann });
    await tester.restart();
    const repeated = { text: 'two', caller: ann, messageId: 'two' };
    await tester.tasks.steer(taskId, repeated);
    expect(await tester.tasks.steer(taskId, repeated)).toMatchObject({ state: 'unread' });
    await tester.steer(waiting, 'three', { caller: ann });
    await tester.tasks.signal(taskId, 'go');
    const { data, receipts } = await tester.wait(taskId);
    expect(data).toEqual(['one', 'two']);
    expect((await tester.wait(receipts[2].taskId)).data).toMatchObject({ said: 'three' });
  });

  test('are exported, read or not, and a loaded task goes on with them', async () => {
    const waiting = await tester.send(listener(), { agent: 'desk' });
    await tester.steer(waiting, 'one');
    await tester.steer(waiting, 'two');
    const record = await tester.tasks.export(waiting.handle.taskId);
    const other = await testerOf([DeskAgent], freshStore());
    try {
      const { receipts, handle } = await other.load(record);
      expect(receipts!.map(({ state }) => state)).toEqual(['read', 'unread']);
      await other.tasks.signal(handle!.taskId, 'go');
      expect((await other.wait(handle!.taskId)).data).toEqual(['one', 'two']);
    } finally {
      await other.close();
    }
  });

  test("go to a busy task under whenBusy: 'steer', and are followed to their own", async () => {
    const to = { agent: 'chat', contextId: 'talk' };
    await tester.send(
      script((run) => run.nextMessage('next').then(textOf)),
      to,
    );
    expect((await tester.send('hello', to)).text).toBe('hello');

    const work = gate();
    const { id } = await tester.tasks.start({ text: script(work.step), ...to });
    const late = tester.send('late', to);
    await until(async () => (await tester.tasks.get(id)).metadata);
    work.open();
    expect((await late).data).toMatchObject({ said: 'late' });
  });
});

describe('an app does not start', () => {
  const agentWith = (agentOptions, skillOptions) => {
    @A2AAgent({ id: 'a', name: 'A', description: 'A.', ...agentOptions })
    class Agent {
      @Skill({ description: 'S.', ...skillOptions }) skill() {}
    }
    return startApp({ providers: [Agent] });
  };

  test('with an agent that steers and has no skill to steer', () =>
    expect(agentWith({ whenBusy: 'steer' }, {})).rejects.toThrow('add "messages: true" to one'));

  test('with messages for a skill that has no task', () =>
    expect(agentWith({}, { messages: true, reply: 'message' })).rejects.toThrow(
      '"messages" needs a task',
    ));
});

test('the chat command sends a line to the task at work, and shows the task that an unread one starts', async () => {
  const server = await startApp({ providers: [ChatAgent] });
  const child = spawn(process.execPath, [
    built('src/cli/main.ts'),
    'chat',
    server.agent('chat').url,
  ]);
  try {
    const printed = { stdout: '', stderr: '' };
    child.stdout.on('data', (text) => (printed.stdout += text));
    child.stderr.on('data', (text) => (printed.stderr += text));
    const work = gate();
    const opening = script(async (run) => {
      const heard = textOf(await run.nextMessage('next'));
      await work.step(run);
      return `Heard ${heard}.`;
    });
    child.stdin.end(`${opening}\nleft\nright\n`);
    await until(() => printed.stderr.split('[sent to the task at work]').length === 3);
    work.open();
    expect(await once(child, 'close')).toEqual([0, null]);
    expect(printed.stdout).toBe('Heard left.\n{"said":"right","before":["left","Heard left."]}\n');
    expect(printed.stderr).toContain('It went to the new task');
  } finally {
    child.kill();
    await server.close();
  }
});
