import type { SecurityRequirement, SecurityScheme } from '../card.js';
import type { Fields } from '../fields.js';
import { compact } from '../json.js';
import { mapValues } from '../map-values.js';
import type { JsonObject } from '../model.js';

/** The 1.0 wrapper of each 0.3 `type`, in lower case. */
const WRAPPERS = new Map<string | undefined, keyof SecurityScheme>([
  ['apikey', 'apiKeySecurityScheme'],
  ['http', 'httpAuthSecurityScheme'],
  ['oauth2', 'oauth2SecurityScheme'],
  ['openidconnect', 'openIdConnectSecurityScheme'],
  ['mutualtls', 'mtlsSecurityScheme'],
]);

const FLOWS = ['authorizationCode', 'clientCredentials', 'implicit', 'password', 'deviceCode'];

/** A card's schemes, each flat as in 0.3 or wrapped as in 1.0. Unknown kinds are left out. */
export function readSecuritySchemes(card: Fields): Record<string, SecurityScheme> | undefined {
  return card.object('securitySchemes', (schemes) =>
    mapValues(schemes.raw, (_, name) => schemes.object(name, readScheme)),
  );
}

/** The requirements of a card or a skill, under either version's name and in either shape. */
export function readSecurityRequirements(owner: Fields): SecurityRequirement[] | undefined {
  const current = owner.objects('securityRequirements', readRequirement);
  return current?.length ? current : (owner.objects('security', readRequirement) ?? current);
}

function readRequirement(requirement: Fields): SecurityRequirement {
  return { schemes: requirement.object('schemes', readScopes) ?? readScopes(requirement) };
}

function readScopes(schemes: Fields): SecurityRequirement['schemes'] {
  return mapValues(schemes.raw, (_, name) => ({
    list: schemes.strings(name) ?? schemes.object(name, (scopes) => scopes.strings('list')) ?? [],
  }));
}

function readScheme(scheme: Fields): SecurityScheme | undefined {
  for (const wrapper of WRAPPERS.values()) {
    if (scheme.has(wrapper)) return scheme.object(wrapper, (body) => wrap(wrapper, body));
  }
  const wrapper = WRAPPERS.get(scheme.string('type')?.toLowerCase());
  return wrapper && wrap(wrapper, scheme);
}

function wrap(wrapper: keyof SecurityScheme, body: Fields): SecurityScheme {
  const description = body.string('description');
  return { [wrapper]: compact({ ...readSchemeBody(wrapper, body), description }) };
}

function readSchemeBody(wrapper: keyof SecurityScheme, body: Fields): JsonObject {
  switch (wrapper) {
    case 'apiKeySecurityScheme':
      return {
        location: body.string('location') ?? body.string('in') ?? '',
        name: body.string('name') ?? '',
      };
    case 'httpAuthSecurityScheme':
      return { scheme: body.string('scheme') ?? '', bearerFormat: body.string('bearerFormat') };
    case 'oauth2SecurityScheme':
      return {
        flows: body.object('flows', readFlows) ?? {},
        oauth2MetadataUrl: body.string('oauth2MetadataUrl'),
      };
    case 'openIdConnectSecurityScheme':
      return { openIdConnectUrl: body.string('openIdConnectUrl') ?? '' };
    case 'mtlsSecurityScheme':
      return {};
  }
}

function readFlows(flows: Fields): JsonObject {
  return compact(Object.fromEntries(FLOWS.map((name) => [name, flows.object(name, readFlow)])));
}

function readFlow(flow: Fields): JsonObject {
  return compact({
    authorizationUrl: flow.string('authorizationUrl'),
    deviceAuthorizationUrl: flow.string('deviceAuthorizationUrl'),
    tokenUrl: flow.string('tokenUrl'),
    refreshUrl: flow.string('refreshUrl'),
    scopes: flow.json('scopes') ?? {},
    pkceRequired: flow.boolean('pkceRequired'),
  });
}
