import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { Housekeeping } from '../../src/scheduler/housekeeping.js';
import { until } from '../support/until.js';
import { idsOf, startDesk, startReceiver, withWebhook } from './support/admin.js';

const DAY_MS = 24 * 3600_000;
let desk, receiver;

beforeAll(async () => {
  desk = await startDesk({ options: { retention: { maxAgeMs: DAY_MS } } });
  receiver = await startReceiver();
});
afterAll(() => desk.close().then(receiver.close));

const age = (app, tasks, interval = '25 hours') =>
  app.sql('UPDATE $schema.task SET updated_at = now() - $2::interval WHERE id = ANY($1)', [
    idsOf(tasks),
    interval,
  ]);
const stored = async (app = desk) =>
  idsOf(await app.sql('SELECT id FROM $schema.task ORDER BY id'));

/** Starts a turn now, as a replica does when it starts, and not in a minute. */
async function tidy({ app }) {
  await app.get(Housekeeping).stop();
  app.get(Housekeeping).start();
}

/** A turn that has begun is finished before the stop. */
async function oneTurn(app) {
  await tidy(app);
  await app.app.get(Housekeeping).stop();
}

test('tasks that ended long enough ago go with all their rows, and no others', async () => {
  const { ann, admin } = desk;
  const hooked = await ann.send('go', { skill: 'login', ...withWebhook({ url: receiver.url }) });
  await ann.answer(hooked, { apiKey: 'k' });
  const [canceled, rejected] = [
    await ann.send('go', { skill: 'book' }),
    await (await desk.caller('ann', 'refunds')).send('order'),
  ];
  await admin.post(`tasks/${canceled.id}/cancel`);
  await admin.post(`tasks/${rejected.id}/answer`, { text: 'no' });
  await admin.untilState(rejected, 'REJECTED');
  await until(async () => (await admin.get('stats')).deliveries.pending === 0);
  const ended = [hooked, canceled, rejected, await ann.send('go', { skill: 'pay' })];
  const unfinished = [
    await ann.send('go', { skill: 'book' }),
    await ann.send('go', { skill: 'login' }),
    await ann.start('go', { skill: 'hold' }),
  ];
  const recent = await ann.send('hi');
  await age(desk, [...ended, ...unfinished]);
  await age(desk, [recent], '23 hours');

  await oneTurn(desk);
  expect(await stored()).toEqual(idsOf([...unfinished, recent]).toSorted());
  for (const table of ['event', 'credential', 'push_config', 'webhook_delivery']) {
    const left = await desk.sql(`SELECT FROM $schema.${table} WHERE task_id = ANY($1)`, [
      idsOf(ended),
    ]);
    expect([table, left.length]).toEqual([table, 0]);
  }
  expect((await admin.get('audit')).items).toHaveLength(2);
  expect((await admin.get('stats')).tasks).toMatchObject({
    TASK_STATE_COMPLETED: 1,
    TASK_STATE_FAILED: 0,
    TASK_STATE_INPUT_REQUIRED: 1,
  });
});

test('a task stays until its webhook is delivered', async () => {
  receiver.status = 500;
  const task = await desk.ann.send('hi', withWebhook({ url: receiver.url }));
  await age(desk, [task]);
  await oneTurn(desk);
  expect(await stored()).toContain(task.id);

  receiver.status = 200;
  await until(async () => (await desk.admin.get('stats')).deliveries.pending === 0);
  await oneTurn(desk);
  expect(await stored()).not.toContain(task.id);
});

test.each([
  ['many tasks', 1200, 3, 500],
  ['long logs', 5, 60_000, 2],
])('%s go in bounded batches, one straight after another', async (_name, count, events, batch) => {
  await desk.sql(
    `INSERT INTO $schema.task (id, updated_at, seq, state, agent, skill, caller, owner, context_id)
     SELECT gen_random_uuid(), '2020-01-01Z', $2, 'TASK_STATE_COMPLETED', 'old', 's', 'c', 'o', 'x'
     FROM generate_series(1, $1)`,
    [count, events],
  );
  const left = async () => (await desk.sql("SELECT FROM $schema.task WHERE agent = 'old'")).length;
  await oneTurn(desk);
  expect(await left()).toBe(count - batch);
  await tidy(desk);
  await until(async () => (await left()) === 0);
  await desk.app.get(Housekeeping).stop();
});

test('a running app applies it unprompted, and with no retention deletes nothing', async () => {
  const keeper = await startDesk();
  const brief = await startDesk({ options: { retention: { maxAgeMs: 100 } } });
  try {
    const kept = await keeper.ann.send('hi');
    await age(keeper, [kept], '50 years');
    await oneTurn(keeper);
    expect(await stored(keeper)).toEqual([kept.id]);
    await brief.ann.send('hi');
    await until(async () => (await stored(brief)).length === 0);
  } finally {
    await Promise.all([keeper.close(), brief.close()]);
  }
});
