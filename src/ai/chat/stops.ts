import type { A2AClient } from '../../client/a2a-client.js';
import type { A2AClientOptions } from '../../client/options.js';
import { hasReason, isDrop, isUnsupported } from '../../client/transport/retry.js';
import { extensionMetadata } from '../../protocol/chat-note.js';
import { parseJson } from '../../protocol/json.js';
import type { CancelTaskRequest } from '../../protocol/operations.js';
import { TabNotes } from './tab-storage.js';
import type { TaskFollower } from './task-follower.js';
import { markRead } from './unread.js';

/** Between two rounds of the client's own retries. */
const PAUSE_MS = 1000;

/** For each chat, the cancels that the agent has yet to take. */
const owed = new TabNotes('nest-a2a:stops:');

/** The chats whose cancels are about to be sent. */
const collecting = new Set<string>();

/** The tasks that were stopped, by the id of their last reply, until the page next sends. */
export const stoppedTasks = new Map<string, string>();

/**
 * Cancels the tasks of a chat that the user stops. `useChat` no longer listens by then, so nobody
 * could be told of a failure. A cancel is therefore owed until the agent has it: it is tried as
 * often as a stream would be, and again before whatever the page asks next, after a reload too.
 */
export class Stops {
  constructor(
    private readonly chatId: string,
    private readonly client: A2AClient,
    private readonly retries: Pick<A2AClientOptions, 'reconnects' | 'maxBackoffMs'>,
  ) {}

  /**
   * Stops following a task, and cancels it. The cancel says how much of each text the page has
   * shown, so that a reload ends the text there.
   */
  stop(follower: TaskFollower, replyId = follower.writer.replyId): void {
    const { taskId: id, writer, later } = follower;
    follower.leave();
    for (const next of later) this.cancel({ id: next });
    if (!id || writer.ending) return;
    const { unfinished, shown } = writer.output;
    const lengths = [...unfinished].map((key) => [key, shown.get(key)?.length ?? 0] as const);
    stoppedTasks.set(replyId, id);
    this.cancel({ id, metadata: extensionMetadata({ shown: Object.fromEntries(lengths) }) });
  }

  cancel(request: CancelTaskRequest): void {
    if (this.isOwed(request)) return;
    markRead(request.id);
    this.write([...this.read(), request]);
    // One stop may cancel several tasks, which are all noted before the first cancel is sent.
    if (collecting.has(this.chatId)) return;
    collecting.add(this.chatId);
    queueMicrotask(() => {
      collecting.delete(this.chatId);
      void this.cancelAllOwed();
    });
  }

  /** Throws if a cancel that is owed still cannot be delivered. */
  async deliver(): Promise<void> {
    for (const request of newestFirst(this.read())) {
      await this.attempt(request).catch((cause: unknown) => {
        // One that the agent refuses is reported once, and holds up nothing after that.
        if (!isDrop(cause)) this.forget(request);
        const message = `The reply that was stopped may still be running: ${(cause as Error).message}`;
        throw new Error(message, { cause });
      });
    }
  }

  private async cancelAllOwed(): Promise<void> {
    for (const request of newestFirst(this.read())) {
      await this.cancelWithRetries(request).catch((error: unknown) => {
        const warning = `The task ${request.id} could not be canceled, and may still be running.`;
        if (this.isOwed(request)) console.error(warning, error);
      });
    }
  }

  private async cancelWithRetries(request: CancelTaskRequest): Promise<void> {
    const { reconnects = 0, maxBackoffMs = PAUSE_MS } = this.retries;
    for (let failures = 0; this.isOwed(request); failures++) {
      try {
        await this.attempt(request);
      } catch (error) {
        if (failures >= reconnects || !isDrop(error)) throw error;
        await new Promise((resolve) => setTimeout(resolve, Math.min(PAUSE_MS, maxBackoffMs)));
      }
    }
  }

  private async attempt(request: CancelTaskRequest): Promise<void> {
    await cancelIfOpen(this.client, request);
    this.forget(request);
  }

  private isOwed({ id }: CancelTaskRequest): boolean {
    return this.read().some((request) => request.id === id);
  }

  private forget({ id }: CancelTaskRequest): void {
    this.write(this.read().filter((request) => request.id !== id));
  }

  private read(): CancelTaskRequest[] {
    return (parseJson(owed.get(this.chatId) ?? '[]') ?? []) as CancelTaskRequest[];
  }

  private write(requests: CancelTaskRequest[]): void {
    owed.set(this.chatId, requests.length > 0 ? JSON.stringify(requests) : undefined);
  }
}

/**
 * The order in which to cancel a chat's tasks. A later task may be queued behind an earlier one. If
 * the earlier were canceled first, the later would start, and could run a tool before its own cancel
 * came. This package's ids sort by age.
 */
export function newestFirst<T extends { id: string }>(tasks: T[]): T[] {
  return tasks.toSorted((a, b) => (a.id < b.id ? 1 : -1));
}

export async function cancelIfOpen(client: A2AClient, request: CancelTaskRequest): Promise<void> {
  await client.cancelTask(request).catch((error: unknown) => {
    const isOver = hasReason(error, 'TASK_NOT_CANCELABLE', 'TASK_NOT_FOUND');
    if (!isOver && !isUnsupported(error)) throw error;
  });
}
