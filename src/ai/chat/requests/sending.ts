import type { UIMessage } from 'ai';
import { unlessUnsupported } from '../../../client/transport/retry.js';
import { extensionMetadata, type ChatNote, type Cut } from '../../../protocol/chat-note.js';
import type { JsonObject, Message } from '../../../protocol/model.js';
import { isTerminal } from '../../../protocol/task-state.js';
import { findCut, messagesOf } from '../history.js';
import type { Page } from '../page.js';
import { toA2AParts } from '../parts.js';
import { openQuestionsIn } from '../questions.js';
import { replyIdOf, stateChunk, type Sink } from '../replies.js';
import { cancelIfOpen, newestFirst, stoppedTasks } from '../stops.js';
import { TaskFollower } from '../task-follower.js';
import { allTasks } from '../task-list.js';
import { markRead } from '../unread.js';
import { transcriptOf } from '../writing/entries.js';
import { Answers, type Content } from './answers.js';
import { ChatRequest, type RequestContext } from './chat-request.js';
import { Settlement } from './settlement.js';

/**
 * The most unsent messages that a note lists. With an agent that makes no tasks, every message
 * counts as unsent.
 */
const MAX_SKIPS = 50;

interface Submission {
  message: UIMessage;
  /** Its id for the agent, which takes a repeated one for a retry and would give the same reply. */
  messageId: string;
  /** The user has edited the message, or asked for another reply to it. */
  isReplacing: boolean;
  body: JsonObject | undefined;
}

/** The messages that have not reached a task, by their ids on the page. */
export const unsent = new Map<string, Pick<Submission, 'messageId' | 'isReplacing'>>();

/** A request that sends a message of the user's, and writes the reply to it. */
export class Sending extends ChatRequest {
  readonly turn: { messageId: string; replyId: string };

  constructor(
    context: RequestContext,
    private readonly page: Page,
    private readonly given: Submission,
    private readonly emit: Sink,
  ) {
    super(context);
    this.turn = { messageId: given.message.id, replyId: replyIdOf(given.messageId) };
  }

  async perform(): Promise<void> {
    const { emit, page, turn } = this;
    const { session } = this.context;
    const { messageId, isReplacing, body } = this.given;
    this.clearEarlierRequests();
    const settlement = new Settlement(
      page,
      new Answers(this, page, body),
      ({ replyId, ref, answer }) =>
        !stoppedTasks.has(replyId) &&
        !session.followerOf(ref.taskId) &&
        (answer !== undefined || !isReplacing),
    );
    unsent.set(turn.messageId, { messageId, isReplacing });
    emit({ type: 'start', messageId: turn.replyId });
    emit(stateChunk('unfinished'));
    let follower: TaskFollower | undefined;
    try {
      follower = await session.sends.run(() => this.deliver(settlement));
      await follower.done;
    } catch (error) {
      if (!follower) settlement.giveUp();
      // Where only the connection was lost, the task goes on, and so may its reply.
      if (!follower && !this.signal.aborted) emit(stateChunk('failed', (error as Error).message));
      throw error;
    } finally {
      await settlement.show();
    }
  }

  /** Keeps the earlier requests from writing below this message, or bringing back what it replaces. */
  private clearEarlierRequests(): void {
    const { page } = this;
    const { session, stops } = this.context;
    const { isReplacing } = this.given;
    for (const follower of isReplacing ? session.followers : []) {
      if (!page.has(follower.writer.replyId)) stops.stop(follower);
    }
    const asking = new Set(openQuestionsIn(page.messages).map(({ replyId }) => replyId));
    for (const request of session.requests) {
      request.skip?.((id) => (isReplacing ? !page.has(id) : asking.has(id)));
      if (request === this || !request.turn) continue;
      const { messageId, replyId } = request.turn;
      if (messageId !== this.turn.messageId && page.has(messageId))
        page.reserve(messageId, replyId);
      else if (isReplacing) request.leave(true);
    }
  }

  private async deliver(settlement: Settlement): Promise<TaskFollower> {
    const { message, messageId } = this.given;
    const { session, stops } = this.context;
    await stops.deliver();
    await this.showStopped();
    const skips = this.unsentBefore();
    const replacing = [...skips, message.id].find((id) => unsent.get(id)?.isReplacing);
    const note: ChatNote = {
      id: messageId === message.id ? undefined : message.id,
      metadata: message.metadata,
      replaces: replacing === undefined ? undefined : await this.cutAt(replacing),
      skips: skips.length > 0 ? skips : undefined,
    };
    const words = replacing === undefined ? this.contentWith(note) : undefined;
    const follower =
      (await settlement.settle(words, this.emit)) ??
      (await session.writes.run(() => this.send(note)));
    this.markSent(follower);
    return follower;
  }

  /** A task may have got further before its stop arrived, and the model remembers what it said. */
  private async showStopped(): Promise<void> {
    const { client } = this.context;
    for (const { id: replyId } of this.page.messages) {
      const id = stoppedTasks.get(replyId);
      if (!id) continue;
      stoppedTasks.delete(replyId);
      const task = await client.getTask({ id }, { abortSignal: this.signal }).catch(() => {});
      if (!task || !transcriptOf(task)) continue;
      for (const message of await messagesOf([task])) {
        if (message.role === 'assistant') this.page.overwrite(message);
      }
    }
  }

  /** The ids of the messages just before this one that no task has. */
  private unsentBefore(): string[] {
    const ids = this.page.messages.filter(({ role }) => role === 'user').map(({ id }) => id);
    const earlier = ids.slice(0, ids.indexOf(this.turn.messageId));
    return earlier.slice(earlier.findLastIndex((id) => !unsent.has(id)) + 1).slice(-MAX_SKIPS);
  }

  /** Finds this message of the page's in the stored history, and cancels what is open from there on. */
  private async cutAt(pageId: string): Promise<Cut | undefined> {
    const { client, session } = this.context;
    const { chatId: contextId } = session;
    const cut = await findCut(client, contextId, pageId, this.signal).catch(unlessUnsupported);
    if (!cut) return undefined;
    const tasks = await allTasks(client, { contextId, historyLength: 0 }, this.signal);
    const from = tasks.findIndex(({ id }) => id === cut.taskId);
    for (const { id, status } of from < 0 ? [] : newestFirst(tasks.slice(from))) {
      markRead(id);
      if (!isTerminal(status.state)) await cancelIfOpen(client, { id });
    }
    return cut;
  }

  /** The agent gives the message a task of its own, or with `whenBusy: 'steer'` to the busy one. */
  private async send(note: ChatNote): Promise<TaskFollower> {
    const { client, session, stops } = this.context;
    this.signal.throwIfAborted();
    const at = [...session.followers].findLast(({ taskId }) => taskId)?.place;
    const content = this.contentWith({ ...note, at });
    // With `answerByContext` it would answer a question that the page has left open, or has not seen.
    const metadata = { ...content.metadata, steer: true };
    const message: Message = { ...content, role: 'ROLE_USER', contextId: session.chatId, metadata };
    // A stop must not abort this send, because only the agent's answer tells which task to cancel.
    // So the request does not own this follower yet.
    const follower = new TaskFollower(client, session);
    await follower.open({ message, metadata: this.given.body });
    const busy = session.followerOf(follower.taskId);
    if (this.signal.aborted) {
      this.markSent(follower);
      if (this.cancels) stops.stop(busy ?? follower, this.turn.replyId);
      follower.leave();
      this.signal.throwIfAborted();
    }

    if (busy) {
      follower.leave();
      busy.steer(message, this.emit);
    } else {
      follower.expect(message, this.emit);
      follower.start();
    }
    return this.own(busy ?? follower);
  }

  private markSent({ taskId }: TaskFollower): void {
    const { message, messageId } = this.given;
    // The user may have edited the message meanwhile, and that version is still unsent.
    if (taskId && unsent.get(message.id)?.messageId === messageId) unsent.delete(message.id);
  }

  private contentWith(note: ChatNote): Content {
    const { messageId, message } = this.given;
    return { messageId, parts: toA2AParts(message), metadata: extensionMetadata(note) };
  }
}
