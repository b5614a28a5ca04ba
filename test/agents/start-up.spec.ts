import { describe, expect, test } from '@jest/globals';
import {
  Body,
  Inject,
  Injectable,
  Module,
  Scope,
  SetMetadata,
  UseFilters,
  UseGuards,
} from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { A2AAgent, A2AModule, Input, Skill, SkillRouter } from 'nest-a2a';
import { DataSource } from 'typeorm';
import { freshStore } from '../support/database.js';
import { makeKey } from '../support/signing.js';
import { jwtAuth } from '../support/tokens.js';

const base = { ...freshStore(), auth: 'none' };
const description = 'A skill.';
const about = { id: 'desk', name: 'Desk', description: 'An agent.' };

/** The message with which start-up fails. */
async function failure(module: () => any, metadata = {}) {
  let app;
  try {
    @Module({ imports: [module()], ...metadata })
    class AppModule {}
    app = await NestFactory.create(AppModule, { logger: false, abortOnError: false });
    await app.init();
    return 'It started.';
  } catch (error) {
    return error.message;
  } finally {
    await app?.close();
  }
}
const withOptions = (options, metadata?) =>
  failure(() => A2AModule.forRoot({ ...base, ...options }), metadata);

/** An agent with a skill for each of the options. */
function agentWith(options, ...skills) {
  class Desk {}
  for (const [index, skill] of skills.entries()) {
    const method = { value() {} };
    Object.defineProperty(Desk.prototype, `skill${index}`, method);
    Skill({ description, ...skill })(Desk.prototype, `skill${index}`, method);
  }
  A2AAgent({ ...about, ...options })(Desk);
  return Desk;
}

describe('a bad option names its fix', () => {
  const { issuer, audience, secret } = jwtAuth.jwt;
  const jwt = (fields) => ({ auth: { jwt: { issuer, audience, ...fields } } });
  const key = makeKey('ES256');
  const publicUrl = 'https://agents.example';
  const signedWith = (fields) => ({ publicUrl, signing: { keys: [{ ...key, ...fields }] } });
  const Public = () => SetMetadata('public', true);
  class NeedyGuard {
    constructor(@Inject('MISSING') readonly missing) {}
    canActivate = () => true;
  }
  const toCaller = () => undefined;

  test.each<[string, object]>([
    ["database must be { url }, { embedded: 'folder' } or a DataSource", { database: undefined }],
    ['database must be { url }', { database: 'postgres://localhost/app' }],
    ['is its environment variable set?', { database: { url: undefined } }],
    ['database.url must be a URL such as postgres://', { database: { url: 'mysql://db/app' } }],
    [
      "DataSource in database must be 'postgres'",
      {
        database: Object.assign(Object.create(DataSource.prototype), {
          options: { type: 'mysql' },
        }),
      },
    ],
    ["auth must be 'none', { jwt }, { verify } or { guard, toCaller }", { auth: undefined }],
    ["auth must be 'none'", { auth: { ...jwtAuth, verify: toCaller } }],
    ['auth.jwt.issuer must be a non-empty string', jwt({ secret, issuer: undefined })],
    ['auth.jwt.audience must be a non-empty string', jwt({ secret, audience: [] })],
    ['auth.jwt needs exactly one of jwksUri, publicKey, secret', jwt({ secret: undefined })],
    ['auth.jwt needs exactly one of', jwt({ secret, publicKey: key.publicPem })],
    ['auth.jwt.secret must be a non-empty string', jwt({ secret: '' })],
    ['auth.jwt.jwksUri must be an absolute http', jwt({ jwksUri: '/jwks.json' })],
    [
      'auth.jwt.jwksUrl is not an option. Use issuer, audience, jwksUri',
      jwt({ jwksUrl: publicUrl }),
    ],
    ['auth.jwt.publicKey must be a public key, as a PEM or a JWK', jwt({ publicKey: 'key.pem' })],
    ['auth.jwt.algorithms may list only HS256', jwt({ secret, algorithms: ['none'] })],
    [
      'auth.jwt.algorithms may list only ES256',
      jwt({ publicKey: key.publicPem, algorithms: ['HS256'] }),
    ],
    ['issuerAliases must map each alias to one of', jwt({ secret, issuerAliases: { a: 'b' } })],
    ['auth.jwt.scopeClaims must be an array', jwt({ secret, scopeClaims: 'roles' })],
    ['auth.apiKey needs exactly one of verify, keys', { auth: { apiKey: { header: 'X-Key' } } }],
    [
      'keys[0].key must be printable',
      { auth: { apiKey: { keys: [{ key: undefined, id: 'a' }] } } },
    ],
    [
      'no key comes twice',
      { auth: { apiKey: { keys: ['a', 'b'].map((id) => ({ key: 'k', id })) } } },
    ],
    [
      'another header than Authorization',
      { auth: { ...jwtAuth, apiKey: { header: 'authorization', verify: toCaller } } },
    ],
    ['securitySchemes.a needs a type', { securitySchemes: { a: { type: 'oidc' } } }],
    [
      'securitySchemes.a needs exactly one flow',
      { securitySchemes: { a: { type: 'oauth2', flows: {} } } },
    ],
    [
      'flows.clientCredentials.tokenUrl',
      { securitySchemes: { a: { type: 'oauth2', flows: { clientCredentials: {} } } } },
    ],
    ['auth.jwt.algorithms must be a list of at least one', jwt({ secret, algorithms: [] })],
    ['auth.toCaller must be a function', { auth: { guard: NeedyGuard } }],
    ['auth.guard must be a guard or its class', { auth: { guard: 'jwt', toCaller } }],
    ["List NeedyGuard in a module's providers", { auth: { guard: NeedyGuard, toCaller } }],
    ['schema must be up to 50 lower-case letters', { schema: 'My Agents' }],
    ['migrate must be true or false', { migrate: 'false' }],
    ['publicUrl must be an absolute http or https URL', { publicUrl: 'agents.example' }],
    ['publicUrl must be a URL with no query', { publicUrl: `${publicUrl}/?a` }],
    [
      'publicUrl must be a URL with no user name',
      { publicUrl: 'https://a:hunter2@agents.example' },
    ],
    ['publicURL is not an option', { publicURL: publicUrl }],
    ...[':tenant', 'a/../b', 'a//b', 'a b'].map((prefix): any => [
      'prefix must be a plain path',
      { prefix },
    ]),
    [
      'encryptionKey[1] must be a secret of at least 32',
      { encryptionKey: ['k'.repeat(32), 'hunter2'] },
    ],
    ...[
      { url: 'postgres://127.0.0.1:1/app' },
      new DataSource({ type: 'postgres', url: 'postgres://127.0.0.1:1/app' }),
    ].map((database): any => [
      'a Postgres server needs "encryptionKey", for the credentials that callers give: a secret of at least 32 characters, such as `openssl rand -base64 32` prints (is its environment variable set?)',
      { database, encryptionKey: undefined },
    ]),
    ...['', ' ', null, [], [undefined], 'None', ['none']].map((encryptionKey): any => [
      `(is its environment variable set?). To store credentials in the clear, say "encryptionKey: 'none'"`,
      { encryptionKey },
    ]),
    ['"signing" needs "publicUrl"', { signing: { keys: [key] } }],
    ['Run `npx nest-a2a keygen`', { publicUrl, signing: { keys: [], policy: 'required' } }],
    ['Run `npx nest-a2a keygen`', { publicUrl, signing: {} }],
    ["signing.policy must be 'required' or 'optional'", { signing: { policy: 'always' } }],
    ['signing.keys[0].privateKey is empty', signedWith({ privateKey: undefined })],
    ['signing.keys[0].privateKey is a public key', signedWith({ privateKey: key.publicPem })],
    ['signing.keys[0].privateKey must be a private key', signedWith({ privateKey: 'hunter2' })],
    ['use ES256', signedWith({ alg: 'RS256' })],
    ['trust trusts no key', { trust: {} }],
    ['trust.require is not an option', { trust: { jwks: { keys: [] }, require: true } }],
    ...[publicUrl, 'hooks:8080', '*.internal'].map((name): any => [
      'push.allowHosts[0] must be a host name, an address or a CIDR range',
      { push: { allowHosts: [name] } },
    ]),
    ['Configure "auth", or remove "admin"', { admin: { scope: 'ops' } }],
    ['admin.scope must be one word', { auth: jwtAuth, admin: { scope: 'a b' } }],
    [
      'runs.concurrency must be a whole number of at least 0, and is a string',
      { runs: { concurrency: '8' } },
    ],
    ['retention.maxAgeMs must be a whole number', { retention: { maxAgeMs: NaN } }],
    [
      'limits.bodyBytes must be a whole number from 1 to 104857600',
      { limits: { bodyBytes: '10mb' } },
    ],
    ['limits.idLength must be a whole number from 36 to 800', { limits: { idLength: 8 } }],
    ['as in [Public()], not [Public]', { routeDecorators: [Public] }],
    ['routeDecorators.card is not an option. Use cards', { routeDecorators: { card: [Public()] } }],
    ['routeDecorators.cards must be an array', { routeDecorators: { cards: Public() } }],
  ])('%#: %s', async (fix, options) => {
    const message = await withOptions(options);
    expect(message).toContain(fix);
    expect(message).not.toContain('hunter2');
  });

  test.each<[string, object]>([
    ['needs "useFactory", "useClass" or "useExisting"', {}],
    ['the options must be an object', { useFactory() {} }],
    [
      'give routeDecorators to forRootAsync itself',
      { useFactory: () => ({ ...base, routeDecorators: [] }) },
    ],
  ])('of forRootAsync: %s', async (fix, options) => {
    expect(await failure(() => A2AModule.forRootAsync(options))).toContain(fix);
  });
});

describe('a bad declaration names its fix', () => {
  const main = { default: true };

  test.each<[string, ...object[]]>([
    ['@A2AAgent on Desk: id must be up to 100 letters', { id: 'front desk' }, {}],
    ['@A2AAgent on Desk: name must be a non-empty string', { name: ' ' }, {}],
    ['scope is not an option', { scope: ['a'] }, {}],
    ['scopes must be an array of words', { scopes: 'a' }, {}],
    ['scopes must be an array of words', { scopes: ['a b'] }, {}],
    ['configure "auth", or remove them', { scopes: ['a'] }, {}],
    ['provider.url must be a non-empty string', { provider: { organization: 'Example' } }, {}],
    ['extensions[0].uri must be a non-empty string', { extensions: [{}] }, {}],
    ['capabilities.streaming must be true or false', { capabilities: { streaming: 'no' } }, {}],
    [`"signedCallers" needs the module's "trust"`, { signedCallers: true }, {}],
    ['add @Skill({ description }) to a method', {}],
    ['several skills say "default: true"; keep it on one', {}, main, main],
    ['two skills with the id "a". Give one another "id"', {}, { id: 'a' }, { id: 'a' }],
    ['@Skill "a/b" of Desk: id must be', {}, { id: 'a/b' }],
    ['@Skill "skill0" of Desk: description must be', {}, { description: undefined }],
    ['tags must be an array', {}, { tags: 'travel' }],
    ['timeoutMs must be a number above 0, up to 2147483647', {}, { timeoutMs: 2 ** 31 }],
    ["onCrash must be 'retry' or 'fail'", {}, { onCrash: 'ignore' }],
    [`remove "reply: 'message'"`, {}, { reply: 'message', requireApproval: true }],
    ['requireApproval.scopes is not an option', {}, { requireApproval: { scopes: ['a'] } }],
    ['requireApproval.expiresInMs must be a number', {}, { requireApproval: { expiresInMs: 0 } }],
    ['"extendedCardOnly" needs an "auth"', {}, { extendedCardOnly: true }],
  ])('%#: %s', async (fix, options, ...skills) => {
    expect(await withOptions({}, { providers: [agentWith(options, ...skills)] })).toContain(fix);
  });

  @A2AAgent(about)
  class Untyped {
    @Skill({ description }) take(@Input() _trip: { to: string }) {}
  }
  @A2AAgent(about)
  class Bare {
    @Skill({ description }) take(@Input() _text: string, _run) {}
  }
  @A2AAgent(about)
  class Http {
    @Skill({ description }) take(@Body() _body) {}
  }
  @A2AAgent(about)
  class TwoRouters {
    @SkillRouter() one() {}
    @SkillRouter() two() {}
  }
  @Injectable()
  class Forgotten {
    @Skill({ description }) take() {}
  }
  @Injectable({ scope: Scope.REQUEST })
  class ScopedGuard {
    canActivate = () => false;
  }
  @A2AAgent(about)
  class Made {
    @Skill({ description }) @UseGuards(ScopedGuard) take() {}
  }
  class Filter {
    catch() {}
  }
  @A2AAgent(about)
  class Filtered {
    @Skill({ description }) @UseFilters(Filter) take() {}
  }
  @A2AAgent(about)
  @UseFilters(new Filter())
  class AllFiltered {
    @Skill({ description }) take() {}
  }
  @A2AAgent(about)
  class GuardedRouter {
    @SkillRouter() @UseGuards({ canActivate: () => false }) route() {}
  }
  const providing = (...providers) => ({ providers });

  test.each<[string, object]>([
    [
      'duplicate agent id "desk". Give one another "id"',
      providing(agentWith({}, {}), agentWith({}, {})),
    ],
    ['Keep it on one agent', providing(agentWith(main, {}), agentWith({ ...main, id: 'b' }, {}))],
    ['The @Input() of Untyped.take cannot be validated. Make it a string', providing(Untyped)],
    ['Parameter 2 of Bare.take gets no value. Give it @Input(), @Run()', providing(Bare)],
    ['Parameter 1 of Http.take gets no value', providing(Http)],
    ['TwoRouters has two @SkillRouter() methods. Keep one', providing(TwoRouters)],
    ['@UseFilters would never apply to the skill Filtered.take', providing(Filtered)],
    ['@UseFilters would never apply to the skill AllFiltered.take', providing(AllFiltered)],
    ['@UseGuards would never apply to the router GuardedRouter.route', providing(GuardedRouter)],
    ['Forgotten has skills. Add @A2AAgent(', providing(Forgotten)],
    ['List Made itself in "providers"', providing({ provide: Made, useFactory: () => new Made() })],
  ])('%s', async (fix, metadata) => {
    expect(await withOptions({}, metadata)).toContain(fix);
  });

  test('a second @Input() is refused where it is written', () => {
    expect(() => {
      class Twice {
        take(@Input() _one: string, @Input() _two: string) {}
      }
      return Twice;
    }).toThrow('Twice.take has two @Input() parameters. Keep one');
  });
});

test('an app starts with options left undefined, and with no agent', async () => {
  const unset = {
    publicUrl: undefined,
    prefix: '',
    signing: undefined,
    runs: { leaseMs: undefined },
  };
  expect(await withOptions(unset)).toBe('It started.');
});
