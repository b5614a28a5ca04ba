import { describeType, kindOf, type ValueKind } from './value-kinds.js';

/** A place in the copy. `label` names it in a message, where its keys would not. */
type PathSegment = string | number | { keys: number[]; label(): string };

/** The kinds of value that JSON would lose in silence. */
export type LossyKind = Extract<ValueKind, 'bytes' | 'Map' | 'Set' | 'Error'> | 'number' | 'bigint';

/** Above what `limits.jsonDepth` lets in, and below where `JSON.stringify` overflows the stack. */
const MAX_DEPTH = 1200;
const MAX_PATH_CHARS = 300;

/** Copies one value as a JSON round trip would. A subclass says what becomes of the lossy kinds. */
export abstract class JsonCopier {
  private readonly path: PathSegment[] = [];
  private readonly ancestors: object[] = [];

  constructor(
    /** What is being copied. It begins each error message. */
    private readonly subject: string,
  ) {}

  /** Gives `undefined` for what JSON leaves out. */
  copy(value: unknown): unknown {
    switch (typeof value) {
      case 'string':
      case 'boolean':
        return value;
      case 'number':
        // The sum turns -0 into 0, as JSON does.
        return Number.isFinite(value) ? value + 0 : this.copyLossy(value, 'number');
      case 'bigint':
        return this.copyLossy(value, 'bigint');
      case 'object':
        return value && this.copyObject(value);
      default:
        return undefined;
    }
  }

  protected abstract copyLossy(value: unknown, kind: LossyKind): unknown;

  /** The end of the message for a value that is refused. */
  protected abstract get advice(): string;

  /** The keys that lead from the top of the copy to the value at hand. */
  protected get keys(): (string | number)[] {
    return this.path.flatMap<string | number>((at) => (typeof at === 'object' ? at.keys : at));
  }

  protected at<T>(place: PathSegment, copy: () => T): T {
    this.path.push(place);
    const result = copy();
    this.path.pop();
    return result;
  }

  protected refuse(what: string): never {
    const path = this.path.map(labelOf).join('').replace(/^\./, '');
    const shown = path.length > MAX_PATH_CHARS ? `${path.slice(0, MAX_PATH_CHARS)}…` : path;
    const found = path ? `has ${what} at ${shown}` : `is ${what}`;
    throw new TypeError(`${this.subject} ${found}, ${this.advice}`);
  }

  private copyObject(value: object): unknown {
    if (this.ancestors.includes(value)) this.refuse('a circular reference');
    if (this.ancestors.length === MAX_DEPTH) this.refuse(`more than ${MAX_DEPTH} levels`);
    this.ancestors.push(value);
    const copy = this.copyAs(kindOf(value), value);
    this.ancestors.pop();
    return copy;
  }

  private copyAs(kind: ValueKind, value: object): unknown {
    switch (kind) {
      case 'record':
        return this.copyRecord(value as Record<string, unknown>);
      case 'array':
        return this.copyArray(value as unknown[]);
      case 'custom':
        return this.copyCustom(value as { toJSON(key: string): unknown });
      case 'boxed':
        return this.copy(value.valueOf());
      case 'live':
        return this.refuse(describeType(value));
      default:
        return this.copyLossy(value, kind);
    }
  }

  private copyCustom(value: { toJSON(key: string): unknown }): unknown {
    const place = this.path.at(-1) ?? '';
    const json = value.toJSON(typeof place === 'object' ? '' : String(place));
    if (typeof json !== 'object' || json === null) return this.copy(json);
    const kind = kindOf(json);
    if (kind !== 'custom') return this.copyObject(json);
    // JSON calls `toJSON` once, and so copes with one that gives `this` or `{ ...this }`.
    return this.copyAs(Array.isArray(json) ? 'array' : 'record', json);
  }

  private copyArray(items: unknown[]): unknown[] {
    const copy: unknown[] = [];
    for (let index = 0; index < items.length; index++) {
      this.path.push(index);
      copy.push(this.copy(items[index]) ?? null);
      this.path.pop();
    }
    return copy;
  }

  protected copyRecord(fields: Record<string, unknown>): object {
    const copy: Record<string, unknown> = {};
    for (const key of Object.keys(fields)) {
      this.path.push(key);
      const field = this.copy(fields[key]);
      this.path.pop();
      if (field !== undefined) setField(copy, key, field);
    }
    return copy;
  }
}

/** A deep copy of a value that is already plain JSON. */
export function copyJson(json: unknown): unknown {
  if (typeof json !== 'object' || json === null) return json;
  if (Array.isArray(json)) return json.map(copyJson);
  const copy: Record<string, unknown> = {};
  for (const key of Object.keys(json)) setField(copy, key, copyJson(json[key as keyof object]));
  return copy;
}

/** Sets a field, and treats `__proto__` as a key like any other. */
export function setField(target: Record<string, unknown>, key: string, value: unknown): void {
  if (key === '__proto__') defineField(target, key, value);
  else target[key] = value;
}

/** Gives an object a field of its own, whatever accessors it inherits. */
export function defineField(target: object, key: string, value: unknown, enumerable = true): void {
  Object.defineProperty(target, key, { value, enumerable, writable: true, configurable: true });
}

function labelOf(place: PathSegment): string {
  if (typeof place === 'object') return place.label();
  const isName = typeof place === 'string' && /^[a-z_$][\w$]*$/i.test(place);
  return isName ? `.${place}` : `[${JSON.stringify(place)}]`;
}
