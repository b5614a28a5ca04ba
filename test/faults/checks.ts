import { isDeepStrictEqual } from 'node:util';
import { textsAfter } from '../replicas/support/events.js';
import { outputsOf, stateOf } from '../support/wire.js';

// Each check takes all that is known of one task, and yields what is wrong with it.

const ofKind = (log, ...kinds) => log.filter(({ kind }) => kinds.includes(kind));

function* ends({ caller, task, log, copies }) {
  yield* caller.surprises;
  if (!task) return yield caller.id ? 'It was acknowledged, and is gone.' : 'It was never taken.';
  if (copies !== 1) yield `Its message made ${copies} tasks.`;
  const natural = caller.skill === 'rejects' ? 'REJECTED' : 'COMPLETED';
  const allowed = { true: ['CANCELED'], false: [natural], undefined: ['CANCELED', natural] };
  if (!allowed[caller.canceled].includes(stateOf(task))) yield `It is ${stateOf(task)}.`;
  const end = log.findIndex(({ kind }) => kind === 'ended');
  if (end >= 0 && end < log.length - 1) yield 'It was written to after its end.';
  if (caller.answers > 1) yield 'Two answers to one question were admitted.';
}

function* steps({ task, log, notes }) {
  const stored = ofKind(log, 'step');
  for (const [index, { name, value }] of stored.entries()) {
    if (stored.findIndex((step) => step.name === name) < index) yield `"${name}" was stored twice.`;
    const tries = notes.filter(({ what }) => what === name);
    const kept = tries.find(({ mark }) => mark === value);
    if (tries.some(({ at }) => at > kept?.at)) yield `"${name}" began again after its stored try.`;
  }
  const used = outputsOf(task ?? {}).find(Array.isArray) ?? [];
  if (!used.every((mark) => stored.some(({ value }) => value === mark))) {
    yield 'Its result is from a try that was not stored.';
  }
}

function* streams({ caller, task }) {
  if (!task || !caller.events) return;
  const [seen, stored] = [textsAfter(caller.events), textsAfter([{ result: { task } }])];
  if (!isDeepStrictEqual(seen, stored))
    yield `It gave "${seen.join()}", and "${stored.join()}" is stored.`;
  const ids = caller.events.map(({ eventId }) => Number(eventId));
  if (!ids.every((id, index) => id > (ids[index - 1] ?? 0))) yield `Its ids are ${ids}.`;
  if (stateOf(task) !== 'COMPLETED' || !['tell', 'ask'].includes(caller.skill)) return;
  const whole = Array.from({ length: 12 }, (_, n) => `${stored[0]?.slice(0, 4)}:${n} `).join('');
  if (stored[0] !== whole) yield `"${stored[0]}" is not the whole of one try.`;
}

function* webhooks({ caller, log, hits }) {
  const owed = caller.hasWebhook
    ? ofKind(log, 'suspended', 'ended').map(({ status }) => status)
    : [];
  const taken = new Map(hits.filter(({ status }) => status === 204).map((hit) => [hit.id, hit]));
  const arrived = [...taken.values()].map(({ task }: any) => task.status);
  const states = (statuses) => statuses.map(({ state }) => state).join(', ');
  if (!isDeepStrictEqual(arrived, owed)) yield `Owed [${states(owed)}], got [${states(arrived)}].`;
}

export const CHECKS = {
  'every acknowledged task ends': ends,
  'no committed step runs again': steps,
  'every stream adds up to the stored artifact': streams,
  'every webhook arrives, in order': webhooks,
};

/** Each check's name, with the violations that it finds in all the tasks. */
export function check(records) {
  return Object.entries(CHECKS).map(([name, find]) => ({
    name,
    violations: records.flatMap((record) =>
      [...find(record)].map((what) => `${record.caller.skill} ${record.caller.id}: ${what}`),
    ),
  }));
}
