import { Injectable } from '@nestjs/common';
import { A2AConfig } from '../lib/config.js';
import { shownQuestion } from '../log/questions.js';
import { noteOf } from '../protocol/chat-note.js';
import { A2AError } from '../protocol/errors.js';
import type { Message } from '../protocol/model.js';
import type { SendMessageRequest } from '../protocol/operations.js';
import { invalidParams } from '../protocol/validation/read-dto.js';
import { BusyError } from '../scheduler/launcher.js';
import type { TransactionHook } from '../store/task/task-change.js';
import type { StoredTask } from '../store/task/task-row.js';
import { TaskRepository } from '../store/task/task.repository.js';
import type { Call } from './call.js';
import { sendKeyOf } from './dedup-key.js';
import { MessageCopies } from './message-copies.js';
import { TaskAnswers } from './task-answers.js';
import { TaskMessages } from './task-messages.js';
import { TaskStarter, type Admitted } from './task-starter.js';

export type Routed = Admitted | { message: Message };

/** A request to send a message, and what must commit with it. */
interface IncomingSend {
  call: Call;
  request: SendMessageRequest;
  hook?: TransactionHook;
}

/** Decides what a caller's message is: a repeat, an answer, a message to a working task, or a new task. */
@Injectable()
export class MessageRouter {
  constructor(
    private readonly starter: TaskStarter,
    private readonly answers: TaskAnswers,
    private readonly messages: TaskMessages,
    private readonly copies: MessageCopies,
    private readonly tasks: TaskRepository,
    private readonly config: A2AConfig,
  ) {}

  async route(call: Call, request: SendMessageRequest, hook?: TransactionHook): Promise<Routed> {
    const { message } = request;
    const send = { call, request, hook };
    checkSteer(call, message);
    if (message.taskId && isEdit(message))
      throw invalidParams('message.taskId', 'must be left out of a message that replaces others');
    if (message.taskId) return this.toTask(send, message.taskId);
    const repeated = call.owner.aliases && (await this.repeatedUnderAlias(send));
    if (repeated) return repeated;
    return message.contextId ? this.toContext(send) : this.starter.start(call, request, hook);
  }

  /**
   * Routes a message that names a task. The task's state at the first read decides what the message
   * is. So a message that found the task at work never answers a question that is shown a moment
   * later.
   */
  private async toTask(send: IncomingSend, taskId: string): Promise<Admitted> {
    const { call, request, hook } = send;
    const { message } = request;
    const task = await this.answers.findFor(call, message, taskId);
    const isTaken = this.messages.areTakenBy(task);
    if (isTaken && this.isRepeatIn(task, send)) return { task, isDuplicate: true };
    if (isSteering(message) && !isTaken) throw takesNone(task);
    const isAnswer =
      message.metadata?.suspensionId != null || (shownQuestion(task.log) && !isSteering(message));
    if (!isTaken) return this.answers.fromCaller(call, message, hook, task);
    if (isAnswer) return this.copies.answer(call, request, task, hook);
    const posted = await this.copies.post(call, request, task, hook);
    if (posted) return posted;
    throw new A2AError('UNSUPPORTED_OPERATION', 'The task has ended, and takes no more messages.');
  }

  private async toContext(send: IncomingSend): Promise<Routed> {
    const { call, request, hook } = send;
    const { message } = request;
    const { answerByContext, whenBusy } = call.agent.options;
    const repeated =
      anySkillTakesMessages(call) && (await this.messages.findRepeated(call, message));
    if (repeated) return repeated;
    const mayAnswer =
      answerByContext && !call.transaction && !isSteering(message) && !isEdit(message);
    const asking = mayAnswer ? await this.answers.taskInContext(call, message) : undefined;
    if (asking !== undefined)
      return (await this.repeatedOpening(send)) ?? this.toTask(send, asking);
    if (whenBusy !== 'steer') return this.starter.start(call, request, hook);
    // A message in the app's transaction is queued as a task of its own, since the busy task may
    // end before that transaction commits.
    if (call.transaction || message.metadata?.steer === false || isEdit(message))
      return this.starter.start(call, request, hook, 'queue');
    for (;;) {
      const steered = await this.steer(send);
      if (steered) return steered;
    }
  }

  /** One try of `whenBusy: 'steer'`. It gives `undefined` if a task began or ended meanwhile. */
  private async steer(send: IncomingSend): Promise<Routed | undefined> {
    const { call, request, hook } = send;
    const { message, metadata } = request;
    const busy = await this.tasks.reader.busyIn(call.owner, message.contextId as string);
    if (busy.length === 0) return this.startIfIdle(send);
    const repeated = await this.repeatedOpening(send);
    if (repeated) return repeated;
    const named = message.metadata?.skillId ?? metadata?.skillId;
    const fitting = busy.filter(({ skill }) => named == null || skill === named);
    const target =
      fitting.find(({ skill }) => call.agent.skills.get(skill)?.options.messages) ?? fitting[0];
    if (!target) return this.starter.start(call, request, hook, 'queue');
    const task = await this.answers.findFor(call, message, target.id);
    if (this.isRepeatIn(task, send)) return { task, isDuplicate: true };
    if (!this.messages.areTakenBy(task)) throw new BusyError();
    return this.copies.post(call, request, task, hook);
  }

  /**
   * Starts a task in a context that has no busy one. A copy of the message may have gone to a task
   * that has ended since, so that is checked under the new task's lock.
   */
  private async startIfIdle({ call, request, hook }: IncomingSend): Promise<Routed | undefined> {
    const unlessRepeated: TransactionHook = async (tx, task) => {
      if (await this.messages.firstTaskOf(call, request.message, tx)) throw new BusyError();
      await hook?.(tx, task);
    };
    try {
      return await this.starter.start(call, request, unlessRepeated, 'reject');
    } catch (error) {
      if (!(error instanceof BusyError)) throw error;
      return this.messages.findRepeated(call, request.message);
    }
  }

  private isRepeatIn(task: StoredTask, { call, request: { message } }: IncomingSend): boolean {
    return this.answers.isRepeatIn(task, call, message) || this.messages.isRepeatIn(task, message);
  }

  /**
   * The task that this same message has opened. Such a repeat is neither an answer nor a new
   * message to that task.
   */
  private async repeatedOpening({ call, request }: IncomingSend): Promise<Admitted | undefined> {
    const task = await this.starter.findRepeated(call, request);
    return task && { task, isDuplicate: true };
  }

  /**
   * Looks for an earlier copy of the message under each of the owner's aliases. The database spots
   * a repeat only by its dedup key, which differs for each alias.
   */
  private async repeatedUnderAlias({ call, request }: IncomingSend): Promise<Admitted | undefined> {
    const { owner, transaction } = call;
    if (!this.config.deduplicate) return undefined;
    for (const alias of owner.aliases ?? []) {
      const key = sendKeyOf({ agent: owner.agent, owner: alias }, request);
      const task = await this.tasks.reader.findDuplicate(owner, key, transaction);
      if (task) return { task, isDuplicate: true };
    }
    return undefined;
  }
}

/**
 * Whether the sender has marked the message as no answer, whatever the task may have asked since
 * they last looked.
 */
function isSteering({ metadata }: Message): boolean {
  return metadata?.steer === true;
}

/**
 * Whether the message replaces earlier ones, as an edit or a regenerated turn of a chat does. It needs
 * a task of its own, because a model that is already at work has the replaced turns in its prompt.
 */
function isEdit(message: Message): boolean {
  return noteOf(message)?.replaces !== undefined;
}

/**
 * Refuses a `steer` that is no boolean. The text `"true"` would otherwise be ignored, and the
 * message taken for an answer. An agent whose skills take no messages may use the key as it likes.
 */
function checkSteer(call: Call, { metadata }: Message): void {
  if (typeof (metadata?.steer ?? true) === 'boolean' || !anySkillTakesMessages(call)) return;
  throw invalidParams('message.metadata.steer', 'must be true or false');
}

function anySkillTakesMessages({ agent }: Call): boolean {
  return [...agent.skills.values()].some(({ options }) => options.messages);
}

function takesNone({ skill }: StoredTask): A2AError {
  return new A2AError(
    'UNSUPPORTED_OPERATION',
    `The skill "${skill}" takes no messages while it works, and one with "steer" is no answer.`,
  );
}
