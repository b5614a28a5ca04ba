import { randomUUID } from 'node:crypto';
import { describe, expect, jest, test } from '@jest/globals';
import { receiptsOf, TaskRejectedError } from 'nest-a2a';
import { A2AClient, RemoteAgent } from 'nest-a2a/client';
import { Clock } from '../../src/lib/clock.js';
import { A2AConfig } from '../../src/lib/config.js';
import { deferred } from '../../src/lib/deferred.js';
import { BacklogLimit } from '../../src/scheduler/backlog-limit.js';
import { TaskMessages } from '../../src/tasks/task-messages.js';
import { AnswerDelivery } from '../../src/tasks/answer-delivery.js';
import { startReceiver, withWebhook } from '../support/replicas/receiver.js';
import { HOUR } from '../support/rig.js';
import { script } from '../support/scripts.js';
import { BINDINGS } from '../support/bindings.js';
import { describeOnPostgres } from '../support/database.js';
import { sorted } from '../support/sorted.js';
import { tokenFor } from '../support/tokens.js';
import { until } from '../support/until.js';
import { message, messageV03, outputsOf, stateOf, statusText } from '../support/wire.js';
import { gate, historyOf, statesOf, textOf, useDesk } from './support/desk.js';

describeOnPostgres('messages to a working task', () => {
  const rig = useDesk({ limits: { signals: 30, signalBytes: 20_000 } });
  const start = (fn, fields?) => rig.desk.start(script(fn), fields);
  const next = async (run, name = 'next') => textOf(await run.nextMessage(name));
  const all = async (run, name = 'all') => (await run.takeMessages(name)).map(textOf);
  const resultOf = async (task, wire?) =>
    outputsOf(await rig.comesTo(task, 'COMPLETED', wire)).at(-1);
  const forwardsOf = (task) => receiptsOf(task).map(({ taskId: id }) => ({ id }));

  describe('a message', () => {
    test('wakes a sleeping task from another replica, and is in its history', async () => {
      const task = await start(async (run) => [await next(run, 'a'), await next(run, 'b')]);
      await rig.unloaded(task);
      await rig.tell(task, 'one');
      const done = await rig.far.answer(task, 'two');
      expect(outputsOf(done)).toEqual([['one', 'two']]);
      expect(historyOf(done)).toEqual(['one', 'two']);
      expect(statesOf(done)).toEqual(['read', 'read']);
      expect(await rig.desk.get(task.id)).toEqual(done);
    });

    test('waits unread during a step, and a replay is given what the first run took', async () => {
      const task = await rig.busy(async (run) => {
        const taken = [await all(run), await all(run, 'again')];
        return [...taken, await run.suspend('q', { prompt: 'Go on?' })];
      });
      await rig.tell(task, 'one');
      // It is stored with a time that the running replica's clock has yet to reach.
      rig.other.app.get(Clock).shiftMs = HOUR;
      const acknowledged = await rig.tell(task, 'two');
      rig.other.app.get(Clock).shiftMs = 0;
      expect(historyOf(acknowledged)).toEqual([]);
      expect(receiptsOf(acknowledged).map(({ state, message: m }) => [state, textOf(m!)])).toEqual([
        ['unread', 'one'],
        ['unread', 'two'],
      ]);
      const { tasks } = await rig.desk.call('ListTasks', { contextId: task.contextId });
      expect(tasks[0].metadata).toEqual(acknowledged.metadata);
      task.open();
      await rig.comesTo(task, 'INPUT_REQUIRED');
      const done = await rig.desk.answer(task, 'yes');
      expect(outputsOf(done)).toEqual([[['one', 'two'], [], 'yes']]);
      expect(historyOf(done)).toEqual(['one', 'two', 'Go on?', 'yes']);
    });

    test('has its place among the output, in the stream and in the stored task', async () => {
      const task = await rig.busy(async (run) => {
        await run.artifact({ artifactId: 'a', parts: [{ text: 'before' }] });
        await all(run);
        return 'after';
      });
      const sent = message('now', { taskId: task.id });
      const stream = await rig.far.stream('SendStreamingMessage', { message: sent });
      expect(statesOf((await stream.next()).result.task)).toEqual(['unread']);
      task.open();
      const events = (await stream.read()).map(({ result }) => result);
      expect(
        events.map(({ artifactUpdate: output, statusUpdate: update }) =>
          output ? textOf(output.artifact) : [stateOf(update), ...statesOf(update)].join(' '),
        ),
      ).toEqual(['before', 'WORKING read', 'after', 'COMPLETED']);
      expect(receiptsOf(events[1].statusUpdate)[0].message).toMatchObject(sent);
      expect(receiptsOf(await rig.desk.get(task.id))).toEqual([
        { messageId: sent.messageId, state: 'read', after: { artifactId: 'a', textLength: 6 } },
      ]);
    });

    test('is read in each round of a loop, until the wait expires', async () => {
      const task = await start((run) =>
        run.loop('turns', [], (heard) =>
          run.nextMessage('next', { expiresInMs: HOUR }).then(
            (one) => ({ next: [...heard, textOf(one)] }),
            (error) => ({ done: [...heard, error.name] }),
          ),
        ),
      );
      for (const text of ['a', 'b', 'c']) await rig.tell(task, text);
      await rig.logs(task, 'looped', 3);
      await rig.unloaded(task);
      rig.skip(2 * HOUR);
      expect(await resultOf(task)).toEqual(['a', 'b', 'c', 'SuspensionExpiredError']);
      rig.skip(-2 * HOUR);
    });

    test('reaches a task that waits for an approval, which goes on being shown', async () => {
      const task = await rig.desk.send(
        script((run) =>
          Promise.all([
            run.approval('ok', { prompt: 'Pay?', approvers: { ids: ['bo'] } }),
            next(run),
          ]),
        ),
      );
      const stream = await rig.desk.stream('SubscribeToTask', { id: task.id });
      await rig.tell(task, 'a fact');
      const events = await stream.read(({ result }) => result.statusUpdate?.metadata);
      stream.close();
      expect(events.at(-1).result.statusUpdate.status).toEqual(task.status);
      const now = await rig.desk.get(task.id);
      expect([now.status, historyOf(now)]).toEqual([task.status, ['a fact']]);
    });

    test.each(Object.keys(BINDINGS))('is sent over %s in each way', async (binding) => {
      const wire = BINDINGS[binding](rig.other, 'desk', { token: rig.token });
      const task = await start(async (run) => [
        await next(run, 'a'),
        await next(run, 'b'),
        await next(run, 'c'),
      ]);
      expect(statesOf(await rig.tell(task, 'a', {}, wire))).toHaveLength(1);
      const stream = await wire.stream('SendStreamingMessage', {
        message: message('b', { taskId: task.id }),
      });
      await stream.next();
      expect(outputsOf(await wire.answer(task, 'c'))).toEqual([['a', 'b', 'c']]);
      const updates = (await stream.read()).flatMap(({ result }) => result.statusUpdate ?? []);
      expect(textOf(updates.flatMap(receiptsOf).at(-1).message)).toBe('c');
    });

    test('is sent in 0.3, and has the same receipts there', async () => {
      const old = rig.far.with({ version: '0.3' });
      const task = await rig.busy((run) => next(run));
      const sent = messageV03('hello', { taskId: task.id });
      const stream = await old.stream('message/stream', { message: sent });
      expect((await stream.next()).result.metadata.messages).toMatchObject([
        { state: 'unread', messageId: sent.messageId },
      ]);
      task.open();
      const events = (await stream.read()).map(({ result }) => result);
      expect(events[0].metadata.messages).toMatchObject([
        { state: 'read', message: { parts: [{ text: 'hello' }] } },
      ]);
      expect(events.at(-1)).toMatchObject({ final: true, status: { state: 'completed' } });
    });
  });

  describe('beside a question', () => {
    const ask = async (run) => [await run.suspend('q', { prompt: 'Pay?' }), await all(run)];

    test('one that came before it is no answer, and nor is its repeat', async () => {
      const task = await rig.busy(ask);
      const messageId = randomUUID();
      await rig.tell(task, 'yes', { messageId });
      task.open();
      await rig.comesTo(task, 'INPUT_REQUIRED');
      expect(stateOf(await rig.far.answer(task, 'yes', { messageId }))).toBe('INPUT_REQUIRED');
      const byContext = await rig.far.send('yes', { messageId, contextId: task.contextId });
      expect([byContext.id, stateOf(byContext)]).toEqual([task.id, 'INPUT_REQUIRED']);
      expect(outputsOf(await rig.far.answer(task, 'no'))).toEqual([['no', ['yes']]]);
    });

    test('one that is unread is listed with it, for those who sent none', async () => {
      const work = gate();
      const contextId = randomUUID();
      const blocking = rig.desk.send(
        script((run) => work.step(run).then(() => ask(run))),
        { contextId },
      );
      await work.entered;
      const [task] = await rig.tasksIn({ contextId });
      const stream = await rig.desk.stream('SubscribeToTask', { id: task.id });
      await stream.next();
      const { metadata } = await rig.tell(task, 'a fact');
      work.open();
      expect((await stream.next()).result.statusUpdate.metadata).toEqual(metadata);
      stream.close();
      expect((await blocking).metadata).toEqual(metadata);
    });

    test('one that is marked as steering is no answer, though the question is shown', async () => {
      const task = await rig.desk.send(script(ask));
      await expect(rig.far.answer(task, 'yes', { metadata: { steer: 'true' } })).rejects.toThrow(
        'metadata.steer must be true or false',
      );
      const kept = await rig.far.answer(task, 'yes', { metadata: { steer: true } });
      expect([stateOf(kept), ...statesOf(kept)]).toEqual(['INPUT_REQUIRED', 'unread']);
      expect(outputsOf(await rig.far.answer(task, 'no'))).toEqual([['no', ['yes']]]);
    });

    /** Holds the next call of a method on the replica that runs no tasks. */
    const holdUp = (type, method) => {
      const [reached, released] = [deferred(), deferred()];
      const service = rig.other.app.get(type);
      const spy = jest.spyOn(service, method).mockImplementationOnce(async (...given) => {
        spy.mockRestore();
        reached.resolve();
        await released.promise;
        return service[method](...given);
      });
      return { reached: reached.promise, release: () => released.resolve() };
    };

    test.each([
      ['answer', 'sleeps', ['yes', []]],
      ['answer', 'runs', ['yes', []]],
      ['message', 'sleeps', ['no', ['yes']]],
      ['message', 'runs', ['no', ['yes']]],
    ])(
      'two copies on either side of it are one %s, in a task that %s',
      async (first, does, heard) => {
        const [beside, after] = [gate(), gate()];
        const task = await rig.busy(async (run) => {
          const [answer] = await Promise.all([
            run.suspend('q', { prompt: 'Pay?' }),
            does === 'runs' && run.waitForSignal('go').then(() => beside.step(run, 'beside')),
          ]);
          await after.step(run, 'after');
          return [answer, await all(run)];
        });
        const messageId = randomUUID();
        const asMessage = holdUp(TaskMessages, 'post');
        const early = rig.tell(task, 'yes', { messageId });
        await asMessage.reached;
        task.open();
        await rig.comesTo(task, 'INPUT_REQUIRED');
        await rig.unloaded(task);
        if (does === 'runs') await rig.tasks.signal(task.id, 'go').then(() => beside.entered);
        const asAnswer = holdUp(AnswerDelivery, 'deliver');
        const late = rig.tell(task, 'yes', { messageId });
        await asAnswer.reached;
        const copies = [
          [asAnswer, late],
          [asMessage, early],
        ] as const;
        for (const [held, reply] of first === 'answer' ? copies : copies.toReversed()) {
          held.release();
          await reply;
        }
        if (first === 'message') await rig.tell(task, 'no');
        beside.open();
        after.open();
        expect(await resultOf(task)).toEqual(heard);
      },
    );

    test('an answer that is late or repeated is no message', async () => {
      const work = gate();
      const task = await rig.desk.send(
        script(async (run) => {
          await run.suspend('q', { prompt: 'Pay?' });
          await work.step(run);
          return all(run);
        }),
      );
      const messageId = randomUUID();
      await rig.tell(task, 'yes', { messageId });
      await work.entered;
      await rig.tell(task, 'yes', { messageId });
      const metadata = { suspensionId: task.status.message.parts[1].data.suspensionId };
      await expect(rig.tell(task, 'no', { metadata })).rejects.toMatchObject({ code: -32004 });
      work.open();
      expect(await resultOf(task)).toEqual([]);
    });
  });

  describe('is refused', () => {
    test('by a skill without messages, which cannot read any, and after the end', async () => {
      const task = await rig.busy((run) => next(run).catch(String), rig.desk, { skill: 'deaf' });
      await expect(rig.tell(task, 'hi')).rejects.toThrow('The task is not waiting for an answer');
      task.open();
      expect(await resultOf(task)).toMatch(/Add "messages: true"/);
      const ended = await rig.desk.send('hi');
      await expect(rig.tell(ended, 'hi')).rejects.toMatchObject({ code: -32004 });
    });

    test("from another tenant, without the skill's scopes, and outside its input modes", async () => {
      const as = async (tid, scopes) =>
        rig.far.with({ token: await tokenFor('ann', scopes, { tid }) });
      const vip = await as('acme', ['vip']);
      const task = await vip.start(script(next), { skill: 'vip' });
      const stranger = vip.with({ token: await tokenFor('bo', ['vip'], { tid: 'globex' }) });
      await expect(rig.tell(task, 'hi', {}, stranger)).rejects.toMatchObject({ code: -32001 });
      await expect(rig.tell(task, 'hi', {}, await as('acme', []))).rejects.toThrow(/vip/);
      await expect(rig.tell(task, { n: 1 }, {}, vip)).rejects.toMatchObject({ code: -32005 });
      expect(outputsOf(await vip.answer(task, 'mine'))).toEqual(['mine']);
    });

    test('past the limits of signals, and with the id of another message', async () => {
      const task = await rig.busy(all);
      await expect(rig.tell(task, 'x'.repeat(20_000))).rejects.toThrow('limits.signalBytes');
      await rig.tell(task, 'x'.repeat(9000), { messageId: 'large' });
      await expect(rig.tell(task, 'x'.repeat(11_000))).rejects.toThrow('limits.signalBytes');
      await expect(rig.tell(task, 'other', { messageId: 'large' })).rejects.toThrow(
        'other content',
      );
      task.open();
      expect(await resultOf(task)).toHaveLength(1);

      const flooded = await rig.busy(all);
      const sends = Array.from({ length: 33 }, (_, n) => rig.tell(flooded, `${n}`).catch(String));
      const refusals = (await Promise.all(sends)).filter((one) => typeof one === 'string');
      expect(refusals).toEqual(Array(3).fill(expect.stringContaining('30 (limits.signals)')));
      flooded.open();
      expect(await resultOf(flooded)).toHaveLength(30);
    });

    test('and the card names the skills that take it', async () => {
      const { capabilities } = await new RemoteAgent({ url: rig.desk.url }).getAgentCard();
      expect(capabilities.extensions).toContainEqual(
        expect.objectContaining({
          uri: 'urn:nest-a2a:messages:v1',
          params: { skills: ['listen', 'vip'] },
        }),
      );
    });
  });

  describe('that is never read', () => {
    test('starts a task, which the last status names, and which knows what came before', async () => {
      const receiver = await startReceiver();
      const task = await rig.busy(undefined, rig.desk, withWebhook(receiver.url));
      const messageId = randomUUID();
      await rig.tell(task, 'late', { messageId });
      task.open();
      const done = await rig.comesTo(task, 'COMPLETED');
      const [own] = forwardsOf(done);
      expect(statusText(done)).toContain(own.id);
      expect(done.status.message.metadata.messages).toEqual([
        { messageId, state: 'forwarded', taskId: own.id },
      ]);
      expect(await resultOf(own)).toEqual({ said: 'late', before: ['first'] });
      expect((await rig.desk.get(own.id)).history).toMatchObject([
        { messageId, taskId: own.id, contextId: task.contextId, referenceTaskIds: [task.id] },
      ]);
      await until(() => receiver.of(own).length > 0).finally(() => receiver.close());

      expect((await rig.tell(task, 'late', { messageId })).id).toBe(task.id);
      expect((await rig.tell(own, 'late', { messageId })).id).toBe(own.id);
      expect((await rig.far.send('late', { messageId, contextId: task.contextId })).id).toBe(
        own.id,
      );
      for (const to of [{ taskId: task.id }, { contextId: task.contextId }])
        await expect(rig.far.send('other', { messageId, ...to })).rejects.toThrow(/other content/);
      expect(await rig.tasksIn(task)).toHaveLength(2);
    });

    test('is stored only in its new task, which has the labels of the old one', async () => {
      const task = await rig.busy((run) => void run.label({ person: 'forwards' }));
      await rig.tell(task, 'a-private-fact', { metadata: { note: 'a-private-note' } });
      task.open();
      const [own] = forwardsOf(await rig.comesTo(task, 'COMPLETED'));
      await rig.comesTo(own, 'COMPLETED');
      const holders = await rig.sql(
        `SELECT task_id AS id FROM $schema.event WHERE body LIKE '%a-private-%'
         UNION SELECT task_id FROM $schema.inbox WHERE body LIKE '%a-private-%'`,
      );
      expect(holders).toEqual([own]);
      expect((await rig.tasks.get(own.id)).labels).toEqual({ person: 'forwards' });
      const { taskIds } = await rig.tasks.purge({ labels: { person: 'forwards' } });
      expect(sorted(taskIds)).toEqual(sorted([task.id, own.id]));
    });

    test('runs after those before it, and says so if admission refuses it', async () => {
      const task = await rig.busy();
      for (const text of ['one', 'sum', 'forbidden', 'crash', 'two']) await rig.tell(task, text);
      await rig.tell(task, 'secret', { metadata: { skillId: 'vip' } });
      task.open();
      const done = await rig.comesTo(task, 'COMPLETED');
      expect(receiptsOf(done).map(({ state, code }) => code ?? state)).toEqual([
        'forwarded',
        'INVALID_PARAMS',
        'PERMISSION_DENIED',
        'INTERNAL_ERROR',
        'forwarded',
        'PERMISSION_DENIED',
      ]);
      expect(statusText(done)).toMatch(/could not start a task: Invalid input.*Not here/);
      expect(JSON.stringify(done)).not.toContain('A secret');
      const { before } = await resultOf(forwardsOf(done)[4]);
      expect(before).toEqual(['first', 'one', expect.stringContaining('"said":"one"')]);
    });

    test('is dropped by a cancel and by a rejection, which say so', async () => {
      const canceled = await rig.busy();
      await rig.tell(canceled, 'one');
      const ended = await rig.far.call('CancelTask', { id: canceled.id });
      expect([statusText(ended), statesOf(ended)]).toEqual([
        expect.stringContaining('dropped'),
        ['dropped'],
      ]);
      canceled.open();

      const rejected = await rig.busy(() => Promise.reject(new TaskRejectedError('No.')));
      await rig.tell(rejected, 'one');
      rejected.open();
      const done = await rig.comesTo(rejected, 'REJECTED');
      expect(done.status.message.parts).toMatchObject([
        { text: 'No.' },
        { text: expect.stringContaining('dropped') },
      ]);
      expect(await rig.tasksIn(rejected)).toHaveLength(1);
    });

    test('is kept by a failed task for its retry, which cannot go back behind a read', async () => {
      let failures = 2;
      const flaky = (run, name) =>
        run.step(name, () => (failures-- > 0 ? Promise.reject(new Error('Down.')) : null));
      const task = await rig.busy(async (run) => {
        await all(run, 'none');
        await run.waitForSignal('go');
        await flaky(run, 'before');
        const text = await next(run);
        if (failures-- === -1) throw new Error('Down again.');
        return text;
      });
      task.open();
      await rig.unloaded(task);
      await rig.tell(task, 'kept');
      await rig.tasks.signal(task.id, 'go');
      expect(statesOf(await rig.comesTo(task, 'FAILED'))).toEqual(['unread']);
      await expect(rig.tell(task, 'more')).rejects.toMatchObject({ code: -32004 });
      for (const count of [2, 3]) {
        await rig.retry(task);
        await rig.logs(task, 'ended', count);
      }
      await expect(rig.tasks.retry(task.id, { from: 'before' })).rejects.toThrow(
        'would forget the message read by "next"',
      );
      await rig.retry(task);
      expect(await resultOf(task)).toBe('kept');
    });

    test("is in a later task's conversation while a failed task keeps it", async () => {
      const task = await rig.busy(() => Promise.reject(new Error('Down.')));
      await rig.tell(task, 'Make it Oslo');
      task.open();
      await rig.comesTo(task, 'FAILED');
      const [{ before }] = outputsOf(await rig.desk.send('Again', { contextId: task.contextId }));
      expect(before).toEqual(['Make it Oslo', expect.stringContaining('failed')]);
    });

    test('is dropped by a failed task whose undos have begun', async () => {
      const task = await rig.busy(async (run) => {
        await run.step('hold', () => 1, { undo: () => {} });
        throw new Error('Down.');
      });
      await rig.tell(task, 'one');
      task.open();
      expect(statesOf(await rig.comesTo(task, 'FAILED'))).toEqual(['dropped']);
    });

    test('is refused, read or forwarded, and never lost, around the last write', async () => {
      const outcomes = Array.from({ length: 8 }, async (_, round) => {
        const task = await rig.busy(round % 2 ? all : () => []);
        const sends = Array.from({ length: 6 }, async (_one, n) => {
          await new Promise((resolve) => setTimeout(resolve, n * 8));
          if (n === 2) task.open();
          const copies = [rig.far, rig.desk].map((wire) =>
            rig.tell(task, `m${n}`, { messageId: `m${n}` }, wire).then(Boolean, (error) => {
              if (error.code !== -32004) throw error;
            }),
          );
          return (await Promise.all(copies)).some(Boolean) ? [`m${n}`] : [];
        });
        const acknowledged = (await Promise.all(sends)).flat();
        const done = await rig.comesTo(task, 'COMPLETED');
        const others = (await rig.tasksIn(task)).slice(1);
        const opened = await Promise.all(others.map(({ id }) => rig.desk.get(id)));
        const heard = [...outputsOf(done)[0], ...opened.map(({ history }) => textOf(history[0]))];
        expect(sorted(heard)).toEqual(acknowledged);
        expect(receiptsOf(done)).toHaveLength(acknowledged.length);
      });
      await Promise.all(outcomes);
    });
  });

  describe("whenBusy: 'steer'", () => {
    const say = ({ contextId }, text, fields = {}) =>
      rig.farChat.start(text, { contextId, ...fields });

    test('gives a message to the busy task of its own caller', async () => {
      const task = await rig.busy(all, rig.chat);
      const stranger = rig.chat.with({ token: await tokenFor('bo', [], { tid: 'globex' }) });
      const own = await stranger.send('hello', { contextId: task.contextId });
      expect(outputsOf(own)).toEqual([{ said: 'hello', before: [] }]);
      expect((await say(task, 'left')).id).toBe(task.id);
      task.open();
      expect(await resultOf(task, rig.chat)).toEqual(['left']);
      expect(outputsOf(await rig.chat.send('next', { contextId: task.contextId }))).toEqual([
        { said: 'next', before: ['left', '["left"]'] },
      ]);
    });

    test('makes one task of messages that come at once, and of their repeats', async () => {
      const contextId = randomUUID();
      const work = gate();
      const text = script((run) => work.step(run).then(() => all(run)));
      const sends = ['a', 'b', 'c', 'a', 'b', 'c'].map((messageId, n) =>
        (n % 2 ? rig.chat : rig.farChat).start(text, { contextId, messageId }),
      );
      const ids = new Set((await Promise.all(sends)).map(({ id }) => id));
      expect(ids.size).toBe(1);
      work.open();
      expect(await resultOf({ id: [...ids][0] }, rig.chat)).toHaveLength(2);
    });

    test('gives the unread ones to one new task, for whose reply a blocking send waits', async () => {
      const task = await rig.busy(undefined, rig.chat);
      await say(task, 'gather');
      const blocking = rig.farChat.send('two', { contextId: task.contextId });
      await until(async () => receiptsOf(await rig.chat.get(task.id)).length === 2);
      await say(task, 'three');
      task.open();
      expect(outputsOf(await blocking)).toEqual([['gather', 'two', 'three']]);
      expect(await rig.tasksIn(task)).toHaveLength(2);
    });

    test('hands a message on to the same task only once, and keeps their order', async () => {
      const task = await rig.busy(undefined, rig.chat);
      for (const text of ['a', 'b', 'c']) await say(task, text);
      task.open();
      await until(async () => (await rig.tasksIn(task)).length === 4);
      const { said, before } = await resultOf((await rig.tasksIn(task))[3], rig.chat);
      expect([...before.filter((one) => one.length === 1), said]).toEqual(['a', 'b', 'c']);
    });

    test('is refused by a busy skill without messages, and queues a message for another skill', async () => {
      const task = await rig.busy(undefined, rig.chat, { skill: 'deaf' });
      await expect(say(task, 'hi')).rejects.toThrow('still in progress');
      const queued = await say(task, 'hi', { skill: 'listen' });
      expect(stateOf(queued)).toBe('SUBMITTED');
      task.open();
      expect(await resultOf(queued, rig.chat)).toEqual({ said: 'hi', before: ['first'] });
    });

    test("gives a delegation a task of its own, after the busy one's", async () => {
      const task = await rig.busy(all, rig.chat);
      const { contextId } = task;
      const headers = { Authorization: `Bearer ${rig.token}` };
      const remote = new RemoteAgent({ url: rig.chat.url, headers });
      const parent = await start(
        async (run) => (await run.delegate('d', remote, 'hi', { contextId })).data,
      );
      await until(async () => (await rig.tasksIn(task)).length === 2);
      task.open();
      expect(await resultOf(parent)).toEqual({ said: 'hi', before: ['[]'] });
    });

    test('tells a blocking send that its message could start no task', async () => {
      const task = await rig.busy(undefined, rig.chat);
      const blocking = rig.farChat.send('hi', { contextId: task.contextId }).catch(String);
      await until(async () => receiptsOf(await rig.chat.get(task.id)).length === 1);
      const { runs } = rig.app.get(A2AConfig);
      const { maxBacklogPerTenant } = runs;
      runs.maxBacklogPerTenant = 0;
      rig.app.get(BacklogLimit).uncounted = 0;
      task.open();
      expect(await blocking).toContain('runs.maxBacklogPerTenant');
      runs.maxBacklogPerTenant = maxBacklogPerTenant;
    });
  });

  describe('the client', () => {
    const options = (wire, more = {}) => ({
      url: wire.url,
      headers: { Authorization: `Bearer ${rig.token}` },
      ...more,
    });

    test.each(['1.0', '0.3'])(
      'steers a stream in %s, whose result has the receipts',
      async (protocolVersion) => {
        const agent = new RemoteAgent(options(rig.far, { protocolVersion }));
        const [work, known] = [gate(), deferred()];
        const text = script((run) => next(run).then(() => work.step(run)));
        const stream = await agent.stream(text, { runId: 'mine', onTask: () => known.resolve() });
        await known.promise;
        await agent.steer('one', { runId: 'mine' });
        await work.entered;
        expect(await agent.steer('two', { runId: 'mine' })).toMatchObject({
          state: 'unread',
          message: { role: 'ROLE_USER', parts: [{ text: 'two' }] },
        });
        work.open();
        const result = await stream.result;
        expect(result).toMatchObject({ finishReason: 'stop', text: '' });
        expect(historyOf(result.task)).toEqual(['one']);
        const stored = await new A2AClient(options(rig.desk)).getTask({ id: result.task!.id });
        expect(statesOf(stored)).toEqual(['read', 'forwarded']);
        expect(result.receipts).toEqual(receiptsOf(stored));
      },
    );

    test('follows a message that a busy task forwards', async () => {
      const task = await rig.busy(undefined, rig.chat);
      const agent = new RemoteAgent(options(rig.farChat));
      const stream = await agent.stream('late', { contextId: task.contextId, onTask: task.open });
      expect((await stream.result).data).toEqual({ said: 'late', before: ['first'] });
    });
  });

  test('operators see what was read, what is unread, and what became of it', async () => {
    const work = gate();
    const task = await start((run) => next(run).then(() => work.step(run)));
    await rig.tell(task, 'one');
    await work.entered;
    await rig.tell(task, 'two');
    expect(statesOf(await rig.detail(task))).toEqual(['read', 'unread']);
    work.open();
    await rig.comesTo(task, 'COMPLETED');
    const events = (await rig.events(task)).filter(({ messages }) => messages);
    expect(events).toMatchObject([
      { kind: 'resolved', name: 'next', messages: [{ message: { parts: [{ text: 'one' }] } }] },
      { kind: 'ended', messages: [{ state: 'forwarded', taskId: expect.any(String) }] },
    ]);
    expect(JSON.stringify(events)).not.toContain('claims');
  });

  test('a deploy that renames a read, or makes it another kind, is found by a check', async () => {
    const key = randomUUID();
    const task = await rig.desk.start(
      script(
        async (run) => [run.label({ key }), await next(run), await run.sleep('rest', HOUR)],
        key,
      ),
    );
    await rig.tell(task, 'one');
    await rig.logs(task, 'waiting', 2);
    const check = async (read) => {
      script(async (run) => [await read(run), await run.sleep('rest', HOUR)], key);
      const filter = { labels: { key } };
      return (await rig.tasks.check(filter, { replayGraceMs: 50 })).problems.map((p) => p.message);
    };
    expect(await check((run) => next(run, 'other'))).toEqual([
      expect.stringContaining('no longer asks for the wait for a message "next"'),
    ]);
    expect(await check((run) => all(run, 'next'))).toEqual([
      expect.stringContaining('now asks for the look for messages "next"'),
    ]);
  });
});
