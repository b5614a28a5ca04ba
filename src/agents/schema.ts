import { Logger } from '@nestjs/common';
import type { StandardJSONSchemaV1, StandardSchemaV1 } from '@standard-schema/spec';
import type { Schema } from '../api/skill-run.js';
import { parseJson } from '../protocol/json.js';
import type { JsonObject, Part } from '../protocol/model.js';
import { dataOf, textOf } from '../protocol/parts.js';
import { checkDto, dtoJsonSchema, isDto, type DtoClass } from './dto.js';
import { withFieldsInPlace } from './schema-refs.js';
import { describeDate, withDates } from './zod-dates.js';

export type Checked = { value: unknown } | { problem: string };

const MAX_PROBLEMS = 10;
const jsonSchemas = new WeakMap<Schema, JsonObject>();

export function isSchema(schema: unknown): schema is Schema {
  return isStandard(schema) || isDto(schema);
}

/** What a message may mean, the likeliest first: its data, else its text as JSON, else its text. */
export function readingsOf(parts: readonly Part[]): unknown[] {
  const data = dataOf(parts);
  if (data !== undefined) return [data];
  const text = textOf(parts, '\n');
  const json = parseJson(text);
  return json === undefined ? [text] : [json, text];
}

/** The first reading that passes the schema, or else what is wrong with the first. */
export async function checkReadings(schema: Schema, readings: unknown[]): Promise<Checked> {
  let problem: string | undefined;
  for (const reading of readings) {
    const check = isStandard(schema)
      ? checkStandard(schema, reading)
      : checkDto(schema as DtoClass, reading);
    const { instance, problems } = await check.catch(refuseOnThrow);
    if (problems.length === 0) return { value: instance };
    problem ??= problems.slice(0, MAX_PROBLEMS).join('; ');
  }
  return { problem: problem ?? 'it is empty' };
}

export function jsonSchemaOf(schema: Schema): JsonObject {
  let json = jsonSchemas.get(schema);
  if (!json) {
    const made = isStandard(schema)
      ? standardJsonSchema(schema)
      : dtoJsonSchema(schema as DtoClass);
    jsonSchemas.set(schema, (json = JSON.parse(JSON.stringify(made)) as JsonObject));
  }
  return json;
}

/**
 * Turns a validator's exception into a refusal of the input. Its message is not passed on, since it
 * may quote the value.
 */
function refuseOnThrow(error: unknown): { instance: unknown; problems: string[] } {
  const name = error instanceof Error ? error.name : typeof error;
  new Logger('A2AInput').warn(`A schema threw (${name}), so the value was refused.`);
  return { instance: undefined, problems: ['the schema could not read it'] };
}

function isStandard(schema: unknown): schema is StandardSchemaV1 {
  return '~standard' in Object(schema);
}

async function checkStandard(
  schema: StandardSchemaV1,
  value: unknown,
): Promise<{ instance: unknown; problems: string[] }> {
  let result = await schema['~standard'].validate(value);
  const dated = result.issues && withDates(value, result.issues);
  if (dated) result = await schema['~standard'].validate(dated.value);
  if (!result.issues) return { instance: result.value, problems: [] };
  const problems = result.issues.map(({ path = [], message }) => {
    const keys = path.map((key) => String(typeof key === 'object' ? key.key : key));
    return keys.length > 0 ? `${keys.join('.')}: ${message}` : message;
  });
  return { instance: value, problems };
}

/** A schema that its library cannot write as JSON Schema is shown as "anything", and still checked. */
function standardJsonSchema(schema: StandardSchemaV1): JsonObject {
  const { jsonSchema } = schema['~standard'] as Partial<StandardJSONSchemaV1.Props>;
  try {
    const libraryOptions = { unrepresentable: 'any', override: describeDate };
    return withFieldsInPlace(jsonSchema?.input({ target: 'draft-2020-12', libraryOptions }) ?? {});
  } catch {
    return {};
  }
}
