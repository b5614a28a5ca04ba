import { Injectable } from '@nestjs/common';
import { AgentRegistry } from '../../agents/agent-registry.js';
import { Execution } from '../../engine/execution.js';
import type { RunHost, Slot } from '../../engine/run-host.js';
import { inCleanContext } from '../../lib/clean-context.js';
import type { BlockedEntry } from '../../log/entries.js';
import type { StoredTask } from '../../store/task/task-row.js';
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

  /** Why this replica's code would block the task, if it would. */
  async check(task: StoredTask): Promise<BlockedEntry | undefined> {
    const execution = this.open(task);
    await inCleanContext(async () => execution?.run());
    return execution?.problem;
  }

  /** It is undefined if this replica lacks the skill. */
  open(task: StoredTask, overrides?: Partial<RunHost>): Execution | undefined {
    const skill = this.registry.findSkill(task);
    const unleased = { ...task, lease: null };
    const { store } = this.stores.open(unleased, -Infinity, { onGrow() {}, onLost() {} });
    const host = Object.assign({}, this.host, overrides);
    return skill && new Execution(unleased, task.log, skill, store, NO_SLOT, host);
  }
}
