import { Injectable } from '@nestjs/common';
import { DecryptionError } from '../../lib/decryption-error.js';
import { BackgroundLoop } from '../../lib/background-loop.js';
import { unavailable } from '../../lib/unavailable.js';
import { A2AError } from '../../protocol/errors.js';
import { isPaused } from '../../protocol/task-state.js';
import { EarlyRuns } from '../../scheduler/early-runs.js';
import { Runner } from '../../scheduler/runs/runner.js';
import { Hints } from '../../store/connection/hints.js';
import type { LoggedEvent } from '../../log/entries.js';
import { TaskRepository } from '../../store/task/task.repository.js';
import type { TaskRow } from '../../store/task/task-row.js';
import { Follower } from './follower.js';

const POLL_MS = 500;

/** The followers of one task on this replica, who share each read of its log. */
interface FollowedTask {
  id: string;
  /** The latest event that the followers have been offered. */
  seq: number;
  followers: Set<Follower>;
  watching: boolean;
  reading: boolean;
  /** The log may have grown since the last read began. */
  stale: boolean;
}

/**
 * Brings committed events to their followers: straight from the writer if this replica wrote them,
 * else on a hint, else by one poll for all followed tasks.
 */
@Injectable()
export class EventFeed {
  private readonly channels = new Map<string, FollowedTask>();
  private readonly poller = new BackgroundLoop('A2AFeed', POLL_MS, () => this.poll());
  private stopped = false;

  constructor(
    private readonly tasks: TaskRepository,
    private readonly runner: Runner,
    private readonly earlyRuns: EarlyRuns,
    hints: Hints,
  ) {
    const watch = (id: string): void => this.with(id, (channel) => this.watch(channel));
    tasks.writer.onCommit(({ id, state }, events) => {
      this.with(id, (channel) => this.offer(channel, events));
      // A paused task's answer may come to any replica, so its followers now need hints. This waits
      // a turn, in which the senders that only waited for the pause leave.
      if (isPaused(state)) setImmediate(watch, id);
    });
    hints.on('grew', (id) => this.with(id, (channel) => void this.read(channel)));
    runner.events.on('left', watch);
  }

  start(): void {
    this.poller.start();
  }

  /** Sends every reader away, to reconnect to another replica. */
  async stop(): Promise<void> {
    this.stopped = true;
    for (const channel of this.channels.values()) this.dismiss(channel, shuttingDown());
    await this.poller.stop();
  }

  /** Follows a task from the event after `after`. The follower must be closed. */
  follow(task: TaskRow, after = task.seq): Follower {
    if (this.stopped) throw shuttingDown();
    const { id, seq } = task;
    const channel = this.channels.get(id) ?? this.open(task);
    const follower = new Follower(after, Math.max(seq, channel.seq), {
      eventsAfter: (cursor) => this.tasks.reader.eventsAfter(id, cursor),
      leave: (leaving) => {
        channel.followers.delete(leaving);
        if (channel.followers.size === 0) this.channels.delete(id);
      },
    });
    channel.followers.add(follower);
    if (this.runner.isStarting)
      this.earlyRuns.runIfAwaitedByHook(id).catch((error: Error) => follower.close(error));
    return follower;
  }

  private open({ id, seq, lease }: TaskRow): FollowedTask {
    const followers = new Set<Follower>();
    const channel = { id, seq, followers, watching: false, reading: false, stale: false };
    this.channels.set(id, channel);
    // If the task runs here, and has written nothing since `seq`, its commits reach us directly and
    // no hints are needed.
    if (this.runner.runs.get(lease ?? '')?.held.row.seq !== seq) this.watch(channel);
    return channel;
  }

  private with(id: string, use: (channel: FollowedTask) => void): void {
    const channel = this.channels.get(id);
    if (channel) use(channel);
  }

  /**
   * Asks other replicas to send hints for this task. If that fails, the poll still finds its
   * events.
   */
  private watch(channel: FollowedTask): void {
    const asked = channel.watching ? undefined : this.tasks.reader.watch(channel.id);
    channel.watching = true;
    void Promise.resolve(asked).then(
      () => this.read(channel),
      () => (channel.watching = false),
    );
  }

  private offer(channel: FollowedTask, events: LoggedEvent[]): void {
    const fresh = events.filter(({ seq }) => seq > channel.seq);
    if (fresh.length === 0) return;
    if (fresh[0]?.seq !== channel.seq + 1) return void this.read(channel);
    channel.seq += fresh.length;
    for (const follower of channel.followers) follower.offer(fresh);
  }

  private async read(channel: FollowedTask): Promise<void> {
    channel.stale = true;
    if (channel.reading) return;
    channel.reading = true;
    while (channel.stale && channel.followers.size > 0) {
      channel.stale = false;
      const events = await this.tasks.reader
        .eventsAfter(channel.id, channel.seq)
        .catch((error: unknown) => {
          // After any other failure, the poll reads again.
          if (error instanceof DecryptionError) this.dismiss(channel, error);
          return [];
        });
      this.offer(channel, events);
      channel.stale ||= events.length > 0;
    }
    channel.reading = false;
  }

  private async poll(): Promise<void> {
    if (this.channels.size === 0) return;
    for (const { id, seq } of await this.tasks.reader.changedSince([...this.channels.values()])) {
      this.with(id, (channel) => {
        if (seq === null)
          this.dismiss(channel, new A2AError('TASK_NOT_FOUND', 'The task was deleted.'));
        else if (seq > channel.seq) void this.read(channel);
      });
    }
  }

  private dismiss(channel: FollowedTask, why: Error): void {
    for (const follower of channel.followers) follower.close(why);
  }
}

function shuttingDown(): Error {
  return unavailable('This replica is shutting down. The task goes on: ask again.');
}
