import type {
  Artifact,
  Part,
  StreamResponse,
  Task,
  TaskArtifactUpdateEvent,
  TaskStatus,
} from '../../protocol/model.js';
import { applyArtifactUpdate } from '../../protocol/parts.js';
import { isPaused, isSettled } from '../../protocol/task-state.js';
import { DRAFT_FLAG, saysNothing, isDraft, lastWords, spokenText } from '../reply-text.js';
import { receiptsSince, withReceipts } from './receipts.js';

/** A task as its events have shown it so far. */
export class TaskView {
  private head?: Task;
  private readonly artifacts = new Map<string, Artifact>();

  get id(): string | undefined {
    return this.head?.id;
  }

  get status(): TaskStatus | undefined {
    return this.head?.status;
  }

  get task(): Task | undefined {
    if (!this.head || this.artifacts.size === 0) return this.head;
    const artifacts = [...this.artifacts.values()].map((a) => ({ ...a, parts: [...a.parts] }));
    return { ...this.head, artifacts };
  }

  /** Differs only once the task has moved on: a repeat of old events leaves it the same. */
  fingerprint(): string {
    const { state, message } = this.status ?? {};
    return JSON.stringify([state, message?.parts, [...this.artifacts.values()]]);
  }

  apply({ task, statusUpdate, artifactUpdate }: StreamResponse): void {
    if (task) {
      this.head = task;
      for (const artifact of identified(task)) applyArtifactUpdate(this.artifacts, { artifact });
    }
    const update = statusUpdate ?? artifactUpdate;
    if (!update) return;
    const status = statusUpdate?.status ?? this.status ?? { state: 'TASK_STATE_WORKING' };
    this.head = { id: update.taskId, contextId: update.contextId, ...this.head, status };
    if (statusUpdate) this.head = withReceipts(this.head, statusUpdate);
    if (artifactUpdate) applyArtifactUpdate(this.artifacts, asStored(artifactUpdate));
  }

  /** The events that lead from this view to a later snapshot. */
  changesTo(snapshot: Task): StreamResponse[] {
    if (!this.head) return [{ task: snapshot }];
    const ids = { taskId: snapshot.id, contextId: snapshot.contextId };
    const events = identified(snapshot).flatMap((artifact): StreamResponse[] => {
      const seen = this.artifacts.get(artifact.artifactId);
      if (seen && isDraft(seen) && isChunkOf(seen, artifact)) return [];
      const parts = seen && partsAfter(seen.parts, artifact.parts);
      if (!parts) return [{ artifactUpdate: { ...ids, artifact, append: false } }];
      if (parts.length === 0) return [];
      return [{ artifactUpdate: { ...ids, artifact: { ...artifact, parts }, append: true } }];
    });
    const messages = receiptsSince(this.head, snapshot);
    if (needsHistory(snapshot)) {
      const { artifacts: _reported, ...task } = snapshot;
      if (!isSame(this.head, task)) events.push({ task });
    } else if (messages.length > 0) {
      events.push({ statusUpdate: { ...ids, status: snapshot.status, metadata: { messages } } });
    } else if (!isSame(this.head.status, snapshot.status)) {
      events.push({ statusUpdate: { ...ids, status: snapshot.status } });
    }
    return events;
  }
}

/**
 * ADK marks each chunk of a draft as a replacement, though it continues the draft. So it is
 * appended.
 */
function asStored(update: TaskArtifactUpdateEvent): TaskArtifactUpdateEvent {
  const { artifact, append, metadata } = update;
  if (append || !isDraft(artifact, metadata)) return update;
  const marked = { ...artifact, metadata: { ...artifact.metadata, [DRAFT_FLAG]: true } };
  return { ...update, artifact: marked, append: true };
}

/** A server stores only the latest chunk of a draft. */
function isChunkOf(draft: Artifact, stored: Artifact): boolean {
  const [whole, chunk] = [spokenText(draft.parts), spokenText(stored.parts)];
  return isDraft(stored) || (whole !== chunk && whole.endsWith(chunk));
}

/** Whether the reply or the question is only in the history, which no update can carry. */
function needsHistory(task: Task): boolean {
  const { state, message } = task.status;
  const isUnsaid = isPaused(state) ? !spokenText(message?.parts) : saysNothing(task);
  return isSettled(state) && isUnsaid && lastWords(task.history) !== undefined;
}

/** A snapshot's artifacts. Where a server repeats or omits ids, their order tells them apart. */
export function identified({ artifacts = [] }: Task): Artifact[] {
  const taken = new Set<string>();
  return artifacts.map((artifact, index) => {
    const isNew = !taken.has(artifact.artifactId);
    taken.add(artifact.artifactId);
    return isNew ? artifact : { ...artifact, artifactId: `${artifact.artifactId}#${index}` };
  });
}

/**
 * What `now` has after `seen`, or `undefined` if it does not start with it. Text is compared
 * across parts, because servers differ in whether they merge appended chunks.
 */
function partsAfter(seen: Part[], now: Part[]): Part[] | undefined {
  const rest = now.filter(({ text }) => text !== '').reverse();
  for (const part of seen) {
    if (part.text === undefined && !isSame(contentOf(part), contentOf(rest.pop())))
      return undefined;
    for (let text = part.text; text;) {
      const next = rest.pop();
      if (next?.text === undefined || !text.startsWith(next.text.slice(0, text.length))) {
        return undefined;
      }
      if (next.text.length > text.length)
        rest.push({ ...next, text: next.text.slice(text.length) });
      text = text.slice(next.text.length);
    }
  }
  return rest.reverse();
}

function contentOf(part: Part | undefined): unknown[] {
  return [part?.raw, part?.url, part?.data];
}

export function isSame(a: unknown, b: unknown): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}
