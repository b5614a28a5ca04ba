import { Injectable } from '@nestjs/common';
import type { ConversationTurn } from '../../api/skill-run.js';
import { A2AConfig } from '../../lib/config.js';
import { turnsOf } from '../../log/conversation.js';
import { TaskRepository } from '../../store/task/task.repository.js';
import { CHILD_SUFFIX, keysOf, type Owner } from '../../store/task/task-row.js';

/** What `run.conversation()` gives. */
@Injectable()
export class Conversations {
  constructor(
    private readonly tasks: TaskRepository,
    private readonly config: A2AConfig,
  ) {}

  /** The owner's turns in a context, before a task of theirs or else until now. */
  async before(
    owner: Owner,
    at: { contextId: string; taskId?: string },
  ): Promise<ConversationTurn[]> {
    const whose = at.taskId ? await this.withAliases(owner, at.taskId) : owner;
    const logs = await this.tasks.reader.logsBefore(
      whose,
      at,
      this.config.limits.conversationTasks,
    );
    return logs.flatMap(turnsOf);
  }

  /** A task's row has only the key that it was stored under. The others follow from its caller. */
  private async withAliases(row: Owner, taskId: string): Promise<Owner> {
    if (!this.config.issuers.hasAliases) return row;
    const caller = (await this.tasks.callers.of([taskId])).get(taskId);
    if (!caller) return row;
    const { agent, callerId, owner } = row;
    const suffix = owner.endsWith(CHILD_SUFFIX) ? CHILD_SUFFIX : '';
    const aliases = keysOf(this.config.ownerOf(agent, caller)).map((key) => key + suffix);
    return { agent, callerId, owner, aliases };
  }
}
