import { types } from 'node:util';
import { isObservable } from 'rxjs';

/**
 * What an object is, as far as storing it goes. A `record` is its own fields, a `custom` one has a
 * `toJSON`, and a `boxed` one wraps a primitive. A `live` one cannot outlast its process.
 */
export type ValueKind =
  'array' | 'record' | 'custom' | 'boxed' | 'bytes' | 'Map' | 'Set' | 'Error' | 'live';

type Fields = Record<PropertyKey, unknown>;

/**
 * Classifies an object. It does not rely on `instanceof`, since under Jest the values that Node
 * makes are of another realm.
 */
export function kindOf(value: object): ValueKind {
  const fields = value as Fields;
  if (typeof fields.toJSON === 'function') {
    // The `toJSON` of an HTTP client's error gives its request, credentials included.
    if (isError(value)) return 'Error';
    return Buffer.isBuffer(value) ? 'bytes' : 'custom';
  }
  if (Array.isArray(value)) return 'array';
  if (Symbol.asyncIterator in value) return 'live';
  if (Object.getPrototypeOf(value) === Object.prototype) return 'record';
  if (isError(value)) return 'Error';
  if (ArrayBuffer.isView(value) || types.isAnyArrayBuffer(value)) return 'bytes';
  if (types.isMap(value)) return 'Map';
  if (types.isSet(value)) return 'Set';
  if (types.isBoxedPrimitive(value)) return 'boxed';
  return isLive(fields) ? 'live' : 'record';
}

const gettersByPrototype = new WeakMap<object, string[]>();

/**
 * The names of the getters that an object has from its class, which a copy of its fields lacks.
 * One with a setter is left out, since an ORM defines its lazy relations that way, and looks for
 * them on any object that it is given.
 */
export function gettersOf(value: object): string[] {
  const prototype = Object.getPrototypeOf(value) as object | null;
  if (prototype === Object.prototype || prototype === null) return [];
  let names = gettersByPrototype.get(prototype);
  if (!names) {
    const own = Object.entries(Object.getOwnPropertyDescriptors(prototype))
      .filter(([, member]) => member.get !== undefined && member.set === undefined)
      .map(([name]) => name);
    gettersByPrototype.set(prototype, (names = [...own, ...gettersOf(prototype)]));
  }
  return names;
}

export function isError(value: unknown): value is Error {
  return (
    value instanceof Error || types.isNativeError(value) || builtInTypeOf(value) === 'DOMException'
  );
}

/** The name of a value's built-in type, such as `Uint8Array`, or else `Object`. */
export function builtInTypeOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice(8, -1);
}

/** A value's type as a message names it, such as `a Map` or `NaN`. */
export function describeType(value: unknown): string {
  if (typeof value === 'number') return String(value);
  if (typeof value !== 'object') return `a ${typeof value}`;
  if (value instanceof Promise) return 'a Promise';
  const { name } = Object((value as Fields).constructor) as { name?: string };
  const type = name || builtInTypeOf(value);
  if (type === 'Object') return 'an async iterable';
  return `${/^[AEIO]/.test(type) ? 'an' : 'a'} ${type}`;
}

function isLive(value: Fields): boolean {
  if (typeof value.then === 'function' || isObservable(value)) return true;
  if (typeof value.pipe === 'function' && typeof value.on === 'function') return true;
  // A built-in such as a RegExp, a Response or a generator keeps its state in internal slots, which
  // a copy would lose.
  return builtInTypeOf(value) !== 'Object' && Object.keys(value).length === 0;
}
