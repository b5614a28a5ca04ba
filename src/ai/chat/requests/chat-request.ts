import type { A2AClient } from '../../../client/a2a-client.js';
import type { ChatSession, OpenRequest } from '../chat-session.js';
import type { Stops } from '../stops.js';
import { TaskFollower } from '../task-follower.js';
import type { OpenReply } from '../writing/reply-writer.js';

/** What each request of `useChat` works with. */
export interface RequestContext {
  client: A2AClient;
  session: ChatSession;
  stops: Stops;
}

/** One request of `useChat`, with the tasks that it follows. */
export abstract class ChatRequest implements OpenRequest {
  /** Whether it was given up by a stop that cancels its tasks. */
  cancels = false;
  private readonly left = new AbortController();
  private readonly followers: TaskFollower[] = [];

  constructor(readonly context: RequestContext) {}

  /** Aborts when the request is given up. */
  get signal(): AbortSignal {
    return this.left.signal;
  }

  abstract perform(): Promise<void>;

  leave(cancel: boolean): void {
    if (this.signal.aborted) return;
    const { session, stops } = this.context;
    this.cancels = cancel;
    this.left.abort();
    for (const follower of this.followers) {
      if (cancel && session.followers.has(follower)) stops.stop(follower);
      else follower.leave();
    }
  }

  /** A follower that is left along with this request. */
  follower(anyReply?: OpenReply): TaskFollower {
    this.signal.throwIfAborted();
    return this.own(new TaskFollower(this.context.client, this.context.session, anyReply));
  }

  protected own(follower: TaskFollower): TaskFollower {
    this.followers.push(follower);
    return follower;
  }
}
