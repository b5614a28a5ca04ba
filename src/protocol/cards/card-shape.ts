/** A type of the 1.0 card's Protocol Buffers definition, as far as canonical forms depend on it. */
export type Shape = 'string' | 'boolean' | 'json' | { list: Shape } | { map: Shape } | MessageShape;

interface MessageShape {
  fields: Record<string, Shape>;
  /** The fields marked `REQUIRED` or `optional`, which count even when they hold a default. */
  kept?: string[];
  /** Only the first field that is set counts. */
  oneOf?: boolean;
}

const STRINGS: Shape = { list: 'string' };
const REQUIREMENTS: Shape = {
  list: { fields: { schemes: { map: { fields: { list: STRINGS } } } } },
};

function message(kept: Record<string, Shape>, others: Record<string, Shape> = {}): MessageShape {
  return { fields: { ...kept, ...others }, kept: Object.keys(kept) };
}

const SCOPES: Shape = { map: 'string' };
const FLOWS: Shape = {
  oneOf: true,
  fields: {
    authorizationCode: message(
      { authorizationUrl: 'string', tokenUrl: 'string', scopes: SCOPES },
      { refreshUrl: 'string', pkceRequired: 'boolean' },
    ),
    clientCredentials: message({ tokenUrl: 'string', scopes: SCOPES }, { refreshUrl: 'string' }),
    implicit: message({}, { authorizationUrl: 'string', refreshUrl: 'string', scopes: SCOPES }),
    password: message({}, { tokenUrl: 'string', refreshUrl: 'string', scopes: SCOPES }),
    deviceCode: message(
      { deviceAuthorizationUrl: 'string', tokenUrl: 'string', scopes: SCOPES },
      { refreshUrl: 'string' },
    ),
  },
};

const SCHEME: Shape = {
  oneOf: true,
  fields: {
    apiKeySecurityScheme: message(
      { location: 'string', name: 'string' },
      { description: 'string' },
    ),
    httpAuthSecurityScheme: message(
      { scheme: 'string' },
      { description: 'string', bearerFormat: 'string' },
    ),
    oauth2SecurityScheme: message(
      { flows: FLOWS },
      { description: 'string', oauth2MetadataUrl: 'string' },
    ),
    openIdConnectSecurityScheme: message({ openIdConnectUrl: 'string' }, { description: 'string' }),
    mtlsSecurityScheme: message({}, { description: 'string' }),
  },
};

const INTERFACE = message(
  { url: 'string', protocolBinding: 'string', protocolVersion: 'string' },
  { tenant: 'string' },
);

const EXTENSION = message(
  {},
  { uri: 'string', description: 'string', required: 'boolean', params: 'json' },
);

const SKILL = message(
  { id: 'string', name: 'string', description: 'string', tags: STRINGS },
  {
    examples: STRINGS,
    inputModes: STRINGS,
    outputModes: STRINGS,
    securityRequirements: REQUIREMENTS,
  },
);

/** `AgentCard`, less its signatures. */
export const CARD_SHAPE = message(
  {
    name: 'string',
    description: 'string',
    version: 'string',
    supportedInterfaces: { list: INTERFACE },
    capabilities: message(
      { streaming: 'boolean', pushNotifications: 'boolean', extendedAgentCard: 'boolean' },
      { extensions: { list: EXTENSION } },
    ),
    defaultInputModes: STRINGS,
    defaultOutputModes: STRINGS,
    skills: { list: SKILL },
    documentationUrl: 'string',
    iconUrl: 'string',
  },
  {
    provider: message({ url: 'string', organization: 'string' }),
    securitySchemes: { map: SCHEME },
    securityRequirements: REQUIREMENTS,
  },
);
