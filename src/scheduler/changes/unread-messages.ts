import { HttpException, Injectable, Logger } from '@nestjs/common';
import { AgentRegistry } from '../../agents/agent-registry.js';
import type { AgentDefinition } from '../../agents/definitions.js';
import { checkInputModes } from '../../agents/skill-input.js';
import { requireScopes } from '../../api/caller.js';
import { abortable } from '../../lib/abortable.js';
import { encode, type PostedMessage, type UnreadMessage } from '../../log/entries.js';
import { labelsIn } from '../../log/labels.js';
import { endedWith, placeholderOf } from '../../log/messages.js';
import { A2AError, REASONS_BY_STATUS } from '../../protocol/errors.js';
import type { Transaction } from '../../store/connection/database.js';
import { MessageRepository, type MessagePost } from '../../store/message.repository.js';
import type { TaskChange, TaskDraft } from '../../store/task/task-change.js';
import { mayBeRetried, type TaskRow } from '../../store/task/task-row.js';
import { newTask } from '../../store/task/task-statements.js';
import type { Written } from '../../store/task/task-writer.js';
import { TaskRepository } from '../../store/task/task.repository.js';
import { PushConfigRepository } from '../../store/webhooks/push-config.repository.js';
import { BacklogLimit } from '../backlog-limit.js';
import { RunMetrics } from '../run-metrics.js';
import { TaskDrafts } from './task-drafts.js';

/** What is to become of one unread message. */
export interface UnreadDecision {
  post: MessagePost;
  logged: UnreadMessage;
  /**
   * The task that the message starts. A forwarded message with no draft joins the task of an
   * earlier one.
   */
  draft?: TaskDraft;
}

/**
 * Thrown to roll back the end of a task. The end is written again once it is decided what becomes
 * of these messages.
 */
export class UnreadFound extends Error {
  constructor(
    readonly task: TaskRow,
    readonly posts: MessagePost[],
  ) {
    super('The task has unread messages.');
  }
}

/** The longest that the app's router and schemas may delay the end of a task, for each message. */
const ADMISSION_MS = 30_000;

/**
 * Forwards or drops the messages that a task leaves unread, in the transaction that ends it.
 *
 * A message is posted under the lock of its task's row, and sets `attached` there, which makes the
 * task's end use a transaction. That transaction reads the inbox while it holds the same lock. So a
 * message is either seen there, or finds the task ended and is refused.
 *
 * Admitting a message to a new task runs the app's code, which must not happen under a lock. So the
 * transaction is rolled back, the messages are admitted, and the transaction is tried again.
 */
@Injectable()
export class UnreadMessages {
  private readonly logger = new Logger('A2ARun');

  constructor(
    private readonly registry: AgentRegistry,
    private readonly drafts: TaskDrafts,
    private readonly backlog: BacklogLimit,
    private readonly tasks: TaskRepository,
    private readonly messages: MessageRepository,
    private readonly webhooks: PushConfigRepository,
    private readonly metrics: RunMetrics,
  ) {}

  /**
   * Makes the new tasks for the forwarded messages. Call it after a write, in its transaction. It
   * throws `UnreadFound` if the write ends the task and has left a message in the inbox.
   */
  async settle(
    tx: Transaction,
    { change, task, attached }: Written,
    decisions: UnreadDecision[],
  ): Promise<void> {
    if (!attached || task.parentId || mayBeRetried(task) || !change.entries.some(isEnd)) return;
    const posts = await this.messages.unreadIn(tx, [task.id]);
    if (posts.length > 0) throw new UnreadFound(task, posts);
    const drafts = decisions.flatMap(({ draft }) => draft ?? []);
    const made = (await this.withLabelsOf(tx, change, drafts)).map((one) => newTask(one, null));
    await this.tasks.writer.createAfter(tx, made);
    const rows = made.map(({ row }) => row);
    await this.webhooks.copy(tx, task, rows);
    tx.afterCommit(() => rows.forEach((row) => this.metrics.created(row)));
    for (const { post, logged, draft } of decisions) {
      if (draft || !logged.taskId) continue;
      const { taskId } = logged;
      const body = { ...post.body, message: { ...post.body.message, taskId }, wasForwarded: true };
      await this.messages.add(tx, { taskId, body: JSON.stringify(body) });
    }
  }

  /**
   * Decides what becomes of the messages that were found, and adds that to the earlier decisions.
   */
  async decide({ task, posts }: UnreadFound, before: UnreadDecision[]): Promise<UnreadDecision[]> {
    const decisions = [...before];
    for (const post of posts) {
      const isCompleted = task.state === 'TASK_STATE_COMPLETED';
      decisions.push(isCompleted ? await this.forward(task, post, decisions) : dropped(post));
    }
    return decisions;
  }

  /** The changes that cancel tasks, each with its unread messages dropped. The tasks must be locked. */
  async drop(tx: Transaction, changes: TaskChange[]): Promise<TaskChange[]> {
    const ids = changes.flatMap(({ task }) => (task.parentId ? [] : task.id));
    const posts = ids.length > 0 ? await this.messages.unreadIn(tx, ids, 'decryptable') : [];
    return changes.map((change) =>
      withDecisions(change, posts.filter(({ taskId }) => taskId === change.task.id).map(dropped)),
    );
  }

  /**
   * Gives new tasks the labels of the one that their messages were sent to, so that a purge by those
   * labels takes them too. Their own skill's labels come later, and so win.
   */
  private async withLabelsOf(
    tx: Transaction,
    { task, entries }: TaskChange,
    drafts: TaskDraft[],
  ): Promise<TaskDraft[]> {
    if (drafts.length === 0) return [];
    const stored = await this.tasks.labels.of(tx, task.id);
    const inherited = [...stored, ...labelsIn(entries.map(({ entry }) => entry))];
    return drafts.map((draft) => {
      const labels = [...new Map([...inherited, ...(draft.opening.labels ?? [])])];
      return labels.length > 0 ? { ...draft, opening: { ...draft.opening, labels } } : draft;
    });
  }

  /** Treats a message as if it had been sent just after the task's end, with no `taskId`. */
  private async forward(
    task: TaskRow,
    post: MessagePost,
    earlier: UnreadDecision[],
  ): Promise<UnreadDecision> {
    const { message, postedAs } = post.body;
    const agent = this.registry.get(task.agent);
    const latest = earlier.findLast(({ draft }) => draft)?.draft;
    const forwarded = ({ row }: TaskDraft): UnreadMessage => ({
      message: placeholderOf(message),
      postedAs,
      state: 'forwarded',
      taskId: row.id,
    });
    const refused = (error: unknown): UnreadDecision => {
      const { reason: code, message: reason } = this.refusalOf(task, error);
      return { post, logged: { message, postedAs, state: 'refused', code, reason } };
    };
    let draft: TaskDraft;
    try {
      if (latest && joins(agent, post.body, latest)) return { post, logged: forwarded(latest) };
      const admitted = this.admit(agent, task, post.body);
      draft = await abortable(admitted, AbortSignal.timeout(ADMISSION_MS));
    } catch (error) {
      return refused(error);
    }
    try {
      await this.backlog.check(draft);
    } catch (error) {
      // An error with a cause comes from the database, and is thrown so that the run tries again.
      if (!(error instanceof A2AError) || error.cause) throw error;
      return refused(error);
    }
    // The messages were sent to one task, so their new tasks run in order. A busy conversation
    // queues them too, and never refuses them.
    if (latest || (agent.options.whenBusy ?? 'parallel') !== 'parallel')
      draft.limits.inOrder = true;
    return { post, draft, logged: forwarded(draft) };
  }

  private async admit(
    agent: AgentDefinition,
    task: TaskRow,
    { message: sent, by, extensions, acceptedOutputModes, metadata }: PostedMessage,
  ): Promise<TaskDraft> {
    const referenceTaskIds = [...new Set([...(sent.referenceTaskIds ?? []), task.id])];
    // The caller wrote to a task and so named no skill. If the agent cannot choose one, that task's
    // skill is used.
    const hasChoice = agent.router ?? agent.defaultSkill;
    const request = {
      message: { ...sent, taskId: undefined, referenceTaskIds },
      metadata: hasChoice ? metadata : { skillId: task.skill, ...metadata },
      configuration: { acceptedOutputModes },
    };
    requireScopes(by, agent.options.scopes ?? []);
    const accepted = await this.drafts.accept(agent, by, request);
    if (accepted.skill.options.reply === 'message') {
      throw new A2AError(
        'UNSUPPORTED_OPERATION',
        `The skill "${accepted.skill.id}" replies with no task. Send it a new message.`,
      );
    }
    return this.drafts.draft(accepted, extensions, null, task.id);
  }

  private refusalOf({ id }: TaskRow, error: unknown): A2AError {
    if (error instanceof A2AError) return error;
    if (error instanceof HttpException && error.getStatus() < 500)
      return new A2AError(REASONS_BY_STATUS[error.getStatus()] ?? 'INVALID_PARAMS', error.message);
    this.logger.error(`A message that task ${id} left unread could not start a task.`, error);
    return new A2AError('INTERNAL_ERROR', 'The agent failed with an internal error.');
  }
}

/**
 * The change that ends a task, with these messages taken from the inbox and listed in its `ended`
 * entry.
 */
export function withDecisions(change: TaskChange, decisions: UnreadDecision[]): TaskChange {
  if (decisions.length === 0) return change;
  const unread = decisions.map(({ logged }) => logged);
  const entries = change.entries.map((one) =>
    one.entry.kind === 'ended' ? encode(endedWith(change.task, one.entry, unread)) : one,
  );
  const taken = [...(change.taken ?? []), ...decisions.map(({ post }) => post.id)];
  return { ...change, entries, taken };
}

function dropped(post: MessagePost): UnreadDecision {
  const { message, postedAs } = post.body;
  return { post, logged: { message, postedAs, state: 'dropped' } };
}

/**
 * Whether a message joins the task that an earlier message starts, rather than start its own. A
 * message joins only once. Otherwise a skill that never reads would pass a thousand messages from
 * task to task a thousand times. Throws if that task would refuse the message.
 */
function joins(agent: AgentDefinition, sent: PostedMessage, { row }: TaskDraft): boolean {
  const named = sent.message.metadata?.skillId ?? sent.metadata?.skillId ?? row.skill;
  const skill = named === row.skill ? agent.skills.get(row.skill) : undefined;
  if (agent.options.whenBusy !== 'steer' || !skill?.options.messages || sent.wasForwarded)
    return false;
  requireScopes(sent.by, skill.options.scopes ?? []);
  checkInputModes(agent.options, skill, sent.message);
  return true;
}

function isEnd({ entry }: TaskChange['entries'][number]): boolean {
  return entry.kind === 'ended';
}
