import { plainToInstance, TransformationType } from 'class-transformer';
import { defaultMetadataStorage } from 'class-transformer/cjs/storage.js';
import {
  getMetadataStorage,
  validate,
  ValidationTypes,
  type ValidationError,
} from 'class-validator';
import { targetConstructorToSchema } from 'class-validator-jsonschema';
import { isJsonObject } from '../protocol/json.js';
import type { JsonObject } from '../protocol/model.js';

export type DtoClass = new () => object;

/** Whether the class has class-validator rules. */
export function isDto(type: unknown): type is DtoClass {
  return typeof type === 'function' && propertiesOf(type as DtoClass).size > 0;
}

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
  return targetConstructorToSchema(dto, {
    classTransformerMetadataStorage: defaultMetadataStorage,
    additionalConverters: {
      [ValidationTypes.NESTED_VALIDATION]: ({ propertyName }) => {
        const nested = nestedDto(dto, propertyName);
        return nested ? dtoJsonSchema(nested, [...ancestors, dto]) : {};
      },
    },
  }) as JsonObject;
}

/**
 * `plainToInstance` gets only the properties that ask for a conversion: on free-form JSON it is
 * slow, drops keys such as `toString`, and throws on a key named `constructor`.
 */
function instantiate(dto: DtoClass, value: unknown): unknown {
  if (Array.isArray(value)) return value.map((item) => instantiate(dto, item));
  if (!isJsonObject(value)) return value;
  const converted: JsonObject = {};
  const verbatim: JsonObject = {};
  for (const name of propertiesOf(dto)) {
    if (!Object.hasOwn(value, name)) continue;
    const hasSubtypes = defaultMetadataStorage.findTypeMetadata(dto, name)?.options?.discriminator;
    const nested = hasSubtypes ? undefined : nestedDto(dto, name);
    if (nested) verbatim[name] = instantiate(nested, value[name]);
    else (asksForConversion(dto, name) ? converted : verbatim)[name] = value[name];
  }
  return Object.assign(plainToInstance(dto, converted), verbatim);
}

function propertiesOf(dto: DtoClass): Set<string> {
  const rules = getMetadataStorage().getTargetValidationMetadatas(dto, '', true, false);
  return new Set(rules.map((rule) => rule.propertyName));
}

function nestedDto(dto: DtoClass, name: string): DtoClass | undefined {
  const type: unknown =
    defaultMetadataStorage.findTypeMetadata(dto, name)?.typeFunction?.() ??
    Reflect.getMetadata('design:type', dto.prototype as object, name);
  return isDto(type) ? type : undefined;
}

function asksForConversion(dto: DtoClass, name: string): boolean {
  const direction = TransformationType.PLAIN_TO_CLASS;
  return (
    defaultMetadataStorage.findTypeMetadata(dto, name) !== undefined ||
    defaultMetadataStorage.findTransformMetadatas(dto, name, direction).length > 0
  );
}

function problemsOf(errors: ValidationError[], path = ''): string[] {
  return errors.flatMap(({ property, constraints = {}, children = [] }) => [
    ...Object.values(constraints).map((message) => path + message),
    ...problemsOf(children, `${path}${property}.`),
  ]);
}
