import type { Message } from '../../protocol/model.js';
import { spokenText } from '../reply-text.js';
import { TaskView } from '../streams/task-view.js';
import type { Connection } from '../transport/connection.js';
import { Narration } from './narration.js';
import { OutputTracker } from './output-tracker.js';
import { handleOf } from './pauses.js';
import { toResult, type TurnContext } from './result.js';
import { wordsOf } from './spoken-reply.js';
import type { Turn } from './turns.js';
import type { RemoteHandle, RemoteResult, RemoteStreamEvent } from './types.js';

interface TurnListener {
  onTask(handle: RemoteHandle): Promise<void>;
  onEvent?(event: RemoteStreamEvent): void;
}

/** Folds a turn's messages, snapshots and updates into one result, and reports what is new. */
export async function readTurn(
  agent: Pick<Connection, 'isOurs'>,
  turn: Turn,
  runId: string,
  listener: TurnListener,
): Promise<RemoteResult> {
  let view = new TaskView();
  let output = new OutputTracker();
  const emit = (events: RemoteStreamEvent[]): void => events.forEach((e) => listener.onEvent?.(e));
  const narration = new Narration();
  const context: TurnContext = {};
  let message: Message | undefined;
  let isJoining = false;
  let hasStatus = false;
  let isUnbroken = false;
  let spoken = '';

  for await (const event of turn) {
    const { before, task, statusUpdate, artifactUpdate } = event;
    isUnbroken ||= event.isUnbroken === true;
    if (event.isForwarded) [view, output] = [new TaskView(), new OutputTracker()];
    const isFirst = !view.id;
    view.apply(before ? { task: before } : event);
    const known = isFirst && view.task;
    if (known) await listener.onTask(handleOf(known));

    if (before) output.ofTask((context.before = before));
    if (task) emit(output.ofTask(task));
    if (artifactUpdate) emit(output.ofUpdate(artifactUpdate));
    const status = (task ?? statusUpdate)?.status;
    if (status) emit([{ type: 'status', status }]);
    hasStatus ||= status !== undefined;
    // This package's agents put a reply where it belongs, so their other words are only progress.
    if (!agent.isOurs) narration.take(event);

    if (event.message) {
      // Some agents stream one reply as a run of messages, and some first echo the caller's.
      const isOwn = event.message.role === 'ROLE_AGENT';
      if (isJoining && message?.role === event.message.role)
        message.parts.push(...event.message.parts);
      else if (isOwn || message?.role !== 'ROLE_AGENT')
        message = { ...event.message, parts: [...event.message.parts] };
      const text = hasStatus || !isOwn ? '' : spokenText(event.message.parts);
      if (text) emit([{ type: 'text-delta', text }]);
      spoken += text;
    } else if (status?.message) message = undefined;
    isJoining = event.message !== undefined;
  }

  // Some agents reply under the user's role. Such a message counts as the reply only if no status
  // came with it.
  if (hasStatus && message?.role !== 'ROLE_AGENT') message = undefined;
  // If an agent replies to an answer with only a message, the view still shows the old pause, which
  // is over.
  const isReplyOnly = message && !hasStatus;
  const task = isReplyOnly ? undefined : view.task;
  const words = task && !message ? wordsOf(task, narration, isUnbroken) : {};
  const result = toResult(runId, task, message, { ...context, ...words });
  if (result.text && result.text !== spoken && !output.hasText) {
    emit([{ type: 'text-delta', text: result.text }]);
  }
  emit([{ type: 'finish', result }]);
  return result;
}
