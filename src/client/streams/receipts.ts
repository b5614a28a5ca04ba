import type { Message, Task, TaskStatusUpdateEvent } from '../../protocol/model.js';
import { receiptsOf, type MessageReceipt } from '../../protocol/receipts.js';

// Keeps what a followed task says of its caller's messages the same as a read of it would give.

/** The task after an update with these receipts. A message that was read moves to its history. */
export function withReceipts(task: Task, update: TaskStatusUpdateEvent): Task {
  const news = receiptsOf(update);
  if (news.length === 0) return task;
  const known = receiptsOf(task);
  const all = new Map(known.map((receipt) => [receipt.messageId, receipt]));
  const read: Message[] = [];
  for (const receipt of news) {
    const { message, ...rest } = receipt;
    const isRead = receipt.state === 'read';
    if (isRead && message && all.get(receipt.messageId)?.state !== 'read') read.push(message);
    all.set(receipt.messageId, isRead ? rest : receipt);
  }
  const history = task.history && [...task.history, ...read];
  const metadata = { ...task.metadata, messages: [...all.values()] };
  return { ...task, ...(history && { history }), metadata };
}

/** The receipts that a later snapshot has and this task has not, as an update would bring them. */
export function receiptsSince(task: Task, later: Task): MessageReceipt[] {
  const states = new Map(receiptsOf(task).map(({ messageId, state }) => [messageId, state]));
  const said = new Map(later.history?.map((message) => [message.messageId, message]));
  return receiptsOf(later)
    .filter(({ messageId, state }) => states.get(messageId) !== state)
    .map((receipt) => ({ message: said.get(receipt.messageId), ...receipt }));
}
