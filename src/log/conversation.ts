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

/**
 * A message or an artifact in a conversation. Its `parts` may be empty, as those of a progress
 * message are. It is listed all the same, because an edit may name it as the place to cut.
 */
interface Utterance extends Keyed {
  role: ConversationTurn['role'];
  parts: () => Part[];
}

/**
 * The messages and finished outputs of a context's tasks, as a chat shows them. `next` is the
 * message that follows them.
 *
 * A message that edits or regenerates an earlier one replaces all that came after that, and what
 * was replaced is left out. So is a stream that is still being written or was cut off.
 */
export function turnsOf(logs: readonly Log[], next?: Message): ConversationTurn[] {
  return afterEdits(logs, next)
    .map(({ role, parts }) => ({ role, content: parts().map(describe).join('\n') }))
    .filter(({ content }) => !isBlank(content));
}

/** The logs that still have a part in the conversation, after its edits. */
export function withoutReplaced<T extends Log>(logs: readonly T[], next?: Message): T[] {
  const ids = new Set(afterEdits(logs, next).map(({ taskId }) => taskId));
  return logs.filter((log) => ids.has(taskIdOf(log)));
}

/**
 * The logs that an edit has replaced, in whole or in part. Editing a message in the middle of a
 * task replaces the rest of that task.
 */
export function replacedAmong<T extends Log>(logs: readonly T[], next?: Message): T[] {
  const kept = new Map<string, number>();
  for (const { taskId } of afterEdits(logs, next)) kept.set(taskId, (kept.get(taskId) ?? 0) + 1);
  return logs.filter((log) => (kept.get(taskIdOf(log)) ?? 0) < utterancesIn(log).length);
}

/**
 * The id of the earliest task that an edit in these logs replaces, if that task is older than all
 * of them.
 */
export function replacedBefore(logs: readonly Log[], next?: Message): string | undefined {
  const openings = [...logs.map((log) => openingOf(log).message), next];
  const ids = openings.flatMap((message) => (message && noteOf(message)?.replaces?.taskId) ?? []);
  const [earliest] = ids.sort();
  return earliest && logs[0] && earliest < taskIdOf(logs[0]) ? earliest : undefined;
}

function afterEdits(logs: readonly Log[], next: Message | undefined): Utterance[] {
  const all: Utterance[] = [];
  const cutFor = (message: Message | undefined): void => {
    const cut = message && noteOf(message)?.replaces;
    if (cut) all.length = countBefore(all, cut);
  };
  for (const log of logs) {
    cutFor(openingOf(log).message);
    for (const said of utterancesIn(log)) all.push(said);
  }
  cutFor(next);
  return all;
}

function utterancesIn(log: Log): Utterance[] {
  const taskId = taskIdOf(log);
  const artifacts = new Map<string, Artifact>();
  const unfinished = new Set<string>();
  const all: Utterance[] = [];
  const add = (role: Utterance['role'], key: string, parts: Utterance['parts']): void =>
    void all.push({ taskId, key, role, parts });
  // An unread message that started another task is counted in that task, and not in this one.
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
      // An artifact that lists sources is left out, or the model would begin to write such lists
      // itself.
      const isLeftOut = (): boolean =>
        unfinished.has(id) || sourcesIn(entry.artifact) !== undefined;
      if (!artifacts.has(id))
        add('assistant', id, () => (isLeftOut() ? [] : (artifacts.get(id)?.parts ?? [])));
      unfinished[entry.lastChunk ? 'delete' : 'add'](id);
      applyArtifactUpdate(artifacts, entry);
    } else if ('status' in entry) {
      const { status } = entry;
      // Text that came before a question or a completion is finished, even if it had no last chunk.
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
