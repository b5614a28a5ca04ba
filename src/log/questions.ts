import type { Message } from '../protocol/model.js';
import { isTerminal } from '../protocol/task-state.js';
import { UNUSED_ANSWER_NOTICE } from '../protocol/transcript.js';
import {
  statusOf,
  type AnsweredEntry,
  type LogEntry,
  type SuspendedEntry,
  type TaskRef,
} from './entries.js';
import { statusSaying } from './status.js';
import { awaitsVerdict, type StoredCalls } from './stored-calls.js';

/**
 * What became of an answer. A `refused` answer can be corrected and sent again, and an `unused` one
 * cannot. `delivered` means that the remote agent which asked has it, and no more is known.
 */
export type Verdict =
  { is: 'accepted' } | { is: 'delivered' } | { is: 'refused' | 'unused'; reason: string };

/** The question that the task is showing, if it is. */
export function shownQuestion(log: readonly LogEntry[]): SuspendedEntry | undefined {
  const latest = log.findLast(statusOf);
  return latest?.kind === 'suspended' ? latest : undefined;
}

/**
 * The inbox topic for the answer to a question. Each showing of a question has a topic of its own,
 * so that a second answer to one showing cannot be taken for the answer to the next.
 */
export function answerTopic({ status, suspension }: SuspendedEntry): string {
  return `answer:${status.message?.messageId ?? suspension.id}`;
}

/**
 * Whether a message says that a model gave the answer. This is stored beside the message as
 * `byModel`, because a message with credentials is not logged.
 */
export function modelMark({ metadata }: Message): true | undefined {
  return metadata?.answeredBy === 'model' || undefined;
}

export function answersOf(log: readonly LogEntry[]): AnsweredEntry[] {
  return log.filter((entry) => entry.kind === 'answered');
}

/** The verdict that an entry gives on an earlier answer to the question `name`, if it gives one. */
export function verdictOf(entry: LogEntry, name: string): Verdict | undefined {
  if (entry.kind === 'accepted' && entry.name === name)
    return { is: entry.unconfirmed ? 'delivered' : 'accepted' };
  if (entry.kind === 'unused' && entry.name === name) {
    return { is: entry.refused ? 'refused' : 'unused', reason: entry.reason };
  }
  if (entry.kind === 'suspended' && entry.suspension.name === name) {
    return { is: 'refused', reason: entry.suspension.refusal ?? 'it was asked again' };
  }
  const status = statusOf(entry);
  if (!status || !isTerminal(status.state)) return undefined;
  const said = status.message?.parts[0]?.text?.replace(/\.$/, '');
  const reason = `the task ended first (${status.state})`;
  return { is: 'unused', reason: said ? `${reason}. ${said}` : reason };
}

/**
 * The entry which says that the answer to this question had no effect. There is none unless the
 * question has an answer with no verdict yet.
 */
export function unusedAnswer(
  { calls, shown }: { calls: StoredCalls; shown: string | undefined },
  task: TaskRef,
  name: string,
  reason: string,
): LogEntry[] {
  if (!awaitsVerdict(calls.get(name))) return [];
  const text = `That answer had no effect: ${reason}.`;
  const part = { text, metadata: { notice: UNUSED_ANSWER_NOTICE } };
  const status = shown ? undefined : statusSaying(task, 'TASK_STATE_WORKING', part);
  return [{ kind: 'unused', name, reason, status }];
}

/** Why an answer to the question `name` had no effect though it was valid, if the entry says so. */
export function whyUnused(entry: LogEntry, name: string): string | undefined {
  return entry.kind === 'unused' && entry.name === name && !entry.refused
    ? entry.reason
    : undefined;
}

/**
 * What an entry says of an answer that was posted before it: `logged` if the entry is that answer,
 * and `late` if it shows that the question was closed in some other way first.
 */
export function fateOfPost(entry: LogEntry, postedAs: string): 'logged' | 'late' | undefined {
  if (entry.kind === 'answered' && entry.postedAs === postedAs) return 'logged';
  return entry.kind === 'blocked' || entry.kind === 'unblocked' || !statusOf(entry)
    ? undefined
    : 'late';
}

/** What became of an answer that was posted to the question shown under `topic`, if that is known. */
export function verdictOfPost(
  log: readonly LogEntry[],
  topic: string,
  postedAs: string,
): Verdict | undefined {
  const asked = log.findLastIndex(
    (entry) => entry.kind === 'suspended' && answerTopic(entry) === topic,
  );
  const { name } = (log[asked] as SuspendedEntry).suspension;
  const later = log.slice(asked + 1);
  const next = later.find((entry) => fateOfPost(entry, postedAs));
  if (!next) return undefined;
  if (fateOfPost(next, postedAs) === 'late') return { is: 'unused', reason: NO_LONGER_ASKED };
  return later.map((entry) => verdictOf(entry, name)).find(Boolean);
}

export const NO_LONGER_ASKED = 'the agent that asked had already gone on without it';
