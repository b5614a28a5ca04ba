import { expect, test } from '@jest/globals';
import { describeWithChromium } from '../support/chromium.js';
import { tokenFor } from '../support/tokens.js';
import { until } from '../support/until.js';
import { Wire } from '../support/wire.js';
import {
  admin,
  colleague,
  MARKUP,
  open,
  page,
  PHONE,
  press,
  resultOf,
  see,
  useConsole,
} from './console-support/console.js';

describeWithChromium("the console's waits, children and undos", () => {
  useConsole();

  const root = () => admin.url.replace('/a2a-admin', '');
  const invoices = async (tid = 'acme') =>
    new Wire(`${root()}/a2a/invoices`, { token: await tokenFor('ann', [], { tid }) });
  const panel = (name) => page.getByRole('region', { name });
  const field = (name) => page.getByLabel(name, { exact: true });
  const rows = () => page.locator('tbody tr');
  const untilRows = (count) => until(async () => (await rows().count()) === count);
  const overflow = () => page.evaluate(() => document.documentElement.scrollWidth - innerWidth);

  test('shows what a task waits for, sends it a signal, in the form of its schema', async () => {
    const task = await (await invoices()).start('INV-1');
    await open(`#/tasks/${task.id}`);
    await panel('Waits for').getByText('Timer “due” · due in 30 days').waitFor();
    await panel('Tokens').getByText('1,200 in, 80 out').waitFor();

    await press('Send a signal');
    expect(await field('Topic').inputValue()).toBe('settled');
    await field('Amount').fill('5');
    await press('Send signal');
    await see('The task took the signal.');
    await see('“paid” came first in “payment”');
    expect(await resultOf(task)).toEqual({ amount: 5 });
  });

  test('finds tasks by label, tenant and wait, and keeps a label as text on a phone', async () => {
    await page.setViewportSize(PHONE);
    const task = await (await invoices()).start(MARKUP);
    await (await invoices('globex')).start(MARKUP);
    await open('#/tasks');
    await field('Waits for').selectOption('signal');
    await field('Label').fill(`invoice:${MARKUP}`);
    await press('Filter');
    await untilRows(2);
    await field('Tenant').fill('acme');
    await press('Filter');
    await untilRows(1);
    expect(await rows().innerText()).toContain(`invoice:${MARKUP}`);
    expect(await overflow()).toBeLessThanOrEqual(0);
    await page.getByRole('link', { name: task.id.slice(-8) }).click();
    await panel('Waits for').waitFor();
    expect(await overflow()).toBeLessThanOrEqual(0);
  });

  test('says why a task is queued', async () => {
    const agent = await invoices();
    await admin.untilState(await agent.start('first', { skill: 'audit' }), 'WORKING');
    await agent.start('second', { skill: 'audit' });
    await open();
    await page.getByRole('link', { name: 'Queued runs' }).click();
    await rows().getByText("Queued by its skill's concurrency limit").waitFor();
    expect(await rows().count()).toBe(1);
  });

  test('counts a failed undo, leads to it and runs it again', async () => {
    const task = await (await invoices()).start('INV-2');
    await until(async () => (await admin.get(`tasks/${task.id}`)).waits.length > 0);
    await admin.post(`tasks/${task.id}/cancel`);
    await open();
    await page.getByRole('link', { name: /Failed undos\s*[1-9]/ }).click();
    await page.getByRole('link', { name: task.id.slice(-8) }).click();
    await panel('Undos').getByText('The ledger is closed.').waitFor();
    await press('Run failed undos again');
    await panel('Undos').getByText('Undone').waitFor();
    await see('Undo asked for by olga');
  });

  test("shows a child's question as one card, and leads from each end of the tree to the other", async () => {
    const task = await (await invoices()).send('Rome', { skill: 'trip' });
    await open();
    await see('Book AF 1681 to Rome');
    expect(await page.getByRole('article').count()).toBe(1);
    await page.getByRole('link', { name: /^Waiting\s*1$/ }).waitFor();
    await page.getByRole('link', { name: task.id.slice(-8) }).click();
    await panel('Children (1)')
      .getByRole('link', { name: /^\w{8}$/ })
      .click();
    await see('This child task asks');
    expect(await page.getByRole('button', { name: 'Approve' }).count()).toBe(0);
    await page.getByRole('link', { name: 'Answer on its root task' }).click();
    await press('Decline');
    await see('Declined.');
    expect(await resultOf(task)).toMatchObject({ approved: false, by: 'olga' });
  });

  test('has one card for a question that is passed on over HTTP, and never shows as taken an answer that came second', async () => {
    const headers = { Authorization: `Bearer ${await tokenFor('tour')}` };
    const task = await (
      await invoices()
    ).send({ baseUrl: root(), agent: 'booking', headers }, { skill: 'tour' });
    const [remote] = (await admin.get('tasks?caller=tour')).items;
    await open();
    await page.getByRole('link', { name: task.id.slice(-8) }).waitFor();
    expect(await page.getByRole('article').count()).toBe(1);
    await page.route('**/answer', async (route) => {
      await (await colleague()).post(`tasks/${remote.id}/answer`, { data: { approved: true } });
      await route.continue();
    });
    await press('Decline');
    await page.getByRole('alert').getByText('Your answer had no effect.').waitFor();
    expect(await resultOf(task)).toMatchObject({ approved: true, by: 'pete' });
    // It is unused, or it is refused because the parent heard of the other answer first.
    await page
      .getByRole('alert')
      .getByText(/already gone on without it|no longer asks/)
      .waitFor();
    expect(await page.locator('.notice.green').count()).toBe(0);
  });
});
