import type { StreamResponse, Task } from '../../protocol/model.js';
import { isPaused } from '../../protocol/task-state.js';
import { A2AClientError } from '../client-error.js';
import { hasOutput, saysNothing, isDraft, outputOf, spokenText } from '../reply-text.js';
import { TaskView } from '../streams/task-view.js';
import { Narration } from './narration.js';
import type { TurnContext } from './result.js';

/**
 * What the agent said outside its artifacts, and whether that is its reply. Throws if pieces of the
 * reply were missed.
 */
export function wordsOf(task: Task, narration: Narration, isUnbroken: boolean): TurnContext {
  const { state } = task.status;
  const isCompleted = state === 'TASK_STATE_COMPLETED';
  // After a failure the last words are a note of progress, and not the reason.
  if (!isCompleted && !isPaused(state)) return {};
  const words = narration.words(task, isUnbroken);
  const areWordsTheReply =
    saysNothing(task) || (isCompleted && !hasOutput(task) && narration.isContinuedBy(task));
  // A server stores only the latest chunk of a draft.
  const isDraftOnly = outputOf(task).some((one) => isDraft(one) && spokenText(one.parts));
  if (isCompleted && (areWordsTheReply ? words?.mayLackPieces : isDraftOnly && !isUnbroken)) {
    const message = `Task ${task.id} completed, but its agent sent the reply in pieces and has not kept them all. Only a stream that is not cut gets all of such a reply.`;
    throw new A2AClientError('REPLY_INCOMPLETE', message, { taskId: task.id });
  }
  return { lastWords: words?.message, areWordsTheReply: areWordsTheReply && words !== undefined };
}

/** The same events, with an artifact before the last one if the reply was spoken in statuses. */
export async function* withSpokenReply(
  events: AsyncIterable<StreamResponse>,
  isUnbroken: () => boolean,
): AsyncGenerator<StreamResponse, void> {
  const view = new TaskView();
  const narration = new Narration();
  for await (const event of events) {
    view.apply(event);
    narration.take(event);
    const { state } = (event.task ?? event.statusUpdate)?.status ?? {};
    const task = state === 'TASK_STATE_COMPLETED' ? view.task : undefined;
    const { lastWords, areWordsTheReply } = task ? wordsOf(task, narration, isUnbroken()) : {};
    if (task && lastWords && areWordsTheReply) {
      const { id: taskId, contextId } = task;
      const artifact = { artifactId: `${taskId}/statuses`, parts: lastWords.parts };
      yield { artifactUpdate: { taskId, contextId, artifact, lastChunk: true } };
    }
    yield event;
  }
}
