import { AsyncLocalStorage } from 'node:async_hooks';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { A2AError, A2ATasksService } from 'nest-a2a';
import { throwError } from 'rxjs';
import { startDesk, startReceiver, withWebhook } from '../admin/support/admin.js';
import { until } from '../support/until.js';
import { ClaimsAgent, listener, mended, statesOf } from './support/claims.js';

const contexts = new AsyncLocalStorage<string[]>();
const within = (name, next) => contexts.run([...(contexts.getStore() ?? []), name], next);

/** What each listener has been called with. */
const [all, ends, moody] = [[], [], []];
/** What the moody listener does for a caller's tasks. */
const moods = new Map();
let desk, admin, ann, bob, tasks;

beforeAll(async () => {
  desk = await startDesk({
    providers: [
      ClaimsAgent,
      listener('All', {}, (event) => all.push({ ...event, contexts: contexts.getStore() })),
      listener(
        'Ends',
        { agent: 'claims', skill: 'ask', states: ['TASK_STATE_COMPLETED'] },
        (event) => ends.push(event),
      ),
      listener('Moody', { id: 'moody' }, (event, context) => {
        moody.push(event);
        return moods.get(event.caller.id)?.(context, event);
      }),
      listener('Hasty', { skill: 'reject', timeoutMs: 50 }, (event, context) =>
        moods.get(`${event.caller.id} hasty`)?.(context),
      ),
    ],
    options: { encryptContent: true, aroundRun: ({ taskId }, next) => within(taskId, next) },
    configure: (app) => app.use((_request, _response, next) => within('a request', next)),
  });
  ({ admin } = desk);
  tasks = desk.app.get(A2ATasksService);
  ann = await desk.caller('ann', 'claims', { tid: 'acme' });
  bob = await desk.caller('bob', 'claims', { tid: 'globex' });
});
afterAll(() => desk.close());

const owes = async ({ id }) =>
  (await admin.get(`deliveries?taskId=${id}&state=pending`)).items.length > 0;

/** The task's events, once it has had this many and owes no more. */
async function heard(task, count) {
  await until(async () => statesOf(all, task).length >= count && !(await owes(task)));
  return statesOf(all, task);
}

const failingOf = ({ id }) =>
  until(async () => (await admin.get(`deliveries?taskId=${id}&state=failing`)).items[0]);

describe('a listener hears', () => {
  test('of each pause and the end, with the caller and the labels as they then were', async () => {
    const [ours, theirs] = await Promise.all(
      [ann, bob].map(async (wire, n) => {
        const task = await wire.send(`C-${n}`, { skill: 'ask' });
        return wire.answer(await wire.answer(task, 'yes'), 'yes');
      }),
    );
    const states = ['INPUT_REQUIRED', 'INPUT_REQUIRED', 'COMPLETED'];
    expect([await heard(ours, 3), await heard(theirs, 3)]).toEqual([states, states]);
    const events = all.filter(({ taskId }) => taskId === theirs.id);
    expect(events[0]).toEqual({
      id: expect.any(String),
      taskId: theirs.id,
      agent: 'claims',
      skill: 'ask',
      state: 'TASK_STATE_INPUT_REQUIRED',
      caller: expect.objectContaining({
        id: 'bob',
        claims: expect.objectContaining({ tid: 'globex' }),
      }),
      labels: { claim: 'C-1', stage: 'asked' },
      contexts: [theirs.id],
    });
    expect(events.map(({ labels }) => labels.stage)).toEqual(['asked', 'answered', 'answered']);
    expect(statesOf(ends, ours)).toEqual(['COMPLETED']);
  });

  test('only of what its filter names', async () => {
    const task = await ann.send('x');
    expect(await heard(task, 1)).toEqual(['COMPLETED']);
    const { items } = await admin.get(`deliveries?taskId=${task.id}`);
    expect(items.map(({ listener }) => listener).sort()).toEqual(['All.on', 'moody']);
  });

  test('of a rejection, a cancel and a deadline', async () => {
    const [rejected, canceled, late] = await Promise.all(
      ['reject', 'ask', 'late'].map((skill) => ann.send('x', { skill })),
    );
    await ann.call('CancelTask', { id: canceled.id });
    expect(await heard(rejected, 1)).toEqual(['REJECTED']);
    expect(await heard(canceled, 2)).toEqual(['INPUT_REQUIRED', 'CANCELED']);
    expect(await heard(late, 2)).toEqual(['INPUT_REQUIRED', 'FAILED']);
  });

  test('of each end of a task that is retried', async () => {
    const task = await ann.send('x', { skill: 'flaky' });
    await admin.post(`tasks/${task.id}/retry`);
    await heard(task, 2);
    mended.add(task.id);
    await admin.post(`tasks/${task.id}/retry`);
    expect(await heard(task, 3)).toEqual(['FAILED', 'FAILED', 'COMPLETED']);
  });

  test('of a block, with its reason', async () => {
    const task = await ann.send('x', { skill: 'buggy' });
    expect(await heard(task, 1)).toEqual(['ERROR']);
    const { code, message, since } = (await admin.get(`tasks/${task.id}`)).blocked;
    expect(message).toMatch('A bug.');
    expect(all.find(({ taskId }) => taskId === task.id)).toMatchObject({
      state: 'TASK_STATE_WORKING',
      blocked: { code, message, since },
    });
  });

  test("of a child that its parent's failure blocks, and that its parent's cancel ends", async () => {
    const [failed, canceled] = await Promise.all(
      [1, 2].map(() => ann.start('x', { skill: 'parent' })),
    );
    const childOf = ({ id }) =>
      until(
        async () => (await desk.sql('SELECT id FROM $schema.task WHERE parent_id = $1', [id]))[0],
      );
    const children = [await childOf(failed), await childOf(canceled)];
    await tasks.signal(failed.id, 'fail', true);
    await ann.call('CancelTask', { id: canceled.id });
    expect(await heard(failed, 1)).toEqual(['FAILED']);
    expect(await heard(children[0], 1)).toEqual(['PARENT_FAILED']);
    expect(await heard(children[1], 1)).toEqual(['CANCELED']);
    expect(all.find(({ taskId }) => taskId === children[1].id).parentId).toBe(canceled.id);
  });

  test('of a task that has a webhook too', async () => {
    const receiver = await startReceiver();
    const task = await ann.send('x', withWebhook({ url: receiver.url }));
    expect(await heard(task, 1)).toEqual(['COMPLETED']);
    expect(receiver.requests).toHaveLength(1);
    await receiver.close();
  });

  test('of a change only if it commits, and the change commits only with its event', async () => {
    const task = await ann.send('x', { skill: 'ask' });
    await desk.sql(
      `ALTER TABLE $schema.webhook_delivery ADD CHECK (task_id <> '${task.id}' OR task_state <> 'TASK_STATE_CANCELED')`,
    );
    expect((await ann.rpc('CancelTask', { id: task.id })).error.code).toBe(-32603);
    expect(await ann.get(task.id)).toEqual(task);
    expect(await heard(task, 1)).toEqual(['INPUT_REQUIRED']);
  });
});

describe('a listener that fails', () => {
  test("is shown to operators, holds up only its own task's events, and goes on when resent", async () => {
    moods.set('kim', () => Promise.reject(new A2AError('UNAVAILABLE', 'The \0ledger is down.')));
    const kim = await desk.caller('kim', 'claims', { tid: 'acme' });
    const task = await kim.send('x', { skill: 'ask' });
    await kim.call('CancelTask', { id: task.id });
    const delivery = await failingOf(task);
    expect(delivery).toMatchObject({
      listener: 'moody',
      url: null,
      tenant: 'acme',
      taskState: 'TASK_STATE_INPUT_REQUIRED',
      lastError: 'A2AError: The \uFFFDledger is down.',
    });
    expect(await admin.get('stats')).toMatchObject({ failingDeliveries: 1, failingEvents: 1 });
    expect((await admin.get('listeners')).items).toContainEqual(
      expect.objectContaining({ id: 'moody', replicas: 1, pending: 2, dead: 0 }),
    );
    expect(await heard(await ann.send('x'), 1)).toEqual(['COMPLETED']);

    await until(() => statesOf(moody, task).length >= 2);
    expect(new Set(statesOf(moody, task))).toEqual(new Set(['INPUT_REQUIRED']));
    moods.delete('kim');
    expect((await admin.post('deliveries/retry', { listener: 'moody' })).body.count).toBe(1);
    expect(await heard(task, 2)).toEqual(['INPUT_REQUIRED', 'CANCELED']);
    const tries = moody.filter(({ taskId }) => taskId === task.id);
    expect(tries.pop().state).toBe('TASK_STATE_CANCELED');
    expect(new Set(tries.map(({ id }) => id))).toEqual(new Set([delivery.id]));
  });

  test('keeps its task from being deleted, and leaves nothing of it in the clear or in a job', async () => {
    moods.set('eve', () => Promise.reject(new Error('A diagnosis.')));
    const task = await (await desk.caller('eve', 'claims', { tid: 'initech' })).send('x');
    const { id } = await failingOf(task);
    expect((await admin.request('DELETE', `tasks/${task.id}`)).status).toBe(409);
    const stored = await desk.sql(`SELECT j::text FROM $schema.job j
      UNION ALL SELECT last_error FROM $schema.webhook_delivery`);
    expect(JSON.stringify(stored)).toContain(id);
    expect(JSON.stringify(stored)).not.toMatch(new RegExp(`diagnosis|initech|${task.id}`));

    moods.delete('eve');
    await admin.post(`deliveries/${id}/retry`);
    await heard(task, 1);
    expect((await admin.request('DELETE', `tasks/${task.id}`)).status).toBe(204);
    expect(await desk.sql('SELECT FROM $schema.webhook_delivery WHERE id = $1', [id])).toEqual([]);
  });

  test('for too long leaves a dead event, which an operator can send again', async () => {
    moods.set('lee', () => throwError(() => new Error('No.')));
    const task = await (await desk.caller('lee', 'claims')).send('x');
    const { id } = await failingOf(task);
    await desk.sql(`UPDATE $schema.webhook_delivery SET queued_at = '2000-01-01' WHERE id = $1`, [
      id,
    ]);
    await until(async () => (await failingOf(task)).state === 'dead');
    moods.delete('lee');
    const before = statesOf(moody, task).length;
    await admin.post(`deliveries/${id}/retry`);
    await heard(task, 1);
    expect(statesOf(moody, task)).toHaveLength(before + 1);
  });

  test.each(['has been delivered', 'is in its call'])(
    "ends on a task's latest event, which %s when a dead one is sent again",
    async (when) => {
      let release;
      const isInCall = when === 'is in its call';
      moods.set('lou', (_, { state }) => {
        if (state === 'TASK_STATE_INPUT_REQUIRED') throw new Error('No.');
        return isInCall && new Promise((resolve) => (release = resolve));
      });
      const lou = await desk.caller('lou', 'claims');
      const task = await lou.send('x', { skill: 'ask' });
      const { id } = await failingOf(task);
      await desk.sql(`UPDATE $schema.webhook_delivery SET queued_at = '2000-01-01' WHERE id = $1`, [
        id,
      ]);
      await until(async () => (await failingOf(task)).state === 'dead');
      await lou.call('CancelTask', { id: task.id });
      await (isInCall ? until(() => release) : heard(task, 2));

      moods.delete('lou');
      await admin.post('deliveries/retry', { listener: 'moody', taskId: task.id });
      release?.();
      await heard(task, 2);
      expect(statesOf(moody, task).slice(-3)).toEqual(['CANCELED', 'INPUT_REQUIRED', 'CANCELED']);
    },
  );

  test('by hanging holds up no other task, of its tenant or of another', async () => {
    const releases = [];
    moods.set('max', () => new Promise((resolve) => releases.push(resolve)));
    const max = await desk.caller('max', 'claims', { tid: 'acme' });
    const stuck = await Promise.all(Array.from({ length: 70 }, () => max.send('x')));
    await until(() => releases.length === stuck.length);
    for (const wire of [ann, bob])
      expect(await heard(await wire.send('x'), 1)).toEqual(['COMPLETED']);
    for (const release of releases) release();
    await heard(stuck[0], 1);
  });

  test('by outlasting its timeoutMs has its signal aborted, and is called again', async () => {
    const signals = [];
    moods.set('ned hasty', ({ signal }) => signals.push(signal) === 1 && new Promise(() => {}));
    const task = await (await desk.caller('ned', 'claims')).send('x', { skill: 'reject' });
    await heard(task, 1);
    expect(signals.map(({ aborted }) => aborted)).toEqual([true, false]);
    expect((await admin.get(`deliveries?taskId=${task.id}&listener=Hasty.on`)).items).toMatchObject(
      [{ attempts: 2, lastError: 'TimeoutError: It did not return within 50 ms (timeoutMs).' }],
    );
  });
});

test('a listener can purge the task that it is told of, once the others have been told', async () => {
  const results = [];
  moods.set('pia', async (_, event) => {
    await until(() => statesOf(all, { id: event.taskId }).length > 0);
    results.push(await tasks.purge({ caller: 'pia' }));
  });
  const task = await (await desk.caller('pia', 'claims')).start('x');
  await until(() => results.length > 0);
  expect(results).toMatchObject([{ taskIds: [task.id], kept: [] }]);
});

test('a listener that a replica has cannot be forgotten, and an unknown one is not found', async () => {
  expect((await admin.post('listeners/moody/forget')).status).toBe(409);
  expect((await admin.post('listeners/nobody/forget')).status).toBe(404);
  expect((await admin.post('listeners/%00/forget')).status).toBe(404);
});
