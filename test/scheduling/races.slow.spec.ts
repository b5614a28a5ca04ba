import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { databaseUrl, describeOnPostgres } from '../support/database.js';
import { untilState } from '../support/until.js';
import { message, outputsOf, questionOf, stateOf, statusText } from '../support/wire.js';
import { Cluster } from '../support/replicas/cluster.js';

const times = (count, make) => Promise.all(Array.from({ length: count }, (_, n) => make(n)));
const naming = (task) => ({ metadata: { suspensionId: questionOf(task).suspensionId } });

describeOnPostgres('across replicas', () => {
  let cluster, a, b, strict;
  const either = (n) => (n % 2 ? a : b);
  beforeAll(async () => {
    cluster = new Cluster(databaseUrl);
    [a, b, strict] = await Promise.all([
      cluster.start('a'),
      cluster.start('b'),
      cluster.start('strict', { deduplicate: false, requireSuspensionId: true }),
    ]);
  });
  afterAll(() => cluster.stop());

  describe('a cancel', () => {
    test('is stored before it is answered, and aborts the run where it is', async () => {
      const task = await a.start('', { skill: 'steps' });
      await cluster.reached(task, 'two@a');
      expect(stateOf(await b.call('CancelTask', { id: task.id }))).toBe('CANCELED');
      expect(stateOf(await a.get(task.id))).toBe('CANCELED');
      await cluster.reached(task, 'abort:canceled@a');
      cluster.open(task);
      await a.send('a later task');
      expect(cluster.trail(task)).toEqual(['one@a', 'two@a', 'abort:canceled@a']);
      expect((await cluster.log(task)).at(-1).status.state).toBe('TASK_STATE_CANCELED');
    });

    test('that races the end of a run leaves one outcome, which both sides see', async () => {
      await times(20, async () => {
        const { id } = await a.start('quick');
        const { result, error } = await b.rpc('CancelTask', { id });
        if (error) expect(error.code).toBe(-32002);
        expect(stateOf(await a.get(id))).toBe(result ? 'CANCELED' : 'COMPLETED');
        expect((await cluster.log({ id })).filter(({ kind }) => kind === 'ended')).toHaveLength(1);
      });
    });

    test('does not end the process of a skill that has calls it has yet to await', async () => {
      const task = await a.start('', { skill: 'careless' });
      await cluster.reached(task, 'b@a');
      await b.call('CancelTask', { id: task.id });
      await cluster.reached(task, 'alive@a');
      expect(a.child.exitCode).toBeNull();
    });
  });

  describe('an answer', () => {
    test('is the only one admitted of 20 at once, and the paid step runs once', async () => {
      const task = await a.send('', { skill: 'ask' });
      const replies = await times(20, (n) =>
        either(n).rpc('SendMessage', { message: message(`yes ${n}`, { taskId: task.id }) }),
      );
      const winner = replies.findIndex(({ result }) => result);
      expect(outputsOf(replies[winner].result.task)).toEqual([{ answer: `yes ${winner}` }]);
      const refusals = replies.filter(({ error }) => error?.code === -32004);
      expect(refusals).toHaveLength(19);
      for (const { error } of refusals) expect(error.message).toMatch(/already answered|has ended/);
      expect(cluster.notes(task).map(({ what }) => what)).toEqual(['quote', 'pay']);
    });

    test('that names its question is refused once the task has moved on', async () => {
      const first = await a.send('', { skill: 'twice' });
      const second = await b.answer(first, 'one', naming(first));
      await expect(a.answer(first, 'one again', naming(first))).rejects.toThrow(/moved on/);
      expect(outputsOf(await a.answer(first, 'two', naming(second)))).toEqual([['one', 'two']]);
    });

    test('must name its question under requireSuspensionId', async () => {
      const task = await a.send('', { skill: 'ask' });
      await expect(strict.answer(task, 'yes')).rejects.toMatchObject({
        code: -32602,
        message: expect.stringContaining('suspensionId'),
      });
      expect(stateOf(await strict.answer(task, 'yes', naming(task)))).toBe('COMPLETED');
    });

    test('sent again does not answer the next question', async () => {
      const task = await a.send('', { skill: 'twice' });
      const replies = await times(6, (n) => either(n).answer(task, 'one', { messageId: 'same' }));
      expect(replies.map(statusText)).toEqual(Array(6).fill('B?'));
    });
  });

  describe('a repeated send', () => {
    test('gives one task and one run, and every blocking copy waits for the result', async () => {
      const fields = { skill: 'steps', messageId: 'at-once' };
      const waiting = times(10, (n) => either(n).send('same', fields));
      const started = await times(10, (n) => either(n).start('same', fields));
      cluster.open(started[0]);
      const done = await waiting;
      expect(new Set([...started, ...done].map(({ id }) => id)).size).toBe(1);
      expect(done.map(stateOf)).toEqual(Array(10).fill('COMPLETED'));
      expect(cluster.notes(done[0]).map(({ what }) => what)).toEqual(['one', 'two', 'three']);
    });

    test('is a new message if its parts, metadata or context differ, but not its key order', async () => {
      const send = async (text, fields) => (await b.send(text, { messageId: 'm', ...fields })).id;
      const first = await send('x', { metadata: { p: 1, q: 2 } });
      expect(await send('x', { metadata: { q: 2, p: 1 } })).toBe(first);
      expect(await send('y', { metadata: { p: 1, q: 2 } })).not.toBe(first);
      expect(await send('x', { metadata: { p: 1, q: 3 } })).not.toBe(first);
      expect(await send('x', { metadata: { p: 1, q: 2 }, contextId: 'c' })).not.toBe(first);
    });

    test('makes a second task under deduplicate: false', async () => {
      const [first, second] = await times(2, () => strict.send('x', { messageId: 'twice' }));
      expect(first.id).not.toBe(second.id);
    });
  });

  test('a write that Postgres refuses fails alone, and not its batch', async () => {
    await cluster.sql(
      `ALTER TABLE $schema.event ADD CHECK (body NOT LIKE '%bad opening%'
         AND NOT (kind = 'artifact' AND body LIKE '%bad output%'))`,
    );
    const texts = Array.from({ length: 30 }, (_, n) => `text ${n}`);
    const send = (text) => a.rpc('SendMessage', { message: message(text) });
    const before = texts.slice(0, 15).map(send);
    const [refused, stuck] = [send('bad opening'), a.start('bad output')];
    const good = await Promise.all([...before, ...texts.slice(15).map(send)]);
    expect(good.flatMap(({ result }) => outputsOf(result.task))).toEqual(texts);
    expect((await refused).error).toMatchObject({ code: -32603, message: 'Internal error.' });
    expect(outputsOf(await a.get((await stuck).id))).toEqual([]);
  });

  describe('a step with retries', () => {
    test('is tried again after a doubling wait, with the same key', async () => {
      const task = await a.send({ failures: 2, retries: 2 }, { skill: 'flaky' });
      expect(outputsOf(task)).toEqual([{ tries: 3 }]);
      const [first, second, third] = cluster.notes(task);
      expect(second.at - first.at).toBeGreaterThanOrEqual(95);
      expect(third.at - second.at).toBeGreaterThanOrEqual(195);
      expect(third.idempotencyKey).toBe(first.idempotencyKey);
    });

    test('fails the task when they run out, and at once on a TaskFailedError', async () => {
      const spent = await a.send({ failures: 9, retries: 1 }, { skill: 'flaky' });
      expect([stateOf(spent), cluster.notes(spent).length]).toEqual(['FAILED', 2]);
      const final = await a.send({ failures: 9, retries: 5, final: true }, { skill: 'flaky' });
      expect([statusText(final), cluster.notes(final).length]).toEqual(['Try 1 failed.', 1]);
    });
  });

  test('a skill past its timeoutMs is aborted, and its task fails', async () => {
    const task = await a.send('', { skill: 'slow' });
    expect([stateOf(task), statusText(task)]).toEqual([
      'FAILED',
      'The skill timed out after 300 ms.',
    ]);
    expect(cluster.trail(task)).toContain('abort:timeout@a');
  });

  test('a question that expires throws in the skill, which may catch it', async () => {
    const ask = (data) => a.send(data, { skill: 'expires' });
    const caught = await ask({ expiresInMs: 200, catches: true });
    const uncaught = await ask({ expiresInMs: 200 });
    const inTime = await ask({ expiresInMs: 60_000 });
    expect(outputsOf(await untilState(b, caught.id, 'COMPLETED'))).toEqual(['Nobody answered.']);
    expect(statusText(await untilState(b, uncaught.id, 'FAILED'))).toMatch(/"hurry" expired/);
    expect(outputsOf(await b.answer(inTime, 'here'))).toEqual(['here']);
  });
});
