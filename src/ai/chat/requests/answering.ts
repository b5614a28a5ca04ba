import type { JsonObject } from '../../../protocol/model.js';
import { Answers } from './answers.js';
import { ChatRequest, type RequestContext } from './chat-request.js';
import type { Page } from '../page.js';
import { openQuestionsIn } from '../questions.js';
import type { Sink } from '../replies.js';

/** A request with no new message. It sends the answers that the user has given with buttons. */
export class Answering extends ChatRequest {
  /** `useChat` writes what is emitted to the message with the id `replyId`. */
  constructor(
    context: RequestContext,
    private readonly page: Page,
    private readonly given: { replyId: string | undefined; body: JsonObject | undefined },
    private readonly emit: Sink,
  ) {
    super(context);
  }

  async perform(): Promise<void> {
    const { page, given } = this;
    const answers = new Answers(this, page, given.body);
    const results = await Promise.allSettled(
      openQuestionsIn(page.messages).map(async (question) => {
        if (!question.answer) return;
        const { replyId, answer } = question;
        const amendment = replyId === given.replyId ? undefined : page.amend(replyId);
        try {
          const follower = await this.context.session.sends.run(() =>
            answers.press(question, answer, amendment?.sink ?? this.emit),
          );
          await follower.done;
        } finally {
          await amendment?.flush();
        }
      }),
    );
    for (const result of results) if (result.status === 'rejected') throw result.reason;
  }
}
