import type { UIMessage } from 'ai';
import type { TaskFollower } from './task-follower.js';

/** Runs jobs one after another. */
class Queue {
  private last: Promise<unknown> = Promise.resolve();

  run<T>(job: () => T | Promise<T>): Promise<T> {
    const result = this.last.then(job);
    this.last = result.catch(() => {});
    return result;
  }
}

/** A request of `useChat` that is under way. */
export interface OpenRequest {
  /** The ids on the page of the user's message that it sends, and of the reply to that. */
  readonly turn?: { messageId: string; replyId: string };
  /**
   * Ends the request early. If its message is on its way, it still waits for the task's id, in
   * order to cancel that.
   */
  leave(cancel: boolean): void;
  /** Keeps a resume from writing the replies that a new message has removed, or is about to settle. */
  skip?(isSkipped: (replyId: string) => boolean): void;
}

/** The sessions of all transports, since a page may make a new transport for each render. */
const sessions = new Set<ChatSession>();

/**
 * What the requests of one page have in common while any is under way. `useChat` makes a request
 * for each message and keeps the earlier ones open, but one task may be answering all of them.
 */
export class ChatSession {
  readonly requests = new Set<OpenRequest>();
  readonly followers = new Set<TaskFollower>();
  /** Keeps the page's messages in order on their way to the agent. */
  readonly sends = new Queue();
  /**
   * Pauses the writing of output while a message is on its way. Only the agent's answer tells
   * whether later output belongs above or below that message.
   */
  readonly writes = new Queue();

  private constructor(
    readonly transport: object,
    readonly chatId: string,
  ) {}

  static of(transport: object, chatId: string, messages: UIMessage[] = []): ChatSession {
    const ofChat = [...sessions].filter((session) => session.chatId === chatId);
    return (
      ofChat.find((session) => session.transport === transport) ??
      ofChat.find((session) => session.writesTo(messages)) ??
      new ChatSession(transport, chatId)
    );
  }

  /** The session lasts for as long as it has a request or a follower. */
  async track<T>(member: OpenRequest | TaskFollower, work: Promise<T>): Promise<T> {
    const members: Set<object> = 'place' in member ? this.followers : this.requests;
    sessions.add(this);
    members.add(member);
    try {
      return await work;
    } finally {
      members.delete(member);
      if (this.requests.size + this.followers.size === 0) sessions.delete(this);
    }
  }

  followerOf(taskId: string): TaskFollower | undefined {
    return [...this.followers].findLast((follower) => taskId && follower.taskId === taskId);
  }

  writesTo(messages: UIMessage[]): boolean {
    const ids = new Set(messages.map(({ id }) => id));
    return (
      [...this.requests].some(({ turn }) => turn && ids.has(turn.messageId)) ||
      [...this.followers].some(({ writer }) => ids.has(writer.replyId))
    );
  }
}
