import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { Test } from '@nestjs/testing';
import { AgentTester } from 'nest-a2a/testing';
import { freshStore } from '../support/database.js';
import { ClaimsAgent, listener, statesOf } from '../events/support/claims.js';

const events = [];
let tester, onEvent;

beforeAll(async () => {
  const slow = listener('Slow', {}, async (event) => {
    await sleep(100);
    await onEvent?.(event);
    events.push(event);
  });
  tester = await AgentTester.start(
    (a2a) =>
      Test.createTestingModule({ imports: [a2a], providers: [ClaimsAgent, slow] })
        .setLogger({ log() {}, warn() {}, error() {} })
        .compile(),
    freshStore(),
  );
});
afterAll(() => tester.close());

const heard = ({ handle }) => statesOf(events, { id: handle.taskId });

test('the tester returns once the listeners have run, also for a task that blocks', async () => {
  expect(heard(await tester.send('x'))).toEqual(['COMPLETED']);
  await expect(tester.send('x', { skill: 'buggy' })).rejects.toThrow('A bug.');
  expect(events.at(-1).blocked.code).toBe('ERROR');
});

test('a listener that throws holds no test up, and is called again when time moves', async () => {
  onEvent = () => Promise.reject(new Error('Down.'));
  const paused = await tester.send('x', { skill: 'ask' });
  await tester.answer(paused, 'yes');
  expect(heard(paused)).toEqual([]);
  onEvent = undefined;
  await tester.advance(0);
  expect(heard(paused)).toEqual(['INPUT_REQUIRED', 'INPUT_REQUIRED']);
});

test('the result has what a listener did to the task', async () => {
  onEvent = ({ taskId, state }) =>
    state === 'TASK_STATE_INPUT_REQUIRED' && tester.tasks.answer(taskId, { text: 'yes' });
  const result = await tester.send('x', { skill: 'ask' });
  onEvent = undefined;
  expect(result.finishReason).toBe('stop');
  expect(heard(result)).toEqual(['INPUT_REQUIRED', 'INPUT_REQUIRED', 'COMPLETED']);
});

test('a task that is loaded has no events for what it did elsewhere', async () => {
  const done = await tester.send('x');
  const record = await tester.tasks.export(done.handle.taskId);
  await tester.tasks.purge({ skill: 'echo' });
  await tester.load(record);
  expect(heard(done)).toEqual(['COMPLETED']);
});
