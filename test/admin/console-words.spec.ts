import { describe, expect, test } from '@jest/globals';
import { z } from 'zod';
import { checkReadings } from '../../src/agents/schema.js';
import { chartOf } from '../../src/console/operator/chart/rows.js';
import { spansOf } from '../../src/console/operator/chart/spans.js';
import { isolated } from '../../src/console/shared/direction.js';
import { plainProblems, plainReply } from '../../src/console/shared/plain-errors.js';
import { readableNumber, readableTime } from '../../src/console/shared/readable.js';
import { wordsOf } from '../../src/console/shared/words.js';

// The parts of the console that need no browser.

test.each([
  [z.object({ seats: z.number() }), {}, '“Seats” is required.'],
  [z.object({ seats: z.number() }), { seats: '2' }, '“Seats” must be a number.'],
  [z.object({ seats: z.number() }), 'two', 'The value must be a set of fields.'],
  [z.object({ cabin: z.enum(['a', 'b']) }), { cabin: 'c' }, '“Cabin” must be one of "a", "b".'],
  [z.object({ mail: z.email() }), { mail: 'x' }, '“Mail” must be an email address.'],
  [
    z.object({ pin: z.string().regex(/^\d+$/) }),
    { pin: 'x' },
    '“Pin” is not in the expected format.',
  ],
  [z.object({ pin: z.string().min(4, 'Ask the bank.') }), { pin: '' }, '“Pin”: Ask the bank.'],
  [
    z.object({
      lines: z.array(z.object({ unitPrice: z.number().positive(), mW: z.number().max(5) })),
    }),
    { lines: [{ unitPrice: 0, mW: 9 }] },
    '“Lines 1, Unit price” must be more than 0. “Lines 1, mW” must be at most 5.',
  ],
])("puts a schema's refusal in plain words (%#)", async (schema, value, plain) => {
  const { problem }: any = await checkReadings(schema, [value]);
  expect(plainProblems(problem)).toBe(plain);
});

test("puts the server's refusals in plain words", () => {
  expect(plainReply({ message: ['seats must not be less than 1'] })).toBe(
    '“Seats” must be at least 1.',
  );
  expect(plainReply({ message: 'It has ended (TASK_STATE_CANCELED).' })).toBe(
    'It has ended (canceled).',
  );
  const refused = { subject: 'answer', problems: 'seats: Required' } as const;
  expect(plainReply({ message: 'In any words.', refused })).toBe(
    'That answer was not accepted. “Seats” is required.',
  );
});

test('labels a field in words only where its name is words', () => {
  const names = ['seatClass', 'seat_class', 'mW', 'kWh', 'powerMW', 'INV-7', 'kg'];
  expect(names.map(wordsOf)).toEqual(['Seat class', 'Seat class', ...names.slice(2)]);
});

test('isolates only a text that could turn its sentence around', () => {
  expect(['Acme', 'אבג', 'a\u202eb\u2069c'].map(isolated)).toEqual([
    'Acme',
    '\u2068אבג\u2069',
    '\u2068a\u202ebc\u2069',
  ]);
});

test.each([
  [-1_234_567.891, 'change', '-1,234,567.891'],
  ['98765432109876543210.10', 'amount', '98,765,432,109,876,543,210.10'],
  [2500, 'totalCost', '2,500'],
  [2027, 'built', undefined],
  [75_001, 'zip_code', undefined],
  ['12345.678', 'memo', undefined],
  [1e21, 'amount', undefined],
])('shows the number %s under the key %s as %s', (value, key, shown) => {
  expect(readableNumber(value, key)).toBe(shown);
});

test('shows a date, or a time with no offset, as it was meant in any zone', () => {
  const texts = ['2027-01-28', '2027-01-28T23:30', '2027-02-30', '2027-13-01', '2027-01-28T25:00Z'];
  expect(texts.map(readableTime)).toEqual([
    '28 Jan 2027',
    '28 Jan 2027, 23:30',
    undefined,
    undefined,
    undefined,
  ]);
});

describe("a task's chart", () => {
  const at = (ms) => new Date(ms).toISOString();
  const spans = (events, now = 1000) =>
    spansOf(
      events.map(([ms, kind, name, more]) => ({ at: at(ms), kind, name, ...more })),
      now,
    );
  const drawn = (events) =>
    spans(events).map(
      ({ what, name = '', kind, from, to }) => `${what} ${name}: ${kind} ${from}-${to}`,
    );

  test('begins a step at the event before it, but for its own output', () => {
    const events = [
      [0, 'opened'],
      [10, 'claimed'],
      [20, 'progress'],
      [30, 'used'],
      [40, 'step', 'ask'],
      [40, 'ended'],
    ];
    expect(drawn(events)).toEqual(['In the queue : queue 0-10', 'Step ask: step 10-40']);
  });

  test('keeps the wait between two tries apart from them', () => {
    const tried = { error: {}, wait: { until: at(500) } };
    expect(
      drawn([
        [0, 'opened'],
        [10, 'tried', 'pay', tried],
        [530, 'step', 'pay'],
        [530, 'ended'],
      ]),
    ).toEqual(['Step pay: failed 0-10', 'Step pay: wait 10-500', 'Step pay: step 500-530']);
  });

  test('has the time until a retry, and what is still open', () => {
    const events = [
      [0, 'opened'],
      [0, 'ended'],
      [100, 'retried'],
      [100, 'suspended', 'ok'],
      [300, 'blocked'],
    ];
    expect(drawn(events)).toEqual([
      'Failed, until retried : stopped 0-100',
      'question ok: wait 100-1000',
      'Blocked : stopped 300-1000',
    ]);
  });

  test('has few rows for many names, and keeps the longest', () => {
    const nameOf = (n) => n.toString(26).replace(/\d/g, (digit) => 'QRSTUVWXYZ'[digit]);
    const steps = Array.from({ length: 5000 }, (_, n) => [n + 1, 'step', nameOf(n)]);
    const { rows } = chartOf(
      spans([[0, 'opened'], ...steps, [9000, 'step', 'slow'], [9000, 'ended']]),
    );
    expect(rows).toHaveLength(24);
    expect(rows.slice(-2)).toMatchObject([
      { name: 'slow', ms: 4000 },
      { what: 'All the others', count: 4978 },
    ]);
  });
});
