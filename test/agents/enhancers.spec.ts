import { Injectable, Scope, UseGuards, UseInterceptors } from '@nestjs/common';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { A2AAgent, Run, Skill } from 'nest-a2a';
import { finalize } from 'rxjs';
import { tokenFor } from '../support/tokens.js';
import { until } from '../support/until.js';
import { outputsOf, stateOf } from '../support/wire.js';
import { notebook, play, script, startScripts } from '../support/scripts.js';

describe.each([
  ['a shared agent', Scope.DEFAULT],
  ['a request-scoped agent', Scope.REQUEST],
])('the enhancers of %s', (_, scope) => {
  let app, agent, canActivate;
  const finalized: string[] = [];

  const interceptor = {
    intercept(context, next) {
      const { taskId } = context.switchToHttp().getRequest().run;
      return next.handle().pipe(finalize(() => finalized.push(taskId)));
    },
  };

  @A2AAgent({ id: 'enhanced', name: 'Enhanced', description: 'Runs what a test gives it.' })
  @Injectable({ scope })
  class EnhancedAgent {
    @Skill({ description: 'Behind a guard.', default: true })
    @UseGuards({ canActivate: () => canActivate() })
    guarded(@Run() run) {
      return play(run);
    }

    @Skill({ description: 'Inside an interceptor.' })
    @UseInterceptors(interceptor)
    intercepted(@Run() run) {
      return play(run);
    }
  }

  beforeAll(async () => {
    app = await startScripts({ providers: [EnhancedAgent] });
    agent = app.agent('enhanced', { token: await tokenFor('caller') });
  });
  afterAll(() => app.close());

  /** A task that holds something, and has paused and left memory. */
  async function paused(skill) {
    canActivate = () => true;
    const { notes, note } = notebook();
    const hold = async (run) => {
      await run.step('hold', note('held'), { undo: note('released') });
      await run.suspend('ask', { prompt: 'Go on?' });
      return 'Done';
    };
    const task = await agent.send(script(hold), { skill });
    await app.unloaded(task);
    return { task, notes };
  }
  const undone = (task) => until(async () => (await app.row(task)).undo === 'done');

  test("run no guard in an undo's replay", async () => {
    const { task, notes } = await paused('guarded');
    let calls = 0;
    canActivate = () => (calls++, false);
    await agent.call('CancelTask', { id: task.id });
    await undone(task);
    expect([notes, calls]).toEqual([['held', 'released'], 0]);
  });

  test('end a task that a guard refuses at a wake, which is then undone', async () => {
    const { task, notes } = await paused('guarded');
    canActivate = () => false;
    expect(stateOf(await agent.answer(task, 'Yes'))).toMatch(/FAILED|REJECTED/);
    await undone(task);
    expect(notes).toEqual(['held', 'released']);
  });

  test("let a task go on whose guard's dependency was down at a wake", async () => {
    const { task, notes } = await paused('guarded');
    let calls = 0;
    canActivate = () => ++calls > 1 || Promise.reject(new Error('The directory is down.'));
    expect([outputsOf(await agent.answer(task, 'Yes')), notes]).toEqual([['Done'], ['held']]);
  });

  test('are unsubscribed once for each run, at an unload as at the end', async () => {
    const { task } = await paused('intercepted');
    const count = () => finalized.filter((id) => id === task.id).length;
    await until(() => count() === 1);
    expect([outputsOf(await agent.answer(task, 'Yes')), count()]).toEqual([['Done'], 2]);
  });
});
