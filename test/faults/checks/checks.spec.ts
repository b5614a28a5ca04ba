import { expect, test } from '@jest/globals';
import { contextOf, HEARD, LEASE_MS } from '../workload.js';
import { CHECKS } from './all.js';
import { changesSinceCheck } from './census.js';
import { LimitChecks } from './limits.js';

// A storm that finds nothing proves something only if its checks can fail. So each check is given a
// record that has been doctored, and must say what is wrong with it.

const status = (state) => ({ state: `TASK_STATE_${state}` });
const entry = (kind, more = {}) => ({
  kind,
  keyId: 'old',
  storedAt: 100,
  committedAt: 100,
  ...more,
});
const ended = (state = 'COMPLETED', more = {}) =>
  entry('ended', { status: status(state), ...more });
const step = (name, value) => entry('step', { name, value });
const result = (data) => entry('artifact', { artifact: { parts: [{ data }] } });
const reply = (said) =>
  entry('artifact', { artifact: { parts: [{ text: JSON.stringify(said) }] } });
const read = (messageId) =>
  entry('resolved', { name: messageId, messages: [{ message: { messageId } }] });
const contexts = [contextOf('task', 'north/ann')];
const tried = (what, at, more = {}) => ({ what, at, mark: `${what} ${at}`, contexts, ...more });

/** A sound record of a completed task, but for what is given. */
function recordOf({ skill = 'echo', caller = {}, seen = {}, log = [ended()], ...more }: any = {}) {
  const told = { skill, data: {}, canceled: false, surprises: [], acknowledged: [], seen };
  return {
    ...{ id: 'task', owner: 'north/ann', agent: 'work', state: 'COMPLETED' },
    ...{ notes: [], runs: [{ what: 'run', contexts }], heard: [], hits: [], ledger: [] },
    ...{ children: [], forwarded: [], repeats: [], started: [] },
    caller: { ...told, ...caller },
    log: [entry('opened'), ...log],
    ...more,
  };
}

/** A task that came of the record's own. */
const relative = (more?) => ({ ...recordOf(more), caller: undefined });

const blocked = (code) => entry('blocked', { code, status: status('WORKING') });
const approved = [
  entry('answered'),
  reply({ mark: 'model 150', turn: 1, heard: [], paid: 'tool 140' }),
];
const advice = [tried('tool', 140, { charged: 5 }), tried('model', 150, { turn: 1 })];
const asked = { input: { amount: 5 } };

/** The start of a check's name, what it must say, and how the record differs from a sound one. */
const DOCTORED: [string, RegExp, object][] = [
  ['every acknowledged', /is gone/, { state: undefined, caller: { id: 'task' } }],
  ['every acknowledged', /is WORKING/, { state: 'WORKING', log: [] }],
  ['every acknowledged', /made 2 tasks/, { repeats: [relative()] }],
  [
    'no committed step',
    /began again/,
    { log: [step('a', 'a 1')], notes: [tried('a', 1), tried('a', 2)] },
  ],
  [
    'no committed step',
    /stored twice/,
    { started: [relative({ log: [step('a', 1), step('a', 2)] })] },
  ],
  [
    'every stream',
    /It gave/,
    { caller: { events: [] }, task: { artifacts: [{ parts: [{ text: 'x' }] }] } },
  ],
  ['every webhook', /Owed/, { caller: { hasWebhook: true } }],
  ['no timer', /signals/, { skill: 'listens', log: [result({ signals: [0, 0, 1] })] }],
  ['approved data', /schema refuses/, { skill: 'amends', log: [result({ amount: 101 })] }],
  ['every child', /number of its children/, { children: [relative()] }],
  ['every transaction', /bookings/, { skill: 'pays', log: [step('book', 'mark')] }],
  [
    'every owed undo',
    /Its undos/,
    { state: 'FAILED', log: [entry('owed', { name: 'hold' }), ended('FAILED')] },
  ],
  [
    "a race's loser",
    /in place/,
    {
      skill: 'holds',
      log: [result({ key: 'quick' })],
      notes: [tried('hold slow', 1), tried('winner', 2)],
    },
  ],
  [
    'every round',
    /Its rounds/,
    { skill: 'loops', log: [entry('looped', { round: 2 }), result([])] },
  ],
  ['no effect follows', /1 ms after it had ended/, { notes: [tried('a', 101)] }],
  [
    'no effect follows',
    /after it had ended/,
    { log: [ended('CANCELED')], notes: [tried('a', 101 + LEASE_MS)] },
  ],
  [
    'no effect follows',
    /"artifact" was logged/,
    { forwarded: [relative({ log: [ended(), result(1)] })] },
  ],
  [
    'no effect follows',
    /"step" was logged after it had blocked/,
    { log: [blocked('DIVERGED'), step('a', 1)] },
  ],
  [
    'no effect follows',
    /began .* had blocked/,
    { children: [relative({ log: [blocked('ERROR')], notes: [tried('a', 101)] })] },
  ],
  ['no run has', /a request/, { runs: [{ contexts: ['a request', ...contexts] }] }],
  ['no run has', /south/, { started: [relative({ owner: 'south/ann' })] }],
  ['no run has', /undefined/, { notes: [{ what: 'undo hold' }] }],
  ['no run has', /No run/, { runs: [] }],
  ['no caller finds', /namesake/, { seen: { isFoundByNamesake: true } }],
  ['all content', /in the clear/, { log: [{ ...step('a', 1), keyId: null }] }],
  ['all content', /old key/, { seen: { followsRotation: true } }],
  ['every message', /Its messages/, { caller: { acknowledged: ['a'] } }],
  [
    'every message',
    /Its messages/,
    { caller: { acknowledged: ['a', 'b'] }, log: [read('b'), read('a')] },
  ],
  ['every message', /receipts/, { caller: { acknowledged: ['a'] }, log: [read('a')] }],
  ['every message', /Its messages/, { children: [relative({ log: [read('a')] })] }],
  [
    'every message',
    /started/,
    { log: [ended('COMPLETED', { unread: [{ taskId: 'x', message: {} }] })] },
  ],
  ["a step's count", /Its tries/, { skill: 'exhausts', log: [entry('step', { tries: 1 })] }],
  [
    "an operator's retry",
    /It was/,
    { caller: { data: { retriedBy: 'operator' } }, log: [ended('FAILED')] },
  ],
  ['a deadline', /race gave/, { skill: 'hurries', log: [result({ key: 'work' })] }],
  ['a child that failed', /children were/, { skill: 'relies', children: [relative(), relative()] }],
  [
    "a failed task's child",
    /before the retry/,
    {
      skill: 'abandons',
      seen: { retriedAt: 9 },
      children: [relative({ notes: [tried('after', 1)] })],
    },
  ],
  ['no effect runs under', /ran/, { skill: 'renamed', notes: [tried('new pay', 1)] }],
  ['no answer or vote', /9000/, { seen: { amount: 100 }, notes: [{ amount: 9000 }] }],
  ['a changed task', /Under the change/, { skill: 'renamed', seen: { stage: 'alone' } }],
  [
    "a deploy's check",
    /no problem/,
    { skill: 'renamed', seen: { stage: 'alone', foreseen: 'no problem' } },
  ],
  ["a deploy's check", /ran a step/, { notes: [tried('a', 1, { replica: 'reader' })] }],
  ['a patch', /stored steps/, { skill: 'patched', log: [step('new pay', 1), step('receipt', 2)] }],
  ['no correct skill', /blocked/, { log: [{ ...blocked('DIVERGED'), message: 'Why.' }] }],
  [
    'a remote task',
    /started 2/,
    { skill: 'orders', log: [result({})], started: [relative(), relative()] },
  ],
  ['a remote task', /result/, { skill: 'outsources', log: [result({ mark: 'a' })] }],
  ['an MCP client', /was told/, { skill: 'serves', seen: { result: 1 }, log: [result(2)] }],
  [
    'a model',
    /no approval/,
    { skill: 'advises', seen: { asked, declines: true }, log: approved, notes: advice },
  ],
  [
    'a model',
    /charged/,
    { skill: 'advises', seen: { asked: { input: { amount: 6 } } }, log: approved, notes: advice },
  ],
  [
    'a model',
    /heard/,
    { skill: 'advises', seen: { asked }, log: [read('a'), ...approved], notes: advice },
  ],
  ['a chat page', /page shows/, { skill: 'chats', seen: { page: [] }, log: approved }],
  ['every pause', /Its events/, { agent: HEARD }],
];

const nameOf = (start) => Object.keys(CHECKS).find((name) => name.startsWith(start));

test('a sound record passes every check', () => {
  expect(Object.values(CHECKS).flatMap((check) => [...check(recordOf())])).toEqual([]);
});

test('every check has a doctored record', () => {
  expect(new Set(DOCTORED.map(([start]) => nameOf(start)))).toEqual(new Set(Object.keys(CHECKS)));
});

test.each(DOCTORED)('the check "%s …" says %s', (start, complaint, change) => {
  expect([...CHECKS[nameOf(start)](recordOf(change))].join('\n')).toMatch(complaint);
});

test('too many runs at once, and too many starts in a window, exceed a limit', () => {
  const limits = new LimitChecks();
  for (let n = 0; n < 5; n++) {
    limits.add(
      recordOf({ skill: 'limited', log: [step('span', { from: 10 * n, to: 10 * n + 25 })] }),
    );
    limits.add(
      recordOf({
        skill: 'rated',
        log: [entry('claimed', { storedAt: 30 * n })],
        notes: [{ at: 30 * n + 5 }],
      }),
    );
  }
  expect(limits.violations()).toEqual(['3 ran at once.', '5 began within 150 ms.']);
});

test('the census finds tasks that are strange, longer, lost or not erased', () => {
  const lengths = (byId) => new Map<string, number>(Object.entries(byId));
  const stored = lengths({ same: 2, strange: 1, longer: 3, kept: 2 });
  const checked = lengths({ same: 2, longer: 2, lost: 2, kept: 2, erased: 2 });
  const found = [...changesSinceCheck(stored, checked, new Set(['kept', 'erased']))];
  expect(found.map((what) => what.split(' ')[0])).toEqual(['strange', 'longer', 'lost', 'kept']);
});
