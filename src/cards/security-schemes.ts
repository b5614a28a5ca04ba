import type { A2AOptions, ApiKeyOptions } from '../api/options.js';
import * as is from '../lib/option-rules.js';
import type { AgentCard, SecurityScheme } from '../protocol/card.js';
import { decodeCard } from '../protocol/cards/decode-card.js';
import { isHttpUrl } from '../protocol/cards/verify-options.js';
import { compact, isJsonObject } from '../protocol/json.js';
import { mapValues } from '../protocol/map-values.js';
import type { JsonObject } from '../protocol/model.js';
import { v03 } from '../protocol/v03/codec.js';

export type SecuritySchemes = Record<string, SecurityScheme>;

/** The URLs that each OAuth2 flow must have. */
const FLOW_URLS: Record<string, string[]> = {
  authorizationCode: ['authorizationUrl', 'tokenUrl'],
  clientCredentials: ['tokenUrl'],
  deviceCode: ['deviceAuthorizationUrl', 'tokenUrl'],
  implicit: ['authorizationUrl'],
  password: ['tokenUrl'],
};

/** The ways to authenticate that cards declare: the app's own list, or else what `auth` takes. */
export function securitySchemesOf({ auth, securitySchemes }: A2AOptions): SecuritySchemes {
  if (securitySchemes) return readSchemes(securitySchemes);
  if (auth === 'none') return {};
  const schemes: SecuritySchemes = {};
  if ('jwt' in auth || !('apiKey' in auth)) {
    const bearerFormat = 'jwt' in auth ? 'JWT' : undefined;
    schemes.bearer = { httpAuthSecurityScheme: compact({ scheme: 'bearer', bearerFormat }) };
  }
  if ('apiKey' in auth && auth.apiKey) {
    const name = apiKeyHeader(auth.apiKey);
    schemes.apiKey = { apiKeySecurityScheme: { location: 'header', name } };
  }
  return schemes;
}

/**
 * The 0.3 card, with each scheme in 1.0's spelling too. The Go and Java SDKs name no version, get
 * this card and read it as 1.0. Requirements stay as 0.3 spells them, since Go misreads 1.0's.
 */
export function toV03Card(card: AgentCard): object {
  const encoded = v03.encodeCard(card);
  if (!encoded.securitySchemes) return encoded;
  const securitySchemes = mapValues(encoded.securitySchemes, (flat, name) => ({
    ...flat,
    ...card.securitySchemes?.[name],
  }));
  return { ...encoded, securitySchemes };
}

/** Checks the `securitySchemes` option. */
export const securitySchemesRule: is.Rule = is.all(
  is.rule(
    'an object with at least one scheme',
    (value) => isJsonObject(value) && Object.keys(value).length > 0,
  ),
  (value, path) =>
    Object.entries(value as JsonObject)
      .map(([name, given]) => {
        const need = missingFromScheme(given);
        return need && `${path}.${name} needs ${need}`;
      })
      .find(Boolean),
);

function readSchemes(securitySchemes: object): SecuritySchemes {
  return decodeCard({ name: 'card', securitySchemes }).securitySchemes ?? {};
}

/** What a scheme lacks, if anything. */
function missingFromScheme(given: unknown): string | undefined {
  const { scheme } = readSchemes({ scheme: given });
  if (!scheme) return "a type: 'apiKey', 'http', 'oauth2', 'openIdConnect' or 'mutualTLS'";
  const {
    apiKeySecurityScheme: apiKey,
    httpAuthSecurityScheme: http,
    oauth2SecurityScheme: oauth2,
    openIdConnectSecurityScheme: openId,
  } = scheme;
  if (apiKey && !(apiKey.name && ['header', 'query', 'cookie'].includes(apiKey.location))) {
    return "a name, and 'header', 'query' or 'cookie' as its place";
  }
  if (http && !http.scheme) return "a scheme, such as 'bearer'";
  if (openId && !isHttpUrl(openId.openIdConnectUrl)) return 'an absolute openIdConnectUrl';
  return oauth2 && missingFromFlows(oauth2.flows);
}

function missingFromFlows(flows: JsonObject): string | undefined {
  const [name, second] = Object.keys(flows);
  if (!name || second) {
    return `exactly one flow (${Object.keys(FLOW_URLS).join(', ')}). Give each flow its own scheme`;
  }
  const flow = flows[name] as Record<string, string | undefined>;
  const missing = FLOW_URLS[name]?.find((field) => !isHttpUrl(flow[field] ?? ''));
  return missing && `an absolute flows.${name}.${missing}`;
}

/** The header in which the card tells callers to send their key. */
export function apiKeyHeader({ header = 'X-API-Key' }: ApiKeyOptions): string {
  return header;
}
