import { noteOf } from './chat-note.js';
import type { Artifact, Message, TaskStatus } from './model.js';
import { isPaused, isTerminal } from './task-state.js';

/** A message of the caller's: the one that opened the task, or one that came while it worked. */
interface SentEntry {
  message: Message;
}

/** The answer to the latest question. That of `requireAuth` has no parts. */
export interface AnswerEntry {
  answer: Message;
  /** Someone other than the task's caller gave it, such as an operator. */
  byOther?: true;
}

export interface OutputEntry {
  artifact: Artifact;
  append?: boolean;
  lastChunk?: boolean;
}

interface StatusEntry {
  status: TaskStatus;
}

/**
 * One thing that was said in a task. A task's `history` and `artifacts` do not tell which came
 * first, so the transcript extension gives them as one list.
 */
export type TranscriptEntry = SentEntry | AnswerEntry | OutputEntry | StatusEntry;

/** The id of what an entry adds to or begins in a chat: an artifact, a question or a notice. */
export function itemOf(entry: TranscriptEntry): string | undefined {
  if ('artifact' in entry) return entry.artifact.artifactId;
  return 'status' in entry && isPaused(entry.status.state)
    ? entry.status.message?.messageId
    : undefined;
}

export function messageOf(entry: TranscriptEntry): Message | undefined {
  if ('message' in entry) return entry.message;
  return 'answer' in entry ? entry.answer : undefined;
}

/**
 * A transcript in the order of the chat page. A task logs a message when it reads it, but the page
 * shows it where it was sent. So each message that names that place moves up to it, and comes
 * before the next thing that the agent began to say.
 */
export function inPageOrder(taskId: string, entries: TranscriptEntry[]): TranscriptEntry[] {
  const [opening, ...rest] = entries;
  const items = new Set(rest.map(itemOf));
  const sentAfter = new Map<string | undefined, TranscriptEntry[]>();
  const moved = new Set<TranscriptEntry>();
  for (const entry of rest) {
    const at = 'message' in entry ? noteOf(entry.message)?.at : undefined;
    const after = at?.taskId === taskId ? at.after : undefined;
    if (!at || (after !== undefined && !items.has(after))) continue;
    sentAfter.set(after, [...(sentAfter.get(after) ?? []), entry]);
    moved.add(entry);
  }
  if (!opening || moved.size === 0) return entries;

  const ordered = [opening];
  const seen = new Set<string>();
  let due = sentAfter.get(undefined) ?? [];
  for (const entry of rest) {
    if (moved.has(entry)) continue;
    const item = itemOf(entry);
    const isNew = item !== undefined && !seen.has(item);
    if (isNew || ('status' in entry && isTerminal(entry.status.state))) {
      ordered.push(...due);
      due = (isNew && sentAfter.get(item)) || [];
    }
    if (isNew) seen.add(item);
    ordered.push(entry);
  }
  return [...ordered, ...due];
}

/** Marks the part of a status that says why the latest answer had no effect. */
export const UNUSED_ANSWER_NOTICE = 'unused-answer';

export function isUnusedAnswer({ message }: TaskStatus): boolean {
  return message?.parts[0]?.metadata?.notice === UNUSED_ANSWER_NOTICE;
}
