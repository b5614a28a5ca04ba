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
  /** The task as it stood when the stream opened. */
  task: Pick<TaskRow, 'id' | 'contextId' | 'statusSeq'>;
  follower: Follower;
  closesAt: (status: TaskStatus) => boolean;
  /** Reads the task's unread messages, if it stops at this entry and may have any. */
  unreadAt: (entry: LogEntry) => Promise<LoggedMessage[]> | undefined;
}

/**
 * The events of one stream: first those in `head`, and then those that follow in the log. It is not
 * a generator, since a generator that waits for a stalled reader would keep its last events in
 * memory.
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
        // A stream that resumes from an old event must not close at a pause that the task has since
        // left.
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
