import { expect, test } from '@jest/globals';
import { z } from 'zod';
import { formOf, declineAnswerOf } from './forms.js';

const json = (schema) => z.toJSONSchema(schema, { io: 'input' });

test.each([
  [z.email().describe('Yours'), { type: 'string', format: 'email', description: 'Yours' }],
  [z.uuid(), { type: 'string' }],
  [z.number().min(1).default(2), { type: 'number', minimum: 1, default: 2 }],
  [z.enum(['a', 'b']).nullable(), { type: 'string', enum: ['a', 'b'] }],
  [z.union([z.literal('a'), z.literal('b')]), { type: 'string', enum: ['a', 'b'] }],
  [z.array(z.enum(['a'])), { type: 'array', items: { type: 'string', enum: ['a'] } }],
])('a form has field %#, alone or in an object', (schema, field) => {
  expect(formOf(json(z.object({ x: schema }))).schema.properties).toEqual({ x: field });
  const alone = formOf(json(schema));
  expect([alone.schema.properties, alone.answerOf({ answer: 1 })]).toEqual([{ answer: field }, 1]);
});

test.each([
  z.object({ x: z.object({ y: z.string() }).optional() }),
  z.object({ x: z.array(z.string()) }),
  z.object({ x: z.union([z.string(), z.number()]) }),
  z.object({ x: z.unknown() }),
  z.object({ x: z.string().meta({ format: 'password' }) }),
  z.record(z.string(), z.number()),
  z.union([z.object({ a: z.string() }), z.object({ b: z.string() })]),
])('no form holds schema %#', (schema) => {
  expect(formOf(json(schema))).toBeUndefined();
});

test('a field that may be null can be left out, and is then null', () => {
  const form = formOf(json(z.object({ a: z.string().nullable(), b: z.string() })));
  expect([form.schema.required, form.answerOf({ b: 'x' })]).toEqual([['b'], { a: null, b: 'x' }]);
});

test('only a schema that needs nothing beside "approved" has a no', () => {
  const approved = z.boolean();
  expect(declineAnswerOf(json(z.object({ approved })))).toEqual({ approved: false });
  expect(declineAnswerOf(json(z.object({ approved, amount: z.number() })))).toBeUndefined();
  expect(declineAnswerOf({})).toBeUndefined();
  for (const other of [z.literal(true), z.coerce.number()])
    expect(declineAnswerOf(json(z.object({ approved: other })))).toBeUndefined();
});

test("a remote agent's malformed schema gives a form or none, and no error", () => {
  const schema = { type: 'object', required: true, properties: { a: { type: 'string' } } };
  expect([formOf(schema).schema.required, declineAnswerOf(schema)]).toEqual([[], undefined]);
  for (const anyOf of [[null], 'text']) expect(formOf({ anyOf })).toBeUndefined();
});
