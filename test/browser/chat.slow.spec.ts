import { randomUUID } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it } from '@jest/globals';
import { tool } from 'ai';
import { build } from 'esbuild';
import { A2AAgent, A2ATasksService, Run, Skill, TaskRejectedError } from 'nest-a2a';
import { streamAgent } from 'nest-a2a/ai';
import { z } from 'zod';
import { calls, CUT, refuses, startProvider } from '../ai/support/provider.js';
import { gate } from '../client/support/helpers.js';
import { startProxy } from '../client/support/proxy.js';
import { startApp } from '../support/app.js';
import { built } from '../support/build.js';
import { describeWithChromium, launchChromium } from '../support/chromium.js';
import { until } from '../support/until.js';
import { questionOf, stateOf, statusText } from '../support/wire.js';

/** What the page's `useChat` last returned. */
declare const chat: any;

let model, skill;
const mailed = [];
const mail = tool({
  inputSchema: z.object({ to: z.string() }),
  needsApproval: true,
  execute: ({ to }) => mailed.push(to),
});
const modelSkill = (run) => streamAgent(run, { model, tools: { mail } });

function agentThat(whenBusy) {
  @A2AAgent({
    id: whenBusy === 'steer' ? 'support' : whenBusy,
    name: whenBusy,
    description: 'Chats.',
    whenBusy,
  })
  class Agent {
    @Skill({ description: 'Chats.', messages: whenBusy === 'steer' })
    chat(@Run() run) {
      return skill(run);
    }
  }
  return Agent;
}

/** The two files of the guide's page, and a button that takes it off the screen and puts it back. */
function guidePage() {
  const folder = built('chat-guide');
  mkdirSync(folder, { recursive: true });
  const guide = readFileSync('docs/guides/chat.md', 'utf8');
  for (const [, code, file] of guide.matchAll(/^```tsx?\n(\/\/ (\S+)\n.*?)^```/gms)) {
    writeFileSync(join(folder, file), code);
  }
  const main = `
    import { StrictMode, Suspense, useState } from 'react';
    import { createRoot } from 'react-dom/client';
    import { SupportChat } from './support-chat.tsx';
    sessionStorage.setItem('token', 'ann');
    function App() {
      const [isShown, show] = useState(true);
      const id = new URLSearchParams(location.search).get('chat');
      return <Suspense>
        <button onClick={() => show(!isShown)}>Switch</button>{isShown && <SupportChat id={id} />}
      </Suspense>;
    }
    createRoot(document.querySelector('div')).render(<StrictMode><App /></StrictMode>);`;
  writeFileSync(join(folder, 'main.jsx'), main);
  return join(folder, 'main.jsx');
}

async function bundle(alias, entry = 'test/browser/chat-page.js') {
  const { outputFiles } = await build({
    entryPoints: [entry],
    jsx: 'automatic',
    tsconfigRaw: {},
    bundle: true,
    platform: 'browser',
    alias: { ...alias, 'nest-a2a/ai/chat': resolve('src/ai/chat/index.ts') },
    write: false,
  });
  return outputFiles[0].text;
}

describeWithChromium('useChat with A2AChatTransport', () => {
  let provider, server, site, browser, page, script, chatId, errors;

  const serve = (options) =>
    startApp({
      providers: ['parallel', 'queue', 'reject', 'steer'].map(agentThat),
      options,
      configure(app) {
        const html = '<!doctype html><div></div><script src="/page.js"></script>';
        app.use('/chat', (_, response) => response.type('html').send(html));
        app.use('/page.js', (_, response) => response.type('js').send(script));
      },
    });
  const open = async (query = 'agent=parallel') => {
    await page.goto(`${site.url}/chat?chat=${chatId}&${query}`);
    await page.waitForSelector('input');
  };
  const say = async (text) => {
    await page.fill('input', text);
    await page.press('input', 'Enter');
  };
  const read = () =>
    page.evaluate(() => ({
      status: chat.status,
      error: chat.error?.message,
      messages: chat.messages,
    }));
  /** Each message as a line: its text, and the type and state of its other parts. */
  const linesOf = ({ messages }) =>
    messages.map(({ parts }) =>
      parts
        .filter((part) => part.type !== 'step-start' && !part.providerMetadata?.a2a?.discarded)
        .map((part) => part.text ?? `[${[part.type, part.state].join(' ').trim()}]`)
        .join(''),
    );
  const sees = async (lines, status = 'ready') => {
    let seen;
    const isShown = async () => {
      seen = await read();
      return seen.status === status && linesOf(seen).join('\n') === lines.join('\n');
    };
    await until(isShown, 20_000).catch(() => {});
    expect([linesOf(seen), seen.status]).toEqual([lines, status]);
    return seen;
  };
  const tasks = async (agent = 'parallel') =>
    (await server.agent(agent, { token: 'ann' }).call('ListTasks', { contextId: chatId })).tasks;
  const untilTaskIs = (state) => until(async () => stateOf((await tasks())[0]) === state);

  beforeAll(async () => {
    provider = await startProvider();
    model = createOpenAICompatible({ name: 'test', baseURL: provider.url })('test-model');
    const auth = { verify: (token) => ({ id: token }) };
    server = await serve({ auth, approvals: true, runs: { shutdownGraceMs: 0 } });
    // The page's origin, which stays when the server behind it is replaced.
    site = await startProxy(() => server.url);
    browser = await launchChromium();
  });
  beforeEach(async () => {
    [chatId, skill, errors, mailed.length] = [randomUUID(), modelSkill, [], 0];
    page = await browser.newPage();
    page.on('pageerror', (error) => errors.push(error.message));
  });
  afterEach(async () => {
    await page.close();
    expect(errors).toEqual([]);
  });
  afterAll(async () => {
    await browser?.close();
    await server?.close();
    site?.close();
    provider?.close();
  });

  describe.each([
    [7, {}],
    [6, { ai: 'ai-v6', '@ai-sdk/react': 'react-v6' }],
  ])('on ai %i', (version, alias) => {
    beforeAll(async () => void (script = await bundle(alias)), 120_000);

    it('streams a reply as it is written, and goes on in the same conversation', async () => {
      const rest = gate();
      provider.script(['Hello, ', rest.opened, 'Ann.'], ['Again.']);
      await open();
      await say('Hi');
      await sees(['Hi', 'Hello, '], 'streaming');
      rest.open();
      await sees(['Hi', 'Hello, Ann.']);
      await say('More');
      await sees(['Hi', 'Hello, Ann.', 'More', 'Again.']);
      expect(provider.requests[1].messages.map(({ content }) => content)).toEqual([
        'Hi',
        'Hello, Ann.',
        'More',
      ]);
    });

    it('picks a reply up after a reload, with the earlier messages', async () => {
      const rest = gate();
      provider.script(['One.'], ['Two, ', rest.opened, 'three.']);
      await open('agent=parallel&load');
      await say('A');
      await sees(['A', 'One.']);
      await say('B');
      await sees(['A', 'One.', 'B', 'Two, '], 'streaming');
      await page.reload();
      await page.waitForSelector('input');
      await sees(['A', 'One.', 'B', 'Two, '], 'streaming');
      // A second resume aborts the first, which must not count as a stop.
      await page.evaluate(() => void chat.resumeStream());
      await sees(['A', 'One.', 'B', 'Two, '], 'streaming');
      rest.open();
      await sees(['A', 'One.', 'B', 'Two, three.']);
      expect(provider.requests).toHaveLength(2);
    });

    it('shows a reply that ended while the page was away', async () => {
      const rest = gate();
      provider.script(['Two, ', rest.opened, 'three.']);
      await open();
      await say('B');
      await sees(['B', 'Two, '], 'streaming');
      await page.goto(`${site.url}/page.js`);
      rest.open();
      await untilTaskIs('COMPLETED');
      await open();
      await sees(['Two, three.']);
    });

    it('goes on through a restart of the server, and repeats no text', async () => {
      provider.script(['Hello, ', gate().opened], ['Hel', 'lo, Ann.']);
      await open();
      await say('Hi');
      await sees(['Hi', 'Hello, '], 'streaming');
      await server.close();
      site.cut();
      server = await serve(server.options);
      await sees(['Hi', 'Hello, Ann.']);
      expect(await page.textContent('p:last-of-type')).toBe('Hello, Ann.');
    });

    it('takes back the text of a reply that broke off', async () => {
      const cut = gate();
      provider.script(['Half a', cut.opened, CUT], ['A whole one.']);
      await open();
      await say('Hi');
      await sees(['Hi', 'Half a'], 'streaming');
      cut.open();
      const { messages } = await sees(['Hi', 'A whole one.']);
      // Version 6 cannot remove a part, so there it is only marked.
      expect(messages[1].parts.filter(({ text }) => text)).toHaveLength(version === 7 ? 1 : 2);
    });

    it('shows each question as a tool approval, across a reload, and sends its answer', async () => {
      const both = [calls('mail', { to: 'bo' }), calls('mail', { to: 'cy' })];
      provider.script(['Sure.', ...both], ['Done.']);
      await open();
      await say('Mail them');
      const { messages } = await sees(['Mail them', 'Sure.[tool-mail approval-requested]']);
      expect(messages[1].parts.at(-1).input).toEqual({ to: 'bo' });
      await page.reload();
      await page.click('text=Approve');
      await sees(['Sure.[tool-mail output-available][tool-mail approval-requested]']);
      expect(await page.evaluate('progress')).toEqual(['Running "mail".']);
      await page.click('text=Deny');
      await sees(['Sure.[tool-mail output-available][tool-mail output-denied]Done.']);
      expect([mailed, provider.requests.length]).toEqual([['bo'], 2]);
    });

    it('cancels the task on stop', async () => {
      provider.script(['Hello, ', gate().opened]);
      await open();
      await say('Hi');
      await sees(['Hi', 'Hello, '], 'streaming');
      await page.click('text=Stop');
      await untilTaskIs('CANCELED');
      await until(() => provider.requests[0].isClosed);
      await sees(['Hi', 'Hello, ']);
    });

    it("lets a reply go on while the guide's page is unmounted, and steers it there", async () => {
      const usual = script;
      script = await bundle(alias, guidePage());
      const shows = (lines) =>
        until(
          async () => (await page.locator('article').allTextContents()).join() === lines.join(),
          20_000,
        );
      const rest = gate();
      provider.script(
        ['Hello, ', rest.opened, 'Ann.'],
        [calls('mail', { to: 'bo' })],
        ['Left.'],
        ['Fine.'],
      );
      try {
        await open();
        await say('Hi');
        await shows(['Hi', 'Hello, …']);
        await page.click('text=Switch');
        await page.waitForSelector('main', { state: 'detached' });
        await page.click('text=Switch');
        await say('Mail Bo');
        await until(async () => (await tasks('support'))[0].metadata?.messages);
        rest.open();
        const prompt = 'Run "mail" with {"to":"bo"}?';
        await shows(['Hi', 'Hello, Ann.', 'Mail Bo', `${prompt} YesNo`]);
        expect(provider.requests[1].messages.at(-1).content).toBe('Mail Bo');

        await say('Or not');
        const lines = [
          'Hi',
          'Hello, Ann.',
          'Mail Bo',
          `${prompt} (output-denied)Left.`,
          'Or not',
          'Fine.',
        ];
        await shows(lines);
        await page.reload();
        await shows(lines);
        expect([(await tasks('support')).map(stateOf), mailed]).toEqual([
          ['COMPLETED', 'COMPLETED'],
          [],
        ]);
      } finally {
        script = usual;
      }
    });
  });

  describe('in other cases', () => {
    beforeAll(async () => void (script = await bundle({})), 120_000);

    it('cancels a task that was stopped before its id was known', async () => {
      provider.script([gate().opened]);
      const sending = gate();
      const arrived = gate();
      await open();
      await page.route('**/a2a/**', async (route) => {
        if (route.request().postData()?.includes('ROLE_USER')) {
          arrived.open();
          await sending.opened;
        }
        await route.continue();
      });
      await say('Hi');
      await arrived.opened;
      await page.click('text=Stop');
      sending.open();
      await until(async () => (await tasks()).length === 1);
      await untilTaskIs('CANCELED');
    });

    it('delivers a stop that the agent had not got when the page was reloaded', async () => {
      provider.script(['Hello, ', gate().opened]);
      await open('agent=parallel&load');
      await say('Hi');
      await sees(['Hi', 'Hello, '], 'streaming');
      await page.route('**/a2a/**', (route) => route.abort());
      await page.click('text=Stop');
      await page.goto(`${site.url}/page.js`);
      await page.unrouteAll();
      expect((await tasks()).map(stateOf)).toEqual(['WORKING']);
      await open('agent=parallel&load');
      await sees(['Hi', 'Hello, ']);
      expect((await tasks()).map(stateOf)).toEqual(['CANCELED']);
    });

    it('says so when someone else has answered, and shows what came of that', async () => {
      provider.script(['Sure.', calls('mail', { to: 'bo' })], ['Sent.']);
      await open();
      await say('Mail Bo');
      await page.waitForSelector('text=Deny');
      const [{ id }] = await tasks();
      await server.app.get(A2ATasksService).answer(id, { text: 'yes' });
      await page.click('text=Deny');
      await sees(['Mail Bo', 'Sure.[tool-mail output-error]Sent.']);
    });

    it('answers a question in words with the next message, and shows data and files', async () => {
      skill = async (run) => {
        await run.artifact({ parts: [{ text: 'Well. ' }, ...run.files] });
        return { city: await run.suspend('city', { prompt: 'Where to?', schema: z.string() }) };
      };
      await open();
      const file = { type: 'file', mediaType: 'image/png', url: 'data:image/png;base64,AAAA' };
      await page.evaluate((part) => void chat.sendMessage({ text: 'Fly', files: [part] }), file);
      const asked = ['[file]Fly', 'Well. [file]Where to?[tool-question approval-requested]'];
      await sees(asked);
      await say('Rome');
      const { messages } = await sees([
        ...asked.map((line) => line.replace('approval-requested', 'output-available')),
        'Rome',
        '[data-artifact]',
      ]);
      expect(messages[1].parts).toContainEqual(expect.objectContaining(file));
      expect(messages[3].parts.at(-1).data).toEqual({ city: 'Rome' });
    });

    it("follows a task through other people's approval, and across a reload", async () => {
      skill = async (run) => {
        await run.approval('sign-off', { prompt: 'Pay?', approvers: { ids: ['maria'] } });
        return 'Paid.';
      };
      await open('agent=parallel&load');
      await say('Pay');
      await until(async () => (await tasks()).map(stateOf).includes('AUTH_REQUIRED'));
      const [task] = await tasks();
      await sees(['Pay', statusText(task)], 'streaming');
      await page.reload();
      await page.waitForSelector('input');
      await sees(['Pay', statusText(task)], 'streaming');
      const vote = { approved: true, by: { id: 'maria' } };
      await server.app.get(A2ATasksService).vote(questionOf(task).approvalId, vote);
      await sees(['Pay', `${statusText(task)}Paid.`]);
    });

    it('resumes two replies that are under way as two messages', async () => {
      const rest = gate();
      provider.script(['One, ', rest.opened, 'two.'], ['Three.']);
      const agent = server.agent('queue', { token: 'ann' });
      for (const text of ['A', 'B']) await agent.start(text, { contextId: chatId });
      await open('agent=queue');
      await sees(['One, ', ''], 'streaming');
      rest.open();
      await sees(['One, two.', 'Three.']);
    });

    it('shows why a task failed or was rejected, and regenerates a reply', async () => {
      provider.script(refuses(400), ['Better.']);
      await open();
      await say('Hi');
      expect((await sees(['Hi', ''], 'error')).error).toMatch(/model failed with HTTP 400/);
      await page.evaluate(() => void chat.regenerate());
      await sees(['Hi', 'Better.']);
      skill = () => Promise.reject(new TaskRejectedError('Not today.'));
      await say('More');
      expect((await sees(['Hi', 'Better.', 'More', ''], 'error')).error).toBe('Not today.');
    });

    it("queues a second message if that is the agent's whenBusy", async () => {
      const rest = gate();
      provider.script(['One, ', rest.opened, 'two.'], ['Three.']);
      await open('agent=queue&load');
      await say('A');
      await sees(['A', 'One, '], 'streaming');
      await say('B');
      await until(async () => (await tasks('queue')).map(stateOf).includes('SUBMITTED'));
      rest.open();
      await sees(['A', 'One, two.', 'B', 'Three.']);
      expect(provider.requests[1].messages[1].content).toBe('One, two.');
    });

    it("refuses a second message if that is the agent's whenBusy, and finishes the first", async () => {
      const rest = gate();
      provider.script(['One, ', rest.opened, 'two.']);
      await open('agent=reject');
      await say('A');
      await sees(['A', 'One, '], 'streaming');
      await say('B');
      await sees(['A', 'One, ', 'B', ''], 'error');
      rest.open();
      await sees(['A', 'One, two.', 'B', '']);
      expect(await tasks('reject')).toHaveLength(1);
    });
  });
});
