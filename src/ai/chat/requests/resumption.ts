import type { UIMessageChunk } from 'ai';
import type { Task } from '../../../protocol/model.js';
import { allTasks, isUnderWay, tasksToResume } from '../task-list.js';
import { ChatRequest } from './chat-request.js';
import type { Sink } from '../replies.js';

/**
 * Picks tasks up from their start, as after a reload. One stream must carry all their replies, and
 * `useChat` empties its message whenever the stream names another. So a reply is written again from
 * its first chunk each time that the stream comes back to it.
 */
export class Resumption extends ChatRequest {
  private readonly replies = new Map<string, UIMessageChunk[]>();
  private readonly reached = new Set<string>();
  private readonly skipped: ((replyId: string) => boolean)[] = [];
  private tasks: Task[] = [];
  private emit: Sink = () => {};
  private current: string | undefined;

  /** Reads the chat's tasks, and tells whether any is to be picked up. */
  async list(abortSignal: AbortSignal | undefined): Promise<boolean> {
    const { client, session, stops } = this.context;
    await stops.deliver();
    const request = { contextId: session.chatId, historyLength: 0 };
    this.tasks = await allTasks(client, request, abortSignal);
    return tasksToResume(this.tasks).length > 0;
  }

  into(emit: Sink): this {
    this.emit = emit;
    return this;
  }

  skip(isSkipped: (replyId: string) => boolean): void {
    this.skipped.push(isSkipped);
  }

  async perform(): Promise<void> {
    const following: Promise<void>[] = [];
    try {
      for (const id of tasksToResume(this.tasks)) {
        const follower = this.follower((replyId) => (chunk) => this.write(replyId, chunk));
        // A message that is sent meanwhile must know where the page stands.
        await this.context.session.writes.run(async () => {
          await follower.open({ id });
          this.signal.throwIfAborted();
          follower.start();
          this.reached.add(id);
        });
        following.push(follower.done);
      }
      await Promise.all(following);
    } finally {
      this.leave(false);
    }
  }

  /** A stop also cancels the tasks that the resume has not subscribed to yet. */
  override leave(cancel: boolean): void {
    const unreached = this.tasks.filter((task) => isUnderWay(task) && !this.reached.has(task.id));
    const cancels = cancel && !this.signal.aborted;
    super.leave(cancel);
    if (cancels) for (const { id } of unreached) this.context.stops.cancel({ id });
  }

  private write(replyId: string, chunk: UIMessageChunk): void {
    if (this.skipped.some((isSkipped) => isSkipped(replyId))) return;
    const chunks = this.replies.get(replyId) ?? [];
    this.replies.set(replyId, chunks);
    if (chunk.type === 'error') {
      // Only the last reply's error becomes the chat's `error`. An earlier one is just in that
      // reply's metadata.
      if ([...this.replies.keys()].at(-1) === replyId) this.emit(chunk);
      return;
    }
    if (this.current !== replyId) {
      this.current = replyId;
      this.emit({ type: 'start', messageId: replyId });
      for (const earlier of chunks) this.emit(earlier);
    }
    if (!('transient' in chunk)) chunks.push(chunk);
    this.emit(chunk);
  }
}
