import { BadRequestException, HttpException } from '@nestjs/common';
import { describe, expect, test } from '@jest/globals';
import { SuspensionExpiredError, TaskFailedError } from '../api/skill-errors.js';
import { checkOptions } from '../check-options.js';
import { fromStoredError, isForCaller, toStoredError } from './stored-error.js';

const kept = (error, classes?): any =>
  fromStoredError(JSON.parse(JSON.stringify(toStoredError(error, classes))), classes);
const errorWith = (fields, cause?) => Object.assign(new Error('No', cause && { cause }), fields);
const clientError = () => errorWith({ port: 443, config: { token: 'secret' } });

let constructed = 0;

class Declined extends TaskFailedError {
  constructor(readonly detail: unknown) {
    super('Declined');
    constructed++;
  }

  get code() {
    return 'DECLINED';
  }
}

class Stolen extends Declined {}

describe('an error that is not listed', () => {
  test('keeps its cause and its fields of primitive type', () => {
    const fields = { a: 1n, b: NaN, c: null, kind: 'x', status: 'late', code: 7, retryAfterMs: 5 };
    const error = kept(errorWith(fields, new RangeError('Far', { cause: 'why' })));
    expect({ ...error }).toEqual({ ...fields, name: 'Error', message: 'No' });
    expect(error.cause).toBeInstanceOf(RangeError);
    expect(error.cause.cause).toBe('why');
  });

  test.each<[string, () => unknown]>([
    ['itself', clientError],
    ['a cause', () => errorWith({}, clientError())],
    ['a cause that is no error', () => errorWith({}, { ...clientError() })],
    ['an AggregateError', () => new AggregateError([clientError()])],
    ['a field of a listed error', () => new Declined({ inner: clientError() })],
  ])('stores no nested field, as %s', (_, make) => {
    const json = JSON.stringify(toStoredError(make(), [Declined]));
    expect(json).toContain('"port"');
    expect(json).not.toContain('"secret"');
  });

  test('keeps the errors of an AggregateError', () => {
    const error = kept(new AggregateError([new Declined(1), 'text'], 'All'), [Declined]);
    expect(error).toBeInstanceOf(AggregateError);
    expect(error.errors.map(({ message }) => message)).toEqual(['Declined', 'text']);
    expect(error.errors[0]).toBeInstanceOf(Declined);
  });

  test('keeps __proto__ and its kin as data', () => {
    const error = kept(JSON.parse('{"message":"No","__proto__":null,"constructor":"c"}'));
    expect(error).toBeInstanceOf(Error);
    expect(Object.entries(error).slice(2)).toEqual([
      ['__proto__', null],
      ['constructor', 'c'],
    ]);
  });
});

describe('an error that is listed', () => {
  test('keeps its class and all its fields, with no call of its constructor', () => {
    const thrown = new Declined({ tries: new Map([[1, [2n]]]) });
    const before = constructed;
    const error = kept(thrown, [Declined]);
    expect(error).toBeInstanceOf(Declined);
    expect(error).toMatchObject({ detail: thrown.detail, code: 'DECLINED', stack: thrown.stack });
    expect(constructed).toBe(before);
    expect(isForCaller(toStoredError(error))).toBe(true);
  });

  test('comes back as the nearest listed class', () => {
    expect(kept(new Stolen(1), [Declined]).constructor).toBe(Declined);
    expect(kept(new Stolen(1), [Declined, Stolen]).constructor).toBe(Stolen);
  });

  test('still opens once it is no longer listed', () => {
    const error = fromStoredError(toStoredError(new Declined([1]), [Declined]));
    expect(error.constructor).toBe(TaskFailedError);
    expect(error).toMatchObject({ detail: [1] });
  });

  test('keeps the response of an HttpException', () => {
    const error = kept(new BadRequestException({ field: 'a' }), [BadRequestException]);
    expect([error.getStatus(), error.getResponse()]).toEqual([400, { field: 'a' }]);
  });

  test.each([Promise.resolve(), 'x'.repeat(1e6)])('names a field that it cannot keep', (detail) => {
    expect(toStoredError(new Declined(detail), [Declined]).omitted).toEqual(['detail']);
  });

  test('must be a class of errors, with a name of its own', () => {
    const check = (errors) => () =>
      checkOptions({ database: { embedded: 'memory://' }, auth: 'none', errors });
    const other = { Declined: class extends Error {} }.Declined;
    expect(check([Declined, Declined])).not.toThrow();
    expect(check([Declined, other])).toThrow('errors has two classes named Declined');
    expect(check([Declined, undefined])).toThrow('errors[1] must be a named class that extends');
    expect(check([Date])).toThrow('errors[0] must be');
  });
});

test('an error that is stored again stays the same', () => {
  const stored = toStoredError(new AggregateError([new Declined([1]), clientError()]), [Declined]);
  expect(toStoredError(fromStoredError(stored, [Declined]), [Declined])).toEqual(stored);
});

test('the errors of releases 1 and 2 read as they did', () => {
  const http: any = fromStoredError({ name: 'Gone', message: 'No', kind: 'http', status: 410 });
  expect(http).toBeInstanceOf(HttpException);
  expect([http.name, http.getStatus()]).toEqual(['Gone', 410]);
  const fields = { name: 'SuspensionExpiredError', message: 'Late', code: 'X', stack: 'at' };
  const expired = fromStoredError({ ...fields, kind: 'failed' });
  expect(expired).toBeInstanceOf(SuspensionExpiredError);
  expect(expired).toMatchObject(fields);
  expect(fromStoredError({ name: 'TypeError', message: '' })).toBeInstanceOf(TypeError);
});

test('whatever is thrown is stored, in a bounded size', () => {
  const revoked = Proxy.revocable({}, {});
  revoked.revoke();
  const circular = new Declined(1);
  Object.assign(circular, { cause: circular, self: circular });
  const long = 'x'.repeat(20_000);
  const wide = Object.fromEntries(Array.from({ length: 1000 }, (_, at) => [at + long, long]));
  let [chain, tree]: any[] = [];
  for (let depth = 0; depth < 50; depth++) {
    chain = errorWith({ name: long, code: long, message: long }, chain);
    tree = new Declined([tree, tree, tree, new AggregateError([tree, tree])]);
  }
  const getter = Object.defineProperty(new Declined(1), 'bad', {
    enumerable: true,
    get: () => Object.keys(revoked.proxy),
  });
  const many = new AggregateError(Array.from({ length: 10_000 }, () => chain));
  const odd = [undefined, null, 1n, Symbol('a'), Object.create(null), revoked.proxy, getter];
  for (const thrown of [...odd, circular, errorWith(wide), chain, tree, many]) {
    expect(JSON.stringify(toStoredError(thrown, [Declined])).length).toBeLessThan(320_000);
    expect(kept(thrown, [Declined])).toBeInstanceOf(Error);
  }
});
