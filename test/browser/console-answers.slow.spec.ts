import { afterEach, expect, test } from '@jest/globals';
import { listen } from '../client/support/helpers.js';
import { describeWithChromium } from '../support/chromium.js';
import { until } from '../support/until.js';
import {
  admin,
  ann,
  colleague,
  open,
  page,
  press,
  resultOf,
  see,
  tabTo,
  useConsole,
} from './console-support/console.js';

describeWithChromium("the console's questions", () => {
  useConsole();

  /** Opens the page of a task that asks with one of the test agent's schemas. */
  async function ask(form) {
    const task = await ann.send(form, { skill: 'ask' });
    await open(`#/tasks/${task.id}`);
    await see(`About ${form}?`);
    return task;
  }
  const field = (name) => page.getByLabel(name, { exact: true });
  const cardOf = (hasText) => page.getByRole('article').filter({ hasText });
  const paste = async (name, text) => (await field(name).focus(), page.keyboard.insertText(text));
  const pathOf = (route) => route.request().url().replace(`${admin.url}/`, '');

  const sites = [];
  afterEach(() => sites.splice(0).forEach((site) => site.close()));

  /** A page whose link the skill checks. It is silent until the test gives it a status. */
  async function slowSite() {
    let reply;
    const status = new Promise<number>((resolve) => (reply = resolve));
    const site = await listen(async (_request, response) => response.writeHead(await status).end());
    sites.push(site);
    return { link: `${site.url}/`, reply };
  }

  test('shows a question as it arrives, and approves it by keyboard alone', async () => {
    await open();
    await see('Nothing is waiting');
    const task = await ann.send('Paris', { skill: 'book' });
    await see('Book AF 1681 to Paris');
    await tabTo(task.id.slice(-8));
    await page.keyboard.press('Tab');
    await page.keyboard.type('Within budget\n');
    await page.keyboard.type('.');
    await tabTo('Approve');
    await page.keyboard.press('Enter');
    await see('Approved.');
    expect(await resultOf(task)).toEqual({ approved: true, note: 'Within budget.', by: 'olga' });
  });

  test('keeps what was typed when the skill refuses it, and can then decline', async () => {
    const task = await ann.send('Paris', { skill: 'book' });
    await open(`#/tasks/${task.id}`);
    await page.getByLabel('Note').fill('x'.repeat(41));
    await press('Decline');
    await page.getByRole('alert').getByText('“Note” can have at most 40 characters.').waitFor();
    await page.getByLabel('Note').press('End');
    await page.keyboard.press('Backspace');
    await press('Decline');
    expect(await resultOf(task)).toMatchObject({ approved: false, note: 'x'.repeat(40) });
  });

  test.each(['40817810099910004312', '1.10', 'null', ' "quoted" ', 'two\nlines'])(
    'gives a skill with no schema the text %j as typed',
    async (typed) => {
      const task = await ask('anything');
      await paste('Answer', typed);
      await press('Send answer');
      await see('Answer accepted.');
      expect(await resultOf(task)).toEqual({ answer: typed });
    },
  );

  test('sends JSON when that is chosen, but no number that it would round', async () => {
    const task = await ask('anything');
    await field('Send as JSON').check();
    await field('Answer').fill('{"iban": 40817810099910004312}');
    await press('Send answer');
    await see('“Answer” has a number that would be rounded');
    await field('Answer').fill('{"iban": "40817810099910004312", "rate": 1.10}');
    await press('Send answer');
    expect(await resultOf(task)).toEqual({ answer: { iban: '40817810099910004312', rate: 1.1 } });
  });

  test('keeps the line breaks of a paste', async () => {
    const task = await ask('letter');
    await paste('Body', 'Dear Ann,\n\nyes.\n');
    await page.keyboard.press('Enter');
    expect(await resultOf(task)).toEqual({ answer: { body: 'Dear Ann,\n\nyes.\n' } });
  });

  test('masks only secrets, names the rule that one breaks, keeps its lines, and clears it', async () => {
    const task = await ann.send('go', { skill: 'enrol' });
    await open();
    const maskOf = (name) =>
      field(name).evaluate((box) =>
        getComputedStyle(box).getPropertyValue('-webkit-text-security'),
      );
    expect([await maskOf('Username'), await maskOf('Password')]).toEqual(['none', 'disc']);
    await field('Username').fill('olga');
    await field('Password').pressSequentially('hunter2\n');
    expect(await page.getByRole('alert').textContent()).toBe(
      '“Password” must have at least 12 characters.',
    );
    await page.keyboard.insertText('\nsecond line');
    await press('Send answer');
    await see('Answer accepted.');
    expect(await field('Password').inputValue()).toBe('');
    expect(await resultOf(task)).toEqual({ username: 'olga', password: 'hunter2\nsecond line' });
  });

  test('sends values of the right types, and no number other than the one typed', async () => {
    const task = await ann.send('go', { skill: 'seat' });
    await open();
    await press('Send answer');
    await see('“Cabin” is required.');
    await field('Cabin').selectOption('business');
    for (const [typed, problem] of [
      ['1,5', 'must be a number'],
      ['1.5', 'must be a whole number'],
      ['9007199254740993', 'would be rounded'],
      ['0', 'must be at least 1'],
    ]) {
      await field('Seats').fill(typed);
      await press('Send answer');
      await see(problem);
    }
    await field('Seats').fill(' 2 ');
    await page.getByLabel('Window seat').selectOption('No');
    await press('Add to meals');
    await field('Meals 1').fill('vegan');
    await press('Send answer');
    const answer = { cabin: 'business', seats: 2, windowSeat: false, meals: ['vegan'] };
    expect(await resultOf(task)).toEqual(answer);
  });

  test('has controls for unions, lists, dates and an optional object with a default', async () => {
    const task = await ask('itinerary');
    await field('Speed').selectOption({ label: '2' });
    await field('Payment').selectOption('card');
    await field('Last4').fill('0042');
    await field('lounge').check();
    await field('bag').check();
    for (const [index, name] of ['Ann', 'Nobody', 'Bob'].entries()) {
      await press('Add to travellers');
      await field('Name').nth(index).fill(name);
      await field('Age')
        .nth(index)
        .fill(`${30 + index}`);
    }
    await press('Remove Travellers 2');
    await field('Day').fill('2027-03-01');
    await field('Pick up').fill('2027-03-01T09:30');
    await field('Hours').fill('5');
    await press('Send answer');
    expect((await resultOf(task)).answer).toEqual({
      speed: 2,
      payment: { method: 'card', last4: '0042' },
      extras: ['bag', 'lounge'],
      travellers: [
        { name: 'Ann', age: 30 },
        { name: 'Bob', age: 32 },
      ],
      day: '2027-03-01',
      pickUp: '2027-03-01T08:30:00.000Z',
      alerts: { channel: 'sms', hours: 5 },
      remark: null,
    });
  });

  test("has controls for a DTO's dates and its list of literals", async () => {
    const task = await ask('visit');
    await field('From').selectOption('Date');
    await field('From (Date)').fill('2027-07-01');
    await field('Until').selectOption('Date and time');
    await field('Until (Date and time)').fill('2027-07-03T11:00');
    await field('gym').check();
    await press('Send answer');
    const answer = { from: '2027-07-01', until: '2027-07-03T09:00:00.000Z', wishes: ['gym'] };
    expect(await resultOf(task)).toEqual({ answer });
  });

  test.each([
    { $ref: '#' },
    { properties: { a: null }, required: true },
    { properties: { next: { $ref: '#' } }, required: ['next'] },
  ])('takes a free answer to the broken schema %j', async (resumeSchema) => {
    const task = await ann.send('anything', { skill: 'ask' });
    const shown = await admin.get(`tasks/${task.id}`);
    const json = { ...shown, question: { ...shown.question, resumeSchema } };
    await page.route(`**/tasks/${task.id}`, (route) => route.fulfill({ json }));
    await open(`#/tasks/${task.id}`);
    await field('Answer').fill('fine');
    await press('Send answer');
    expect(await resultOf(task)).toEqual({ answer: 'fine' });
  });

  test.each(['budget', 'verdict'])(
    'needs a field of %s to approve, and none to decline',
    async (form) => {
      const task = await ask(form);
      await press('Approve');
      await see('“Cost centre” is required.');
      await press('Decline');
      await see('Declined.');
      expect(await resultOf(task)).toEqual({ answer: { approved: false } });
    },
  );

  test('says that an answer is being checked, then that it is slow, then why it was refused', async () => {
    const site = await slowSite();
    await page.clock.install();
    const task = await ask('link');
    await field('Link').fill(site.link);
    await press('Send answer');
    await see('Being checked…');
    await page.clock.fastForward(12_000);
    await see('The server has not replied yet.');
    expect(await page.locator('.notice.green').count()).toBe(0);
    site.reply(404);
    await page.getByRole('alert').getByText('“Link” is broken.').waitFor();
    expect([await field('Link').isEnabled(), await field('Link').inputValue()]).toEqual([
      true,
      site.link,
    ]);
    const { items } = await admin.get(`audit?taskId=${task.id}`);
    expect(items.map(({ action }) => action)).toEqual(['answer.refused', 'task.answer']);
  });

  test('keeps a refused form open when a read from before the refusal comes late', async () => {
    const site = await slowSite();
    await ask('link');
    let deliverLateRead;
    await page.route('**/events*', async (route) => {
      const json = await admin.get(pathOf(route));
      if (json.items.some(({ kind }) => kind === 'answered') && !deliverLateRead) {
        await new Promise((resolve) => (deliverLateRead = resolve));
      }
      await route.fulfill({ json });
    });
    await field('Link').fill(site.link);
    await press('Send answer');
    await until(() => deliverLateRead !== undefined);
    site.reply(404);
    await page.getByRole('alert').getByText('“Link” is broken.').waitFor();
    const changes = await page.locator('form > fieldset').evaluateHandle((fields) => {
      const seen = [];
      new MutationObserver(() => seen.push(fields.disabled)).observe(fields, { attributes: true });
      return seen;
    });
    deliverLateRead();
    await page.getByText('Asked “').nth(1).waitFor();
    expect(await changes.jsonValue()).toEqual([]);
    await page.unrouteAll({ behavior: 'wait' });
  });

  test('follows an answer that outlasts its request to the verdict, and claims nothing before', async () => {
    const site = await slowSite();
    await ask('link');
    // As the server replies after a minute with no verdict, while the skill goes on checking.
    await page.route('**/answer', (route) => {
      void admin.post(pathOf(route), route.request().postData());
      return route.fulfill({ status: 503, json: { message: 'The answer is stored.' } });
    });
    await field('Link').fill(site.link);
    await press('Send answer');
    await see('An answer by olga is being checked.');
    expect(await page.locator('.notice.green').count()).toBe(0);
    site.reply(200);
    await cardOf('About link?').getByText('Answered by olga').waitFor();
  });

  test('claims nothing when the reply to an answer is lost', async () => {
    await ann.send('Paris', { skill: 'book' });
    await open();
    await page.route('**/answer', (route) => route.fulfill({ status: 504 }));
    await press('Approve');
    await see('It is not known whether this took effect.');
    expect(await page.locator('.notice.green').count()).toBe(0);
  });

  test.each(['inbox', "task's page"])(
    'tells the loser of a race who answered and how, on the %s',
    async (screen) => {
      const task = await ann.send('Paris', { skill: 'book' });
      await open(screen === 'inbox' ? '#/inbox' : `#/tasks/${task.id}`);
      await page.route('**/answer', async (route) => {
        const data = { approved: true, note: 'Cheap enough' };
        await (await colleague()).post(`tasks/${task.id}/answer`, { data });
        await route.continue();
      });
      await press('Decline');
      await page
        .getByRole('alert')
        .filter({ hasText: /Your answer had no effect. Approved by pete.*Cheap enough/ })
        .waitFor();
      expect(await page.locator('.notice.green').count()).toBe(0);
    },
  );

  test('closes a card that someone else answered, where it stands, and offers the next', async () => {
    const task = await ann.send('go', { skill: 'interview' });
    await open();
    const before = await cardOf('First?').boundingBox();
    await ann.answer(task, 'one');
    await cardOf('First?').getByText('Answered by ann').waitFor();
    expect(await cardOf('First?').getByRole('button').count()).toBe(0);
    expect(await cardOf('First?').boundingBox()).toEqual(before);
    await cardOf('Second?').getByLabel('Answer').fill('two');
    await cardOf('Second?').getByRole('button').click();
    expect(await resultOf(task)).toEqual(['one', 'two']);
  });

  test('says in plain words that a question expired, or its task was canceled', async () => {
    await open();
    await see('Nothing is waiting');
    const task = await ann.send('Paris', { skill: 'book' });
    await ann.send('hurry', { skill: 'ask' });
    await see('Book AF 1681');
    await (await colleague()).post(`tasks/${task.id}/cancel`);
    await see('Canceled by pete.');
    await see('This question expired with no answer.');
    expect(await page.getByRole('article').getByRole('button').count()).toBe(0);
  });
});
