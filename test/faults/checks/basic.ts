import { isDeepStrictEqual } from 'node:util';
import { textsAfter } from '../../support/replicas/events.js';
import {
  beganAfter,
  completed,
  differs,
  forEachTask,
  namesOf,
  ofKind,
  resultOf,
} from './records.js';
import { CHILDREN, MOST, ROUNDS, SIGNALS, VOTERS } from '../workload.js';

function* ends({ caller, state, log, repeats }) {
  yield* caller.surprises;
  if (!state) return yield caller.id ? 'It was acknowledged, and is gone.' : 'It was never taken.';
  // Only MCP has no id by which to know a repeated call.
  if (repeats.length >= (caller.seen.calls ?? 1))
    yield `Its message made ${repeats.length + 1} tasks.`;
  const natural =
    caller.skill === 'rejects' ? 'REJECTED' : caller.data.fails ? 'FAILED' : 'COMPLETED';
  const allowed = { true: ['CANCELED'], false: [natural], undefined: ['CANCELED', natural] };
  const retried = log.findLastIndex(({ kind }) => kind === 'retried');
  const end = log.findIndex(({ kind }, index) => kind === 'ended' && index > retried);
  if (!allowed[caller.canceled].includes(state))
    yield `It is ${state}: ${log[end]?.error?.message ?? log.map(({ kind }) => kind).join()}`;
  if (caller.answers > 1) yield 'Two answers to one question were admitted.';
}

function* steps({ log, notes }) {
  const standing = new Map();
  for (const { kind, name, error, forget = [] } of ofKind(
    log,
    'step',
    'tried',
    'retried',
    'blocked',
  )) {
    // A retry may forget a failure, and never a result.
    for (const one of forget) if (standing.get(one)?.error) standing.delete(one);
    if (kind !== 'step') continue;
    if (standing.has(name)) yield `"${name}" was stored twice.`;
    standing.set(name, { error });
  }
  const stored = ofKind(log, 'step');
  for (const { name, value } of stored) {
    const kept = notes.find(({ mark }) => mark && mark === value);
    const tries = notes.filter(({ what, round }) => what === kept?.what && round === kept.round);
    if (tries.some(beganAfter(kept?.at))) yield `"${name}" began again after its stored try.`;
  }
  const used = resultOf(log);
  if (Array.isArray(used) && !used.every((mark) => stored.some(({ value }) => value === mark))) {
    yield 'Its result is from a try that was not stored.';
  }
}

function* streams({ caller, task, state }) {
  if (!task || !caller.events) return;
  const [seen, stored] = [textsAfter(caller.events), textsAfter([{ result: { task } }])];
  yield* differs('It gave', seen, stored);
  const ids = caller.events.map(({ eventId }) => Number(eventId));
  if (!ids.every((id, index) => id > (ids[index - 1] ?? 0))) yield `Its ids are ${ids}.`;
  if (state !== 'COMPLETED' || !['tell', 'ask'].includes(caller.skill)) return;
  const whole = Array.from({ length: 12 }, (_, n) => `${stored[0]?.slice(0, 4)}:${n} `).join('');
  if (stored[0] !== whole) yield `"${stored[0]}" is not the whole of one try.`;
}

function* webhooks({ caller, log, hits }) {
  const owed = caller.hasWebhook
    ? ofKind(log, 'suspended', 'paused', 'ended').map(({ status }) => status)
    : [];
  const taken = new Map(hits.filter(({ status }) => status === 204).map((hit) => [hit.id, hit]));
  const arrived = [...taken.values()].map(({ task }: any) => task.status);
  const states = (statuses) => statuses.map(({ state }) => state).join(', ');
  if (!isDeepStrictEqual(arrived, owed)) yield `Owed [${states(owed)}], got [${states(arrived)}].`;
}

function* waits(record) {
  const { log, notes } = record;
  const closed = new Set();
  for (const { kind, name, forget = [] } of log) {
    // A back-off is a wait under its step's name, and a retry opens again what a failure closed.
    if (kind === 'tried') closed.delete(name);
    if (kind === 'retried' || (kind === 'tried' && forget.length > 0)) closed.clear();
    if (!['resolved', 'withdrawn', 'raced'].includes(kind)) continue;
    if (closed.has(name)) yield `"${name}" closed twice.`;
    closed.add(name);
  }
  const result = resultOf(log);
  if (completed(record, 'sleeps')) {
    const due = Date.parse(ofKind(log, 'waiting')[0].wait.until);
    if (notes.some(({ at }) => at < due)) yield 'It woke early.';
  }
  if (completed(record, 'listens'))
    yield* differs('Its signals', result.signals, [...Array(SIGNALS).keys()]);
  if (completed(record, 'races') || completed(record, 'holds')) {
    const seen = notes.filter(({ what }) => what === 'winner').map(({ key }) => key);
    yield* differs('Its winners', [...new Set(seen)], [result.key]);
  }
  if (completed(record, 'votes'))
    yield* differs('Its votes', result, { approved: true, voters: VOTERS });
}

function* amendments(record) {
  if (!completed(record, 'amends')) return;
  const { amount, agreed } = resultOf(record.log);
  if (!(amount <= MOST)) yield `It got ${amount}, which its schema refuses.`;
  const expected = VOTERS.map((voter) => [voter, String(amount)]);
  yield* differs('Its voters and their amounts', agreed, expected);
  const paid = record.notes.filter(({ what }) => what === 'pay').map((note) => note.paid);
  yield* differs('The amounts that it paid', [...new Set(paid)], [amount]);
}

function* delegations(record) {
  const { log, children } = record;
  const waited = ofKind(log, 'waiting').filter(({ wait }) => wait.kind === 'child');
  const made = new Set(waited.map(({ wait }) => wait.name.replace(/:retry:\d+$/, '')));
  yield* differs('The number of its children', children.length, made.size);
  // A cancel may come between a child's failure and its retry.
  const cutShort = record.caller.skill === 'relies' ? ['CANCELED', 'FAILED'] : ['CANCELED'];
  for (const { state } of children) {
    if (state !== 'COMPLETED' && !(record.state === 'CANCELED' && cutShort.includes(state)))
      yield `A child is ${state}.`;
  }
  if (!completed(record, 'delegates')) return;
  yield* differs('The number of its children', children.length, CHILDREN);
  const marks = children.map((child) => resultOf(child.log));
  yield* differs('Their results', resultOf(log).marks.toSorted(), marks.sort());
}

function* transactions({ caller, state, log, ledger }) {
  if (caller.skill !== 'pays') return;
  const [booked, reversed] = ['book', 'reverse'].map((name) =>
    ledger.filter((row) => row.name === name),
  );
  const stored = ofKind(log, 'step').find(({ name, error }) => name === 'book' && !error);
  // A transaction that a cancel cut off may have committed with no entry in the log.
  const mark = stored?.value ?? booked[0]?.mark;
  yield* differs(
    'Its bookings',
    booked.map((row) => row.mark),
    mark ? [mark, mark] : [],
  );
  yield* differs('Its reversals', reversed.length, state === 'COMPLETED' ? 0 : booked.length);
}

/** The steps that owe an undo in a branch that has lost its race. */
function lostIn(log) {
  const [{ key: winner } = {} as any] = ofKind(log, 'raced');
  return namesOf(ofKind(log, 'owed').filter(({ scope }) => winner && scope[0][1] !== winner));
}

function* undos({ state, log, notes }) {
  const end = log.findIndex(({ kind }) => kind === 'ended');
  const lost = lostIn(log);
  const early = namesOf(ofKind(log.slice(0, end), 'undone')).filter((name) => lost.includes(name));
  const rest = namesOf(ofKind(log, 'owed')).filter((name) => !early.includes(name));
  const owed = state === 'COMPLETED' ? lost : [...early, ...rest.reverse()];
  const undone = ofKind(log, 'undone');
  yield* differs('Its undos', namesOf(undone), owed);
  for (const { name, error } of undone) if (error) yield `"${name}" failed: ${error.message}`;
  for (const name of ['hold', 'hold quick', 'hold slow']) {
    const tries = notes.filter(({ what }) => what === `undo ${name}`);
    yield* differs(`Whether "${name}" was undone`, tries.length > 0, owed.includes(name));
    const { storedAt } = undone.find((entry) => entry.name === name) ?? {};
    if (tries.some(beganAfter(storedAt))) yield 'An undo began again after it was stored.';
  }
}

/** The notes are in the order in which they were made. */
function* losers(record) {
  if (!completed(record, 'holds')) return;
  const whats = record.notes.map(({ what }) => what);
  const before = whats.slice(0, whats.indexOf('winner'));
  for (const name of ['hold quick', 'hold slow']) {
    const hasLost = name !== `hold ${resultOf(record.log).key}` && whats.includes(name);
    if (hasLost && !before.includes(`undo ${name}`)) yield `It went on with "${name}" in place.`;
  }
}

function* loops(record) {
  const { caller, log, notes } = record;
  if (caller.skill !== 'loops') return;
  const rounds = ofKind(log, 'looped').map(({ round }) => round);
  const count = record.state === 'COMPLETED' ? ROUNDS : Math.min(rounds.length, ROUNDS);
  const numbers = Array.from({ length: count }, (_, n) => n + 1);
  yield* differs('Its rounds', rounds, numbers);
  if (record.state !== 'COMPLETED') return;
  const roundOf = (used) => notes.find(({ mark }) => mark === used)?.round;
  yield* differs('The rounds of its marks', resultOf(log).map(roundOf), numbers);
}

export const BASIC_CHECKS = {
  'every acknowledged task ends': ends,
  'no committed step runs again': forEachTask(steps),
  'every stream adds up to the stored artifact': streams,
  'every webhook arrives, in order': webhooks,
  'no timer is early, each signal and vote counts once, and a race keeps its winner': waits,
  'approved data fits its schema, and each voter agreed to it': amendments,
  'every child is made once, and its result arrives': delegations,
  'every transaction commits once, and is reversed once if its task does not complete':
    transactions,
  'every owed undo is done, newest first': undos,
  "a race's loser is undone before the skill goes on": losers,
  'every round of a loop counts once, and has the state of the one before': loops,
};
