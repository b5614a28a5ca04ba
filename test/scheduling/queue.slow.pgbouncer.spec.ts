import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { databaseUrl, describeOnPostgres } from '../support/database.js';
import { until, untilState } from '../support/until.js';
import { message, outputsOf, stateOf } from '../support/wire.js';
import { Cluster } from '../support/replicas/cluster.js';

describeOnPostgres('the queue', () => {
  let cluster, front, small, worker;
  const waiting = [];
  beforeAll(async () => {
    cluster = new Cluster(databaseUrl, { runs: { maxBacklog: 4 } });
    front = await cluster.start('front', { runs: { concurrency: 0 } });
  });
  afterAll(() => cluster.stop());

  const states = async (tasks) =>
    (await Promise.all(tasks.map(({ id }) => front.get(id)))).map(stateOf);

  test('holds what a replica with concurrency 0 is sent, as submitted', async () => {
    for (const n of [0, 1, 2, 3]) {
      waiting.push(await front.start('', { skill: 'steps', messageId: `waiting-${n}` }));
    }
    expect(await states(waiting)).toEqual(Array(4).fill('SUBMITTED'));
    expect(cluster.notes()).toEqual([]);
  });

  test('past maxBacklog answers 503 with Retry-After, but not to a repeated send', async () => {
    const { status, headers, error } = await front.rpc('SendMessage', { message: message('x') });
    expect([status, headers.get('retry-after')]).toEqual([503, '1']);
    expect(error.message).toContain('runs.maxBacklog');
    expect((await front.start('', { skill: 'steps', messageId: 'waiting-0' })).id).toBe(
      waiting[0].id,
    );
  });

  test('gives a replica no more than its concurrency, oldest first, and skips a canceled task', async () => {
    await front.call('CancelTask', { id: waiting[0].id });
    small = await cluster.start('small', { runs: { concurrency: 2 } });
    await cluster.reached(waiting[1], 'two@small');
    await cluster.reached(waiting[2], 'two@small');
    waiting.push(await small.start('', { skill: 'steps' }));
    expect(await states(waiting)).toEqual([
      'CANCELED',
      'WORKING',
      'WORKING',
      'SUBMITTED',
      'SUBMITTED',
    ]);

    cluster.open(waiting[1]);
    await cluster.reached(waiting[3], 'two@small');
    expect(await states(waiting)).toEqual([
      'CANCELED',
      'COMPLETED',
      'WORKING',
      'WORKING',
      'SUBMITTED',
    ]);
    expect(cluster.notes(waiting[0])).toEqual([]);
  });

  test('is worked by an application context with no HTTP server', async () => {
    worker = await cluster.start('worker', { http: false, deployed: true });
    cluster.open(waiting[4]);
    const overflow = await untilState(small, waiting[4].id, 'COMPLETED');
    expect(outputsOf(overflow)).toEqual([{ by: ['worker', 'worker', 'worker'], attempt: 1 }]);

    const asked = await front.send('', { skill: 'ask' });
    expect(outputsOf(await front.answer(asked, 'yes'))).toEqual([{ answer: 'yes' }]);
    expect(cluster.trail(asked)).toEqual(['quote@worker', 'pay@worker']);
  });

  let legacy;
  test('keeps a run for a replica that has its skill', async () => {
    legacy = await front.start('', { skill: 'legacy' });
    expect(outputsOf(await front.send('sent later'))).toEqual(['sent later']);
    expect(await states([legacy])).toEqual(['SUBMITTED']);
    cluster.open(waiting[2]);
    await untilState(front, legacy.id, 'INPUT_REQUIRED');
  });

  test('blocks a run that has waited an hour for a skill that no replica has, and not sooner', async () => {
    await small.stop('SIGKILL');
    const [old, recent, unknown] = [
      await front.start('', { skill: 'legacy' }),
      await front.start('', { skill: 'legacy' }),
      await front.start('', { skill: 'legacy' }),
    ];
    await front.stop('SIGTERM');
    const blockOf = (task) =>
      until(async () => (await cluster.log(task)).find(({ kind }) => kind === 'blocked'));
    const lastSeen = (ago) =>
      cluster.sql(
        `UPDATE $schema.heartbeat SET alive_until = now() - $1::interval WHERE 'work/legacy' = ANY(skills)`,
        [ago],
      );
    const age = (task, skill) =>
      cluster.sql(
        `UPDATE $schema.task SET queued_at = now() - interval '61 min', skill = $2 WHERE id = $1`,
        [task.id, skill],
      );

    // A long wait in the queue is no wait for the skill. Sweeps go by name, so 'unknown' is last.
    await lastSeen('1 min');
    await age(old, 'legacy');
    await age(unknown, 'unknown');
    await blockOf(unknown);
    expect(await cluster.log(old)).toHaveLength(1);

    await lastSeen('61 min');
    expect((await blockOf(old)).message).toMatch(/"legacy" .* was removed/);
    expect(await cluster.log(recent)).toHaveLength(1);
    expect(worker.child.exitCode).toBeNull();
  });
});
