import { beforeEach, describe, expect, it } from '@jest/globals';
import { z } from 'zod';
import { isUnread, markUnread } from '../../../src/ai/chat/unread.js';
import { sourcesArtifact } from '../../../src/protocol/sources.js';
import { gate } from '../../client/support/helpers.js';
import { until } from '../../support/until.js';
import { callsIn, comparable, linesOf } from './world.js';

/** Waits until a page shows these lines, and has this status. */
export async function sees(page, lines, status = 'ready') {
  const now = () => [linesOf(page.messages), page.status];
  await until(() => now().join() === [lines, status].join(), 20_000).catch(() => {});
  expect(now()).toEqual([lines, status]);
}

export function describeCases(world, { version, chat }) {
  const say = (page, text, more?) => void page.sendMessage({ text, ...more });
  const press = (page, approved, part = callsIn(page.messages)[0]) =>
    page.addToolApprovalResponse({ id: part.approval.id, approved });
  const statesOf = async (page) => (await world.tasksOf(page)).map(({ state }) => state);
  /** The same, and a reload gives the very same messages. */
  const seesAfterReload = async (page, lines, status?) => {
    await sees(page, lines, status);
    expect(comparable(await page.load(), version)).toEqual(comparable(page.messages, version));
  };
  const ASKS_50 = ['pay 50', '<1>[tool-pay 50 approval-requested] (waiting)'];
  const askedFor50 = async (agent = 'parallel', options?) => {
    const page = await world.open(agent, options);
    say(page, 'pay 50');
    await sees(page, ASKS_50);
    return page;
  };
  const holding = async (agent = 'parallel', options?) => {
    const page = await world.open(agent, options);
    say(page, 'hold');
    await sees(page, ['hold', '<1 (unfinished)'], 'streaming');
    return page;
  };

  beforeEach(() => world.reset());

  it('makes one task of a message that is sent again after another reply has moved on', async () => {
    let losesReplies = false;
    const lossy = async (url, init) => {
      const response = await fetch(url, init);
      if (!losesReplies) return response;
      await response.body?.cancel();
      throw new TypeError('fetch failed');
    };
    const page = await holding('parallel', { fetch: lossy, retries: 0 });
    losesReplies = true;
    await page.sendMessage({ text: 'Hi' });
    losesReplies = false;
    world.release();
    await until(() => linesOf(page.messages)[1] === '<1>');
    await page.sendMessage();
    expect(await statesOf(page)).toEqual(['COMPLETED', 'COMPLETED']);
  });

  it('does not cancel, for a late no, a task that has gone on to another question', async () => {
    world.skill = async (run) => {
      for (const name of ['Seats?', 'Bags?'])
        await run.suspend(name, { prompt: name, schema: z.number() });
    };
    const page = await world.open('parallel');
    await page.sendMessage({ text: 'Book' });
    await world.tasks().answer((await world.tasksOf(page))[0].id, { text: '2' });
    await until(async () => (await statesOf(page))[0] === 'INPUT_REQUIRED');
    await press(page, false);
    const asks =
      'Seats?[tool-question output-error]Bags?[tool-question approval-requested] (waiting)';
    await sees(page, ['Book', asks]);
    expect(await statesOf(page)).toEqual(['INPUT_REQUIRED']);
  });

  describe('a message that is typed while an approval waits', () => {
    const DECLINED = ['pay 50', '<1>[tool-pay 50 output-denied]<2>'];

    it.each(['parallel', 'reject', 'steer'])('declines it, with whenBusy: %s', async (agent) => {
      const page = await askedFor50(agent);
      const [old] = callsIn(page.messages);
      say(page, 'Make it 40');
      const asked = [...DECLINED, 'Make it 40', '<3>[tool-pay 40 approval-requested] (waiting)'];
      await seesAfterReload(page, asked);
      expect(world.prompts()[1].at(-1)).toMatch(/declined.*sent a new message/);

      await press(page, true, old);
      await press(page, true);
      await seesAfterReload(page, asked.with(3, '<3>[tool-pay 40 output-available]<4>'));
      expect(world.paid).toEqual([40]);
    });

    it('tells another tab that its yes is too late', async () => {
      const page = await askedFor50();
      const other = await world.open('parallel', { id: page.id });
      await other.resumed;
      await page.sendMessage({ text: 'No, wait' });
      await press(other, true);
      await sees(other, ['pay 50', '<1>[tool-pay 50 output-error]<2>']);
      expect(callsIn(other.messages, 'output-error')[0].errorText).toMatch(/task has ended/);
      expect(linesOf(await other.load())).toEqual([...DECLINED, 'No, wait', '<3>']);
      expect(world.paid).toEqual([]);
    });

    it('shows that it was paid, if another tab has approved it meanwhile', async () => {
      const page = await askedFor50();
      const other = await world.open('parallel', { id: page.id });
      await other.resumed;
      await press(other, true);
      const paid = ['pay 50', '<1>[tool-pay 50 output-available]<2>'];
      await sees(other, paid);
      say(page, 'No, wait');
      await seesAfterReload(page, [...paid, 'No, wait', '<3>']);
    });

    it('leaves it open if only others may answer it', async () => {
      const schema = z.object({ approved: z.boolean() });
      const question = { prompt: 'Sure?', schema, approverScopes: ['manager'] };
      world.skill = (run) => (run.text === 'Pay' ? run.suspend('sure', question) : 'Fine.');
      const page = await world.open('parallel');
      for (const text of ['Pay', 'Hello']) await page.sendMessage({ text });
      await seesAfterReload(page, [
        'Pay',
        '[tool-question approval-requested] (waiting)',
        'Hello',
        'Fine.',
      ]);
    });

    it('is not taken for the credentials that a task asks for, though it answers by context', async () => {
      world.skill = (run) =>
        run.text === 'Sign in' ? run.requireAuth('key', { prompt: 'Key?' }) : 'Hello';
      const page = await world.open('parallel');
      await page.sendMessage({ text: 'Sign in' });
      say(page, 'Later');
      const asks = 'Key?[tool-question approval-requested] (waiting)';
      await seesAfterReload(page, ['Sign in', asks, 'Later', 'Hello']);
      expect(await statesOf(page)).toEqual(['AUTH_REQUIRED', 'COMPLETED']);
    });

    it('cancels a task that will not take no for an answer', async () => {
      const schema = z.object({ approved: z.boolean() });
      world.skill = async (run) => {
        for (let n = 0; run.text === 'nag'; n++)
          await run.suspend(`q${n}`, { prompt: 'Sure?', schema });
        return 'Fine.';
      };
      const page = await world.open('parallel');
      await page.sendMessage({ text: 'nag' });
      say(page, 'Enough');
      const declined = `${'[tool-question output-denied]'.repeat(11)} (unfinished)`;
      await seesAfterReload(page, ['nag', declined, 'Enough', 'Fine.']);
      expect(await statesOf(page)).toEqual(['CANCELED', 'COMPLETED']);
    });
  });

  describe('an approval that is not in the last reply', () => {
    const ASKED = ['hold pay 50', '<1>[tool-pay 50 approval-requested] (waiting)', 'hello', '<2>'];
    const PAID = ASKED.with(1, '<1>[tool-pay 50 output-available]<3>');
    const approved = async (options?) => {
      const page = await world.open('parallel', options);
      say(page, 'hold pay 50');
      await until(() => world.holding().length);
      say(page, 'hello');
      await until(() => linesOf(page.messages)[3] === '<2>');
      world.release();
      await sees(page, ASKED);
      await press(page, true);
      return page;
    };

    it('is sent at once with hasUnsentAnswer', async () => {
      await seesAfterReload(await approved({ sendAutomaticallyWhen: chat.hasUnsentAnswer }), PAID);
    });

    it('is otherwise sent with the next message', async () => {
      const page = await approved();
      say(page, 'Well?');
      await seesAfterReload(page, [...PAID, 'Well?', '<4>']);
      expect(world.paid).toEqual([50]);
    });
  });

  describe('a second message, with whenBusy: steer,', () => {
    const steer = async (page, text) => {
      const count = page.messages.length;
      say(page, text);
      await until(async () => (await page.load()).length > count);
    };

    it('reaches the model at its next call, and is on the page where it was sent', async () => {
      const page = await holding('steer');
      await steer(page, 'And this');
      await steer(page, 'And that');
      const sent = ['And this', '(unfinished)', 'And that', '(unfinished)'];
      await seesAfterReload(page, ['hold', '<1 (unfinished)', ...sent], page.status);
      world.release();
      await seesAfterReload(page, ['hold', '<1>', 'And this', '', 'And that', '<2>']);
      expect(world.prompts()[1].join()).toMatch(
        /^user: hold,assistant: <1>,user: And this.*And that$/,
      );
      expect(await statesOf(page)).toEqual(['COMPLETED']);
    });

    it('has the question that follows it in its own reply, where the SDK sends the answer', async () => {
      const page = await world.open('steer');
      say(page, 'hold pay 50');
      await sees(page, ['hold pay 50', '<1 (unfinished)'], 'streaming');
      await steer(page, 'yes');
      world.release();
      await sees(page, ['hold pay 50', '<1>', 'yes', '[tool-pay 50 approval-requested] (waiting)']);
      await press(page, false);
      await seesAfterReload(page, ['hold pay 50', '<1>', 'yes', '[tool-pay 50 output-denied]<2>']);
      expect(world.paid).toEqual([]);
    });

    it('can be edited before the agent has acknowledged it', async () => {
      const acknowledged = gate();
      const slow = async (url, init) => {
        const response = await fetch(url, init);
        if (init.body?.includes('Oops')) await acknowledged.opened;
        return response;
      };
      const page = await holding('steer', { fetch: slow });
      await steer(page, 'Oops');
      say(page, 'Better', { messageId: page.messages[2].id });
      await sees(page, ['hold', '<1 (unfinished)', 'Better', '(unfinished)'], 'streaming');
      acknowledged.open();
      await seesAfterReload(page, ['hold', '<1 (unfinished)', 'Better', '<2>']);
      expect(world.prompts()[1].join()).not.toContain('Oops');
    });

    it('is answered by a task of its own if the first never reads it, across a reload', async () => {
      const gates = { One: gate(), Two: gate() };
      let memory;
      world.skill = async (run) => {
        memory = await run.conversation();
        await run.artifact({ parts: [{ text: `${run.text}? ` }] });
        await gates[run.text].opened;
        return `${run.text}. `;
      };
      const page = await world.open('steer');
      say(page, 'One');
      await sees(page, ['One', 'One?  (unfinished)'], 'streaming');
      await steer(page, 'Two');
      gates.One.open();
      await seesAfterReload(page, ['One', 'One? ', 'Two', 'One. Two?  (unfinished)'], 'streaming');
      const reloaded = await world.open('steer', { id: page.id });
      await until(() => reloaded.status === 'streaming');
      gates.Two.open();
      for (const each of [page, reloaded])
        await seesAfterReload(each, ['One', 'One? ', 'Two', 'One. Two? Two. ']);
      expect(memory.map(({ content }) => content)).toEqual(['One', 'One? ', 'One. ']);

      void page.regenerate();
      await seesAfterReload(page, ['One', 'One? ', 'Two', 'Two? Two. ']);
      expect(memory.map(({ content }) => content)).toEqual(['One', 'One? ']);
    });
  });

  describe('regenerating and editing', () => {
    it('leave only the last version, on the page and for the model', async () => {
      const page = await world.open('parallel');
      for (const text of ['A', 'B', 'C']) await page.sendMessage({ text });
      await page.regenerate();
      await page.regenerate();
      await seesAfterReload(page, ['A', '<1>', 'B', '<2>', 'C', '<5>']);
      expect(world.prompts()[4].join()).toBe(
        'user: A,assistant: <1>,user: B,assistant: <2>,user: C',
      );

      const messageId = page.messages[2].id;
      for (const text of ['Not B', 'B']) await page.sendMessage({ text, messageId });
      await page.sendMessage({ text: 'D' });
      await seesAfterReload(page, ['A', '<1>', 'B', '<7>', 'D', '<8>']);
      expect(world.prompts()[7].join()).toBe(
        'user: A,assistant: <1>,user: B,assistant: <7>,user: D',
      );
    });

    it('cancel the approval that they remove', async () => {
      const page = await askedFor50();
      await page.sendMessage({ text: 'Never mind', messageId: page.messages[0].id });
      await seesAfterReload(page, ['Never mind', '<2>']);
      expect(await statesOf(page)).toEqual(['CANCELED', 'COMPLETED']);
    });

    it('wait for an earlier task that is busy, whose model has the replaced turn', async () => {
      const done = gate();
      const memories = [];
      world.skill = async (run) => {
        if (run.text !== 'Slow') return void memories.push(await run.conversation());
        await run.requireAuth('key', { prompt: 'Key?' });
        await done.opened;
        memories.push(await run.takeMessages('news'));
      };
      const page = await world.open('steer');
      for (const text of ['Slow', 'Old']) await page.sendMessage({ text });
      await world.tasks().answer((await world.tasksOf(page))[0].id, { text: 'secret' });
      const edited = page.sendMessage({ text: 'New', messageId: page.messages[2].id });
      await until(async () => JSON.stringify(await page.load()).includes('New'));
      done.open();
      await edited;
      expect(await statesOf(page)).toEqual(['COMPLETED', 'COMPLETED', 'COMPLETED']);
      const [, steered, last] = memories;
      expect([steered, last.map(({ content }) => content)]).toEqual([[], ['Slow', 'Key?']]);
    });

    it('still replace what followed a message that never arrived', async () => {
      let isDown = false;
      const flaky = (url, init) =>
        isDown ? Promise.reject(new TypeError('Down')) : fetch(url, init);
      const page = await world.open('parallel', { fetch: flaky, retries: 0 });
      const sendWhileDown = async (message) => {
        isDown = true;
        await page.sendMessage(message);
        isDown = false;
      };
      await page.sendMessage({ text: 'A' });
      await sendWhileDown({ text: 'B' });
      await sees(page, ['A', '<1>', 'B', '(failed)'], 'error');
      await page.sendMessage({ text: 'C' });
      await page.regenerate({ messageId: page.messages[3].id });
      await seesAfterReload(page, ['A', '<1>', 'B', '<3>']);

      await sendWhileDown({ text: 'Not A', messageId: page.messages[0].id });
      await page.sendMessage({ text: 'D' });
      expect(world.prompts().at(-1)).toEqual(['user: D']);
      await sendWhileDown({ text: 'E' });
      await page.sendMessage();
      expect(linesOf(await page.load())).toEqual(['D', '<4>', 'E', '<5>']);
    });
  });

  describe('a reload', () => {
    it('shows half a reply as failed, with the error', async () => {
      const page = await world.open('parallel');
      say(page, 'break');
      await seesAfterReload(page, ['break', '<1 (failed)'], 'error');
      const reloaded = await world.open('parallel', { id: page.id });
      await seesAfterReload(reloaded, ['break', '<1 (failed)'], 'error');
      const { parts, metadata } = reloaded.messages[1];
      expect([reloaded.error.message, metadata.a2a.error]).toEqual(
        Array(2).fill(page.error.message),
      );
      expect(parts.at(-1).state).toBe('streaming');
    });

    it('shows an answer that was refused, and the one that was taken', async () => {
      world.skill = async (run) => ({
        seats: await run.suspend('n', { prompt: 'Seats?', schema: z.number() }),
      });
      const page = await world.open('parallel');
      for (const text of ['Book', 'many', '2']) await page.sendMessage({ text });
      const lines = linesOf(page.messages);
      expect(lines).toEqual([
        'Book',
        'Seats?[tool-question output-error]',
        'many',
        expect.stringMatching(/not accepted.*Seats\?\[tool-question output-available\]$/s),
        '2',
        '[data-artifact]',
      ]);
      await seesAfterReload(page, lines);
    });

    it("shows an operator's answer as the question's, and no message of the user's", async () => {
      const page = await askedFor50();
      const [{ id }] = await world.tasksOf(page);
      await world.tasks().answer(id, { text: ' No. ' });
      await until(async () => (await statesOf(page))[0] === 'COMPLETED');
      expect(linesOf(await page.load())).toEqual(['pay 50', '<1>[tool-pay 50 output-denied]<2>']);
    });

    it("has sources, data and the user's own parts and metadata", async () => {
      const web = {
        sourceType: 'url',
        id: 's1',
        url: 'https://example.com/',
        title: 'Example',
      } as const;
      const paper = {
        sourceType: 'document',
        id: 's2',
        mediaType: 'text/plain',
        title: 'A',
      } as const;
      world.skill = async (run) => {
        await run.artifact({ parts: [{ text: 'Sunny.' }] });
        await run.artifact(sourcesArtifact('sources', [web, paper]));
        return { degrees: 21 };
      };
      const page = await world.open('parallel');
      const parts = [{ type: 'data-place', id: 'p', data: { city: 'Rome' } }];
      void page.sendMessage({ parts, metadata: { from: 'map' } });
      await seesAfterReload(page, [
        '[data-place]',
        'Sunny.[source-url][source-document][data-artifact]',
      ]);
      const source = page.messages[1].parts.find(({ type }) => type === 'source-url');
      expect(source).toMatchObject({ sourceId: 's1', url: web.url, title: 'Example' });
    });

    it('shows a reply that ended between the load and the resume', async () => {
      const page = await holding();
      const messages = await page.load();
      page.close();
      world.release();
      await until(async () => (await statesOf(page))[0] === 'COMPLETED');
      const reloaded = await world.open('parallel', { id: page.id, messages });
      await sees(reloaded, ['hold', '<1>']);
    });

    it('does not bring back a reply that another tab replaced while this one was away', async () => {
      const page = await holding();
      page.close();
      const other = await world.open('parallel', { id: page.id });
      await until(() => other.status === 'streaming');
      await other.sendMessage({ text: 'Other', messageId: other.messages[0].id });
      // The tabs of one process share their marks, and those of a browser do not.
      markUnread((await world.tasksOf(page))[0].id);
      const reloaded = await world.open('parallel', { id: page.id });
      await reloaded.resumed;
      await sees(reloaded, ['Other', '<2>']);
    });

    it.each([
      ['ListTasks', true, ['Other', '<2>']],
      ['SubscribeToTask', true, ['Other', '<2>']],
      ['ListTasks', false, ['pay 50', '<1>[tool-pay 50 output-denied]<2>', 'Other', '<3>']],
      ['SubscribeToTask', false, ['pay 50', '<1>[tool-pay 50 output-denied]<2>', 'Other', '<3>']],
    ])(
      'does not undo a message that is sent during its %s (an edit: %s)',
      async (method, isEdit, lines) => {
        const page = await askedFor50();
        const [answered, sent] = [gate(), gate()];
        let isFirst = true;
        const slow = async (url, init) => {
          const isHeld = isFirst && init.body?.includes(method);
          isFirst &&= !isHeld;
          const response = await fetch(url, init);
          if (isHeld) await (answered.open(), sent.opened);
          return response;
        };
        const reloaded = await world.open('parallel', {
          id: page.id,
          messages: await page.load(),
          fetch: slow,
        });
        await answered.opened;
        say(reloaded, 'Other', { messageId: isEdit ? page.messages[0].id : undefined });
        await until(async () => (await statesOf(page))[0] !== 'INPUT_REQUIRED');
        sent.open();
        await reloaded.resumed;
        await seesAfterReload(reloaded, lines);
      },
    );

    it('shows nothing of another caller, who can replace nothing either', async () => {
      const ann = await world.open('parallel');
      await ann.sendMessage({ text: 'Mine' });
      const headers = { Authorization: 'Bearer bo' };
      const bo = await world.open('parallel', { id: ann.id, headers, messages: [...ann.messages] });
      await bo.resumed;
      await bo.sendMessage({ text: 'Taken', messageId: ann.messages[0].id });
      await seesAfterReload(bo, ['Taken', '<2>']);
      await seesAfterReload(ann, ['Mine', '<1>']);
    });
  });

  describe('stop', () => {
    it('ends the text where the user saw it end, and stops every reply', async () => {
      const [more, stored] = [gate(), gate()];
      world.skill = async function* () {
        yield 'Seen';
        await more.opened;
        yield ', and not';
        await gate().opened;
      };
      const slowCancel = async (url, init) => {
        if (init.body?.includes('CancelTask')) await stored.opened;
        return fetch(url, init);
      };
      const page = await world.open('parallel', { fetch: slowCancel });
      say(page, 'A');
      say(page, 'B');
      const lines = ['A', 'Seen (unfinished)', 'B', 'Seen (unfinished)'];
      await sees(page, lines, 'streaming');
      await page.stop();
      more.open();
      const agent = world.server.agent('parallel', { token: 'ann' });
      for (const { id } of await world.tasksOf(page))
        await until(async () => JSON.stringify(await agent.get(id)).includes('and not'));
      stored.open();
      await seesAfterReload(page, lines);
      expect(await statesOf(page)).toEqual(['CANCELED', 'CANCELED']);
    });

    it("of the transport's own reaches an earlier reply, which the latest does not wait for", async () => {
      const page = await holding();
      await page.sendMessage({ text: 'hello' });
      const lines = ['hold', '<1 (unfinished)', 'hello', '<2>'];
      await until(() => linesOf(page.messages).join() === lines.join());
      page.transport.stop(page.id);
      await until(async () => (await statesOf(page))[0] === 'CANCELED');
      await seesAfterReload(page, lines);
      expect(await statesOf(page)).toEqual(['CANCELED', 'COMPLETED']);
    });

    it("of the transport's own reaches it while the last reply asks a question", async () => {
      const page = await holding();
      await page.sendMessage({ text: 'pay 50' });
      page.transport.stop(page.id);
      await until(async () => (await statesOf(page))[0] === 'CANCELED');
      await press(page, true);
      await until(() => world.paid.length > 0);
    });

    it.each([
      ['A stop', (page) => page.stop(), 'CANCELED,CANCELED'],
      [
        'An edit',
        (page) => say(page, 'Other', { messageId: page.messages[0].id }),
        'CANCELED,CANCELED,COMPLETED',
      ],
    ])('%s cancels a queued task before the one that it waits for', async (_, act, states) => {
      const canceled = new Set();
      const noting = (url, init) => {
        if (init.body?.includes('CancelTask')) canceled.add(JSON.parse(init.body).params.id);
        return fetch(url, init);
      };
      const page = await holding('queue', { fetch: noting });
      say(page, 'Queued');
      await until(async () => (await world.tasksOf(page)).length === 2);
      const ids = (await world.tasksOf(page)).map(({ id }) => id);
      await until(() => isUnread(ids[1]));
      await act(page);
      await until(async () => (await statesOf(page)).join() === states);
      await page.load();
      expect([...canceled]).toEqual(ids.toReversed());
      expect(world.prompts().join()).not.toContain('Queued');
    });

    it('reaches a task that a reloaded page has yet to pick up', async () => {
      const page = await holding();
      page.close();
      const slow = (url, init) =>
        init.body?.includes('SubscribeToTask')
          ? new Promise((_, fail) =>
              init.signal.addEventListener('abort', () => fail(init.signal.reason)),
            )
          : fetch(url, init);
      const reloaded = await world.open('parallel', { id: page.id, fetch: slow });
      await until(() => reloaded.status === 'submitted');
      await reloaded.stop();
      expect(linesOf(await reloaded.load())).toEqual(['hold', '<1 (unfinished)']);
      expect(await statesOf(page)).toEqual(['CANCELED']);
    });

    it('and a yes are delivered once a server that restarts is back', async () => {
      const options = { retries: 2000 };
      const stopped = await holding('parallel', { retries: 0 });
      const asked = await world.open('parallel', options);
      await asked.sendMessage({ text: 'pay 50' });
      await world.stopServer();
      await stopped.stop();
      await press(asked, true);
      await stopped.sendMessage({ text: 'More' });
      expect(stopped.error.message).toMatch(/stopped may still be running/);
      await world.startServer();
      await until(async () => (await statesOf(stopped))[0] === 'CANCELED');
      await until(
        async () => (await statesOf(asked))[0] === 'COMPLETED' && asked.status === 'ready',
      );
      expect([world.paid, callsIn(asked.messages, 'output-available').length]).toEqual([[50], 1]);
    });
  });

  it.each([
    ['A yes', (page) => press(page, true), []],
    ['A message', (page) => say(page, 'Make it 40'), ['Make it 40', '(failed)']],
  ])('%s that cannot be delivered is an error, and the buttons come back', async (_, act, more) => {
    let isDown = false;
    const flaky = (url, init) =>
      isDown ? Promise.reject(new TypeError('Down')) : fetch(url, init);
    const page = await askedFor50('parallel', { fetch: flaky, retries: 1 });
    isDown = true;
    await act(page);
    await sees(page, [...ASKS_50, ...more], 'error');
    isDown = false;
    await press(page, true);
    if (more.length > 0) await page.sendMessage({ text: 'Go on' });
    await until(() => world.paid.length > 0);
  });
}
