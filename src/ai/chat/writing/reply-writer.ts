import type { UIMessageChunk } from 'ai';
import { noteOf } from '../../../protocol/chat-note.js';
import type { Message, Part, TaskState, TaskStatus } from '../../../protocol/model.js';
import { textOf } from '../../../protocol/parts.js';
import { isNotice, receiptsOf } from '../../../protocol/receipts.js';
import { isPaused, isTerminal } from '../../../protocol/task-state.js';
import {
  isUnusedAnswer,
  itemOf,
  type AnswerEntry,
  type OutputEntry,
  type TranscriptEntry,
} from '../../../protocol/transcript.js';
import { answeredChunks, answerFrom, answerIdOf, chunksOf } from '../questions.js';
import { questionOf, takesWords } from '../questions.js';
import type { ChatQuestion, QuestionRef, ShownQuestion } from '../questions.js';
import { replyIdOf, stateChunk, type Sink } from '../replies.js';
import { ArtifactWriter, TaskOutput } from './artifact-writer.js';

const ENDINGS: Partial<Record<TaskState, string>> = {
  TASK_STATE_FAILED: 'The task failed.',
  TASK_STATE_REJECTED: 'The task was rejected.',
};

/** Gives the sink for a reply, and is told the message that this replies to, if that is known. */
export type OpenReply = (replyId: string, to?: Message) => Sink | undefined;

/** A reply that is being written. With no sink its chunks are dropped: the page has them already. */
class Reply {
  readonly emit: Sink = (chunk) => this.sink?.(chunk);
  readonly artifacts: ArtifactWriter;

  constructor(
    readonly id: string,
    output: TaskOutput,
    public sink: Sink | undefined,
  ) {
    this.artifacts = new ArtifactWriter(output, this.emit);
  }
}

/** A question, and the reply that shows it. */
interface Asked extends ShownQuestion {
  reply: Reply;
}

/**
 * The one function from a task to what a chat shows of it. An open page gives it a task's events as
 * they come, and a reload gives it the stored ones.
 *
 * Each message that the user typed begins a new reply. An artifact stays in the reply where it
 * began, so a sentence that was being written when the user spoke is finished above their message.
 */
export class ReplyWriter {
  readonly output: TaskOutput;
  /** The id of the latest artifact, question or notice that has begun. */
  lastItem: string | undefined;
  /** The task's last status, once it has ended. */
  ending: TaskStatus | undefined;
  private readonly items = new Set<string>();
  /** The replies that can still grow. New output goes to the last. */
  private replies: Reply[] = [];
  private asked: Asked | undefined;
  /** The latest question that has an answer, which the skill may yet refuse. */
  private answered: Asked | undefined;
  private lastProgress: string | undefined;

  constructor(
    readonly taskId: string,
    private readonly openReply: OpenReply,
  ) {
    this.output = new TaskOutput(taskId);
  }

  /** The open question. */
  get question(): ShownQuestion | undefined {
    return this.asked;
  }

  /** The id of the reply that new output goes to. */
  get replyId(): string {
    return this.replies.at(-1)?.id ?? '';
  }

  write(entry: TranscriptEntry): void {
    const item = itemOf(entry);
    if (item && !this.items.has(item)) this.items.add((this.lastItem = item));
    // A status may be sent again, as with the receipt for a message.
    else if (item && 'status' in entry) return;

    if ('message' in entry) this.beginReply(entry.message);
    else if ('answer' in entry) this.writeAnswer(entry);
    else if ('artifact' in entry) this.writeOutput(entry);
    else this.writeStatus(entry.status);
  }

  /** Writes on from a question that the page shows, into this sink. */
  continueAfter({ ref, prompt }: ShownQuestion, sink: Sink): void {
    this.items.add((this.lastItem = ref.toolCallId));
    this.reply.sink = sink;
    this.asked = { ref, prompt, reply: this.reply };
  }

  /** Shows that the page's answer to the open question came too late, whatever became of that. */
  refuseAnswer(reason: string): void {
    this.closeQuestion((ref) => [errorChunk(ref, reason)]);
  }

  /** Another server's task may come with no opening message. */
  private get reply(): Reply {
    return this.replies.at(-1) ?? this.beginReply();
  }

  private beginReply(to?: Message): Reply {
    const id = replyIdOf(to?.messageId ?? this.taskId);
    const sink = this.openReply(id, to);
    const current = this.replies.at(-1);
    // Output stays in the current reply if the page has no reply for this message, as when another
    // tab sent it, or has begun that reply before.
    if (current?.sink && (!sink || this.replies.some((reply) => reply.id === id))) return current;
    const reply = new Reply(id, this.output, sink);
    this.replies.push(reply);
    reply.emit(stateChunk('unfinished'));
    return reply;
  }

  private writeOutput(entry: OutputEntry): void {
    const { artifactId } = entry.artifact;
    const reply = this.replies.find(({ artifacts }) => artifacts.has(artifactId)) ?? this.reply;
    reply.artifacts.apply(entry);
  }

  /** An answer from the buttons is part of the reply that asked. A typed one is a message. */
  private writeAnswer({ answer, byOther }: AnswerEntry): void {
    const { asked } = this;
    if (!asked) return;
    const { ref, reply } = asked;
    const isTyped =
      noteOf(answer) ?? (takesWords(ref) && !byOther && answer.messageId !== answerIdOf(ref));
    const given = isTyped ? { approved: true } : answerFrom(ref, answer.parts);
    this.closeQuestion(() => answeredChunks(ref, given));
    this.answered = asked;
    if (!isTyped || this.beginReply(answer) === reply) return;
    reply.emit(stateChunk('complete'));
    this.replies = [this.reply];
  }

  private writeStatus(status: TaskStatus): void {
    const { state, message } = status;
    const parts = message?.parts.filter((part) => !isNotice(part)) ?? [];
    const text = textOf(parts, '\n');
    const question = questionOf(this.taskId, status);
    const isDeclined = this.asked !== undefined && state === 'TASK_STATE_CANCELED';
    this.closeQuestion((ref) =>
      isDeclined
        ? answeredChunks(ref, { approved: false })
        : [errorChunk(ref, 'The question was closed with no answer.')],
    );
    const { suspensionId } = question?.ref ?? {};
    const isAskedAgain = suspensionId && suspensionId === this.answered?.ref.suspensionId;
    if (this.answered && (isAskedAgain || isUnusedAnswer(status))) {
      this.answered.reply.emit(errorChunk(this.answered.ref, text));
    }

    if (question) this.ask(question);
    else if (isTerminal(state)) this.end(status, parts, isDeclined);
    else if (message && isPaused(state)) this.say(message.messageId, [{ text }]);
    else if (message && message.messageId !== this.lastProgress) {
      this.lastProgress = message.messageId;
      this.reply.emit({ type: 'data-progress', data: { text }, transient: true });
    }
  }

  private ask(question: ChatQuestion): void {
    const { ref, prompt } = question;
    const { reply } = this;
    if (ref.wants !== 'approval') this.say(ref.toolCallId, [{ text: prompt }]);
    for (const earlier of this.replies.slice(0, -1)) complete(earlier);
    reply.artifacts.close();
    reply.artifacts.startStep();
    for (const chunk of chunksOf(question)) reply.emit(chunk);
    reply.emit(stateChunk('waiting'));
    reply.emit({ type: 'finish', finishReason: 'tool-calls' });
    this.replies = [reply];
    this.asked = { ref, prompt, reply };
    this.answered = undefined;
  }

  private closeQuestion(chunksFor: (ref: QuestionRef) => UIMessageChunk[]): void {
    if (!this.asked) return;
    const { ref, reply } = this.asked;
    this.asked = undefined;
    for (const chunk of chunksFor(ref)) reply.emit(chunk);
    // A new step begins. Otherwise `sendAutomaticallyWhen` could find a finished tool call in the
    // last step, and send again.
    reply.artifacts.startStep();
    reply.emit(stateChunk('unfinished'));
  }

  private end(status: TaskStatus, parts: Part[], isDeclined: boolean): void {
    const { state, message } = status;
    const { reply } = this;
    const text = textOf(parts, '\n');
    this.ending = status;
    if (state === 'TASK_STATE_CANCELED') {
      // The reply stays as it is, since a page that was stopped takes no more chunks.
      if (!isDeclined) reply.emit({ type: 'error', errorText: text || 'The task was canceled.' });
      return;
    }
    const failure = ENDINGS[state];
    if (failure) {
      for (const { artifacts } of this.replies) artifacts.breakOff();
      return fail(reply, text || failure);
    }
    if (message && this.output.isEmpty) this.say(message.messageId, parts);
    const refused = receiptsOf(message ?? {}).filter((receipt) => receipt.state === 'refused');
    for (const each of this.replies) {
      complete(each);
      const refusal = refused.find(({ messageId }) => replyIdOf(messageId) === each.id);
      if (refusal) fail(each, refusal.reason ?? 'The message was refused.');
    }
  }

  private say(artifactId: string, parts: Part[]): void {
    this.reply.artifacts.apply({ artifact: { artifactId, parts }, lastChunk: true });
  }
}

function complete({ artifacts, emit }: Reply): void {
  artifacts.close();
  emit(stateChunk('complete'));
  emit({ type: 'finish', finishReason: 'stop' });
}

function fail({ emit }: Reply, errorText: string): void {
  emit(stateChunk('failed', errorText));
  emit({ type: 'error', errorText });
}

function errorChunk({ toolCallId }: QuestionRef, errorText: string): UIMessageChunk {
  return { type: 'tool-output-error', toolCallId, errorText };
}
