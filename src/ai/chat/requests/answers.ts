import { hasReason } from '../../../client/transport/retry.js';
import type { JsonObject, Message } from '../../../protocol/model.js';
import type { ChatRequest } from './chat-request.js';
import type { Page } from '../page.js';
import { answerIdOf, openQuestionsIn, partsOfAnswer, requestChunk } from '../questions.js';
import type { Answer, ShownQuestion } from '../questions.js';
import type { Sink } from '../replies.js';
import { stoppedTasks } from '../stops.js';
import type { TaskFollower } from '../task-follower.js';

export type Content = Pick<Message, 'messageId' | 'parts' | 'metadata'>;

/** Brings a page's answers to their tasks. */
export class Answers {
  constructor(
    private readonly request: ChatRequest,
    private readonly page: Page,
    private readonly body: JsonObject | undefined,
  ) {}

  /**
   * Sends the answer of a question's buttons. If that fails, the buttons come back. An `isImplied`
   * answer is not the user's own, so if it comes too late they are only shown the one that counted.
   */
  async press(
    question: ShownQuestion,
    answer: Answer,
    sink: Sink,
    isImplied = false,
  ): Promise<TaskFollower> {
    const { ref } = question;
    const parts = partsOfAnswer(ref, answer);
    try {
      const content = parts && { messageId: answerIdOf(ref), parts };
      return (await this.deliver(question, content, sink, { isImplied })).follower;
    } catch (error) {
      sink(requestChunk(question));
      throw error;
    }
  }

  /**
   * Answers a question, or with no `content` cancels its task, and follows that task from the
   * question on. `sink` is of the reply that asked, and `next` of the reply to a typed answer.
   */
  async deliver(
    question: ShownQuestion,
    content: Content | undefined,
    sink: Sink,
    { next, isImplied }: { next?: Sink; isImplied?: boolean } = {},
  ): Promise<{ follower: TaskFollower; isTaken: boolean }> {
    const { taskId, suspensionId } = question.ref;
    const { client, session, stops } = this.request.context;
    const { signal } = this.request;
    const follower = this.request.follower();
    const start = (refusal?: string): void => {
      signal.throwIfAborted();
      follower.start({ question, sink, messages: this.page.messages, refusal });
    };
    let refusal: string | undefined;
    try {
      if (content) {
        const metadata = { ...content.metadata, suspensionId };
        const message = { ...content, taskId, contextId: session.chatId, metadata };
        await follower.open({ message: { ...message, role: 'ROLE_USER' }, metadata: this.body });
        if (next) follower.expect(content, next);
        start();
        return { follower, isTaken: true };
      }
      // Another tab may have answered the question, and the task that has gone on is then left alone.
      await client.cancelTask({ id: taskId, metadata: { suspensionId } }, { abortSignal: signal });
    } catch (error) {
      // The answer may have arrived, and set the task going.
      if (this.request.cancels) {
        const asking = openQuestionsIn(this.page.messages).find(({ ref }) => ref.taskId === taskId);
        if (asking) stoppedTasks.set(asking.replyId, taskId);
        stops.cancel({ id: taskId });
      }
      if (!hasReason(error, 'UNSUPPORTED_OPERATION', 'TASK_NOT_CANCELABLE')) throw error;
      refusal = error.message;
    }
    await follower.open({ id: taskId });
    start(isImplied ? undefined : refusal);
    return { follower, isTaken: refusal === undefined };
  }
}
