import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { useRig } from '../support/rig.js';
import { script } from '../support/scripts.js';
import { tokenFor } from '../support/tokens.js';
import { until } from '../support/until.js';
import { idsOf, startReceiver, withWebhook } from './support/admin.js';

const rig = useRig({ push: { allowHosts: ['127.0.0.1'], retryForMs: 1 } });

test("a search finds a label's value, whole or in part, and not its key alone", async () => {
  const customer = randomUUID();
  const task = await rig.send((run) => run.label({ order: 'SO-4711', city: 'Köln', customer }));
  const found = async (search) => idsOf((await rig.admin.get(`tasks?search=${search}`)).items);
  for (const search of [
    'SO-4711',
    '4711',
    'köln',
    'order:so-4711',
    customer,
    customer.toUpperCase(),
  ]) {
    expect([search, await found(search)]).toEqual([search, [task.id]]);
  }
  expect(await found('order')).toEqual([]);
});

describe('failing webhooks', () => {
  let shop, bank, task;
  const list = async (query) => (await rig.admin.get(`deliveries?${query}`)).items;
  const resend = (body) => rig.admin.post('deliveries/retry', body);

  beforeAll(async () => {
    [shop, bank] = [await startReceiver(), await startReceiver()];
    shop.status = bank.status = 500;
    for (const [name, { url }] of [
      ['shop', shop],
      ['shop', shop],
      ['bank', bank],
    ]) {
      const caller = rig.agent('script', {
        token: await tokenFor(name, [], { tid: `${name}-co` }),
      });
      task = await caller.send(
        script(() => 'hi'),
        withWebhook({ url: `${url}?key=secret` }),
      );
    }
    await until(async () => (await list('state=dead')).length === 3);
  });
  afterAll(() => Promise.all([shop.close(), bank.close()]));

  test('say whose they are, and are found by that, by their receiver and by a short id', async () => {
    const { origin, host } = new URL(bank.url);
    const whose = { callerId: 'bank', tenant: 'bank-co', agent: 'script', skill: 'plain' };
    for (const query of [
      'caller=bank',
      'tenant=bank-co',
      `receiver=${origin}`,
      `receiver=${host}`,
      `taskId=${task.id.slice(-8)}`,
    ]) {
      expect(await list(query)).toMatchObject([whose]);
    }
    expect(await list('receiver=secret')).toEqual([]);
  });

  test.each([
    {},
    { dryRun: true },
    { state: 'delivered' },
    { caller: '' },
    { callr: 'shop' },
    { taskId: 'abc' },
    { receiver: 'a b' },
  ])('are not resent for %j', async (body) => expect((await resend(body)).status).toBe(400));

  test('are resent by a filter, the oldest first, each with its audit record', async () => {
    shop.status = 200;
    const ids = idsOf(await list('caller=shop')).reverse();
    const { body: planned } = await resend({ caller: 'shop', dryRun: true, limit: 1 });
    expect(planned).toEqual({ dryRun: true, count: 1, deliveryIds: [ids[0]], hasMore: true });
    const { body: done } = await resend({ caller: 'shop' });
    expect(done).toEqual({ dryRun: false, count: 2, deliveryIds: ids, hasMore: false });
    await until(async () => (await list('state=delivered')).length === 2);
    expect((await resend({ caller: 'shop' })).body.count).toBe(0);
    expect(await list('state=dead')).toMatchObject([{ callerId: 'bank' }]);
    expect((await rig.admin.get('audit?action=delivery.retry')).items).toHaveLength(2);
  });
});
