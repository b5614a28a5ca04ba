import type { EndedEntry, LogEntry } from '../entries.js';
import { accept, forget, forgetError, suspendAll } from '../forget.js';
import { TASK } from '../live-spans.js';
import type { Replay } from '../replay.js';
import { undoName, type StoredCall } from '../stored-calls.js';

// What each entry about output, or about the task as a whole, changes in a `Replay`.

export function applyToOutput(log: Replay, entry: LogEntry): void {
  if (entry.kind === 'artifact') log.output.addArtifact(entry, log.length);
  else if (entry.kind === 'progress') log.output.addProgress(entry, log.length);
  else if (entry.kind === 'labeled') log.output.addLabels(entry, log.length);
  else return;
  log.spans.need(entry.loop ?? TASK);
  for (const [key] of entry.kind === 'labeled' ? entry.labels : []) {
    log.spans.release(`@label:${key}`);
    log.spans.need(`@label:${key}`);
  }
}

export function applyToTask(log: Replay, entry: LogEntry): void {
  switch (entry.kind) {
    case 'opened':
      return log.spans.need(TASK);
    case 'conversed':
      log.conversations.set(entry.conversation, entry);
      log.spans.release(`@conversation:${entry.conversation}`);
      return log.spans.need(`@conversation:${entry.conversation}`);
    case 'claimed':
      if (log.previous === 'interrupted') break;
      // The last run unloaded or ended, and was not interrupted.
      log.output.settle(true);
      if (log.previous !== 'stumbled') log.stumbled = undefined;
      if (log.previous !== 'stumbled' && log.previous !== 'late') log.late = undefined;
      break;
    case 'interrupted':
      return log.output.settle(false);
    case 'late':
      log.late = entry;
      break;
    case 'stumbled':
      log.stumbled = entry;
      break;
    case 'blocked':
      log.blocked = entry;
      log.shown = log.stumbled = undefined;
      if (entry.code === 'PARENT_FAILED') suspendAll(log);
      if (!entry.forget?.length) break;
      log.spans.need(TASK);
      return forgetError(log, entry.forget);
    case 'unblocked':
      log.blocked = undefined;
      break;
    case 'ended':
      return end(log, entry);
    case 'retried':
      log.spans.need(TASK);
      if (log.ended) suspendAll(log);
      if (log.ended) forget(log, entry.forget ?? [], log.calls.all(), byWhom(entry));
      for (const name of log.blocked?.forget ?? []) {
        const call = log.calls.get(name);
        if (call?.retriedBy) call.retriedBy = byWhom(entry);
      }
      log.ended = log.blocked = log.shown = log.stumbled = undefined;
      return accept(log, entry);
    case 'undoing':
      for (const undo of log.undos.values()) {
        if (undo.state !== 'failed') continue;
        undo.state = 'owed';
        log.calls.delete(log.calls.get(undoName(undo.name)) as StoredCall);
      }
  }
}

/**
 * A task that completes owes no undos any more. Those that were already tried, for the losers of
 * its races, stay on record.
 */
function end(log: Replay, entry: EndedEntry): void {
  log.ended = entry;
  log.blocked = log.stumbled = undefined;
  log.output.settle(false);
  if (entry.status.state !== 'TASK_STATE_COMPLETED') return;
  for (const { name } of log.owedUndos) log.undos.delete(name);
}

function byWhom({ byStep }: { byStep?: true }): 'operator' | 'step' {
  return byStep ? 'step' : 'operator';
}
