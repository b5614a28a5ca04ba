import { openingOf, statusOf, type LogEntry } from '../../log/entries.js';
import { messagesIn, receiptOf } from '../../log/messages.js';
import { Replay, type Undo } from '../../log/replay.js';
import { snapshotOf } from '../../log/snapshot.js';
import { questionOrErrorOf, workOf } from '../../log/task-summary.js';
import { entryDetailsOf, waitOf, waitWithSchemaOf } from '../../log/timeline.js';
import { usageOf, type UsageBelow } from '../../log/usage.js';
import { receiptsOf } from '../../protocol/receipts.js';
import { isTerminal } from '../../protocol/task-state.js';
import type { TimedEvent } from '../../store/task/event-times.js';
import type { BriefTask } from '../../store/task/task-brief.js';
import { mayBeRetried, type StoredTask } from '../../store/task/task-row.js';
import { whyNotRetried } from '../../tasks/repair/task-retries.js';
import type { BlockView, EventView, QueueView, TaskDetail, TaskSummary } from '../replies.js';
import { refusalOf } from './refusal.js';

// These views pick each field by name, so that no lease, and no column that is added later, reaches
// a reply.

export function summaryOf(task: BriefTask): TaskSummary {
  const { id, contextId, agent, skill, callerId, tenant, labels, state } = task;
  return {
    id,
    contextId,
    agent,
    skill,
    callerId,
    tenant,
    labels,
    parentId: task.parentId ?? undefined,
    state,
    createdAt: task.createdAt.toISOString(),
    updatedAt: task.updatedAt.toISOString(),
    waits: task.waits.map(waitOf),
    queued: queueOf(task),
    blocked: blockViewOf(task),
    undo: task.undo ?? undefined,
    ...questionOrErrorOf(task.last),
    refusal: refusalOf(task.last),
    decryptionError: task.decryptionError,
  };
}

export function detailOf(task: BriefTask & StoredTask, below: UsageBelow): TaskDetail {
  const { log } = task;
  const { waits, undos, children } = new Replay(log);
  const { parent, takesMessages } = openingOf(log);
  const { metadata, ...snapshot } = snapshotOf(task);
  const open = isTerminal(task.state) ? [] : [...waits.values()];
  return {
    ...summaryOf({ ...task, last: log.findLast(statusOf), waits: [] }),
    waits: open.map(waitWithSchemaOf),
    parent: parent && { id: parent.id, name: parent.name, rootId: parent.rootId },
    childCount: children.size,
    whyNotRetried:
      task.blockCode || task.state === 'TASK_STATE_FAILED' ? whyNotRetried(task) : undefined,
    unconfirmedAnswer: unconfirmedIn(
      log.findLast(({ kind }) => kind === 'answered' || kind === 'accepted'),
    ),
    // A task that completed owes nothing, whatever its steps declared.
    undos: task.undo ? [...undos.values()].reverse().map(undoOf) : [],
    ...workOf(log),
    usage: usageOf(log, below),
    takesSignals: !isTerminal(task.state) || mayBeRetried(task),
    ...snapshot,
    takesMessages,
    metadata: metadata && { messages: receiptsOf({ metadata }) },
  };
}

export function eventOf({ seq, at, entry }: TimedEvent): EventView {
  const { state, message } = statusOf(entry) ?? {};
  const kind = unconfirmedIn(entry) === undefined ? entry.kind : 'delivered';
  const block = entry.kind === 'blocked' ? { code: entry.code, reason: entry.message } : {};
  const particulars = { ...entryDetailsOf(entry), ...block, refusal: refusalOf(entry) };
  const receipts = messagesIn(entry).map(receiptOf);
  const messages = receipts.length > 0 ? receipts : undefined;
  return { seq, at: at.toISOString(), kind, state, message, messages, ...particulars };
}

function undoOf({ name, state, tries, error }: Undo): Undo {
  return { name, state, tries, error };
}

function unconfirmedIn(entry: LogEntry | undefined): string | undefined {
  return entry?.kind === 'accepted' && entry.unconfirmed ? entry.name : undefined;
}

function blockViewOf(task: BriefTask): BlockView | undefined {
  const { blockCode, last, updatedAt, decryptionError } = task;
  if (!blockCode) return undefined;
  const message =
    last?.kind === 'blocked'
      ? last.message
      : (decryptionError ?? 'The reason is too long for a list.');
  return {
    code: blockCode,
    message,
    since: updatedAt.toISOString(),
    calls: last?.kind === 'blocked' ? last.calls : undefined,
  };
}

function queueOf({ queuedAt, heldBy, isSkillPaused }: BriefTask): QueueView | undefined {
  if (!queuedAt) return undefined;
  const since = queuedAt.toISOString();
  if (isSkillPaused) return { since, reason: 'paused' };
  const [limit, taskId] = heldBy?.split(':') ?? [];
  if (limit === 'task') return { since, reason: 'order', behind: taskId };
  return { since, reason: limit === 'concurrency' || limit === 'rate' ? limit : 'replica' };
}
