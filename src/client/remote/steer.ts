import { A2AError } from '../../protocol/errors.js';
import { receiptFor, type MessageReceipt } from '../../protocol/receipts.js';
import { isPaused } from '../../protocol/task-state.js';
import type { Connection } from '../transport/connection.js';
import { steeringMessage } from './messages.js';
import type { RemoteCallOptions, RemoteHandle, RemoteInput } from './types.js';

/** Sends a message to a task that is at work, and resolves once the agent has acknowledged it. */
export async function steerTask(
  agent: Connection,
  input: RemoteInput,
  handle: RemoteHandle,
  options: RemoteCallOptions,
): Promise<MessageReceipt> {
  const message = steeringMessage(input, handle, options);
  const { messageId } = message;
  // Another vendor's server does not know `metadata.steer`, and would take the message for the
  // answer to its question.
  if (!agent.isOurs && isPaused((await agent.getTask({ id: handle.taskId })).status.state)) {
    throw new A2AError(
      'UNSUPPORTED_OPERATION',
      'The task has paused, and its agent would take this message as the answer.',
    );
  }
  const { task = {} } = await agent.send({ message, configuration: { returnImmediately: true } });
  return receiptFor(task, messageId) ?? { messageId, state: 'unread' };
}
