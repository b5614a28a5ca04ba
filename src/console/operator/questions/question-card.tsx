import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { TaskDetail, TaskSummary } from '../../../admin/replies.js';
import { AnswerForm } from '../../forms/answer-form.js';
import { forget } from '../../shared/kept.js';
import { Payload } from '../../shared/payload.js';
import { plainProblems } from '../../shared/plain-errors.js';
import { RelativeTime } from '../../shared/time.js';
import { useAction } from '../../shared/use-action.js';
import { useOperator } from '../parts/use-operator.js';
import { cardKeyOf, nameAfterRefusal } from './card-key.js';
import { isSettled, verdictOf, type Fate } from './fate.js';
import { Outcome, type OwnAnswer } from './outcome.js';

/**
 * Answers the task's question. The request stays open until the skill has checked the answer,
 * or for a minute. After that the task's events tell what became of it.
 */
export function useAnswer(task: TaskSummary, onReply?: () => void): OwnAnswer {
  const { id, question } = task;
  const { api } = useOperator();
  const action = useAction();
  const [success, setSuccess] = useState<string>();
  /** A child's question has a new id after a refusal, which the page may not have read yet. */
  const currentId = async (): Promise<string | undefined> => {
    if (!action.error || !nameAfterRefusal(question?.name)) return question?.suspensionId;
    const now = await api.get<TaskDetail>(`/tasks/${id}`);
    return (cardKeyOf(now) === cardKeyOf(task) ? now.question : question)?.suspensionId;
  };
  const post = async (value: unknown): Promise<void> => {
    const content = typeof value === 'string' ? { text: value, literal: true } : { data: value };
    const body = { ...content, suspensionId: await currentId() };
    const { unconfirmedAnswer } = await api.post<TaskDetail>(`/tasks/${id}/answer`, body);
    if (unconfirmedAnswer !== undefined) return;
    const verdict = verdictOf(value);
    setSuccess(verdict === undefined ? 'Answer accepted.' : verdict ? 'Approved.' : 'Declined.');
  };
  const send = (value: unknown): void => void action.run(() => post(value)).then(onReply);
  return { ...action, success, send };
}

interface Props {
  /** As it was when it asked. */
  task: TaskSummary;
  answer: OwnAnswer;
  fate: Fate;
  header?: ComponentChildren;
}

/** A paused task's question, with a form for its answer while it is open. */
export function QuestionCard({ task, answer, fate, header }: Props): JSX.Element {
  const { account } = useOperator();
  const { id, callerId, question, refusal, state, updatedAt } = task;
  const credentials = state === 'TASK_STATE_AUTH_REQUIRED';
  const isTaken = answer.phase === 'done';
  const isClosed = isTaken || (!answer.isBusy && fate.is !== 'open');
  const isOver = isTaken || isSettled(fate);
  const [draft] = useState(() => `answer ${cardKeyOf(task)}/`);
  useLayoutEffect(() => {
    if (isOver) forget(draft);
  }, [isOver]);
  const outcome = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    // Disabling the form takes the focus away. From here Tab leads to the next question.
    if (answer.phase === 'pending') outcome.current?.focus();
  }, [answer.phase]);

  return (
    <article class="card question">
      <div class="stack tight">
        {header}
        <h2 class="prose" dir="auto">
          {refusal?.prompt ?? question?.prompt ?? 'This question is too large to show in a list.'}
        </h2>
        <p class="muted">
          For <bdi>{callerId}</bdi> · asked <RelativeTime at={updatedAt} />
          {question?.expiresAt && !isClosed && (
            <>
              {' '}
              · expires <RelativeTime at={question.expiresAt} />
            </>
          )}
        </p>
        {refusal && answer.phase === 'idle' && !isClosed && (
          <p class="muted">The last answer was not accepted. {plainProblems(refusal.reason)}</p>
        )}
        <Payload value={question?.suspendPayload} />
      </div>
      <div class={isClosed ? 'answer closed' : 'answer'}>
        {question ? (
          <AnswerForm
            // A form that has done its job is emptied, so that no credentials stay in the page.
            key={credentials && isOver ? 'emptied' : 'open'}
            draft={credentials && isOver ? 'emptied/' : draft}
            schema={question.resumeSchema ?? {}}
            credentials={credentials}
            disabled={!account.canAct || answer.isBusy || isClosed}
            onAnswer={answer.send}
          />
        ) : (
          <a href={`#/tasks/${id}`}>Open the task to answer it</a>
        )}
        <div ref={outcome} class="outcome" tabIndex={-1}>
          <Outcome answer={answer} fate={fate} />
        </div>
      </div>
    </article>
  );
}
