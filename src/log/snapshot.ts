import type { Artifact, Message, StreamResponse, Task, TaskStatus } from '../protocol/model.js';
import { applyArtifactUpdate, textOf } from '../protocol/parts.js';
import type { MessageReceipt } from '../protocol/receipts.js';
import { isTerminal } from '../protocol/task-state.js';
import { statusOf, type LogEntry, type LoggedMessage, type TaskRef } from './entries.js';
import {
  messagesIn,
  messagesReadIn,
  receiptOf,
  unreadReceiptOf,
  withoutMessage,
} from './messages.js';

/**
 * A task, with the messages that were in its inbox when it was read, and the state of its undos.
 */
type Subject = TaskRef & { unread?: LoggedMessage[]; undo?: string | null };

/** Folds a log into the task that callers see. */
export class TaskSnapshot {
  status: TaskStatus = { state: 'TASK_STATE_UNSPECIFIED' };
  private readonly history: Message[] = [];
  private readonly artifacts = new Map<string, Artifact>();
  private newestArtifactId: string | undefined;
  /** The receipts of the messages that are in the log, by their `postedAs`. */
  private receipts: Map<string, MessageReceipt> | undefined;
  /** The receipts of the messages that have been seen in the inbox. */
  private acknowledged: Map<string, MessageReceipt> | undefined;

  constructor(
    private readonly ref: Subject,
    log: readonly LogEntry[],
  ) {
    if (ref.unread) this.noteUnread(ref.unread);
    for (const entry of log) this.apply(entry);
  }

  apply(entry: LogEntry): void {
    if (entry.kind === 'artifact') {
      const { artifactId } = entry.artifact;
      if (!this.artifacts.has(artifactId)) this.newestArtifactId = artifactId;
      return applyArtifactUpdate(this.artifacts, entry);
    }
    this.status = statusOf(entry) ?? this.status;
    this.history.push(...historyMessagesOf(entry));
    for (const logged of messagesIn(entry)) {
      const receipt = receiptOf(logged);
      (this.receipts ??= new Map()).set(
        logged.postedAs,
        receipt.state === 'read' ? { ...withoutMessage(receipt), ...this.place() } : receipt,
      );
    }
  }

  noteUnread(messages: LoggedMessage[]): void {
    for (const one of messages)
      (this.acknowledged ??= new Map()).set(one.postedAs, unreadReceiptOf(one));
  }

  toTask(historyLength?: number): Task {
    const task: Task = { id: this.ref.id, contextId: this.ref.contextId, status: this.status };
    if (this.artifacts.size > 0) task.artifacts = [...this.artifacts.values()];
    if (historyLength !== 0) task.history = this.history.slice(-(historyLength ?? Infinity));
    if (this.receipts ?? this.acknowledged) {
      const messages = [...(this.receipts?.values() ?? []), ...this.unread()];
      task.metadata = { messages: historyLength === 0 ? messages.map(withoutMessage) : messages };
    }
    return task;
  }

  private place(): Pick<MessageReceipt, 'after'> {
    const { artifactId, parts = [] } = this.artifacts.get(this.newestArtifactId ?? '') ?? {};
    return artifactId ? { after: { artifactId, textLength: textOf(parts).length } } : {};
  }

  /**
   * The receipts of the messages that are still in the inbox. They count as dropped once the task
   * has ended for good. A failed task keeps them for a retry, until its undos have begun.
   */
  private unread(): MessageReceipt[] {
    const { state } = this.status;
    const mayBeRetried = state === 'TASK_STATE_FAILED' && (this.ref.undo ?? 'owed') === 'owed';
    const isDropped = isTerminal(state) && !mayBeRetried;
    return [...(this.acknowledged ?? [])]
      .filter(([postedAs]) => !this.receipts?.has(postedAs))
      .map(([, receipt]) => (isDropped ? { ...receipt, state: 'dropped' } : receipt));
  }
}

export function snapshotOf(
  task: Subject & { log: readonly LogEntry[] },
  historyLength?: number,
): Task {
  return new TaskSnapshot(task, task.log).toTask(historyLength);
}

/** History is the opening message, the questions and their answers, and the messages that were read. */
function historyMessagesOf(entry: LogEntry): Message[] {
  if (entry.kind === 'suspended') return entry.status.message ? [entry.status.message] : [];
  if (entry.kind === 'opened' || entry.kind === 'answered')
    return entry.message ? [entry.message] : [];
  return messagesReadIn(entry).map(({ message }) => message);
}

/** The stream event that an entry stands for, if callers may see it. */
export function streamEventOf(ref: TaskRef, entry: LogEntry): StreamResponse | undefined {
  const { id: taskId, contextId } = ref;
  if (entry.kind === 'artifact') {
    const { artifact, append = false, lastChunk } = entry;
    return { artifactUpdate: { taskId, contextId, artifact, append, lastChunk } };
  }
  const status = statusOf(entry) ?? (entry.kind === 'resolved' ? entry.standing : undefined);
  if (!status) return undefined;
  const messages = messagesIn(entry).map(receiptOf);
  const statusUpdate = { taskId, contextId, status };
  return {
    statusUpdate: messages.length > 0 ? { ...statusUpdate, metadata: { messages } } : statusUpdate,
  };
}
