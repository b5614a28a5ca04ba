import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { A2AAgent, Run, Skill } from 'nest-a2a';
import { Observable } from 'rxjs';
import { startApp } from '../support/app.js';
import { until } from '../support/until.js';
import { outputsOf, stateOf, statusText } from '../support/wire.js';

const description = 'A skill.';
const seen = new Map();
const say = (run, text) => run.artifact({ parts: [{ text }] });
const retries = { retries: 3, backoffMs: 1 };

/** Ticks until it is closed, and records that it was. */
const ticker = ({ taskId }) =>
  new Observable<string>((observer) => {
    const timer = setInterval(() => observer.next('x'), 10);
    return () => {
      clearInterval(timer);
      seen.set(`closed ${taskId}`, true);
      throw new Error('A clean-up may throw.');
    };
  });

@A2AAgent({ id: 'branches', name: 'Branches', description })
class BranchingAgent {
  @Skill({ description, default: true }) async beside(@Run() run) {
    const branch = async () => {
      for (const text of ['one', 'two', 'three']) await say(run, text);
    };
    await Promise.all([
      branch(),
      sleep(seen.has(run.taskId) ? 100 : 0).then(() => run.suspend('go', { prompt: 'Go?' })),
    ]);
  }
  @Skill({ description }) async overtaken(@Run() run) {
    const isReplay = seen.has(run.taskId);
    if (isReplay) await say(run, 'new');
    await say(run, 'old');
    await run.suspend('go', { prompt: 'Go?' });
  }
  @Skill({ description }) async sibling(@Run() run) {
    seen.set(run.taskId, run.signal);
    const failing = run.step('b', () => sleep(50).then(() => Promise.reject(new Error('No.'))));
    await Promise.all([run.stream('a', () => ticker(run)), failing]);
  }
  @Skill({ description }) async leaves(@Run() run) {
    await run.race('r', { a: () => run.stream('a', () => ticker(run)), b: () => sleep(50) });
  }
  @Skill({ description }) endless(@Run() run) {
    return ticker(run);
  }
  @Skill({ description }) async awaitsLate(@Run() run) {
    const early = run.step('early', () => Promise.reject(new Error('No.')));
    await sleep(100);
    return early.catch(() => 'caught');
  }
  @Skill({ description }) async floods(@Run() run) {
    void run.progress('x'.repeat(200_000));
    await sleep(50);
  }
  @Skill({ description }) async nested(@Run() run) {
    let tries = 0;
    async function* flaky() {
      yield `try ${++tries}`;
      if (tries < 3) throw new Error('Busy.');
    }
    await run.step('outer', () => run.stream('inner', flaky), retries);
  }
  @Skill({ description }) async reports(@Run() run) {
    let tries = 0;
    const report = async () => {
      await run.artifact({ name: 'report', parts: [{ text: `try ${++tries}` }] });
      if (tries < 3) throw new Error('Busy.');
    };
    await run.step('report', report, retries);
  }
}

let server, agent;
beforeAll(async () => {
  server = await startApp({
    providers: [BranchingAgent],
    options: { limits: { outputBytes: 100_000 } },
  });
  agent = server.agent('branches');
});
afterAll(() => server.close());

describe('a pause loses no artifact', () => {
  test.each([
    ['beside', ['one', 'two', 'three']],
    ['overtaken', ['old', 'new']],
  ])('of the branch in "%s"', async (skill, outputs) => {
    const paused = await agent.send('', { skill });
    seen.set(paused.id, true);
    expect(outputsOf(await agent.answer(paused, 'yes'))).toEqual(outputs);
  });
});

describe('a stream is closed', () => {
  const closed = ({ id }) => until(() => seen.get(`closed ${id}`));

  test('when another branch fails the task, which also aborts the signal', async () => {
    const task = await agent.send('', { skill: 'sibling' });
    expect([stateOf(task), seen.get(task.id).reason.code]).toEqual(['FAILED', 'failed']);
    await closed(task);
  });

  test('when it loses a race', async () => {
    const task = await agent.send('', { skill: 'leaves' });
    expect(stateOf(task)).toBe('COMPLETED');
    await closed(task);
  });

  test('on a cancel, though its clean-up throws', async () => {
    const task = await agent.start('', { skill: 'endless' });
    await until(async () => (await agent.get(task.id)).artifacts);
    expect(stateOf(await agent.call('CancelTask', { id: task.id }))).toBe('CANCELED');
    await closed(task);
  });
});

describe('a call that fails before it is awaited', () => {
  test('can still be caught', async () => {
    expect(outputsOf(await agent.send('', { skill: 'awaitsLate' }))).toEqual(['caught']);
  });

  test('fails the task if it is past the output limit', async () => {
    expect(statusText(await agent.send('', { skill: 'floods' }))).toMatch('limits.outputBytes');
  });
});

test.each(['nested', 'reports'])(
  'the next try of the step in "%s" replaces the last',
  async (skill) => {
    const task = await agent.send('', { skill });
    expect([stateOf(task), outputsOf(task)]).toEqual(['COMPLETED', ['try 3']]);
  },
);
