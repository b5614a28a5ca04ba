import type { Type } from '@nestjs/common';
import { signInParamsRule } from './admin/pages/sign-in-rules.js';
import { AddressRules } from './lib/address-rules.js';
import { isScopeList } from './api/caller.js';
import { authRule } from './auth/auth-rules.js';
import { securitySchemesRule } from './cards/security-schemes.js';
import { grpcRule } from './grpc/grpc-rules.js';
import { DEFAULT_LIMITS, SCHEMA_NAME, SCHEMA_NAME_RULE, toPathPrefix } from './lib/config.js';
import * as is from './lib/option-rules.js';
import { isPlainPath } from './lib/route-paths.js';
import type { A2AOptions } from './api/options.js';
import { checkVerifyOptions, isHttpUrl } from './protocol/cards/verify-options.js';
import { isJsonObject } from './protocol/json.js';

type Option<Name extends keyof A2AOptions> = NonNullable<A2AOptions[Name]>;

const MiB = 1024 * 1024;

const DAY_MS = 24 * 3600_000;

const httpUrl = is.rule(
  'an absolute http or https URL',
  (value) => typeof value === 'string' && isHttpUrl(value),
);

const issuerUrl = is.all(
  httpUrl,
  is.rule('an https URL, or an http one on loopback', (value) => {
    const { protocol, hostname } = new URL(String(value));
    return protocol === 'https:' || /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
  }),
);

const scope = is.rule('one word with no quotes', (value) => isScopeList([value]));

const postgresUrl = is.rule(
  'a URL such as postgres://user:password@localhost/app (is its environment variable set?)',
  (value) => typeof value === 'string' && /^\s*(postgres(ql)?:\/\/|socket:|\/)/i.test(value),
);

const entities = is.rule(
  'a list of TypeORM entities (is one of them undefined, from a circular import?)',
  (value) => typeof value === 'object' && value !== null && Object.values(value).every(Boolean),
);

const ssl = is.rule(
  'true, false or the options of a TLS connection, such as { ca }',
  (value) => typeof value === 'boolean' || isJsonObject(value),
);

const password = is.rule(
  'a string, or a function that gives one',
  (value) => typeof value === 'string' || typeof value === 'function',
);

const listen: is.Rule = (value, path) =>
  value === false
    ? undefined
    : is.variant('{ url } or false', { url: is.shape({ url: postgresUrl }) })(value, path);

const database: is.Rule = (value, path) => {
  if (isJsonObject(value) && isJsonObject(value.options)) {
    return is.oneOf('postgres')(value.options.type, `the type of the DataSource in ${path}`);
  }
  const shapes = {
    url: is.shape(
      { url: postgresUrl },
      { poolSize: is.integer(1), ssl, password, entities, synchronize: is.flag },
    ),
    embedded: is.shape({ embedded: is.text }, { entities, synchronize: is.flag }),
  };
  return is.variant("{ url }, { embedded: 'folder' } or a DataSource", shapes)(value, path);
};

const allowedHost = is.rule(
  'a host name, an address or a CIDR range, with no scheme, port or wildcard',
  (host) => {
    try {
      return !String(host).includes('*') && Boolean(new AddressRules([host as string]));
    } catch {
      return false;
    }
  },
);

const KEY_ADVICE =
  'a secret of at least 32 characters, such as `openssl rand -base64 32` prints (is its environment variable set?)';

const NO_KEY_ADVICE = `To store credentials in the clear, say "encryptionKey: 'none'"`;

const secretKeys = is.oneOrMore(
  is.rule(KEY_ADVICE, (value) => typeof value === 'string' && value.trim().length >= 32),
);

const encryptionKey: is.Rule = (value, path) => {
  const problem = value === 'none' ? undefined : secretKeys(value, path);
  return problem && `${problem}. ${NO_KEY_ADVICE}`;
};

const errorClass = is.rule(
  'a named class that extends Error (is it undefined, from a circular import?)',
  (type) => typeof type === 'function' && type.name !== '' && type.prototype instanceof Error,
);

const errorClasses = is.all(is.listOf(errorClass), (classes, path) => {
  const names = [...new Set(classes as Type[])].map(({ name }) => name);
  const twice = names.find((name, index) => names.indexOf(name) !== index);
  return (
    twice &&
    `${path} has two classes named ${twice}, and a stored error finds its class by name. Rename one`
  );
});

const OPTIONS = is.shape<A2AOptions>(
  { database, auth: authRule },
  {
    securitySchemes: securitySchemesRule,
    schema: is.rule(
      SCHEMA_NAME_RULE,
      (value) => typeof value === 'string' && SCHEMA_NAME.test(value),
    ),
    migrate: is.flag,
    readOnly: is.flag,
    listen,
    publicUrl: is.all(
      httpUrl,
      is.rule('a URL with no query or fragment', (url) => !/[?#]/.test(String(url))),
      is.rule('a URL with no user name or password', (url) => {
        const { username, password } = new URL(String(url));
        return !username && !password;
      }),
    ),
    prefix: is.rule(
      "a plain path such as 'agents'",
      (value) => typeof value === 'string' && isPlainPath(toPathPrefix(value)),
    ),
    root: is.flag,
    grpc: grpcRule,
    deduplicate: is.flag,
    requireSuspensionId: is.flag,
    tenantClaims: is.listOf(is.text),
    encryptionKey,
    encryptContent: is.flag,
    signing: is.shape<Option<'signing'>>(
      {},
      {
        keys: is.listOf(is.anything),
        policy: is.oneOf('required', 'optional'),
        lossySignatures: is.flag,
      },
    ),
    trust: is.shape<Option<'trust'>>(
      {},
      {
        algorithms: is.anything,
        keyProvider: is.anything,
        jwks: is.anything,
        allowedJku: is.anything,
        required: is.flag,
        fetch: is.func,
      },
    ),
    push: is.shape<Option<'push'>>(
      {},
      {
        allowHosts: is.listOf(allowedHost),
        timeoutMs: is.integer(1, 600_000),
        retryForMs: is.integer(0, 365 * DAY_MS),
      },
    ),
    admin: is.shape<Option<'admin'>>({ scope }, { readScope: scope }),
    approvals: is.rule(
      'true, false or { routes: false }',
      (value) => typeof value === 'boolean' || JSON.stringify(value) === '{"routes":false}',
    ),
    signIn: is.shape<Option<'signIn'>>(
      { issuer: issuerUrl, clientId: is.text },
      { scope: is.text, params: signInParamsRule },
    ),
    runs: is.shape<Option<'runs'>>(
      {},
      {
        concurrency: is.integer(0),
        leaseMs: is.integer(100, DAY_MS),
        maxAttempts: is.integer(1),
        maxBacklog: is.integer(0),
        maxBacklogPerTenant: is.integer(0),
        shutdownGraceMs: is.integer(0, DAY_MS),
        replayGraceMs: is.integer(1, DAY_MS),
      },
    ),
    aroundRun: is.func,
    errors: errorClasses,
    retention: is.shape<Option<'retention'>>({ maxAgeMs: is.integer(0, 36_500 * DAY_MS) }),
    limits: is.shape(
      {},
      {
        ...Object.fromEntries(Object.keys(DEFAULT_LIMITS).map((name) => [name, is.integer(1)])),
        // An id is part of an index entry, and deep JSON overflows the stack of JSON.stringify.
        idLength: is.integer(36, 800),
        jsonDepth: is.integer(1, 1000),
        // A task's log is read as one string, which can have 512 Mi characters.
        bodyBytes: is.integer(1, 100 * MiB),
        answerBytes: is.integer(1, 128 * MiB),
        outputBytes: is.integer(1, 256 * MiB),
        signalBytes: is.integer(1, 128 * MiB),
        signals: is.integer(1, 100_000),
      },
    ),
  },
);

/** Throws an error that names the option and its fix. */
export function checkOptions(options: A2AOptions): A2AOptions {
  if ('routeDecorators' in Object(options)) {
    throw new Error(
      'A2AModule: give routeDecorators to forRootAsync itself, not from its factory.',
    );
  }
  const problem = OPTIONS(options, '') ?? conflictIn(options) ?? missingKey(options);
  if (problem) throw new Error(`A2AModule: ${problem}.`);
  if (options.trust) checkVerifyOptions(options.trust, 'trust');
  return options;
}

function missingKey({ database, encryptionKey, encryptContent }: A2AOptions): string | undefined {
  if (encryptContent && (encryptionKey ?? 'none') === 'none') {
    return `"encryptContent" needs "encryptionKey" to encrypt with: ${KEY_ADVICE}`;
  }
  if (encryptionKey !== undefined || 'embedded' in database) return undefined;
  return `a Postgres server needs "encryptionKey", for the credentials that callers give: ${KEY_ADVICE}. ${NO_KEY_ADVICE}`;
}

function conflictIn({
  admin,
  approvals,
  auth,
  grpc,
  signing,
  publicUrl,
}: A2AOptions): string | undefined {
  if (admin && auth === 'none') {
    return `"admin" cannot be combined with "auth: 'none'". Configure "auth", or remove "admin"`;
  }
  if (approvals === true && auth === 'none') {
    return `"approvals" cannot be combined with "auth: 'none'", under which everyone is the requester and nobody could vote. Configure "auth"`;
  }
  if (grpc && auth !== 'none' && 'guard' in auth) {
    return '"grpc" cannot be combined with "auth.guard", since a guard needs an HTTP request and a gRPC call has none. Use auth.jwt, auth.verify or auth.apiKey';
  }
  if (signing?.keys?.length && !publicUrl) {
    return '"signing" needs "publicUrl", since a URL taken from a request is never signed';
  }
  return undefined;
}
