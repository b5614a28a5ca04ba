import type { AgentDefinition, SkillDefinition } from '../agents/definitions.js';
import { jsonSchemaOf } from '../agents/schema.js';
import type {
  AgentCard,
  AgentExtension,
  AgentSkill,
  SecurityRequirement,
} from '../protocol/card.js';
import { A2A_EXTENSIONS } from '../protocol/extensions.js';
import { compact } from '../protocol/json.js';
import type { SecuritySchemes } from './security-schemes.js';

const DEFAULT_MODES = ['text/plain', 'application/json'];

const APPROVAL_EXTENSION: AgentExtension = {
  uri: A2A_EXTENSIONS.approval,
  description:
    'auth-required with { approvalId } waits for other people. Send nothing, and follow the task.',
};

interface CardSettings {
  /** Where the agent takes JSON-RPC, and the root of its HTTP+JSON routes. */
  rpcUrl: string;
  restUrl: string;
  /** One address serves every agent, and the interface's `tenant` chooses this one. */
  grpcUrl?: string;
  /** A caller may use any one of them. */
  securitySchemes: SecuritySchemes;
  /** Whether the app's tasks may wait for votes. */
  approvals?: boolean;
}

/**
 * Builds the card that shows these skills. It leaves out fields with default values, since
 * verifiers disagree on whether those are signed.
 */
export function buildCard(
  agent: AgentDefinition,
  skills: SkillDefinition[],
  { rpcUrl, restUrl, grpcUrl, securitySchemes, approvals }: CardSettings,
): AgentCard {
  const { options } = agent;
  const { streaming = true, pushNotifications = true } = options.capabilities ?? {};
  const schemeNames = Object.keys(securitySchemes);
  return compact({
    name: options.name,
    description: options.description,
    version: options.version ?? '1.0.0',
    supportedInterfaces: [
      { url: rpcUrl, protocolBinding: 'JSONRPC', protocolVersion: '1.0' },
      { url: restUrl, protocolBinding: 'HTTP+JSON', protocolVersion: '1.0' },
      ...(grpcUrl
        ? [{ url: grpcUrl, protocolBinding: 'GRPC', protocolVersion: '1.0', tenant: agent.id }]
        : []),
      { url: rpcUrl, protocolBinding: 'JSONRPC', protocolVersion: '0.3' },
    ],
    capabilities: compact({
      streaming,
      pushNotifications,
      extendedAgentCard: hasExtendedCard(agent) || undefined,
      extensions: [
        ...(options.extensions ?? []).map(withoutDefaults),
        ...ownExtensions(skills, streaming),
        ...(approvals ? [APPROVAL_EXTENSION] : []),
      ],
    }),
    defaultInputModes: filled(options.defaultInputModes ?? options.inputModes) ?? DEFAULT_MODES,
    defaultOutputModes: filled(options.defaultOutputModes ?? options.outputModes) ?? DEFAULT_MODES,
    skills: skills.map((skill) => describeSkill(agent, skill, schemeNames)),
    provider: options.provider,
    documentationUrl: options.documentationUrl || undefined,
    iconUrl: options.iconUrl || undefined,
    securitySchemes: schemeNames.length > 0 ? securitySchemes : undefined,
    securityRequirements: anyOf(schemeNames, options.scopes ?? []),
  });
}

export function hasExtendedCard({ skills }: AgentDefinition): boolean {
  return [...skills.values()].some(({ options }) => options.extendedCardOnly);
}

function describeSkill(
  agent: AgentDefinition,
  { id, options }: SkillDefinition,
  schemeNames: string[],
): AgentSkill {
  const scopes = filled(options.scopes);
  return compact({
    id,
    name: options.name || id,
    description: options.description,
    tags: filled(options.tags) ?? [id],
    examples: filled(options.examples),
    inputModes: filled(options.inputModes),
    outputModes: filled(options.outputModes),
    securityRequirements:
      scopes && anyOf(schemeNames, [...(agent.options.scopes ?? []), ...scopes]),
  });
}

function ownExtensions(skills: SkillDefinition[], streaming: boolean): AgentExtension[] {
  const extensions: AgentExtension[] = [];
  const schemas = skills.flatMap(({ id, input }) =>
    typeof input === 'string' ? [] : [[id, jsonSchemaOf(input)] as const],
  );
  if (schemas.length > 0) {
    extensions.push({
      uri: A2A_EXTENSIONS.inputSchemas,
      description: "The JSON Schema of each skill's input. Name a skill in metadata.skillId.",
      params: { skills: Object.fromEntries(schemas) },
    });
  }
  const takers = skills.flatMap(({ id, options }) => (options.messages ? id : []));
  if (takers.length > 0) {
    extensions.push({
      uri: A2A_EXTENSIONS.messages,
      description:
        "These skills' tasks take messages while they work. A task's metadata.messages says what became of each.",
      params: { skills: takers },
    });
  }
  if (streaming) {
    extensions.push({
      uri: A2A_EXTENSIONS.replay,
      description: 'A subscription with Last-Event-ID gives exactly the events that were missed.',
    });
  }
  extensions.push({
    uri: A2A_EXTENSIONS.credentials,
    description: 'The answer to auth-required may carry the credentials.',
  });
  extensions.push({
    uri: A2A_EXTENSIONS.transcript,
    description: "A task's messages and output in the order in which a chat shows them.",
  });
  return extensions;
}

function withoutDefaults({ uri, description, required, params }: AgentExtension): AgentExtension {
  return compact({
    uri,
    description: description || undefined,
    required: required || undefined,
    params,
  });
}

function anyOf(schemeNames: string[], scopes: string[]): SecurityRequirement[] | undefined {
  const list = filled([...new Set(scopes)]);
  return filled(schemeNames.map((name) => ({ schemes: { [name]: compact({ list }) } })));
}

function filled<Item>(list: Item[] | undefined): Item[] | undefined {
  return list?.length ? list : undefined;
}
