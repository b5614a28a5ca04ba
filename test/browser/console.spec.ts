import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from '@jest/globals';
import { built } from '../support/build.js';
import { describeWithChromium, launchChromium } from '../support/chromium.js';
import { freshStore } from '../support/database.js';
import { startProgram } from '../support/program.js';
import { tokenFor } from '../support/tokens.js';
import { until } from '../support/until.js';
import { outputsOf, Wire } from '../support/wire.js';
import { Admin, ADMIN_OPTIONS } from '../admin/support/admin.js';

const MARKUP = '<img src=x onerror="document.title=1"><b>bold</b>';

describeWithChromium('the console', () => {
  let server, browser, page, admin, ann, problems;

  beforeAll(async () => {
    const OPTIONS = JSON.stringify({ ...freshStore(), ...ADMIN_OPTIONS });
    browser = await launchChromium();
    server = await startProgram(built('test/admin/support/server.ts'), { OPTIONS });
    admin = new Admin(`${server.url}/api/a2a-admin`, await tokenFor('olga', ['a2a:admin']));
    ann = new Wire(`${server.url}/api/a2a/booking`, { token: await tokenFor('ann') });
  }, 90_000);
  afterAll(() => Promise.all([browser.close(), server.stop()]));

  beforeEach(async () => {
    page = await browser.newPage();
    page.setDefaultTimeout(20_000);
    problems = [];
    page.on('pageerror', ({ message }) => problems.push(message));
    page.on(
      'console',
      (line) => /Security Policy|Trusted/.test(line.text()) && problems.push(line.text()),
    );
    page.on(
      'request',
      (request) => request.url().startsWith(admin.url) || problems.push(request.url()),
    );
  });
  afterEach(async () => {
    await page.close();
    await admin.post('tasks/cancel', { agent: 'booking' });
    expect(problems).toEqual([]);
  });

  const see = (text) => page.getByText(text).first().waitFor();
  const press = (name) => page.getByRole('button', { name, exact: true }).press('Enter');
  const resultOf = async (task) => outputsOf(await admin.untilState(task, 'COMPLETED'))[0];

  async function signIn(token) {
    await page.getByLabel('Token').fill(token);
    await page.keyboard.press('Enter');
  }

  async function open(hash = '', token = admin.token) {
    await page.goto(`${admin.url}/console${hash}`);
    await signIn(token);
  }

  async function tabTo(text) {
    const focused = () => page.evaluate(() => document.activeElement.textContent);
    await until(async () => (await page.keyboard.press('Tab'), (await focused()) === text));
  }

  test('says why a token is of no use, takes a pasted header, and keeps it until sign-out', async () => {
    await open('/', 'nonsense');
    await see('invalid');
    await signIn('“quoted”');
    await see('That is not a token');
    await signIn(await tokenFor('ann'));
    await see('a2a:admin');
    await signIn(` "Authorization: Bearer ${admin.token}" `);
    await see('Nothing is waiting');
    await page.reload();
    await press('Sign out');
    await page.reload();
    await see('Paste a token');
  });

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
    await page.getByRole('alert').getByText('note must be shorter').waitFor();
    await page.getByLabel('Note').press('End');
    await page.keyboard.press('Backspace');
    await press('Decline');
    expect(await resultOf(task)).toMatchObject({ approved: false, note: 'x'.repeat(40) });
  });

  test('makes a form from a schema, and sends values of the right types', async () => {
    const task = await ann.send('go', { skill: 'seat' });
    await open();
    await page.getByLabel('Cabin').selectOption('business');
    await page.getByLabel('Seats').fill('2');
    await page.getByLabel('Window seat').selectOption('No');
    await page.getByLabel('Meals').fill('vegan');
    await press('Send answer');
    await see('"Meals" is not valid JSON.');
    await page.getByLabel('Meals').fill('["vegan"]');
    await press('Send answer');
    const answer = { cabin: 'business', seats: 2, windowSeat: false, meals: ['vegan'] };
    expect(await resultOf(task)).toEqual(answer);
  });

  test('masks credentials, and clears them once sent', async () => {
    const task = await ann.send('go', { skill: 'login' });
    await open();
    const key = page.getByLabel('Api key');
    expect(await key.getAttribute('type')).toBe('password');
    await key.pressSequentially('12345\n');
    await see('Answer sent.');
    expect(await key.inputValue()).toBe('');
    expect(await resultOf(task)).toBe('A key of 5 characters');
  });

  test('tells an operator who came second, and then offers the next question', async () => {
    const task = await ann.send('go', { skill: 'interview' });
    await open();
    await page.getByLabel('Answer').fill('late');
    await ann.answer(task, 'one');
    const cardOf = (hasText) => page.getByRole('article').filter({ hasText });
    await cardOf('First?').getByRole('button').click();
    await see('The task has moved on');
    await cardOf('Second?').getByLabel('Answer').fill('two');
    await cardOf('Second?').getByRole('button').click();
    expect(await resultOf(task)).toEqual(['one', 'two']);
  });

  test("shows callers' text as text", async () => {
    const task = await ann.with({ token: await tokenFor(MARKUP) }).send(MARKUP, { skill: 'book' });
    await open();
    for (const [hash, text] of [
      ['#/', `For ${MARKUP}`],
      ['#/tasks', 'Question or error'],
      [`#/tasks/${task.id}`, `Started by ${MARKUP}`],
    ]) {
      await page.goto(`${admin.url}/console${hash}`);
      await see(text);
      await see(`Book AF 1681 to ${MARKUP}`);
      expect(await page.locator('main :is(img, b)').count()).toBe(0);
    }
  });

  test('filters and pages the tasks, and keeps the filter over a reload', async () => {
    const bob = ann.with({ token: await tokenFor('bob') });
    await Promise.all(Array.from({ length: 52 }, () => bob.send('hi')));
    const untilRows = (count) =>
      until(async () => (await page.locator('tbody tr').count()) === count);
    await open('#/tasks');
    await page.getByLabel('Caller').pressSequentially('bob\n');
    await page.waitForURL(/caller=bob/);
    await press('Show more');
    await untilRows(52);
    await page.getByLabel('State').selectOption('Failed');
    await see('No task matches this filter.');
    await page.reload();
    await see('No task matches this filter.');
    expect(await page.getByLabel('Caller').inputValue()).toBe('bob');
  });

  test('shows the real error, and follows a retry to its end', async () => {
    const task = await ann.send('now', { skill: 'pay' });
    await open('#/tasks?state=TASK_STATE_FAILED');
    await page.getByRole('link', { name: task.id.slice(-8) }).press('Enter');
    await see('Step “charge” failed');
    await see('Error: The card gateway answered 502.');
    await press('Retry');
    await page.getByRole('status').getByText('Completed').waitFor();
    await page.getByText('Paid.', { exact: true }).waitFor();
    expect(await page.getByText('Step “reserve” finished').count()).toBe(1);
  });

  test('shows streamed output live as one entry, and cancels only when confirmed', async () => {
    const task = await ann.start('go', { skill: 'ticker' });
    await open(`#/tasks/${task.id}`);
    await see('tick tick tick');
    await press('Cancel task');
    await page.keyboard.press('Escape');
    await page.locator('dialog').waitFor({ state: 'detached' });
    expect((await admin.get(`audit?taskId=${task.id}`)).items).toEqual([]);
    await press('Cancel task');
    await press('Yes, cancel it');
    await page.getByRole('status').getByText('Canceled').waitFor();
    const [text] = outputsOf(await ann.get(task.id));
    await until(async () => (await page.locator('.timeline .prose').last().textContent()) === text);
    expect(await page.getByRole('listitem').count()).toBe(3);
  });

  test('lets a read-only operator look and not act', async () => {
    const task = await ann.send('Paris', { skill: 'book' });
    await open(`#/tasks/${task.id}`, await tokenFor('rita', ['a2a:read']));
    await see('Read-only');
    expect(await page.getByRole('button', { name: 'Approve' }).isDisabled()).toBe(true);
    expect(await page.getByRole('button', { name: 'Cancel task' }).count()).toBe(0);
  });

  test('shows loading, then a failure, and recovers', async () => {
    const held = [];
    await page.route('**/tasks?*', (route) => held.push(route));
    await open('#/tasks');
    await see('Loading…');
    await (await until(() => held[0])).abort();
    await see('The server cannot be reached.');
    await page.unroute('**/tasks?*');
    await press('Try again');
    await page.getByRole('alert').waitFor({ state: 'detached' });
    await page.goto(`${admin.url}/console#/tasks/no-such-task`);
    await see('Task not found.');
  });

  test('reconnects a timeline that was cut, and signs out when the token is refused', async () => {
    const task = await ann.send('Paris', { skill: 'book' });
    await page.route('**/events?*', (route) => route.abort(), { times: 1 });
    await open(`#/tasks/${task.id}`);
    await see('Asked “confirm”');
    expect(await page.getByRole('alert').count()).toBe(0);
    const json = { statusCode: 401, message: 'The token has expired.' };
    await page.route('**/answer', (route) => route.fulfill({ status: 401, json }));
    await press('Approve');
    await see('Paste a token');
    await see('The token has expired.');
  });
});
