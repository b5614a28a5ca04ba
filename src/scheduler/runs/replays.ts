import { Injectable } from '@nestjs/common';
import { AgentRegistry } from '../../agents/agent-registry.js';
import type { SkillDefinition } from '../../agents/definitions.js';
import { readInput } from '../../agents/skill-input.js';
import { Execution, type Problem } from '../../engine/execution.js';
import { unfitMessage } from '../../engine/invoke.js';
import type { RunHost, Slot } from '../../engine/run-host.js';
import type { RunStore } from '../../engine/run-store.js';
import { asStored } from '../../lib/as-stored.js';
import { inCleanContext } from '../../lib/clean-context.js';
import { asUndecrypted } from '../../lib/decryption-error.js';
import { openingOf } from '../../log/entries.js';
import { FieldError } from '../../protocol/error-details.js';
import { skillName, type StoredTask } from '../../store/task/task-row.js';
import { ReplicaHost } from './replica-host.js';
import { RunStores } from './run-stores.js';

const NO_SLOT: Slot = { release: () => {}, acquire: () => Promise.resolve() };

/** Replays tasks with no lease. Such a run enters no step and writes nothing. */
@Injectable()
export class Replays {
  constructor(
    private readonly registry: AgentRegistry,
    private readonly stores: RunStores,
    private readonly host: ReplicaHost,
  ) {}

  /** Why this replica's code would not let the task go on, if it would not. */
  async check(
    task: StoredTask,
    overrides?: Partial<RunHost>,
    slot?: Slot,
  ): Promise<Problem | undefined> {
    const readErrors: unknown[] = [];
    const execution = this.open(task, overrides, slot, (error) => readErrors.push(error));
    if (!execution)
      return {
        code: 'SKILL_REMOVED',
        message: `This app has no skill ${skillName(task)}. Put it back, or cancel its tasks. If another service runs it, check only your own agents.`,
      };
    await inCleanContext(() => execution.run());
    if (readErrors.length > 0)
      return { code: 'DECRYPTION_FAILED', message: asUndecrypted(readErrors[0]).message };
    return execution.problem ?? (execution.hasEntered ? undefined : this.unfitInput(task));
  }

  /**
   * Checks the task's stored input against the skill's schema. The replay of a task with no stored
   * call ends before it has read the input.
   */
  private async unfitInput(task: StoredTask): Promise<Problem | undefined> {
    const skill = this.registry.findSkill(task) as SkillDefinition;
    const error = await readInput(skill, asStored(openingOf(task.log).message)).then(
      () => undefined,
      (thrown: unknown) => thrown,
    );
    return error instanceof FieldError
      ? { code: 'DIVERGED', message: unfitMessage(error) }
      : undefined;
  }

  /**
   * Prepares a replay, or gives `undefined` if this replica lacks the skill. If the skill needs
   * something that cannot be read, such as earlier tasks whose key is missing, the replay ends there.
   */
  open(
    task: StoredTask,
    overrides?: Partial<RunHost>,
    slot = NO_SLOT,
    onReadError?: (error: unknown) => void,
  ): Execution | undefined {
    const skill = this.registry.findSkill(task);
    if (!skill) return undefined;
    const unleased = { ...task, lease: null };
    const { store } = this.stores.open(unleased, -Infinity, { onGrow() {}, onLost() {} });
    const endReplay = (error: unknown): never => {
      onReadError?.(error);
      execution.abandon('lease-lost');
      throw error;
    };
    const guarded: RunStore = {
      ...store,
      approval: (id) => store.approval(id).catch(endReplay),
      credential: (id) => store.credential(id).catch(endReplay),
      history: () => store.history().catch(endReplay),
      conversation: () => store.conversation().catch(endReplay),
      remoteContext: (name) => store.remoteContext(name).catch(endReplay),
    };
    const host = Object.assign({}, this.host, overrides);
    const execution = new Execution(unleased, task.log, skill, guarded, slot, host);
    return execution;
  }
}
