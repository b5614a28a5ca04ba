import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { idsOf, startDesk } from './support/admin.js';

let desk, admin, ann;
beforeAll(async () => ({ admin, ann } = desk = await startDesk()));
afterAll(() => desk.close());

const kindsOf = (events) => events.map(({ kind }) => kind);

describe('the task list', () => {
  const made: any = {};
  const list = async (query) => idsOf((await admin.get(`tasks?${query}`)).items);

  beforeAll(async () => {
    made.echo = await ann.send('hi', { contextId: 'trip 1&2' });
    made.book = await ann.send('Paris', { skill: 'book' });
    made.pay = await (await desk.caller('bob')).send('now', { skill: 'pay' });
    made.refund = await (await desk.caller('ann', 'refunds')).send('order 7');
    for (const [index, { id }] of Object.values<any>(made).entries()) {
      const at = `2026-01-0${index + 1}T12:00:00Z`;
      await desk.sql('UPDATE $schema.task SET updated_at = $2 WHERE id = $1', [id, at]);
    }
  });

  test("has every caller's tasks, the latest first, with the question or the real error", async () => {
    const { items, nextCursor } = await admin.get('tasks');
    expect(nextCursor).toBeNull();
    expect(items).toMatchObject([
      { id: made.refund.id, agent: 'refunds', question: { approverScopes: ['finance'] } },
      { id: made.pay.id, callerId: 'bob', error: { message: 'The card gateway answered 502.' } },
      { id: made.book.id, question: { name: 'confirm', suspendPayload: { to: 'Paris' } } },
      { id: made.echo.id, state: 'TASK_STATE_COMPLETED', skill: 'echo' },
    ]);
  });

  test.each([
    ['agent=refunds', ['refund']],
    ['agent=nobody', []],
    ['skill=%20pay%20', ['pay']],
    ['caller=ann', ['refund', 'book', 'echo']],
    ['caller=ann&agent=booking&state=completed', ['echo']],
    ["caller=ann' OR '1'='1", []],
    ['search=+AN', ['refund', 'book', 'echo']],
    ['search=o&state=failed', ['pay']],
    ['search=%25', []],
    ['search=a_n', []],
    ['contextId=trip+1%262', ['echo']],
    ['state=input-required', ['refund', 'book']],
    ['state=TASK_STATE_INPUT_REQUIRED', ['refund', 'book']],
    ['state=Input Required', ['refund', 'book']],
    ['state=failed, completed,FAILED', ['pay', 'echo']],
    ['state=failed&state=cancelled', ['pay']],
    ['since=2026-01-02&before=2026-01-04', ['pay', 'book']],
    ['since=2026-01-03T14:00:00+02:00', ['refund', 'pay']],
    ['before=2026-01-02 12:00z', ['echo']],
    ['agent=&state=&cursor=&limit=1', ['refund']],
  ])('filters by %s', async (query, names) => {
    expect(await list(query)).toEqual(names.map((name) => made[name].id));
  });

  test('finds a task by its id or its short id, in any letter case', async () => {
    const { id } = made.book;
    for (const search of [id, id.toUpperCase(), id.slice(-8), id.slice(-8).toUpperCase()]) {
      expect(await list(`search=${search}`)).toEqual([id]);
    }
  });

  test.each([
    ['state=sleeping', /state must be one of/],
    ['status=failed', /status should not exist: the known ones are .*state/],
    ['__proto__=1', /__proto__ should not exist/],
    ['limit=0', /limit must not be less than 1/],
    ['limit=501', /limit must not be greater than 500/],
    ['limit=ten', /limit must be an integer/],
    ['since=yesterday', /since must be a date/],
    ['since=2026-02-30', /since must be a date/],
    ['since=2026-01-02T12:00:00', /since must be a date/],
    ['agent=a&agent=b', /agent must be a string/],
    ['caller=a%00b', /NUL/],
    ['cursor=nonsense', /cursor is not one that this server gave/],
  ])('refuses %s, and says why', async (query, why) => {
    const { status, body } = await admin.request('GET', `tasks?${query}`);
    expect({ status, ...body }).toMatchObject({
      status: 400,
      statusCode: 400,
      error: 'Bad Request',
    });
    expect(String(body.message)).toMatch(why);
  });

  test('gives each task once over its pages, though their times are equal', async () => {
    const carl = await desk.caller('carl');
    const skills = ['echo', 'book', 'pay', 'echo', 'book', 'echo', 'echo'];
    const tasks = await Promise.all(skills.map((skill) => carl.send('x', { skill })));
    await desk.sql("UPDATE $schema.task SET updated_at = '2025-01-01Z' WHERE caller = 'carl'");
    const paged = await admin.all('tasks?caller=carl&limit=2');
    expect(idsOf(paged)).toEqual(idsOf(tasks).toSorted().toReversed());
  });

  test('leaves a large question to the task itself', async () => {
    const { id } = await (await desk.caller('dora')).send('x'.repeat(40_000), { skill: 'book' });
    const { text, body } = await admin.request('GET', 'tasks?caller=dora');
    expect(idsOf(body.items)).toEqual([id]);
    expect(text.length).toBeLessThan(1000);
    expect((await admin.get(`tasks/${id}`)).question.suspendPayload.to).toHaveLength(40_000);
  });
});

describe('one task', () => {
  test('shows its steps and the error that its caller is not told', async () => {
    const task = await ann.send('now', { skill: 'pay' });
    expect(JSON.stringify(task)).not.toContain('gateway');
    const error = { message: 'The card gateway answered 502.' };
    expect(await admin.get(`tasks/${task.id.toUpperCase()}`)).toMatchObject({
      ...task,
      attempts: 1,
      error: { ...error, stack: expect.stringContaining('desk.agent') },
      steps: [
        { name: 'reserve', tries: 1, value: { seat: '14C' } },
        { name: 'charge', tries: 1, error },
      ],
    });
  });

  test('keeps text that Postgres cannot hold as text', async () => {
    const odd = 'a\u0000b\ud800';
    const { id } = await (await desk.caller('eve')).send(odd, { skill: 'book' });
    const { items } = await admin.get('tasks?caller=eve');
    expect(items[0].question.suspendPayload.to).toBe(odd);
    expect((await admin.get(`tasks/${id}/events`)).items[0].message.parts).toEqual([{ text: odd }]);
  });

  test.each([randomUUID(), 'not-an-id', '%00'])('of the id %s is not found', async (id) => {
    const replies = await Promise.all([
      admin.request('GET', `tasks/${id}`),
      admin.request('GET', `tasks/${id}/events`),
      admin.request('GET', `tasks/${id}/events`, undefined, { Accept: 'text/event-stream' }),
      admin.request('DELETE', `tasks/${id}`),
      admin.post(`tasks/${id}/answer`, { text: 'yes' }),
      admin.post(`tasks/${id}/cancel`),
      admin.post(`tasks/${id}/retry`),
    ]);
    for (const { body } of replies) {
      expect(body).toEqual({ statusCode: 404, message: 'Task not found.', error: 'Not Found' });
    }
  });
});

describe('a timeline', () => {
  const BOOKED = ['opened', 'step', 'suspended', 'answered', 'accepted', 'artifact', 'ended'];

  test('has every event in order over its pages, with its time and who acted', async () => {
    const task = await ann.send('Oslo', { skill: 'book' });
    await ann.answer(task, 'yes');
    const events = await admin.all(`tasks/${task.id}/events?limit=3`);
    expect(kindsOf(events)).toEqual(BOOKED);
    expect(events.map(({ seq }) => seq)).toEqual([1, 2, 3, 4, 5, 6, 7]);
    expect(events[3]).toMatchObject({ name: 'confirm', by: 'ann', state: 'TASK_STATE_WORKING' });
    expect(Date.parse(events[3].at)).toBeGreaterThan(Date.parse(events[0].at));
  });

  test('is live across a pause, and ends with the task', async () => {
    const task = await ann.send('Rome', { skill: 'book' });
    const read = await admin.stream(task);
    const before = await read('suspended');
    await ann.answer(task, 'yes');
    const events = [...before, ...(await read())];
    const { items } = await admin.get(`tasks/${task.id}/events`);
    expect(kindsOf(events)).toEqual(BOOKED);
    expect(events).toEqual(items.map((item) => ({ ...item, eventId: String(item.seq) })));
  });

  test('goes on from Last-Event-ID, past a failure that was retried', async () => {
    const task = await ann.send('now', { skill: 'pay' });
    await admin.post(`tasks/${task.id}/retry`);
    const events = await (await admin.stream(task, { 'Last-Event-ID': '3' }))();
    expect(kindsOf(events)).toEqual(['ended', 'retried', 'step', 'artifact', 'ended']);
    const read = await admin.stream(task, { 'Last-Event-ID': events.at(-1).eventId });
    expect(await read()).toEqual([]);
  });

  test.each(['99', 'x', '-1'])('refuses to go on from %s', async (cursor) => {
    const { id } = await ann.send('hi');
    const headers = { Accept: 'text/event-stream', 'Last-Event-ID': cursor };
    expect((await admin.request('GET', `tasks/${id}/events`, undefined, headers)).status).toBe(400);
    expect((await admin.request('GET', `tasks/${id}/events?cursor=${cursor}`)).status).toBe(400);
  });
});
