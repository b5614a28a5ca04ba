import { afterAll, beforeAll, describe, expect, jest, test } from '@jest/globals';
import { Expose, Type } from 'class-transformer';
import { IsInt, IsOptional, IsString, Min, Validate, ValidatorConstraint } from 'class-validator';
import { z } from 'zod';
import { TaskWatcher } from '../../src/tasks/events/task-watcher.js';
import { VoteData } from '../../src/tasks/vote-data.js';
import { Admin } from '../admin/support/admin.js';
import { useRig } from '../support/rig.js';
import { script } from '../support/scripts.js';
import { startApp } from '../support/app.js';
import { describeOnPostgres } from '../support/database.js';
import { tokenFor } from '../support/tokens.js';
import { questionOf } from '../support/wire.js';

const rig = useRig();

/** The bound is a refinement, which its JSON Schema does not have. */
const upTo = (most) =>
  z
    .object({ amount: z.number().positive(), currency: z.string().default('EUR') })
    .refine(({ amount }) => amount <= most, { path: ['amount'], message: 'cannot be raised' });

const ask = (run, options = {}) =>
  run.approval('sign-off', {
    prompt: 'Pay?',
    payload: { supplier: 'Acme', amount: 100 },
    schema: upTo(100),
    approvers: { scopes: ['approve'] },
    ...options,
  });

async function open(skill: any = {}, wire = rig.acme) {
  const fn = typeof skill === 'function' ? skill : (run) => ask(run, skill);
  const task = await wire.send(script(fn));
  return { task, id: questionOf(task).approvalId };
}

const person = async (id, tid = 'acme', { url } = rig) =>
  new Admin(`${url}/a2a-approvals`, await tokenFor(id, ['approve'], { tid }));
const yes = (amount, more = {}) => ({ approved: true, data: { amount, ...more } });
const euros = (amount) => ({ amount, currency: 'EUR' });
const namesOf = ({ votes }) => votes.map(({ by }) => by.id ?? by);
const appVoter = (id) => ({ id, scopes: ['approve'], claims: { tid: 'acme' } });

let maria, joe, lee;
beforeAll(async () => {
  [maria, joe, lee] = await Promise.all(['maria', 'joe', 'lee'].map((id) => person(id)));
});

describe('the data of a yes', () => {
  test('reaches the skill and the timeline for each of two tenants, and stays out of the audit', async () => {
    const [ours, theirs] = await Promise.all([open(), open({}, rig.globex)]);
    const before = await maria.get(ours.id);
    expect(before.schema.properties.amount).toMatchObject({ type: 'number' });
    expect(before).not.toHaveProperty('data');
    // A stranger learns nothing from the schema's rules.
    expect((await maria.post(theirs.id, yes(999))).status).toBe(404);

    const gina = await person('gina', 'globex');
    const [{ body }] = await Promise.all([
      maria.post(ours.id, yes(87.25)),
      gina.post(theirs.id, yes(60)),
    ]);
    expect(body).toMatchObject({ state: 'approved', data: euros(87.25), payload: { amount: 100 } });
    expect(await rig.resultOf(ours.task)).toMatchObject({ approved: true, data: euros(87.25) });
    expect((await rig.resultOf(theirs.task)).data).toEqual(euros(60));
    const decided = (await rig.events(ours.task)).find(({ kind }) => kind === 'resolved');
    expect(decided.value).toEqual({ approved: true, by: ['maria'], data: euros(87.25) });
    expect(JSON.stringify(await rig.admin.get(`audit?taskId=${ours.task.id}`))).not.toContain(
      '87.25',
    );
  });

  test.each([
    ['is missing', undefined, /data is required with a yes/],
    ['is null', null, /expected object/],
    ['has the wrong type', { amount: '80' }, /amount: .*expected number/],
    ['breaks a refinement', { amount: 101 }, /amount: cannot be raised/],
  ])('is a 400 by every way in if it %s, and changes nothing', async (_, data, message) => {
    const { task, id } = await open();
    await rig.unloaded(task);
    const before = await rig.kinds(task);
    const vote = { approved: true, data };
    const refusal = { statusCode: 400, message: expect.stringMatching(message) };
    expect((await maria.post(id, vote)).body).toMatchObject(refusal);
    expect((await rig.admin.post(`approvals/${id}/override`, vote)).body).toMatchObject(refusal);
    await expect(rig.tasks.vote(id, { ...vote, by: appVoter('joe') })).rejects.toThrow(message);
    expect(await maria.get(id)).toMatchObject({ state: 'open', votes: [] });
    expect(await rig.kinds(task)).toEqual(before);

    const status = await rig.tasks.vote(id, { ...yes(100), by: appVoter('joe') });
    expect(status).toMatchObject({ state: 'approved', data: euros(100) });
  });

  test('is checked by a DTO, with a validator of its own, and comes as an instance', async () => {
    @ValidatorConstraint({ async: true })
    class Even {
      validate = async (amount) => amount % 2 === 0;
      defaultMessage = () => 'amount must be even';
    }
    class Terms {
      @Type(() => Number) @IsInt() @Min(1) @Validate(Even) amount: number;
      @Expose({ name: 'cost_centre' }) @IsOptional() @IsString() costCentre?: string;
    }
    const { task, id } = await open(async (run) => {
      const { data } = await ask(run, { schema: Terms });
      return { ...data, isInstance: data instanceof Terms };
    });
    expect((await maria.post(id, yes(81))).body.message).toContain('amount must be even');
    const { body } = await maria.post(id, yes(80, { cost_centre: 'K1' }));
    expect(body.data).toEqual({ amount: 80, cost_centre: 'K1' });
    expect(await rig.resultOf(task)).toEqual({ amount: 80, costCentre: 'K1', isInstance: true });
  });

  test('is converted once, and shown as it was sent', async () => {
    const schema = z.object({ amount: z.number().transform((sum) => sum * 100), due: z.date() });
    const { task, id } = await open(async (run) => {
      const { data } = await ask(run, { schema, count: 2 });
      return { cents: data.amount, year: data.due.getUTCFullYear() };
    });
    const { data } = (await maria.post(id, yes(8, { due: '2030-01-31' }))).body;
    expect(data).toEqual({ amount: 8, due: '2030-01-31' });
    await joe.post(id, { approved: true, data });
    expect(await rig.resultOf(task)).toEqual({ cents: 800, year: 2030 });
  });

  test('is judged while what the skill has opened is still open', async () => {
    const { id } = await open((run) => {
      const budget = { isOpen: true };
      run.onClose(() => (budget.isOpen = false));
      const isCovered = () => new Promise((done) => setTimeout(() => done(budget.isOpen), 50));
      return ask(run, { schema: upTo(100).refine(isCovered) });
    });
    expect((await maria.post(id, yes(80))).body.state).toBe('approved');
  });

  test('is judged while its skill is paused', async () => {
    const { task, id } = await open();
    await rig.admin.post('agents/script/skills/plain/pause');
    const replies = [await maria.post(id, yes(101)), await maria.post(id, yes(80))];
    await rig.admin.post('agents/script/skills/plain/resume');
    expect(replies.map(({ status }) => status)).toEqual([400, 200]);
    expect((await rig.resultOf(task)).data).toEqual(euros(80));
  });

  test('is not needed for a no, and not taken without a schema', async () => {
    const [declined, plain] = [await open(), await open({ schema: undefined })];
    await maria.post(declined.id, { approved: false, data: { amount: 'half typed' } });
    expect(await rig.resultOf(declined.task)).toEqual({
      approved: false,
      votes: [expect.anything()],
    });
    expect((await maria.post(plain.id, yes(80))).body.message).toContain('has no schema');
    expect((await maria.post(plain.id, { approved: true, data: null })).status).toBe(200);
    expect(await rig.resultOf(plain.task)).not.toHaveProperty('data');
  });

  test('must be JSON of a bounded size', async () => {
    const { id } = await open({ schema: z.any() });
    const vote = (data) => rig.tasks.vote(id, { approved: true, data, by: appVoter('joe') });
    await expect(vote({ amount: NaN })).rejects.toThrow(/data must be JSON.*amount/);
    expect((await maria.post(id, { approved: true, data: 'x'.repeat(2 ** 20) })).status).toBe(413);
    await expect(vote(JSON.parse('['.repeat(1100) + ']'.repeat(1100)))).rejects.toThrow(
      /jsonDepth/,
    );
    expect((await vote(false)).data).toBe(false);
  });
});

describe('several voters', () => {
  test('agree on the same data, however it is spelled', async () => {
    const { task, id } = await open({ count: 3 });
    await maria.post(id, yes(80));
    await joe.post(
      id,
      '\uFEFF{"data": {\r\n "currency":"EUR", "amount": 80.0 }, "approved": true}',
    );
    await maria.post(id, yes(80));
    const last = yes(80, { supplier: 'Acme' });
    expect((await lee.post(id, last)).body.state).toBe('approved');
    const result = await rig.resultOf(task);
    expect([result.data, namesOf(result)]).toEqual([euros(80), ['maria', 'joe', 'lee']]);
    // A repeat, as after a lost reply, is known though the task is over.
    expect((await lee.post(id, last)).status).toBe(200);
    expect((await lee.post(id, yes(70))).body.message).toBe(
      'It was already approved by maria and joe and lee.',
    );
  });

  test('start again at other data, which frees the earlier voters', async () => {
    const { task, id } = await open({ count: 2 });
    const toVote = async (who) => (await who.all('?voted=false')).some((item) => item.id === id);
    await maria.post(id, yes(90));
    expect(await toVote(maria)).toBe(false);
    expect((await joe.post(id, yes(101))).status).toBe(400);
    expect((await maria.get(id)).myVote).toBeDefined();

    await joe.post(id, { ...yes(70), reason: 'No discount was given.' });
    const seen = await maria.get(id);
    expect(seen).toMatchObject({
      state: 'open',
      data: euros(70),
      votes: [{ by: 'joe' }],
      earlier: [{ data: euros(90), votes: [{ by: 'maria' }] }],
    });
    expect([seen.myVote, await toVote(maria), await toVote(joe)]).toEqual([undefined, true, false]);

    // Going back to her amount does not bring her vote back.
    expect((await joe.post(id, yes(90))).body).toMatchObject({
      state: 'open',
      votes: [{ by: 'joe' }],
    });
    await lee.post(id, yes(90));
    const result = await rig.resultOf(task);
    expect([result.data, namesOf(result)]).toEqual([euros(90), ['joe', 'lee']]);
    const { items } = await rig.admin.get(`audit?taskId=${task.id}`);
    expect(items.map(({ details }) => details.restarted)).toEqual([
      undefined,
      true,
      true,
      undefined,
    ]);
  });

  test('who vote at once are each counted only for their own data', async () => {
    const voters = await Promise.all([0, 1, 2, 3, 4].map((n) => person(`voter ${n}`)));
    const amountOf = (name) => 10 + (Number(name.at(-1)) % 2);
    for (let round = 0; round < 3; round++) {
      const { task, id } = await open({ count: 2 });
      await Promise.all(voters.map((who, n) => who.post(id, yes(amountOf(`voter ${n}`)))));
      const view = await maria.get(id);
      for (const one of [view, ...(view.earlier ?? [])]) {
        for (const name of namesOf(one)) expect(one.data.amount).toBe(amountOf(name));
      }
      // The votes may have come in turns, so that no two in a row agreed.
      if (view.state === 'open') await maria.post(id, { approved: true, data: view.data });
      expect((await rig.resultOf(task)).data).toEqual(view.data);
    }
  });

  test("are not named for the other data of an operator's override", async () => {
    const { task, id } = await open({ count: 2 });
    await maria.post(id, yes(90));
    await rig.admin.post(`approvals/${id}/override`, yes(50));
    expect(await rig.resultOf(task)).toMatchObject({
      data: euros(50),
      votes: [{ by: { id: 'operator' }, override: true }],
    });
  });

  test('leave ten earlier rounds, which an export has too', async () => {
    const { task, id } = await open({ count: 2 });
    for (let amount = 1; amount <= 13; amount++) await maria.post(id, yes(amount));
    const { earlier, schema } = await joe.get(id);
    expect(earlier.map(({ data }) => data.amount)).toEqual([3, 4, 5, 6, 7, 8, 9, 10, 11, 12]);
    const [exported] = (await rig.admin.get(`tasks/${task.id}/export`)).tasks[0].approvals;
    expect([exported.schema, exported.votes.at(-1).data]).toEqual([schema, euros(13)]);
  });
});

describe("the task's own run judges", () => {
  test('where the approval is inside a step, or a race', async () => {
    const { task, id } = await open(async (run) => {
      const { value } = await run.race('first', {
        decided: () => run.step('review', () => ask(run, { count: 2 })),
        late: () => run.sleep('late', 3600_000),
      });
      return value.data;
    });
    expect((await maria.post(id, yes(101))).body.message).toContain('cannot be raised');
    expect((await maria.post(id, yes(80))).body.data).toEqual(euros(80));
    expect((await rig.detail(task)).state).toBe('TASK_STATE_AUTH_REQUIRED');
    expect((await joe.post(id, yes(80))).body.state).toBe('approved');
    expect(await rig.resultOf(task)).toEqual(euros(80));
    expect((await rig.kinds(task)).filter((kind) => kind === 'judged')).toHaveLength(3);
  });

  test('and a vote is a 503, and is not counted later, if that run does not come', async () => {
    const { task, id } = await open((run) => run.step('review', () => ask(run)));
    await rig.unloaded(task);
    await rig.admin.post('agents/script/skills/plain/pause');
    const timedOut = jest.spyOn(TaskWatcher.prototype, 'until').mockResolvedValueOnce(undefined);
    const { status, body } = await maria.post(id, yes(80));
    timedOut.mockRestore();
    await rig.admin.post('agents/script/skills/plain/resume');
    expect([status, body.message]).toEqual([503, expect.stringContaining('was not counted')]);
    expect((await joe.post(id, yes(70))).body.state).toBe('approved');
    const result = await rig.resultOf(task);
    expect([namesOf(result), result.data]).toEqual([['joe'], euros(70)]);
  });

  test('and a vote is a 503 if its approval is open again once its data has found it closed', async () => {
    const { id } = await open();
    const closed = jest.spyOn(VoteData.prototype, 'judge').mockResolvedValueOnce(undefined);
    const { status } = await maria.post(id, yes(101));
    closed.mockRestore();
    expect(status).toBe(503);
    expect(await maria.get(id)).toMatchObject({ state: 'open', votes: [] });
    expect((await maria.post(id, yes(80))).body.state).toBe('approved');
  });

  describeOnPostgres('for a replica that lacks the skill', () => {
    let bare;
    beforeAll(async () => void (bare = await startApp({ options: rig.options })));
    afterAll(() => bare.close());

    test('which tells each of two voters their own verdict', async () => {
      const { task, id } = await open({ count: 2 });
      const [mia, bob] = await Promise.all(
        ['mia', 'bob'].map((name) => person(name, 'acme', bare)),
      );
      const replies = await Promise.all([mia.post(id, yes(101)), bob.post(id, yes(80))]);
      expect(replies.map(({ status }) => status)).toEqual([400, 200]);
      await mia.post(id, { approved: true, data: euros(80) });
      expect(namesOf(await rig.resultOf(task))).toEqual(['bob', 'mia']);
    });
  });
});

describe('after a deploy', () => {
  /** An open approval, whose options `code.now` then changes. */
  async function deployed(first, then = async (_run) => {}) {
    const code = { now: first };
    const opened = await open(async (run) => {
      const result = await ask(run, code.now);
      await then(run);
      return result;
    });
    await rig.unloaded(opened.task);
    return { ...opened, code };
  }
  const problemsOf = async ({ id }) =>
    (await rig.tasks.check({ state: 'TASK_STATE_AUTH_REQUIRED' })).problems.filter(
      ({ taskId }) => taskId === id,
    );

  test.each([
    ['another field', upTo(100), z.object({ amount: z.number(), account: z.string() })],
    ['no schema', upTo(100), undefined],
    ['a schema where it had none', undefined, upTo(100)],
  ])('an open approval with %s blocks, and is then asked anew', async (_, before, after) => {
    const { task, id, code } = await deployed({ schema: before, compare: 'payload' });
    code.now = { schema: after, compare: 'payload' };
    expect(await problemsOf(task)).toMatchObject([
      { code: 'DIVERGED', message: expect.stringContaining('is stored with the schema') },
    ]);
    const { status } = await maria.post(id, before ? yes(80) : { approved: true });
    expect(status).toBe(before ? 409 : 200);
    expect((await rig.blocked(task)).code).toBe('DIVERGED');

    await rig.retry(task, { accept: true });
    const again = questionOf(await rig.ends(task, 'AUTH_REQUIRED')).approvalId;
    expect((await maria.get(id)).state).toBe('withdrawn');
    await maria.post(again, after ? yes(70, { account: 'K1' }) : { approved: true });
    expect((await rig.resultOf(task)).data?.amount).toBe(after && 70);
  });

  test('new wording blocks nothing, and a stricter rule holds for the next voter', async () => {
    const { task, id, code } = await deployed({ count: 2 });
    await maria.post(id, yes(90));
    code.now = { count: 2, schema: upTo(50).describe('What to pay.') };
    expect(await problemsOf(task)).toEqual([]);
    expect((await joe.post(id, { approved: true, data: euros(90) })).status).toBe(400);
    await joe.post(id, yes(50));
    await maria.post(id, yes(50));
    expect((await rig.resultOf(task)).data).toEqual(euros(50));
  });

  test.each([
    ['no longer fits', upTo(50), /data that its schema now refuses \(amount: cannot be raised/],
    ['would be ignored', undefined, /approved with data, and the code now gives it no schema/],
  ])('approved data that %s blocks the task', async (_, schema, message) => {
    const { task, id, code } = await deployed({}, (run) => run.waitForSignal('go'));
    await maria.post(id, yes(90));
    await rig.logs(task, 'waiting', 2);
    await rig.unloaded(task);
    code.now = { schema };
    await rig.tasks.signal(task.id, 'go');
    expect((await rig.blocked(task)).message).toMatch(message);

    // A schema that differs, and that the data fits, lets it go on.
    code.now = { schema: z.object({ amount: z.number().max(95) }) };
    await rig.retry(task);
    expect((await rig.resultOf(task)).data).toEqual({ amount: 90 });
  });
});

test('a schema that is none is refused, with the name of the option', async () => {
  const task = await rig.acme.send(script((run) => ask(run, { schema: { type: 'object' } })));
  expect((await rig.detail(task)).error.message).toContain(
    'schema must be a class-validator DTO or a Standard Schema',
  );
});
