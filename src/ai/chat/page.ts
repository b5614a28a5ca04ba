import type { UIMessage, UIMessageChunk } from 'ai';
import type { Answer, QuestionRef } from './questions.js';
import { emptyReply, withChunks, type Sink } from './replies.js';

/** Collects chunks for an earlier reply, and puts them on the page when it is flushed. */
export interface Amendment {
  sink: Sink;
  flush(): Promise<void>;
}

/**
 * The messages that `useChat` has handed over with a request. A request's stream can write only
 * its own reply, yet a new message also settles the questions in earlier ones. So those are changed
 * in place, and the page shows the change with the stream's next chunk. A page that has frozen its
 * messages keeps the old buttons, and is told that it is too late when one is pressed.
 */
export class Page {
  constructor(readonly messages: UIMessage[]) {}

  has(id: string): boolean {
    return this.messages.some((message) => message.id === id);
  }

  /** Keeps a reply's place, if its message has been followed by another before it could begin. */
  reserve(messageId: string, replyId: string): void {
    const at = this.messages.findIndex(({ id }) => id === messageId);
    if (at < 0 || this.has(replyId) || !Object.isExtensible(this.messages)) return;
    this.messages.splice(at + 1, 0, emptyReply(replyId));
  }

  /**
   * Answers a question as its buttons would. The message is replaced, so that a page which renders
   * only what is new sees it. The list is the page's own only until the request's first chunk.
   */
  answer(replyId: string, { toolCallId }: QuestionRef, answer: Answer): void {
    const at = this.messages.findIndex(({ id }) => id === replyId);
    const reply = this.messages[at] as UIMessage;
    const parts = reply.parts.map((part) =>
      'approval' in part && part.toolCallId === toolCallId
        ? { ...part, state: 'approval-responded', approval: { ...part.approval, ...answer } }
        : part,
    );
    Reflect.set(this.messages, at, { ...reply, parts });
  }

  /** Gives the message with this one's id its content, if the page has such a message. */
  overwrite({ id, parts, metadata }: UIMessage): void {
    const shown = this.messages.find((message) => message.id === id) ?? {};
    Reflect.set(shown, 'parts', parts);
    Reflect.set(shown, 'metadata', metadata);
  }

  amend(replyId: string): Amendment {
    const before = { ...(this.messages.find(({ id }) => id === replyId) as UIMessage) };
    const chunks: UIMessageChunk[] = [];
    let flushed = 0;
    let last = Promise.resolve();
    const write = async (): Promise<void> => {
      // A later request may have changed the reply since, so it is not written again without news.
      if (chunks.length === flushed) return;
      flushed = chunks.length;
      this.overwrite(await withChunks(before, chunks.slice()));
    };
    return { sink: (chunk) => void chunks.push(chunk), flush: () => (last = last.then(write)) };
  }
}
