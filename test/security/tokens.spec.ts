import { afterAll, afterEach, beforeAll, describe, expect, test } from '@jest/globals';
import { ForbiddenException } from '@nestjs/common';
import { SignJWT, UnsecuredJWT } from 'jose';
import { JwtVerifier } from '../../src/auth/jwt-verifier.js';
import { startApp } from '../support/app.js';
import { freshStore } from '../support/database.js';
import { makeKey } from '../support/signing.js';
import { jwtAuth, tokenFor } from '../support/tokens.js';
import { until } from '../support/until.js';
import { outputsOf } from '../support/wire.js';
import { startJsonServer } from './support/server.js';
import { OpenAgent } from './support/vault.agent.js';

const { issuer, audience } = jwtAuth.jwt;
const store = freshStore();
const now = () => Math.floor(Date.now() / 1000);
const claims = () => ({ sub: 'ann', iss: issuer, aud: audience, exp: now() + 600 });
const signed = (key, header = {}) =>
  new SignJWT(claims())
    .setProtectedHeader({ alg: key.alg, kid: key.kid, ...header })
    .sign(key.pair.privateKey);
const jwkOf = ({ pair, kid }) => ({ ...pair.publicKey.export({ format: 'jwk' }), kid });
const start = (auth) => startApp({ providers: [OpenAgent], options: { ...store, auth } });

let host;
const ask = (token) => host.agent('open', { token }).rpc('ListTasks');
const callerOf = async (token) => outputsOf(await host.agent('open', { token }).send('hi'))[0];

describe('a JWT', () => {
  beforeAll(async () => {
    host = await start({ jwt: { ...jwtAuth.jwt, issuer: `${issuer}\r`, algorithms: ['HS256'] } });
  });
  afterAll(() => host.close());

  test.each([
    ['has expired', { exp: now() - 60 }, 'has expired'],
    ['never expires', { exp: undefined }, '"exp" claim is missing'],
    ['is not valid yet', { nbf: now() + 600 }, '"nbf" claim'],
    ['has another issuer', { iss: `${issuer}/` }, '"iss" claim'],
    ['has no issuer', { iss: undefined }, '"iss" claim is missing'],
    ['has another audience', { aud: 'others' }, '"aud" claim'],
    ['has no subject', { sub: undefined }, '"sub" claim is missing'],
    ['has an object as its subject', { sub: {} }, "caller's id"],
    ['has a subject that cannot be stored', { sub: 'a\0' }, "caller's id"],
    ['has too long a subject', { sub: 'a'.repeat(513) }, "caller's id"],
  ])('that %s is a 401 that says so', async (_, changed, problem) => {
    const { status, headers, error } = await ask(await tokenFor('ann', [], changed));
    expect([status, headers.get('www-authenticate')]).toEqual([
      401,
      'Bearer error="invalid_token"',
    ]);
    expect(error.message).toContain(problem);
  });

  test('is refused unless it is signed with the secret, by a listed algorithm', async () => {
    const hmac = (alg, secret) =>
      new SignJWT(claims()).setProtectedHeader({ alg }).sign(Buffer.from(secret));
    for (const token of [
      new UnsecuredJWT(claims()).encode(),
      await hmac('HS256', 'another secret'),
      await hmac('HS512', jwtAuth.jwt.secret),
      await signed(makeKey('ES256')),
      'a.b.c',
    ]) {
      expect((await ask(token)).status).toBe(401);
    }
  });

  test.each([
    [{ scope: ' a  b ' }, { scopes: ['a', 'b'] }],
    [{ scope: undefined, scp: ['a', 'b'] }, { scopes: ['a', 'b'] }],
    [{ scope: '', scp: 'a b' }, { scopes: ['a', 'b'] }],
    [{ scope: 7 }, { scopes: [] }],
    [{ sub: 42 }, { id: '42' }],
    [{ sub: "auth0|o'é", aud: ['others', audience] }, { id: "auth0|o'é" }],
  ])('with %j is the caller %j', async (changed, caller) => {
    expect(await callerOf(await tokenFor('ann', [], changed))).toMatchObject(caller);
  });

  test('is read from the Bearer scheme in any letter case, and from nowhere else', async () => {
    const token = await tokenFor('ann');
    const statusOf = async (Authorization, query = '') =>
      (await host.agent(`open${query}`, { headers: { Authorization } }).rpc('ListTasks')).status;
    expect(await statusOf(`bEARER   ${token} `)).toBe(200);
    for (const header of [token, `Basic ${token}`, 'Bearer', `Bearer ${token} more`]) {
      expect(await statusOf(header)).toBe(401);
    }
    expect(await statusOf('', `?access_token=${token}`)).toBe(401);
  });
});

describe('a token that was verified before', () => {
  test('is refused once it has expired', async () => {
    const verifier = new JwtVerifier({ ...jwtAuth.jwt, clockToleranceSeconds: 0 });
    const exp = now() + 2;
    const token = await tokenFor('ann', [], { exp });
    expect((await verifier.verify(token)).id).toBe('ann');
    await until(() => now() >= exp);
    await expect(verifier.verify(token)).rejects.toThrow('has expired');
  });

  test('still goes through toCaller, with claims that nobody has changed', async () => {
    let isRevoked = false;
    const toCaller = ({ sub }) => (isRevoked ? undefined : { id: sub });
    const verifier = new JwtVerifier({ ...jwtAuth.jwt, toCaller });
    const token = await tokenFor('ann', [], { roles: ['clerk'] });
    for (let use = 0; use < 3; use++) {
      const roles = (await verifier.verify(token)).claims.roles as string[];
      expect(roles).toEqual(['clerk']);
      roles.push('boss');
    }
    isRevoked = true;
    expect(await verifier.verify(token)).toBeUndefined();
  });
});

describe('a public key', () => {
  const verify = (options, token) =>
    new JwtVerifier({ issuer, audience, ...options }).verify(token);
  const key = makeKey('RS256');

  test.each([
    ['a PEM', key.publicPem],
    ['a PEM with \\n from an env file', key.publicPem.replaceAll('\n', '\\n')],
    ['an indented PEM with a BOM and CRLF', `\uFEFF${key.publicPem.replaceAll('\n', '\r\n  ')}`],
    ['a JWK', jwkOf(key)],
    ['a JWK as text', JSON.stringify(jwkOf(key))],
  ])('may be %s', async (_, publicKey) => {
    expect(await verify({ publicKey }, await signed(key))).toMatchObject({ id: 'ann' });
  });

  test.each(['ES256', 'PS256', 'EdDSA'] as const)('verifies %s, and no other key', async (alg) => {
    const own = makeKey(alg);
    const options = { publicKey: own.publicPem };
    expect(await verify(options, await signed(own))).toMatchObject({ id: 'ann' });
    await expect(verify(options, await signed(key))).rejects.toMatchObject({ status: 401 });
  });

  test('is never used as an HMAC secret', async () => {
    const token = await new SignJWT(claims())
      .setProtectedHeader({ alg: 'HS256' })
      .sign(Buffer.from(key.publicPem));
    await expect(verify({ publicKey: key.publicPem }, token)).rejects.toMatchObject({
      status: 401,
    });
  });

  test('comes with the claims when toCaller maps the id, so issuers stay apart', async () => {
    const toCaller = ({ sub }) => ({ id: `user:${sub}`, claims: { plan: 'free' } });
    expect(await verify({ publicKey: key.publicPem, toCaller }, await signed(key))).toMatchObject({
      id: 'user:ann',
      claims: { iss: issuer, plan: 'free' },
    });
  });
});

describe('a JWKS', () => {
  const [old, next] = [makeKey('ES256', 'old'), makeKey('ES256', 'next')];
  let server;
  beforeAll(async () => {
    server = await startJsonServer();
  });
  afterEach(() => host.close());
  afterAll(() => server.close());
  const startOn = async (path, reply) => {
    server.replies[path] = reply;
    host = await start({ jwt: { issuer, audience, jwksUri: server.url + path } });
  };

  test('that is down is a 503 and one warning, until it is back', async () => {
    await startOn('/down', 500);
    const token = await signed(old);
    for (const reply of [500, { keys: 'none' }]) {
      server.replies['/down'] = reply;
      const { status, headers } = await ask(token);
      expect([status, headers.get('retry-after')]).toEqual([503, '1']);
    }
    expect((await ask('a.b.c')).status).toBe(401);
    expect(host.logs.filter((line) => line.includes('jwksUri cannot be read'))).toHaveLength(1);
    server.replies['/down'] = { keys: [jwkOf(old)] };
    expect((await ask(token)).status).toBe(200);
    server.replies['/down'] = 500;
    expect((await ask(token)).status).toBe(200);
  });

  test('gives a new key with no restart, and drops the old one', async () => {
    await startOn('/rotating', { keys: [jwkOf(old)] });
    expect((await ask(await signed(old))).status).toBe(200);
    expect((await ask(await signed(next))).status).toBe(401);
    server.replies['/rotating'] = { keys: [jwkOf(next)] };
    await until(async () => (await ask(await signed(next))).status === 200);
    expect((await ask(await signed(old))).status).toBe(401);
  });

  test('of several keys verifies a token that names none, and no key that a token offers', async () => {
    await startOn('/both', { keys: [jwkOf(old), jwkOf(next)] });
    expect((await ask(await signed(next, { kid: undefined }))).status).toBe(200);
    const own = makeKey('ES256');
    server.replies['/own'] = { keys: [jwkOf(own)] };
    const offered = { kid: undefined, jwk: jwkOf(own), jku: `${server.url}/own` };
    expect((await ask(await signed(own, offered))).status).toBe(401);
    expect(server.requestsTo('/own')).toEqual([]);
  });
});

describe("the app's own verify", () => {
  beforeAll(async () => {
    host = await start({
      async verify(token) {
        if (token === 'suspended') throw new ForbiddenException('Your account is suspended.');
        if (token.startsWith('odd')) throw new Error(`No session for ${token}`);
        return token === 'good' ? { id: 'ann' } : undefined;
      },
    });
  });
  afterAll(() => host.close());

  test('names the caller, or refuses', async () => {
    expect(await callerOf('good')).toEqual({ id: 'ann', scopes: [], claims: {} });
    expect((await ask('bad')).status).toBe(401);
    expect((await ask(undefined)).status).toBe(401);
    expect((await ask('suspended')).status).toBe(403);
  });

  test('that throws is a 500, logged without the token', async () => {
    expect(await ask('odd-secret')).toMatchObject({
      status: 500,
      error: { message: 'Internal error.' },
    });
    expect(host.logs.join()).toContain('No session for [token]');
    expect(host.logs.join()).not.toContain('odd-secret');
  });
});
