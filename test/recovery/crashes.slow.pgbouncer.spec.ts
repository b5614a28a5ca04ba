import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { databaseUrl, describeOnPostgres } from '../support/database.js';
import { until, untilState } from '../support/until.js';
import { message, outputsOf, statusText } from '../support/wire.js';
import { Cluster } from '../support/replicas/cluster.js';
import { summaryOf, textsAfter, upTo } from '../support/replicas/events.js';

describeOnPostgres('when a replica', () => {
  let cluster, a, b, c;
  beforeAll(async () => {
    // With two attempts, one kill would make suspects of all, and those at a gate would hold up the rest.
    cluster = new Cluster(databaseUrl, { runs: { leaseMs: 3000, maxAttempts: 3 } });
    [a, b, c] = await cluster.startAll(['a', 'b', 'c']);
  });
  afterAll(() => cluster.stop());

  /** The survivor that has taken a task to this point. */
  const successor = (task, what) =>
    until(() => [b, c].find(({ name }) => cluster.trail(task).includes(`${what}@${name}`)));

  test('is frozen, its runs go on elsewhere, and on waking it writes and starts nothing', async () => {
    const busy = await a.start('', { skill: 'steps' });
    const idle = await a.start('', { skill: 'idles' });
    await cluster.reached(busy, 'two@a');
    await cluster.reached(idle, 'idling@a');
    a.freeze();
    const heir = await successor(busy, 'two');
    cluster.open(idle);
    await untilState(b, idle.id, 'COMPLETED');
    const log = await cluster.log(busy);

    cluster.open(busy, a);
    a.thaw();
    await cluster.reached(busy, 'abort:lease-lost@a');
    await cluster.reached(idle, 'abort:lease-lost@a');
    expect(await cluster.log(busy)).toEqual(log);
    expect(cluster.trail(idle)).not.toContain('two@a');

    cluster.open(busy);
    const done = await untilState(a, busy.id, 'COMPLETED');
    expect(outputsOf(done)).toEqual([{ by: ['a', heir.name, heir.name], attempt: 2 }]);
    expect(cluster.trail(busy)).not.toContain('three@a');
  });

  let steps, fragile, doomed, told, paused, stream, early;
  const killA = async () => {
    [steps, fragile, doomed, told] = await Promise.all(
      ['steps', 'fragile', 'steps', 'tell'].map((skill) => a.start('', { skill })),
    );
    paused = await a.send('', { skill: 'ask' });
    for (const task of [steps, fragile, doomed]) await cluster.reached(task, 'two@a');
    stream = await b.with({ headers: { 'Last-Event-ID': '1' } }).stream('SubscribeToTask', told);
    early = await stream.read(upTo('two '));
    await a.stop('SIGKILL');
  };

  test('is killed, only the step that was cut off runs again, with the same key', async () => {
    await killA();
    const { name } = await successor(steps, 'two');
    cluster.open(steps);
    const done = await untilState(b, steps.id, 'COMPLETED');
    expect(outputsOf(done)).toEqual([{ by: ['a', name, name], attempt: 2 }]);
    expect(cluster.trail(steps)).toEqual(['one@a', 'two@a', `two@${name}`, `three@${name}`]);
    const [one, two, twoAgain] = cluster.notes(steps).map((note) => note.idempotencyKey);
    expect(twoAgain).toBe(two);
    expect(one).not.toBe(two);
  });

  test("is killed, a skill with onCrash: 'fail' fails and is not run again", async () => {
    const failed = await untilState(b, fragile.id, 'FAILED');
    expect(statusText(failed)).toMatch(/interrupted.*onCrash/);
    expect(cluster.trail(fragile)).toEqual(['one@a', 'two@a']);
  });

  test('is killed, a half-streamed artifact starts again under its id', async () => {
    cluster.open(told);
    const late = await stream.read();
    expect(late.map(summaryOf)).toEqual(['one ', 'two ', 'three ', 'four', 'COMPLETED']);
    expect(late[0].result.artifactUpdate.append).toBe(false);
    expect(textsAfter([...early, ...late])).toEqual(['one two three four']);
    expect(outputsOf(await c.get(told.id))).toEqual(['one two three four']);
  });

  test('is killed, a task that it paused is answered elsewhere', async () => {
    const answer = message('yes', { taskId: paused.id });
    const { task } = await c.call('SendMessage', { message: answer });
    expect(outputsOf(task)).toEqual([{ answer: 'yes' }]);
    expect(cluster.trail(paused)).toEqual(['quote@a', 'pay@c']);
  });

  test('dies under each of maxAttempts runs of a task, the task fails and says so', async () => {
    const second = await successor(doomed, 'two');
    const third = second === b ? c : b;
    await second.stop('SIGKILL');
    await cluster.reached(doomed, `two@${third.name}`);
    await third.stop('SIGKILL');
    const failed = await untilState(await cluster.start('d'), doomed.id, 'FAILED');
    expect(statusText(failed)).toMatch(/each of its 3 attempts \(runs.maxAttempts\)/);
    expect(cluster.trail(doomed)).toEqual([
      'one@a',
      'two@a',
      `two@${second.name}`,
      `two@${third.name}`,
    ]);
  });
});
