import type { StreamResponse, TaskStatus } from '../../protocol/model.js';
import { statusOf, type LogEntry, type LoggedMessage } from '../../log/entries.js';
import { unreadReceiptOf } from '../../log/messages.js';
import type { TaskRow } from '../../store/task/task-row.js';
import { streamEventOf } from '../../log/snapshot.js';
import type { Follower } from './follower.js';

export interface StreamEvent {
  /** Its place in the task's log, and so its SSE id. */
  seq: number;
  response: StreamResponse;
  /** The stream closes after it. */
  final: boolean;
}

interface StreamTail {
  /** As it stood when the stream opened. */
  task: Pick<TaskRow, 'id' | 'contextId' | 'statusSeq'>;
  follower: Follower;
  closesAt: (status: TaskStatus) => boolean;
  /** The messages that the task leaves unread at this entry, if it stops there and may have any. */
  unreadAt: (entry: LogEntry) => Promise<LoggedMessage[]> | undefined;
}

/**
 * The events of one stream: some that are at hand, then those of a log. It is no generator, since
 * one that waits for a stalled reader would keep its last events alive.
 */
export class TaskStream {
  constructor(
    private head: StreamEvent[],
    private tail?: StreamTail,
  ) {}

  /** Whether it has nothing left to give. */
  get isOver(): boolean {
    return this.head.length === 0 && !this.tail;
  }

  /** One or more events, or `undefined` at the end. */
  async next(): Promise<StreamEvent[] | undefined> {
    const events = this.head;
    this.head = [];
    while (events.length === 0 && this.tail) {
      const { task, follower, closesAt, unreadAt } = this.tail;
      const logged = await follower.next();
      if (!logged) break;
      for (const { seq, entry } of logged) {
        const response = streamEventOf(task, entry);
        const status = statusOf(entry);
        // A replay passes the pauses that the task has since left.
        const final = status !== undefined && seq >= task.statusSeq && closesAt(status);
        const reading = seq >= task.statusSeq ? unreadAt(entry) : undefined;
        const messages = reading && (await reading).map(unreadReceiptOf);
        if (messages?.length && response?.statusUpdate)
          response.statusUpdate.metadata = { messages };
        if (response) events.push({ seq, response, final });
        if (!final) continue;
        this.close();
        break;
      }
    }
    return events.length > 0 ? events : undefined;
  }

  close(): void {
    this.tail?.follower.close();
    this.tail = undefined;
  }
}
