import { once } from 'node:events';
import { createServer } from 'node:http';
import { Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { A2AModule, A2ATasksService } from 'nest-a2a';
import { Database } from '../../../src/store/connection/database.js';
import { ENCRYPTION_KEY } from '../../support/encryption-key.js';
import { jwtAuth, tokenFor } from '../../support/tokens.js';
import { until } from '../../support/until.js';
import { Wire } from '../../support/wire.js';
import { BookingAgent, InvoicesAgent, world } from './agents.js';

@Module({
  imports: [
    A2AModule.forRoot({
      database: { embedded: 'memory://' },
      encryptionKey: ENCRYPTION_KEY,
      auth: jwtAuth,
      admin: { scope: 'a2a:admin' },
      approvals: true,
      push: { allowHosts: ['127.0.0.1'] },
    }),
  ],
  providers: [InvoicesAgent, BookingAgent],
})
class AppModule {}

const times = (count, make) => Promise.all(Array.from({ length: count }, (_, n) => make(n)));

/** An app in the middle of an incident. Its times are moved back, so that the charts have a past. */
export async function startScene() {
  const app = await NestFactory.create(AppModule, { logger: false });
  await app.listen(0, '127.0.0.1');
  const url = await app.getUrl();
  const receiver = createServer((_request, response) => response.writeHead(503).end());
  await once(receiver.listen(0, '127.0.0.1'), 'listening');
  const tasks = app.get(A2ATasksService);
  const token = await tokenFor('operator', ['a2a:admin']);
  const admin = async (path, body?) => {
    const headers = { Authorization: `Bearer ${token}`, 'Content-Type': 'application/json' };
    const init = { method: body ? 'POST' : 'GET', headers, body: JSON.stringify(body) };
    return (await fetch(`${url}/a2a-admin/${path}`, init)).json() as any;
  };
  const as = async (name, agent) =>
    new Wire(`${url}/a2a/${agent}`, { token: await tokenFor(name) });
  const [invoices, booking] = [await as('accounts', 'invoices'), await as('web-shop', 'booking')];

  const paying = await times(15, (n) => invoices.send(`R-${n + 101}`));
  const [, , ...approved] = paying;
  for (const { id } of approved) {
    const [approval] = (await admin(`approvals?taskId=${id}`)).items;
    await tasks.vote(approval.id, { approved: true, by: { id: 'manager-2' } });
  }
  await until(async () => (await admin('tasks?waitsFor=signal')).items.length === approved.length);
  const [waiting, ...diverging] = approved;
  world.bookingStep = 'book in ledger';
  for (const { id } of diverging)
    await tasks.signal(id, 'settled', { amount: 1, reference: 'B-1' });
  await until(async () => (await admin('stats')).blocked.count === diverging.length);

  await times(5, () => invoices.send('go', { skill: 'remind' }));
  const taskPushNotificationConfig = {
    url: `http://127.0.0.1:${(receiver.address() as any).port}`,
  };
  const [failed] = await times(64, (n) =>
    booking.send('go', n < 3 ? { configuration: { taskPushNotificationConfig } } : {}),
  );
  await booking.send('Book NA827 to Paris for €393?', { skill: 'book' });
  await booking.send('להעביר 5,000 ₪ מ-Acme אל Globex?', { skill: 'book' });
  await admin('agents/invoices/skills/refund/pause', {});
  await times(9, () => invoices.start('go', { skill: 'refund' }));
  await until(async () => (await admin('stats')).failingDeliveries >= 3);
  await moveBack(app.get(Database));

  const close = () => app.close().then(() => receiver.close());
  return { url, token, close, waiting, failed, blocked: diverging[0] };
}

async function moveBack(database) {
  const s = database.schema;
  await database.query(`SELECT setseed(0.5)`);
  await database.query(
    `UPDATE ${s}.task SET updated_at = date_trunc('ms', now() - interval '1 minute' * CASE skill
       WHEN 'charge' THEN 4 + 25 * (random() + random() + random())
       WHEN 'pay' THEN 35 + 140 * random() * random() ELSE 200 + 60 * random() END)
     WHERE failure IS NOT NULL`,
  );
  await database.query(`UPDATE ${s}.paused_skill SET paused_at = now() - interval '12 minutes'`);
  await database.query(
    `UPDATE ${s}.event e SET at = now() - interval '1 hour' * gaps.before FROM (
       SELECT task_id, seq, sum(gap) OVER (PARTITION BY task_id ORDER BY seq DESC) - gap + 2 AS before FROM (
         SELECT task_id, e.seq, CASE WHEN kind = 'claimed' THEN 52 WHEN kind = 'step' THEN 0.02 ELSE 0 END AS gap
         FROM ${s}.event e JOIN ${s}.task t ON t.id = task_id WHERE t.skill = 'pay'
       ) events
     ) gaps WHERE e.task_id = gaps.task_id AND e.seq = gaps.seq`,
  );
}
