import { Injectable } from '@nestjs/common';
import { AgentRegistry } from '../agents/agent-registry.js';
import { requireScopes, type Caller } from '../api/caller.js';
import { Clock } from '../lib/clock.js';
import { A2AConfig } from '../lib/config.js';
import { openingOf, type SuspendedEntry, type Suspension } from '../log/entries.js';
import { answersOf, shownQuestion } from '../log/questions.js';
import { snapshotOf } from '../log/snapshot.js';
import { A2AError } from '../protocol/errors.js';
import type { Message, Part, Task } from '../protocol/model.js';
import { SchemaRefusal } from '../protocol/refusals.js';
import { isPaused, isTerminal } from '../protocol/task-state.js';
import { invalidParams } from '../protocol/validation/read-dto.js';
import type { TransactionHook } from '../store/task/task-change.js';
import { TaskRepository } from '../store/task/task.repository.js';
import { keysOf, type OwnerFilter, type StoredTask } from '../store/task/task-row.js';
import { AnswerDelivery } from './answer-delivery.js';
import { blockOf } from './blocked.js';
import { found, type Call } from './call.js';
import { dedupKeyOf } from './dedup-key.js';
import type { Admitted } from './task-starter.js';
import { userMessage } from './user-message.js';

interface OperatorAnswer {
  parts: Part[];
  by: Caller;
  suspensionId?: string;
}

type Answerer = Pick<Call, 'caller' | 'owner'>;

/** Admits one answer to each question. The skill validates it, since the schema is in its code. */
@Injectable()
export class TaskAnswers {
  constructor(
    private readonly tasks: TaskRepository,
    private readonly registry: AgentRegistry,
    private readonly delivery: AnswerDelivery,
    private readonly clock: Clock,
    private readonly config: A2AConfig,
  ) {}

  /** The caller's task that a message is for. The caller must have its skill's scopes. */
  async findFor({ caller, owner }: Answerer, message: Message, id: string): Promise<StoredTask> {
    const task = await this.read(owner, id);
    const { scopes = [] } = this.registry.findSkill(task)?.options ?? openingOf(task.log);
    requireScopes(caller, scopes);
    if (message.contextId && message.contextId !== task.contextId) {
      throw invalidParams('message.contextId', "is not the task's");
    }
    return task;
  }

  /** Whether the task has had this message as an answer. */
  isRepeatIn({ log }: StoredTask, call: Answerer, message: Message): boolean {
    const keys = this.dedupKeys(call, message);
    return answersOf(log).some(({ dedupKey }) => dedupKey && keys.includes(dedupKey));
  }

  /** An answer from the task's own caller, to the task that it names or that `findFor` has given. */
  async fromCaller(
    call: Answerer,
    message: Message,
    hook?: TransactionHook,
    given?: StoredTask,
  ): Promise<Admitted> {
    const { caller } = call;
    const [secretKey, plainKey] = this.dedupKeys(call, message);
    let asked: SuspendedEntry | undefined;
    let task = given ?? (await this.findFor(call, message, message.taskId ?? ''));
    for (; ; task = await this.findFor(call, message, task.id)) {
      if (this.isRepeatIn(task, call, message)) return { task, isDuplicate: true };
      asked = this.openQuestion(task, message.metadata?.suspensionId, asked);
      requireScopes(caller, asked.suspension.approverScopes ?? []);
      this.checkRoom(task, message);
      const dedupKey = task.state === 'TASK_STATE_AUTH_REQUIRED' ? secretKey : plainKey;
      const answered = await this.delivery.deliver(
        task,
        asked,
        { message, by: caller, dedupKey },
        hook,
      );
      if (answered) return { task: answered, isDuplicate: false, answered: asked.suspension.name };
    }
  }

  /** For `answerByContext`: the task that a message with no `taskId` answers, or has answered. */
  async taskInContext(call: Answerer, message: Message): Promise<string | undefined> {
    const { owner } = call;
    const { contextId } = message;
    if (!contextId) return undefined;
    const keys = this.dedupKeys(call, message);
    const repeated =
      keys.length > 0 ? await this.tasks.reader.answeredIn(owner, contextId, keys) : undefined;
    if (repeated) return repeated;
    const asking = await this.tasks.reader.askingIn(owner, contextId, 2);
    return asking.length === 1 ? asking[0] : undefined;
  }

  /**
   * An answer from an operator or the app. It needs no scope, and throws if the skill does not take
   * it.
   */
  async fromOperator(
    id: string,
    { parts, by, suspensionId }: OperatorAnswer,
    hookFor?: (question: Suspension) => TransactionHook,
  ): Promise<Task> {
    let asked: SuspendedEntry | undefined;
    for (;;) {
      const task = await this.read('all', id);
      const root = openingOf(task.log).parent?.rootId;
      if (root)
        throw refused(`This is a child task, whose questions are answered on the task ${root}.`);
      asked = this.openQuestion(task, suspensionId, asked);
      const { suspension } = asked;
      const message = userMessage(parts, { metadata: { suspensionId: suspension.id } });
      const answered = await this.delivery.deliver(
        task,
        asked,
        { message, by },
        hookFor?.(suspension),
      );
      if (answered) return this.taken(answered, suspension.name);
    }
  }

  /**
   * Resolves to the task once its skill, or the remote agent that asked, has the latest answer.
   * Throws if that answer was not taken.
   */
  async taken(answered: StoredTask, name: string): Promise<Task> {
    const { verdict, task } = await this.delivery.verdict(answered, name);
    if (verdict.is === 'accepted' || verdict.is === 'delivered') return snapshotOf(task);
    if (verdict.is === 'unused') throw hadNoEffect(verdict.reason);
    throw new SchemaRefusal('answer', verdict.reason);
  }

  private async read(whose: OwnerFilter, id: string): Promise<StoredTask> {
    return found(await this.tasks.reader.findToAnswer(whose, id));
  }

  /**
   * The dedup keys that the message may have as an answer. The first is for credentials, and leaves
   * their content out. The second is for a plain answer. The same two follow for each alias of the
   * owner.
   */
  dedupKeys({ owner }: Answerer, message: Message): string[] {
    if (!this.config.deduplicate) return [];
    const content = [message.parts, message.metadata?.suspensionId];
    return keysOf(owner).flatMap((key) => {
      const sender = { agent: owner.agent, owner: key };
      return [dedupKeyOf(sender, message), dedupKeyOf(sender, message, content)];
    });
  }

  /**
   * The question that this answer is for. Throws if there is none. `before` is the question that an
   * earlier try of this answer found, and no other may be answered in its place.
   */
  private openQuestion(task: StoredTask, named: unknown, before?: SuspendedEntry): SuspendedEntry {
    const question = shownQuestion(task.log);
    if (before && before.status.message?.messageId !== question?.status.message?.messageId) {
      throw refused(
        'The question is no longer open: it was already answered, expired or canceled.',
      );
    }
    if (!question) throw refused(whyNotAsking(task));
    const { id, expiresAt } = question.suspension;
    if (named == null && this.config.options.requireSuspensionId) {
      throw invalidParams('metadata.suspensionId', 'is required, to name the question');
    }
    if (named != null && named !== id) {
      throw refused('The task has moved on: that suspensionId is not its open question.');
    }
    if (expiresAt && Date.parse(expiresAt) <= this.clock.now())
      throw refused('The question has expired.');
    return question;
  }

  private checkRoom({ log }: StoredTask, message: Message): void {
    const limit = this.config.limits.answerBytes;
    if (answersOf(log).reduce((sum, one) => sum + sizeOf(one), sizeOf(message)) <= limit) return;
    throw invalidParams(
      'message',
      `takes this task's answers past the limit of ${limit} bytes (limits.answerBytes)`,
    );
  }
}

export function hadNoEffect(reason: string): A2AError {
  return refused(`That answer had no effect: ${reason}.`);
}

/** The reads of a task that loops share its entries, so each answer is measured once. */
const sizes = new WeakMap<object, number>();

function sizeOf(value: object): number {
  const size = sizes.get(value) ?? Buffer.byteLength(JSON.stringify(value));
  sizes.set(value, size);
  return size;
}

function whyNotAsking({ state, log }: StoredTask): string {
  if (blockOf(log)) return 'The task is blocked, and takes no answer until it goes on.';
  if (isTerminal(state)) return `The task has ended (${state}), and takes no more messages.`;
  if (isPaused(state))
    return 'The task waits for an approval by other people, and a message is not a vote.';
  return 'The task is not waiting for an answer: it is running, or was already answered.';
}

function refused(message: string): A2AError {
  return new A2AError('UNSUPPORTED_OPERATION', message);
}
