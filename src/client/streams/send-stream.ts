import type { Task, TaskStatus } from '../../protocol/model.js';
import type { SendMessageRequest } from '../../protocol/operations.js';
import { isPaused, isSettled } from '../../protocol/task-state.js';
import { A2AClientError } from '../client-error.js';
import type { Connection, Frame } from '../transport/connection.js';
import { isDrop, startTimer, unlessUnsupported, withRetries } from '../transport/retry.js';
import { followTask } from './follow-task.js';
import { TaskProgress, type Events } from './task-progress.js';
import { watchQuiet } from './watch-quiet.js';

interface SendStreamOptions {
  /** The pause that the message answers. */
  pause?: TaskStatus;
  /** Tells that the send's own stream did not bring every event. */
  onBreak?: () => void;
}

/**
 * Sends a message over a stream, and gives the events of the task that it starts or answers until
 * that pauses or ends, across as many connections as it takes.
 */
export async function* sendStream(
  connection: Connection,
  request: SendMessageRequest,
  { pause, onBreak }: SendStreamOptions = {},
): Events {
  const progress = new TaskProgress(connection, 'pause');
  const { view } = progress;
  const { taskId, messageId } = request.message;
  if (taskId) progress.noteAnswer(pause);
  let last: Frame['event'] | undefined;
  let isOnlyEcho = true;
  const look = async (scoped: Connection): Promise<Task | undefined> => {
    const id = view.id ?? (pause && !last ? taskId : undefined);
    const task = id ? await scoped.getTask({ id }) : undefined;
    return task && progress.isNews(task) ? task : undefined;
  };

  try {
    for await (const frame of watchQuiet(connection, (scoped) => open(scoped, request), look)) {
      last = frame.event;
      isOnlyEcho &&= last.message?.role === 'ROLE_USER' && last.message.messageId === messageId;
      if (frame.stored) {
        onBreak?.();
        return yield* progress.catchUp(frame.stored);
      }
      // A snapshot may still show the pause that was just answered, but a status update that pauses
      // is always a new pause.
      if (last.statusUpdate && isPaused(last.statusUpdate.status.state)) progress.trustPauseIn(0);
      yield* progress.takeLive(frame);
      if (!last.artifactUpdate && progress.isOver) return;
    }
    if (isOnlyEcho)
      throw new A2AClientError('STREAM_ENDED', 'The stream had only our own message.');
    if (!view.id) return;
    // With no earlier pause to compare it with, a closing snapshot is taken at its word.
    if (!pause && last?.task && isPaused(last.task.status.state)) return;
    if (last?.message) {
      // A server can close a task's stream with a message, which hides how the task ended.
      const stored = await connection.getTask({ id: view.id }).catch(unlessUnsupported);
      if (!stored) return;
      yield* progress.catchUp(stored);
      if (isSettled(stored.status.state)) return;
      progress.hasClosingMessage = true;
    }
  } catch (error) {
    if (!last || !isDrop(error)) throw error;
    if (!view.id) {
      const why = 'The reply was cut off, and it has no task from which to read the rest.';
      throw new A2AClientError('STREAM_ENDED', why, { cause: error });
    }
  }
  onBreak?.();
  progress.trustPauseIn(connection.settings.maxBackoffMs);
  // Only a subscription tells whether anything still runs after a closing message.
  const polls = connection.prefersPolling && !progress.hasClosingMessage;
  yield* followTask(connection, view.id, progress, polls);
}

/** The stream's frames. Until the first has come, the request is tried again as any other is. */
async function* open(connection: Connection, request: SendMessageRequest): AsyncGenerator<Frame> {
  const closer = new AbortController();
  const scoped = connection.until(closer.signal);
  const { first, rest } = await withRetries(scoped.settings, scoped.signal, async () => {
    const frames = scoped.sendStreaming(request);
    const next = await frames.next();
    if (next.done) throw new A2AClientError('STREAM_ENDED', 'The stream closed with no event.');
    return { first: next.value, rest: frames };
  });
  // A reply of messages has no task to read, and is whole only once its stream has closed.
  const { idleTimeoutMs } = connection.settings;
  const giveUp = (): void => {
    const why = `The stream neither closed nor had an event for ${idleTimeoutMs} ms.`;
    closer.abort(new A2AClientError('TIMEOUT', why));
  };
  let hasTask = false;
  let clear: (() => void) | undefined;
  try {
    for (let next: IteratorResult<Frame> = { value: first }; !next.done;) {
      yield next.value;
      hasTask ||= !next.value.event.message;
      if (!hasTask) clear = startTimer(idleTimeoutMs, giveUp);
      next = await rest.next();
      clear?.();
    }
  } finally {
    clear?.();
    await rest.return(undefined);
  }
}
