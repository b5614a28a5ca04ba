import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { AgentRegistry } from '../agents/agent-registry.js';
import { checkInputModes } from '../agents/skill-input.js';
import { asStored } from '../lib/as-stored.js';
import { A2AConfig } from '../lib/config.js';
import { derivedId } from '../lib/ids.js';
import { openingOf, type PostedMessage, type UnreadMessage } from '../log/entries.js';
import { MESSAGE_TOPIC, messagesIn } from '../log/messages.js';
import { A2AError } from '../protocol/errors.js';
import type { Message } from '../protocol/model.js';
import type { SendMessageRequest } from '../protocol/operations.js';
import { invalidParams } from '../protocol/validation/read-dto.js';
import { RunMetrics } from '../scheduler/run-metrics.js';
import { Database, type Sql } from '../store/connection/database.js';
import { MessageRepository } from '../store/message.repository.js';
import type { TransactionHook } from '../store/task/task-change.js';
import { keysOf, type StoredTask } from '../store/task/task-row.js';
import { TaskRepository } from '../store/task/task.repository.js';
import { found, type Call } from './call.js';
import { inboxFull } from './post-checks.js';
import type { Admitted } from './task-starter.js';
import { inTask } from './user-message.js';

/** Takes callers' messages for working tasks, and knows one that it has taken before. */
@Injectable()
export class TaskMessages {
  constructor(
    private readonly database: Database,
    private readonly messages: MessageRepository,
    private readonly tasks: TaskRepository,
    private readonly registry: AgentRegistry,
    private readonly metrics: RunMetrics,
    private readonly config: A2AConfig,
  ) {}

  areTakenBy(task: StoredTask): boolean {
    const skill = this.registry.findSkill(task);
    return Boolean(skill ? skill.options.messages : openingOf(task.log).takesMessages);
  }

  /** The caller must have the skill's scopes. Resolves to `undefined` if the task has ended. */
  async post(
    call: Call,
    request: SendMessageRequest,
    task: StoredTask,
    hook?: TransactionHook,
  ): Promise<Admitted | undefined> {
    const skill = this.registry.findSkill(task);
    if (skill) checkInputModes(call.agent.options, skill, request.message);
    const message = inTask(request.message, task);
    const [dedupKey] = this.keysOf(call, message);
    const body = this.encode({
      message,
      postedAs: randomUUID(),
      by: call.caller,
      extensions: call.extensions.length > 0 ? call.extensions : undefined,
      metadata: request.metadata,
      acceptedOutputModes: request.configuration?.acceptedOutputModes,
    });
    const result = await this.database.transaction(async (tx) => {
      const posted = await this.messages.post(tx, { taskId: task.id, body, dedupKey });
      if (posted === 'stored') await hook?.(tx, task);
      return posted;
    });
    if (result === 'ended') return undefined;
    if (result === 'repeated') {
      const repeated = found(await this.findRepeated(call, message));
      return sentTo(task, message.messageId) ? { task, isDuplicate: true } : repeated;
    }
    if (result === 'too many' || result === 'too large')
      throw inboxFull('The messages that this task has not read yet', result, this.config.limits);
    if (result === 'stored') this.metrics.acknowledged(task);
    return { task: await this.read(call, task.id), isDuplicate: false };
  }

  /**
   * Whether the task has this message, as its opening or from while it worked. One that it has
   * forwarded can only be compared in the task that it went to, which `findRepeated` does.
   */
  isRepeatIn(task: StoredTask, message: Message): boolean {
    if (!this.config.deduplicate) return false;
    const { message: opening } = openingOf(task.log);
    if (opening.messageId === message.messageId && isSame(opening, message)) return true;
    const first = contentIn(task, message.messageId);
    refuseReusedId(first, message);
    return first !== undefined;
  }

  /** The task in the message's context that now has an earlier copy of it. */
  async findRepeated(call: Call, message: Message): Promise<Admitted | undefined> {
    const id = await this.firstTaskOf(call, message, call.transaction);
    if (id === undefined) return undefined;
    let task = await this.read(call, id);
    for (let next; (next = await this.forwardedTo(call, task, message));) task = next;
    const { message: opening } = openingOf(task.log);
    const asOpening = opening.messageId === message.messageId ? opening : undefined;
    refuseReusedId(contentIn(task, message.messageId) ?? asOpening, message);
    return { task, isDuplicate: true };
  }

  /** The id of the working task that acknowledged this message, if one did. */
  async firstTaskOf(call: Call, message: Message, sql?: Sql): Promise<string | undefined> {
    const keys = this.keysOf(call, message);
    return keys.length > 0 ? this.messages.taskWithKey(keys, sql) : undefined;
  }

  /** The task that this one handed the message on to, unless that has been deleted. */
  private async forwardedTo(
    { owner, transaction }: Call,
    task: StoredTask,
    { messageId }: Message,
  ): Promise<StoredTask | undefined> {
    const { taskId } = sentTo(task, messageId) ?? {};
    return taskId ? this.tasks.reader.find(owner, taskId, 'visible', transaction) : undefined;
  }

  private async read({ owner, transaction }: Call, id: string): Promise<StoredTask> {
    return found(await this.tasks.reader.find(owner, id, 'visible', transaction));
  }

  /**
   * The message's dedup keys, one for each key of the owner. They do not include the task's id,
   * since a message may be forwarded to another task.
   */
  private keysOf({ owner }: Call, { contextId, messageId }: Message): string[] {
    if (!this.config.deduplicate) return [];
    return keysOf(owner).map((key) =>
      derivedId(MESSAGE_TOPIC, owner.agent, key, contextId, messageId),
    );
  }

  private encode(posted: PostedMessage): string {
    const { signalBytes } = this.config.limits;
    const body = JSON.stringify(posted);
    if (Buffer.byteLength(body) <= signalBytes) return body;
    throw new A2AError(
      'BODY_TOO_LARGE',
      `A message to a working task is larger than the limit of ${signalBytes} bytes (limits.signalBytes).`,
    );
  }
}

function sentTo(task: StoredTask, messageId: string): Partial<UnreadMessage> | undefined {
  return [...task.log.flatMap(messagesIn), ...(task.unread ?? [])].findLast(
    ({ message }) => message.messageId === messageId,
  );
}

/** The message that was sent to the working task under this id, unless its content was forwarded. */
function contentIn(task: StoredTask, messageId: string): Message | undefined {
  const sent = sentTo(task, messageId);
  return sent?.state === 'forwarded' ? undefined : sent?.message;
}

/** Taking another message under the same id for a repeat would lose what it says, with no error. */
function refuseReusedId(first: Message | undefined, message: Message): void {
  if (!first || isSame(first, message)) return;
  throw invalidParams(
    'message.messageId',
    'is that of an earlier message with other content. Give each message an id of its own',
  );
}

function isSame(first: Message, again: Message): boolean {
  return isDeepStrictEqual(asStored(first.parts), asStored(again.parts));
}
