import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { Listeners } from '../../src/scheduler/listeners/listeners.js';
import { startDesk } from '../admin/support/admin.js';
import { ClaimsAgent, listener, statesOf } from './support/claims.js';
import { databaseUrl, describeOnPostgres, freshStore } from '../support/database.js';
import { until } from '../support/until.js';
import { Cluster } from '../support/replicas/cluster.js';

describeOnPostgres('an event whose replica is killed', () => {
  let cluster;
  beforeEach(() => {
    const agents = 'test/support/replicas/listening-agents.ts';
    cluster = new Cluster(databaseUrl, { agents, runs: { leaseMs: 2000 } });
  });
  afterEach(() => cluster.stop());

  test("comes again on another, under its id and before the task's next", async () => {
    const killed = await cluster.start('killed');
    const task = await killed.send('', { skill: 'ask' });
    await cluster.reached(task, 'TASK_STATE_INPUT_REQUIRED@killed');
    await killed.answer(task, 'yes');
    await killed.stop('SIGKILL');
    cluster.open(task);
    await cluster.start('heir');

    await cluster.reached(task, 'TASK_STATE_COMPLETED@heir');
    const events = cluster.notes(task).filter(({ event }) => event);
    expect(events.map(({ what, replica }) => `${what}@${replica}`)).toEqual([
      'TASK_STATE_INPUT_REQUIRED@killed',
      'TASK_STATE_INPUT_REQUIRED@heir',
      'TASK_STATE_COMPLETED@heir',
    ]);
    expect(events[1].event).toBe(events[0].event);
  });
});

describeOnPostgres('replicas with different listeners', () => {
  let store, running, events, gateway, ann;
  async function start(providers, options = {}) {
    const desk = await startDesk({ providers, options: { ...store, ...options } });
    running.add(desk);
    return { ...desk, close: () => running.delete(desk) && desk.close() };
  }
  const books = (options = {}, name = 'Books') =>
    listener(name, options, (event) => events.push({ ...event, by: name }));
  const sweep = () => gateway.app.get(Listeners).sweep();
  const deliveriesOf = async ({ id }) => (await gateway.admin.get(`deliveries?taskId=${id}`)).items;

  beforeEach(async () => {
    [store, running, events] = [freshStore(), new Set(), []];
    // With one connection, a transaction that needed a second would wait for ever.
    gateway = await start([ClaimsAgent], { database: { ...store.database, poolSize: 1 } });
    ann = await gateway.caller('ann', 'claims');
  });
  afterEach(() => Promise.all([...running].map((desk: any) => desk.close())));

  test('owe events to a service that only listens, from its start and while it is away', async () => {
    const earlier = await ann.send('x');
    const service = await start([books({ agent: 'claims' })]);
    const first = await ann.send('x');
    await until(() => events.length === 1);
    await service.close();

    const second = await ann.send('x');
    expect(await deliveriesOf(second)).toMatchObject([
      { state: 'pending', lastError: expect.stringMatching(/^No running replica calls this/) },
    ]);
    expect((await gateway.admin.get('stats')).failingEvents).toBe(1);
    await sweep();
    await start([books({ id: 'Books.on' }, 'Renamed')]);
    await until(() => events.length === 2);
    expect(events).toMatchObject([
      { taskId: first.id, by: 'Books' },
      { taskId: second.id, by: 'Renamed' },
    ]);
    expect(await deliveriesOf(earlier)).toEqual([]);
  });

  test('call a listener only for its own filter, while a deploy changes that', async () => {
    const [paused, ended] = ['TASK_STATE_INPUT_REQUIRED', 'TASK_STATE_CANCELED'];
    const pauseAndEnd = async () => {
      const task = await ann.send('x', { skill: 'ask' });
      return ann.call('CancelTask', { id: task.id });
    };
    const old = await start([books({ id: 'books', states: [paused] }, 'Old')]);
    const next = await start([books({ id: 'books', states: [ended] }, 'New')]);
    await pauseAndEnd();
    await until(() => events.length === 2);
    expect(events).toMatchObject([
      { state: paused, by: 'Old' },
      { state: ended, by: 'New' },
    ]);

    await Promise.all([old.close(), next.close()]);
    const between = await pauseAndEnd();
    await start([books({ id: 'books', states: [ended] }, 'New')]);
    await until(async () =>
      (await deliveriesOf(between)).every(({ state }) => state !== 'pending'),
    );
    expect(statesOf(events, between)).toEqual(['CANCELED']);
    expect(await deliveriesOf(await ann.send('x', { skill: 'ask' }))).toEqual([]);
  });

  test('keep the events of a listener that is gone, as dead after a day, until it is forgotten', async () => {
    await (await start([books({}, 'Forgotten'), books({}, 'Left')])).close();
    const task = await ann.send('x');
    expect((await gateway.admin.post('listeners/Forgotten.on/forget')).body).toEqual({
      id: 'Forgotten.on',
      dropped: 1,
    });
    expect((await gateway.admin.get('audit')).items).toMatchObject([
      { action: 'listener.forget', actor: 'olga', details: { listener: 'Forgotten.on' } },
    ]);

    await sweep();
    expect(await deliveriesOf(task)).toMatchObject([{ listener: 'Left.on', state: 'pending' }]);
    await gateway.sql(`UPDATE $schema.listener SET lost_at = lost_at - interval '25 hours'`);
    await sweep();
    expect(await deliveriesOf(task)).toMatchObject([{ listener: 'Left.on', state: 'dead' }]);
    expect((await gateway.admin.get('listeners')).items).toMatchObject([
      { id: 'Left.on', replicas: 0, pending: 0, dead: 1 },
    ]);
    expect(await gateway.sql('SELECT FROM $schema.job')).toEqual([]);

    const later = await ann.send('x');
    await sweep();
    expect(await deliveriesOf(later)).toMatchObject([{ listener: 'Left.on', state: 'dead' }]);
    await start([books({}, 'Left')]);
    await gateway.admin.post('deliveries/retry', { listener: 'Left.on' });
    await until(() => events.length === 2);
    expect(new Set(events.map(({ taskId }) => taskId))).toEqual(new Set([task.id, later.id]));
  });

  test('let a call finish at shutdown, and hand over one that outlasts the grace period', async () => {
    const calls = new Map();
    const slow = listener('Books', {}, ({ taskId }, { signal }) => {
      return new Promise((resolve) => calls.set(taskId, { resolve, signal }));
    });
    const leaving = await start([slow], { runs: { shutdownGraceMs: 1500 } });
    const [quick, stuck] = [await ann.send('x'), await ann.send('x')];
    await until(() => calls.size === 2);
    const closed = leaving.close();
    setTimeout(() => calls.get(quick.id).resolve(), 100);
    await closed;
    expect([quick, stuck].map(({ id }) => calls.get(id).signal.aborted)).toEqual([false, true]);

    await start([books()]);
    await until(async () => (await deliveriesOf(stuck))[0].state === 'delivered');
    expect(events.map(({ taskId }) => taskId)).toEqual([stuck.id]);
  });

  test('are called on one that runs no skill, and not on one that only reads', async () => {
    await start([books()], { runs: { concurrency: 0 } });
    await start([books({}, 'Reader')], { readOnly: true });
    const task = await ann.send('x');
    await until(() => events.length > 0);
    expect(events).toMatchObject([{ taskId: task.id, by: 'Books' }]);
    expect(await deliveriesOf(task)).toMatchObject([{ listener: 'Books.on' }]);
  });
});
