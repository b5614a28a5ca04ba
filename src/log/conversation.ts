import type { ConversationTurn } from '../api/skill-run.js';
import { isBlank } from '../protocol/blank.js';
import { countBefore, noteOf, type Keyed } from '../protocol/chat-note.js';
import { approvalIdOf } from '../protocol/extensions.js';
import type { Artifact, Message, Part, TaskStatus } from '../protocol/model.js';
import { applyArtifactUpdate } from '../protocol/parts.js';
import { isNotice } from '../protocol/receipts.js';
import { sourcesIn } from '../protocol/sources.js';
import { isPaused, isTerminal } from '../protocol/task-state.js';
import { inPageOrder, messageOf } from '../protocol/transcript.js';
import { openingOf, type LogEntry } from './entries.js';
import { transcriptOf } from './transcript.js';

type Log = readonly LogEntry[];

/** Something that was said. It may be nothing that a model is told, and still mark a place. */
interface Said extends Keyed {
  role: ConversationTurn['role'];
  parts: () => Part[];
}

/**
 * The messages and finished outputs of a context's tasks, as a chat shows them. `next` is the
 * message that follows them. What it or one of them replaced, by an edit or by regenerating, is
 * left out, and so is a stream that is still being written or was cut off.
 */
export function turnsOf(logs: readonly Log[], next?: Message): ConversationTurn[] {
  return standing(logs, next)
    .map(({ role, parts }) => ({ role, content: parts().map(describe).join('\n') }))
    .filter(({ content }) => !isBlank(content));
}

/** The logs of which something is still part of the conversation. */
export function withoutReplaced<T extends Log>(logs: readonly T[], next?: Message): T[] {
  const ids = new Set(standing(logs, next).map(({ taskId }) => taskId));
  return logs.filter((log) => ids.has(taskIdOf(log)));
}

/** The logs of which anything was replaced, as the rest of a task is when a message to it is edited. */
export function replacedAmong<T extends Log>(logs: readonly T[], next?: Message): T[] {
  const kept = new Map<string, number>();
  for (const { taskId } of standing(logs, next)) kept.set(taskId, (kept.get(taskId) ?? 0) + 1);
  return logs.filter((log) => (kept.get(taskIdOf(log)) ?? 0) < saidIn(log).length);
}

/** The id of the earliest task that these have replaced, if that is earlier than all of them. */
export function replacedBefore(logs: readonly Log[], next?: Message): string | undefined {
  const openings = [...logs.map((log) => openingOf(log).message), next];
  const ids = openings.flatMap((message) => (message && noteOf(message)?.replaces?.taskId) ?? []);
  const [earliest] = ids.sort();
  return earliest && logs[0] && earliest < taskIdOf(logs[0]) ? earliest : undefined;
}

function standing(logs: readonly Log[], next: Message | undefined): Said[] {
  const all: Said[] = [];
  const cutFor = (message: Message | undefined): void => {
    const cut = message && noteOf(message)?.replaces;
    if (cut) all.length = countBefore(all, cut);
  };
  for (const log of logs) {
    cutFor(openingOf(log).message);
    for (const said of saidIn(log)) all.push(said);
  }
  cutFor(next);
  return all;
}

function saidIn(log: Log): Said[] {
  const taskId = taskIdOf(log);
  const artifacts = new Map<string, Artifact>();
  const unfinished = new Set<string>();
  const all: Said[] = [];
  const add = (role: Said['role'], key: string, parts: Said['parts']): void =>
    void all.push({ taskId, key, role, parts });
  // A message that was handed on is part of the task that it went to.
  const handedOn = new Set(
    log
      .flatMap((entry) => (entry.kind === 'ended' && entry.unread) || [])
      .flatMap(({ state, message }) => (state === 'dropped' ? [] : message)),
  );
  for (const entry of inPageOrder(taskId, transcriptOf(log))) {
    const message = messageOf(entry);
    if (message) {
      add('user', message.messageId, () => (handedOn.has(message) ? [] : message.parts));
    } else if ('artifact' in entry) {
      const { artifactId: id } = entry.artifact;
      // A model is never sent its sources, or it would begin to write such lists itself.
      const isLeftOut = (): boolean =>
        unfinished.has(id) || sourcesIn(entry.artifact) !== undefined;
      if (!artifacts.has(id))
        add('assistant', id, () => (isLeftOut() ? [] : (artifacts.get(id)?.parts ?? [])));
      unfinished[entry.lastChunk ? 'delete' : 'add'](id);
      applyArtifactUpdate(artifacts, entry);
    } else if ('status' in entry) {
      const { status } = entry;
      // What was said before a question or a completion stands, whether or not it marked its end.
      if (isQuestion(status) || status.state === 'TASK_STATE_COMPLETED') unfinished.clear();
      if (status.message) add('assistant', status.message.messageId, () => wordsOf(status));
    }
  }
  return all;
}

function wordsOf(status: TaskStatus): Part[] {
  const parts = status.message?.parts.filter((part) => !isNotice(part)) ?? [];
  // A question's data part is for programs; its prompt says the same to a model.
  if (isQuestion(status)) return parts.slice(0, 1);
  return isTerminal(status.state) ? parts : [];
}

function isQuestion(status: TaskStatus): boolean {
  return isPaused(status.state) && !approvalIdOf(status);
}

function taskIdOf(log: Log): string {
  return openingOf(log).message.taskId ?? '';
}

function describe(part: Part): string {
  if (part.text !== undefined) return part.text;
  if (part.data !== undefined) return JSON.stringify(part.data);
  return `[file: ${part.filename ?? part.url ?? part.mediaType ?? 'unnamed'}]`;
}
