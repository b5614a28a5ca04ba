import 'reflect-metadata';
import { expect, test } from '@jest/globals';
import { Transform, Type } from 'class-transformer';
import {
  IsBoolean,
  IsDateString,
  IsDefined,
  IsEnum,
  IsInt,
  IsNotEmpty,
  IsString,
  ValidateNested,
} from 'class-validator';
import { z } from 'zod';
import { jsonSchemaOf } from './schema.js';

enum Level {
  Low,
  High,
}

class Payee {
  @IsString() name: string;
}

class Claim {
  @IsNotEmpty() @IsInt() amount: number;
  @IsNotEmpty() @IsBoolean() approved: boolean;
  @IsNotEmpty() title: string;
  @IsDefined() weight: number;
  @IsNotEmpty() @Transform(({ value }) => value.length) length: number;
  @IsNotEmpty() @ValidateNested() @Type(() => Payee) payee: Payee;
  @ValidateNested() @Type(() => Payee) others: Payee[];
  @IsEnum(Level) level: Level;
  @IsEnum({ Red: 'red' }) colour: string;
  @IsDateString() due: string;
}

test("a DTO's JSON Schema asks for the values that the DTO takes", () => {
  const payee = { type: 'object', properties: { name: { type: 'string' } }, required: ['name'] };
  expect(jsonSchemaOf(Claim).properties).toEqual({
    amount: { type: 'integer' },
    approved: { type: 'boolean' },
    title: { type: 'string', minLength: 1 },
    weight: { type: 'number', not: { type: 'null' } },
    length: {},
    payee,
    others: { type: 'array', items: payee },
    level: { type: 'number', enum: [0, 1] },
    colour: { type: 'string', enum: ['red'] },
    due: expect.objectContaining({
      anyOf: ['date', 'date-time'].map((format) => ({ type: 'string', format })),
    }),
  });
});

test('an id on a zod schema, or on a plain field, changes nothing in its JSON Schema', () => {
  const size = z.enum(['s', 'm']);
  const named = z
    .object({ size: size.meta({ id: 'Size' }).describe('Yours') })
    .meta({ id: 'Order' });
  expect(jsonSchemaOf(named)).toEqual(jsonSchemaOf(z.object({ size: size.describe('Yours') })));
});

test('a zod schema that holds itself shows its fields, and keeps what it refers to', () => {
  const tree = z
    .object({ name: z.string(), kids: z.array(z.lazy(() => tree)) })
    .meta({ id: 'Tree' });
  const fields = { type: 'object', properties: { kids: { items: { $ref: '#/$defs/Tree' } } } };
  expect(jsonSchemaOf(tree)).toMatchObject({ ...fields, $defs: { Tree: fields } });
});
