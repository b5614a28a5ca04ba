import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { decodeJwt } from 'jose';
import { ADMIN_OPTIONS } from '../admin/support/admin.js';
import { startApp } from '../support/app.js';
import { built } from '../support/build.js';
import { describeWithChromium } from '../support/chromium.js';
import { freePort } from '../support/postgres.js';
import { startProgram } from '../support/program.js';
import { page, press, see, useBrowser } from './console-support/console.js';

describeWithChromium('signing in with OpenID Connect', () => {
  let app, provider, origin;
  useBrowser(() => [origin, provider.url]);

  beforeAll(async () => {
    // The provider must know the pages' addresses before the app can be told the provider's.
    const port = await freePort();
    origin = `http://127.0.0.1:${port}`;
    const REDIRECT_URIS = JSON.stringify([`${origin}/a2a-admin/console`]);
    provider = await startProgram(built('test/browser/console-support/provider.ts'), {
      REDIRECT_URIS,
    });
    const issuer = provider.url;
    app = await startApp({
      options: {
        ...ADMIN_OPTIONS,
        auth: {
          jwt: {
            issuer,
            audience: 'agents',
            jwksUri: `${issuer}/jwks`,
            scopeClaims: ['realm_access.roles'],
          },
        },
        signIn: {
          issuer,
          clientId: 'pages',
          scope: 'a2a:use  a2a:admin',
          params: { audience: ' https://agents.test/?a=1&state=b\n', resource: 'urn:agents' },
        },
      },
      configure(nest) {
        const server = nest.getHttpServer();
        const listen = server.listen.bind(server);
        server.listen = (_anyPort, ...rest) => listen(port, ...rest);
      },
    });
  });
  afterAll(() => Promise.all([app.close(), provider.stop()]));

  async function logIn(name) {
    await press('Sign in');
    await page.getByLabel('Name').fill(name);
    await press('Log in');
  }

  test('returns to the link that was followed, and stays signed in over a reload', async () => {
    const link = `${origin}/a2a-admin/console#/tasks?search=a+b`;
    await page.goto(link.replace('#', '/#'));
    await logIn('olga');
    await see('No task matches this filter.');
    expect(page.url()).toBe(link);
    await page.reload();
    await see('olga');
  });

  test('gives the provider signIn.params, beside the parameters of the flow', async () => {
    await page.goto(`${origin}/a2a-admin/console`);
    const asked = page.waitForRequest((request) =>
      request.url().startsWith(`${provider.url}/auth?`),
    );
    const redeemed = page.waitForRequest(`${provider.url}/token`);
    await logIn('olga');
    await see('Nothing needs you');
    const query = new URL((await asked).url()).searchParams;
    expect(Object.fromEntries(query)).toMatchObject({
      audience: 'https://agents.test/?a=1&state=b',
      resource: 'urn:agents',
      code_challenge_method: 'S256',
    });
    expect(query.getAll('state')).toEqual([expect.stringMatching(/^[\w-]{43}$/)]);
    expect(new URLSearchParams((await redeemed).postData()).get('resource')).toBe('urn:agents');
  });

  test('says why the provider or the console refused, and lets another account try', async () => {
    await page.goto(`${origin}/a2a-admin/console`);
    await press('Sign in');
    await press('Deny');
    await see('Signing in did not succeed: Not today.');
    const granted = page.waitForResponse(`${provider.url}/token`).then((reply) => reply.json());
    await logIn('ann');
    expect(decodeJwt((await granted).access_token).scope).toContain('a2a:admin');
    await see('This account may not do that.');
    await logIn('olga');
    await see('Nothing needs you');
  });

  test('asks who is there after a sign-out, also after a reload, and shows who that is', async () => {
    await page.goto(`${origin}/a2a-admin/console`);
    await logIn('olga');
    await page.getByRole('banner').getByText('olga').waitFor();
    await press('Sign out');
    await page.reload();
    await logIn('maria');
    await see('This account may not do that.');
  });

  test('keeps what was typed while an expired token is renewed at the provider', async () => {
    await page.goto(`${origin}/a2a-admin/console#/tasks`);
    await logIn('olga');
    await page.getByLabel('Search').fill('half a thou');
    const json = { statusCode: 401, message: 'The token has expired.' };
    await page.route('**/stats', (route) => route.fulfill({ status: 401, json }), { times: 1 });
    await press('Sign in');
    await page.getByLabel('Search').waitFor();
    expect(await page.getByLabel('Search').inputValue()).toBe('half a thou');
  });

  test('takes no reply that it did not ask for', async () => {
    const reply = `${origin}/a2a-admin/console?code=1&state=other&iss=${provider.url}`;
    await page.goto(reply);
    await see('That sign-in was not started in this tab.');
    await press('Sign in');
    await page.getByLabel('Name').waitFor();
    await page.goto(reply);
    await see('unexpected "state"');
  });

  test('still takes a pasted token', async () => {
    await page.goto(`${origin}/a2a-admin/console`);
    await page.getByText('Other ways to sign in').click();
    await page.getByLabel('Token').pressSequentially('nonsense\n');
    await see('invalid');
  });
});
