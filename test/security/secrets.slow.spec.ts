import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { A2AAgent, Run, Skill } from 'nest-a2a';
import { RemoteAgent } from 'nest-a2a/client';
import { z } from 'zod';
import { ContentCipher } from '../../src/store/encryption/content-cipher.js';
import { SecretBox } from '../../src/store/encryption/secret-box.js';
import { script, ScriptAgent } from '../support/scripts.js';
import { startApp } from '../support/app.js';
import { describeOnPostgres } from '../support/database.js';
import { jwtAuth, tokenFor } from '../support/tokens.js';
import { until, untilState } from '../support/until.js';
import { message, outputsOf, stateOf } from '../support/wire.js';
import { startJsonServer } from './support/server.js';

const [OLD_KEY, NEW_KEY] = ['old', 'new'].map((word) => word.repeat(11));
const SECRETS = /s3cret/;

@A2AAgent({ id: 'bank', name: 'Bank', description: 'Needs a password.' })
class BankAgent {
  @Skill({ description: 'Logs in.', default: true }) async login(@Run() run) {
    const schema = z.object({ password: z.string() });
    const { password } = await run.requireAuth('login', { prompt: 'Password?', schema });
    const { lastMessage } = run;
    await run.suspend('sure', { prompt: 'Sure?', payload: { lastMessage } });
    return { length: password.length };
  }
  @Skill({ description: 'Recalls.' }) recall(@Run() run) {
    return run.conversation();
  }
  @Skill({ description: 'Breaks.' }) crash() {
    throw new Error('Broken.');
  }
}

let hooks, token;
beforeAll(async () => {
  hooks = await startJsonServer();
  token = await tokenFor('ann', ['ops']);
});
afterAll(() => hooks.close());

const start = (options) =>
  startApp({
    providers: [BankAgent, ScriptAgent],
    options: {
      auth: jwtAuth,
      admin: { scope: 'ops' },
      push: { allowHosts: ['127.0.0.1'] },
      ...options,
    },
  });

/** Every row of every table, with bytes as text. */
async function dump(host) {
  const { schema } = host.options;
  const tables = await host.sql('SELECT tablename FROM pg_tables WHERE schemaname = $1', [schema]);
  const rows = await Promise.all(
    tables.map(({ tablename }) => host.sql(`SELECT * FROM $schema."${tablename}"`)),
  );
  return JSON.stringify(rows, (_, value) =>
    value?.type === 'Buffer' ? Buffer.from(value.data).toString() : value,
  );
}

/** A task that has a webhook with credentials, and has been given its password. */
async function loggedIn(agent, path) {
  hooks.replies[path] = {};
  const taskPushNotificationConfig = {
    url: hooks.url + path,
    token: 's3cret-token',
    authentication: { scheme: 'Bearer', credentials: 's3cret-credentials' },
  };
  const task = await agent.send('hi', { configuration: { taskPushNotificationConfig } });
  const again = await agent.answer(task, { passwd: 's3cret-misplaced' });
  const sent = message(
    { password: 's3cret-password' },
    { taskId: task.id, metadata: { pin: 's3cret' } },
  );
  const events = await (await agent.stream('SendStreamingMessage', { message: sent })).read();
  expect(stateOf(again)).toBe('AUTH_REQUIRED');
  expect(stateOf(events.at(-1).result.statusUpdate)).toBe('INPUT_REQUIRED');
  return { task, seen: [again, events] };
}

const finalDelivery = (path) =>
  until(() => hooks.requestsTo(path).find(({ body }) => body.includes('COMPLETED')));

describe('with an encryptionKey', () => {
  let host, agent;
  beforeAll(async () => {
    host = await start({ encryptionKey: OLD_KEY });
    agent = host.agent('bank', { token });
  });
  afterAll(() => host.close());

  function remoteBank() {
    const headers = { Authorization: `Bearer ${token}`, 'X-Key': 's3cret-header' };
    return new RemoteAgent({ url: agent.url, headers });
  }

  test('no table holds a credential, and an answer to requireAuth is seen nowhere', async () => {
    const { task, seen } = await loggedIn(agent, '/sealed');
    const stored = await dump(host);
    expect(stored).toContain('Password?');
    expect(stored).not.toMatch(SECRETS);
    expect(await host.sql('SELECT * FROM $schema.credential')).not.toEqual([]);

    const admin = async (path) => {
      const headers = { Authorization: `Bearer ${token}` };
      const response = await fetch(`${host.url}/a2a-admin/${path}`, { headers });
      expect([path, response.status]).toEqual([path, 200]);
      return response.text();
    };
    for (const path of [
      'tasks',
      `tasks/${task.id}`,
      `tasks/${task.id}/events`,
      'deliveries',
      'audit',
    ]) {
      seen.push(await admin(path));
    }
    const done = await agent.answer(task, 'yes');
    expect(outputsOf(done)).toEqual([{ length: 's3cret-password'.length }]);
    expect((await finalDelivery('/sealed')).headers).toMatchObject({
      authorization: 'Bearer s3cret-credentials',
      'x-a2a-notification-token': 's3cret-token',
    });
    const replay = agent.with({ headers: { 'Last-Event-ID': '0' } });
    seen.push(
      done,
      await agent.call('ListTasks', { includeArtifacts: true }),
      await (await replay.stream('SubscribeToTask', { id: task.id })).read(),
      await agent.send('hi', { skill: 'recall', contextId: task.contextId }),
      hooks.requestsTo('/sealed').map(({ body }) => body),
      host.logs,
    );
    expect(JSON.stringify(seen)).not.toMatch(SECRETS);
    expect(await host.sql('SELECT * FROM $schema.credential')).toEqual([]);
  });

  test.each([
    ['child', () => BankAgent, {}],
    ['remote task', remoteBank, {}],
    ['remote task that a job follows', remoteBank, { unload: true }],
  ])('nor does one when it is passed down to a %s', async (_, bank, options) => {
    const parent = host.agent('script', { token });
    const target = bank();
    const task = await parent.send(script((run) => run.delegate('bank', target, 'hi', options)));
    expect(stateOf(task)).toBe('AUTH_REQUIRED');
    await parent.answer(task, { password: 's3cret-password' });
    await untilState(parent, task.id, 'INPUT_REQUIRED');
    expect(await dump(host)).not.toMatch(SECRETS);
  });

  test('nor when its webhook fails, and waits in a job for the next try', async () => {
    const { task } = await loggedIn(agent, '/failing');
    hooks.replies['/failing'] = 503;
    await agent.answer(task, 'yes');
    const [{ id }] = await until(async () => {
      const failed = await host.sql(
        'SELECT id FROM $schema.webhook_delivery WHERE last_error IS NOT NULL',
      );
      return failed.length > 0 && failed;
    });
    const stored = await dump(host);
    expect(stored).toContain(`"deliveryId":"${id}"`);
    expect(stored).not.toMatch(SECRETS);
  });

  test('no bearer token is stored or logged, and start-up does not warn', async () => {
    const bad = `${token}x`;
    await agent.send('hi', { skill: 'crash' });
    await agent.with({ token: bad }).rpc('ListTasks');
    const kept = (await dump(host)) + host.logs.join();
    expect(host.logs.join()).toContain('Broken.');
    for (const piece of token.split('.').slice(1)) expect(kept).not.toContain(piece);
    expect(host.logs.join()).not.toContain('encryptionKey');
  });
});

test('an embedded database needs no key, and start-up does not warn', async () => {
  const host = await start({ database: { embedded: 'memory://' }, encryptionKey: undefined });
  await host.close();
  expect(host.logs.join()).not.toContain('encryptionKey');
});

describeOnPostgres('across restarts', () => {
  test('secrets stored with no key and with an old key outlive a rotation', async () => {
    const plain = await start({ encryptionKey: 'none' });
    expect(plain.logs.join()).not.toContain('encryptionKey');
    const first = await loggedIn(plain.agent('bank', { token }), '/plain');
    expect(await dump(plain)).toMatch(SECRETS);
    await plain.close();

    const old = await start({ ...plain.options, encryptionKey: OLD_KEY });
    const second = await loggedIn(old.agent('bank', { token }), '/old');
    await old.close();

    const rotated = await start({ ...plain.options, encryptionKey: [NEW_KEY, `${OLD_KEY}\r\n`] });
    try {
      for (const [path, { task }] of Object.entries({ '/plain': first, '/old': second })) {
        const done = await rotated.agent('bank', { token }).answer(task, 'yes');
        expect(outputsOf(done)).toEqual([{ length: 's3cret-password'.length }]);
        expect((await finalDelivery(path)).headers.authorization).toBe('Bearer s3cret-credentials');
      }
    } finally {
      await rotated.close();
    }
  });
});

describe('a sealed secret', () => {
  const box = (encryptionKey) =>
    new SecretBox(new ContentCipher({ options: { encryptionKey } } as any));
  const secret = { text: 'a\0\ud800' };
  const open = (key, sealed, taskId = 'one') => box(key).open('credential', taskId, sealed);

  test('is under the first key, and names the option when that key is gone', async () => {
    const sealed = box([NEW_KEY, OLD_KEY]).seal('credential', 'one', secret);
    expect(await open(NEW_KEY, sealed)).toEqual(secret);
    await expect(open(OLD_KEY, sealed)).rejects.toThrow('"encryptionKey" does not list');
  });

  test('does not open once it is changed, or for another task', async () => {
    const sealed = box(NEW_KEY).seal('credential', 'one', secret);
    const changed = sealed.slice(0, 30) + (sealed[30] === 'A' ? 'B' : 'A') + sealed.slice(31);
    await expect(open(NEW_KEY, changed)).rejects.toThrow('was changed');
    await expect(open(NEW_KEY, sealed, 'other')).rejects.toThrow('copied from elsewhere');
  });
});
