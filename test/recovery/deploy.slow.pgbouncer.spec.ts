import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { databaseUrl, describeOnPostgres } from '../support/database.js';
import { until, untilState } from '../support/until.js';
import { message, outputsOf, questionOf, stateOf, statusText } from '../support/wire.js';
import { Cluster } from '../support/replicas/cluster.js';
import { summaryOf, textsAfter, upTo } from '../support/replicas/events.js';

describeOnPostgres('a deploy', () => {
  let cluster, old, next;
  const paused: any = {};
  beforeAll(async () => {
    // With one attempt and a long lease, only a hand-over can move a run.
    const runs = { maxAttempts: 1, leaseMs: 120_000, shutdownGraceMs: 3000, replayGraceMs: 3000 };
    cluster = new Cluster(databaseUrl, { runs });
    [old, next] = await Promise.all([
      cluster.start('old'),
      cluster.start('next', { deployed: true }),
    ]);
    for (const skill of ['legacy', 'changing', 'growing'])
      paused[skill] = await old.send('', { skill });
  });
  afterAll(() => cluster.stop());

  test('that is under way sends an answer to a replica that still has the skill', async () => {
    const task = await old.send('', { skill: 'legacy' });
    expect(outputsOf(await next.answer(task, 'yes'))).toEqual(['yes']);
  });

  describe('shuts a replica down, which', () => {
    let quick, slow, fragile, late, quickReply, slowReply, events, exit;
    beforeAll(async () => {
      const params = (messageId) => ({
        message: message('', { messageId }),
        metadata: { skillId: 'steps' },
      });
      quick = await old.start('', { skill: 'steps', messageId: 'quick' });
      slow = await old.start('', { skill: 'steps', messageId: 'slow' });
      fragile = await old.start('', { skill: 'fragile' });
      const replies = ['quick', 'slow'].map((id) => old.rpc('SendMessage', params(id)));
      const stream = await old.stream('SendStreamingMessage', {
        message: message(''),
        metadata: { skillId: 'tell' },
      });
      events = await stream.read(upTo('two '));
      for (const task of [quick, slow, fragile]) await cluster.reached(task, 'two@old');

      const stopped = old.stop('SIGTERM');
      late = await until(async () => {
        const task = await old.start('late');
        return stateOf(task) === 'SUBMITTED' && task;
      });
      cluster.open(quick);
      [quickReply, slowReply] = await Promise.all(replies);
      events.push(...(await stream.read()));
      exit = await stopped;
    });

    test('lets a run finish within the grace period, and then exits with no error', () => {
      expect(outputsOf(quickReply.result.task)).toEqual([
        { by: ['old', 'old', 'old'], attempt: 1 },
      ]);
      expect(exit).toEqual([null, 'SIGTERM']);
      expect(old.output()).not.toContain('ERROR');
    });

    test('passes on what it is sent meanwhile', async () => {
      await untilState(next, late.id, 'COMPLETED');
      expect(cluster.trail(late)).toEqual(['echo@next']);
    });

    test('hands the other runs over at no cost in attempts, and tells their callers to ask again', async () => {
      expect(slowReply.status).toBe(503);
      expect(cluster.trail(slow)).toContain('abort:shutdown@old');
      cluster.open(slow);
      const done = await next.send('', { skill: 'steps', messageId: 'slow' });
      expect(done.id).toBe(slow.id);
      expect(outputsOf(done)).toEqual([{ by: ['old', 'next', 'next'], attempt: 1 }]);
    });

    test("fails a run with onCrash: 'fail' that it had to hand over", async () => {
      expect(statusText(await untilState(next, fragile.id, 'FAILED'))).toMatch(/shutdown.*onCrash/);
    });

    test('ends a stream with an error, from which the client goes on elsewhere', async () => {
      expect(summaryOf(events.pop())).toBe('error: UNAVAILABLE');
      const { task } = events[0].result;
      cluster.open(task);
      const resumed = next.with({ headers: { 'Last-Event-ID': events.at(-1).eventId } });
      events.push(...(await (await resumed.stream('SubscribeToTask', { id: task.id })).read()));
      expect(textsAfter(events)).toEqual(['one two three four']);
    });
  });

  test('that removed a skill blocks its answered task, until a roll-back brings the skill again', async () => {
    const task = await next.answer(paused.legacy, 'yes');
    expect([stateOf(task), statusText(task)]).toEqual([
      'WORKING',
      expect.stringContaining('blocked'),
    ]);
    expect((await cluster.log(task)).at(-1)).toMatchObject({
      code: 'SKILL_REMOVED',
      message: expect.stringMatching(/"legacy" .* was removed/),
    });
    const back = await cluster.start('back');
    expect(outputsOf(await untilState(next, task.id, 'COMPLETED'))).toEqual(['yes']);
    await back.stop('SIGTERM');
  });

  test('that replaced a question never gives the answer to the new one', async () => {
    const task = await next.answer(paused.changing, 'yes');
    expect(stateOf(task)).toBe('WORKING');
    expect((await cluster.log(task)).at(-1)).toMatchObject({
      code: 'DIVERGED',
      message: expect.stringMatching(/the question "refund".*instead for the question "charge"/),
    });
    expect(cluster.notes(task)).toEqual([]);
  });

  test('may patch, reword a prompt that is not compared, and add later calls', async () => {
    const task = await next.answer(paused.growing, 'yes');
    expect(statusText(task)).toBe('And this?');
    expect(questionOf(task).suspensionId).not.toBe(questionOf(paused.growing).suspensionId);
    expect(cluster.trail(task)).toEqual(['quote@old', 'check@next']);
  });
});
