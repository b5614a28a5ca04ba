import { Injectable } from '@nestjs/common';
import type { ConversationTurn } from '../../api/skill-run.js';
import { A2AConfig } from '../../lib/config.js';
import { isUuid } from '../../lib/ids.js';
import { replacedAmong, replacedBefore, turnsOf, withoutReplaced } from '../../log/conversation.js';
import { openingOf, type LogEntry } from '../../log/entries.js';
import { contextToGoOnIn, rememberedByChild } from '../../log/subagent-conversations.js';
import type { Message } from '../../protocol/model.js';
import { TaskRepository } from '../../store/task/task.repository.js';
import { CHILD_SUFFIX, keysOf, type Owner } from '../../store/task/task-row.js';

/**
 * The point up to which a conversation is read: a message, and its task unless the reply is direct.
 */
interface ConversationPoint {
  contextId: string;
  taskId?: string;
  message: Message;
  /** For a child: the task at the top of its tree. */
  rootId?: string;
}

/** What `run.conversation()` gives. */
@Injectable()
export class Conversations {
  constructor(
    private readonly tasks: TaskRepository,
    private readonly config: A2AConfig,
  ) {}

  /** The owner's turns in a context, before a task of theirs or else until now. */
  async before(owner: Owner, at: ConversationPoint): Promise<ConversationTurn[]> {
    const logs = await this.logs(owner, at);
    if (!at.rootId) return turnsOf(logs, at.message);
    return turnsOf(rememberedByChild(logs, await this.replacedRoots(logs, at.rootId)), at.message);
  }

  /** The context in which a remote agent knows the conversation of this name so far. */
  async remoteContext(
    owner: Owner,
    at: ConversationPoint,
    conversation: string,
  ): Promise<string | undefined> {
    const logs = await this.logs(owner, at);
    const roots = await this.replacedRoots(logs, at.rootId);
    const replaced = new Set([
      ...replacedAmong(logs, at.message),
      ...logs.filter((log) => roots.has(openingOf(log).parent?.rootId)),
    ]);
    return contextToGoOnIn(conversation, logs, replaced);
  }

  /** For a child with these earlier logs: the ids of the tasks that its root's conversation has replaced. */
  private async replacedRoots(
    logs: LogEntry[][],
    rootId: string | undefined,
  ): Promise<Set<string | undefined>> {
    if (!rootId || logs.every((log) => openingOf(log).parent?.rootId === rootId)) return new Set();
    const root = await this.tasks.reader.find('all', rootId, 'messages');
    if (!root) return new Set();
    const { message } = openingOf(root.log);
    const turns = await this.logs(root, { contextId: root.contextId, taskId: rootId, message });
    return new Set(replacedAmong(turns, message).map((log) => openingOf(log).message.taskId));
  }

  /**
   * The logs of the context's latest tasks. If an edit has replaced all of those, it also reads the
   * ones from before the edited message.
   */
  private async logs(
    owner: Owner,
    { contextId, taskId, message }: ConversationPoint,
  ): Promise<LogEntry[][]> {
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

  /**
   * Adds the owner's alias keys. A task's row has only the key that it was stored under, so the
   * others are worked out from its caller.
   */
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
