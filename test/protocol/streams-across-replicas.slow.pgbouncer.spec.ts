import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { databaseUrl, describeOnPostgres } from '../support/database.js';
import { until } from '../support/until.js';
import { message, outputsOf } from '../support/wire.js';
import { Cluster } from '../support/replicas/cluster.js';
import { summaryOf, textsAfter, upTo } from '../support/replicas/events.js';

describeOnPostgres('a stream', () => {
  let cluster, a, b;
  beforeAll(async () => {
    cluster = new Cluster(databaseUrl);
    [a, b] = await cluster.startAll(['a', 'b']);
  });
  afterAll(() => cluster.stop());

  const sendStream = (wire, skillId, content: any = '') =>
    wire.stream('SendStreamingMessage', { message: message(content), metadata: { skillId } });
  const subscribe = (wire, { id }) => wire.stream('SubscribeToTask', { id });
  const after = (wire, eventId) => wire.with({ headers: { 'Last-Event-ID': eventId } });
  const subscribeV03 = async (wire, { id }) =>
    (await wire.with({ version: '0.3' }).stream('tasks/resubscribe', { id })).read();

  test('on another replica gives a snapshot, then exactly the later events, with the same ids', async () => {
    const sent = await sendStream(a, 'tell');
    const early = await sent.read(upTo('two '));
    const { task } = early[0].result;
    const subscription = await subscribe(b, task);
    const snapshot = await subscription.next();
    expect(outputsOf(snapshot.result.task)).toEqual(['one two ']);
    expect(snapshot.eventId).toBe(early.at(-1).eventId);

    cluster.open(task);
    const late = await sent.read();
    expect(late.map(summaryOf)).toEqual(['three ', 'four', 'COMPLETED']);
    expect(await subscription.read()).toEqual(late);
    expect([...early, ...late].map(({ eventId }) => eventId)).toEqual([
      '1',
      '2',
      '3',
      '4',
      '5',
      '6',
    ]);
  });

  test('adds up to the stored text, whenever and wherever it joins a fast run', async () => {
    const task = await a.start({ chunks: 400 }, { skill: 'count' });
    const joins = [];
    for (let n = 0; n < 12; n++) joins.push((await subscribe(n % 2 ? a : b, task)).read());
    cluster.open(task);
    const streams = await Promise.all(joins);
    const stored = outputsOf(await b.get(task.id));
    expect(stored[0]).toMatch(/^0 1 2 .* 399 $/);
    for (const events of streams) expect(textsAfter(events)).toEqual(stored);
  });

  test('with Last-Event-ID gives exactly what was missed, even after the end', async () => {
    const sent = await sendStream(a, 'tell');
    const early = await sent.read(upTo('one '));
    sent.close();
    const { task } = early[0].result;
    const live = await subscribe(after(b, early.at(-1).eventId), task);
    cluster.open(task);
    const missed = await live.read();
    expect(missed.map(summaryOf)).toEqual(['two ', 'three ', 'four', 'COMPLETED']);

    for (const [index, { eventId }] of missed.entries()) {
      const replay = await subscribe(after(a, eventId), task);
      expect(await replay.read()).toEqual(missed.slice(index + 1));
    }
  });

  test.each(['99', '-1', 'abc'])('refuses the Last-Event-ID %s', async (eventId) => {
    const { id } = await a.send('done');
    const { status, error } = await after(b, eventId).rpc('SubscribeToTask', { id });
    expect([status, error.code]).toEqual([200, -32602]);
    expect(error.message).toContain('Last-Event-ID');
  });

  test('of a send closes at a pause, and that of the answer opens as working', async () => {
    const asked = await (await sendStream(a, 'ask')).read();
    expect(asked.map(summaryOf)).toEqual(['task WORKING', 'INPUT_REQUIRED']);
    const answer = message('yes', { taskId: asked[0].result.task.id });
    const resumed = await (await b.stream('SendStreamingMessage', { message: answer })).read();
    expect(resumed.map(summaryOf)).toEqual(['task WORKING', 'data', 'COMPLETED']);
  });

  test('of a 1.0 subscription stays open across pauses, and is refused after the end', async () => {
    const task = await a.send('', { skill: 'twice' });
    const subscription = await subscribe(b, task);
    await a.answer(task, 'one');
    await b.answer(task, 'two');
    expect((await subscription.read()).map(summaryOf)).toEqual([
      'task INPUT_REQUIRED',
      'WORKING',
      'INPUT_REQUIRED',
      'WORKING',
      'data',
      'COMPLETED',
    ]);
    expect((await b.rpc('SubscribeToTask', { id: task.id })).error.code).toBe(-32004);
  });

  test('that outlasts a pause on its own replica asks the others for hints', async () => {
    const task = await a.start('', { skill: 'ponders' });
    const subscription = await subscribe(a, task);
    cluster.open(task);
    await subscription.read(upTo('INPUT_REQUIRED'));
    await until(async () => {
      const [row] = await cluster.sql('SELECT watched FROM $schema.task WHERE id = $1', [task.id]);
      return row.watched;
    });
    await b.answer(task, 'yes');
    expect((await subscription.read()).map(summaryOf)).toEqual(['WORKING', 'yes', 'COMPLETED']);
  });

  test("of a 0.3 subscription closes at a pause, and gives a finished task's snapshot", async () => {
    const brief = ({ result }) => [result.kind, result.status.state, result.final];
    const task = await a.start('', { skill: 'ponders' });
    const live = await b.with({ version: '0.3' }).stream('tasks/resubscribe', { id: task.id });
    cluster.open(task);
    expect((await live.read()).map(brief)).toEqual([
      ['task', 'working', undefined],
      ['status-update', 'input-required', true],
    ]);
    await a.answer(task, 'yes');
    expect((await subscribeV03(b, task)).map(brief)).toEqual([
      ['task', 'completed', undefined],
      ['status-update', 'completed', true],
    ]);
    const replay = await subscribeV03(after(b, '1'), task);
    expect(replay.map(({ result }) => result.final)).toEqual([false, false, undefined, true]);
  });

  test('and a blocking send both hear of a cancel on another replica', async () => {
    const fields = { skill: 'steps', messageId: 'to-cancel' };
    const task = await a.start('', fields);
    const blocked = a.send('', fields);
    const subscription = await subscribe(a, task);
    await b.call('CancelTask', { id: task.id });
    expect((await subscription.read()).map(summaryOf)).toEqual(['task WORKING', 'CANCELED']);
    expect((await blocked).status.state).toBe('TASK_STATE_CANCELED');
  });
});
