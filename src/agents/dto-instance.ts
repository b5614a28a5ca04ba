import { plainToInstance } from 'class-transformer';
import { isJsonObject } from '../protocol/json.js';
import { mapValues } from '../protocol/map-values.js';
import type { JsonObject } from '../protocol/model.js';
import { exposedKeys, fieldsOf, isDto, type DtoClass, type DtoField } from './dto-fields.js';

/**
 * An instance of the DTO with the fields that it declares, leaving the JSON as it was.
 *
 * `plainToInstance` makes the instance and does every conversion. Fields that need none are set
 * afterwards, since on free-form JSON it takes quadratic time, drops keys such as `toString`, and
 * throws on a key named `constructor`.
 */
export function instantiate(dto: DtoClass, json: unknown): unknown {
  if (Array.isArray(json)) return json.map((item) => instantiate(dto, item));
  if (!isPlain(json)) return json;
  const fields = fieldsOf(dto);
  const converted = fields.filter(needsConversion);
  const input = converted.some(readsSiblings) ? hiddenCopyOf(dto, json, fields) : {};
  const instance = plainToInstance(dto, withEnumerable(input, json, converted)) as JsonObject;
  for (const field of fields) {
    // A `@Transform` may give plain JSON, such as a parsed string, where a DTO is declared.
    const value = converted.includes(field) ? instance[field.name] : valueOf(field, json);
    if (value === undefined) continue;
    Reflect.set(instance, field.name, field.nested ? instantiate(field.nested, value) : value);
  }
  return instance;
}

function needsConversion(field: DtoField): boolean {
  const { type, nested } = field;
  if (readsSiblings(field)) return true;
  if (!type) return false;
  return !nested || !!type.options?.discriminator || [Map, Set].includes(type.reflectedType);
}

function readsSiblings({ hasTransform, type }: DtoField): boolean {
  return hasTransform || !!type?.typeFunction?.length;
}

/**
 * A copy of the JSON whose keys are not enumerable. A `@Transform` can then read any of them from
 * `obj`, and `plainToInstance` copies none. It would still copy a key that has `@Expose`, so such a
 * key is left out unless it belongs to one of the fields.
 */
function hiddenCopyOf(dto: DtoClass, json: JsonObject, fields: DtoField[]): JsonObject {
  const exposed = [...exposedKeys(dto).values()];
  const siblings: JsonObject = {};
  for (const key of Object.getOwnPropertyNames(json)) {
    if (key !== 'constructor' && !exposed.includes(key)) define(siblings, key, json[key], false);
  }
  for (const field of fields.filter(({ key }) => exposed.includes(key))) {
    define(siblings, field.key, inputOf(field, json), false);
  }
  return siblings;
}

/** Adds these fields to the input as enumerable keys. */
function withEnumerable(input: JsonObject, json: JsonObject, fields: DtoField[]): JsonObject {
  for (const field of fields) {
    if (valueOf(field, json) !== undefined) define(input, field.key, inputOf(field, json), true);
  }
  return input;
}

/** A copy of a field's value for `plainToInstance`, in which each nested DTO shows only its fields. */
function inputOf(field: DtoField, parent: JsonObject): unknown {
  const { name, type, nested } = field;
  const { discriminator, keepDiscriminatorProperty } = type?.options ?? {};
  const declared = type?.typeFunction?.({ newObject: {}, object: parent, property: name });
  const copy = (json: unknown): unknown => {
    if (Array.isArray(json)) return json.map(copy);
    if (!isJsonObject(json)) return json;
    const kind = discriminator && json[discriminator.property];
    const dto =
      discriminator?.subTypes.find((sub) => sub.name === kind)?.value ?? declared ?? nested;
    if (!isDto(dto)) return JSON.parse(JSON.stringify(json));
    const fields = fieldsOf(dto);
    const input = withEnumerable(hiddenCopyOf(dto, json, fields), json, fields);
    if (discriminator) define(input, discriminator.property, kind, !!keepDiscriminatorProperty);
    // Where there is no `@Type`, class-transformer takes the class from here.
    define(input, 'constructor', dto, false);
    return input;
  };
  const value = valueOf(field, parent);
  return type?.reflectedType === Map && isJsonObject(value) ? mapValues(value, copy) : copy(value);
}

/** A renamed field is also read under its own name, which the messages of stored tasks may use. */
function valueOf({ key, name }: DtoField, json: JsonObject): unknown {
  const given = [key, name].find((one) => Object.hasOwn(json, one) && json[one] !== undefined);
  return given === undefined ? undefined : json[given];
}

function define(object: JsonObject, key: string, value: unknown, enumerable: boolean): void {
  Object.defineProperty(object, key, { value, enumerable, configurable: true, writable: true });
}

function isPlain(value: unknown): value is JsonObject {
  if (!isJsonObject(value)) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}
