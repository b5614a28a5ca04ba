import { takesMessages } from '../../protocol/extensions.js';
import type { Message, StreamResponse, Task, TaskStatus } from '../../protocol/model.js';
import { receiptFor, taskAfter, type MessageReceipt } from '../../protocol/receipts.js';
import { isPaused, isSettled } from '../../protocol/task-state.js';
import { A2AClientError } from '../client-error.js';
import { saysNothing, lastWords } from '../reply-text.js';
import { followFrom } from '../streams/follow-task.js';
import { sendStream } from '../streams/send-stream.js';
import type { Connection } from '../transport/connection.js';
import { outageWaiter } from '../transport/outage.js';
import { hasReason, isDrop, isUnsupported, unlessUnsupported } from '../transport/retry.js';
import { answerMessage, openingMessage } from './messages.js';
import { handleOf, isAtPause } from './pauses.js';
import type { RemoteCallOptions, RemoteHandle, RemoteInput } from './types.js';

/** A protocol event, or a fact about the turn. */
export type TurnEvent = StreamResponse & {
  /** The task as it stood before an answer, whose output is not news. */
  before?: Task;
  /** One stream has brought all the events of the turn. */
  isUnbroken?: true;
  /** A busy task had the turn's message, and ended without reading it. Those of its own task follow. */
  isForwarded?: true;
};

/** A task's events from one message to the next pause or end. */
export type Turn = AsyncGenerator<TurnEvent, void>;

/** How far a turn goes: to its result, with or without live output, or only to the first reply. */
type Delivery = 'result' | 'stream' | 'receipt';

export async function* startTurn(
  agent: Connection,
  input: RemoteInput,
  options: RemoteCallOptions,
  delivery: Delivery,
): Turn {
  // A blocking send tells the task's id only at its end: too late to cancel it or to re-attach.
  const needsId = options.onTask !== undefined || options.runId !== undefined;
  const how = needsId && delivery === 'result' ? 'stream' : delivery;
  const message = openingMessage(input, options);
  if (options.needsOwnTask && message.contextId && takesMessages(agent.card))
    message.metadata = { ...message.metadata, steer: false };
  for (let turn = deliver(agent, message, how, { needsId }); ;) {
    let receipt: MessageReceipt | undefined;
    for await (const event of turn) {
      receipt = receiptFor(event.task ?? event.statusUpdate ?? {}, message.messageId) ?? receipt;
      yield event;
    }
    const id = taskAfter(receipt);
    if (id === undefined) return;
    yield { isForwarded: true };
    turn = follow(agent, await agent.getTask({ id }), how);
  }
}

export async function* resumeTurn(
  agent: Connection,
  answer: unknown,
  handle: RemoteHandle,
  options: RemoteCallOptions,
  delivery: Delivery,
): Turn {
  const read = (): Promise<Task> => agent.getTask({ id: handle.taskId });
  if (answer === undefined) return yield* follow(agent, await read(), delivery);

  // An agent that cannot show a task can still take its answer.
  const before = await read().catch(unlessUnsupported);
  if (before && !awaitsAnswer(before, handle, options.messageId)) {
    return yield* follow(agent, before, delivery);
  }
  if (before) yield { before };

  const { suspensionId } = before ? handleOf(before) : handle;
  const message = answerMessage(answer, { ...handle, suspensionId }, options);
  try {
    // No immediate reply for a result: on some servers that is the old pause, which looks new.
    yield* deliver(agent, message, delivery === 'result' && options.onTask ? 'stream' : delivery, {
      pause: before?.status,
    });
  } catch (error) {
    if (!before || !mayHaveMovedOn(error)) throw error;
    const now = await read();
    if (awaitsAnswer(now, handleOf(before), message.messageId)) throw error;
    yield* follow(agent, now, delivery);
  }
}

/** Follows a task past the pause that the handle names, to its next pause or its end, through any outage. */
export async function* waitTurn(agent: Connection, handle: RemoteHandle): Turn {
  let hasLeft = false;
  const isOver = (task: Task): boolean => {
    const isThere = isAtPause(task, handle);
    // A pause with an id of its own is the same pause when it comes back. Any other is new.
    hasLeft = !isThere || (hasLeft && handle.questionId !== undefined);
    return hasLeft && isSettled(task.status.state);
  };
  const waitOut = outageWaiter(agent.settings, agent.signal);
  for (;;) {
    try {
      return yield* followFrom(agent, await agent.getTask({ id: handle.taskId }), isOver);
    } catch (error) {
      await waitOut(error);
    }
  }
}

/** The task as it stands. */
export async function* peekTurn(agent: Connection, { taskId }: RemoteHandle): Turn {
  yield { task: await agent.getTask({ id: taskId }) };
}

export async function* cancelTurn(
  agent: Connection,
  { taskId }: RemoteHandle,
  { metadata }: RemoteCallOptions,
): Turn {
  yield* followFrom(agent, await agent.cancelTask({ id: taskId, metadata }));
}

async function* deliver(
  agent: Connection,
  message: Message,
  delivery: Delivery,
  { needsId, pause }: { needsId?: boolean; pause?: TaskStatus },
): Turn {
  if (delivery === 'stream' && agent.card.capabilities.streaming) {
    let hasStarted = false;
    let isBroken = false;
    const onBreak = (): void => void (isBroken = true);
    try {
      for await (const event of sendStream(agent, { message }, { pause, onBreak })) {
        hasStarted = true;
        yield event;
      }
      if (!isBroken) yield { isUnbroken: true };
      return;
    } catch (error) {
      if (hasStarted || !isUnsupported(error)) throw error;
    }
  }
  const configuration = needsId || delivery === 'receipt' ? { returnImmediately: true } : undefined;
  const reply = await agent.send({ message, configuration });
  if (!reply.task) yield reply;
  else
    yield* follow(
      agent,
      delivery === 'receipt' ? reply.task : await withHistory(agent, reply.task),
      delivery,
    );
}

/** A task with only empty artifacts may have its reply in a history that a send leaves out. */
async function withHistory(agent: Connection, task: Task): Promise<Task> {
  const isEmpty =
    task.status.state === 'TASK_STATE_COMPLETED' && task.artifacts?.length && saysNothing(task);
  if (!isEmpty || agent.isOurs || lastWords(task.history)) return task;
  const stored = await agent.getTask({ id: task.id }).catch((error: unknown) => {
    agent.signal?.throwIfAborted();
    if (isDrop(error) && !isUnsupported(error)) throw error;
  });
  return stored ? { ...task, history: stored.history } : task;
}

async function* follow(agent: Connection, task: Task, delivery: Delivery): Turn {
  if (delivery === 'receipt') yield { task };
  else yield* followFrom(agent, task);
}

/** Whether the task still waits at the handle's question, and has not had this message. */
function awaitsAnswer(task: Task, handle: RemoteHandle, messageId: string | undefined): boolean {
  if (!isPaused(task.status.state)) return false;
  if (messageId && task.history?.some((message) => message.messageId === messageId)) return false;
  if (handle.suspensionId || handle.approvalId) return isAtPause(task, handle);
  if (!handle.questionId || isAtPause(task, handle)) return true;
  // The task shows another message, which is either the next question or the same one reworded. It
  // counts as the next if the history has an answer, or if a given `messageId` says this may be a repeat.
  return !messageId && !wasAnswered(task, handle.questionId);
}

function wasAnswered({ history = [] }: Task, questionId: string): boolean {
  const asked = history.findIndex(({ messageId }) => messageId === questionId);
  return asked >= 0 && history.slice(asked + 1).some(({ role }) => role === 'ROLE_USER');
}

/** Whether an answer may have failed because an earlier attempt, or someone else's, got through. */
function mayHaveMovedOn(error: unknown): boolean {
  if (error instanceof A2AClientError) return error.code === 'TIMEOUT';
  return hasReason(error, 'UNSUPPORTED_OPERATION', 'INVALID_PARAMS', 'INVALID_REQUEST');
}
