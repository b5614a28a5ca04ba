import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { Caller } from '../api/caller.js';
import { unavailable } from '../lib/unavailable.js';
import type { Answer, LogEntry, SuspendedEntry } from '../log/entries.js';
import { answerTopic, fateOfPost, modelMark, verdictOf, type Verdict } from '../log/questions.js';
import { statusNow } from '../log/status.js';
import type { Message } from '../protocol/model.js';
import { Effects } from '../scheduler/changes/effects.js';
import { Launcher } from '../scheduler/launcher.js';
import { Database } from '../store/connection/database.js';
import { CredentialRepository } from '../store/credential.repository.js';
import type { TransactionHook } from '../store/task/task-change.js';
import type { StoredTask } from '../store/task/task-row.js';
import { blockOf, UncheckedAnswerError } from './blocked.js';
import { TaskWatcher } from './events/task-watcher.js';
import { inTask } from './user-message.js';

interface GivenAnswer {
  message: Message;
  by: Caller;
  dedupKey?: string;
}

/** How long to wait for a run to get to an answer. A replay may take 30 s, and a take-over 20. */
const PATIENCE_MS = 60_000;

/** Delivers an answer to its question, and waits for the skill's verdict on it. */
@Injectable()
export class AnswerDelivery {
  constructor(
    private readonly launcher: Launcher,
    private readonly effects: Effects,
    private readonly database: Database,
    private readonly credentials: CredentialRepository,
    private readonly watcher: TaskWatcher,
  ) {}

  /**
   * Stores an answer, and resolves to the task with that answer as its latest entry, or to
   * `undefined` if the task changed first.
   *
   * A sleeping task gets the entry at once. If the task has a run, or something else came due
   * before the answer, the answer is posted to the inbox and the run logs it. If that run blocks
   * instead, the post stays, and the latest entry is the `blocked` one.
   */
  async deliver(
    task: StoredTask,
    question: SuspendedEntry,
    { message: given, by, dedupKey }: GivenAnswer,
    hook?: TransactionHook,
  ): Promise<StoredTask | undefined> {
    const { id: suspensionId, name } = question.suspension;
    const message = inTask(given, task);
    const secret =
      question.status.state === 'TASK_STATE_AUTH_REQUIRED' ? { suspensionId, message } : undefined;
    const answer: Answer = {
      by,
      byModel: modelMark(message),
      dedupKey,
      message: secret ? undefined : message,
    };
    if (task.lease === null && !task.isDue) {
      const entry = {
        kind: 'answered',
        status: statusNow('TASK_STATE_WORKING'),
        name,
        ...answer,
      } as const;
      if (!secret) return this.launcher.resume(task, entry, hook);
      return this.launcher.resume(task, entry, async (tx, changed) => {
        await this.credentials.save(tx, { taskId: task.id, suspensionId }, message);
        await hook?.(tx, changed);
      });
    }

    const postedAs = dedupKey ?? randomUUID();
    await this.database.transaction(async (tx) => {
      const isFirst = await this.effects.postAnswer(
        tx,
        task.id,
        answerTopic(question),
        { ...answer, postedAs },
        secret,
      );
      if (isFirst) await hook?.(tx, task);
    });
    const seen = await this.watcher.until(
      task,
      (entry) => (entry.kind === 'blocked' ? entry.kind : fateOfPost(entry, postedAs)),
      PATIENCE_MS,
    );
    if (!seen) throw notReached();
    return seen.found === 'late' ? undefined : seen.task;
  }

  /**
   * Waits for the skill's verdict on an answer. `task` is what `deliver` gave. Throws if the task
   * blocks before the skill has checked the answer.
   */
  async verdict(task: StoredTask, name: string): Promise<{ verdict: Verdict; task: StoredTask }> {
    const block = blockOf(task.log);
    if (block) throw new UncheckedAnswerError(block);
    const judge = (entry: LogEntry): Verdict | undefined => {
      if (entry.kind === 'blocked') throw new UncheckedAnswerError(entry);
      return verdictOf(entry, name);
    };
    const seen = await this.watcher.until(task, judge, PATIENCE_MS);
    if (!seen) throw notReached();
    return { verdict: seen.found, task: seen.task };
  }
}

function notReached(): Error {
  return unavailable(
    'The answer is stored, but the skill has not checked it yet. Look at the task again later.',
  );
}
