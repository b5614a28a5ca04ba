import { afterAll, afterEach, beforeAll, beforeEach, expect } from '@jest/globals';
import { Admin, ADMIN_OPTIONS } from '../../admin/support/admin.js';
import { useRig } from '../../support/rig.js';
import { built } from '../../support/build.js';
import { launchChromium } from '../../support/chromium.js';
import { freshStore } from '../../support/database.js';
import { startProgram } from '../../support/program.js';
import { tokenFor } from '../../support/tokens.js';
import { until } from '../../support/until.js';
import { outputsOf, Wire } from '../../support/wire.js';

export const MARKUP = '<img src=x onerror="document.title=1"><b>bold</b>';
export const PHONE = { width: 375, height: 667 };

/** The running test's tab, the operator `olga` and the caller `ann`. */
export let page, admin, ann;

/** Where the console's server keeps its tasks. */
export let store;

/** Runs in the page, so that a test does not sit out its pauses between reads. */
function hurryTimers() {
  const later = window.setTimeout.bind(window);
  const hurried = (callback, ms) => later(callback, ms >= 2000 ? ms / 4 : ms);
  Object.assign(window, { setTimeout: hurried });
}

/** Gives each test a new tab, and fails it on a script error or a request to any other origin. */
export function useBrowser(origins: () => string[]) {
  let browser, problems;
  beforeAll(async () => void (browser = await launchChromium()), 90_000);
  afterAll(() => browser.close());
  beforeEach(async () => {
    const context = await browser.newContext({ timezoneId: 'Europe/Paris' });
    context.setDefaultTimeout(30_000);
    await context.addInitScript(hurryTimers);
    page = await context.newPage();
    problems = [];
    page.on('pageerror', ({ message }) => problems.push(message));
    page.on(
      'console',
      (line) => /Security Policy|Trusted/.test(line.text()) && problems.push(line.text()),
    );
    page.on('request', (request) => {
      if (!origins().includes(new URL(request.url()).origin)) problems.push(request.url());
    });
  });
  afterEach(async () => {
    await page.context().close();
    expect(problems).toEqual([]);
  });
}

/** Serves the test agents and the console, with no task left waiting between tests. */
export function useConsole() {
  let server;
  useBrowser(() => [server.url]);
  beforeAll(async () => {
    const OPTIONS = JSON.stringify({ ...(store = freshStore()), ...ADMIN_OPTIONS });
    server = await startProgram(built('test/admin/support/server.ts'), { OPTIONS });
    admin = new Admin(`${server.url}/api/a2a-admin`, await tokenFor('olga', ['a2a:admin']));
    ann = new Wire(`${server.url}/api/a2a/booking`, { token: await tokenFor('ann') });
  });
  afterAll(() => server.stop());
  afterEach(() => admin.post('tasks/cancel', { since: '2020-01-01' }));
}

/** As `useConsole`, in this process and with `ScriptAgent`, so that a test writes its own skills. */
export function useScriptedConsole(metadata = {}) {
  const rig = useRig({}, metadata);
  useBrowser(() => [rig.url]);
  beforeAll(() => void ({ admin } = rig));
  afterEach(async () => {
    for (const action of ['cancel', 'purge'])
      await admin.post(`tasks/${action}`, { since: '2020-01-01' });
  });
  return rig;
}

export const colleague = async () => new Admin(admin.url, await tokenFor('pete', ['a2a:admin']));
export const see = (text) => page.getByText(text).first().waitFor();
export const resultOf = async (task) => outputsOf(await admin.untilState(task, 'COMPLETED'))[0];

export function press(name) {
  return page.getByRole('button', { name, exact: true, disabled: false }).press('Enter');
}

export async function signIn(token, tab = page) {
  await tab.getByLabel('Token').fill(token);
  await tab.keyboard.press('Enter');
}

export async function open(hash = '#/inbox', token = admin.token, tab = page) {
  await tab.goto(`${admin.url}/console${hash}`);
  await signIn(token, tab);
}

export async function tabTo(text) {
  const focused = () => page.evaluate(() => document.activeElement.textContent);
  await until(async () => (await page.keyboard.press('Tab'), (await focused()) === text));
}
