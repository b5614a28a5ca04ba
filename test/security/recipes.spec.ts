import { readFileSync } from 'node:fs';
import { runInNewContext } from 'node:vm';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { SignJWT } from 'jose';
import { Admin } from '../admin/support/admin.js';
import { script, startScripts } from '../support/scripts.js';
import { makeKey } from '../support/signing.js';
import { questionOf } from '../support/wire.js';
import { startJsonServer } from './support/server.js';

const RIGHTS = ['a2a:admin', 'a2a:read', 'expenses:approve'];
const key = makeKey('RS256');

let provider;
beforeAll(async () => {
  provider = await startJsonServer();
  provider.replies['/keys'] = { keys: [key.pair.publicKey.export({ format: 'jwk' })] };
  provider.replies['/.well-known/openid-configuration'] = {
    issuer: provider.url,
    authorization_endpoint: `${provider.url}/auth`,
    token_endpoint: `${provider.url}/token`,
  };
});
afterAll(() => provider.close());

/** The options in the docs' code block under a provider's heading, with the loopback server's URLs. */
function recipeOf(name) {
  const page = readFileSync('docs/reference/security.md', 'utf8');
  const [, code] = new RegExp(`#### ${name}\\n.*?\`\`\`ts\\n(.*?)\`\`\``, 's').exec(page);
  const values = {
    tenantId: 'contoso',
    apiClientId: 'api',
    pagesClientId: 'pages',
    region: 'eu-west-1',
    userPoolId: 'pool',
    keycloakUrl: 'https://keycloak.test',
    realm: 'acme',
  };
  const { auth, signIn } = JSON.parse(runInNewContext(`JSON.stringify({${code}})`, values));
  expect(signIn.issuer).toBe(auth.jwt.issuer);
  return {
    auth: { jwt: { ...auth.jwt, jwksUri: `${provider.url}/keys` } },
    signIn: { ...signIn, issuer: provider.url },
  };
}

// A user's access token, as each provider documents it, with the scopes that were asked for.
test.each<[string, string, (scope: string, roles?: string[]) => object]>([
  [
    'Entra ID',
    'openid profile api://api/access_as_user',
    (scp, roles) => ({
      iss: 'https://login.microsoftonline.com/contoso/v2.0',
      aud: 'api',
      azp: 'pages',
      tid: 'contoso',
      scp,
      roles,
    }),
  ],
  [
    'Cognito',
    'openid',
    (scope, groups) => ({
      iss: 'https://cognito-idp.eu-west-1.amazonaws.com/pool',
      client_id: 'pages',
      token_use: 'access',
      scope,
      'cognito:groups': groups,
    }),
  ],
  [
    'Keycloak',
    'openid',
    (scope, roles = []) => ({
      iss: 'https://keycloak.test/realms/acme',
      aud: ['agents', 'account'],
      azp: 'pages',
      scope,
      realm_access: { roles: ['default-roles-acme', ...roles] },
    }),
  ],
])('the recipe for %s gives a right by role, and never by scope', async (name, asked, claimsOf) => {
  const app = await startScripts({ options: { ...recipeOf(name), approvals: true } });
  const tokenOf = (sub, scope, roles?) =>
    new SignJWT({ sub, ...claimsOf(scope, roles) })
      .setExpirationTime('1h')
      .setProtectedHeader({ alg: 'RS256' })
      .sign(key.pair.privateKey);
  try {
    for (const path of ['a2a-admin/console', 'a2a-approvals/inbox']) {
      const html = await (await fetch(`${app.url}/${path}`)).text();
      const [, settings] = /name="sign-in" content="(.*?)"/.exec(html);
      expect(JSON.parse(decodeURIComponent(settings)).scope).toBe(asked);
    }

    const approvers = { scopes: ['expenses:approve'] };
    const task = await app.caller
      .with({ token: await tokenOf('ann', 'openid') })
      .send(script((run) => run.approval('ok', { prompt: 'Pay?', approvers })));
    const statusesOf = async (token) => {
      const routes = new Admin(app.url, token);
      const { approvalId } = questionOf(task);
      const read = await routes.request('GET', 'a2a-admin/tasks');
      const act = await routes.post('a2a-admin/tasks/purge', { before: '2000-01-01T00:00:00Z' });
      const vote = await routes.post(`a2a-approvals/${approvalId}`, { approved: true });
      return [read.status, act.status, vote.status];
    };
    for (const roles of [undefined, [], ['other']]) {
      const token = await tokenOf('bo', RIGHTS.join(' '), roles);
      expect(await statusesOf(token)).toEqual([403, 403, 404]);
    }
    expect(await statusesOf(await tokenOf('olga', 'openid', RIGHTS))).toEqual([200, 200, 200]);
  } finally {
    await app.close();
  }
});
