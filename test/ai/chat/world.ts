import { hash, randomUUID } from 'node:crypto';
import { afterAll, beforeAll } from '@jest/globals';
import { A2AAgent, A2ATasksService, Run, Skill } from 'nest-a2a';
import { z } from 'zod';
import { gate } from '../../client/support/helpers.js';
import { startProxy } from '../../client/support/proxy.js';
import { startApp } from '../../support/app.js';
import { calls, refuses, startProvider, streamsError } from '../support/provider.js';

const textOf = ({ content }) =>
  typeof content === 'string' ? content : (content ?? []).map(({ text }) => text ?? '').join('');

/**
 * A server with an agent for each `whenBusy`, behind an origin that outlasts its restarts. Its model
 * does what the words of the user's last message say, and numbers each text that it writes:
 *
 * - `hold` stops in the middle of a sentence until `release()`.
 * - `pay 50` calls a tool that needs approval, and `twice` calls it for 51 as well.
 * - `ask` calls a tool that asks a question in words.
 * - `refuse` and `break` fail, before any text and after some.
 */
export function useWorld({ ai, ours, chat, Chat, createOpenAICompatible }, options = {}) {
  const world = {
    server: undefined as any,
    site: undefined as any,
    provider: undefined as any,
    /** The calls of the model that wait for `release()`. */
    held: [] as any[],
    paid: [] as number[],
    /** Takes the place of the model's loop. */
    skill: undefined as any,
    /** What the model was given for each call, as `role: text`. */
    prompts: () =>
      world.provider.requests.map(({ messages }) =>
        messages.map((message) => `${message.role}: ${textOf(message)}`),
      ),
    tasks: () => world.server.app.get(A2ATasksService),
    holding: () => world.held.filter(({ request }) => !request.isClosed),
    release: () => world.held.splice(0).forEach(({ open }) => open()),
    async stopServer() {
      await world.server.close();
      world.site.cut();
    },
    startServer: async () => void (world.server = await serve(world.server.options)),
    transport: (agent, more = {}) =>
      new chat.A2AChatTransport({
        url: `${world.site.url}/.well-known/${agent}/agent-card.json`,
        headers: { Authorization: 'Bearer ann' },
        backoffMs: 10,
        maxBackoffMs: 50,
        reconnects: 2000,
        ...more,
      }),
    /** The AI SDK's own chat, as its guides set one up. With an `id` it is loaded and resumed. */
    async open(agent, { id, messages, sendAutomaticallyWhen, ...more }: any = {}) {
      const closed = new AbortController();
      const transport = world.transport(agent, { abortSignal: closed.signal, ...more });
      const page = new Chat({
        id: id ?? randomUUID(),
        transport,
        messages: messages ?? (id ? await transport.loadMessages(id) : []),
        sendAutomaticallyWhen:
          sendAutomaticallyWhen ?? ai.lastAssistantMessageIsCompleteWithApprovalResponses,
      });
      opened.push(closed);
      return Object.assign(page, {
        resumed: id && page.resumeStream(),
        load: () => world.transport(agent, more).loadMessages(page.id),
        close: () => closed.abort(),
      });
    },
    tasksOf: ({ id }) =>
      world.server.sql(
        `SELECT id, substr(state, 12) AS state, run_state FROM $schema.task
         WHERE context_id = $1 ORDER BY id`,
        [id],
      ),
    /** Closes the pages, cancels their tasks, and forgets what the model and the tools have done. */
    async reset() {
      for (const closed of opened.splice(0)) closed.abort();
      const tasks = world.tasks();
      const state = ['submitted', 'working', 'input-required', 'auth-required'];
      for (const { id } of (await tasks.list({ state })).items)
        await tasks.cancel(id).catch(() => {});
      world.held.length = world.paid.length = texts = 0;
      world.skill = undefined;
      world.provider.script(replyTo);
    },
  };
  const opened: AbortController[] = [];
  let texts = 0;
  let model;

  function replyTo({ messages }) {
    const [start, end] = [`<${++texts}`, '>'];
    if (messages.at(-1).role !== 'user') return [start, end];
    const words = textOf(messages.at(-1));
    const says = (word) => words.split(' ').includes(word);
    if (says('refuse')) return refuses(400);
    const reply: any[] = [start];
    if (says('hold')) {
      const { open, opened: released } = gate();
      world.held.push({ open, start, request: world.provider.requests.at(-1) });
      reply.push(released);
    }
    if (says('break')) return [...reply, streamsError({ message: 'Broken.', code: 400 })];
    const amount = Number(/(?:pay|it) (\d+)/.exec(words)?.[1]);
    reply.push(end);
    if (amount) reply.push(calls('pay', { amount }));
    if (says('twice')) reply.push(calls('pay', { amount: amount + 1 }, 'call_1'));
    if (says('ask')) reply.push(calls('ask', {}, 'call_2'));
    return reply;
  }

  const toolsOf = (run) => ({
    pay: ai.tool({
      inputSchema: z.object({ amount: z.number() }),
      needsApproval: true,
      execute: ({ amount }) => world.paid.push(amount),
    }),
    ask: ai.tool({
      inputSchema: z.object({}),
      execute: () => run.suspend('where', { prompt: 'Where to?', schema: z.string() }),
    }),
  });

  function agentThat(whenBusy) {
    @A2AAgent({
      id: whenBusy,
      name: whenBusy,
      description: 'Chats.',
      whenBusy,
      answerByContext: true,
    })
    class Agent {
      @Skill({ description: 'Chats.', messages: whenBusy === 'steer' })
      chat(@Run() run) {
        if (world.skill) return world.skill(run);
        const memory = { maxTurns: 1000 };
        return ours.streamAgent(run, { model, tools: toolsOf(run), memory, maxRetries: 0 });
      }
    }
    return Agent;
  }

  const serve = (all) =>
    startApp({ providers: ['parallel', 'queue', 'reject', 'steer'].map(agentThat), options: all });

  beforeAll(async () => {
    world.provider = await startProvider();
    model = createOpenAICompatible({ name: 'test', baseURL: world.provider.url })('test-model');
    const auth = { verify: (token) => ({ id: token }) };
    world.server = await serve({ auth, approvals: true, runs: { shutdownGraceMs: 0 }, ...options });
    world.site = await startProxy(() => world.server.url);
    await world.reset();
  });
  afterAll(async () => {
    for (const closed of opened) closed.abort();
    await world.server?.close();
    world.site?.close();
    world.provider?.close();
  });
  return world;
}

/** Each message as a line: its text, its other parts, and the state of a reply that is not complete. */
export function linesOf(messages) {
  return messages.map(({ parts, metadata }) => {
    const shown = parts
      .filter((part) => part.type !== 'step-start' && !part.providerMetadata?.a2a?.discarded)
      .map(
        (part) =>
          part.text ?? `[${[part.type, part.input?.amount, part.state].filter(Boolean).join(' ')}]`,
      );
    const { state = 'complete' } = metadata?.a2a ?? {};
    return [shown.join(''), state === 'complete' ? '' : `(${state})`].filter(Boolean).join(' ');
  });
}

/** The tool calls on a page that have this state. */
export function callsIn(messages, state = 'approval-requested') {
  return messages.flatMap(({ parts }) => parts.filter((part) => part.state === state));
}

/**
 * Messages as JSON has them, with a hash for a large file. Version 6 has no chunk that could give a
 * resumed tool call its `approved`, so there its state must do.
 */
export function comparable(messages, version) {
  const json = JSON.stringify(messages, (key, value) => {
    if (key === 'approval' && version === 6) return value.id;
    const isLarge = key === 'url' && value.length > 1000;
    return isLarge ? `${value.slice(0, 40)}…${hash('sha1', value)}` : value;
  });
  return JSON.parse(json);
}

export function photo(bytes, fill = 1) {
  const url = `data:image/png;base64,${Buffer.alloc(bytes, fill).toString('base64')}`;
  return { type: 'file', mediaType: 'image/png', filename: `${fill}.png`, url };
}
