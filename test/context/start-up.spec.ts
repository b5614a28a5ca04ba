import { afterEach, expect, test } from '@jest/globals';
import { Global, Module } from '@nestjs/common';
import { ModuleRef } from '@nestjs/core';
import { A2AAgent, A2ATasksService, Run, Skill } from 'nest-a2a';
import { from, lastValueFrom } from 'rxjs';
import { EarlyRuns } from '../../src/scheduler/early-runs.js';
import { notebook, play, script } from '../support/scripts.js';
import { startApp } from '../support/app.js';
import { describeOnPostgres, freshStore } from '../support/database.js';
import { until } from '../support/until.js';
import { outputsOf } from '../support/wire.js';

@A2AAgent({ id: 'script', name: 'Script', description: 'Runs what a test gives it.' })
class ScriptAgent {
  @Skill({ description: 'Runs it.' }) plain(@Run() run) {
    return play(run);
  }
}

@A2AAgent({ id: 'limited', name: 'Limited', description: 'Takes turns.' })
class LimitedAgent {
  @Skill({ description: 'Takes turns.', concurrency: { limit: 1 } }) work() {}
}

describeOnPostgres("while the app's start-up hooks run", () => {
  const apps = [];
  afterEach(() => Promise.all(apps.splice(0).map((app) => app.close())));

  async function start(options, { providers = [], ...rest }: any = {}) {
    const app = await startApp({ options, providers: [ScriptAgent, ...providers], ...rest });
    apps.push(app);
    return app;
  }

  /** A provider with one hook, which is given `A2ATasksService`. */
  const hook = (work, name = 'onApplicationBootstrap') => ({
    provide: Symbol(name),
    inject: [A2ATasksService, ModuleRef],
    useFactory: (tasks, modules) => ({ [name]: () => work(tasks, modules) }),
  });

  /** Resolves after several heartbeats of the replicas, by when an open one would have taken the queue. */
  async function aWhile(other) {
    const beats = new Set();
    await until(async () => {
      const rows = await other.sql(`SELECT r::text AS beat FROM $schema.heartbeat r`);
      return beats.add(rows.map(({ beat }) => beat).join()).size > 6;
    });
  }

  test('no task runs: neither a queued one, nor one that a hook starts or sends without awaiting', async () => {
    const { notes, note } = notebook();
    const store = { ...freshStore(), runs: { leaseMs: 1000 } };
    const front = await start({ ...store, runs: { leaseMs: 1000, concurrency: 0 } });
    await front.agent('script').start(script(note('queued')));
    const slow = (name) => hook(() => aWhile(front).then(note(name)));

    @Global()
    @Module({ providers: [slow('global')] })
    class GlobalModule {}
    const eager = hook(async (tasks) => {
      await tasks.start({ text: script(note('started')) });
      void tasks.send({ text: script(note('sent')) });
    });
    @Module({ providers: [eager] })
    class FeatureModule {}
    await start(store, { imports: [GlobalModule, FeatureModule], providers: [slow('root')] });

    await until(() => notes.length === 5);
    expect(notes.slice(0, 2)).toEqual(['global', 'root']);
  });

  test('a task that onApplicationBootstrap awaits runs at once, and no other', async () => {
    const { notes, note } = notebook();
    const warmUp = hook(async (tasks) => {
      await tasks.start({ text: script(note('later')) });
      const { task } = await tasks.send({ text: script((run) => run.step('a', () => 'sent')) });
      const { id } = await tasks.start({ text: script(() => 'awaited') });
      notes.push(...outputsOf(task), ...outputsOf(await tasks.wait(id)));
      for await (const { artifactUpdate } of tasks.stream({ text: script(() => 'streamed') })) {
        if (artifactUpdate) notes.push(artifactUpdate.artifact.parts[0].text);
      }
    });
    await start({}, { providers: [warmUp] });
    await until(() => notes.length === 4);
    expect(notes).toEqual(['sent', 'awaited', 'streamed', 'later']);
  });

  test('a hook that would wait for ever is told why, and its task runs after start-up', async () => {
    const { notes } = notebook();
    const awaiting = (options, name?) =>
      hook((tasks) => tasks.send(options).catch(({ message }) => notes.push(message)), name);
    const listens = script((run) => run.waitForSignal('go'));
    const hooks = [
      awaiting({ agent: 'script', text: script(() => 'done') }, 'onModuleInit'),
      awaiting({ agent: 'limited', text: 'go' }),
      awaiting({ agent: 'script', text: listens }),
      // Through an Observable, which hides from a stack trace that the hook awaits it.
      hook((tasks, modules) => {
        modules.get(EarlyRuns, { strict: false }).patienceMs = 0;
        const sent = from(tasks.send({ agent: 'script', text: script(() => 'done') }));
        return lastValueFrom(sent).catch(({ message }) => notes.push(message));
      }),
    ];
    const { app } = await start({}, { providers: [LimitedAgent, ...hooks] });
    expect(notes.map((message): string => /since ([^.]+)/.exec(message)[1]).sort()).toEqual([
      'it must take its turn in the queue',
      'it waits for something else',
      'no task runs until the hooks are over',
      'onModuleInit is too early for any skill',
    ]);
    const tasks = app.get(A2ATasksService);
    const waiting = notes.find((message) => message.includes('something else'));
    await tasks.signal(/task (\S+),/.exec(waiting)[1], 'go');
    const completed = () => tasks.list({ state: 'TASK_STATE_COMPLETED' });
    await until(async () => (await completed()).items.length === 4);
  });
});
