import type { UIMessageChunk } from 'ai';
import { ChatRequest, type RequestContext } from './chat-request.js';
import type { Sink } from '../replies.js';

/**
 * Picks tasks up from their start, as after a reload. One stream must carry all their replies, and
 * `useChat` empties its message whenever the stream names another. So a reply is written again from
 * its first chunk each time that the stream comes back to it.
 */
export class Resumption extends ChatRequest {
  private readonly replies = new Map<string, UIMessageChunk[]>();
  private current: string | undefined;

  constructor(
    context: RequestContext,
    private readonly taskIds: string[],
    private readonly emit: Sink,
  ) {
    super(context);
  }

  async perform(): Promise<void> {
    const following: Promise<void>[] = [];
    try {
      for (const id of this.taskIds) {
        const follower = this.follower((replyId) => (chunk) => this.write(replyId, chunk));
        // A message that is sent meanwhile must know where the page stands.
        await this.context.session.writes.run(async () => {
          await follower.open({ id });
          this.signal.throwIfAborted();
          follower.start();
        });
        following.push(follower.done);
      }
      await Promise.all(following);
    } finally {
      this.leave(false);
    }
  }

  private write(replyId: string, chunk: UIMessageChunk): void {
    const chunks = this.replies.get(replyId) ?? [];
    this.replies.set(replyId, chunks);
    if (chunk.type === 'error') {
      // An error is the chat's only while its reply is the last.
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
