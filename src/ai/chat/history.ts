import type { UIMessage, UIMessageChunk } from 'ai';
import type { A2AClient } from '../../client/a2a-client.js';
import { countBefore, noteOf, type Cut, type Keyed } from '../../protocol/chat-note.js';
import type { Message, Task } from '../../protocol/model.js';
import { receiptsOf } from '../../protocol/receipts.js';
import { messageOf } from '../../protocol/transcript.js';
import { toUIMessage } from './parts.js';
import { emptyReply, replyIdOf, withChunks } from './replies.js';
import { allTasks, isUnderWay, oldestFirst, pagesOf } from './task-list.js';
import { markRead, markUnread } from './unread.js';
import { entriesOf } from './writing/entries.js';
import { ReplyWriter } from './writing/reply-writer.js';

/** Most regenerating is of the last reply, so the search for its message begins with a few tasks. */
const FIRST_TASKS = 3;

/** A message of the user's, and the reply to it. */
interface Turn extends Keyed {
  message: Message | undefined;
  chunks: UIMessageChunk[];
}

/** What a page shows of these tasks, which come oldest first. */
export function messagesOf(tasks: Task[]): Promise<UIMessage[]> {
  return toMessages(turnsOf(tasks));
}

/** All of a chat's messages. It notes which tasks a resume must then pick up, even if they end first. */
export async function loadHistory(client: A2AClient, contextId: string): Promise<UIMessage[]> {
  const tasks = await allTasks(client, { contextId, includeArtifacts: true });
  const turns = turnsOf(tasks);
  const kept = new Set(turns.map(({ taskId }) => taskId));
  for (const task of tasks) {
    if (isUnderWay(task)) markUnread(task.id);
    // This tab may have been following a reply that another tab has since replaced. It must not be
    // resumed.
    else if (!kept.has(task.id)) markRead(task.id);
  }
  return toMessages(turns);
}

async function toMessages(turns: Turn[]): Promise<UIMessage[]> {
  const messages: UIMessage[] = [];
  for (const { key, message, chunks } of turns) {
    // A forwarded message has no parts if the task that it went to has been erased.
    if (message?.parts.length) messages.push(toUIMessage(message));
    messages.push(await withChunks(emptyReply(replyIdOf(key)), chunks));
  }
  // A caller may have used one message id twice, but ids on a page must be unique. The latest
  // message keeps the id, since its reply is the one that may be resumed.
  const taken = new Set<string>();
  for (const [index, message] of [...messages.entries()].reverse()) {
    if (taken.has(message.id)) message.id += `#${index}`;
    taken.add(message.id);
  }
  return messages;
}

/** Where the stored history has the page's message with this id, or else the first that followed it. */
export async function findCut(
  client: A2AClient,
  contextId: string,
  pageId: string,
  abortSignal: AbortSignal,
): Promise<Cut | undefined> {
  const request = { contextId, includeArtifacts: true, pageSize: FIRST_TASKS };
  for await (const { tasks } of pagesOf(client, request, abortSignal)) {
    const sent = oldestFirst(tasks).flatMap((task) =>
      entriesOf(task).flatMap((entry) => {
        const message = messageOf(entry);
        return message ? [{ taskId: task.id, message, note: noteOf(message) }] : [];
      }),
    );
    const found = sent.findLast(
      ({ message, note }) =>
        (note?.id ?? message.messageId) === pageId || note?.skips?.includes(pageId),
    );
    if (!found) continue;
    const { taskId, message, note } = found;
    // A forwarded message is shown where the user sent it, inside the earlier task, so the cut goes
    // there.
    const isForwarded = note?.at && message.referenceTaskIds?.includes(note.at.taskId);
    const place = isForwarded || note?.at?.taskId === taskId ? note?.at : undefined;
    return { taskId, ...place, messageId: message.messageId };
  }
  return undefined;
}

function turnsOf(tasks: Task[]): Turn[] {
  const turns: Turn[] = [];
  /** The turns whose message was left unread, by its id. The task that it went to writes on in them. */
  const forwarded = new Map<string, Turn>();
  for (const task of tasks) {
    const own = new Map<string, Turn>();
    const begin = (message: Message | undefined): Turn => {
      const cut = message && noteOf(message)?.replaces;
      if (cut) turns.length = countBefore(turns, cut);
      const turn = { taskId: task.id, key: message?.messageId ?? task.id, message, chunks: [] };
      turns.push(turn);
      return turn;
    };
    const writer = new ReplyWriter(task.id, (_, message) => {
      const turn = (message && forwarded.get(message.messageId)) ?? begin(message);
      // The task that forwarded a message keeps only its place.
      if (message?.parts.length) turn.message = message;
      own.set(turn.key, turn);
      return (chunk) => void turn.chunks.push(chunk);
    });
    for (const entry of entriesOf(task)) writer.write(entry);
    for (const { messageId, state } of receiptsOf(task.status.message ?? {})) {
      const turn = own.get(messageId);
      if (turn && state === 'forwarded') forwarded.set(messageId, turn);
    }
  }
  return turns;
}
