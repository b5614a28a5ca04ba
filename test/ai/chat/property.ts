import { isDeepStrictEqual } from 'node:util';
import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { until } from '../../support/until.js';
import { callsIn, comparable, linesOf, photo } from './world.js';

/** For a longer search: `CHAT_SEED=7 CHAT_RUNS=200 npm run jest -- test/ai/chat`. */
const SEED = Number(process.env.CHAT_SEED ?? 1);
const RUNS = Number(process.env.CHAT_RUNS ?? 2);
const MAX_POLLS = 500;

const words = fc.constantFrom(
  ...['hello', 'hold', 'hold', 'hold', 'pay 50', 'pay 50', 'pay 50 twice', 'hold pay 50'],
  ...['ask', 'hold ask', 'refuse', 'break', 'hold break'],
);
const WEIGHTS = {
  send: 10,
  sendTwo: 1,
  sendFile: 1,
  release: 4,
  approve: 4,
  deny: 2,
  stop: 2,
  regenerate: 2,
  edit: 2,
  reload: 2,
  restart: 1,
};
const action = fc.record({
  kind: fc.oneof(
    ...Object.entries(WEIGHTS).map(([kind, weight]) => ({ weight, arbitrary: fc.constant(kind) })),
  ),
  words,
  pick: fc.noBias(fc.nat(1000)),
});

/** A user at a page. After each action, the page must be what a reload would show. */
class User {
  /** The actions that had an effect, which a failure is reported with. */
  readonly done: string[] = [];
  private page;
  private count = 0;
  private checkedPrompts = 0;
  private readonly approved: number[] = [];

  constructor(
    private readonly world,
    private readonly sdk,
    private readonly agent,
    private readonly fetch: any = inSmallPages,
  ) {}

  async play(actions) {
    await this.world.reset();
    await this.open();
    try {
      for (const one of [...actions, { kind: 'release' }, { kind: 'reload' }]) {
        if ((await this[one.kind](one)) === false) continue;
        this.done.push(`${one.kind} ${one.words ?? ''}`.trim());
        await this.check();
      }
    } catch (error: any) {
      error.message = `With "${this.agent}", after: ${this.done.join(', ')}\n${error.message}`;
      throw error;
    }
  }

  send({ words: text }, files?) {
    void this.page.sendMessage({ text: this.numbered(text), files, metadata: { n: this.count } });
  }

  sendTwo(given) {
    this.send(given);
    this.send({ words: 'hello' });
  }

  sendFile(given) {
    this.send(given, [photo(1_000_000, this.count)]);
  }

  release() {
    return this.world.holding().length > 0 && this.world.release();
  }

  async approve({ pick }, approved = true) {
    const part = oneOf(callsIn(this.page.messages), pick);
    if (!part) return false;
    // The SDK sends an answer only once the chat's latest request is over.
    if (this.isBusy) return false;
    if (approved && part.type === 'tool-pay') this.approved.push(part.input.amount);
    const reason = approved && part.type === 'tool-question' ? 'Rome' : undefined;
    return this.page.addToolApprovalResponse({ id: part.approval.id, approved, reason });
  }

  deny(given) {
    return this.approve(given, false);
  }

  stop() {
    return this.isBusy && this.page.stop();
  }

  regenerate({ pick }) {
    const replies = this.page.messages.filter(({ role }) => role === 'assistant');
    const reply = pick % 2 ? replies.at(-1) : oneOf(replies, pick);
    return reply ? void this.page.regenerate({ messageId: reply.id }) : false;
  }

  edit({ pick, words: text }) {
    const message = oneOf(
      this.page.messages.filter(({ role }) => role === 'user'),
      pick,
    );
    if (!message) return false;
    return void this.page.sendMessage({ text: this.numbered(text), messageId: message.id });
  }

  async reload() {
    const { id, messages } = this.page;
    this.page.close();
    await this.open(id);
    let isOver = false;
    void this.page.resumed.then(() => (isOver = true));
    await until(() => isOver || this.isBusy);
    await this.shows(() => messages);
  }

  async restart() {
    await this.world.stopServer();
    await this.world.startServer();
  }

  private get isBusy() {
    return ['submitted', 'streaming'].includes(this.page.status);
  }

  private numbered(text) {
    return `#${++this.count} ${text}`;
  }

  private async open(id?) {
    const { fetch } = this;
    const sendAutomaticallyWhen = this.sdk.chat.hasUnsentAnswer;
    this.page = await this.world.open(this.agent, { id, sendAutomaticallyWhen, fetch });
  }

  /** Whether each task that has not paused or ended waits for its turn, or for the test. */
  private async isAtRest() {
    const tasks = await this.world.tasksOf(this.page);
    const open = tasks.filter(({ state }) => ['SUBMITTED', 'WORKING'].includes(state));
    const working = open.filter(({ run_state: place }) => place !== 'held');
    const holding = this.world.holding();
    const text = linesOf(this.page.messages).join(' ');
    return (
      working.length === holding.length &&
      (holding.length > 0 || (open.length === 0 && !this.isBusy)) &&
      holding.every(({ start }) => new RegExp(`${start}(?!\\d)`).test(text))
    );
  }

  /** Waits until nothing moves, and the page is as `expected` gives it. */
  private async shows(expected) {
    const { version } = this.sdk;
    let [shown, wanted] = [[], []];
    const isSame = async () => {
      wanted = comparable(await expected(), version);
      shown = comparable(this.page.messages, version);
      return isDeepStrictEqual(shown, wanted);
    };
    // In a test that expects a difference, one request is made at a time, so rest is final.
    const isSettled = async () =>
      (await this.isAtRest()) &&
      ((await isSame()) || this.fetch !== inSmallPages) &&
      this.isAtRest();
    // It counts polls, as a deadline could pass while the machine or the database stands still.
    let [polls, hasSettled] = [0, false];
    await until(async () => (hasSettled = await isSettled()) || ++polls > MAX_POLLS, Infinity);
    if (!hasSettled && !(await this.isAtRest())) {
      const tasks = JSON.stringify(await this.world.tasksOf(this.page));
      throw new Error(
        `Still ${this.page.status}: ${linesOf(this.page.messages).join(' | ')} ${tasks}`,
      );
    }
    expect(linesOf(shown)).toEqual(linesOf(wanted));
    expect(shown).toEqual(wanted);
  }

  private async check() {
    // The SDK takes a few turns to put a message on the page.
    await new Promise((resolve) => setImmediate(resolve));
    await this.shows(() => this.page.load());
    expect(this.world.paid).toEqual(this.approved);

    // All that the model has been told since the last check is on the page, in the page's order.
    const marksIn = (lines) => lines.join(' ').match(/#\d+|<\d+/g) ?? [];
    const shown = marksIn(linesOf(this.page.messages));
    for (const prompt of this.world.prompts().slice(this.checkedPrompts)) {
      const told = marksIn(prompt.filter((line) => !line.startsWith('tool')));
      expect(told.filter((mark) => !shown.includes(mark))).toEqual([]);
      const asked = told.filter((mark) => mark.startsWith('#'));
      expect(shown.filter((mark) => asked.includes(mark))).toEqual(asked);
      this.checkedPrompts++;
    }
  }
}

const oneOf = (list, pick) => list[pick % list.length];

/** A `fetch` that changes the text of each request or reply. */
const changing =
  (ofRequest, ofList = (text) => text) =>
  async (url, { body, ...init }) => {
    const response = await fetch(url, { ...init, body: body && ofRequest(body) });
    if (!body?.includes('"ListTasks"')) return response;
    return new Response(ofList(await response.text()), {
      headers: { 'Content-Type': 'application/json' },
    });
  };
const toSmallPages = (body) => body.replace(/"pageSize":100/, '"pageSize":4');
const inSmallPages = changing(toSmallPages);

export function describeProperty(world, sdk) {
  describe('a page that stays open, and a reload', () => {
    it.each(['parallel', 'queue', 'steer'])(
      'show the same after each of some random actions, with whenBusy: %s',
      async (agent) => {
        const actions = fc.array(action, { minLength: 14, maxLength: 14 });
        await fc.assert(
          fc.asyncProperty(actions, (all) => new User(world, sdk, agent).play(all)),
          {
            seed: SEED + sdk.version + agent.length,
            numRuns: RUNS,
            endOnFailure: true,
            unbiased: true,
          },
        );
      },
      RUNS * 60_000,
    );

    const script = (...lines) =>
      lines.map((line) => {
        const [kind, ...rest] = line.split(' ');
        return { kind, words: rest.join(' '), pick: 1 };
      });

    it('show the same after one of each action', async () => {
      const actions = script(
        ...['send hold', 'send pay 50 twice', 'restart', 'release', 'approve', 'deny', 'send ask'],
        ...['sendFile hold', 'send hold', 'stop', 'send break', 'regenerate', 'edit pay 50'],
        ...['reload', 'sendTwo hello'],
      );
      const user = new User(world, sdk, 'steer');
      await user.play(actions);
      expect(user.done.slice(0, actions.length).map((line) => line.split(' ')[0])).toEqual(
        actions.map(({ kind }) => kind),
      );
    });

    it.each([
      [
        'a server that is not told what an edit replaces',
        changing((body) => body.replace('"replaces"', '"other"')),
        ['send hello', 'edit hello'],
      ],
      [
        'a history that has a yes as a no',
        changing(String, (text) => text.replaceAll('"approved":true', '"approved":false')),
        ['send pay 50', 'approve'],
      ],
    ])('are found to differ with %s', async (_, fetch, lines) => {
      const user = new User(world, sdk, 'parallel', fetch);
      await expect(user.play(script(...lines))).rejects.toThrow(/toEqual/);
      expect(user.done).toHaveLength(2);
    });
  });
}
