import { A2A_EXTENSIONS } from '../../../protocol/extensions.js';
import { isJsonObject } from '../../../protocol/json.js';
import type { StreamResponse, Task } from '../../../protocol/model.js';
import { isSettled } from '../../../protocol/task-state.js';
import { inPageOrder, itemOf, type TranscriptEntry } from '../../../protocol/transcript.js';
import { questionOf } from '../questions.js';

/** A task's transcript as far as a page shows it, or `undefined` if its agent gives none. */
export function transcriptOf(task: Task): TranscriptEntry[] | undefined {
  const { id, status, metadata } = task;
  const given = metadata?.[A2A_EXTENSIONS.transcript];
  if (!isJsonObject(given) || !Array.isArray(given.entries)) return undefined;
  const entries = inPageOrder(id, given.entries as TranscriptEntry[]);
  // A transcript has no progress, so the latest comes from the task.
  if (!isSettled(status.state)) return [...entries, { status }];
  if (!questionOf(id, status)) return entries;
  // A page reads no further than an open question, whose buttons must be its reply's last step.
  return entries.slice(0, countThrough(entries, status.message?.messageId));
}

/** The number of entries up to and including this question or notice. */
export function countThrough(entries: TranscriptEntry[], item: string | undefined): number {
  return entries.findIndex((entry) => itemOf(entry) === item) + 1;
}

/** What an event says, apart from any transcript. A message of the agent's is output like any other. */
export function entriesIn(event: StreamResponse): TranscriptEntry[] {
  const { task, message, statusUpdate, artifactUpdate } = event;
  if (artifactUpdate) return [artifactUpdate];
  if (statusUpdate) return [{ status: statusUpdate.status }];
  if (task) {
    return [...(task.artifacts ?? []).map((artifact) => ({ artifact })), { status: task.status }];
  }
  if (!message || message.role === 'ROLE_USER') return [];
  return [{ artifact: { artifactId: message.messageId, parts: message.parts }, lastChunk: true }];
}

/** All that is known of a stored task. Another server's tells its opening message and its output. */
export function entriesOf(task: Task): TranscriptEntry[] {
  const opening = task.history?.slice(0, 1).map((message) => ({ message })) ?? [];
  return transcriptOf(task) ?? [...opening, ...entriesIn({ task })];
}
