import { randomBytes } from 'node:crypto';
import { expect, test } from '@jest/globals';
import { Test } from '@nestjs/testing';
import { Logger, PARAMS_PROVIDER_TOKEN } from 'nestjs-pino';
import pg from 'pg';
import { compileExamples } from './compile.js';
import { databaseUrl, describeOnPostgres } from '../support/database.js';
import { ENCRYPTION_KEY } from '../support/encryption-key.js';
import { outputsOf, Wire } from '../support/wire.js';

describeOnPostgres('the guide to async context', () => {
  test("gives a service the tenant, and puts the task's id in its log line", async () => {
    const url = Object.assign(new URL(databaseUrl), {
      pathname: `guide_${randomBytes(6).toString('hex')}`,
    });
    const sql = new pg.Client(databaseUrl);
    await sql.connect();
    await sql.query(`CREATE DATABASE ${url.pathname.slice(1)}`).finally(() => sql.end());
    const ACME_KEY = 'the key of the tenant acme, in this test';
    Object.assign(process.env, { DATABASE_URL: url.href, ENCRYPTION_KEY, ACME_KEY });

    const compiled = compileExamples('context-guide', ['docs/guides/context.md']);
    const { OrdersModule } = await import(compiled('orders.module.js'));
    const lines = [];
    const module = await Test.createTestingModule({ imports: [OrdersModule] })
      .overrideProvider(PARAMS_PROVIDER_TOKEN)
      .useValue({ pinoHttp: { stream: { write: (line) => lines.push(JSON.parse(line)) } } })
      .compile();
    const app = module.createNestApplication();
    app.useLogger(app.get(Logger));
    await app.listen(0, '127.0.0.1');
    try {
      const headers = { 'X-API-Key': ACME_KEY };
      const task = await new Wire(`${await app.getUrl()}/a2a/orders`, { headers }).send('Count.');
      expect(outputsOf(task)).toEqual(['Open orders of acme: none.']);
      const line = lines.find(({ msg }) => msg === 'Counting the open orders.');
      expect(line).toMatchObject({ taskId: task.id, tenant: 'acme' });
      expect(line.req).toBeUndefined();
    } finally {
      await app.close();
    }
  });
});
