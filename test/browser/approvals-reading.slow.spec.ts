import { expect, test } from '@jest/globals';
import { describeWithChromium } from '../support/chromium.js';
import { tokenFor } from '../support/tokens.js';
import { until } from '../support/until.js';
import { questionOf } from '../support/wire.js';
import {
  admin,
  open,
  page,
  PHONE,
  press,
  see,
  signIn,
  useScriptedConsole,
} from './console-support/console.js';

describeWithChromium('reading and working through approvals', () => {
  const rig = useScriptedConsole();
  const approvers = { ids: ['maria', 'pete'] };
  const vote = (id, by, approved = true) => rig.tasks.vote(id, { approved, by: { id: by } });

  async function ask(options = {}) {
    const task = await rig.send((run) =>
      run.approval('sign-off', { prompt: 'Pay?', approvers, ...options }),
    );
    return questionOf(task).approvalId;
  }

  async function openAsApprover(hash = '') {
    await page.goto(`${rig.url}/a2a-approvals/inbox${hash}`);
    await signIn(await tokenFor('maria', [], { email: 'maria@example.com' }));
  }

  /** Whether the first of two words is drawn to the right of the second. */
  const isRightOf = (locator, words) =>
    locator.evaluate((element, both) => {
      const text = document.createTreeWalker(element, NodeFilter.SHOW_TEXT).nextNode();
      const [first, second] = both.map((word) => {
        const range = new Range();
        range.setStart(text, text.textContent.indexOf(word));
        range.setEnd(text, text.textContent.indexOf(word) + word.length);
        return range.getBoundingClientRect().x;
      });
      return first > second;
    }, words);

  test('gives each text its own direction, on both pages', async () => {
    const texts = ['העברה מ-Acme אל Globex', 'تحويل من Acme إلى Globex', 'סיבה: Acme לפני Globex'];
    const id = await ask({ prompt: texts[0], payload: { memo: texts[1] }, count: 2 });
    await rig.tasks.vote(id, { approved: true, reason: texts[2], by: { id: 'pete' } });
    for (const show of [() => openAsApprover(`#/${id}`), () => open()]) {
      await show();
      for (const text of texts) {
        expect(await isRightOf(page.getByText(text), ['Acme', 'Globex'])).toBe(true);
      }
    }
  });

  test('shows a table, amounts and dates readably, and keys and ids as they were sent', async () => {
    const lines = [
      { item: 'Blades', mW: 3, unitPrice: 98_400.5, delivered: '2027-02-01' },
      { item: 'Sensors', mW: 0.25, unitPrice: 1200, delivered: '2027-02-30' },
    ];
    const payload = {
      total: 1_234_567.89,
      accountId: 12_345_678,
      built: 2027,
      at: '2027-03-01T08:30:00Z',
      lines,
    };
    await page.setViewportSize(PHONE);
    await openAsApprover(`#/${await ask({ payload })}`);
    await see('Blades');
    const texts = (selector) => page.locator(`.payload ${selector}`).allTextContents();
    expect((await texts('dd')).slice(0, 4)).toEqual([
      '1,234,567.89',
      '12345678',
      '2027',
      '1 Mar 2027, 09:30 CET',
    ]);
    expect(await texts('th')).toEqual(['item', 'mW', 'unitPrice', 'delivered']);
    expect(await texts('td')).toEqual([
      'Blades',
      '3',
      '98,400.5',
      '1 Feb 2027',
      'Sensors',
      '0.25',
      '1,200',
      '2027-02-30',
    ]);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(PHONE.width);
  });

  test('puts the open work first, counts it, leads to the next, and returns to the same place', async () => {
    const ids = await Promise.all(
      Array.from({ length: 58 }, (_, n) => ask({ prompt: `Pay ${n}?`, count: 2 })),
    );
    for (const id of ids.toSorted((a, b) => a.localeCompare(b)).slice(-3)) await vote(id, 'maria');
    await openAsApprover();
    await page.getByRole('banner').getByText('maria@example.com').waitFor();
    await see('55 requests need your vote.');
    await see('You have voted on 3 open requests');
    await press('Show more');
    const cards = page.getByRole('link', { name: /Pay \d+/ });
    await until(async () => (await cards.count()) === 58);
    expect(
      (await cards.allInnerTexts()).findIndex((text) => text.includes('Waiting for others')),
    ).toBe(55);

    const next = await cards.nth(53).getByRole('heading').innerText();
    await cards.nth(52).scrollIntoViewIfNeeded();
    const place = await page.evaluate(() => scrollY);
    await cards.nth(52).click();
    await page.getByLabel('Reason').fill('Half a thou');
    await page.goBack();
    await until(async () => (await page.evaluate(() => scrollY)) === place);
    await page.goForward();
    expect(await page.getByLabel('Reason').inputValue()).toBe('Half a thou');
    await press('Approve');
    await see('54 left to vote on');
    await page.getByRole('link', { name: 'Next request' }).click();
    await page.getByRole('heading', { name: next, level: 1 }).waitFor();
  });

  test('closes the override dialog when someone else decides, and says who did', async () => {
    const id = await ask();
    await open();
    await press('Override: approve');
    await page.getByRole('dialog').waitFor();
    await vote(id, 'pete', false);
    await see('Your override was not sent. It was declined by vote. Decided by pete.');
    expect(await page.locator('dialog').count()).toBe(0);
    await page.getByRole('link', { name: 'Audit' }).click();
    await page.getByRole('row', { name: /pete Voted: declined/ }).waitFor();
    expect((await admin.get('audit?action=approval.override')).items).toEqual([]);
  });
});
