import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { startDemo } from '../examples/support/demo.js';
import { describeWithChromium, launchChromium } from '../support/chromium.js';
import { databaseUrl } from '../support/database.js';

describeWithChromium("the demo's chat page", () => {
  let demo, browser;
  beforeAll(async () => {
    demo = await startDemo(databaseUrl ? 'postgres' : 'embedded');
    browser = await launchChromium();
  });
  afterAll(() => Promise.all([browser?.close(), demo?.destroy()]));

  it('streams, is steered, asks for an approval, and is the same after a reload', async () => {
    const page = await browser.newPage();
    const errors = [];
    page.on('pageerror', (error) => errors.push(error.message));
    const say = async (text) => {
      await page.getByLabel('Message').fill(text);
      await page.keyboard.press('Enter');
    };
    const shown = async () => {
      await page.getByText('Regenerate').waitFor();
      return page.locator('article').allTextContents();
    };
    await page.goto(/Chat with the assistant: (\S+)/.exec(demo.welcome)[1]);
    await page.getByText('Give me tips for Rome').click();
    expect(page.url()).not.toContain('token');
    await page.getByText('Here are my tips').waitFor();
    await say('Email <b>them</b> to ann@example.com');
    await page.getByRole('button', { name: 'Approve' }).waitFor();
    const asked = await shown();
    expect(asked).toEqual([
      'Give me tips for RomeEdit',
      expect.stringMatching(/Here are my tips.*no plan at all\.$/s),
      'Email <b>them</b> to ann@example.comEdit',
      expect.stringMatching(/One moment\.Run "email" with .*ApproveDecline$/),
    ]);

    await page.reload();
    expect(await shown()).toEqual(asked);
    await page.getByRole('button', { name: 'Approve' }).click();
    await page.getByText('Sent an email to ann@example.com.').waitFor();
    await say('More tips');
    await page.getByText('Here are my tips').nth(1).waitFor();
    await page.getByRole('button', { name: 'Stop' }).click();
    const stopped = await shown();
    expect(stopped.slice(3)).toEqual([
      expect.stringMatching(/Approved.*Sent an email/),
      'More tipsEdit',
      expect.stringMatching(/Stopped$/),
    ]);

    await page.reload();
    expect(await shown()).toEqual(stopped);
    expect([demo.output().match(/Pretended to send/g).length, errors]).toEqual([1, []]);
  });

  it('says what is missing if it is opened with no token', async () => {
    const page = await browser.newPage();
    await page.goto(`${demo.origin}/api/chat`);
    expect(await page.getByRole('alert').textContent()).toMatch(/address that the demo printed/);
  });
});
