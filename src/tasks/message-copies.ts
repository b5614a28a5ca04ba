import { Injectable } from '@nestjs/common';
import { answerTopic, shownQuestion } from '../log/questions.js';
import type { SendMessageRequest } from '../protocol/operations.js';
import { MessageRepository } from '../store/message.repository.js';
import type { TransactionHook } from '../store/task/task-change.js';
import type { StoredTask } from '../store/task/task-row.js';
import { TaskRepository } from '../store/task/task.repository.js';
import { found, type Call } from './call.js';
import { hadNoEffect, TaskAnswers } from './task-answers.js';
import { TaskMessages } from './task-messages.js';
import type { Admitted } from './task-starter.js';
import { inTask } from './user-message.js';

/**
 * Thrown to roll back a message when another copy of it has been taken. `topic` is set if that copy
 * is an answer in the inbox.
 */
class CopyFound extends Error {
  constructor(readonly topic?: string) {
    super('Another copy of the message has been taken.');
  }
}

/**
 * Keeps a message that is sent twice from counting twice. One copy may find the task at work and
 * become a message to it, while the other finds it at a question and becomes the answer. So each
 * copy looks for the other while it holds the task's row, and the later one is a repeat.
 */
@Injectable()
export class MessageCopies {
  constructor(
    private readonly answers: TaskAnswers,
    private readonly messages: TaskMessages,
    private readonly posts: MessageRepository,
    private readonly tasks: TaskRepository,
  ) {}

  async answer(
    call: Call,
    { message }: SendMessageRequest,
    task: StoredTask,
    hook?: TransactionHook,
  ): Promise<Admitted> {
    const asPosted = inTask(message, task);
    const repeated = await this.messages.findRepeated(call, asPosted);
    if (repeated) return repeated;
    const unlessPosted: TransactionHook = async (tx, row) => {
      await this.tasks.reader.lock(tx, 'all', task.id);
      if (await this.messages.firstTaskOf(call, asPosted, tx)) throw new CopyFound();
      await hook?.(tx, row);
    };
    try {
      return await this.answers.fromCaller(call, message, unlessPosted, task);
    } catch (error) {
      if (!(error instanceof CopyFound)) throw error;
      return found(await this.messages.findRepeated(call, asPosted));
    }
  }

  /** Resolves to `undefined` if the task has ended. */
  async post(
    call: Call,
    request: SendMessageRequest,
    task: StoredTask,
    hook?: TransactionHook,
  ): Promise<Admitted | undefined> {
    const { message } = request;
    // A message that is marked with `steer` can have no copy that is an answer.
    const keys = message.metadata?.steer === true ? [] : this.answers.dedupKeys(call, message);
    if (keys.length === 0) return this.messages.post(call, request, task, hook);
    const unlessAnswered: TransactionHook = async (tx, row) => {
      const topic = await this.posts.topicOfAnswer(tx, task.id, keys);
      if (topic) throw new CopyFound(topic);
      if (await this.tasks.reader.answeredIn(call.owner, task.contextId, keys, tx, task.id))
        throw new CopyFound();
      await hook?.(tx, row);
    };
    try {
      return await this.messages.post(call, request, task, unlessAnswered);
    } catch (error) {
      if (!(error instanceof CopyFound)) throw error;
      const now = await this.answers.findFor(call, message, task.id);
      if (this.answers.isRepeatIn(now, call, message)) return { task: now, isDuplicate: true };
      // The other copy is an answer that the skill has not taken yet, so this one waits for the
      // same verdict.
      const question = shownQuestion(now.log);
      if (question && answerTopic(question) === error.topic)
        return this.answers.fromCaller(call, message, hook, now);
      throw hadNoEffect('its question is no longer open');
    }
  }
}
