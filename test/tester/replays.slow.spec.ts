import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { Test } from '@nestjs/testing';
import { A2AAgent, Run, Skill } from 'nest-a2a';
import { AgentTester } from 'nest-a2a/testing';

let count = 0;
const description = 'Breaks a rule.';

@A2AAgent({ id: 'careless', name: 'Careless', description })
class CarelessAgent {
  @Skill({ description, default: true })
  async readsOutside(@Run() run) {
    await run.suspend('ok', { prompt: `Pay ${++count}?` });
    return 'paid';
  }

  @Skill({ description })
  randomName(@Run() run) {
    return run.step(`pay ${++count}`, () => 'paid');
  }

  @Skill({ description })
  async parent(@Run() run) {
    return (await run.delegate('child', CarelessAgent, 'go', { skill: 'randomName' })).text;
  }

  @Skill({ description })
  async late(@Run() run) {
    await Promise.all([
      run.waitForSignal('go'),
      sleep(300).then(() => run.step('look', () => 'seen')),
    ]);
  }
}

function useTester(options = {}) {
  const used: any = {};
  beforeAll(async () => {
    used.tester = await AgentTester.start(
      (a2a) => Test.createTestingModule({ imports: [a2a], providers: [CarelessAgent] }).compile(),
      options,
    );
  });
  afterAll(() => used.tester.close());
  return used;
}

describe('AgentTester fails the first test of a skill', () => {
  const used = useTester();

  test('whose question changes on a replay', async () => {
    const paused = await used.tester.send('go');
    await expect(used.tester.answer(paused, 'yes')).rejects.toThrow(
      /DIVERGED.*the question "ok".*Pay \d+\?.*Pay \d+\?/s,
    );
  });

  test.each(['randomName', 'parent'])('that never waits, and would differ: %s', async (skill) => {
    await expect(used.tester.send('go', { skill })).rejects.toThrow(
      /randomName has ended, but a replay of it would be blocked.*the step "pay \d+"/s,
    );
  });

  test('that needs a late wake', async () => {
    const run = async () => {
      const { task } = await used.tester.send('go', { skill: 'late' });
      for (;;) await sleep(50).then(() => used.tester.wait(task.id));
    };
    await expect(run()).rejects.toThrow(/came to "look" after its run had been unloaded/);
  });
});

describe('with replayAtEnd: false', () => {
  const used = useTester({ replayAtEnd: false });

  test('an ended task is not replayed', async () => {
    expect((await used.tester.send('go', { skill: 'randomName' })).text).toBe('paid');
  });
});
