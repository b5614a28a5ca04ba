import { Injectable } from '@nestjs/common';
import { AgentRegistry } from '../../agents/agent-registry.js';
import { Execution, type Problem } from '../../engine/execution.js';
import type { RunHost, Slot } from '../../engine/run-host.js';
import { inCleanContext } from '../../lib/clean-context.js';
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
    const execution = this.open(task, overrides, slot);
    if (!execution)
      return {
        code: 'SKILL_REMOVED',
        message: `This app has no skill ${skillName(task)}. Put it back, or cancel its tasks. If another service runs it, check only your own agents.`,
      };
    await inCleanContext(() => execution.run());
    return execution.problem;
  }

  /** It is undefined if this replica lacks the skill. */
  open(task: StoredTask, overrides?: Partial<RunHost>, slot = NO_SLOT): Execution | undefined {
    const skill = this.registry.findSkill(task);
    const unleased = { ...task, lease: null };
    const { store } = this.stores.open(unleased, -Infinity, { onGrow() {}, onLost() {} });
    const host = Object.assign({}, this.host, overrides);
    return skill && new Execution(unleased, task.log, skill, store, slot, host);
  }
}
