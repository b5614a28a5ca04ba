/** What a form uses of a JSON Schema. The skill checks the rest. */
export interface Schema {
  $ref?: string;
  type?: string | string[];
  title?: string;
  description?: string;
  default?: unknown;
  enum?: unknown[];
  const?: unknown;
  anyOf?: Schema[];
  oneOf?: Schema[];
  allOf?: Schema[];
  properties?: Record<string, Schema>;
  required?: string[];
  items?: Schema;
  prefixItems?: Schema[];
  minItems?: number;
  format?: string;
  pattern?: string;
  writeOnly?: boolean;
  minLength?: number;
  minimum?: number;
  maximum?: number;
}

/** A schema in one spelling: a single type, `enum` for all literals and `anyOf` for all unions. */
export interface PlainSchema extends Schema {
  type?: string;
  nullable?: boolean;
}

/** How the pattern begins that a stored question may have for `@IsDateString()`. It has no `format`, and takes both of these. */
const DATE_STRING = String.raw`\d{4}-[01]\d-[0-3]\dT`;
const DATES: Schema[] = ['date', 'date-time'].map((format) => ({ type: 'string', format }));

/** Simplifies the top level only, so that a schema which refers to itself is no endless loop. */
export function simplify(given: Schema, root: Schema): PlainSchema {
  const dates = given.pattern?.startsWith(DATE_STRING) ? DATES : undefined;
  const { $ref, allOf = [], oneOf = dates, anyOf = oneOf, ...own } = given;
  const bases = [...($ref ? [referredTo($ref, root)] : []), ...allOf];
  const schema: Schema & { nullable?: boolean } = [
    ...bases.map((one) => simplify(one, root)),
    own,
  ].reduce(merge, {});
  const types = [schema.type ?? []].flat();
  const [type, ...otherTypes] = types.filter((one) => one !== 'null');
  const literals = 'const' in schema ? [schema.const] : schema.enum;
  const plain: PlainSchema = {
    ...schema,
    type,
    enum: literals ?? (type === 'boolean' && otherTypes.length === 0 ? [true, false] : undefined),
    nullable: schema.nullable || types.includes('null'),
  };
  const union =
    anyOf ?? (!literals && otherTypes.length > 0 && types.map((one) => ({ type: one })));
  return union
    ? withUnion(
        plain,
        union.map((one) => simplify(one, root)),
      )
    : plain;
}

function withUnion(schema: PlainSchema, union: PlainSchema[]): PlainSchema {
  const nullable = schema.nullable || union.some((one) => one.nullable);
  const options = union.filter((one) => !one.nullable || one.type || one.enum || one.anyOf);
  const [only] = options;
  if (only && options.length === 1) {
    return { ...merge(only, schema), type: only.type ?? schema.type, enum: only.enum, nullable };
  }
  if (options.every((one) => one.enum)) {
    return { ...schema, enum: options.flatMap((one) => one.enum ?? []), nullable };
  }
  // What stands beside a union holds for each of its options.
  const { properties, required } = schema;
  const anyOf = options.map((one) => (properties ? merge({ properties, required }, one) : one));
  return { ...schema, anyOf, nullable };
}

function merge(first: Schema, second: Schema): Schema {
  const merged = { ...first, ...second };
  if (!first.properties || !second.properties) return merged;
  return {
    ...merged,
    properties: { ...first.properties, ...second.properties },
    required: [...(first.required ?? []), ...(second.required ?? [])],
  };
}

/** A reference that leads outside the schema stands for any value. */
function referredTo(reference: string, root: Schema): Schema {
  const [start, ...keys] = reference
    .split('/')
    .map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
  const step = (node: unknown, key: string): unknown => (node as Record<string, unknown>)?.[key];
  return (start === '#' && (keys.reduce(step, root) as Schema | undefined)) || {};
}

/** The one value that a property of an object may have, if it is fixed. */
export function literalOf({ properties }: Schema, name: string, root: Schema): unknown {
  const literals = simplify(properties?.[name] ?? {}, root).enum;
  return literals?.length === 1 ? literals[0] : undefined;
}

/** The property whose fixed value tells the options of a union apart. */
export function discriminatorOf(options: Schema[], root: Schema): string | undefined {
  return Object.keys(options[0]?.properties ?? {}).find((name) => {
    const values = options.map((option) => literalOf(option, name, root));
    return !values.includes(undefined) && new Set(values).size === options.length;
  });
}

export function without(schema: Schema, name: string): Schema {
  const others = Object.entries(schema.properties ?? {}).filter(([key]) => key !== name);
  return { ...schema, properties: Object.fromEntries(others) };
}
