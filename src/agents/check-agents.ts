import { isScopeList } from '../common/caller.js';
import type { A2AOptions } from '../common/options.js';
import type { AgentDefinition, SkillDefinition } from './definitions.js';

const ID = /^\w[\w.-]{0,99}$/;
const ID_RULE = 'up to 100 letters, digits, "_", "-" or "."';
const SCOPES_RULE = 'an array of words with no spaces or quotes';
/** The longest that `setTimeout` can wait. */
const MAX_TIMEOUT_MS = 2 ** 31 - 1;

/** Throws, naming the fix, if the agents cannot be served as they are declared. */
export function checkAgents(agents: AgentDefinition[], module: A2AOptions): void {
  for (const agent of agents) {
    const twin = agents.find((other) => other !== agent && other.id === agent.id);
    if (twin) {
      throw new Error(
        `${agent.className} and ${twin.className} have the duplicate agent id "${agent.id}". Give one another "id".`,
      );
    }
    refuse(`@A2AAgent on ${agent.className}`, agentProblem(agent, module));
    for (const skill of agent.skills.values()) {
      refuse(`@Skill "${skill.id}" of ${agent.className}`, skillProblem(skill, module));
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

function agentProblem(agent: AgentDefinition, module: A2AOptions): string | undefined {
  const { options, skills } = agent;
  if (!isText(options.id) || !ID.test(options.id)) return `"id" must be ${ID_RULE}`;
  if (!isText(options.name) || !isText(options.description)) {
    return 'give it a "name" and a "description"';
  }
  if (skills.size === 0) return 'it has no skill; add @Skill({ description }) to a method';
  if ([...skills.values()].filter((skill) => skill.options.default).length > 1) {
    return 'several skills say "default: true"; keep it on one';
  }
  if (!agent.defaultSkill && !agent.router) {
    return 'it has several skills and no way to choose; add "default: true" to one, or a @SkillRouter() method';
  }
  if (options.signedCallers && (!module.trust || module.auth === 'none')) {
    return `"signedCallers" needs the module's "trust", and an "auth" other than 'none'`;
  }
  return scopesProblem(options.scopes, module);
}

function skillProblem({ id, options }: SkillDefinition, module: A2AOptions): string | undefined {
  const { timeoutMs = 1, onCrash = 'retry', reply = 'task', requireApproval } = options;
  if (!ID.test(id)) return `"id" must be ${ID_RULE}`;
  if (!isText(options.description)) return 'give it a "description"';
  if (!(timeoutMs > 0 && timeoutMs <= MAX_TIMEOUT_MS)) {
    return `"timeoutMs" must be from 1 to ${MAX_TIMEOUT_MS}`;
  }
  if (onCrash !== 'retry' && onCrash !== 'fail') return `"onCrash" must be 'retry' or 'fail'`;
  if (reply !== 'task' && reply !== 'message') return `"reply" must be 'task' or 'message'`;
  if (reply === 'message' && requireApproval) {
    return `"requireApproval" needs a task to pause; remove "reply: 'message'"`;
  }
  if (typeof requireApproval === 'object' && !isScopeList(requireApproval.approverScopes ?? [])) {
    return `"approverScopes" must be ${SCOPES_RULE}`;
  }
  if (options.extendedCardOnly && module.auth === 'none') {
    return `"extendedCardOnly" needs an "auth" other than 'none'`;
  }
  return scopesProblem(options.scopes, module);
}

function scopesProblem(scopes: unknown, module: A2AOptions): string | undefined {
  if (scopes === undefined) return undefined;
  if (!isScopeList(scopes)) return `"scopes" must be ${SCOPES_RULE}`;
  if (scopes.length > 0 && module.auth === 'none') {
    return `nobody has "scopes" under "auth: 'none'"; configure "auth", or remove them`;
  }
  return undefined;
}

function isText(value: unknown): boolean {
  return typeof value === 'string' && value.trim() !== '';
}
