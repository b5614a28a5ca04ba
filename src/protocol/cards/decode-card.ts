import type {
  AgentCapabilities,
  AgentCard,
  AgentCardSignature,
  AgentExtension,
  AgentProvider,
  AgentSkill,
} from '../card.js';
import { Fields, type ReadRules } from '../fields.js';
import { compact } from '../json.js';
import { readInterfaces } from './read-interfaces.js';
import { readSecurityRequirements, readSecuritySchemes } from './read-security.js';

// Cards are often written by hand, and a flaw in a description should not stop a call.
const CARD: ReadRules = { reason: 'INVALID_AGENT_RESPONSE', snakeCase: true, lenient: true };

const MODE_ALIASES = new Map([
  ['text', 'text/plain'],
  ['json', 'application/json'],
  ['data', 'application/json'],
]);

/**
 * Reads a card of either version, or a mix of both, into the data model. Only a name is required:
 * an unknown or ill-typed field is left out. Interface URLs stay as written, and are `''` when
 * absent. Signatures are kept but not checked; `verifyCard` does that.
 *
 * @example
 * const card = decodeCard(await response.json());
 */
export function decodeCard(raw: unknown): AgentCard {
  const card = new Fields(raw, 'card', CARD);
  return compact({
    name: card.requiredString('name'),
    description: card.string('description') ?? '',
    version: card.string('version') ?? '',
    supportedInterfaces: readInterfaces(card),
    capabilities: readCapabilities(card),
    defaultInputModes: readModes(card, 'defaultInputModes') ?? [],
    defaultOutputModes: readModes(card, 'defaultOutputModes') ?? [],
    skills: card.objects('skills', readSkill) ?? [],
    provider: card.object('provider', readProvider),
    documentationUrl: card.string('documentationUrl'),
    iconUrl: card.string('iconUrl'),
    securitySchemes: readSecuritySchemes(card),
    securityRequirements: readSecurityRequirements(card),
    signatures: card.objects('signatures', readSignature),
  });
}

function readCapabilities(card: Fields): AgentCapabilities {
  const declared = card.object('capabilities', (capabilities) => capabilities);
  return compact({
    streaming: declared?.boolean('streaming'),
    pushNotifications: declared?.boolean('pushNotifications'),
    extendedAgentCard:
      declared?.boolean('extendedAgentCard') ??
      card.boolean('supportsAuthenticatedExtendedCard') ??
      card.boolean('supportsExtendedAgentCard'),
    extensions: declared?.objects('extensions', readExtension),
  });
}

function readExtension(extension: Fields): AgentExtension {
  return compact({
    uri: extension.string('uri') ?? '',
    description: extension.string('description'),
    required: extension.boolean('required'),
    params: extension.json('params'),
  });
}

function readSkill(skill: Fields): AgentSkill {
  return compact({
    id: skill.string('id') ?? '',
    name: skill.string('name') ?? '',
    description: skill.string('description') ?? '',
    tags: skill.strings('tags') ?? [],
    examples: skill.strings('examples'),
    inputModes: readModes(skill, 'inputModes'),
    outputModes: readModes(skill, 'outputModes'),
    securityRequirements: readSecurityRequirements(skill),
  });
}

function readModes(owner: Fields, name: string): string[] | undefined {
  return owner.strings(name)?.map((mode) => MODE_ALIASES.get(mode.toLowerCase()) ?? mode);
}

function readProvider(provider: Fields): AgentProvider {
  return { organization: provider.string('organization') ?? '', url: provider.string('url') ?? '' };
}

function readSignature(signature: Fields): AgentCardSignature {
  return compact({
    protected: signature.string('protected') ?? '',
    signature: signature.string('signature') ?? '',
    header: signature.json('header'),
  });
}
