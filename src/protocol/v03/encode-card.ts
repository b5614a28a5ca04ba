import type { AgentCard, AgentSkill, SecurityRequirement, SecurityScheme } from '../card.js';
import { A2AError } from '../errors.js';
import { compact } from '../json.js';
import { mapValues } from '../map-values.js';
import type { V03AgentCard, V03AgentSkill, V03SecurityScheme } from './types.js';

/** Leaves out the card's signatures, which do not cover this form of it. */
export function encodeCard(card: AgentCard): V03AgentCard {
  const interfaces = card.supportedInterfaces
    .filter(({ protocolVersion }) => protocolVersion === '0.3')
    .map(({ url, protocolBinding }) => ({ url, transport: protocolBinding }));
  const main = interfaces.find(({ transport }) => transport === 'JSONRPC') ?? interfaces[0];
  if (!main) {
    throw new A2AError('VERSION_NOT_SUPPORTED', 'The card lists no interface for A2A 0.3.');
  }
  const { extendedAgentCard, ...capabilities } = card.capabilities;
  return compact({
    protocolVersion: '0.3.0',
    name: card.name,
    description: card.description,
    version: card.version,
    url: main.url,
    preferredTransport: main.transport,
    additionalInterfaces: interfaces.length > 1 ? interfaces : undefined,
    supportedInterfaces: card.supportedInterfaces,
    capabilities: compact(capabilities),
    defaultInputModes: card.defaultInputModes,
    defaultOutputModes: card.defaultOutputModes,
    skills: card.skills.map(encodeSkill),
    provider: card.provider,
    documentationUrl: card.documentationUrl,
    iconUrl: card.iconUrl,
    securitySchemes: card.securitySchemes && mapValues(card.securitySchemes, encodeScheme),
    security: card.securityRequirements?.map(encodeRequirement),
    supportsAuthenticatedExtendedCard: extendedAgentCard,
  });
}

function encodeSkill({ securityRequirements, ...skill }: AgentSkill): V03AgentSkill {
  return compact({ ...skill, security: securityRequirements?.map(encodeRequirement) });
}

function encodeRequirement({ schemes }: SecurityRequirement): Record<string, string[]> {
  return mapValues(schemes, ({ list }) => list ?? []);
}

function encodeScheme(scheme: SecurityScheme): V03SecurityScheme | undefined {
  const {
    apiKeySecurityScheme: apiKey,
    httpAuthSecurityScheme: http,
    oauth2SecurityScheme: oauth2,
    openIdConnectSecurityScheme: openId,
    mtlsSecurityScheme: mtls,
  } = scheme;
  if (apiKey) {
    const { location, ...rest } = apiKey;
    return compact<V03SecurityScheme>({ type: 'apiKey', in: location, ...rest });
  }
  if (http) return compact<V03SecurityScheme>({ type: 'http', ...http });
  if (oauth2) return compact<V03SecurityScheme>({ type: 'oauth2', ...oauth2 });
  if (openId) return compact<V03SecurityScheme>({ type: 'openIdConnect', ...openId });
  return mtls && compact<V03SecurityScheme>({ type: 'mutualTLS', ...mtls });
}
