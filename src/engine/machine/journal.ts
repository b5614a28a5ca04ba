import { TaskFailedError } from '../../api/skill-errors.js';
import { encode, type Encoded, type LogEntry } from '../../log/entries.js';
import { statusNow } from '../../log/status.js';
import { countsAsOutput, outlivesEnd } from '../../log/traits.js';
import type { Next } from '../../store/task/task-change.js';
import type { Change, RunWrite } from '../run-store.js';
import type { RunState } from './state.js';
import { bookTurn } from './resources.js';

// A run's writes. An entry is applied to the run's own view of the log at once, and goes to the
// database with the next write.

const HOLD: Next = { to: 'hold' };

/** Logs the engine's own entries, which the task's limit never refuses. */
export function log(state: RunState, change: Change): void {
  append(state, change.entries.map(encode), change);
}

/** Logs entries that hold the skill's output, unless they would take the task past its limit. */
export function logWithinLimit(state: RunState, change: Change): boolean {
  const encoded = change.entries.map(encode);
  if (state.journal.usedBytes + bytesOf(encoded) > state.rules.outputBytes) return false;
  append(state, encoded, change);
  return true;
}

export function outputTooLarge(limit: number): Error {
  const message = `The skill's output is larger than the limit of ${limit} bytes (limits.outputBytes).`;
  return Object.assign(new TaskFailedError(message), { code: 'OUTPUT_TOO_LARGE' });
}

/**
 * Adds a status to the entry that closes a wait, where callers need one. If that wait was being
 * shown, the task goes back to `working`. If the wait has read the caller's messages, a status
 * update says so, and repeats any question or approval that is being shown.
 */
export function withStatus({ log: { shown, shownAs } }: RunState, entry: LogEntry): LogEntry {
  if (entry.kind !== 'resolved' && entry.kind !== 'withdrawn') return entry;
  const hasRead = entry.kind === 'resolved' && entry.messages !== undefined;
  if (hasRead && shown !== undefined) return { ...entry, standing: shownAs };
  if (!hasRead && shown !== entry.name) return entry;
  return { ...entry, status: statusNow('TASK_STATE_WORKING') };
}

/** The number of the write that must commit for all the entries so far to be stored. */
export function latestWrite({ journal }: RunState): number {
  return journal.committed + Number(Boolean(journal.sent)) + Number(Boolean(journal.pending));
}

/**
 * The next write, which is created if there is none. It is sent even with no entries, as a way to
 * confirm the lease.
 */
export function nextWrite(state: RunState): RunWrite {
  return (state.journal.pending ??= { entries: [], next: HOLD });
}

/** Sends the next write, unless one is on its way. With `last`, that gives up the lease. */
export function flush(state: RunState, last?: Next): void {
  const { journal } = state;
  if (journal.sent || !(journal.pending ?? last)) return;
  const write = nextWrite(state);
  write.next = last ?? HOLD;
  journal.sent = write;
  journal.pending = undefined;
  state.commands.push({ do: 'write', write });
}

export function noteCommitted({ journal, waits }: RunState): void {
  const { entries, taken = [] } = journal.sent as RunWrite;
  for (const { body } of entries) journal.chars -= body.length;
  for (const id of taken) waits?.inbox.known.delete(id);
  journal.sent = undefined;
  journal.committed++;
}

/**
 * Drops the unwritten entries that a canceled task does not keep. With `wasRefused`, the write that
 * was sent did not commit, so its entries are among them.
 */
export function keepOnlyResults({ journal }: RunState, wasRefused: boolean): void {
  const unwritten = [wasRefused ? journal.sent : undefined, journal.pending];
  const all = unwritten.flatMap((write) => write?.entries ?? []);
  const entries = all.filter(({ entry }) => outlivesEnd(entry));
  for (const { entry, body } of all) if (!outlivesEnd(entry)) journal.chars -= body.length;
  journal.pending = entries.length > 0 ? { entries, next: HOLD } : undefined;
  if (wasRefused) journal.sent = undefined;
  journal.isCanceled = true;
}

/**
 * Marks an artifact's latest chunk as its last. Returns false if that chunk has already been sent.
 */
export function markLastChunk({ journal }: RunState, key: string): boolean {
  const entries = journal.pending?.entries ?? [];
  const index = entries.findLastIndex(({ entry }) => 'artifact' in entry && entry.key === key);
  const chunk = entries[index];
  if (chunk?.entry.kind !== 'artifact') return false;
  const marked = encode({ ...chunk.entry, lastChunk: true });
  entries[index] = marked;
  journal.chars += marked.body.length - chunk.body.length;
  return true;
}

function append(state: RunState, all: Encoded[], rest: Omit<Change, 'entries'>): void {
  const { journal } = state;
  const entries = journal.isCanceled ? all.filter(({ entry }) => outlivesEnd(entry)) : all;
  const { effects, taken, passed, undo } = journal.isCanceled ? ({} as Change) : rest;
  const isEmpty = entries.length === 0 && !(effects?.length || taken || passed || undo);
  if (isEmpty || state.phase === 'closed') return;
  const write = nextWrite(state);
  for (const encoded of entries) {
    state.log.apply(encoded.entry);
    write.entries.push(encoded);
    journal.chars += encoded.body.length;
  }
  journal.seq += entries.length;
  journal.usedBytes += bytesOf(entries);
  for (const effect of effects ?? []) (write.effects ??= []).push(effect);
  for (const id of taken ?? []) (write.taken ??= []).push(id);
  for (const id of passed ?? []) (write.passed ??= []).push(id);
  write.undo = undo ?? write.undo;
  if (state.phase !== 'closing') bookTurn(state);
}

function bytesOf(entries: Encoded[]): number {
  let bytes = 0;
  for (const { entry, body } of entries)
    if (countsAsOutput(entry)) bytes += Buffer.byteLength(body);
  return bytes;
}
