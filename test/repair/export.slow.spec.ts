import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { Test } from '@nestjs/testing';
import { AgentTester } from 'nest-a2a/testing';
import { Admin, withWebhook } from '../admin/support/admin.js';
import { HOUR, useRig } from '../support/rig.js';
import { fail, notebook, script, ScriptAgent } from '../support/scripts.js';
import { databaseUrl, freshStore } from '../support/database.js';
import { tokenFor } from '../support/tokens.js';
import { until } from '../support/until.js';

const rig = useRig();
const exported = ({ id }) => rig.admin.get(`tasks/${id}/export`);
const voter = (id) => ({ id, scopes: ['approve'], claims: { tid: 'acme' } });

let tester;
beforeAll(async () => {
  tester = await AgentTester.start(
    (a2a) => Test.createTestingModule({ imports: [a2a], providers: [ScriptAgent] }).compile(),
    databaseUrl ? freshStore() : {},
  );
});
afterAll(() => tester.close());

describe('an export', () => {
  test('has the children, the votes, the signals and the audit, and a test goes on from it', async () => {
    const { notes, note } = notebook();
    const child = script(async (run) => {
      await run.transaction('book', note('booked'));
      const rules = {
        prompt: 'Pay?',
        approvers: { scopes: ['approve'] },
        count: 2,
        expiresInMs: HOUR,
      };
      return (await run.approval('ok', rules)).votes.map(({ by }) => by.id).join();
    });
    const skill = script(async (run) => {
      await run.label({ claim: 'C-7' });
      await run.step('pay', note('paid'));
      const { text } = await run.delegate('review', 'script', child);
      return [text, await run.waitForSignal('receipt')];
    });
    const caller = { id: 'ann', claims: { tid: 'acme' } };
    const { task } = await rig.tasks.send({ text: skill, caller });
    const [approval] = await until(
      async () =>
        (await rig.admin.get('approvals')).items[0] && (await rig.admin.get('approvals')).items,
    );
    await rig.tasks.vote(approval.id, { approved: true, reason: 'Fine.', by: voter('maria') });
    await rig.admin.post(`tasks/${task.id}/signal`, { topic: 'receipt', data: 'R-1' });

    const record = await exported(task);
    expect(record).toMatchObject({
      tasks: [
        { id: task.id, labels: { claim: 'C-7' } },
        { parentId: task.id, approvals: [{ votes: [{ reason: 'Fine.' }] }] },
      ],
      audit: [{ action: 'approval.vote' }, { action: 'task.signal' }],
    });
    expect((await rig.admin.get(`audit?action=task.export`)).items).toMatchObject([
      { actor: 'operator', taskId: task.id },
    ]);

    await tester.advance(2 * HOUR);
    const paused = await tester.load(record);
    expect(paused.finishReason).toBe('suspended');
    await tester.tasks.vote(approval.id, { approved: true, by: voter('omar') });
    await until(async () => (await tester.wait(task.id)).finishReason === 'stop');
    expect([(await tester.wait(task.id)).data, notes]).toEqual([
      ['maria,omar', 'R-1'],
      ['paid', 'booked'],
    ]);
    await expect(tester.load(record)).rejects.toThrow(`${task.id} is already loaded`);
  });

  test('of a failed task can be retried in a test, and one that the code no longer fits says why', async () => {
    let [name, isBroken] = ['pay', true];
    const skill = (run) =>
      run
        .step(name, () => 1)
        .then(() => run.step('letter', isBroken ? fail('Bug.') : () => 'sent'));
    const [first, second] = [
      await exported(await rig.send(skill)),
      await rig.tasks.export((await rig.send(skill)).id),
    ];
    const { finishReason, task } = await tester.load(first);
    isBroken = false;
    await tester.tasks.retry(task.id);
    expect([finishReason, (await tester.wait(task.id)).text]).toEqual(['failed', 'sent']);
    name = 'transfer';
    await expect(tester.load(second)).rejects.toThrow(/no longer asks for the step "pay"/);
  });

  test('holds no credentials, and needs the admin scope', async () => {
    const token = await tokenFor('ann', [], { access_token: 'SECRET-claim', plan: 'gold' });
    const wire = rig.agent('script', { token });
    const skill = script(async (run) => {
      await run.requireAuth('key', { prompt: 'Key?' });
      await run.suspend('ok', { prompt: 'Ok?' });
    });
    const task = await wire.send(
      skill,
      withWebhook({ url: 'http://127.0.0.1:9/SECRET-path', token: 'SECRET-hook' }),
    );
    await wire.answer(task, 'SECRET-key');
    const text = JSON.stringify(await exported(task));
    expect([text.includes('gold'), text.includes('SECRET'), text.includes(token)]).toEqual([
      true,
      false,
      false,
    ]);
    const onlyReads = new Admin(rig.admin.url, await tokenFor('rita', ['a2a:read']));
    expect((await onlyReads.request('GET', `tasks/${task.id}/export`)).status).toBe(403);
    await expect(rig.tasks.export('nothing')).rejects.toMatchObject({ status: 404 });
  });

  test.each([
    [(record) => record.tasks[0], /record must be a task's export/],
    [(record) => ({ ...record, tasks: [] }), /record.tasks must be/],
    [(record) => (record.tasks[0].events.shift(), record), /record.tasks\[0\].events must be/],
    [
      (record) => (delete record.tasks[0].events[1].entry.kind, record),
      /events\[1\].entry must be/,
    ],
    [(record) => ((record.tasks[0].skill = 'gone'), record), /script\/gone/],
  ])(
    'that is damaged is refused with the place, and nothing is loaded (%#)',
    async (damage, problem) => {
      const task = await rig.send((run) => run.step('s', () => 1));
      await expect(tester.load(damage(await exported(task)))).rejects.toThrow(problem);
      await expect(tester.tasks.get(task.id)).rejects.toMatchObject({ reason: 'TASK_NOT_FOUND' });
    },
  );
});
