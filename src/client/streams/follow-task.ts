import { A2AError } from '../../protocol/errors.js';
import type { StreamResponse, Task } from '../../protocol/model.js';
import { A2AClientError } from '../client-error.js';
import type { Connection, Frame } from '../transport/connection.js';
import { backOff, hasReason, isDrop, isUnsupported } from '../transport/retry.js';
import { TaskProgress, type Events, type Until } from './task-progress.js';
import { watchQuiet } from './watch-quiet.js';

/** A connection that lasted this long was healthy, even if a proxy then cut it for its silence. */
const HEALTHY_MS = 5000;

/** How a subscription ended. `unusable` means that another would fare no better. */
interface Ending {
  how: 'over' | 'empty' | 'cut' | 'unusable';
  /** The agent closed it by itself, or said that it has no run of this task. */
  foundNoRun?: boolean;
  cause?: unknown;
}

/** Yields this snapshot, and follows the task from there. */
export async function* followFrom(
  connection: Connection,
  task: Task,
  until: Until = 'pause',
): Events {
  const progress = new TaskProgress(connection, until);
  yield progress.take({ event: { task } });
  const polls = connection.prefersPolling || !connection.card.capabilities.streaming;
  if (!progress.isOver) yield* followTask(connection, task.id, progress, polls);
}

/**
 * Gives a task's events as one sequence, with nothing lost or repeated. It subscribes, from the last
 * event id where there is one. The stored task is the truth: it is read whenever a subscription is
 * refused, quiet or ends with no news, and it is polled once subscriptions have proved useless.
 * With `polls` it is polled from the start, and subscribed to only if it cannot be read.
 */
export async function* followTask(
  connection: Connection,
  id: string,
  progress: TaskProgress,
  polls = !connection.card.capabilities.streaming,
): Events {
  const { settings, signal } = connection;
  const { view } = progress;
  let maySubscribe = polls && Boolean(connection.card.capabilities.streaming);
  let failures = 0;
  let quietPolls = 0;
  let wasBack = false;
  for (;;) {
    const before = view.fingerprint();
    const startedAt = Date.now();
    const ending: Ending = polls ? { how: 'unusable' } : yield* subscribe(connection, id, progress);
    if (ending.how === 'over') return;
    const hasLasted = Date.now() - startedAt > HEALTHY_MS;
    if (!ending.cause && !polls && hasLasted) failures = 0;
    polls = ending.how === 'unusable';

    let { cause } = ending;
    let stored: Task | undefined;
    if (polls || view.fingerprint() === before) {
      stored = await connection.getTask({ id }).catch((error: unknown) => {
        signal?.throwIfAborted();
        const isHidden = isUnsupported(error) || hasReason(error, 'TASK_NOT_FOUND');
        if (maySubscribe && isHidden) polls = maySubscribe = false;
        if (polls && !isDrop(error)) throw unreadable(view.id, error, ending.cause);
        if (!isUnsupported(error)) cause = error;
        return undefined;
      });
    }
    // After a cut, the next subscription may replay the missed events, so a task that is still at
    // work is not caught up from its snapshot. This package's servers replay exactly, so after an
    // outage the same holds for a task in any state.
    const mayReplay = connection.isOurs && progress.lastEventId && ending.cause && !wasBack;
    wasBack = stored !== undefined;
    if (stored && (ending.how !== 'cut' || (progress.isNews(stored) && !mayReplay))) {
      yield* progress.catchUp(stored);
      if (ending.how === 'cut' ? progress.isOver : progress.canRest) return;
    }

    const hasMoved = view.fingerprint() !== before;
    if (hasMoved) failures = quietPolls = 0;
    if (progress.hasClosingMessage) {
      progress.hasClosingMessage = !hasMoved && (!stored || view.changesTo(stored).length === 0);
      // The official SDKs end a run at its first message, and leave its task `working` for ever.
      if (progress.hasClosingMessage && stored && ending.foundNoRun && !hasLasted) return;
    }
    polls ||= stored !== undefined && failures >= settings.reconnects;
    if (polls && stored) {
      failures = 0;
      await backOff(settings, quietPolls++, signal);
    } else if (failures < settings.reconnects) await backOff(settings, failures++, signal, cause);
    else throw !view.id && cause ? cause : endedEarly(id, cause);
  }
}

async function* subscribe(
  connection: Connection,
  id: string,
  progress: TaskProgress,
): AsyncGenerator<StreamResponse, Ending> {
  const { lastEventId, view } = progress;
  let isAligned = lastEventId !== undefined || !view.id;
  let isEmpty = true;
  let hasOpened = false;
  progress.mayHaveGaps ||= Boolean(view.id) && !(isAligned && connection.isOurs);
  const open = (scoped: Connection): AsyncIterable<Frame> =>
    scoped.subscribe(id, { lastEventId, onOpen: () => (hasOpened = true) });
  const look = async (scoped: Connection): Promise<Task | undefined> => {
    const task = await scoped.getTask({ id });
    return progress.isNews(task) ? task : undefined;
  };

  try {
    for await (const frame of watchQuiet(connection, open, look)) {
      const { task, artifactUpdate, statusUpdate } = frame.event;
      isEmpty = false;
      isAligned ||= task !== undefined;
      // With no snapshot first, there is no telling what came between the connections.
      const isCompleted = statusUpdate?.status.state === 'TASK_STATE_COMPLETED';
      if ((artifactUpdate || isCompleted) && !isAligned) return { how: 'unusable' };
      if (task) yield* progress.catchUp(task, frame.id);
      else yield* progress.takeLive(isAligned ? frame : { event: frame.event });
      if (!artifactUpdate && progress.isOver) return { how: 'over' };
      if (frame.stored) return { how: 'cut' };
    }
  } catch (cause) {
    connection.signal?.throwIfAborted();
    // Servers refuse the subscription of a task that has just ended with all sorts of errors.
    if (!isDrop(cause)) {
      return { how: 'unusable', cause, foundNoRun: hasReason(cause, 'TASK_NOT_FOUND') };
    }
    return hasOpened ? { how: 'cut' } : { how: 'cut', cause };
  }
  if (isEmpty) return { how: 'empty' };
  return { how: progress.canRest ? 'over' : 'cut', foundNoRun: true };
}

/** The error to throw when a task can be neither subscribed to nor read. */
function unreadable(taskId: string | undefined, readError: unknown, refusal: unknown): unknown {
  if (!isUnsupported(readError)) return readError;
  if (refusal && !isUnsupported(refusal)) return refusal;
  return taskId ? endedEarly(taskId, readError) : readError;
}

function endedEarly(taskId: string, cause?: unknown): A2AClientError {
  const why =
    cause instanceof A2AError || cause instanceof A2AClientError ? ` ${cause.message}` : '';
  const message = `The stream of task ${taskId} ended before the task did, and could not be resumed.`;
  return new A2AClientError('STREAM_ENDED', message + why, { taskId, cause });
}
