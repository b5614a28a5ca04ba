import { describe, expect, test } from '@jest/globals';
import { A2AChatTransport } from 'nest-a2a/ai/chat';
import { linesOf } from '../../ai/chat/world.js';
import { readFixture } from './fixture.js';
import { Upgraded } from './upgraded.js';

/** The lists of `stats` come in no fixed order. */
function sorted(reply) {
  const keyOf = ({ agent, skill, state }) => [agent, skill, state].join();
  for (const list of [reply.agents, reply.backlog?.skills]) {
    list?.sort((a, b) => keyOf(a).localeCompare(keyOf(b)));
  }
  return reply;
}

/** Tests that today's code shows a fixture as its release did, before anything in it is due. */
export function testReading(release, serve) {
  describe('before a replica works on it', () => {
    const app = new Upgraded(release, serve, { ageMs: 0, runs: { concurrency: 0 } });

    test('shows each task to its caller as before, in both versions, with its webhooks', async () => {
      for (const [name, { from, ...before }] of Object.entries<any>(app.seen.tasks)) {
        const now = await app.callers.read(app.id(name), from);
        expect({ name, ...now }).toMatchObject({ name, ...before });
      }
    });

    test('lists for each caller their own tasks, and no others', async () => {
      const lists = new Map();
      for (const name in app.seen.tasks) {
        const from = JSON.stringify(app.seen.tasks[name].from ?? {});
        lists.set(from, [...(lists.get(from) ?? []), app.id(name)]);
      }
      for (const [from, ids] of lists) {
        const wire = app.callers.wireOf(JSON.parse(from));
        const { tasks, totalSize } = await wire.call('ListTasks', { pageSize: 100 });
        expect(new Set(tasks.map(({ id }) => id))).toEqual(new Set(ids));
        expect(totalSize).toBe(ids.length);
      }
    });

    test('loads each conversation into a chat, with every task and its questions', async () => {
      for (const [name, { from, v1 }] of Object.entries<any>(app.seen.tasks)) {
        const { agent = 'shop', token = 'ada' } = from ?? {};
        const transport = new A2AChatTransport({
          url: `${app.callers.origin}/.well-known/${agent}/agent-card.json`,
          headers: { Authorization: `Bearer ${token}` },
        });
        const messages = await transport.loadMessages(v1.contextId);
        const text = linesOf(messages).join();
        const asked = v1.history.filter(({ role }) => role === 'ROLE_AGENT');
        expect(messages.map(({ id }) => id)).toContain(v1.history[0].messageId);
        expect([name, text.split('[tool-').length - 1]).toEqual([name, asked.length]);
        for (const { parts } of v1.artifacts ?? []) expect(text).toContain(parts[0].text ?? '[');
      }
    });

    test('shows operators and approvers every task, timeline and list as before', async () => {
      expect(app.seen.views.length).toBeGreaterThan(2 * app.names.length);
      for (const { token, path, reply } of app.seen.views) {
        const now = await app.callers.request(token, 'GET', path);
        expect({ path, reply: sorted(now) }).toMatchObject({ path, reply: sorted(reply) });
      }
    });

    test('holds no folder of the machine that made it', () => {
      const files = ['dump.sql', 'seen.json', 'views.jsonl'];
      const text = files.map((file) => readFixture(release, file)).join();
      const tops = text.matchAll(/(?:file:\/\/|at |\()(\/[\w.-]+)\//g);
      expect(new Set([...tops].map(([, top]) => top))).toEqual(new Set(['/app']));
    });
  });
}
