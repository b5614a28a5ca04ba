import { Injectable, Logger } from '@nestjs/common';
import { AgentRegistry } from '../agents/agent-registry.js';
import { Database } from '../store/connection/database.js';
import { BLOCK_BATCH } from '../store/task/block.repository.js';
import { TaskRepository } from '../store/task/task.repository.js';
import { TaskBlocks } from './changes/task-blocks.js';

/**
 * How long a queued task waits for a replica with its skill before it is blocked, unless someone
 * has just answered or retried it.
 */
const ORPHAN_WAIT_MS = 3600_000;

/** Blocks the tasks whose skill no replica has, and tries blocked ones again when the replicas change. */
@Injectable()
export class DeployWatch {
  private readonly logger = new Logger('A2ARecovery');

  constructor(
    private readonly database: Database,
    private readonly tasks: TaskRepository,
    private readonly blocks: TaskBlocks,
    private readonly registry: AgentRegistry,
  ) {}

  /**
   * Blocks one batch of tasks, and queues one batch again. Resolves to whether there may be more.
   */
  async sweep(): Promise<boolean> {
    const counts = [...(await this.blockOrphans()), await this.tryAgain()];
    return counts.includes(BLOCK_BATCH);
  }

  /**
   * Blocks the queued tasks whose skill no replica has. Resolves to their number, for each skill.
   */
  private async blockOrphans(): Promise<number[]> {
    const counts: number[] = [];
    for (const skill of await this.tasks.queue.readySkills()) {
      if (this.registry.findSkill(skill)) continue;
      // Only a replica with the agent can tell a removed skill from a service that is restarting.
      const answered = this.registry.find(skill.agent) !== undefined;
      const message =
        `The skill "${skill.skill}" of the agent "${skill.agent}" was removed: no running replica ` +
        'has it any longer. Deploy it again, and the task goes on; or cancel the task.';
      const orphans = await this.database.transaction(async (tx) => {
        const patience = { answered, patienceMs: ORPHAN_WAIT_MS };
        const tasks = await this.tasks.blocks.lockOrphans(tx, skill, patience);
        await this.blocks.block(tx, tasks, 'SKILL_REMOVED', message);
        return tasks;
      });
      for (const { id } of orphans) this.logger.warn(`Task ${id} is blocked. ${message}`);
      counts.push(orphans.length);
    }
    return counts;
  }

  /**
   * Queues the tasks that were blocked before the last deploy. It takes only this replica's skills,
   * so that no task is queued for code that nobody has.
   */
  private async tryAgain(): Promise<number> {
    const ids = await this.tasks.blocks.outdatedIds(this.registry.skills);
    if (ids.length === 0) return 0;
    await this.database.transaction(async (tx) => {
      const tasks = (await this.tasks.blocks.lock(tx, ids)).filter(
        ({ hasBlockedRunState, blockCode }) => hasBlockedRunState && blockCode !== 'PARENT_FAILED',
      );
      await this.blocks.unblock(tx, tasks);
    });
    return ids.length;
  }
}
