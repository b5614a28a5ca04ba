import { Injectable } from '@nestjs/common';
import type { ConversationTurn } from '../../api/skill-run.js';
import { A2AConfig } from '../../lib/config.js';
import { isUuid } from '../../lib/ids.js';
import { replacedBefore, turnsOf, withoutReplaced } from '../../log/conversation.js';
import type { LogEntry } from '../../log/entries.js';
import type { Message } from '../../protocol/model.js';
import { TaskRepository } from '../../store/task/task.repository.js';
import { CHILD_SUFFIX, keysOf, type Owner } from '../../store/task/task-row.js';

/** A message in a context, with its task unless it is answered with none. */
interface Moment {
  contextId: string;
  taskId?: string;
  message: Message;
}

/** What `run.conversation()` gives. */
@Injectable()
export class Conversations {
  constructor(
    private readonly tasks: TaskRepository,
    private readonly config: A2AConfig,
  ) {}

  /** The owner's turns in a context, before a task of theirs or else until now. */
  async before(owner: Owner, at: Moment): Promise<ConversationTurn[]> {
    return turnsOf(await this.logs(owner, at), at.message);
  }

  /** The latest logs. If an edit has replaced all of those, the ones from before that edit follow. */
  private async logs(owner: Owner, { contextId, taskId, message }: Moment): Promise<LogEntry[][]> {
    const whose = taskId ? await this.withAliases(owner, taskId) : owner;
    let logs: LogEntry[][] = [];
    let through: string | undefined;
    for (let room = this.config.limits.conversationTasks; room > 0;) {
      const earlier = await this.tasks.reader.logsBefore(
        whose,
        { contextId, taskId, through },
        room,
      );
      logs = [...earlier, ...logs];
      through = replacedBefore(logs, message);
      if (earlier.length === 0 || !through || !isUuid(through)) break;
      room = Math.min(
        room - 1,
        this.config.limits.conversationTasks - withoutReplaced(logs, message).length,
      );
    }
    return logs;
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
