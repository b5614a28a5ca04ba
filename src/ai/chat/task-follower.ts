import type { UIMessage } from 'ai';
import type { A2AClient } from '../../client/a2a-client.js';
import type { Place } from '../../protocol/chat-note.js';
import type { Message, StreamResponse } from '../../protocol/model.js';
import type { SendMessageRequest } from '../../protocol/operations.js';
import { receiptsOf } from '../../protocol/receipts.js';
import { itemOf, type TranscriptEntry } from '../../protocol/transcript.js';
import type { ChatSession } from './chat-session.js';
import type { ShownQuestion } from './questions.js';
import { replyIdOf, type Sink } from './replies.js';
import { markRead, markUnread } from './unread.js';
import { countThrough, entriesIn, entriesOf, transcriptOf } from './writing/entries.js';
import { ReplyWriter, type OpenReply } from './writing/reply-writer.js';

/** The wait before subscribing again to an agent that closes subscriptions at a pause. */
const RESUBSCRIBE_MS = 1000;

/** The question on the page from which a reply goes on. */
interface Continuation {
  question: ShownQuestion;
  /** Of the reply that shows it. */
  sink: Sink;
  messages: UIMessage[];
  /** Why the agent did not take the page's answer. */
  refusal?: string;
}

/** Writes a task to a page as it goes on, up to a question or the end of all that it led to. */
export class TaskFollower {
  /** Settles when it has nothing more to write. */
  done: Promise<void> = Promise.resolve();
  writer: ReplyWriter;
  /** The tasks to follow next: one that ends with messages unread hands them to new ones. */
  readonly later = new Set<string>();
  private readonly sinks = new Map<string, Sink>();
  private readonly connection = new AbortController();
  private events: AsyncIterator<StreamResponse> | undefined;
  private first: StreamResponse = {};
  private sent: Message | undefined;
  private lastEntry: TranscriptEntry | undefined;

  /** `anyReply` gives a sink for each reply that `expect` has given none. */
  constructor(
    private readonly client: A2AClient,
    private readonly session: ChatSession,
    private readonly anyReply?: OpenReply,
  ) {
    this.writer = this.writerFor('');
  }

  /** It is empty for an agent that replies with no task. */
  get taskId(): string {
    return this.writer.taskId;
  }

  /** How far the page has come. */
  get place(): Place {
    return { taskId: this.taskId, after: this.writer.lastItem };
  }

  /** Sends a message, or subscribes to a task. Resolves once the agent has taken that. */
  async open(request: SendMessageRequest | { id: string }): Promise<void> {
    this.sent = 'message' in request ? request.message : undefined;
    this.events = this.connect(request);
    const { value = {} } = (await this.events.next()) as { value?: StreamResponse };
    const { task, statusUpdate, artifactUpdate } = value;
    const named = 'id' in request ? request.id : request.message.taskId;
    this.first = value;
    this.writer = this.writerFor(
      task?.id ?? (statusUpdate ?? artifactUpdate)?.taskId ?? named ?? '',
    );
  }

  /** The reply to this message goes to this sink. */
  expect({ messageId }: Pick<Message, 'messageId'>, sink: Sink): void {
    this.sinks.set(replyIdOf(messageId), sink);
  }

  /** Writes what the page lacks of the task as it was opened, and follows it from there. */
  start(from?: Continuation): void {
    const { first, sent, writer } = this;
    const transcript = first.task && transcriptOf(first.task);
    if (from) this.writeAfter(from, transcript);
    else if (transcript) this.writeAll(transcript);
    else if (sent) this.writeAll([{ message: sent }, ...entriesIn(first)]);
    else this.writeAll(first.task ? entriesOf(first.task) : entriesIn(first));
    if (writer.taskId) markUnread(writer.taskId);
    this.done = this.session.track(this, this.follow());
    // The request that awaits `done` reports a failure. If that request has ended, nobody is left
    // to tell.
    this.done.catch(() => {});
  }

  /** The task has taken a message while it works. What it begins from now on is the reply to that. */
  steer(message: Message, sink: Sink): void {
    this.expect(message, sink);
    this.writer.write({ message });
  }

  /** Stops reading. The task goes on. */
  leave(): void {
    this.connection.abort();
    this.session.followers.delete(this);
    this.events?.return?.().catch(() => {});
  }

  private writeAfter(
    { question, sink, messages, refusal }: Continuation,
    transcript: TranscriptEntry[] | undefined,
  ): void {
    const { writer, sent } = this;
    const shown = transcript ? countThrough(transcript, question.ref.toolCallId) : 0;
    if (transcript) this.writeAll(transcript.slice(0, shown));
    else writer.output.recall(messages);
    writer.continueAfter(question, sink);
    if (refusal) writer.refuseAnswer(refusal);
    const answer = sent ? [{ answer: sent }] : [];
    this.writeAll(transcript?.slice(shown) ?? [...answer, ...entriesIn(this.first)]);
  }

  private async follow(): Promise<void> {
    const { signal } = this.connection;
    try {
      await this.readUntilQuestionOrEnd();
      for (const id of this.later) {
        await this.session.writes.run(() => this.moveTo(id));
        await this.readUntilQuestionOrEnd();
      }
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      this.leave();
    }
  }

  private async moveTo(id: string): Promise<void> {
    // A message that was sent just then may have gone to that task, and follows it already.
    if (!this.session.followerOf(id)) {
      await this.open({ id });
      this.connection.signal.throwIfAborted();
      this.writeAll(this.first.task ? entriesOf(this.first.task) : []);
      markUnread(id);
    }
    this.later.delete(id);
  }

  private async readUntilQuestionOrEnd(): Promise<void> {
    const { writer, connection } = this;
    for (let isRenewed = false; !writer.ending && !writer.question;) {
      const next = await this.events?.next();
      connection.signal.throwIfAborted();
      if (next && !next.done) {
        await this.session.writes.run(() => {
          connection.signal.throwIfAborted();
          this.writeAll(this.newsIn(next.value));
        });
      } else if (writer.taskId) {
        // A send's stream also ends where the task waits for other people's approval.
        if (isRenewed) await new Promise((resolve) => setTimeout(resolve, RESUBSCRIBE_MS));
        this.events = this.connect({ id: writer.taskId });
        isRenewed = true;
      } else {
        // A reply with no task may be several messages, so only its stream's end tells.
        writer.write({ status: { state: 'TASK_STATE_COMPLETED' } });
      }
    }
    markRead(writer.taskId);
    for (const { taskId } of receiptsOf(writer.ending?.message ?? {})) {
      if (taskId && !this.session.followerOf(taskId)) this.later.add(taskId);
    }
    await this.events?.return?.();
  }

  /** A new subscription begins with the whole task, of which the page lacks what followed its pause. */
  private newsIn(event: StreamResponse): TranscriptEntry[] {
    const transcript = event.task && transcriptOf(event.task);
    const pause = this.lastEntry && 'status' in this.lastEntry && itemOf(this.lastEntry);
    return transcript && pause
      ? transcript.slice(countThrough(transcript, pause))
      : entriesIn(event);
  }

  private writeAll(entries: TranscriptEntry[]): void {
    for (const entry of entries) this.writer.write((this.lastEntry = entry));
  }

  private writerFor(taskId: string): ReplyWriter {
    return new ReplyWriter(taskId, (id, to) => this.sinks.get(id) ?? this.anyReply?.(id, to));
  }

  private connect(request: SendMessageRequest | { id: string }): AsyncIterator<StreamResponse> {
    return this.client.streamReply(request, { abortSignal: this.connection.signal });
  }
}
