import { generateId, type ChatRequestOptions, type ChatTransport } from 'ai';
import type { UIMessage, UIMessageChunk } from 'ai';
import { A2AClient } from '../../client/a2a-client.js';
import type { A2AClientOptions } from '../../client/options.js';
import { A2A_EXTENSIONS } from '../../protocol/extensions.js';
import type { JsonObject } from '../../protocol/model.js';
import { ChatSession } from './chat-session.js';
import { loadHistory } from './history.js';
import { Page } from './page.js';
import { hasUnsentAnswer } from './questions.js';
import { hasFailed, type Sink } from './replies.js';
import { Answering } from './requests/answering.js';
import type { ChatRequest, RequestContext } from './requests/chat-request.js';
import { streamOf } from './requests/request-stream.js';
import { Resumption } from './requests/resumption.js';
import { Sending, unsent } from './requests/sending.js';
import { Stops } from './stops.js';

/** With the client's back-off, about four minutes: enough for a server to restart. */
const RECONNECTS = 60;

/** About six seconds, after which the user is better served by an error. */
const RETRIES = 5;

/** How often each chat has been resumed. It is shared, as a page may make a transport per render. */
const resumes = new Map<string, number>();

/** How a chat reaches its agent. In a browser, `url` may be relative to the page. */
export interface A2AChatTransportOptions extends A2AClientOptions {
  /** Whether `stop()` cancels the task. Default true. */
  cancelOnStop?: boolean;
}

/**
 * Connects the AI SDK's `useChat` to an A2A agent. The chat's id is the A2A context, a message
 * starts or steers a task, and a task's question is a tool approval.
 *
 * @example
 * const transport = new A2AChatTransport({ url: '/.well-known/assistant/agent-card.json' });
 * const messages = await transport.loadMessages(id);
 * const chat = new Chat({ id, transport, messages, sendAutomaticallyWhen: hasUnsentAnswer });
 */
export class A2AChatTransport<
  Message extends UIMessage = UIMessage,
> implements ChatTransport<Message> {
  /** Tells `useChat` that a resumed reply comes from its start. */
  readonly resumeStreamIsReplay: boolean = true;
  private client: A2AClient | undefined;

  constructor(private readonly options: A2AChatTransportOptions) {}

  /** Sends the user's latest message or answer. The request's `body` goes as A2A `metadata`. */
  async sendMessages(
    request: Parameters<ChatTransport<Message>['sendMessages']>[0],
  ): Promise<ReadableStream<UIMessageChunk>> {
    const { messages, messageId, trigger, abortSignal } = request;
    abortSignal?.throwIfAborted();
    const context = this.contextOf(request, messages);
    const page = new Page(messages);
    const body = request.body as JsonObject | undefined;
    const [before, last] = [messages.at(-2), messages.at(-1)];
    // After a failure, `sendMessage()` with no argument tries the same message again.
    const isRetry = last && hasFailed(last) && !hasUnsentAnswer({ messages });
    const failed = isRetry && before && unsent.get(before.id);

    return this.streamOf(abortSignal, (emit) => {
      if (last?.role === 'user') {
        const isReplacing = trigger === 'regenerate-message' || messageId === last.id;
        const given = { message: last, messageId: isReplacing ? generateId() : last.id };
        return new Sending(context, page, { ...given, isReplacing, body }, emit);
      }
      return failed
        ? new Sending(context, page, { ...failed, message: before, body }, emit)
        : new Answering(context, page, { replyId: messageId ?? last?.id, body }, emit);
    });
  }

  /**
   * Picks up the replies that are under way, and the last one's open question or error. With none
   * of those, it gives null.
   */
  async reconnectToStream(
    request: ChatRequestOptions & { chatId: string; abortSignal?: AbortSignal },
  ): Promise<ReadableStream<UIMessageChunk> | null> {
    const { chatId, abortSignal } = request;
    resumes.set(chatId, (resumes.get(chatId) ?? 0) + 1);
    const resumption = new Resumption(this.contextOf(request));
    const { session } = resumption.context;
    const hasTasks = await session.track(resumption, resumption.list(abortSignal));
    if (!hasTasks || abortSignal?.aborted || resumption.signal.aborted) return null;
    return this.streamOf(abortSignal, (emit) => resumption.into(emit));
  }

  /**
   * All of a chat's messages, as a page that had stayed open would show them. It throws rather
   * than give only some.
   */
  async loadMessages(chatId: string): Promise<Message[]> {
    const { client, stops } = this.contextOf({ chatId });
    await stops.deliver();
    return (await loadHistory(client, chatId)) as Message[];
  }

  /**
   * Stops all of a chat's replies that this transport is writing. `useChat`'s own `stop()` does the
   * same, but tells the transport nothing once the latest reply has ended or has asked a question.
   */
  stop(chatId: string): void {
    this.stopAll(this.contextOf({ chatId }));
  }

  private streamOf(
    abortSignal: AbortSignal | undefined,
    begin: (emit: Sink) => ChatRequest,
  ): ReadableStream<UIMessageChunk> {
    return streamOf(begin, abortSignal, (request) => {
      const { chatId } = request.context.session;
      const before = resumes.get(chatId);
      queueMicrotask(() => {
        // `useChat` also aborts a resumed stream in order to resume again at once, which is no stop.
        if (resumes.get(chatId) !== before) request.leave(false);
        // It aborts only its latest request, but the user means all of the chat.
        else this.stopAll(request.context);
      });
    });
  }

  private stopAll({ session, stops }: RequestContext): void {
    const cancels = this.options.cancelOnStop !== false;
    for (const request of session.requests) request.leave(cancels);
    for (const follower of session.followers) {
      if (cancels) stops.stop(follower);
      else follower.leave();
    }
  }

  private contextOf(
    { chatId, headers }: ChatRequestOptions & { chatId: string },
    messages?: UIMessage[],
  ): RequestContext {
    const { reconnects = RECONNECTS, maxBackoffMs } = this.options;
    const client = headers ? this.makeClient(headers) : (this.client ??= this.makeClient());
    const session = ChatSession.of(this, chatId, messages);
    return { client, session, stops: new Stops(chatId, client, { reconnects, maxBackoffMs }) };
  }

  /** Made at the first request, since a page that is rendered on a server has no `location`. */
  private makeClient(extra?: ChatRequestOptions['headers']): A2AClient {
    const { cancelOnStop: _, url, headers, extensions = [], ...given } = this.options;
    const withExtra = async (): Promise<Record<string, string | undefined>> => {
      const own = Object.entries((typeof headers === 'function' ? await headers() : headers) ?? {});
      const added = new Headers(extra);
      return Object.fromEntries([...own.filter(([name]) => !added.has(name)), ...added]);
    };
    return new A2AClient({
      ...given,
      reconnects: given.reconnects ?? RECONNECTS,
      retries: given.retries ?? RETRIES,
      url: url && globalThis.location ? new URL(url, location.href) : url,
      headers: extra ? withExtra : headers,
      extensions: [...extensions, A2A_EXTENSIONS.transcript],
    });
  }
}
