import { JsonCopier, type LossyKind } from './json-copier.js';
import { Packer, unpackWith, type Packed } from './packing.js';
import {
  fromStoredError,
  toStoredError,
  type ErrorClasses,
  type StoredError,
} from './stored-error.js';
import { describeType, gettersOf } from './value-kinds.js';

export type { Packed };

/**
 * A step's result as it is stored, which shares nothing with the value. What cannot be kept is a
 * `TypeError` that begins with `subject`, such as `The result of the step "pay"`, and names its path.
 */
export function pack(value: unknown, subject: string, classes?: ErrorClasses): Packed {
  return new Packer(subject, (error) => toStoredError(error, classes)).pack(value);
}

/** A fresh copy of what was packed. */
export function unpack(packed: Packed, classes?: ErrorClasses): unknown {
  return unpackWith(packed, (stored) => fromStoredError(stored as StoredError, classes));
}

/**
 * A JSON copy of a value that others will read, such as an artifact or a signal. A value that JSON
 * would silently lose, such as a `Map`, is a `TypeError` that names its path.
 */
export function asJson(value: unknown, subject: string): unknown {
  return new StrictCopier(subject).copy(value);
}

class StrictCopier extends JsonCopier {
  protected get advice(): string {
    return 'which JSON cannot hold. Turn it into text, a number, an array or a plain object.';
  }

  /** An instance that keeps all its state in `#private` fields would be shown as `{}`. */
  protected override copyRecord(fields: Record<string, unknown>): object {
    const isOpaque = gettersOf(fields).length > 0 && Object.keys(fields).length === 0;
    return isOpaque ? this.refuse(describeType(fields)) : super.copyRecord(fields);
  }

  protected copyLossy(value: unknown, kind: LossyKind): unknown {
    // An app may have given `BigInt.prototype` a `toJSON`, and so has said what its JSON is.
    if (kind === 'bigint' && 'toJSON' in BigInt.prototype) return JSON.parse(JSON.stringify(value));
    return this.refuse(describeType(value));
  }
}
