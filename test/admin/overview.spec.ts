import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { A2AModule } from 'nest-a2a';
import { listen } from '../client/support/helpers.js';
import { CARD } from '../client/support/mock-agent.js';
import { freePort } from '../support/postgres.js';
import { makeKey } from '../support/signing.js';
import { until } from '../support/until.js';
import { idsOf, startDesk, startReceiver, withWebhook } from './support/admin.js';

const [key, otherKey] = [makeKey('ES256', 'current'), makeKey('ES256', 'current')];
let signed, unsigned, desk, admin, ann, receiver;

beforeAll(async () => {
  const { alg, kid, privateKey } = key;
  signed = await startDesk({
    options: {
      publicUrl: 'http://127.0.0.1',
      signing: { keys: [{ alg, kid, privateKey }] },
      runs: { concurrency: 0 },
    },
  });
  unsigned = await listen((_, response) => response.end(JSON.stringify(CARD)));
  const remote = (name, url, { publicPem }) =>
    A2AModule.forRemote({
      name,
      url,
      retries: 0,
      headers: { Authorization: 'Bearer SECRET-remote' },
      verifySignature: { algorithms: ['ES256'], keyProvider: () => publicPem },
    });
  ({ admin, ann } = desk = await startDesk({
    options: { push: { allowHosts: ['127.0.0.1'], retryForMs: 3600_000 } },
    imports: [
      remote('genuine', signed.url, key),
      A2AModule.forRemote({ name: 'unchecked', url: signed.url }),
      remote('forged', signed.url, otherKey),
      remote('stripped', unsigned.url, key),
      remote('away', `http://127.0.0.1:${await freePort()}/?key=SECRET-query`, key),
    ],
  }));
  receiver = await startReceiver();
});
afterAll(() => Promise.all([desk.close(), signed.close(), unsigned.close(), receiver.close()]));

test('agents come with their skills, their cards and whether those are signed', async () => {
  const [booking, refunds] = (await admin.get('agents')).items;
  expect(booking).toMatchObject({ id: 'booking', signing: { signed: false, keyIds: [] } });
  expect(idsOf(refunds.skills)).toEqual(['refund']);
  expect(refunds.card.supportedInterfaces[0].url).toBe(`${desk.url}/a2a/refunds`);

  const { text, body } = await signed.admin.request('GET', 'agents');
  expect(body.items[0].signing).toEqual({ signed: true, keyIds: ['current'] });
  expect(body.items[0].card.signatures.length).toBeGreaterThan(0);
  expect(text).not.toContain(key.pair.privateKey.export({ format: 'jwk' }).d);
});

test('remote agents say whether their cards verify, and if not why', async () => {
  const { text, body } = await admin.request('GET', 'remotes');
  expect(Object.fromEntries(body.items.map((item) => [item.name, item]))).toMatchObject({
    unchecked: { usable: true, verified: false, signed: true },
    genuine: { usable: true, verified: true, signed: true, card: { name: 'Booking' } },
    forged: { usable: false, verified: false, error: expect.stringMatching(/signature/i) },
    stripped: { usable: false, verified: false, error: expect.stringMatching(/no signature/) },
    away: { verified: false, error: expect.stringContaining('127.0.0.1') },
  });
  expect(text).not.toContain('SECRET');
});

describe('stats', () => {
  test('count tasks by state, and name the question that has waited longest', async () => {
    expect((await admin.get('stats')).oldestQuestion).toBeNull();
    const oldest = await ann.send('go', { skill: 'login' });
    for (const skill of ['book', 'book', 'echo', 'pay']) await ann.send('go', { skill });
    const { tasks, agents, oldestQuestion } = await admin.get('stats');
    expect(tasks).toMatchObject({
      TASK_STATE_AUTH_REQUIRED: 1,
      TASK_STATE_INPUT_REQUIRED: 2,
      TASK_STATE_COMPLETED: 1,
      TASK_STATE_FAILED: 1,
      TASK_STATE_WORKING: 0,
    });
    expect(agents).toContainEqual({ agent: 'booking', state: 'TASK_STATE_FAILED', count: 1 });
    expect(oldestQuestion.id).toBe(oldest.id);
  });

  test('show the runs that no replica has taken', async () => {
    await Promise.all([signed.ann.start('a'), signed.ann.start('b')]);
    expect((await signed.admin.get('stats')).backlog).toMatchObject({
      count: 2,
      skills: [{ agent: 'booking', skill: 'echo', count: 2 }],
    });
  });
});

describe('a webhook delivery', () => {
  const deliveryOf = ({ id }, test) =>
    until(async () => (await admin.get(`deliveries?taskId=${id}`)).items.find(test));
  const failing = async () => {
    receiver.status = 500;
    const task = await ann.send('hi', withWebhook({ url: receiver.url }));
    return deliveryOf(task, ({ attempts }) => attempts > 0);
  };
  const untilState = ({ taskId }, wanted) =>
    deliveryOf({ id: taskId }, ({ state }) => state === wanted);

  test('that is dead shows its last error, and is delivered on a retry', async () => {
    const delivery = await failing();
    expect(idsOf((await admin.get('deliveries?state=failing')).items)).toEqual([delivery.id]);
    expect((await admin.get('stats')).failingDeliveries).toBe(1);
    await desk.sql("UPDATE $schema.webhook_delivery SET queued_at = now() - interval '2 hours'");
    expect(await untilState(delivery, 'dead')).toMatchObject({ lastError: 'HTTP 500' });
    expect(idsOf((await admin.get('deliveries?state=Dead')).items)).toEqual([delivery.id]);
    expect((await admin.get('stats')).deliveries).toEqual({ pending: 0, dead: 1 });

    // The first try of the new series fails too, and must not be its last.
    const { body } = await admin.post(`deliveries/${delivery.id}/retry`);
    await deliveryOf({ id: delivery.taskId }, ({ attempts }) => attempts > body.attempts);
    receiver.status = 200;
    await untilState(delivery, 'delivered');
    expect((await admin.get('deliveries?state=failing')).items).toEqual([]);
    expect((await admin.get(`audit?taskId=${delivery.taskId}`)).items).toMatchObject([
      { action: 'delivery.retry', details: { deliveryId: delivery.id, was: 'dead' } },
    ]);
  });

  test('that is backing off is tried at once on a retry', async () => {
    const delivery = await failing();
    const postpone = `UPDATE $schema.job SET start_after = now() + interval '1 hour'
      WHERE name = 'webhooks' AND state = 'retry' RETURNING id`;
    await until(async () => (await desk.sql(postpone)).length > 0);
    receiver.status = 200;
    await admin.post(`deliveries/${delivery.id}/retry`);
    expect(await untilState(delivery, 'delivered')).toMatchObject({ id: delivery.id });
  });

  test('that arrived is sent again under the same id', async () => {
    const task = await ann.send('hi', withWebhook({ url: receiver.url }));
    const { id } = await untilState({ taskId: task.id }, 'delivered');
    await admin.post(`deliveries/${id}/retry`);
    await deliveryOf(task, ({ attempts }) => attempts === 2);
    expect(receiver.requests.filter((got) => got['x-a2a-delivery-id'] === id)).toHaveLength(2);
  });

  test('is listed once over the pages, the latest first', async () => {
    const ids = idsOf(await admin.all('deliveries?limit=1'));
    expect(ids).toHaveLength(3);
    expect(ids).toEqual([...new Set<string>(ids)].toSorted().toReversed());
  });

  test('that is resent is followed by the later ones, so its receiver ends on the latest', async () => {
    receiver.status = 500;
    const task = await ann.send('Oslo', { skill: 'book', ...withWebhook({ url: receiver.url }) });
    const paused = await deliveryOf(task, ({ attempts }) => attempts > 0);
    const age = `UPDATE $schema.webhook_delivery SET queued_at = now() - interval '2 hours' WHERE id = $1`;
    await desk.sql(age, [paused.id]);
    await untilState(paused, 'dead');
    receiver.status = 200;
    await admin.post(`tasks/${task.id}/cancel`);
    const ended = await untilState(paused, 'delivered');

    receiver.requests.length = 0;
    expect((await admin.post(`deliveries/${paused.id}/retry`)).body.id).toBe(paused.id);
    await deliveryOf(task, ({ id, attempts }) => id === ended.id && attempts === 2);
    expect(receiver.requests.map((got) => got['x-a2a-delivery-id'])).toEqual([paused.id, ended.id]);
    const { items } = await admin.get(`deliveries?taskId=${task.id}`);
    expect(items.map(({ state }) => state)).toEqual(['delivered', 'delivered']);
  });

  test('that does not exist is not found', async () => {
    expect((await admin.post(`deliveries/${randomUUID()}/retry`)).status).toBe(404);
    expect((await admin.request('GET', 'deliveries?taskId=7')).status).toBe(400);
  });
});

test("no reply holds a credential, a webhook's secrets or a token's claims", async () => {
  const caller = await desk.caller('kim', 'booking', { session: 'SECRET-claim' });
  const task = await caller.send('go', {
    skill: 'login',
    ...withWebhook({
      url: `${new URL('/SECRET-path?key=SECRET-query', receiver.url)}`,
      token: 'SECRET-token',
      authentication: { scheme: 'Bearer', credentials: 'SECRET-bearer' },
    }),
  });
  const path = `tasks/${task.id}`;
  const replies = [
    await admin.post(`${path}/answer`, { data: { apiKey: ['SECRET-wrong'] } }),
    await admin.post(`${path}/answer`, { data: { apiKey: 'SECRET-key' } }),
  ];
  await admin.untilState(task, 'COMPLETED');
  const [delivery] = (await admin.get(`deliveries?taskId=${task.id}`)).items;
  replies.push(await admin.post(`deliveries/${delivery.id}/retry`));
  for (const route of ['tasks', path, `${path}/events`, 'deliveries', 'audit', 'stats']) {
    replies.push(await admin.request('GET', route));
  }
  expect(replies[0].body.refused).toEqual({
    subject: 'answer',
    problems: expect.stringContaining('apiKey'),
  });
  expect(replies.map(({ status }) => status)).toEqual([400, ...Array(8).fill(200)]);
  expect(replies.map(({ text }) => text).join() + desk.logs.join()).not.toContain('SECRET');
});
