import { HttpException } from '@nestjs/common';
import type { Caller } from '../api/caller.js';
import { masked } from '../lib/masked.js';
import { A2AError } from '../protocol/errors.js';
import type { SendMessageRequest } from '../protocol/operations.js';
import { invalidParams } from '../protocol/validation/read-dto.js';
import type { AgentDefinition, SkillDefinition } from './definitions.js';

/** The skill that the request names, else the router's choice, else the default one. */
export async function chooseSkill(
  agent: AgentDefinition,
  { message, metadata }: SendMessageRequest,
  caller: Caller,
): Promise<SkillDefinition> {
  const named = message.metadata?.skillId ?? metadata?.skillId;
  if (named != null) {
    const skill = typeof named === 'string' ? agent.skills.get(named) : undefined;
    if (!skill) throw invalidParams('metadata.skillId', `must be one of ${publicIds(agent)}`);
    return skill;
  }
  const request = { caller, user: caller, message, input: undefined, headers: {} };
  const routed =
    agent.router &&
    (await agent.router(request).catch((error: unknown) => {
      throw error instanceof HttpException && error.getStatus() < 500 ? error : masked(error);
    }));
  const skill = routed == null ? agent.defaultSkill : agent.skills.get(routed as string);
  if (skill) return skill;
  if (routed != null) {
    throw new Error(
      `The @SkillRouter() of ${agent.className} chose a skill that it does not have.`,
    );
  }
  const cause = agent.router ? 'No skill fits this message' : 'This agent has several skills';
  throw new A2AError(
    'INVALID_PARAMS',
    `${cause}. Set metadata.skillId to one of ${publicIds(agent)}.`,
  );
}

function publicIds({ skills }: AgentDefinition): string {
  const shown = [...skills.values()].filter(({ options }) => !options.extendedCardOnly);
  return shown.map(({ id }) => id).join(', ');
}
