import { afterAll, afterEach, beforeAll, expect, test } from '@jest/globals';
import { decodeJwt } from 'jose';
import { ADMIN_OPTIONS } from '../admin/support/admin.js';
import { A2ATasksService } from 'nest-a2a';
import { script, ScriptAgent, scriptFor } from '../support/scripts.js';
import { startApp } from '../support/app.js';
import { built } from '../support/build.js';
import { describeWithChromium } from '../support/chromium.js';
import { freePort } from '../support/postgres.js';
import { startProgram } from '../support/program.js';
import { until } from '../support/until.js';
import { outputsOf, stateOf } from '../support/wire.js';
import { MARKUP, page, PHONE, press, see, useBrowser } from './console-support/console.js';

describeWithChromium('approvals in the browser', () => {
  let app, tasks, provider, origin;
  const started = [];
  useBrowser(() => [origin, provider.url]);

  beforeAll(async () => {
    // The provider must know the pages' addresses before the app can be told the provider's.
    const port = await freePort();
    origin = `http://127.0.0.1:${port}`;
    const pages = [`${origin}/a2a-admin/console`, `${origin}/a2a-approvals/inbox`];
    provider = await startProgram(built('test/browser/console-support/provider.ts'), {
      REDIRECT_URIS: JSON.stringify(pages),
    });
    const issuer = provider.url;
    app = await startApp({
      providers: [ScriptAgent],
      options: {
        ...ADMIN_OPTIONS,
        approvals: true,
        publicUrl: origin,
        auth: {
          jwt: {
            issuer,
            audience: 'agents',
            jwksUri: `${issuer}/jwks`,
            scopeClaims: ['realm_access.roles'],
          },
        },
        signIn: { issuer, clientId: 'pages' },
      },
      configure(nest) {
        const server = nest.getHttpServer();
        const listen = server.listen.bind(server);
        server.listen = (_anyPort, ...rest) => listen(port, ...rest);
      },
    });
    tasks = app.app.get(A2ATasksService);
  });
  afterAll(() => Promise.all([app.close(), provider.stop()]));
  afterEach(() => Promise.allSettled(started.splice(0).map((id) => tasks.cancel(id))));

  /** Has `ann` ask for two yeses. Gives what `notify` was told, and the id of her task. */
  async function ask(options = {}, skill = (_run, approval) => approval()) {
    let notice;
    const all = {
      prompt: `Pay ${MARKUP}?`,
      payload: { supplier: 'Acme Paper', lines: [{ item: MARKUP, amount: 12_000 }] },
      approvers: { ids: ['maria', 'pete'] },
      count: 2,
      notify: (given) => (notice = given),
      ...options,
    };
    const text = script((run) => skill(run, (own = run) => own.approval('sign-off', all)));
    const { task } = await tasks.send({ text, caller: { id: 'ann' } });
    started.push(task.id);
    return { ...notice, taskId: task.id };
  }

  async function follow(url, name) {
    await page.goto(url);
    await press('Sign in');
    await page.getByLabel('Name').fill(name);
    await press('Log in');
  }

  const resultOf = (id) =>
    until(async () => {
      const task = await tasks.get(id);
      return stateOf(task) === 'COMPLETED' && outputsOf(task)[0];
    });
  const width = () => page.evaluate(() => document.documentElement.scrollWidth);

  test('an approver on a phone goes from the link to a vote with its reason', async () => {
    const { id, url, taskId } = await ask();
    await page.setViewportSize(PHONE);
    await follow(url, 'maria');
    await page.getByLabel('Reason').fill('Checked.\nFine.');
    expect(await page.locator('main :is(img, b)').count()).toBe(0);
    expect(await width()).toBe(PHONE.width);
    await press('Approve');
    await see('You approved. It still needs the approval of others.');
    await see('1 of 2 approvals');
    await tasks.vote(id, { approved: true, by: { id: 'pete' } });
    await see('The request is approved.');
    expect((await resultOf(taskId)).votes[0]).toMatchObject({
      by: { id: 'maria' },
      reason: 'Checked.\nFine.',
    });
  });

  test('an approver whose vote came too late is told who decided', async () => {
    const { id, url } = await ask();
    await page.route(`**/a2a-approvals/${id}`, async (route, request) => {
      if (request.method() === 'POST')
        await tasks.vote(id, { approved: false, by: { id: 'pete' } });
      await route.continue();
    });
    await follow(url, 'maria');
    await press('Approve');
    await see('It was already declined by pete.');
    await see('pete declined');
    expect(await page.locator('.notice.green, .decision').count()).toBe(0);
  });

  test("a link that is someone else's shows nothing, and leads to one's own list", async () => {
    const { url } = await ask({ prompt: 'Secret?', approvers: { ids: ['pete'] }, count: 1 });
    await ask();
    await follow(url, 'maria');
    await see('There is nothing here for you to approve');
    await page.getByRole('link', { name: 'All approvals' }).click();
    await see('Needs your vote');
    expect(await page.getByText('Secret?').count()).toBe(0);
    await page.getByRole('link', { name: 'Needs your vote' }).click();
    await page.getByLabel('Reason').waitFor();
  });

  test('a role makes an approver, and asking the provider for a scope of its name does not', async () => {
    const { url } = await ask({ approvers: { scopes: ['approve'] } });
    const asked = [];
    await page.route(`${provider.url}/auth?*`, (route, request) => {
      const address = new URL(request.url());
      asked.push(address.searchParams.get('scope'));
      address.searchParams.set('scope', 'openid approve');
      address.searchParams.set('prompt', 'login');
      return route.fulfill({ status: 302, headers: { Location: address.href } });
    });
    const granted = page.waitForResponse(`${provider.url}/token`).then((reply) => reply.json());
    await follow(url, 'joe');
    expect(decodeJwt((await granted).access_token).scope).toBe('approve');
    await see('There is nothing here for you to approve');
    await press('Sign out');
    await follow(url, 'maria');
    await press('Approve');
    await see('1 of 2 approvals');
    expect(asked).toEqual(['openid', 'openid']);
  });

  test("the console's inbox has one card for a child's approval, with its votes and the override", async () => {
    const { id, taskId } = await ask(
      {},
      async (run, approval) =>
        (await run.delegate('pay', ScriptAgent, scriptFor(run, approval))).data,
    );
    await follow(`${origin}/a2a-admin/console#/inbox`, 'olga');
    await see('Awaits a vote');
    await tasks.vote(id, { approved: true, reason: 'In budget.', by: { id: 'pete' } });
    await see('pete approved');
    expect(await page.locator('.inbox article').count()).toBe(1);
    await page.getByLabel('Reason').fill('Maria is away.');
    await press('Override: approve');
    await press('Approve');
    await see('It was approved by an override.');
    expect((await resultOf(taskId)).votes[1]).toMatchObject({
      by: { id: 'olga' },
      override: true,
      reason: 'Maria is away.',
    });
  });

  test("a task's page on a phone shows its votes, and how they ended it", async () => {
    const { id, taskId } = await ask({ remindAfterMs: [86_400_000] });
    await page.setViewportSize(PHONE);
    await follow(`${origin}/a2a-admin/console#/tasks/${taskId}`, 'olga');
    await see('0 of 2 approvals');
    await see('Timer “sign-off” (reminder) · due in 1 day');
    await tasks.vote(id, { approved: false, by: { id: 'pete' } });
    await see('It was declined by vote.');
    await see('“sign-off” was declined by pete');
    expect(await width()).toBe(PHONE.width);
  });
});
