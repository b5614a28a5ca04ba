import { afterAll, afterEach, beforeAll, expect, test } from '@jest/globals';
import { metrics } from '@opentelemetry/api';
import { MeterProvider, MetricReader } from '@opentelemetry/sdk-metrics';
import { A2AAgent, Skill } from 'nest-a2a';
import { TaskQueue } from '../../src/store/task/task-queue.js';
import { Admin } from '../admin/support/admin.js';
import { notebook, script, startScripts } from '../support/scripts.js';
import { block } from '../support/writes.js';
import { describeOnPostgres } from '../support/database.js';
import { tokenFor } from '../support/tokens.js';
import { sorted } from '../support/sorted.js';
import { until } from '../support/until.js';
import { message, stateOf } from '../support/wire.js';

@A2AAgent({ id: 'direct', name: 'Direct', description: 'Replies.' })
class DirectAgent {
  @Skill({ description: 'Replies.', reply: 'message', default: true }) reply() {
    return 'Hello.';
  }
  @Skill({ description: 'Queues.', concurrency: { limit: 1 } }) queued() {
    return 'Done.';
  }
}

class OnDemandReader extends MetricReader {
  protected async onForceFlush() {}
  protected async onShutdown() {}
}

describeOnPostgres('a paused skill', () => {
  const reader = new OnDemandReader();
  const PLAIN = 'agents/script/skills/plain';
  let a, b;
  const start = (options) => startScripts({ options, providers: [DirectAgent] });
  const reasonOf = async ({ id }) => (await a.admin.get(`tasks/${id}`)).queued?.reason;

  async function gauge(name, skill) {
    const all = (await reader.collect()).resourceMetrics.scopeMetrics.flatMap(
      (scope) => scope.metrics,
    );
    const { dataPoints }: any = all.find(({ descriptor }) => descriptor.name === name);
    return dataPoints.find(({ attributes }) => attributes['a2a.skill'] === skill).value;
  }

  beforeAll(async () => {
    metrics.setGlobalMeterProvider(new MeterProvider({ readers: [reader] }));
    // With no hints, only the database can have told the other replica in time.
    a = await start({ listen: false, runs: { maxBacklog: 4 } });
    b = await start(a.options);
  });
  afterEach(async () => {
    await a.admin.post('tasks/cancel', { agent: 'script' });
    await a.tasks.resume('script', 'plain');
  });
  afterAll(() => Promise.all([a.close(), b.close()]).finally(() => metrics.disable()));

  test('takes tasks, answers and signals on every replica, and runs none until it is resumed', async () => {
    const { notes, note } = notebook();
    const then = (wait, name) => (run) => wait(run).then(() => run.step('s', note(name)));
    const asking = await b.send(then((run) => run.suspend('ok', { prompt: 'Ok?' }), 'answered'));
    const listening = await b.start(then((run) => run.waitForSignal('go'), 'signaled'));
    await b.unloaded(listening);

    const pause = { agent: 'script', skill: 'plain', by: 'operator', since: expect.any(String) };
    expect((await a.admin.post(`${PLAIN}/pause`)).body).toEqual({
      ...pause,
      paused: true,
      waiting: 0,
    });
    const fresh = await b.start(note('new'));
    await b.caller.start('yes', { taskId: asking.id });
    await b.tasks.signal(listening.id, 'go');
    const tasks = [fresh, asking, listening];
    for (const task of tasks) await until(async () => (await reasonOf(task)) === 'paused');

    await b.close();
    b = await start(a.options);
    expect(stateOf(await b.send(note('other skill'), { skill: 'hurried' }))).toBe('COMPLETED');
    expect((await b.app.get(TaskQueue).wake([{ agent: 'script', skill: 'plain' }])).isReady).toBe(
      false,
    );
    expect((await b.admin.get('stats')).pausedSkills).toEqual([{ ...pause, waiting: 3 }]);
    expect((await b.admin.get('agents')).items[0].skills[0].paused).toEqual({
      ...pause,
      waiting: 3,
    });
    expect([notes, await gauge('a2a.skills.paused', 'plain')]).toEqual([['other skill'], 1]);

    expect((await b.admin.post(`${PLAIN}/resume`)).body).toEqual({
      agent: 'script',
      skill: 'plain',
      paused: false,
    });
    for (const task of tasks) await a.admin.untilState(task, 'COMPLETED');
    expect([sorted(notes), await gauge('a2a.skills.paused', 'plain')]).toEqual([
      ['answered', 'new', 'other skill', 'signaled'],
      0,
    ]);
  });

  test('is audited once for each change', async () => {
    for (const action of ['pause', 'pause', 'resume', 'resume'])
      await a.tasks[action]('script', 'plain', { by: { id: 'olga' } });
    const details = { agent: 'script', skill: 'plain' };
    expect((await a.admin.get('audit?actor=olga')).items).toMatchObject(
      ['skill.resume', 'skill.pause'].map((action) => ({ action, taskId: null, details })),
    );
  });

  test('stops a poller that would otherwise stay loaded', async () => {
    const task = await b.start((run) =>
      run.loop('poll', 0, async (n) => (await run.sleep('nap', 50), { next: n + 1 })),
    );
    await a.tasks.pause('script', 'plain');
    await until(async () => (await reasonOf(task)) === 'paused');
  });

  test('does not fill the backlog that other tenants and skills share', async () => {
    await a.tasks.pause('script', 'plain');
    for (const tid of ['a', 'b', 'c']) {
      const wire = a.agent('script', { token: await tokenFor('ann', [], { tid }) });
      for (let n = 0; n < 3; n++) await wire.start(script(() => n));
    }
    const other = a.agent('direct', { token: await tokenFor('bob') });
    expect(stateOf(await other.send('go', { skill: 'queued' }))).toBe('COMPLETED');
  });

  test('that replies with no task answers 503', async () => {
    await a.tasks.pause('direct', 'reply');
    const send = async (on) =>
      on
        .agent('direct', { token: await tokenFor('bob') })
        .rpc('SendMessage', { message: message('hi') });
    expect(await send(a)).toMatchObject({
      status: 503,
      error: { message: expect.stringContaining('paused') },
    });
    await until(async () => (await send(b)).status === 503);
    await a.tasks.resume('direct', 'reply');
    expect((await send(a)).status).toBe(200);
  });

  test('must be one that exists, and needs the admin scope', async () => {
    const { status, body } = await a.admin.post('agents/script/skills/plian/pause');
    expect([status, body.message]).toEqual([
      404,
      expect.stringMatching(/"script\/plian".*script\/plain/),
    ]);
    expect((await a.admin.post('agents/script/skills/a%00b/resume')).status).toBe(404);
    await expect(a.tasks.pause('script')).rejects.toThrow('skill must be');
    const onlyReads = new Admin(a.admin.url, await tokenFor('rita', ['a2a:read']));
    expect((await onlyReads.post(`${PLAIN}/pause`)).status).toBe(403);
    expect((await a.admin.get('stats')).pausedSkills).toEqual([]);
  });

  test('and blocked tasks have gauges that go back to 0', async () => {
    const task = await a.start((run) => run.waitForSignal('go'));
    await a.unloaded(task);
    await block(a, task);
    expect(await gauge('a2a.runs.blocked', 'plain')).toBe(1);
    await a.tasks.cancel(task.id);
    expect(await gauge('a2a.runs.blocked', 'plain')).toBe(0);
  });
});
