import type { LogEntry, SuspendedEntry } from '../entries.js';
import { excuseAfter } from '../forget.js';
import { answerTopic } from '../questions.js';
import type { Replay } from '../replay.js';
import { expiryOf } from '../stored-calls.js';

// What each entry about a wait changes in a `Replay`.

export function applyToWaits(log: Replay, entry: LogEntry): void {
  const position = log.length;
  switch (entry.kind) {
    case 'waiting': {
      const { name, kind, details } = entry.wait;
      const call = log.open(log.touch(name, kind, entry), entry.wait);
      const taskId = details?.taskId as string;
      const child = kind === 'child' ? log.children.get(taskId) : undefined;
      if (child) child.isOver = false;
      else if (kind === 'child') log.delegate(call, name, taskId, true);
      break;
    }
    case 'suspended':
      return ask(log, entry);
    case 'paused':
      if (log.known(entry.name)) [log.shown, log.shownAs] = [entry.name, entry.status];
      break;
    case 'answered': {
      const call = log.known(entry.name);
      if (call) log.answers.set(call.name, call);
      return log.close(call, { position, answer: entry });
    }
    case 'accepted':
    case 'unused':
      return void Object.assign(log.known(entry.name)?.outcome ?? {}, { verdict: entry.kind });
    case 'expired':
      return log.close(log.known(entry.name), {
        position,
        error: expiryOf('question', entry.name),
      });
    case 'resolved': {
      const { name, value, messages, error } = entry;
      // The wait opened in a finished round, whose entries were not loaded.
      if (!entry.scope && log.spans.latest > 0 && !log.calls.get(name)) break;
      const call = log.touch(name, entry.of, entry);
      if (call.kind !== 'step') return log.close(call, { position, value, messages, error });
      call.triedAt = position;
      return log.close(call);
    }
    case 'withdrawn': {
      const call = log.known(entry.name);
      log.close(call);
      if (call) call.closedAs = entry.suspended ? 'suspended' : 'abandoned';
      // A step that lost its race during a back-off must still be reached, for its undo.
      if (call && !entry.suspended && !log.undos.has(call.name)) call.isOptional = true;
    }
  }
}

function ask(log: Replay, entry: SuspendedEntry): void {
  const { name, id: suspensionId, expiresAt: until } = entry.suspension;
  const call = log.touch(name, 'question', entry);
  // A question is shown again after a verdict when its credentials have been erased. The calls
  // that followed the first answer cannot be reached until it has a new one.
  if (call.outcome?.verdict) excuseAfter(log, [call]);
  const topic = answerTopic(entry);
  log.open(call, { name, kind: 'question', topic, until, details: { suspensionId } });
  call.asked = entry;
  log.answers.delete(name);
  log.shown = name;
  log.shownAs = entry.status;
  log.output.settle(true);
}
