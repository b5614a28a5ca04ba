// Renews docs/console.png: node scripts/run.mjs test/browser/picture/main.js
// With a folder as its argument, it also saves every screen of both pages there, at two sizes.
import { chromium } from 'playwright-core';
import { tokenFor } from '../../support/tokens.js';
import { startScene } from './scene.js';

const SIZES = { desktop: { width: 1180, height: 800 }, phone: { width: 375, height: 667 } };
const [folder] = process.argv.slice(2);

const scene = await startScene();
const executablePath = process.env.CHROMIUM_PATH || '/usr/bin/chromium';
const browser = await chromium.launch({ executablePath, args: ['--disable-gpu'] });
try {
  const page = await browser.newPage({ viewport: SIZES.desktop });
  const click = (name, role: any = 'button') => page.getByRole(role, { name }).first().click();
  const signIn = async (path, token) => {
    await page.goto(scene.url + path);
    await page.getByLabel('Token').fill(token);
    await click('Sign in');
  };
  const shoot = async (path, text) => {
    await page.getByText(text).first().waitFor();
    await page.getByText('Loading…').first().waitFor({ state: 'detached' });
    await page.screenshot({ path, fullPage: (await page.locator('dialog').count()) === 0 });
  };
  const save = async (name, text) => {
    for (const [size, viewport] of Object.entries(SIZES)) {
      await page.setViewportSize(viewport);
      await shoot(`${folder}/${name}-${size}.png`, text);
    }
  };
  const visit = (hash) => page.goto(`${scene.url}/a2a-admin/console#/${hash}`);

  await signIn('/a2a-admin/console', scene.token);
  await shoot('docs/console.png', 'Retry 64 tasks');
  if (folder) {
    await save('overview', 'Retry 64 tasks');
    await click('Retry 12 tasks');
    await save('retry', 'Accept the code');
    for (const [name, hash, text] of [
      ['inbox', 'inbox', 'Turbine'],
      ['tasks', 'tasks?agent=invoices&blocked=true&limit=7', 'invoices / pay'],
      ['webhooks', 'webhooks', 'Resend all'],
      ['audit', 'audit?limit=4', 'Skill: refund'],
      ['blocked', `tasks/${scene.blocked.id}`, 'Turbine'],
      ['failed', `tasks/${scene.failed.id}`, 'Where the time went'],
      ['waiting', `tasks/${scene.waiting.id}`, 'Turbine'],
    ]) {
      await visit(hash);
      await save(name, text);
    }
    await click('Send a signal');
    await save('signal', 'Signal id');
    await signIn('/a2a-approvals/inbox', await tokenFor('manager-1'));
    await save('approvals', 'need your vote');
    await click('Needs your vote', 'link');
    await save('approval', 'left to vote on');
  }
} finally {
  await browser.close();
  await scene.close();
}
