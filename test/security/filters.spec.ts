import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { Test } from '@nestjs/testing';
import { AgentTester } from 'nest-a2a/testing';
import { script, ScriptAgent, startScripts } from '../support/scripts.js';
import { freshStore } from '../support/database.js';
import { tokenFor } from '../support/tokens.js';
import { questionOf, stateOf } from '../support/wire.js';

const asks = script((run) => run.suspend('why', { prompt: 'Why?' }));
const needsVote = script((run) => run.approval('ok', { prompt: 'Pay?', approvers: { ids: [7] } }));
const idsOf = (tasks) => tasks.map(({ id }) => id);
const refusal = (problem) => ({ statusCode: 400, message: expect.stringContaining(problem) });

let app, tasks, acme, globex, voted;
beforeAll(async () => {
  app = await startScripts({ options: { approvals: true } });
  ({ tasks } = app);
  const sendAs = async (tid, text) =>
    app.caller.with({ token: await tokenFor('ann', [], { tid }) }).send(text);
  const delegates = script((run) => run.delegate('d', ScriptAgent, asks));
  [acme, globex] = [await sendAs('acme', asks), await sendAs('globex', delegates)];
  voted = await app.caller.send(needsVote);
});
afterAll(() => app.close());

async function expectNoChange() {
  const { items } = await tasks.list({ root: true });
  expect(items.map(({ id, state }) => [id, state])).toEqual(
    [voted, globex, acme].map(({ id, status }) => [id, status.state]),
  );
}

describe('tasks.list', () => {
  class Query {
    get tenant() {
      return undefined;
    }
  }

  test.each<[any, string]>([
    [{ tenant: undefined }, 'tenant is undefined'],
    [new Query(), 'tenant is undefined'],
    [{ tenant: [] }, 'tenant must be text'],
    [{ caller: undefined, tenant: 'acme' }, 'caller is undefined'],
    [{ caller: null }, 'caller is null'],
    [{ caller: { id: undefined } }, 'caller must be text'],
    [{ caller: { id: 'ann', claims: undefined } }, 'caller.claims must be an object'],
    [{ caller: '' }, 'caller must be text'],
    [{ labels: { customer: undefined } }, '"customer" must be'],
    [{ labels: {} }, 'labels must have at least one'],
    [{ tenantId: undefined }, 'tenantId is not an option of tasks.list()'],
    [17, 'must be an object'],
    [null, 'must be an object'],
  ])('refuses what would match every tenant (%#)', (filter, problem) =>
    expect(tasks.list(filter)).rejects.toMatchObject(refusal(problem)),
  );

  test.each(['2026-02-31', '2026-04-31T09:00:00Z'])(
    'refuses the day that does not exist in %s',
    (before) =>
      expect(tasks.list({ before })).rejects.toMatchObject(refusal('before must be a Date')),
  );

  test('takes undefined for a filter that names nobody', async () => {
    const names = ['agent', 'skill', 'state', 'labels', 'parent', 'root', 'cursor', 'limit'];
    const unset = Object.fromEntries(names.map((name) => [name, undefined]));
    expect(idsOf((await tasks.list({ ...unset, tenant: 'acme' })).items)).toEqual([acme.id]);
  });

  test("gives a whole caller's tasks with their children, and not a namesake's", async () => {
    const [child] = (await tasks.list({ parent: globex.id })).items;
    const { items } = await tasks.list({ caller: child.caller });
    expect(new Set(idsOf(items))).toEqual(new Set([globex.id, child.id]));
    expect((await tasks.list({ caller: { id: 'ann' } })).items).toHaveLength(3);
  });

  test('takes a caller with a tenant and no issuer for that id in that tenant', async () => {
    const caller = { id: 'ann', claims: { tid: 'acme' } };
    expect(idsOf((await tasks.list({ caller })).items)).toEqual([acme.id]);
    expect((await tasks.list({ caller, tenant: 'globex' })).items).toEqual([]);
  });
});

describe('over HTTP', () => {
  test.each([
    'tasks?tenant=',
    'tasks?tenant',
    'tasks?tenant=%20',
    'tasks?tenant=acme&tenant=',
    'tasks?caller=',
    'tasks?label=',
    'tasks?parent=',
    'tasks?contextId=',
    'tasks?tenat=',
    'audit?actor=',
    'audit?taskId=',
    'deliveries?taskId=',
    'approvals?taskId=',
  ])('GET %s is a 400', async (path) => {
    const { status, body } = await app.admin.request('GET', path);
    expect([status, String(body.message)]).toEqual([
      400,
      expect.stringContaining(/\?(\w+)/.exec(path)[1]),
    ]);
  });

  test.each(['cancel', 'purge'])(
    'a bulk %s refuses a filter that is not filled in',
    async (act) => {
      const blanks = ['', ' ', null, [], ['']];
      const filters = ['tenant', 'caller', 'label', 'parent', 'contextId', 'state', 'tenantId'];
      for (const name of filters) {
        for (const blank of blanks) {
          const { status } = await app.admin.post(`tasks/${act}`, {
            agent: 'script',
            [name]: blank,
          });
          expect([name, blank, status]).toEqual([name, blank, 400]);
        }
      }
      expect((await app.admin.post(`tasks/${act}?tenant=`, { agent: 'script' })).status).toBe(400);
      await expectNoChange();
    },
  );
});

describe('the other methods of A2ATasksService', () => {
  const text = asks;
  const yes = { approved: true, by: { id: '7' } };
  const vote = (options) => tasks.vote(questionOf(voted).approvalId, options);
  const stream = (options) => tasks.stream(options)[Symbol.asyncIterator]().next();

  test.each<[string, () => Promise<unknown>]>([
    ['caller is undefined', () => tasks.start({ text, caller: undefined })],
    ['caller is null', () => tasks.send({ text, caller: null })],
    ['caller is undefined', () => stream({ text, caller: undefined })],
    ['tenant is not an option of tasks.start()', () => tasks.start({ text, tenant: 'acme' })],
    ['skillId is not an option of tasks.send()', () => tasks.send({ text, skillId: 'a' })],
    ['taskId is not an option of tasks.stream()', () => stream({ text, taskId: acme.id })],
    ['caller.tenant is not', () => tasks.start({ text, caller: { id: 'ann', tenant: 'acme' } })],
    ['caller must be an object', () => tasks.start({ text, caller: 'ann' })],
    ['by is undefined', () => tasks.answer(acme.id, { text, by: undefined })],
    ['caller is not an option', () => tasks.answer(acme.id, { text, caller: { id: 'bo' } })],
    ['transaction is not an option', () => tasks.answer(acme.id, { text, transaction: {} })],
    ['skill is undefined', () => tasks.retry({ agent: 'script', skill: undefined })],
    ['before is undefined', () => tasks.retry({ agent: 'script' }, { before: undefined })],
    ['timeoutMs is not an option', () => tasks.wait(acme.id, { timeoutMs: 5 })],
    ['eventId is not an option', () => tasks.signal(acme.id, 'paid', 1, { eventId: 'e' })],
    ['must be an object', () => tasks.signal(acme.id, 'paid', 1, 'e')],
    ['amount is not an option of tasks.vote()', () => vote({ ...yes, amount: 40 })],
    ['override is not an option', () => vote({ ...yes, override: true })],
    ['by.iss is not', () => vote({ ...yes, by: { id: '7', iss: 'elsewhere' } })],
    ['by is required', () => vote({ approved: true })],
  ])('%#: %s', async (problem, call) => {
    await expect(call()).rejects.toMatchObject(refusal(problem));
    await expectNoChange();
  });
});

test('the tester refuses the same, and does not answer as an operator by mistake', async () => {
  const tester: any = await AgentTester.start(
    (a2a) => Test.createTestingModule({ imports: [a2a], providers: [ScriptAgent] }).compile(),
    freshStore(),
  );
  try {
    const caller = { id: 'ann' };
    const paused = await tester.send(asks, { caller });
    const refuses = (call, problem) => expect(call).rejects.toThrow(problem);
    await refuses(tester.send(asks, { as: caller }), 'as is not an option of tester.send()');
    await refuses(tester.send(asks, { data: 1 }), 'data is not an option');
    await refuses(tester.send(asks, { caller: undefined }), 'caller is undefined');
    await refuses(tester.answer(paused, 'a', { as: caller }), 'as is not an option');
    await refuses(tester.answer(paused, 'a', { caller: undefined }), 'caller is undefined');
    await refuses(tester.answer(paused, 'a', { caller, by: caller }), 'not both');
    await refuses(tester.answer(paused, 'a', { caller: { ...caller, tid: 1 } }), 'caller.tid');
    const vote = { approved: true, by: { id: '7' }, amount: 40 };
    await refuses(tester.vote(await tester.send(needsVote), vote), 'amount is not an option');
    expect(stateOf((await tester.answer(paused, 'a')).task)).toBe('COMPLETED');
  } finally {
    await tester.close();
  }
});
