import type { AgentDefinition, SkillDefinition } from '../../agents/definitions.js';
import type { LimitScope, NewTaskInfo } from '../../agents/skill.decorator.js';
import type { Caller } from '../../api/caller.js';
import { derivedId } from '../../lib/ids.js';
import { masked } from '../../lib/masked.js';
import type { SendMessageRequest } from '../../protocol/operations.js';
import { dataOf, textOf } from '../../protocol/parts.js';
import type { LimitKeys } from '../../store/task/task-change.js';

interface Limited {
  agent: AgentDefinition;
  skill: SkillDefinition;
  caller: Caller;
  request: SendMessageRequest;
  input: unknown;
}

/** What the functions among a skill's options are given. */
export function infoOf({ caller, request, input }: Limited): NewTaskInfo {
  const { parts } = request.message;
  return { input: input ?? dataOf(parts) ?? textOf(parts, '\n'), caller };
}

/** The limits that a new task counts under. Tasks with the same key share a limit. */
export function limitKeysOf(
  task: Limited,
  { owner, tenant }: { owner: string; tenant: string | undefined },
): LimitKeys {
  const { agent, skill } = task;
  const { concurrency, rate } = skill.options;
  const share = (per: LimitScope): unknown => {
    if (per === 'caller') return owner;
    if (per === 'tenant') return tenant === undefined ? owner : [tenant];
    try {
      const key: unknown = per(infoOf(task));
      if (typeof key === 'string' || typeof key === 'number') return String(key);
      throw new TypeError(
        `"per" of the skill "${skill.id}" must give a string, and gave ${typeof key}.`,
      );
    } catch (error) {
      throw masked(error);
    }
  };
  const keyOf = (limit: string, per?: LimitScope): string =>
    `${limit}:${agent.id}/${skill.id}${per ? `:${derivedId(share(per))}` : ''}`;
  return {
    concurrencyKey: concurrency && keyOf('concurrency', concurrency.per),
    rateKey: rate && keyOf('rate', rate.per),
    inOrder: agent.options.whenBusy === 'queue' || undefined,
  };
}
