import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { Test } from '@nestjs/testing';
import { A2AAgent, Input, Run, Skill } from 'nest-a2a';
import { AgentTester } from 'nest-a2a/testing';
import { z } from 'zod';
import { until } from '../support/until.js';
import { outputsOf, stateOf } from '../support/wire.js';

const performed = [];
let instances = 0;
let calls = 0;

@A2AAgent({ id: 'pay', name: 'Pay', description: 'Pays.', scopes: ['pay'] })
class PayAgent {
  private readonly instance = ++instances;

  @Skill({ description: 'Pays once approved.', default: true })
  async pay(@Input(z.object({ sum: z.number() })) { sum }, @Run() run) {
    await run.step('quote', () => performed.push(run.taskId));
    const schema = z.object({ approved: z.boolean() });
    await run.suspend('confirm', { prompt: `Pay ${sum}?`, schema, approverScopes: ['boss'] });
    return { sum, for: run.caller.id, by: run.answeredBy.id, instance: this.instance };
  }

  @Skill({ description: 'Hangs until a restart.' })
  async hang(@Run() run) {
    const first = await run.step('note', () => (performed.push(run.taskId), this.instance));
    await run.progress('Hanging.');
    if (first === this.instance) await new Promise(() => {});
    return 'recovered';
  }

  @Skill({ description: 'Backs off for minutes, beside a step that has a timeout.' })
  async flaky(@Run() run) {
    const failOnce = () => (++calls % 2 === 0 ? 'up' : Promise.reject(new Error('Down.')));
    const busy = run.step('busy', () => sleep(300, 'in time'), { timeoutMs: 15_000 });
    for (let n = 0; n < 10; n++)
      await run.step(`try ${n}`, failOnce, { retries: 1, backoffMs: 20_000 });
    return busy;
  }

  @Skill({ description: 'Greets.', reply: 'message' })
  greet() {
    return 'Hello.';
  }
}

let tester;
beforeAll(async () => {
  tester = await AgentTester.start((a2a) =>
    Test.createTestingModule({ imports: [a2a], providers: [PayAgent] }).compile(),
  );
});
afterAll(() => tester.close());

const timesRun = (taskId) => performed.filter((id) => id === taskId).length;

describe('AgentTester, on the embedded database', () => {
  // In real time these back-offs would outlast the test's timeout.
  test('moves time past short back-offs, but not while a step is at work', async () => {
    expect((await tester.send('go', { skill: 'flaky' })).text).toBe('in time');
  });

  test('sends, sees the pause, restarts and answers', async () => {
    const paused = await tester.send({ sum: 5 });
    expect(paused).toMatchObject({ finishReason: 'suspended', prompt: 'Pay 5?' });
    await tester.restart();
    const done = await tester.answer(paused, 'yes', { by: { id: 'grace' } });
    expect(done).toMatchObject({
      finishReason: 'stop',
      data: { sum: 5, for: 'app', by: 'grace', instance: 2 },
    });
    expect(timesRun(paused.task.id)).toBe(1);
  });

  test('restarts in the middle of a run, which goes on past its finished steps', async () => {
    const { id } = await tester.tasks.start({ skill: 'hang', text: 'go' });
    await until(async () => (await tester.tasks.get(id)).status.message);
    await tester.restart();
    expect([(await tester.wait(id)).text, timesRun(id)]).toEqual(['recovered', 1]);
  });

  test('gets a direct reply', async () => {
    expect(await tester.send('hi', { skill: 'greet' })).toMatchObject({
      finishReason: 'stop',
      text: 'Hello.',
    });
  });
});

describe('A2ATasksService', () => {
  const pause = async (options = {}) =>
    (await tester.tasks.send({ data: { sum: 1 }, ...options })).task;

  test('starts a task for a caller, once for each message id', async () => {
    const options = { messageId: 'order-1', caller: { id: 'ada', scopes: ['pay'] } };
    const { id } = await pause(options);
    expect((await pause(options)).id).toBe(id);
    await tester.tasks.answer(id, { data: { approved: true } });
    expect(outputsOf(await tester.tasks.wait(id))).toMatchObject([{ for: 'ada', by: 'app' }]);
  });

  test.each([
    [{ caller: { id: 'ada' } }, 'PERMISSION_DENIED'],
    [{ agent: 'nobody' }, 'AGENT_NOT_FOUND'],
    [{ contextId: 'a\0b' }, 'INVALID_PARAMS'],
    [{ data: { sum: 'five' } }, 'INVALID_PARAMS'],
  ])('refuses to start with %j', async (options, reason) => {
    await expect(pause(options)).rejects.toMatchObject({ reason });
  });

  test('throws for an invalid answer and a stale one, and leaves the task paused', async () => {
    const { id } = await pause();
    await expect(tester.tasks.answer(id, { text: 'maybe' })).rejects.toThrow('answer yes or no');
    await expect(tester.tasks.answer(id, { text: 'yes', suspensionId: 'old' })).rejects.toThrow(
      'moved on',
    );
    expect(stateOf(await tester.tasks.get(id))).toBe('INPUT_REQUIRED');
  });

  test('admits one of two answers given at once', async () => {
    const { id } = await pause();
    const results = await Promise.allSettled(
      ['yes', 'no'].map((text) => tester.tasks.answer(id, { text })),
    );
    expect(results.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
  });

  test('stops waiting when its signal aborts, and cancels', async () => {
    const { id } = await tester.tasks.start({ skill: 'hang', text: 'go' });
    await expect(tester.tasks.wait(id, { signal: AbortSignal.timeout(50) })).rejects.toMatchObject({
      name: 'TimeoutError',
    });
    expect(stateOf(await tester.tasks.cancel(id))).toBe('CANCELED');
    await expect(tester.tasks.get('no-such-task')).rejects.toMatchObject({
      reason: 'TASK_NOT_FOUND',
    });
  });
});
