import { LEASE_MS } from '../workload.js';
import { beganAfter, forEachTask, ofKind } from './records.js';

/** What may follow the end of a task that owes undos. A `step` is one that was in flight. */
const UNDOING = ['step', 'claimed', 'interrupted', 'undone'];

/** What may follow a block, before anything has set the task going again. */
const BLOCKED = ['blocked', 'interrupted', 'ended'];

/** By the kind of entry that stops a task, those with which it may go on. */
const GOES_ON = { ended: ['retried'], blocked: ['retried', 'unblocked', 'claimed'] };

/** A cancel and a parent's failure come from outside. A run may not know of them until its lease is up. */
const isImposed = ({ status, code }) =>
  status.state === 'TASK_STATE_CANCELED' || code === 'PARENT_FAILED';

function* effectsAfterStops({ log, notes }) {
  const owesUndos = ofKind(log, 'owed').length > 0;
  for (const stop of ofKind(log, 'ended', 'blocked')) {
    const rest = log.slice(log.indexOf(stop) + 1);
    const next = rest.find(({ kind }) => GOES_ON[stop.kind].includes(kind));
    const allowed = stop.kind === 'blocked' ? BLOCKED : owesUndos ? UNDOING : [];
    for (const { kind } of next ? rest.slice(0, rest.indexOf(next)) : rest) {
      if (!allowed.includes(kind)) yield `"${kind}" was logged after it had ${stop.kind}.`;
    }
    if (!stop.committedAt) yield 'The time of its commit is not known.';
    const from = stop.committedAt + (isImposed(stop) ? LEASE_MS : 0);
    const upTo = Math.floor(next?.storedAt ?? Infinity);
    for (const { what, at } of notes.filter(({ mark }) => mark).filter(beganAfter(from))) {
      if (at < upTo)
        yield `"${what}" began ${Math.round(at - stop.committedAt)} ms after it had ${stop.kind}.`;
    }
  }
}

export const STOP_CHECKS = {
  "no effect follows a block or a task's end": forEachTask(effectsAfterStops),
};
