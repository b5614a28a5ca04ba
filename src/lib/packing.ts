import { quote } from '../protocol/json.js';
import { copyJson, defineField, JsonCopier, type LossyKind } from './json-copier.js';
import { fromBase64, toBase64, typeOfBytes, type Bytes } from './stored-bytes.js';
import { gettersOf } from './value-kinds.js';

/**
 * A value as pure JSON. In `value`, bytes are base64, a Map is a list of pairs, a Set is a list,
 * an Error is its stored form, and a bigint, NaN or an infinity is text.
 */
export interface Packed {
  value?: unknown;
  /** Which parts of `value` stand for something else. Absent for plain JSON. */
  types?: unknown;
}

/** A type and the keys that lead to its value. Those inside a Map or a Set are listed before it. */
type Mark = [type: string, ...keys: (string | number)[]];

type Holder = Record<string | number, unknown>;

/** Begins the type of an instance whose class has getters. Their names follow, as a JSON array. */
const LOST_GETTERS = 'getters:';

/** Packs one value. It is told how to store an error, whose fields may in turn need packing. */
export class Packer extends JsonCopier {
  private marks: Mark[] | undefined;

  constructor(
    subject: string,
    private readonly storeError: (error: unknown) => unknown,
  ) {
    super(subject);
  }

  pack(given: unknown): Packed {
    const value = this.copy(given);
    if (this.marks) return { value, types: this.marks };
    return value === undefined ? {} : { value };
  }

  protected get advice(): string {
    return 'which cannot be stored. Give the data that you need from it, or leave it out.';
  }

  protected copyLossy(value: unknown, kind: LossyKind): unknown {
    switch (kind) {
      case 'bytes':
        return this.mark(typeOfBytes(value as Bytes), toBase64(value as Bytes));
      case 'Map':
        return this.mark(kind, this.copyMap(value as Map<unknown, unknown>));
      case 'Set':
        return this.mark(kind, this.copySet(value as Set<unknown>));
      case 'Error':
        return this.mark(kind, this.storeError(value));
      default:
        return this.mark(kind, String(value));
    }
  }

  /** Getters are not called, since one may do work or throw. Only their names are kept. */
  protected override copyRecord(fields: Record<string, unknown>): object {
    const copy = super.copyRecord(fields);
    const lost = gettersOf(fields).filter((name) => !Object.hasOwn(copy, name));
    if (lost.length > 0) this.mark(LOST_GETTERS + JSON.stringify(lost), copy);
    return copy;
  }

  private copyMap(map: Map<unknown, unknown>): unknown[] {
    return Array.from(map, ([key, value], index) => {
      const ofKey = { keys: [index, 0], label: (): string => `.keys()[${index}]` };
      const json = this.at(ofKey, () => this.copyMember(key));
      const ofValue = { keys: [index, 1], label: (): string => `.get(${quote(json)})` };
      return [json, this.at(ofValue, () => this.copyMember(value))];
    });
  }

  private copySet(set: Set<unknown>): unknown[] {
    return Array.from(set, (member, index) => this.at(index, () => this.copyMember(member)));
  }

  /** A Map or a Set keeps `undefined`, which an array turns into `null`. */
  private copyMember(member: unknown): unknown {
    const json = this.copy(member);
    return json === undefined ? this.mark('undefined', null) : json;
  }

  private mark(type: string, json: unknown): unknown {
    (this.marks ??= []).push([type, ...this.keys]);
    return json;
  }
}

/** A fresh copy of what was packed. */
export function unpackWith(
  { value, types }: Packed,
  reviveError: (stored: unknown) => Error,
): unknown {
  if (!types) return copyJson(value);
  const top: Holder = { value: copyJson(value) };
  for (const [type, ...keys] of types as Mark[]) {
    let holder = top;
    let key: string | number = 'value';
    for (const next of keys) {
      [holder, key] = [holder[key] as Holder, next];
      if (!Object.hasOwn(Object(holder) as object, key))
        throw new TypeError('A stored value does not fit its list of types.');
    }
    holder[key] = type === 'Error' ? reviveError(holder[key]) : revive(type, holder[key]);
  }
  return top.value;
}

function revive(type: string, json: unknown): unknown {
  switch (type) {
    case 'Map':
      return new Map(json as [unknown, unknown][]);
    case 'Set':
      return new Set(json as unknown[]);
    case 'bigint':
      return BigInt(json as string);
    case 'number':
      return Number(json);
    case 'undefined':
      return undefined;
    default:
      return type.startsWith(LOST_GETTERS)
        ? withLostGetters(json as object, JSON.parse(type.slice(LOST_GETTERS.length)) as string[])
        : fromBase64(json as string, type);
  }
}

/**
 * Makes each lost getter throw when it is read. TypeScript cannot tell a getter from a field, so
 * such a read compiles, and would otherwise give `undefined`.
 */
function withLostGetters(fields: object, names: string[]): object {
  for (const name of names) {
    Object.defineProperty(fields, name, {
      configurable: true,
      get() {
        throw new TypeError(
          `"${name}" is a getter, and only the fields of an instance are stored. Read it inside the step, and return its value.`,
        );
      },
      set(value: unknown) {
        defineField(fields, name, value);
      },
    });
  }
  return fields;
}
