import type { A2AClient } from '../../client/a2a-client.js';
import { isTimeOrdered } from '../../protocol/chat-note.js';
import { A2AError } from '../../protocol/errors.js';
import type { Task } from '../../protocol/model.js';
import type { ListTasksRequest, ListTasksResponse } from '../../protocol/operations.js';
import { receiptsOf } from '../../protocol/receipts.js';
import { isTerminal } from '../../protocol/task-state.js';
import { questionOf } from './questions.js';
import { isUnread } from './unread.js';

const PAGE_SIZE = 100;
const MAX_PASSES = 5;

/** The pages of a list of tasks. Only the first has the request's `pageSize`. */
export async function* pagesOf(
  client: A2AClient,
  request: ListTasksRequest,
  abortSignal?: AbortSignal,
): AsyncGenerator<ListTasksResponse> {
  const tokens = new Set<string>();
  for (let next: ListTasksRequest = { pageSize: PAGE_SIZE, ...request }; ;) {
    const page = await client.listTasks(next, { abortSignal });
    yield page;
    const pageToken = page.nextPageToken;
    if (!pageToken) return;
    if (tokens.has(pageToken)) throw incomplete('the agent gave the same page token twice');
    tokens.add(pageToken);
    next = { ...request, pageSize: PAGE_SIZE, pageToken };
  }
}

/**
 * Every task of a chat, oldest first. A task that changes meanwhile moves to the front of the list,
 * past the page that is being read. The agent's count shows that, and the front is then read again.
 */
export async function allTasks(
  client: A2AClient,
  request: ListTasksRequest,
  abortSignal?: AbortSignal,
): Promise<Task[]> {
  const found = new Map<string, Task>();
  let total = 0;
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    for await (const { tasks, totalSize } of pagesOf(client, request, abortSignal)) {
      for (const task of tasks) found.set(task.id, task);
      total = totalSize;
      if (pass > 0 && found.size >= total) break;
    }
    if (found.size >= total) return oldestFirst([...found.values()]);
  }
  throw incomplete(`the agent counts ${total} tasks, and gave ${found.size}`);
}

/** A2A lists tasks by their latest status, but this package's ids tell their age. */
export function oldestFirst(listed: Task[]): Task[] {
  const isOrdered = listed.every(({ id }) => isTimeOrdered(id));
  return isOrdered ? listed.toSorted((a, b) => (a.id < b.id ? -1 : 1)) : listed.toReversed();
}

/** Whether a task's reply grows with nothing more from the user. */
export function isUnderWay({ id, status }: Task): boolean {
  return !isTerminal(status.state) && !questionOf(id, status);
}

/**
 * The ids of the tasks that a page picks up: those under way or unread, and the last one if it asks
 * a question or has failed. A task that was forwarded a message writes on in the reply that the
 * earlier task began, so it is picked up through that one.
 */
export function tasksToResume(tasks: Task[]): string[] {
  const last = tasks.at(-1);
  const endsUnresolved = (task: Task): boolean =>
    task === last && !['TASK_STATE_COMPLETED', 'TASK_STATE_CANCELED'].includes(task.status.state);
  const firstOf = new Map<string, string>();
  const ids = new Set<string>();
  for (const task of tasks) {
    const first = firstOf.get(task.id) ?? task.id;
    for (const { taskId } of receiptsOf(task.status.message ?? {})) {
      if (taskId) firstOf.set(taskId, first);
    }
    if (isUnderWay(task) || isUnread(task.id) || endsUnresolved(task)) ids.add(first);
  }
  return [...ids];
}

function incomplete(why: string): A2AError {
  return new A2AError('INVALID_AGENT_RESPONSE', `The chat could not be loaded whole: ${why}.`);
}
