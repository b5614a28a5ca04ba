import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { Test } from '@nestjs/testing';
import { metrics } from '@opentelemetry/api';
import { MeterProvider, MetricReader } from '@opentelemetry/sdk-metrics';
import { AgentTester } from 'nest-a2a/testing';
import { Clock } from '../../src/lib/clock.js';
import { script, ScriptAgent } from '../support/scripts.js';

class Reader extends MetricReader {
  async onShutdown() {}
  async onForceFlush() {}
}

const HOUR = 3600_000;
const DAY = 24 * HOUR;
const reader = new Reader();
let tester;

// On the embedded database, which is the tester's default.
beforeAll(async () => {
  metrics.setGlobalMeterProvider(new MeterProvider({ readers: [reader] }));
  tester = await AgentTester.start((a2a) =>
    Test.createTestingModule({ imports: [a2a], providers: [ScriptAgent] }).compile(),
  );
});
afterAll(async () => {
  await tester.close();
  metrics.disable();
});

const approvers = { ids: ['maria'] };
const escalate = { afterMs: 3 * DAY, approvers: { ids: ['cfo'] } };
const yes = (id) => ({ approved: true, by: { id } });
const ask = (options) => (run) =>
  run.approval('sign-off', { prompt: 'Pay?', approvers, ...options });

test('reminders and escalation come once each, over restarts, and stop at the decision', async () => {
  const told = [];
  const notify = (notice) => void told.push(notice);
  const reasons = () => told.map(({ reason }) => reason);
  const options = { notify, escalate, remindAfterMs: [2 * DAY, DAY, DAY, 5 * DAY] };
  const asked = await tester.send(
    script(async (run) => {
      await ask(options)(run);
      await run.sleep('due', 10 * DAY);
      return 'paid';
    }),
  );
  expect(reasons()).toEqual(['opened']);
  await tester.advance(DAY);
  await tester.restart();
  await tester.advance(DAY);
  expect(reasons()).toEqual(['opened', 'reminder', 'reminder']);
  await expect(tester.vote(asked, yes('cfo'))).rejects.toMatchObject({ status: 404 });

  await tester.advance(DAY);
  expect(told[3]).toMatchObject({ reason: 'escalated', approvers: escalate.approvers });
  expect(new Set(told.map(({ id, url }) => id + url)).size).toBe(1);
  expect((await tester.wait(asked.handle.taskId)).approvalId).toBe(told[0].id);
  expect((await tester.vote(asked, yes('cfo'))).finishReason).toBe('waiting');
  await tester.advance(10 * DAY);
  expect((await tester.wait(asked.handle.taskId)).text).toBe('paid');
  expect(told).toHaveLength(4);
});

test('escalation holds by the clock, with no run to wake', async () => {
  const [early, late] = [
    await tester.send(script(ask({ escalate }))),
    await tester.send(script(ask({ escalate }))),
  ];
  await tester.vote(early, yes('maria'));
  tester.module.get(Clock).shiftMs += 3 * DAY;
  expect((await tester.vote(late, yes('cfo'))).data.approved).toBe(true);
  await expect(tester.vote(early, yes('cfo'))).rejects.toMatchObject({ status: 404 });
});

test('an expiry throws in the skill, and refuses later votes', async () => {
  const asked = await tester.send(
    script((run) => ask({ expiresInMs: DAY })(run).catch(({ name }) => name)),
  );
  await tester.advance(DAY);
  expect((await tester.wait(asked.handle.taskId)).text).toBe('SuspensionExpiredError');
  await expect(tester.vote(asked, yes('maria'))).rejects.toMatchObject({
    status: 409,
    message: 'The approval expired before it was decided.',
  });
});

test('a notify that throws is tried again under the same key, over a restart, until it gets through', async () => {
  const keys = [];
  const notify = ({ idempotencyKey }) => {
    if (keys.push(idempotencyKey) < 4) throw new Error('The mail server is away.');
  };
  const asked = await tester.send(script(ask({ notify })));
  expect(asked.finishReason).toBe('suspended');
  await tester.restart();
  await tester.advance(DAY);
  expect(keys).toEqual([keys[0], keys[0], keys[0], keys[0]]);
  expect((await tester.vote(asked, yes('maria'))).finishReason).toBe('stop');
});

test('a notify that keeps throwing backs off, delays no later notice, and stops at the decision', async () => {
  const tried = [];
  const notify = ({ reason }) => {
    tried.push(reason);
    if (reason === 'opened') throw new Error('The mail server is away.');
  };
  const asked = await tester.send(
    script(async (run) => {
      await ask({ notify, remindAfterMs: [HOUR] })(run);
      await run.sleep('due', DAY);
    }),
  );
  await tester.advance(HOUR);
  expect(tried.filter((reason) => reason === 'reminder')).toHaveLength(1);
  expect(tried.filter((reason) => reason === 'opened')).toHaveLength(19);
  await tester.vote(asked, yes('maria'));
  await tester.advance(DAY);
  expect((await tester.wait(asked.handle.taskId)).finishReason).toBe('stop');
  expect(tried).toHaveLength(20);
});

test("a vote on a child's approval gives the parent's result", async () => {
  const below = script(ask({}));
  const asked = await tester.send(
    script(async (run) => (await run.delegate('pay', ScriptAgent, below)).data),
  );
  expect((await tester.vote(asked, yes('maria'))).data.approved).toBe(true);
});

test('an approval that the skill forgot to await holds the task', async () => {
  const asked = await tester.send(script((run) => void ask({})(run)));
  expect(asked.finishReason).toBe('suspended');
});

test('votes are counted by how they left their approval, and a repeat is not', async () => {
  const declined = async () =>
    (await reader.collect()).resourceMetrics.scopeMetrics
      .flatMap((scope) => scope.metrics)
      .filter(({ descriptor }) => descriptor.name === 'a2a.approvals.votes')
      .flatMap(({ dataPoints }): any[] => dataPoints)
      .filter(({ attributes }) => attributes['a2a.approval.state'] === 'declined')
      .map(({ value }) => value);
  const asked = await tester.send(script(ask({})));
  for (let n = 0; n < 2; n++) await tester.vote(asked, { ...yes('maria'), approved: false });
  expect(await declined()).toEqual([1]);
});
