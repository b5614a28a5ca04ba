import { isScopeList } from '../api/caller.js';
import { Issuers } from '../lib/issuers.js';
import * as is from '../lib/option-rules.js';
import type { A2AOptions } from '../api/options.js';
import { isJsonObject } from '../protocol/json.js';
import type { A2AAgentOptions } from './agent.decorator.js';
import { APPROVAL_RULES, NO_WAY_TO_VOTE, unknownIssuer } from './approval-rules.js';
import type { AgentDefinition, SkillDefinition } from './definitions.js';
import type { ApprovalOptions, SkillOptions } from './skill.decorator.js';

/** The longest that `setTimeout` can wait. */
const MAX_TIMEOUT_MS = 2 ** 31 - 1;

const id = is.rule(
  'up to 100 letters, digits, "_", "-" or "."',
  (value) => typeof value === 'string' && /^\w[\w.-]{0,99}$/.test(value),
);
const scopes = is.rule('an array of words with no spaces or quotes', isScopeList);
const texts = is.listOf(is.text);
/** A string that may be empty, in which case it is left off the card. */
const anyText = is.rule('a string', (value) => typeof value === 'string');
const positive = (max: number): is.Rule =>
  is.rule(`a number above 0, up to ${max}`, (n) => typeof n === 'number' && n > 0 && n <= max);
const flagOr =
  (shape: is.Rule): is.Rule =>
  (value, path) =>
    (isJsonObject(value) ? shape : is.flag)(value, path);

const extension = is.shape(
  { uri: is.text },
  { description: anyText, required: is.flag, params: is.rule('an object', isJsonObject) },
);

const AGENT = is.shape<A2AAgentOptions>(
  { id, name: is.text, description: is.text },
  {
    version: is.text,
    provider: is.shape({ organization: is.text, url: is.text }),
    documentationUrl: anyText,
    iconUrl: anyText,
    defaultInputModes: texts,
    defaultOutputModes: texts,
    inputModes: texts,
    outputModes: texts,
    capabilities: is.shape({}, { streaming: is.flag, pushNotifications: is.flag }),
    extensions: is.listOf(extension),
    scopes,
    whenBusy: is.oneOf('parallel', 'reject', 'queue', 'steer'),
    answerByContext: is.flag,
    signedCallers: flagOr(is.shape({ claim: is.text })),
    default: is.flag,
  },
);

const approval = is.shape<ApprovalOptions>(
  {},
  {
    prompt: is.text,
    approverScopes: scopes,
    expiresInMs: positive(Number.MAX_SAFE_INTEGER),
    compare: is.oneOf('payload'),
    ...APPROVAL_RULES,
  },
);

const limit = is.integer(1, 1_000_000);
const per = is.rule(
  "'tenant', 'caller' or a function",
  (value) => value === 'tenant' || value === 'caller' || typeof value === 'function',
);

const SKILL = is.shape<SkillOptions & { id: string }>(
  { id, description: is.text },
  {
    name: anyText,
    tags: texts,
    examples: texts,
    inputModes: texts,
    outputModes: texts,
    default: is.flag,
    scopes,
    extendedCardOnly: is.flag,
    requireApproval: flagOr(approval),
    timeoutMs: positive(MAX_TIMEOUT_MS),
    concurrency: is.shape({ limit }, { per }),
    rate: is.shape({ limit, perMs: positive(366 * 24 * 3600_000) }, { per }),
    onCrash: is.oneOf('retry', 'fail'),
    onError: is.oneOf('fail', 'block'),
    messages: is.flag,
    labels: is.rule('a function', (value) => typeof value === 'function'),
    reply: is.oneOf('task', 'message'),
  },
);

/** Throws, naming the fix, if the agents cannot be served as they are declared. */
export function checkAgents(agents: AgentDefinition[], module: A2AOptions): void {
  for (const agent of agents) {
    refuse(
      `@A2AAgent on ${agent.className}`,
      AGENT(agent.options, '') ?? agentConflict(agent, module),
    );
    const twin = agents.find((other) => other !== agent && other.id === agent.id);
    if (twin) {
      throw new Error(
        `${agent.className} and ${twin.className} have the duplicate agent id "${agent.id}". Give one another "id".`,
      );
    }
    for (const skill of agent.skills.values()) {
      refuse(
        `@Skill "${skill.id}" of ${agent.className}`,
        SKILL({ ...skill.options, id: skill.id }, '') ?? skillConflict(skill, module),
      );
    }
  }
  const defaults = agents.filter(({ options }) => options.default).map((agent) => agent.className);
  if (defaults.length > 1) {
    throw new Error(`${defaults.join(' and ')} each say "default: true". Keep it on one agent.`);
  }
}

function refuse(subject: string, problem: string | undefined): void {
  if (problem) throw new Error(`${subject}: ${problem}.`);
}

function agentConflict(agent: AgentDefinition, module: A2AOptions): string | undefined {
  const { options, skills } = agent;
  if (skills.size === 0) return 'it has no skill; add @Skill({ description }) to a method';
  if ([...skills.values()].filter((skill) => skill.options.default).length > 1) {
    return 'several skills say "default: true"; keep it on one';
  }
  if (options.whenBusy === 'steer' && ![...skills.values()].some((one) => one.options.messages)) {
    return `"whenBusy: 'steer'" needs a skill that takes messages; add "messages: true" to one`;
  }
  if (options.signedCallers && (!module.trust || module.auth === 'none')) {
    return `"signedCallers" needs the module's "trust", and an "auth" other than 'none'`;
  }
  return scopesConflict(options.scopes, module);
}

function skillConflict({ options }: SkillDefinition, module: A2AOptions): string | undefined {
  if (options.reply === 'message' && options.requireApproval) {
    return `"requireApproval" needs a task to pause; remove "reply: 'message'"`;
  }
  if (options.reply === 'message' && (options.concurrency ?? options.rate)) {
    return `"concurrency" and "rate" need a task to hold back; remove "reply: 'message'"`;
  }
  if (options.reply === 'message' && options.messages) {
    return `"messages" needs a task to send them to; remove "reply: 'message'"`;
  }
  if (options.reply === 'message' && options.labels) {
    return `"labels" needs a task to store them with; remove "reply: 'message'"`;
  }
  if (options.extendedCardOnly && module.auth === 'none') {
    return `"extendedCardOnly" needs an "auth" other than 'none'`;
  }
  return (
    approvalConflict(options.requireApproval, module) ?? scopesConflict(options.scopes, module)
  );
}

function approvalConflict(
  given: SkillDefinition['options']['requireApproval'],
  { approvals, auth }: A2AOptions,
): string | undefined {
  if (typeof given !== 'object') return undefined;
  if (!given.approvers) {
    const stray = Object.entries(given).find(
      ([name, value]) => name in APPROVAL_RULES && value !== undefined,
    );
    return stray && `requireApproval.${stray[0]} needs "approvers"`;
  }
  if (given.approverScopes) {
    return 'requireApproval takes "approvers" (other people) or "approverScopes" (the requester), not both';
  }
  if (!approvals) return `requireApproval has "approvers", but ${NO_WAY_TO_VOTE}`;
  const problem = unknownIssuer(given, new Issuers(auth));
  return problem && `requireApproval.${problem}`;
}

function scopesConflict(needed: string[] | undefined, { auth }: A2AOptions): string | undefined {
  if (!needed?.length || auth !== 'none') return undefined;
  return `nobody has "scopes" under "auth: 'none'"; configure "auth", or remove them`;
}
