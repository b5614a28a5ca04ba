import { randomUUID } from 'node:crypto';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { A2A_EXTENSIONS } from 'nest-a2a/protocol';
import { until } from '../../support/until.js';
import { comparable, linesOf, photo } from './world.js';

const TURNS = 1000;

/** What does not depend on the version of the AI SDK. */
export function describeHistory(world) {
  describe(`a history of ${TURNS} turns`, () => {
    const id = randomUUID();
    let agent, lines, memory;
    /** A load whose `fetch` calls this before each page but the first. */
    const loadWith = (beforePage) => {
      let pages = 0;
      const counting = async (url, init) => {
        const given = init.body?.includes('pageToken') && (await beforePage(++pages));
        return given || fetch(url, init);
      };
      return world.transport('parallel', { fetch: counting, retries: 0 }).loadMessages(id);
    };

    beforeAll(async () => {
      await world.reset();
      world.skill = async (run) => {
        if (run.text === 'first') await run.waitForSignal('never');
        if (run.text === 'edited') memory = await run.conversation();
        return `Re: ${run.text}`;
      };
      agent = world.server.agent('parallel', { token: 'ann' });
      const texts = new Map([[(await agent.start('first', { contextId: id })).id, 'first']]);
      let sent = 1;
      const sender = async () => {
        while (sent < TURNS) {
          const text = `turn ${sent++}`;
          texts.set((await agent.send(text, { contextId: id })).id, text);
        }
      };
      await Promise.all(Array.from({ length: 25 }, sender));
      lines = [...texts.keys()]
        .map(String)
        .sort()
        .flatMap((key) => [texts.get(key), `Re: ${texts.get(key)}`]);
      lines[1] = '(unfinished)';
    }, 120_000);

    it('loads whole, in pages, even if its oldest task changes meanwhile', async () => {
      const [first] = await world.tasksOf({ id });
      let pages = 0;
      const messages = await loadWith(async (page) => {
        pages = page;
        if (page === 1) await agent.call('CancelTask', { id: first.id });
      });
      expect([linesOf(messages), pages]).toEqual([lines, 9]);
    });

    it('is an error if a page fails, or the agent gives fewer tasks than it counts', async () => {
      await expect(loadWith(() => new Response('', { status: 503 }))).rejects.toThrow(/503/);
      const result = { tasks: [], nextPageToken: '', pageSize: 100, totalSize: TURNS };
      await expect(
        loadWith(() => Response.json({ jsonrpc: '2.0', id: '', result })),
      ).rejects.toThrow(
        'The chat could not be loaded whole: the agent counts 1000 tasks, and gave 100.',
      );
    });

    it('is remembered up to a message that is edited far back', async () => {
      const page = await world.open('parallel', { id });
      await page.resumed;
      await page.sendMessage({ text: 'edited', messageId: page.messages[6].id });
      expect(linesOf(page.messages)).toEqual([...lines.slice(0, 6), 'edited', 'Re: edited']);
      expect(memory.map(({ content }) => content)).toEqual(lines.slice(0, 6).toSpliced(1, 1));
    });
  });

  it('five photos of 4 MB all load', async () => {
    await world.reset();
    world.skill = (run) => run.files[0].filename;
    const page = await world.open('parallel');
    for (const n of [1, 2, 3, 4, 5]) await page.sendMessage({ files: [photo(4_000_000, n)] });
    expect(linesOf(page.messages).slice(0, 2)).toEqual(['[file]', '1.png']);
    expect(comparable(await page.load(), 7)).toEqual(comparable(page.messages, 7));
  });

  it('a reply waits for other people, and goes on after their vote', async () => {
    await world.reset();
    world.skill = async (run) => {
      await run.artifact({ parts: [{ text: 'Checked. ' }] });
      await run.approval('sign-off', { prompt: 'Pay?', approvers: { ids: ['maria'] } });
      return ' Paid.';
    };
    const page = await world.open('parallel');
    const sending = page.sendMessage({ text: 'Pay' });
    await until(() => /Pay\?/.test(linesOf(page.messages)[1]));
    const [{ id }] = await world.server.sql('SELECT id FROM $schema.approval');
    await world.tasks().vote(id, { approved: true, by: { id: 'maria' } });
    await sending;
    expect(linesOf(page.messages)[1]).toMatch(/^Checked\. .*Pay\?.* Paid\.$/s);
    expect(comparable(await page.load(), 7)).toEqual(comparable(page.messages, 7));
  });

  it.each([
    null,
    'text',
    { replaces: 7, at: [], skips: {}, id: {} },
    { replaces: { taskId: "'; --", messageId: '' } },
    { replaces: { taskId: randomUUID(), messageId: 'm' }, at: { taskId: 'none', after: 1 } },
  ])('a note of %j costs a conversation nothing', async (note) => {
    await world.reset();
    const page = await world.open('parallel');
    await page.sendMessage({ text: 'A' });
    const metadata = { [A2A_EXTENSIONS.transcript]: note };
    await world.server
      .agent('parallel', { token: 'ann' })
      .send('B', { contextId: page.id, metadata });
    expect(linesOf(await page.load())).toEqual(['A', '<1>', 'B', '<2>']);
    expect(world.prompts()[1]).toEqual(['user: A', 'assistant: <1>', 'user: B']);
  });
}
