import { HttpException } from '@nestjs/common';
import type { A2AOptions } from '../api/options.js';
import { SuspensionExpiredError, TaskFailedError, TaskRejectedError } from '../api/skill-errors.js';
import { compact, isJsonObject } from '../protocol/json.js';
import { defineField, setField } from './json-copier.js';
import { Packer, unpackWith, type Packed } from './packing.js';
import { isError } from './value-kinds.js';

/** An error as operators see it, and as a replay throws it again. */
export interface StoredError {
  name: string;
  message: string;
  /** Which of our own classes, or Nest's `HttpException`, it was an instance of. */
  kind?: 'rejected' | 'failed' | 'http';
  status?: number;
  code?: string | number;
  stack?: string;
  /** The nearest of its classes that the module's `errors` lists. */
  class?: string;
  /**
   * Its other fields, each packed separately. Without a `class`, only those of primitive type are
   * kept.
   */
  fields?: Record<string, Packed>;
  /** The fields that were too large, or could not be stored. */
  omitted?: string[];
  /** A cause that is no error is among the `fields`. */
  cause?: StoredError;
  /** Those of an `AggregateError`. */
  errors?: StoredError[];
}

/** The module's `errors` option. */
export type ErrorClasses = NonNullable<A2AOptions['errors']>;

type Fields = Record<string, unknown>;

const MAX_CHARS = 8000;
const MAX_NAME_CHARS = 256;
const MAX_FIELDS = 100;
const MAX_DEPTH = 8;
/** These two limits cover an error together with all the errors inside it. */
const MAX_ERRORS = 128;
const MAX_TOTAL_CHARS = 256 * 1024;

const BUILT_IN = [TypeError, RangeError, SyntaxError];

/**
 * Stores anything that can be thrown. It never throws itself, and its result is of bounded size.
 */
export function toStoredError(error: unknown, classes: ErrorClasses = []): StoredError {
  return new ErrorReader(classes).read(error);
}

export function fromStoredError(stored: StoredError, classes: ErrorClasses = []): Error {
  const revive = (inner: unknown): Error => fromStoredError(inner as StoredError, classes);
  const { name, message, status, code, stack, fields = {}, cause, errors } = stored;
  const error = blankOf(stored, classes);
  for (const [key, value] of Object.entries(compact({ name, message, status, code })))
    defineField(error, key, value);
  if (stack !== undefined) error.stack = stack;
  for (const [key, packed] of Object.entries(fields))
    defineField(error, key, unpackWith(packed, revive), key !== 'cause');
  if (cause) defineField(error, 'cause', revive(cause), false);
  if (errors) defineField(error, 'errors', errors.map(revive), false);
  return error;
}

/** Whether the skill meant the error's message for its caller. */
export function isForCaller({ kind, status = 500 }: StoredError): boolean {
  return kind === 'http' ? status < 500 : kind !== undefined;
}

/** Reads one thrown value and the errors inside it, which share its limits. */
class ErrorReader {
  private readonly ancestors: unknown[] = [];
  private errorsLeft = MAX_ERRORS;
  private charsLeft = MAX_TOTAL_CHARS;

  constructor(private readonly classes: ErrorClasses) {}

  read(error: unknown): StoredError {
    this.errorsLeft--;
    this.ancestors.push(error);
    const stored = basicsOf(error);
    this.charsLeft -= JSON.stringify(stored).length;
    try {
      if (isJsonObject(error) && !ArrayBuffer.isView(error)) this.addDetails(stored, error);
    } catch {
      // A proxy or a getter has refused, and what was read so far stands.
    }
    this.ancestors.pop();
    return stored;
  }

  private addDetails(stored: StoredError, error: Fields): void {
    const listed = listedClassOf(error, this.classes);
    if (listed) stored.class = listed.name;
    const members = membersOf(error);
    for (const key of Object.keys(error).slice(0, MAX_FIELDS)) {
      const isApart = key === 'cause' || (key === 'errors' && members);
      if (isApart || (BASICS.has(key) && key in stored)) continue;
      this.addField(stored, key, () => (listed ? error[key] : primitiveOf(error[key])));
    }
    const { cause } = error;
    if (!isError(cause)) this.addField(stored, 'cause', () => (listed ? cause : shallow(cause)));
    else if (this.admits(cause)) stored.cause = this.read(cause);
    else omit(stored, 'cause');
    if (!members) return;
    stored.errors = members.flatMap((member) => (this.admits(member) ? [this.read(member)] : []));
    if (stored.errors.length < members.length) omit(stored, 'errors');
  }

  private addField(stored: StoredError, key: string, read: () => unknown): void {
    const { charsLeft } = this;
    const packed = this.packed(read);
    if (packed && packed.value === undefined) return;
    const size = packed ? key.length + JSON.stringify(packed).length : Infinity;
    // The errors inside the field have been counted once already.
    this.charsLeft = charsLeft;
    if (size > charsLeft) return omit(stored, key);
    this.charsLeft -= size;
    setField((stored.fields ??= {}), key, packed);
  }

  /** Gives nothing for a field that cannot be read or stored. */
  private packed(read: () => unknown): Packed | undefined {
    const storeError = (inner: unknown): StoredError => {
      if (this.admits(inner)) return this.read(inner);
      throw new RangeError('The error is inside itself, or past a limit.');
    };
    try {
      return new Packer('The field', storeError).pack(read());
    } catch {
      return undefined;
    }
  }

  private admits(inner: unknown): boolean {
    const { ancestors, errorsLeft, charsLeft } = this;
    const hasRoom = ancestors.length <= MAX_DEPTH && errorsLeft > 0 && charsLeft > 0;
    return hasRoom && !ancestors.includes(inner);
  }
}

const BASICS = new Set(['name', 'message', 'stack', 'status', 'code']);

function basicsOf(error: unknown): StoredError {
  try {
    const { name, message, stack, code, status } = Object(error) as Fields;
    return compact({
      name: typeof name === 'string' ? name.slice(0, MAX_NAME_CHARS) : 'Error',
      message: (httpMessage(error) ?? String(message ?? error)).slice(0, MAX_CHARS),
      kind: kindOf(error),
      status: isFinite(status) ? status : undefined,
      code: typeof code === 'string' ? code.slice(0, MAX_CHARS) : isFinite(code) ? code : undefined,
      stack: typeof stack === 'string' ? stack.slice(0, MAX_CHARS) : undefined,
    });
  } catch {
    // Anything can be thrown: an object with no `toString`, a getter that throws, a revoked proxy.
    return { name: 'Error', message: `A value that is no Error was thrown (${typeof error}).` };
  }
}

function isFinite(value: unknown): value is number {
  return Number.isFinite(value);
}

function kindOf(error: unknown): StoredError['kind'] {
  if (error instanceof TaskRejectedError) return 'rejected';
  if (error instanceof TaskFailedError) return 'failed';
  return error instanceof HttpException ? 'http' : undefined;
}

/** A `ValidationPipe` puts what was wrong in the response, not in the message. */
export function httpMessage(error: unknown): string | undefined {
  const response = error instanceof HttpException ? error.getResponse() : undefined;
  const message = isJsonObject(response) ? response.message : undefined;
  return Array.isArray(message) ? message.join('; ') : undefined;
}

function listedClassOf(error: object, classes: ErrorClasses): ErrorClasses[number] | undefined {
  const matching = classes.filter((type) => error instanceof type);
  return matching.find((type) => !matching.some(({ prototype }) => prototype instanceof type));
}

function membersOf(error: Fields): unknown[] | undefined {
  const isAggregate = error instanceof AggregateError || error.name === 'AggregateError';
  return isAggregate && Array.isArray(error.errors) ? error.errors : undefined;
}

/**
 * The value if it is a primitive. Objects are dropped, since an HTTP client's error holds its
 * request in one, credentials included.
 */
function primitiveOf(value: unknown): unknown {
  if (typeof value === 'string') return value.slice(0, MAX_CHARS);
  return Object(value) === value ? undefined : value;
}

/**
 * Keeps only the primitive fields of a cause that is not an `Error`, as is done for one that is.
 */
function shallow(cause: unknown): unknown {
  if (!isJsonObject(cause) || ArrayBuffer.isView(cause)) return primitiveOf(cause);
  const keys = Object.keys(cause).slice(0, MAX_FIELDS);
  return Object.fromEntries(keys.map((key) => [key, primitiveOf(cause[key])]));
}

function omit(stored: StoredError, key: string): void {
  (stored.omitted ??= []).push(key.slice(0, 32));
}

/** An error of the right class, with nothing in it. The constructor of a listed class is not called. */
function blankOf(stored: StoredError, classes: ErrorClasses): Error {
  const { kind, name, message, status = 500 } = stored;
  const listed = classes.find((type) => type.name === stored.class);
  if (listed) return Reflect.construct(Error, [], listed) as Error;
  if (kind === 'http') return new HttpException(message, status);
  if (kind === 'rejected') return new TaskRejectedError();
  if (kind)
    return new (name === 'SuspensionExpiredError' ? SuspensionExpiredError : TaskFailedError)();
  if (stored.errors) return new AggregateError([]);
  return new (BUILT_IN.find((type) => type.name === name) ?? Error)();
}
