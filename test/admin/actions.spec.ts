import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { until } from '../support/until.js';
import { outputsOf, questionOf, stateOf } from '../support/wire.js';
import { idsOf, startDesk } from './support/admin.js';
import { stepRuns } from './support/desk.agent.js';

let desk, admin, ann;
beforeAll(async () => ({ admin, ann } = desk = await startDesk()));
afterAll(() => desk.close());

const auditOf = async ({ id }) => (await admin.get(`audit?taskId=${id}`)).items;
const statusesOf = (replies) => replies.map(({ status }) => status).toSorted((a, b) => a - b);
const paused = (caller = ann) => caller.send('Paris', { skill: 'book' });

describe('an answer', () => {
  test.each([[{ data: { approved: true } }], [{ text: ' Yes ' }]])(
    'of %j resumes the task as the operator, and is audited',
    async (answer) => {
      const task = await paused();
      const { suspensionId } = questionOf(task);
      const reply = await admin.post(`tasks/${task.id}/answer`, { ...answer, suspensionId });
      expect(reply).toMatchObject({ status: 200, body: { id: task.id } });
      const done = await admin.untilState(task, 'COMPLETED');
      expect(outputsOf(done)).toEqual([{ approved: true, by: 'olga' }]);
      const [record, ...others] = await auditOf(task);
      expect(record).toMatchObject({ actor: 'olga', action: 'task.answer', taskId: task.id });
      expect(record.details).toEqual({
        agent: 'booking',
        skill: 'book',
        callerId: 'ann',
        question: 'confirm',
        suspensionId,
      });
      expect(others).toEqual([]);
    },
  );

  test("needs none of the approver's scopes", async () => {
    const task = await (await desk.caller('ann', 'refunds')).send('order 7');
    await admin.post(`tasks/${task.id}/answer`, { data: { approved: true } });
    expect(outputsOf(await admin.untilState(task, 'COMPLETED'))).toEqual(['Refunded order 7']);
  });

  test('that does not fit the schema is a 400, and the question stays open', async () => {
    const task = await paused();
    const { body } = await admin.post(`tasks/${task.id}/answer`, { data: { approved: 'maybe' } });
    expect(body).toMatchObject({ statusCode: 400, message: expect.stringMatching(/approved/) });
    expect(questionOf(await ann.get(task.id))).toEqual(questionOf(task));
    expect((await auditOf(task)).map(({ action }) => action)).toEqual([
      'answer.refused',
      'task.answer',
    ]);
  });

  test.each([
    [undefined, 400],
    [{}, 400],
    [{ data: 1, text: 'a' }, 400],
    [{ text: 5 }, 400],
    [{ approved: true }, 400],
    [[], 400],
    ['{"text":', 400],
    [`{"data":${'['.repeat(100)}${']'.repeat(100)}}`, 400],
    [{ text: 'yes', suspensionId: 'another' }, 409],
  ])('of %j changes nothing', async (body, status) => {
    const task = await paused();
    expect((await admin.post(`tasks/${task.id}/answer`, body)).body.statusCode).toBe(status);
    expect(await ann.get(task.id)).toEqual(task);
    expect(await auditOf(task)).toEqual([]);
  });

  test('wins once among many, and the others get 409', async () => {
    const task = await paused();
    const answers = [1, 2, 3, 4].map(() => admin.post(`tasks/${task.id}/answer`, { text: 'yes' }));
    expect(statusesOf(await Promise.all(answers))).toEqual([200, 409, 409, 409]);
    expect(await auditOf(task)).toHaveLength(1);
  });

  test('to a question that the task has left does not answer the next one', async () => {
    const task = await ann.send('go', { skill: 'interview' });
    const next = await ann.answer(task, 'one');
    const { suspensionId } = questionOf(task);
    const reply = await admin.post(`tasks/${task.id}/answer`, { text: 'late', suspensionId });
    expect(reply.body).toMatchObject({ statusCode: 409, error: 'Conflict' });
    expect(await ann.get(task.id)).toEqual(next);
  });
});

test('a cancel stops a run, once', async () => {
  const task = await ann.start('go', { skill: 'hold' });
  const { body } = await admin.post(`tasks/${task.id}/cancel`);
  expect(body.state).toBe('TASK_STATE_CANCELED');
  expect((await admin.post(`tasks/${task.id}/cancel`)).status).toBe(409);
  expect(await auditOf(task)).toMatchObject([{ action: 'task.cancel' }]);
});

test('a retry runs the failed step and not the finished one, once among many', async () => {
  const task = await ann.send('now', { skill: 'pay' });
  const retries = [1, 2, 3].map(() => admin.post(`tasks/${task.id}/retry`));
  expect(statusesOf(await Promise.all(retries))).toEqual([200, 409, 409]);
  const done = await admin.untilState(task, 'COMPLETED');
  expect(done).toMatchObject({ attempts: 2, steps: [{ name: 'reserve' }, { value: 'Paid.' }] });
  expect(done.error).toBeUndefined();
  const runs = stepRuns.filter((run) => run.startsWith(task.id));
  expect(runs.map((run) => run.split(' ')[1])).toEqual(['reserve', 'charge', 'charge']);
  expect(await auditOf(task)).toMatchObject([{ action: 'task.retry' }]);
});

test('only a task that has ended is deleted, and its audit records stay', async () => {
  const task = await paused();
  expect((await admin.request('DELETE', `tasks/${task.id}`)).status).toBe(409);
  await admin.post(`tasks/${task.id}/cancel`);
  expect((await admin.request('DELETE', `tasks/${task.id}`)).status).toBe(204);
  await expect(ann.get(task.id)).rejects.toMatchObject({ code: -32001 });
  expect(await desk.sql('SELECT FROM $schema.event WHERE task_id = $1', [task.id])).toEqual([]);
  expect(await auditOf(task)).toMatchObject([{ action: 'task.delete' }, { action: 'task.cancel' }]);
});

test('no action happens if its audit record cannot be written', async () => {
  const fay = await desk.caller('fay');
  const [waiting, failed] = [await paused(fay), await fay.send('now', { skill: 'pay' })];
  await desk.sql("ALTER TABLE $schema.audit ADD CHECK (actor <> 'unrecorded')");
  const operator = await desk.adminAs('unrecorded', ['a2a:admin']);
  const replies = [
    await operator.post(`tasks/${waiting.id}/answer`, { text: 'yes' }),
    await operator.post(`tasks/${waiting.id}/cancel`),
    await operator.post(`tasks/${failed.id}/retry`),
    await operator.request('DELETE', `tasks/${failed.id}`),
    await operator.post('tasks/cancel', { caller: 'fay' }),
    await operator.post('tasks/purge', { caller: 'fay' }),
  ];
  for (const { body } of replies) {
    expect(body).toEqual({
      statusCode: 500,
      message: 'Internal error.',
      error: 'Internal Server Error',
    });
  }
  expect([await fay.get(waiting.id), await fay.get(failed.id)]).toEqual([waiting, failed]);
});

describe('a bulk action', () => {
  test('changes nothing in a dry run, and then just what the dry run named', async () => {
    const gus = await desk.caller('gus');
    const open = [await paused(gus), await gus.start('go', { skill: 'hold' })];
    const [done, others] = [await gus.send('hi'), await paused()];
    const { body: plan } = await admin.post('tasks/cancel', { caller: 'gus', dryRun: true });
    expect(plan).toMatchObject({ dryRun: true, count: 2, hasMore: false });
    expect(plan.taskIds.toSorted()).toEqual(idsOf(open).toSorted());
    expect(await auditOf(open[0])).toEqual([]);

    expect((await admin.post('tasks/cancel', { caller: 'gus' })).body.count).toBe(2);
    const states = await Promise.all(
      [...open, done].map(async ({ id }) => stateOf(await gus.get(id))),
    );
    expect(states).toEqual(['CANCELED', 'CANCELED', 'COMPLETED']);
    expect(await ann.get(others.id)).toEqual(others);
    expect(await auditOf(open[0])).toMatchObject([{ details: { filter: ['caller'] } }]);
  });

  test('purges over several batches up to its limit, and never a waiting task', async () => {
    const hal = await desk.caller('hal');
    const waiting = await paused(hal);
    for (let round = 0; round < 5; round++) {
      await Promise.all(Array.from({ length: 46 }, () => hal.send('hi')));
    }
    const purge = async (limit) => (await admin.post('tasks/purge', { caller: 'hal', limit })).body;
    expect(await purge(210)).toMatchObject({ count: 210, hasMore: true });
    expect(await purge(20)).toMatchObject({ count: 20, hasMore: false });
    expect(idsOf((await admin.get('tasks?caller=hal')).items)).toEqual([waiting.id]);
    const records = await admin.all('audit?actor=olga&action=task.delete&limit=100');
    expect(records.filter(({ details }) => details.filter?.[0] === 'caller')).toHaveLength(230);
    expect(new Set(idsOf(records)).size).toBe(records.length);
  });

  test('cancels tasks that are busy writing', async () => {
    const ivy = await desk.caller('ivy');
    const tasks = await Promise.all(
      [1, 2, 3, 4, 5].map(() => ivy.start('go', { skill: 'ticker' })),
    );
    await until(async () => (await ivy.get(tasks[4].id)).artifacts);
    expect((await admin.post('tasks/cancel', { skill: 'ticker' })).body.count).toBe(5);
    expect((await admin.get('tasks?caller=ivy&state=canceled')).items).toHaveLength(5);
  });

  test.each([
    ['tasks/purge', {}],
    ['tasks/purge', { dryRun: false, limit: 5 }],
    ['tasks/purge', { agent: 'booking', caller: '' }],
    ['tasks/purge', { agent: 'booking', caller: null }],
    ['tasks/purge', { agent: 'booking', callerId: 'bob' }],
    ['tasks/purge', { agent: 'booking', dryRun: 'true' }],
    ['tasks/purge?dryRun=true', { agent: 'booking' }],
    ['tasks/purge', { state: [] }],
    ['tasks/purge', { state: 'input-required' }],
    ['tasks/cancel', { state: ['working', 'completed'] }],
  ])('at %s refuses %j', async (path, body) => {
    await ann.send('hi');
    const before = (await admin.get('stats')).tasks;
    expect((await admin.post(path, body)).status).toBe(400);
    expect((await admin.get('stats')).tasks).toEqual(before);
  });
});

test.each([
  ['POST', 'tasks/$id/cancel'],
  ['POST', 'tasks/$id/retry'],
  ['DELETE', 'tasks/$id'],
  ['POST', 'deliveries/$id/retry'],
])('%s %s has no dry run, and says so rather than act', async (method, route) => {
  const task = await paused();
  const path = route.replace('$id', task.id);
  const replies = [
    await admin.request(method, `${path}?dryRun=true`),
    await admin.request(method, path, { dryRun: true }),
  ];
  expect(statusesOf(replies)).toEqual([400, 400]);
  expect(await auditOf(task)).toEqual([]);
});
