import { compact, isJsonObject } from '../../protocol/json.js';
import type { Message, Part, StreamResponse, Task } from '../../protocol/model.js';
import { isPaused } from '../../protocol/task-state.js';
import { A2AClientError } from '../client-error.js';
import { TaskFollower } from '../streams/task-follower.js';
import type { Connection } from '../transport/connection.js';
import { hasReason, isUnsupported, unlessUnsupported } from '../transport/retry.js';
import { handleOf } from './result.js';
import type { RemoteCallOptions, RemoteHandle, RemoteInput } from './types.js';

/** A protocol event, or the task as it stood before an answer, whose output is not news. */
export type TurnEvent = StreamResponse & { before?: Task };

/** A task's events from one message to the next pause or end. */
export type Turn = AsyncGenerator<TurnEvent, void>;

export async function* startTurn(
  agent: Connection,
  input: RemoteInput,
  options: RemoteCallOptions,
  streams: boolean,
): Turn {
  const contextId = options.contextId ?? options.handle?.contextId;
  const message = compact({ ...messageOf(partsOf(input), options), contextId });
  // A blocking send tells the task's id only at its end: too late to cancel it or to re-attach.
  const needsId = options.onTask !== undefined || options.runId !== undefined;
  yield* deliver(agent, message, streams, needsId ? 'immediate' : 'blocking');
}

export async function* resumeTurn(
  agent: Connection,
  answer: unknown,
  handle: RemoteHandle,
  options: RemoteCallOptions,
  streams: boolean,
): Turn {
  const read = (): Promise<Task> => agent.getTask({ id: handle.taskId });
  if (answer === undefined) return yield* new TaskFollower(agent).from(await read());

  // An agent that cannot show a task can still take its answer.
  const before = await read().catch(unlessUnsupported);
  if (before && !awaitsAnswer(before, handle, options.messageId)) {
    return yield* new TaskFollower(agent).from(before);
  }
  if (before) yield { before };

  const { suspensionId } = before ? handleOf(before) : handle;
  const metadata = suspensionId ? { ...options.metadata, suspensionId } : options.metadata;
  const parts = [typeof answer === 'string' ? { text: answer } : { data: answer }];
  const message = compact({
    ...messageOf(parts, { ...options, metadata }),
    taskId: handle.taskId,
    contextId: handle.contextId || undefined,
  });
  try {
    // Never an immediate reply: on some servers that is the old pause, which looks like a new one.
    yield* deliver(agent, message, streams || options.onTask !== undefined, 'blocking');
  } catch (error) {
    if (!before || !mayHaveMovedOn(error)) throw error;
    const now = await read();
    if (awaitsAnswer(now, handleOf(before), message.messageId)) throw error;
    yield* new TaskFollower(agent).from(now);
  }
}

export async function* cancelTurn(
  agent: Connection,
  { taskId }: RemoteHandle,
  { metadata }: RemoteCallOptions,
): Turn {
  yield* new TaskFollower(agent).from(await agent.cancelTask({ id: taskId, metadata }));
}

async function* deliver(
  agent: Connection,
  message: Message,
  streams: boolean,
  otherwise: 'blocking' | 'immediate',
): Turn {
  if (streams && agent.card.capabilities.streaming) {
    let hasStarted = false;
    try {
      for await (const event of new TaskFollower(agent).send({ message })) {
        hasStarted = true;
        yield event;
      }
      return;
    } catch (error) {
      if (hasStarted || !isUnsupported(error)) throw error;
    }
  }
  const configuration = otherwise === 'immediate' ? { returnImmediately: true } : undefined;
  const reply = await agent.send({ message, configuration });
  if (reply.task) yield* new TaskFollower(agent).from(reply.task);
  else yield reply;
}

/** Whether the task still waits at the handle's question, and has not had this message. */
function awaitsAnswer(task: Task, handle: RemoteHandle, messageId: string | undefined): boolean {
  if (!isPaused(task.status.state)) return false;
  if (messageId && task.history?.some((message) => message.messageId === messageId)) return false;
  const open = handleOf(task);
  if (handle.suspensionId) return handle.suspensionId === open.suspensionId;
  // An agent may reword a question under a new id, so this weaker sign guards only a repeat.
  return !messageId || !handle.questionId || handle.questionId === open.questionId;
}

/** Whether an answer may have failed because an earlier attempt, or someone else's, got through. */
function mayHaveMovedOn(error: unknown): boolean {
  if (error instanceof A2AClientError) return error.code === 'TIMEOUT';
  return hasReason(error, 'UNSUPPORTED_OPERATION', 'INVALID_PARAMS', 'INVALID_REQUEST');
}

function messageOf(parts: Part[], { messageId, metadata }: RemoteCallOptions): Message {
  return { messageId: messageId ?? crypto.randomUUID(), role: 'ROLE_USER', parts, metadata };
}

function partsOf(input: RemoteInput): Part[] {
  if (typeof input === 'string') return [{ text: input }];
  if (isJsonObject(input)) return [{ data: input }];
  if (Array.isArray(input) && input.length > 0 && input.every(isPart)) return input;
  throw new TypeError(
    'The input must be a string, an object, or parts such as [{ data: [1, 2] }].',
  );
}

function isPart(value: unknown): value is Part {
  return isJsonObject(value) && ['text', 'raw', 'url', 'data'].some((content) => content in value);
}
