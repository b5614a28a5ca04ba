import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, jest, test } from '@jest/globals';
import { FastifyAdapter } from '@nestjs/platform-fastify';
import { A2AAgent, Run, Skill } from 'nest-a2a';
import { RemoteAgent } from 'nest-a2a/client';
import { Database } from '../../src/store/connection/database.js';
import { ApprovalVotes } from '../../src/tasks/approval-votes.js';
import { Admin } from '../admin/support/admin.js';
import { script, ScriptAgent, startScripts } from '../support/scripts.js';
import { BINDINGS, GRPC } from '../support/bindings.js';
import { describeOnPostgres } from '../support/database.js';
import { jwtAuth, tokenFor } from '../support/tokens.js';
import { until } from '../support/until.js';
import { message, outputsOf, questionOf, stateOf, statusText } from '../support/wire.js';

@A2AAgent({ id: 'gate', name: 'Gate', description: 'Runs once it is approved.' })
class GateAgent {
  @Skill({ description: 'Opens.', requireApproval: { approvers: { ids: ['maria'] } } })
  open(@Run() run) {
    return `opened ${run.text}`;
  }
}

const YES = { approved: true };
const NO = { approved: false };
const MANAGERS = { scopes: ['approve'] };
const auth = { jwt: { ...jwtAuth.jwt, issuerAliases: { 'old.test': jwtAuth.jwt.issuer } } };
let app, maria, joe;

const person = async (id, scopes = ['approve'], claims = {}, { url } = app) =>
  new Admin(`${url}/a2a-approvals`, await tokenFor(id, scopes, claims));
const ask = (run, options = {}, name = 'sign-off') =>
  run.approval(name, { prompt: 'Pay?', payload: { amount: 5 }, approvers: MANAGERS, ...options });
const idOf = (task) => questionOf(task).approvalId;
const listed = async (who, id) => (await who.all('?limit=2')).some((item) => item.id === id);
const resultOf = async (task) => outputsOf(await app.reaches(task, 'COMPLETED'))[0];
async function open(options = {}) {
  const task = await app.send((run) => ask(run, options));
  return { task, id: idOf(task) };
}

beforeAll(async () => {
  app = await startScripts({
    options: { approvals: true, auth, grpc: GRPC },
    providers: [GateAgent],
  });
  [maria, joe] = [await person('maria'), await person('joe')];
});
afterAll(() => app.close());

describe('voting', () => {
  test('a manager sees the request and no more, and her yes reaches the skill and the audit', async () => {
    const { task, id } = await open();
    expect(stateOf(task)).toBe('AUTH_REQUIRED');
    expect(statusText(task)).toBe('Waiting for approval: Pay?');
    const card: any = await (
      await fetch(`${app.url}/a2a/script/.well-known/agent-card.json`)
    ).json();
    expect(card.capabilities.extensions.map(({ uri }) => uri)).toContain(
      task.status.message.extensions[0],
    );
    expect((await maria.get('')).items[0]).toEqual({
      id,
      taskId: task.id,
      prompt: 'Pay?',
      payload: { amount: 5 },
      requester: 'caller',
      createdAt: expect.any(String),
      count: 1,
      state: 'open',
      votes: [],
    });

    const reason = 'Fine \0 by me';
    expect((await maria.post(id, { ...YES, reason })).body).toMatchObject({
      state: 'approved',
      myVote: YES,
    });
    expect(await resultOf(task)).toMatchObject({
      ...YES,
      votes: [{ ...YES, reason, by: { id: 'maria', scopes: ['approve'] }, at: expect.any(String) }],
    });
    expect((await app.admin.get(`audit?taskId=${task.id}`)).items).toMatchObject([
      { actor: 'maria', action: 'approval.vote', details: { approvalId: id, ...YES, reason } },
    ]);
    expect(await listed(maria, id)).toBe(false);
    const decided = (await app.events(task)).find(({ kind }) => kind === 'resolved');
    expect(decided.value).toEqual({ ...YES, by: ['maria'] });
  });

  test('one person is one vote, whatever the clicks, spellings and replicas', async () => {
    const replica = await startScripts({ options: app.options, providers: [GateAgent] });
    const { task, id } = await open({ count: 2 });
    const twins = await Promise.all([
      maria,
      person(' MARIA '),
      person('ｍａｒｉａ', ['approve'], {}, replica),
      person('maria', ['approve'], { iss: 'old.test' }, replica),
    ]);
    const replies = await Promise.all([...twins, ...twins].map((who) => who.post(id, YES)));
    await replica.close();
    expect(new Set(replies.map(({ status }) => status))).toEqual(new Set([200]));
    expect(await app.tasks.vote(id, { ...YES, by: { id: 'Maria', ...MANAGERS } })).toMatchObject({
      state: 'open',
      votes: [YES],
    });
    expect((await maria.post(id, NO)).body).toMatchObject({
      statusCode: 409,
      message: expect.stringContaining('already approved'),
    });
    await joe.post(id, YES);
    expect((await resultOf(task)).votes).toHaveLength(2);
    expect((await app.admin.get(`audit?taskId=${task.id}`)).items).toHaveLength(2);
    expect((await joe.post(id, YES)).status).toBe(200);
  });

  test.each([
    ['its own', (run) => ask(run)],
    ["a child's", (run) => run.delegate('d', GateAgent, 'door')],
  ])('tasks.wait passes over %s approval once that is decided', async (_name, skill) => {
    const task = await app.send(skill);
    expect(idOf(await app.tasks.wait(task.id))).toBe(idOf(task));
    // While its skill is paused, the task cannot take the decision.
    await app.unloaded(task);
    await app.tasks.pause('script', 'plain');
    try {
      const by = { id: 'maria', claims: { iss: jwtAuth.jwt.issuer }, ...MANAGERS };
      await app.app.get(ApprovalVotes).cast(idOf(task), { ...YES, by });
      const signal = AbortSignal.timeout(200);
      await expect(app.tasks.wait(task.id, { signal })).rejects.toMatchObject({
        name: 'TimeoutError',
      });
    } finally {
      await app.tasks.resume('script', 'plain');
    }
    expect(stateOf(await app.tasks.wait(task.id))).toBe('COMPLETED');
  });

  test('one no decides, and a late voter learns who gave it', async () => {
    const { task, id } = await open({ count: 3 });
    await maria.post(id, YES);
    await joe.post(id, { ...NO, reason: null });
    expect(await resultOf(task)).toMatchObject({ ...NO, votes: [YES, NO] });
    expect((await (await person('lee')).post(id, YES)).body).toMatchObject({
      statusCode: 409,
      message: 'It was already declined by joe.',
    });
  });

  test('for the requester, a stranger and another tenant it does not exist', async () => {
    const { task, id } = await open({
      approvers: { scopes: ['approve', 'pay'], ids: ['CALLER', 7] },
    });
    const all = ['approve', 'pay'];
    const outsiders = [
      person('caller', all),
      person('Caller ', all, { iss: 'old.test' }),
      maria,
      person('joe', all, { tid: 'other' }),
      person('7', [], { tid: 'other' }),
      person('operator', ['a2a:admin']),
    ];
    for (const who of await Promise.all(outsiders)) {
      expect(await listed(who, id)).toBe(false);
      expect((await who.request('GET', id)).status).toBe(404);
      expect((await who.post(id, YES)).text).toBe((await who.post(randomUUID(), YES)).text);
    }
    await expect(
      app.tasks.vote(id, { ...YES, by: { id: 'caller', scopes: all } }),
    ).rejects.toMatchObject({ status: 404 });
    expect((await new Admin(maria.url).request('GET', id)).status).toBe(401);
    await expect(app.caller.answer(task, YES)).rejects.toMatchObject({
      code: -32004,
      message: expect.stringContaining('not a vote'),
    });
    expect((await app.admin.post(`tasks/${task.id}/answer`, { data: YES })).status).toBe(409);
    await app.tasks.signal(task.id, `approval:${id}`, { ...YES, votes: [] });
    await app.tasks.vote(id, { ...YES, by: { id: 7 } });
    expect(await resultOf(task)).toMatchObject({ votes: [{ by: { id: '7' } }] });
  });

  test("approvers are of the requester's tenant, unless another is named", async () => {
    const acme = app.caller.with({ token: await tokenFor('ann', [], { tid: 'acme' }) });
    const own = idOf(await acme.send(script((run) => ask(run))));
    const staffs = idOf(
      await acme.send(script((run) => ask(run, { approvers: { ...MANAGERS, tenant: 'staff' } }))),
    );
    const seenIn = async (tid) =>
      (await (await person('kim', ['approve'], { tid })).get('')).items.map(({ id }) => id);
    expect([await seenIn('acme'), await seenIn('staff')]).toEqual([[own], [staffs]]);
    expect(await listed(maria, own)).toBe(false);
  });

  test('allowRequester lets the requester vote', async () => {
    const { task, id } = await open({ allowRequester: true });
    await (await person('caller')).post(id, YES);
    expect(await resultOf(task)).toMatchObject(YES);
  });

  test('a malformed vote is refused and counts for nothing', async () => {
    const { id } = await open();
    const bodies = [
      {},
      { approved: 'false' },
      { ...YES, by: 'joe' },
      { ...YES, override: true },
      { ...YES, reason: 'x'.repeat(2001) },
      '{',
    ];
    for (const body of bodies) expect((await maria.post(id, body)).status).toBe(400);
    await expect(
      app.tasks.vote(id, { approved: 'no', by: { id: 'joe', ...MANAGERS } }),
    ).rejects.toThrow('true or false');
    expect((await maria.get(id.toUpperCase())).votes).toEqual([]);
    expect((await maria.request('GET', 'nonsense')).status).toBe(404);
  });

  test('an operator overrides, audited as such, but not on their own request', async () => {
    const { task, id } = await open({ count: 3 });
    await maria.post(id, YES);
    expect((await app.admin.get(`approvals?taskId=${task.id}`)).items).toMatchObject([
      { id, agent: 'script', skill: 'plain', votes: [{ by: 'maria' }] },
    ]);
    const requester = new Admin(app.admin.url, await tokenFor('caller', ['a2a:admin']));
    expect((await requester.post(`approvals/${id}/override`, YES)).status).toBe(403);
    await app.admin.post(`approvals/${id}/override`, YES);
    expect(await resultOf(task)).toMatchObject({ ...YES, votes: [YES, { override: true }] });
    expect((await app.admin.get(`audit?taskId=${task.id}`)).items[0]).toMatchObject({
      actor: 'operator',
      action: 'approval.override',
    });
    expect((await joe.post(id, NO)).body.message).toMatch(
      /approved by operator, as an operator's override/,
    );
  });

  test('requireApproval takes approvers', async () => {
    const gate = app.agent('gate', app.caller.options);
    const [first, second] = [await gate.send('one'), await gate.send('two')];
    expect((await maria.post(idOf(first), YES)).body.payload).toEqual({
      skill: 'open',
      input: 'one',
    });
    await maria.post(idOf(second), { ...NO, reason: 'Not today.' });
    expect((await app.admin.untilState(first, 'COMPLETED')).artifacts[0].parts[0].text).toBe(
      'opened one',
    );
    expect(statusText(await app.admin.untilState(second, 'REJECTED'))).toBe(
      'Approval was denied: Not today.',
    );
  });
});

describe('the life of an approval', () => {
  test('a vote that was taken stands, and a refused one has no effect, however near the deadline', async () => {
    const round = async (n) => {
      let vote: Promise<any> | undefined;
      const notify = ({ id }) =>
        void (vote = new Promise((done) => setTimeout(done, 100 + n * 30)).then(() =>
          maria.post(id, YES),
        ));
      const task = await app.start((run) =>
        ask(run, { expiresInMs: 500, notify }).then(
          () => 200,
          () => 409,
        ),
      );
      const result = await resultOf(task);
      expect(result).toBe((await vote)?.status ?? 409);
    };
    await Promise.all(Array.from({ length: 16 }, (_, n) => round(n)));
  });

  test('a cancel and a lost race withdraw it', async () => {
    const canceled = await open();
    await app.tasks.cancel(canceled.task.id);
    const raced = await app.send(async (run) => {
      await run.race('first', {
        vote: () => ask(run, { notify() {}, remindAfterMs: [1e6] }),
        call: () => run.waitForSignal('off'),
      });
      await run.suspend('next', { prompt: 'And now?' });
    });
    await app.tasks.signal(raced.id, 'off');
    await app.reaches(raced, 'INPUT_REQUIRED');
    expect(JSON.parse((await app.unloaded(raced)).waits).map(({ name }) => name)).toEqual(['next']);
    for (const id of [canceled.id, idOf(raced)]) {
      expect(await listed(maria, id)).toBe(false);
      expect((await maria.post(id, YES)).body).toMatchObject({
        statusCode: 409,
        message: expect.stringContaining('withdrawn'),
      });
    }
  });

  test('a failure takes it off the lists, and a retry brings it back with its votes', async () => {
    let isBroken = true;
    const work = () => {
      if (isBroken) throw new Error('Broken.');
    };
    const task = await app.send(async (run) => {
      const other = run.waitForSignal('go').then(() => run.step('work', work));
      return (await Promise.all([ask(run, { count: 2 }), other]))[0];
    });
    const id = idOf(task);
    await maria.post(id, YES);
    await app.tasks.signal(task.id, 'go');
    await app.reaches(task, 'FAILED');
    expect(await listed(joe, id)).toBe(false);
    isBroken = false;
    await app.admin.post(`tasks/${task.id}/retry`);
    expect(idOf(await app.reaches(task, 'AUTH_REQUIRED'))).toBe(id);
    expect(await listed(joe, id)).toBe(true);
    await joe.post(id, YES);
    expect((await resultOf(task)).votes).toHaveLength(2);
  });

  test('a retry after an expiry opens a new one, and tells the approvers again', async () => {
    const told = [];
    let expiresInMs = 300;
    const task = await app.start((run) =>
      ask(run, { expiresInMs, notify: ({ id }) => told.push(id) }),
    );
    expect(statusText(await app.reaches(task, 'FAILED'))).toMatch('expired with no decision');
    expiresInMs = 1e6;
    await app.admin.post(`tasks/${task.id}/retry`);
    const id = idOf(await app.reaches(task, 'AUTH_REQUIRED'));
    expect(told.at(-1)).toBe(id);
    expect(
      (await app.admin.get(`approvals?taskId=${task.id}`)).items.map(({ state }) => state),
    ).toEqual(['open', 'expired']);
  });

  test('inside a step it notifies once, and its result stands on a later replay', async () => {
    const told = [];
    const options = { notify: ({ reason }) => told.push(reason), remindAfterMs: [1e6] };
    const task = await app.send(async (run) => {
      const result = await run.step('tool', () => ask(run, options));
      await run.suspend('next', { prompt: 'And now?' });
      return result;
    });
    await maria.post(idOf(task), YES);
    await app.reaches(task, 'INPUT_REQUIRED');
    expect(outputsOf(await app.caller.answer(task, 'go'))[0]).toMatchObject(YES);
    expect(told).toEqual(['opened']);
  });

  test('a cancel undoes what came before it, and notifies nobody again', async () => {
    const seen = [];
    const task = await app.send(async (run) => {
      await run.step('book', () => 1, { undo: () => seen.push('undone') });
      await ask(run, { notify: ({ reason }) => seen.push(reason), remindAfterMs: [1e6] });
    });
    await app.tasks.cancel(task.id);
    await until(async () => (await app.row(task)).undo === 'done');
    expect(seen).toEqual(['opened', 'undone']);
  });

  test('several are open at once, and are decided in any order', async () => {
    const task = await app.send(async (run) =>
      (await Promise.all([ask(run, {}, 'a'), ask(run, {}, 'b')]))
        .map(({ approved }) => approved)
        .join(),
    );
    const ids = (await app.admin.get(`approvals?taskId=${task.id}`)).items.map(({ id }) => id);
    const second = ids.find((id) => id !== idOf(task));
    await maria.post(second, NO);
    await maria.post(idOf(task), YES);
    expect(await resultOf(task)).toBe('true,false');
  });

  test('the link works as soon as notify has it, even to vote', async () => {
    let link;
    const notify = async ({ id, url }) => ((link = url), maria.post(id, YES));
    const task = await app.start((run) => ask(run, { notify, remindAfterMs: [1e6] }));
    expect(await resultOf(task)).toMatchObject(YES);
    expect(link).toMatch(`${app.url}/a2a-approvals/inbox#/`);
    expect(await (await fetch(link)).text()).toMatch('<title>Approvals</title>');
  });

  test.each([
    [{ approvers: {} }, 'approvers is empty'],
    [{ approvers: undefined }, 'approvers is empty'],
    [{ approvers: { scopes: [], tenant: 'staff' } }, 'approvers is empty'],
    [{ count: 0 }, 'count must be'],
    [{ remindAfterMs: [NaN] }, 'remindAfterMs[0] must be'],
    [{ approverScopes: ['a'] }, 'approverScopes is not an option'],
    [
      { approvers: { ids: ['maria', 'Maria', 'caller'] }, count: 2 },
      'needs 2 to say yes, and names 1',
    ],
  ])('%j throws', async (options, problem) => {
    const task = await app.send((run) => ask(run, options));
    expect((await app.admin.get(`tasks/${task.id}`)).error.message).toMatch(problem);
  });
});

describe('those who follow the task', () => {
  test.each([
    ['1.0', 'SubscribeToTask', false],
    ['0.3', 'tasks/resubscribe', false],
    ['0.3', 'tasks/resubscribe', true],
  ])('a subscription in %s (%s, as a replay: %s) stays open', async (version, method, isReplay) => {
    const { task, id } = await open();
    const { seq } = await app.unloaded(task);
    const headers = isReplay ? { 'Last-Event-ID': String(seq) } : {};
    const stream = await app.caller.with({ version, headers }).stream(method, { id: task.id });
    await maria.post(id, YES);
    const { result } = (await stream.read()).at(-1);
    expect((result.statusUpdate ?? result).status.state).toMatch(/completed/i);
  });

  test('a subscription over gRPC stays open', async () => {
    const { task, id } = await open();
    const stream = await BINDINGS.gRPC(app, 'script', app.caller.options).stream(
      'SubscribeToTask',
      { id: task.id },
    );
    expect(idOf((await stream.next()).result.task)).toBe(id);
    await maria.post(id, YES);
    expect(stateOf((await stream.read()).at(-1).result.statusUpdate)).toBe('COMPLETED');
  });

  test('a streamed send ends at the approval', async () => {
    const stream = await app.caller.stream('SendStreamingMessage', {
      message: message(script((run) => ask(run))),
    });
    expect(stateOf((await stream.read()).at(-1).result.statusUpdate)).toBe('AUTH_REQUIRED');
  });

  const remote = () =>
    new RemoteAgent({
      url: app.caller.url,
      headers: { Authorization: `Bearer ${app.caller.options.token}` },
    });

  test('our client reports it as suspended, and waits for the outcome', async () => {
    const agent = remote();
    const paused = await agent.generate(script((run) => ask(run)));
    expect(paused).toMatchObject({ finishReason: 'suspended', approvalId: expect.any(String) });
    const outcome = agent.wait(paused);
    await maria.post(paused.approvalId, YES);
    expect((await outcome).data).toMatchObject(YES);
  });

  test.each([
    ['child', () => ScriptAgent, {}],
    ['remote task', remote, {}],
    ['remote task, unloaded', remote, { unload: true }],
  ])(
    'the parent of a %s shows it, takes no message, and goes on by itself',
    async (_, agent, options) => {
      const [below, target] = [script((run) => ask(run)), agent()];
      const task = await app.send(
        async (run) => (await run.delegate('pay', target, below, options)).data,
      );
      expect(stateOf(task)).toBe('AUTH_REQUIRED');
      await expect(app.caller.answer(task, YES)).rejects.toMatchObject({ code: -32004 });
      expect((await (await person('caller')).post(idOf(task), YES)).status).toBe(404);
      await maria.post(idOf(task), YES);
      expect(await resultOf(task)).toMatchObject(YES);
    },
  );
});

describeOnPostgres("among 20,000 approvals that are closed or other people's", () => {
  const rowsRead = ({ Plans = [], ...node }) =>
    Plans.reduce(
      (sum, plan) => sum + rowsRead(plan),
      node['Relation Name'] ? node['Actual Rows'] + (node['Rows Removed by Filter'] ?? 0) : 0,
    );

  test("an approver's list reads only their own", async () => {
    const { id } = await open({ approvers: { ids: ['rare'] } });
    await app.sql(
      `INSERT INTO $schema.approval (id, task_id, created_at, state, keys, name, policy, content)
       SELECT gen_random_uuid(), task_id, created_at, CASE WHEN n % 2 = 0 THEN 'open' ELSE 'approved' END,
         CASE WHEN n % 2 = 0 THEN ARRAY[gen_random_uuid()] ELSE keys END, name, policy, content
       FROM $schema.approval, generate_series(1, 20000) n WHERE id = '${id}';
       ANALYZE $schema.approval`,
    );
    const query = jest.spyOn(app.app.get(Database), 'query');
    expect((await (await person('rare', ['other'])).get('')).items).toMatchObject([{ id }]);
    const reads: any[] = query.mock.calls.filter(([sql]: any) => sql.includes('.approval'));
    query.mockRestore();
    expect(reads).toHaveLength(2);
    for (const [sql, values] of reads) {
      const [row] = await app.sql(`EXPLAIN (ANALYZE, FORMAT JSON) ${sql}`, values);
      expect(rowsRead(row['QUERY PLAN'][0].Plan)).toBeLessThan(200);
    }
  });
});

describe('other apps', () => {
  test('on Fastify under a prefix the routes, the page and the link agree', async () => {
    const other = await startScripts({
      adapter: new FastifyAdapter(),
      options: {
        approvals: true,
        admin: undefined,
        prefix: 'agents',
        publicUrl: 'https://app.test',
      },
      configure: (host) => host.setGlobalPrefix('api'),
    });
    try {
      let notice;
      await other.tasks.start({
        text: script((run) => ask(run, { notify: (given) => (notice = given) })),
      });
      const { id, url } = await until(() => notice);
      expect(url).toBe(`https://app.test/api/agents/a2a-approvals/inbox#/${id}`);
      const who = await person('maria', ['approve'], {}, { url: `${other.url}/api/agents` });
      for (const path of ['inbox', 'inbox/', 'inbox/app.js'])
        expect((await fetch(`${who.url}/${path}`)).status).toBe(200);
      expect(await listed(who, id)).toBe(true);
      expect((await who.post(id, YES)).body.state).toBe('approved');
    } finally {
      await other.close();
    }
  });

  test('where nobody could vote, the task or the start says so', async () => {
    const other = await startScripts();
    try {
      expect(statusText(await other.send((run) => ask(run)))).toMatch(
        /nobody could vote.*"approvals: true"/,
      );
      expect((await fetch(`${other.url}/a2a-approvals/inbox`)).status).toBe(404);
    } finally {
      await other.close();
    }
    await expect(startScripts({ providers: [GateAgent] })).rejects.toThrow('nobody could vote');
    await expect(
      startScripts({ options: { approvals: true, admin: undefined, auth: 'none' } }),
    ).rejects.toThrow('nobody could vote');
  });

  test('an issuer of requireApproval that the app does not take stops the start', async () => {
    const approvers = { ids: ['17'], issuer: 'https://isuer.test' };
    @A2AAgent({ id: 'typo', name: 'Typo', description: 'Misspells its issuer.' })
    class TypoAgent {
      @Skill({ description: 'Pays.', requireApproval: { approvers } }) pay() {}
    }
    await expect(
      startScripts({ options: { approvals: true }, providers: [TypoAgent] }),
    ).rejects.toThrow('requireApproval.approvers.issuer is not one of auth.jwt.issuer');
  });
});
