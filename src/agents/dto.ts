import { defaultMetadataStorage } from '#class-transformer-storage';
import { validate, ValidationTypes, type ValidationError } from 'class-validator';
import { targetConstructorToSchema } from 'class-validator-jsonschema';
import { isJsonObject } from '../protocol/json.js';
import type { JsonObject } from '../protocol/model.js';
import { fieldsOf, type DtoClass } from './dto-fields.js';
import { instantiate } from './dto-instance.js';

export { isDto, type DtoClass } from './dto-fields.js';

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
  return targetConstructorToSchema(dto, {
    classTransformerMetadataStorage: inbound as unknown as typeof defaultMetadataStorage,
    additionalConverters: {
      [ValidationTypes.NESTED_VALIDATION]: ({ propertyName }) => {
        const nested = fields.find(({ key }) => key === propertyName)?.nested;
        return nested ? dtoJsonSchema(nested, [...ancestors, dto]) : {};
      },
    },
  }) as JsonObject;
}

function problemsOf(errors: ValidationError[], path = ''): string[] {
  return errors.flatMap(({ property, constraints = {}, children = [] }) => [
    ...Object.values(constraints).map((message) => path + message),
    ...problemsOf(children, `${path}${property}.`),
  ]);
}
