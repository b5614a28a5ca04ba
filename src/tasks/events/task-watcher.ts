import { Injectable } from '@nestjs/common';
import { AgentRegistry } from '../../agents/agent-registry.js';
import type { Task, TaskStatus } from '../../protocol/model.js';
import { isPaused, isSettled } from '../../protocol/task-state.js';
import { statusOf, type LogEntry, type LoggedMessage } from '../../log/entries.js';
import { MessageRepository } from '../../store/message.repository.js';
import type { SkillRef, StoredTask, TaskRow } from '../../store/task/task-row.js';
import { TaskSnapshot } from '../../log/snapshot.js';
import { blockOf } from '../blocked.js';
import { EventFeed } from './event-feed.js';
import { TaskStream, type StreamEvent } from './task-stream.js';

export interface WaitOptions {
  historyLength?: number;
  /** Whether the wait also ends when the task is blocked. */
  endsIfBlocked?: boolean;
  /** Whether the task's present pause is over, though its status does not say so yet. */
  isLeavingPause?: boolean;
  /** Sees each new entry, and may end the wait by throwing. */
  inspect?(entry: LogEntry): void;
  /** Gets a function that ends the wait early, with the task as it then stands. */
  onHangUp?(giveUp: () => void): void;
}

type ClosesAt = (status: TaskStatus) => boolean;

/** The ways to follow a task that has been read: a wait, a stream and a replay. */
@Injectable()
export class TaskWatcher {
  constructor(
    private readonly feed: EventFeed,
    private readonly messages: MessageRepository,
    private readonly registry: AgentRegistry,
  ) {}

  /** The task, once it has paused or ended. */
  async settled(task: StoredTask, options: WaitOptions = {}): Promise<Task> {
    const snapshot = new TaskSnapshot(task, task.log);
    const { endsIfBlocked, isLeavingPause } = options;
    if ((isSettled(task.state) && !isLeavingPause) || (endsIfBlocked && blockOf(task.log)))
      return snapshot.toTask(options.historyLength);
    const follower = this.feed.follow(task);
    options.onHangUp?.(() => follower.close());
    try {
      for (let events; (events = await follower.next());) {
        for (const { entry } of events) {
          snapshot.apply(entry);
          options.inspect?.(entry);
          const status = statusOf(entry);
          if ((status && isSettled(status.state)) || (endsIfBlocked && entry.kind === 'blocked')) {
            const reading = this.unreadAt(task, entry);
            if (reading) snapshot.noteUnread(await reading);
            return snapshot.toTask(options.historyLength);
          }
        }
      }
      return snapshot.toTask(options.historyLength);
    } finally {
      follower.close();
    }
  }

  /** The task as of the first new entry in which `pick` finds something, unless that takes too long. */
  async until<Found>(
    task: StoredTask,
    pick: (entry: LogEntry) => Found | undefined,
    timeoutMs: number,
  ): Promise<{ found: Found; task: StoredTask } | undefined> {
    const follower = this.feed.follow(task);
    const timer = setTimeout(() => follower.close(), timeoutMs);
    const latest = { ...task, lease: null, log: [...task.log] };
    try {
      for (let events; (events = await follower.next());) {
        for (const { seq, entry } of events) {
          const state = statusOf(entry)?.state;
          Object.assign(latest, { seq }, state && { state, statusSeq: seq });
          latest.log.push(entry);
          const found = pick(entry);
          if (found !== undefined) return { found, task: latest };
        }
      }
      return undefined;
    } finally {
      clearTimeout(timer);
      follower.close();
    }
  }

  /** The task's snapshot, and then exactly the events after it. */
  stream(task: StoredTask, closesAt: ClosesAt, snapshot: Task): TaskStream {
    const { id: taskId, contextId, seq } = task;
    const head: StreamEvent[] = [{ seq, response: { task: snapshot }, final: false }];
    if (!closesAt(snapshot.status)) return this.follow(head, task, seq, closesAt);
    // Clients learn that a stream is over from a status update.
    const statusUpdate = { taskId, contextId, status: snapshot.status };
    return new TaskStream([...head, { seq, response: { statusUpdate }, final: true }]);
  }

  /** Exactly the events after the one numbered `after`. `status` is the task's, if it has been read. */
  replay(task: TaskRow, after: number, closesAt: ClosesAt, status?: TaskStatus): TaskStream {
    const isOver = after >= task.statusSeq && closesAt(status ?? { state: task.state });
    return isOver ? new TaskStream([]) : this.follow([], task, after, closesAt);
  }

  private follow(head: StreamEvent[], row: TaskRow, after: number, closesAt: ClosesAt): TaskStream {
    const { id, contextId, statusSeq, agent, skill } = row;
    const task = { id, contextId, statusSeq, agent, skill };
    const follower = this.feed.follow(row, after);
    const unreadAt = this.unreadAt.bind(this, task);
    return new TaskStream(head, { task, follower, closesAt, unreadAt });
  }

  /**
   * Reads the task's unread messages if it stops at this entry and keeps them: at a pause, and at a
   * failure that can be retried. Posting a message makes no event, so this is where followers learn
   * of them.
   */
  private unreadAt(
    task: SkillRef & { id: string },
    entry: LogEntry,
  ): Promise<LoggedMessage[]> | undefined {
    const state = statusOf(entry)?.state;
    const keeps = state !== undefined && (isPaused(state) || state === 'TASK_STATE_FAILED');
    if (!keeps || !this.registry.findSkill(task)?.options.messages) return undefined;
    return this.messages.unreadOf(task.id);
  }
}
