import { hasReason, startTimer, statusOf } from '../../../client/transport/retry.js';
import type { Amendment, Page } from '../page.js';
import { openQuestionsIn, requestChunk, takesWords } from '../questions.js';
import type { Answer, OpenQuestion, ShownQuestion } from '../questions.js';
import type { Sink } from '../replies.js';
import type { TaskFollower } from '../task-follower.js';
import type { Answers, Content } from './answers.js';

/** What a skill is told when the user types while it waits for a yes or a no. */
const DECLINED: Answer = { approved: false, reason: 'The user sent a new message instead.' };

/** A task that asks again after this many declines is canceled. */
const MAX_DECLINES = 10;

/** How long a new message waits for a declined task to finish what it has to say. */
const PATIENCE_MS = 10_000;

/**
 * What a new message does to the questions that are open on its page. An approval is declined, so
 * that "Make it 40" leaves no 50 to be paid as well. An answer that was given and never sent is
 * sent. A question in words that comes just before the message takes it as its answer.
 */
export class Settlement {
  /** By the id of their reply. */
  private readonly amendments = new Map<string, Amendment>();

  /** Takes the buttons of the approvals away at once. `isOpen` says which questions to settle. */
  constructor(
    private readonly page: Page,
    private readonly answers: Answers,
    private readonly isOpen: (question: OpenQuestion) => boolean,
  ) {
    for (const { replyId, ref, answer } of this.questions()) {
      if (!answer && ref.wants === 'approval' && !ref.isSecret) page.answer(replyId, ref, DECLINED);
    }
  }

  /** Gives the follower of the task that took the message as an answer, if one did. */
  async settle(message: Content | undefined, sink: Sink): Promise<TaskFollower | undefined> {
    const { messages } = this.page;
    const lastReply = messages[messages.findLastIndex(({ role }) => role === 'user') - 1];
    let follower: TaskFollower | undefined;
    // The questions are read from the page again, since a message sent just before this one may
    // have settled some.
    for (const question of this.questions()) {
      const words = question.replyId === lastReply?.id ? message : undefined;
      follower = await this.settleTask(question, words, sink).catch((error: unknown) => {
        // A question that is gone, or that only others may answer, must not block the chat.
        if (statusOf(error) !== 403 && !hasReason(error, 'TASK_NOT_FOUND')) throw error;
        return undefined;
      });
      await this.show();
    }
    return follower;
  }

  /** After a failure, gives the questions that were not reached their buttons back. */
  giveUp(): void {
    for (const question of this.questions()) {
      if (!this.amendments.has(question.replyId)) this.amend(question).sink(requestChunk(question));
    }
  }

  /** Puts on the page what has become of the questions since it was last told. */
  async show(): Promise<void> {
    for (const amendment of this.amendments.values()) await amendment.flush();
  }

  private questions(): OpenQuestion[] {
    return openQuestionsIn(this.page.messages).filter(this.isOpen);
  }

  /** A task may go on to another question, as when a model has called two tools. */
  private async settleTask(
    first: OpenQuestion,
    words: Content | undefined,
    next: Sink,
  ): Promise<TaskFollower | undefined> {
    const { answers } = this;
    const amendment = this.amend(first);
    const { sink } = amendment;
    const given = first.answer?.reason === DECLINED.reason ? undefined : first.answer;
    // The page showed the question as declined in advance. That is reset, so that the task's own
    // record can say what happened.
    if (first.answer && !given) sink(requestChunk(first));
    let question: ShownQuestion | undefined = first;
    for (let count = 0; question; count++) {
      let follower: TaskFollower;
      if (given && count === 0) follower = await answers.press(question, given, sink);
      else if (question.ref.isSecret) break;
      else if (takesWords(question.ref)) {
        if (!words) break;
        const delivery = await answers.deliver(question, words, sink, { next, isImplied: true });
        await amendment.flush();
        if (delivery.isTaken) return delivery.follower;
        follower = delivery.follower;
      } else if (count < MAX_DECLINES)
        follower = await answers.press(question, DECLINED, sink, true);
      else ({ follower } = await answers.deliver(question, undefined, sink));

      const shown = follower.done.then(() => amendment.flush());
      await within(PATIENCE_MS, shown);
      await amendment.flush();
      const asked: ShownQuestion | undefined = follower.writer.question;
      question = asked?.ref.toolCallId === question.ref.toolCallId ? undefined : asked;
    }
    return undefined;
  }

  private amend({ replyId }: OpenQuestion): Amendment {
    const amendment = this.page.amend(replyId);
    this.amendments.set(replyId, amendment);
    return amendment;
  }
}

async function within(ms: number, work: Promise<void>): Promise<void> {
  let clear!: () => void;
  const time = new Promise<void>((resolve) => (clear = startTimer(ms, resolve)));
  await Promise.race([work, time]).finally(clear);
}
