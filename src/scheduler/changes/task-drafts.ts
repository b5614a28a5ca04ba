import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { AgentRegistry } from '../../agents/agent-registry.js';
import { chooseSkill } from '../../agents/choose-skill.js';
import type { AgentDefinition, SkillDefinition } from '../../agents/definitions.js';
import { checkInputModes, checkValidationPipes, readInput } from '../../agents/skill-input.js';
import { requireScopes, type Caller } from '../../api/caller.js';
import type { ChildRequest } from '../../engine/run-store.js';
import { A2AConfig } from '../../lib/config.js';
import { encryptedTaskId, isEncryptedTaskId, timeOrderedId } from '../../lib/ids.js';
import { readLabels, type Label } from '../../lib/labels.js';
import { masked } from '../../lib/masked.js';
import { currentTrace } from '../../lib/telemetry.js';
import { A2AError } from '../../protocol/errors.js';
import type { SendMessageRequest } from '../../protocol/operations.js';
import { REQUEST_READERS } from '../../protocol/validation/request-readers.js';
import type { TaskDraft } from '../../store/task/task-change.js';
import { CHILD_SUFFIX } from '../../store/task/task-row.js';
import { infoOf, limitKeysOf } from './limit-keys.js';

/** A request that has passed its skill's checks. */
export interface Accepted {
  agent: AgentDefinition;
  skill: SkillDefinition;
  caller: Caller;
  request: SendMessageRequest;
  input: unknown;
}

/**
 * Drafts a task from a message, by the same rules for a caller's and for a parent's. It stores
 * nothing.
 */
@Injectable()
export class TaskDrafts {
  constructor(
    private readonly registry: AgentRegistry,
    private readonly config: A2AConfig,
  ) {}

  /** Chooses the skill, and checks the caller's scopes and the input against it. */
  async accept(
    agent: AgentDefinition,
    caller: Caller,
    request: SendMessageRequest,
  ): Promise<Accepted> {
    const skill = await chooseSkill(agent, request, caller);
    requireScopes(caller, skill.options.scopes ?? []);
    checkInputModes(agent.options, skill, request.message);
    const input = await readInput(skill, request.message);
    if (skill.validationPipes) await checkValidationPipes(skill, request.message);
    return { agent, skill, caller, request, input };
  }

  /**
   * `sourceId` is the task that this one comes from, such as its parent. If that is encrypted then
   * so is this one, even on a replica without `encryptContent`.
   */
  draft(
    accepted: Accepted,
    extensions: string[] | undefined,
    dedupKey: string | null,
    sourceId = '',
  ): TaskDraft {
    const { agent, skill, caller, request } = accepted;
    const owner = this.config.ownerOf(agent.id, caller);
    const tenant = this.config.tenantOf(caller);
    const isEncrypted = this.config.options.encryptContent || isEncryptedTaskId(sourceId);
    const id = isEncrypted ? encryptedTaskId() : timeOrderedId();
    const contextId = request.message.contextId ?? timeOrderedId();
    const { metadata, configuration } = request;
    return {
      row: { id, contextId, skill: skill.id, parentId: null, ...owner },
      tenant,
      limits: limitKeysOf(accepted, { owner: owner.owner, tenant }),
      opening: {
        // No spread: in Node 20, fields added after one give each copy a hidden class of its own.
        message: Object.assign({}, request.message, { taskId: id, contextId }),
        caller,
        scopes: skill.options.scopes,
        takesMessages: skill.options.messages || undefined,
        extensions,
        metadata,
        acceptedOutputModes: configuration?.acceptedOutputModes,
        labels: labelsOf(accepted),
        trace: currentTrace(),
      },
      dedupKey,
    };
  }

  /**
   * Drafts a child. It runs as its parent's caller, but is stored under a separate owner key, so
   * that the caller cannot read it.
   */
  async child(
    caller: Caller,
    { agent: named, parts, options, parent }: ChildRequest,
  ): Promise<TaskDraft> {
    const agent = this.registry.named(named);
    requireScopes(caller, agent.options.scopes ?? []);
    if (agent.options.signedCallers && !caller.card) {
      throw new A2AError('PERMISSION_DENIED', `The agent "${agent.id}" takes only signed callers.`);
    }
    const { contextId, skill: skillId } = options;
    const metadata = skillId ? { ...options.metadata, skillId } : options.metadata;
    const message = { messageId: randomUUID(), role: 'ROLE_USER', parts, contextId, metadata };
    const request = REQUEST_READERS['1.0'].send({ message }, this.config.limits);
    const draft = this.draft(await this.accept(agent, caller, request), undefined, null, parent.id);
    draft.row.owner += CHILD_SUFFIX;
    draft.row.parentId = parent.id;
    draft.opening.parent = parent;
    draft.limits.inOrder = undefined;
    return draft;
  }
}

function labelsOf(accepted: Accepted): Label[] | undefined {
  const { labels } = accepted.skill.options;
  try {
    return labels && readLabels(labels(infoOf(accepted)));
  } catch (error) {
    throw masked(error);
  }
}
