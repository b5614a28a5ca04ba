import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { A2AAgent, Skill } from 'nest-a2a';
import { startApp } from '../support/app.js';
import { message, outputsOf, Wire } from '../support/wire.js';
import { EchoAgent, NotesController, PLATFORMS, postJson } from './support/host.js';

const auth = { verify: (id) => ({ id }) };

@A2AAgent({ id: 'club', name: 'Club', description: 'Signed callers only.', signedCallers: true })
class ClubAgent {
  @Skill({ description: 'Greets.' }) greet() {
    return 'hello';
  }
}

describe.each(PLATFORMS)('root on %s, under a global prefix', (_, adapter) => {
  let server, root;
  beforeAll(async () => {
    server = await startApp({
      adapter: adapter(),
      providers: [EchoAgent],
      controllers: [NotesController],
      options: { root: true, auth, prefix: 'agents' },
      configure: (app) => app.setGlobalPrefix('api'),
    });
    root = new Wire(`${server.url}/?qualifier=DEFAULT`, { token: 'ann' });
  });
  afterAll(() => server.close());

  test("takes a body past the host's limit, and shares tasks with the agent's path", async () => {
    const text = 'x'.repeat(2_000_000);
    const { id } = await root.send(text);
    const own = new Wire(`${server.url}/api/agents/a2a/echo`, { token: 'ann' });
    expect(outputsOf(await own.get(id))).toEqual([text]);
  });

  test('streams, and asks for a token', async () => {
    const stream = await root.stream('SendStreamingMessage', { message: message('hi') });
    const last = (await stream.read()).at(-1);
    expect(last.result.statusUpdate.status.state).toBe('TASK_STATE_COMPLETED');
    expect((await root.with({ token: '' }).rpc('ListTasks')).status).toBe(401);
  });

  test("is on the card, and leaves the host's routes alone", async () => {
    const card = await (await fetch(`${server.url}/.well-known/agent-card.json`)).json();
    expect(card.url).toBe(`${server.url}/`);
    const reply = await postJson(`${server.url}/api/notes`, { text: 'abc' });
    expect(await reply.json()).toEqual({ length: 3 });
  });
});

test('root takes only signed callers for an agent that demands them', async () => {
  const trust = { allowedJku: ['https://keys.test/jwks.json'] };
  const server = await startApp({ providers: [ClubAgent], options: { root: true, auth, trust } });
  const root = new Wire(server.url, { token: 'ann' });
  const reply = await root.rpc('SendMessage', { message: message('hi') }).finally(server.close);
  expect([reply.status, reply.error.message]).toEqual([403, expect.stringContaining('signed')]);
});

test('root is off by default', async () => {
  const server = await startApp({ providers: [EchoAgent] });
  expect((await postJson(server.url, {}).finally(server.close)).status).toBe(404);
});

test('root with no default agent is refused at start-up', async () => {
  await expect(startApp({ options: { root: true } })).rejects.toThrow('needs a default agent');
});
