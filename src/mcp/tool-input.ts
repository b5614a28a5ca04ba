import type { Tool } from '@modelcontextprotocol/server';
import type { SkillDefinition } from '../agents/definitions.js';
import { jsonSchemaOf } from '../agents/schema.js';
import { fitsModes } from '../agents/skill-input.js';
import type { JsonObject, Part } from '../protocol/model.js';
import { invalidParams } from '../protocol/validation/read-dto.js';

/** How a tool's arguments, which are always an object, become a skill's message. */
export interface ToolInput {
  schema: Tool['inputSchema'];
  partsOf(args: JsonObject): Part[];
}

const MESSAGE = { message: { type: 'string', description: 'What to ask or tell the agent.' } };

const TEXT: ToolInput = {
  schema: { type: 'object', properties: MESSAGE, required: ['message'] },
  partsOf: (args) => [{ text: textArgument(onlyThese(args, 'message'), 'message') }],
};

/** A skill with no `@Input()` may read nothing of its message, or all of it. */
const ANYTHING: ToolInput = {
  schema: { type: 'object', properties: MESSAGE },
  partsOf({ message = '', ...data }) {
    const text = { text: textArgument({ message }, 'message') };
    if (Object.keys(data).length === 0) return [text];
    return text.text ? [text, { data }] : [{ data }];
  },
};

/** A client cannot choose a media type, so the arguments take one of the skill's input `modes`. */
export function toolInputOf({ input }: SkillDefinition, modes: string[]): ToolInput {
  const plain = plainInputOf(input);
  const textTypes = ['text/plain', ...modes.filter((mode) => /^\s*text\//i.test(mode))];
  const inMode = (part: Part): Part => {
    if (fitsModes(modes, part)) return part;
    // Only a schema reads text as JSON.
    const text = part.text ?? (input === 'any' ? undefined : JSON.stringify(part.data));
    const others: Part[] =
      text === undefined ? [] : textTypes.map((mediaType) => ({ text, mediaType }));
    if (input === 'any' && text === '') others.push({ data: {} });
    return others.find((other) => fitsModes(modes, other)) ?? part;
  };
  return { schema: plain.schema, partsOf: (args) => plain.partsOf(args).map(inMode) };
}

function plainInputOf(input: SkillDefinition['input']): ToolInput {
  if (input === 'text') return TEXT;
  if (input === 'any') return ANYTHING;
  const schema = jsonSchemaOf(input);
  if (schema.type === 'object')
    return { schema: schema as Tool['inputSchema'], partsOf: (data) => [{ data }] };
  return {
    schema: { type: 'object', properties: { input: nested(schema) }, required: ['input'] },
    partsOf(args) {
      const { input: data } = onlyThese(args, 'input');
      if (data === undefined) throw invalidParams('input', 'is required');
      return [{ data }];
    },
  };
}

/** Throws for any other argument, which a model meant something by. */
export function onlyThese(args: JsonObject, ...names: string[]): JsonObject {
  const other = Object.keys(args).find((name) => !names.includes(name));
  if (other === undefined) return args;
  throw invalidParams(other.slice(0, 100), `is not an argument. Use ${names.join(', ')}`);
}

export function textArgument(args: JsonObject, name: string): string {
  const value = args[name];
  if (typeof value === 'string') return value;
  throw invalidParams(name, 'must be a string');
}

/** The schema as that of the property `input`, with its references to itself moved along. */
function nested(schema: JsonObject): Record<string, never> {
  const move = (key: string, value: unknown): unknown =>
    key === '$ref' && typeof value === 'string' ? value.replace(/^#/, '#/properties/input') : value;
  return JSON.parse(JSON.stringify({ ...schema, $schema: undefined }, move)) as Record<
    string,
    never
  >;
}
