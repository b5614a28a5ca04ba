import { expect, test } from '@jest/globals';
import { startReceiver, withWebhook } from '../admin/support/admin.js';
import { describeWithChromium } from '../support/chromium.js';
import { tokenFor } from '../support/tokens.js';
import { until } from '../support/until.js';
import { outputsOf } from '../support/wire.js';
import {
  admin,
  ann,
  colleague,
  MARKUP,
  open,
  page,
  PHONE,
  press,
  resultOf,
  see,
  signIn,
  useConsole,
} from './console-support/console.js';

describeWithChromium('the console', () => {
  useConsole();

  test('says why a token is of no use, takes a pasted header, and keeps it until sign-out', async () => {
    await open('/', 'nonsense');
    await see('invalid');
    await signIn('“quoted”');
    await see('That is not a token');
    await signIn(await tokenFor('ann'));
    await see('This account may not do that. It needs the permission “a2a:admin”.');
    await signIn(` "Authorization: Bearer ${admin.token}" `);
    await see('Nothing needs you');
    await page.reload();
    await press('Sign out');
    await page.reload();
    await see('Paste a token');
  });

  test("shows callers' text as text", async () => {
    const task = await ann.with({ token: await tokenFor(MARKUP) }).send(MARKUP, { skill: 'book' });
    await open();
    for (const [hash, text] of [
      ['#/inbox', `For ${MARKUP}`],
      ['#/tasks', 'Waits for, or error'],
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
    await page.getByLabel('Search').pressSequentially('bob\n');
    await page.waitForURL(/search=bob/);
    await press('Show more');
    await untilRows(52);
    await page.getByLabel('State').selectOption('Failed');
    await see('No task matches this filter.');
    await page.reload();
    await see('No task matches this filter.');
    expect(await page.getByLabel('Search').inputValue()).toBe('bob');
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
    await page.getByRole('dialog').waitFor({ state: 'hidden' });
    expect((await admin.get(`audit?taskId=${task.id}`)).items).toEqual([]);
    await press('Cancel task');
    await press('Yes, cancel it');
    await page.getByRole('status').getByText('Canceled').waitFor();
    const [text] = outputsOf(await ann.get(task.id));
    await until(async () => (await page.locator('.timeline .prose').last().textContent()) === text);
    await see('Canceled by olga');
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
    await page.route('**/tasks', (route) => held.push(route));
    await page.route('**/stats', (route) => route.abort());
    await open('#/tasks');
    await see('Loading…');
    await (await until(() => held[0])).abort();
    await see('The server cannot be reached.');
    await page.unrouteAll();
    await page.getByRole('alert').waitFor({ state: 'detached' });
    await page.goto(`${admin.url}/console#/tasks/no-such-task`);
    await see('Task not found.');
  });

  test('goes on after a read that was cut, and signs out when the token is refused', async () => {
    const task = await ann.send('Paris', { skill: 'book' });
    await page.route('**/events?*', (route) => route.abort(), { times: 1 });
    await open(`#/tasks/${task.id}`);
    await see('Asked “confirm”');
    await page.getByRole('alert').waitFor({ state: 'detached' });
    const json = { statusCode: 401, message: 'The token has expired.' };
    await page.route('**/answer', (route) => route.fulfill({ status: 401, json }));
    await press('Approve');
    await see('Paste a token');
    await see('The token has expired.');
  });

  test('follows the end of streamed lines, unless scrolled up', async () => {
    const task = await ann.start('go', { skill: 'lines' });
    await open(`#/tasks/${task.id}`);
    await see('line 70');
    const box = page.locator('.timeline .prose').last();
    const measure = () =>
      box.evaluate(({ scrollTop, scrollHeight, clientHeight }) => ({
        scrollTop,
        below: scrollHeight - scrollTop - clientHeight,
      }));
    await until(async () => (await measure()).below < 2);
    await box.evaluate((element) => (element.scrollTop = 40));
    const { below } = await measure();
    await until(async () => (await measure()).below > below);
    expect((await measure()).scrollTop).toBe(40);
  });

  test('closes the cancel dialog when its task is left', async () => {
    const task = await ann.send('Paris', { skill: 'book' });
    await open();
    await page.getByRole('link', { name: task.id.slice(-8) }).click();
    await press('Cancel task');
    await page.getByRole('dialog').waitFor();
    await page.goBack();
    await see('Tasks that wait for an answer');
    expect(await page.locator('dialog').count()).toBe(0);
  });

  test("shows a colleague's retry as it happens, and names them there and in the audit", async () => {
    const task = await ann.send('now', { skill: 'pay' });
    await open(`#/tasks/${task.id}`);
    await see('Step “charge” failed');
    await (await colleague()).post(`tasks/${task.id}/retry`);
    await see('Retried by pete');
    await page.getByRole('status').getByText('Completed').waitFor();
    await page.getByRole('link', { name: 'Who did what' }).click();
    await page.getByRole('row', { name: /pete.*Retried/ }).waitFor();
    await page.getByLabel('Action').selectOption('Canceled');
    await see('No records');
  });

  test('finds a task by the short id that it shows, and by part of a caller', async () => {
    const task = await ann.with({ token: await tokenFor('Zoe.Quinn@example.com') }).send('hi');
    await ann.send('hi');
    await open('#/tasks');
    for (const search of [task.id.slice(-8), 'quinn']) {
      await page.getByLabel('Search').fill('nobody');
      await press('Filter');
      await see('No tasks');
      await page.getByLabel('Search').fill(search);
      await press('Filter');
      await see('Zoe.Quinn');
      expect(await page.locator('tbody a').allTextContents()).toEqual([task.id.slice(-8)]);
    }
  });

  test('shows a webhook while it is failing, with its error, and resends it', async () => {
    const receiver = await startReceiver();
    try {
      receiver.status = 500;
      const task = await ann.send('hi', withWebhook({ url: receiver.url }));
      await open();
      await page.getByRole('link', { name: 'Failing webhooks 1' }).click();
      await page
        .getByRole('row', { name: /Failing.*HTTP 500/ })
        .getByRole('link', { name: task.id.slice(-8) })
        .click();
      await see('Started by ann');
      await see('HTTP 500');
      receiver.status = 200;
      await press('Resend');
      await see('Delivered');
      await until(
        async () => (await admin.get(`audit?taskId=${task.id}&action=delivery.retry`)).items[0],
      );
    } finally {
      await receiver.close();
    }
  });

  test('shows a kind of event that it does not know, with its fields', async () => {
    const task = await ann.send('hi');
    const event = { seq: 1, at: new Date(), kind: 'timerSet', name: 'due', dueAt: 'tomorrow' };
    await page.route('**/events?cursor=0', (route) => route.fulfill({ json: { items: [event] } }));
    await open(`#/tasks/${task.id}`);
    await page
      .getByRole('listitem')
      .filter({ hasText: /Timer set “due”.*dueAt.*tomorrow/ })
      .waitFor();
  });

  test('answers with seven tasks open in tabs', async () => {
    let tab, task;
    for (let count = 0; count < 7; count++) {
      task = await ann.send('Paris', { skill: 'book' });
      tab = await page.context().newPage();
      await open(`#/tasks/${task.id}`, admin.token, tab);
      await tab.getByText('Asked “confirm”').waitFor();
    }
    await tab.getByRole('button', { name: 'Approve' }).click();
    expect(await resultOf(task)).toMatchObject({ approved: true });
  });

  test('says so when a read stalls', async () => {
    // The page's time limits, a hundred times shorter for the reads after sign-in.
    await page.addInitScript(() => {
      const timeout = AbortSignal.timeout.bind(AbortSignal);
      AbortSignal.timeout = (ms) => timeout(document.querySelector('nav') ? ms / 100 : ms);
    });
    await page.route('**/audit', () => {});
    await open('#/audit');
    await see('The server is not answering.');
  });

  test('fits every screen on a phone, and keeps the notice of an outage in view', async () => {
    await page.setViewportSize(PHONE);
    let task;
    for (let count = 0; count < 4; count++) task = await ann.send('Paris', { skill: 'book' });
    await open();
    for (const [hash, text] of [
      [`#/tasks/${task.id}`, 'Asked “confirm”'],
      ['#/', 'What needs a person'],
      ['#/audit', 'Who did what'],
      ['#/webhooks', 'What was sent'],
      ['#/tasks', 'booking / book'],
    ]) {
      await page.goto(`${admin.url}/console${hash}`);
      await see(text);
      await page.getByText('Loading…').waitFor({ state: 'detached' });
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(PHONE.width);
    }
    const [tile, figure] = await Promise.all(
      ['.stat:nth-child(3)', '.stat:nth-child(3) strong'].map((one) =>
        page.locator(one).boundingBox(),
      ),
    );
    expect(figure.y - tile.y).toBeLessThan(35);
    const agent = await page.getByText('booking / book').first().boundingBox();
    expect([agent.width > 120, agent.x + agent.width <= PHONE.width]).toEqual([true, true]);

    await page.getByRole('link', { name: 'Inbox' }).click();
    await page.getByRole('article').nth(2).scrollIntoViewIfNeeded();
    await page.route('**/a2a-admin/**', (route) => route.abort());
    const { y } = await page.getByRole('alert').boundingBox();
    expect(y >= 0 && y < PHONE.height / 2).toBe(true);
  });
});
