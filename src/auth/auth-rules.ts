import type { ApiKeyOptions, JwtOptions } from '../api/options.js';
import * as is from '../lib/option-rules.js';
import { isHttpUrl } from '../protocol/cards/verify-options.js';
import { isJsonObject } from '../protocol/json.js';

const filledList = (item: is.Rule): is.Rule =>
  is.all(
    is.listOf(item),
    is.rule('a list of at least one', (list) => (list as unknown[]).length > 0),
  );

const aliasesNameIssuers: is.Rule = (value, path) => {
  const { issuer, issuerAliases = {} } = value as JwtOptions;
  const issuers = [issuer].flat().map((name) => name.trim());
  const isSound = Object.values(issuerAliases).every(
    (target) => issuers.includes(target) && !Object.hasOwn(issuerAliases, target),
  );
  return isSound
    ? undefined
    : `${path}.issuerAliases must map each alias to one of ${path}.issuer that is no alias itself`;
};

const jwt = is.all(
  is.shape<JwtOptions>(
    { issuer: is.oneOrMore(is.text), audience: is.oneOrMore(is.text) },
    {
      jwksUri: is.rule(
        'an absolute http or https URL',
        (value) => typeof value === 'string' && isHttpUrl(value),
      ),
      publicKey: is.anything,
      secret: is.text,
      algorithms: filledList(is.text),
      clockToleranceSeconds: is.integer(0),
      audienceClaim: is.text,
      scopeClaims: filledList(is.text),
      issuerAliases: is.rule('an object', isJsonObject),
      toCaller: is.func,
    },
  ),
  is.exactlyOneOf('jwksUri', 'publicKey', 'secret'),
  aliasesNameIssuers,
);

const listedKey = is.shape(
  {
    key: is.rule(
      'printable ASCII (is its environment variable set?)',
      (value) => typeof value === 'string' && /^[ -~]+$/.test(value.trim()),
    ),
    id: is.text,
  },
  { scopes: is.listOf(is.text), claims: is.rule('an object', isJsonObject) },
);

const apiKey = is.all(
  is.shape<ApiKeyOptions>(
    {},
    {
      header: is.rule(
        "a header's name, such as 'X-API-Key'",
        (value) => typeof value === 'string' && /^[\w-]+$/.test(value),
      ),
      verify: is.func,
      keys: is.all(
        filledList(listedKey),
        is.rule('a list in which no key comes twice', (value) => {
          const keys = value as NonNullable<ApiKeyOptions['keys']>;
          return new Set(keys.map(({ key }) => key.trim())).size === keys.length;
        }),
      ),
    },
  ),
  is.exactlyOneOf('verify', 'keys'),
);

const apiKeyBesideJwt = is.all(
  apiKey,
  is.rule(
    'in another header than Authorization, which the tokens of "jwt" use',
    (value) => (value as ApiKeyOptions).header?.toLowerCase() !== 'authorization',
  ),
);

const guard = is.rule(
  'a guard or its class',
  (value) => typeof value === 'function' || 'canActivate' in Object(value),
);

/** Checks the `auth` option. */
export const authRule: is.Rule = (value, path) => {
  if (value === 'none') return undefined;
  const hasJwt = isJsonObject(value) && 'jwt' in value;
  return is.variant("'none', { jwt }, { verify } or { guard, toCaller }, or else { apiKey }", {
    ...(hasJwt
      ? { jwt: is.shape({ jwt }, { apiKey: apiKeyBesideJwt }) }
      : { apiKey: is.shape({ apiKey }) }),
    verify: is.shape({ verify: is.func }),
    guard: is.shape({ guard, toCaller: is.func }),
  })(value, path);
};
