import { execFile, spawn } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, jest, test } from '@jest/globals';
import { Test } from '@nestjs/testing';
import { drizzle } from 'drizzle-orm/node-postgres';
import { Kysely, PostgresDialect } from 'kysely';
import { AgentTester } from 'nest-a2a/testing';
import pg from 'pg';
import { Database } from '../../src/store/connection/database.js';
import { connect } from '../mcp/support/clients.js';
import { startApp } from '../support/app.js';
import { built } from '../support/build.js';
import { databaseUrl, describeOnPostgres, freshStore } from '../support/database.js';
import { freePort } from '../support/postgres.js';
import { generatePrisma } from '../support/prisma.js';
import { until } from '../support/until.js';
import { compileExamples } from './compile.js';
import { filesOfNestNew } from './nest-new.js';

const run = promisify(execFile);
const guides = readdirSync('docs/guides').map((name) => `docs/guides/${name}`);
const MODEL_GUIDE = 'docs/guides/ai-sdk.md';
// The README has the model guide's example, and the other two guides have suites of their own.
const ELSEWHERE = [MODEL_GUIDE, 'docs/guides/context.md', 'docs/guides/deploys.md'];
const pages = ['README.md', ...guides.filter((page) => !ELSEWHERE.includes(page))];
const [, models] = /^```prisma\n(.*?)^```/ms.exec(
  readFileSync('docs/guides/transactions.md', 'utf8'),
);
await generatePrisma(built('.'), models);
const compiled = compileExamples('docs', pages, await filesOfNestNew());

// The README's server makes its database while the other tests run, so its own test comes last.
let server, env;
beforeAll(async () => {
  env = { ...process.env, PORT: String(await freePort()) };
  const main = compiled('main.js');
  server = spawn(process.execPath, ['--liftoff-only', main], {
    cwd: dirname(main),
    env,
    stdio: 'ignore',
  });
});
afterAll(() => void server.kill('SIGKILL'));

test.each(guides)('%s opens with an example that is compiled', (page) => {
  expect(/^```.*\n.*/m.exec(readFileSync(page, 'utf8'))[0]).toMatch(/^```ts\n\/\/ \S+\.ts$/);
});

test("the README's model agent is the guide's, which the model tests run", () => {
  const [agent] = /^```ts\n.*?^```/ms.exec(readFileSync(MODEL_GUIDE, 'utf8'));
  expect(readFileSync('README.md', 'utf8')).toContain(agent);
});

test("the MCP guide's tool asks in a form, and then submits", async () => {
  const { ExpensesModule } = await import(compiled('expenses.module.js'));
  const host = await startApp({ imports: [ExpensesModule] });
  const onForm = () => ({ action: 'accept', content: { approved: true } });
  const { call, client } = await connect(`${host.url}/mcp`, '', { modern: true, onForm });
  const result = await call('expenses_submit', { purpose: 'Train to Oslo', amount: 80 });
  await Promise.all([client.close(), host.close()]);
  expect(result.structuredContent).toEqual({ submitted: true, amount: 80 });
});

// The guides' own tests.
for (const name of readdirSync(compiled('.'))) {
  if (name.endsWith('.spec.js')) await import(compiled(name));
}

describe('the example that opens the guide to', () => {
  let tester, PrismaService, Payable, Bank, Exchange;
  beforeAll(async () => {
    const files = [
      'weather.agent',
      'booking.agent',
      'expenses.agent',
      'team.agents',
      'payables.agent',
      'prisma-payables.agent',
      'reports.agent',
      'payout.agent',
      'rates.agent',
      'meter.agent',
    ];
    const examples = Object.assign(
      {},
      ...(await Promise.all(files.map((name) => import(compiled(`${name}.js`))))),
    );
    ({ PrismaService, Payable, Bank, Exchange } = examples);
    const providers: any[] = Object.values(examples).filter((one) => one !== Payable);
    const { database, schema } = freshStore();
    if (databaseUrl) process.env.DATABASE_URL = databaseUrl;
    tester = await AgentTester.start(
      (a2a) => Test.createTestingModule({ imports: [a2a], providers }).compile(),
      { database: { ...database, entities: [Payable], synchronize: true }, schema },
    );
  });
  afterAll(() => tester?.close());

  test('agents streams a forecast', async () => {
    expect((await tester.send('Oslo', { agent: 'weather' })).text).toBe(
      'Monday in Oslo: sunny.\nTuesday in Oslo: sunny.\n',
    );
  });

  test('the rules pays the amount that was shown, though another is owed by then', async () => {
    const bank = tester.module.get(Bank);
    const asked = await tester.send('C-1', { agent: 'payout' });
    bank.owed = 9000;
    expect((await tester.answer(asked, 'yes')).text).toBe('Paid 100 EUR.');
    expect([...bank.transfers.values()]).toEqual([100]);
  });

  test('steps tries again after its back-off, and gets a Map back', async () => {
    jest.spyOn(tester.module.get(Exchange), 'rates').mockRejectedValueOnce(new Error('Down.'));
    const { finishReason, handle } = await tester.send('NOK', { agent: 'rates' });
    expect(finishReason).toBe('waiting');
    await tester.advance(60_000);
    expect((await tester.wait(handle.taskId)).text).toBe('1 EUR is 11.5 NOK.');
  });

  test('waits has a loop that adds up signals', async () => {
    const { handle } = await tester.send('Watch.', { agent: 'meter' });
    for (const units of [40, 40, 40]) await tester.tasks.signal(handle.taskId, 'used', units);
    expect((await tester.wait(handle.taskId)).text).toBe('Used 120 units.');
  });

  test('questions pays the fare that it asked about', async () => {
    const asked = await tester.send('Oslo', { agent: 'booking' });
    expect((await tester.answer(asked, 'yes')).text).toMatch(
      `Paid ${asked.suspendPayload.fare} EUR`,
    );
  });

  test('approvals refunds once a manager and, after three days, the CFO agree', async () => {
    const asked = await tester.send('a taxi', { agent: 'expenses' });
    await tester.vote(asked, { approved: true, by: { id: 'maria', scopes: ['expenses:approve'] } });
    await tester.advance(3 * 24 * 3600_000);
    const { text } = await tester.vote(asked, { approved: true, by: { id: 'cfo' } });
    expect(text).toBe('Refunded, as maria and cfo agreed.');
  });

  test('subagents fans out', async () => {
    expect((await tester.send('Oslo, Paris')).text).toBe('Oslo: 160 EUR\nParis: 200 EUR');
  });

  test('transactions takes a disputed invoice off the books', async () => {
    const { handle } = await tester.send('R-1', { agent: 'payables' });
    const count = async () =>
      (await tester.module.get(Database).app()).manager.countBy(Payable, { invoice: 'R-1' });
    expect(await count()).toBe(1);
    await tester.tasks.signal(handle.taskId, 'checked', 'disputed');
    await tester.advance(0);
    expect(await count()).toBe(0);
    expect((await tester.wait(handle.taskId)).finishReason).toBe('rejected');
  });

  describeOnPostgres('transactions, on a server,', () => {
    test('books with Prisma', async () => {
      const prisma = tester.module.get(PrismaService);
      // TypeORM makes the table when it is first used.
      await tester.transaction(() => {});
      const { text } = await tester.send('R-2', { agent: 'prisma-payables' });
      const booked = await prisma.payable.findMany({ where: { invoice: 'R-2' } });
      await prisma.payable.deleteMany({ where: { invoice: 'R-2' } });
      await prisma.$disconnect();
      expect([text]).toEqual(booked.map(({ id }) => `Booked R-2 as ${id}.`));
    });

    test("starts tasks in Drizzle's and Kysely's own transactions", async () => {
      const { viaDrizzle, viaKysely } = await import(compiled('adapters.js'));
      const pool = new pg.Pool({ connectionString: databaseUrl });
      const kysely = new Kysely({ dialect: new PostgresDialect({ pool }) });
      for (const via of [viaDrizzle(drizzle(pool)), viaKysely(kysely)]) {
        const { id } = await via.transaction((transaction) =>
          tester.tasks.start({ agent: 'weather', text: 'Oslo', transaction, via }),
        );
        expect((await tester.wait(id)).text).toMatch('Monday in Oslo');
      }
      await pool.end();
    });
  });

  test('sharing holds the fourth report of an hour back', async () => {
    const results = [];
    for (const topic of ['a', 'b', 'c', 'd'])
      results.push(await tester.send(topic, { agent: 'reports' }));
    expect(results.map(({ finishReason }) => finishReason)).toEqual([
      'stop',
      'stop',
      'stop',
      'waiting',
    ]);
    await tester.advance(3601_000);
    expect((await tester.wait(results[3].handle.taskId)).text).toBe('A report on d.');
  });
});

test("the README's server and client book a flight, beside the route that `nest new` made", async () => {
  const readme = readFileSync('README.md', 'utf8');
  expect(readme.match(/^```ts\n(?!\/\/ \S+\.ts\n)/gm)).toBeNull();
  const url = `http://127.0.0.1:${env.PORT}`;
  await until(() => fetch(`${url}/.well-known/agent-card.json`).catch(() => false), 90_000);
  expect(await (await fetch(url)).text()).toBe('Hello World!');
  const client = await run(process.execPath, [compiled('client.js')], { env });
  expect(client.stdout).toMatch(/^Fly to Paris for (\d+) EUR\?\nBooked Paris for \1 EUR\.\n$/);

  const chat = run(process.execPath, [built('src/cli/main.ts'), 'chat', url]);
  chat.child.stdin.end('Paris\nyes\n');
  expect((await chat).stdout).toMatch(/Booked Paris for \d+ EUR/);
});
