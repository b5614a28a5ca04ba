import type { LogEntry, LoopedEntry } from '../entries.js';
import { forget, stopRemotes } from '../forget.js';
import { LAST_ANSWER } from '../live-spans.js';
import type { Replay } from '../replay.js';
import { backOffOf, patchName, undoName } from '../stored-calls.js';

// What each entry about a step, a race, a patch or a loop changes in a `Replay`.

export function applyToSteps(log: Replay, entry: LogEntry): void {
  const position = log.length;
  switch (entry.kind) {
    case 'step': {
      const { name, streamed, types, error, causes } = entry;
      const value = streamed ? (log.output.artifacts.get(streamed)?.text ?? '') : entry.value;
      const call = log.touch(name, 'step', entry);
      if (error) call.failures++;
      call.deadline = undefined;
      return log.close(call, { position, value, types, error, causes });
    }
    case 'began':
      log.touch(entry.name, 'step', entry).deadline = entry.until;
      break;
    case 'tried': {
      const call = log.open(log.touch(entry.name, 'step', entry), backOffOf(entry));
      Object.assign(call, { tries: entry.tries, deadline: undefined, isOptional: !entry.scope });
      // Only the try of an undo is logged with no scope.
      const step = entry.name.slice(undoName('').length);
      if (!entry.scope) Object.assign(log.undos.get(step) ?? {}, { hasBegun: true });
      stopRemotes(log.calls.inside(entry.name));
      return forget(log, entry.forget ?? [], log.calls.inside(entry.name), 'step');
    }
    case 'delegated': {
      const call = log.touch(entry.step ?? entry.name, 'step', entry);
      log.delegations.set(entry.name, entry);
      return log.delegate(call, entry.name, entry.handle.taskId, false);
    }
    case 'raced':
      return log.close(log.touch(entry.name, 'race', entry), {
        position,
        value: entry.key,
        unseen: entry.unseen,
      });
    case 'patched':
      return log.close(log.touch(patchName(entry.name)), { position, value: entry.value });
    case 'looped':
      return endRound(log, entry);
    case 'reached':
      log.hasLoggedScopes = true;
      return entry.calls.forEach(([name, scope]) => log.touch(name, undefined, { scope }));
    case 'owed':
      log.touch(entry.name, 'step', entry);
      log.undos.set(entry.name, { name: entry.name, state: 'owed' });
      break;
    case 'undone': {
      const { name, tries, error } = entry;
      const state = error ? 'failed' : 'done';
      log.undos.set(name, { name, state, tries, error, hasBegun: true });
      return log.close(log.touch(undoName(name)), { position });
    }
  }
}

/**
 * No replay enters a round that has ended, so its calls and its output are dropped from memory.
 */
function endRound(log: Replay, entry: LoopedEntry): void {
  const { name, value, types, round, isDone, said } = entry;
  const position = log.length;
  const inner = [...log.calls.inside(name)];
  for (const call of inner) {
    log.close(call);
    log.calls.delete(call);
    log.answers.delete(call.name);
    if (call.delegation) log.children.delete(call.delegation.taskId);
  }
  for (const loop of [name, ...inner.flatMap((one) => (one.kind === 'loop' ? one.name : []))]) {
    log.output.drop(loop);
    log.spans.release(loop);
  }
  const loop = log.calls.touch(name, 'loop', entry, position);
  loop.outcome = { position, value, types, round, isDone };
  if (said) log.said = { ...said, position };
  if (said) log.spans.release(LAST_ANSWER);
  log.spans.close(entry, said ? [name, LAST_ANSWER] : [name]);
  log.blocked = undefined;
}
