import { compact, isJsonObject } from '../protocol/json.js';
import type { JsonObject } from '../protocol/model.js';

/** An answer's JSON Schema as MCP's forms take it: one object, whose fields hold no other. */
export interface Form {
  schema: { type: 'object'; properties: Record<string, JsonObject>; required: string[] };
  /** The answer that the filled form stands for. */
  answerOf(filled: JsonObject): unknown;
}

const FORMATS = ['email', 'uri', 'date', 'date-time'];

/**
 * The form for a schema, if one can hold all of it. Rules that a form cannot state, such as a
 * pattern, are left to the skill, which asks again for an answer that breaks one.
 */
export function formOf(schema: JsonObject): Form | undefined {
  if (schema.type !== 'object') {
    const saysNothing = Object.keys(schema).every((key) => key === '$schema');
    const answer = saysNothing ? { type: 'string' } : fieldOf(schema);
    return (
      answer && {
        schema: { type: 'object', properties: { answer }, required: ['answer'] },
        answerOf: (filled) => filled.answer,
      }
    );
  }
  const fields = Object.entries(isJsonObject(schema.properties) ? schema.properties : {});
  const entries = fields.map(([name, field]) => [name, fieldOf(field)] as const);
  const takesOthers = isJsonObject(schema.additionalProperties) && fields.length === 0;
  if (takesOthers || entries.some(([, field]) => !field)) return undefined;
  if (fields.length === 0 && !schema.properties) return undefined;
  const required = requiredIn(schema);
  // A form has no null, so a field that may be null is optional there, and null if it is left out.
  const nullable = required.filter((name) =>
    fields.some(([one, field]) => one === name && allowsNull(field)),
  );
  return {
    schema: {
      type: 'object',
      properties: Object.fromEntries(entries) as Form['schema']['properties'],
      required: required.filter((name) => !nullable.includes(name)),
    },
    answerOf: (filled) => ({
      ...Object.fromEntries(nullable.map((name) => [name, null])),
      ...filled,
    }),
  };
}

/** The answer that means no, if the schema has one. */
export function declineAnswerOf(schema: JsonObject): JsonObject | undefined {
  const { approved } = Object(schema.properties) as JsonObject;
  const mayBeFalse =
    isJsonObject(approved) &&
    kindOf(approved)?.type === 'boolean' &&
    valuesOf(approved).some((value) => value === undefined || value === false);
  const needsNoMore = requiredIn(schema).every((name) => name === 'approved');
  return mayBeFalse && needsNoMore ? { approved: false } : undefined;
}

/** A remote agent's schema may be any JSON. */
function requiredIn({ required }: JsonObject): string[] {
  return Array.isArray(required) ? required.filter((name) => typeof name === 'string') : [];
}

function fieldOf(schema: unknown): JsonObject | undefined {
  if (!isJsonObject(schema) || schema.format === 'password' || schema.writeOnly) return undefined;
  const kind = kindOf(schema);
  if (!kind) return undefined;
  const { title, description } = schema;
  const fits = kind.type === 'array' ? Array.isArray(schema.default) : schema.default !== null;
  return {
    ...kind,
    ...compact({ title, description, default: fits ? schema.default : undefined }),
  };
}

function kindOf(schema: JsonObject): JsonObject | undefined {
  const choices = choicesOf(schema);
  if (choices) return { type: 'string', enum: choices };
  const branches = branchesOf(schema).filter(({ type }) => type !== 'null');
  if (branches.length > 0) {
    const fields = branches.map(fieldOf);
    // Such as the date or date-time that class-validator makes of a `Date`.
    if (fields.length > 1 && fields.every((field) => field?.type === 'string'))
      return { type: 'string' };
    return fields.length === 1 ? fields[0] : undefined;
  }
  const [type, ...others] = [schema.type].flat().filter((one) => one !== 'null');
  if (others.length > 0) return undefined;
  const { minLength, maxLength, format, minimum, maximum, minItems, maxItems, items } = schema;
  switch (type) {
    case 'string':
      return compact({ type, minLength, maxLength, format: FORMATS.find((one) => one === format) });
    case 'number':
    case 'integer':
      return compact({ type, minimum, maximum });
    case 'boolean':
      return { type };
    case 'array': {
      const offered = isJsonObject(items) ? choicesOf(items) : undefined;
      return (
        offered && compact({ type, minItems, maxItems, items: { type: 'string', enum: offered } })
      );
    }
    default:
      return undefined;
  }
}

/** The strings that a schema allows, if it lists them. */
function choicesOf(schema: JsonObject): string[] | undefined {
  const listed = valuesOf(schema).filter((value) => value !== null);
  return listed.length > 0 && listed.every((value) => typeof value === 'string')
    ? listed
    : undefined;
}

/** `undefined` stands for the values of a schema that does not list them. */
function valuesOf(schema: JsonObject): unknown[] {
  if (Array.isArray(schema.enum)) return schema.enum;
  if (schema.type === 'null') return [null];
  const branches = branchesOf(schema);
  return branches.length > 0 ? branches.flatMap(valuesOf) : [schema.const];
}

function allowsNull(schema: unknown): boolean {
  if (!isJsonObject(schema)) return false;
  return [schema.type].flat().includes('null') || valuesOf(schema).includes(null);
}

function branchesOf({ anyOf, oneOf }: JsonObject): JsonObject[] {
  return [anyOf ?? oneOf ?? []].flat().map((branch) => (isJsonObject(branch) ? branch : {}));
}
