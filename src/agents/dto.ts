import { defaultMetadataStorage } from '#class-transformer-storage';
import {
  IS_DATE_STRING,
  IS_ENUM,
  IS_NOT_EMPTY,
  validate,
  ValidationTypes,
  type ValidationError,
} from 'class-validator';
import { targetConstructorToSchema } from 'class-validator-jsonschema';
import { isJsonObject } from '../protocol/json.js';
import type { JsonObject } from '../protocol/model.js';
import { fieldsOf, type DtoClass, type DtoField } from './dto-fields.js';
import { instantiate } from './dto-instance.js';

export { isDto, type DtoClass } from './dto-fields.js';

const JSON_TYPES = new Map<unknown, string>([
  [String, 'string'],
  [Number, 'number'],
  [Boolean, 'boolean'],
  [Array, 'array'],
]);

/** An instance with the properties that the DTO declares, and what is wrong with them. */
export async function checkDto(
  dto: DtoClass,
  value: unknown,
): Promise<{ instance: unknown; problems: string[] }> {
  if (!isJsonObject(value)) return { instance: value, problems: ['it must be a JSON object'] };
  const instance = instantiate(dto, value) as object;
  return { instance, problems: problemsOf(await validate(instance)) };
}

/** Nested DTOs are written out in place, since a card has nowhere for a `$ref` to point. */
export function dtoJsonSchema(dto: DtoClass, ancestors: DtoClass[] = []): JsonObject {
  if (ancestors.includes(dto)) return { type: 'object' };
  const fields = fieldsOf(dto);
  // The generator's own reading of `@Exclude` and `@Expose` ignores their direction and strategy.
  const inbound = {
    findTypeMetadata: defaultMetadataStorage.findTypeMetadata.bind(defaultMetadataStorage),
    findExcludeMetadata: (_: unknown, name: string) => !fields.some((one) => one.name === name),
    getExposedMetadatas: () =>
      fields.map(({ name, key }) => ({ propertyName: name, options: { name: key } })),
  };
  const fieldAt = (key: string): DtoField | undefined => fields.find((one) => one.key === key);
  const declaredType = (key: string): string | undefined => {
    const field = fieldAt(key);
    if (!field || field.hasTransform) return undefined;
    return JSON_TYPES.get(Reflect.getMetadata('design:type', dto.prototype as object, field.name));
  };
  const schema = targetConstructorToSchema(dto, {
    classTransformerMetadataStorage: inbound as unknown as typeof defaultMetadataStorage,
    // For these rules the generator's own schemas ask for values that the DTO would refuse or misread.
    additionalConverters: {
      [ValidationTypes.NESTED_VALIDATION]: ({ propertyName, each }) => {
        const nested = fieldAt(propertyName)?.nested;
        const items = nested ? dtoJsonSchema(nested, [...ancestors, dto]) : {};
        return !each && declaredType(propertyName) === 'array' ? { type: 'array', items } : items;
      },
      [IS_NOT_EMPTY]: ({ propertyName, each }) =>
        each || declaredType(propertyName) === 'string' ? { minLength: 1 } : {},
      [IS_ENUM]: ({ constraints }) => enumSchema(constraints[0] as JsonObject),
      [IS_DATE_STRING]: {
        type: 'string',
        anyOf: [
          { type: 'string', format: 'date' },
          { type: 'string', format: 'date-time' },
        ],
        description: 'An ISO 8601 date, with or without a time.',
      },
    },
  }) as JsonObject;
  for (const [key, field] of Object.entries(
    Object(schema.properties) as Record<string, JsonObject>,
  ))
    if (!(field.oneOf ?? field.anyOf ?? field.enum)) field.type ??= declaredType(key);
  return schema;
}

/** TypeScript lists a numeric member's name too, under its number, and that is not one of the values. */
function enumSchema(members: JsonObject): JsonObject {
  const isName = (key: string, value: unknown): boolean => members[String(value)] === Number(key);
  const values = Object.entries(members)
    .filter(([key, value]) => typeof value !== 'string' || !isName(key, value))
    .map(([, value]) => value);
  const [type, other] = new Set(values.map((value) => typeof value));
  return { enum: values, type: other ? undefined : type };
}

function problemsOf(errors: ValidationError[], path = ''): string[] {
  return errors.flatMap(({ property, constraints = {}, children = [] }) => [
    ...Object.values(constraints).map((message) => path + message),
    ...problemsOf(children, `${path}${property}.`),
  ]);
}
