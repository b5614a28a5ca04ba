import { json } from 'node:stream/consumers';
import { afterAll, beforeAll, describe } from '@jest/globals';
import { A2AAgent, Run, Skill } from 'nest-a2a';
import { z } from 'zod';
import { listen } from '../../client/support/helpers.js';
import { startApp } from '../../support/app.js';
import { DIALECTS } from './dialects.js';
import { fileTests } from './files.js';
import { finishTests } from './finishes.js';
import { mcpClientTests } from './mcp-client.js';
import { mockModel } from './mock-model.js';
import { promptTests } from './prompts.js';
import { searchTests } from './searches.js';
import { steeringTests } from './steering.js';
import { turnTests } from './turns.js';
import { waitTests } from './waits.js';

const PLAIN = { prompt: 'Hi', stopWhen: ({ steps }) => steps.length === 9 };

/** The real packages of Anthropic, OpenAI and Google against a loopback server, on one version. */
export function describeProviders({ version, ai, ours, packages }) {
  /** Each has its own path on the server and its own skill, so that many can run at once. */
  const trials = [];
  let provider;

  @A2AAgent({ id: 'assistant', name: 'Assistant', description: 'Chats.' })
  class Assistant {
    @Skill({ description: 'Does what the test says.', default: true })
    chat(@Run() run) {
      return trials[run.message.metadata.trial].skill(run);
    }

    @Skill({ description: 'The same, and takes messages.', messages: true })
    steered(@Run() run) {
      return this.chat(run);
    }
  }

  const own = (run, { model, tools, allowUrl, maxRetries, silence, messages, ...options }) => ({
    model: ours.durableModel(model, run, { allowUrl, maxRetries, timeout: silence }),
    tools: ours.durableTools(tools, run),
    prompt: messages ?? run.text,
    stopWhen: ({ steps }) => steps.length === 9,
    onError() {},
    ...options,
  });
  const loops = {
    streamAgent: (run, options) => ours.streamAgent(run, options),
    generateText: async (run, options) => (await ai.generateText(own(run, options))).text,
    streamText: (run, options) => ai.streamText(own(run, options)).textStream,
  };

  const lab: any = {
    version,
    ai,
    ours,
    own,
    loops: Object.keys(loops),
    /** A skill whose model gives these replies in turn, and then the last one again. */
    trial(name, replies, { loop = 'streamAgent', tool = {}, options = {} }: any = {}) {
      const [requests, looks, dialect] = [[], [], DIALECTS[name]];
      const next = (body) => replies[Math.min(requests.push(body), replies.length) - 1];
      const metadata = { trial: trials.length };
      const baseURL = `${provider.url}/${metadata.trial}`;
      const model = dialect?.model(packages, { baseURL, apiKey: 'key' }) ?? mockModel(next);
      const look = ai.tool({
        inputSchema: z.object({ at: z.string() }),
        execute: ({ at }) => looks.push(at) && 'Blue.',
        ...tool,
      });
      const plain = () => ai.streamText({ model, tools: { look }, ...PLAIN }).consumeStream();
      const skill = (run) =>
        (loops[loop] ?? loop)(run, {
          model,
          tools: { look },
          ...(typeof options === 'function' ? options(run) : options),
        });
      trials.push({ dialect, next, skill });
      const send = (content = 'Hi', fields = {}) =>
        lab.assistant.send(content, { metadata, ...fields });
      return { requests, looks, baseURL, metadata, model, plain, send };
    },
    async admin(path, init?) {
      const headers = { Authorization: 'Bearer operator' };
      return (await fetch(`${lab.server.url}/a2a-admin/${path}`, { headers, ...init })).json();
    },
  };

  async function respond(request, response) {
    const { dialect, next } = trials[request.url.split('/')[1]];
    const body: any = await json(request);
    // A function makes the reply when it is asked for, and gives none if it has responded itself.
    const given = next(body);
    const reply = typeof given === 'function' ? await given(response) : given;
    if (!reply) return;
    if (reply.status) {
      const { status, headers = { 'retry-after-ms': 1 }, error } = reply;
      return void response.writeHead(status, headers).end(error && JSON.stringify(error));
    }
    const isStream = body.stream || request.url.includes('alt=sse');
    response.setHeader('Content-Type', isStream ? 'text/event-stream' : 'application/json');
    const events = () => dialect.events(reply).map((event) => `data: ${JSON.stringify(event)}\n\n`);
    response.end(isStream ? events().join('') : JSON.stringify(dialect.whole(reply)));
  }

  describe(`real providers on ai ${version}`, () => {
    beforeAll(async () => {
      globalThis.AI_SDK_LOG_WARNINGS = false;
      provider = await listen((request, response) => void respond(request, response));
      lab.server = await startApp({
        providers: [Assistant],
        options: {
          auth: { verify: (id) => ({ id, scopes: id === 'operator' ? ['admin'] : [] }) },
          admin: { scope: 'admin' },
        },
      });
      lab.assistant = lab.server.agent('assistant', { token: 'ann' });
    });
    afterAll(async () => {
      await lab.server?.close();
      provider?.close();
    });

    describe('finish reasons', () => finishTests(lab));
    describe('a turn', () => turnTests(lab));
    describe('a prompt', () => promptTests(lab));
    describe('a slow or busy provider', () => waitTests(lab));
    describe('a web search', () => searchTests(lab));
    describe('a message to a working task', () => steeringTests(lab));
    describe('an MCP client', () => mcpClientTests(lab));
    describe('a file', () => fileTests(lab));
  });
}
