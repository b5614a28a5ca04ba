import { A2A_EXTENSIONS } from '../protocol/extensions.js';
import type { Message, Task } from '../protocol/model.js';
import { textOf } from '../protocol/parts.js';
import type { OutputEntry, TranscriptEntry } from '../protocol/transcript.js';
import { openingOf, statusOf, type LogEntry, type LoggedMessage } from './entries.js';
import { messagesIn } from './messages.js';

/** All that was said in a task, in order, but for its progress. */
export function transcriptOf(log: readonly LogEntry[]): TranscriptEntry[] {
  const last = log.findLast(statusOf);
  const entries = log.flatMap((entry): TranscriptEntry[] => {
    switch (entry.kind) {
      case 'opened':
        return [{ message: entry.message }];
      case 'artifact': {
        const { artifact, append, lastChunk } = entry;
        return [{ artifact, append, lastChunk }];
      }
      case 'answered': {
        const answer: Message = entry.message ?? { messageId: '', role: 'ROLE_USER', parts: [] };
        return [entry.by.id === openingOf(log).caller.id ? { answer } : { answer, byOther: true }];
      }
      case 'progress':
      case 'claimed':
        return [];
      default: {
        // An end that an operator's retry has reversed is left out.
        const status = entry.kind === 'ended' && entry !== last ? undefined : statusOf(entry);
        const messages = messagesIn(entry).map(({ message }) => ({ message }));
        return status ? [...messages, { status }] : messages;
      }
    }
  });
  const joined = joinChunks(entries);
  return last?.kind === 'ended' && last.shown ? asShown(joined, last.shown) : joined;
}

/** A task for a caller that asked for the transcript extension, which takes the place of `history`. */
export function withTranscript(
  { history: _history, ...task }: Task,
  { log, unread = [] }: { log: readonly LogEntry[]; unread?: LoggedMessage[] },
): Task {
  const logged = new Set(log.flatMap((entry) => messagesIn(entry).map((one) => one.postedAs)));
  const waiting = unread.filter(({ postedAs }) => !logged.has(postedAs));
  const entries = [...transcriptOf(log), ...waiting.map(({ message }) => ({ message }))];
  return { ...task, metadata: { ...task.metadata, [A2A_EXTENSIONS.transcript]: { entries } } };
}

/**
 * Joins the chunks of each streamed text into one entry, where the database has not done so
 * already.
 */
function joinChunks(entries: TranscriptEntry[]): TranscriptEntry[] {
  const joined: TranscriptEntry[] = [];
  for (const entry of entries) {
    const last = joined.at(-1);
    if (last && 'artifact' in last && 'artifact' in entry && continues(last, entry)) {
      const parts = [{ text: textOf(last.artifact.parts) + textOf(entry.artifact.parts) }];
      const artifact = { ...last.artifact, parts };
      joined[joined.length - 1] = { ...last, artifact, lastChunk: entry.lastChunk };
    } else joined.push(entry);
  }
  return joined;
}

function continues(last: OutputEntry, next: OutputEntry): boolean {
  const isPlainText = ({ artifact: { parts, metadata } }: OutputEntry): boolean =>
    !metadata && parts.length === 1 && Object.keys(parts[0] ?? {}).join() === 'text';
  const isSame = last.artifact.artifactId === next.artifact.artifactId;
  return isSame && next.append === true && isPlainText(last) && isPlainText(next);
}

/**
 * Cuts each unfinished text to the length that the user saw when they pressed stop. A few more
 * words are stored while the cancel is on its way. An artifact that was finished in that time stays
 * whole.
 */
function asShown(entries: TranscriptEntry[], shown: Record<string, number>): TranscriptEntry[] {
  const cutOff = new Set<string>();
  const lastStart = new Map<string, OutputEntry>();
  for (const entry of entries) {
    if (!('artifact' in entry)) continue;
    cutOff[entry.lastChunk ? 'delete' : 'add'](entry.artifact.artifactId);
    if (!entry.append) lastStart.set(entry.artifact.artifactId, entry);
  }
  const room = new Map<string, number>();
  return entries.map((entry) => {
    if (!('artifact' in entry) || !cutOff.has(entry.artifact.artifactId)) return entry;
    const { artifactId } = entry.artifact;
    if (lastStart.get(artifactId) === entry) {
      room.set(artifactId, (Object.hasOwn(shown, artifactId) && shown[artifactId]) || 0);
    }
    const parts = entry.artifact.parts.map((part) => {
      const left = room.get(artifactId);
      if (left === undefined || part.text === undefined) return part;
      room.set(artifactId, Math.max(0, left - part.text.length));
      return { ...part, text: part.text.slice(0, left) };
    });
    return { ...entry, artifact: { ...entry.artifact, parts } };
  });
}
