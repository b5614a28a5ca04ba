import { Readable } from 'node:stream';
import { inspect } from 'node:util';
import { runInNewContext } from 'node:vm';
import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { of } from 'rxjs';
import { asJson, pack, unpack } from './stored-value.js';

const SEEDED = { seed: 20_260_101, numRuns: 500 };

const viaJson = (value) => JSON.parse(JSON.stringify(value));
const kept = (value, classes?): any => unpack(viaJson(pack(value, 'It', classes)), classes);
const shown = (value) => inspect(value, { depth: null, maxArrayLength: null });

const key = fc.oneof(
  fc.string(),
  fc.constantFrom('__proto__', 'constructor', 'toJSON', '0', 'a.b'),
);
const number = fc.double().map((n) => n + 0);
const bytes = fc.oneof(
  fc.uint8Array().map((array) => Buffer.from(array)),
  fc.uint8Array().map((array) => array.buffer),
  fc.uint8Array().map((array) => new DataView(array.buffer)),
  fc.uint8Array(),
  fc.uint8ClampedArray(),
  fc.int8Array(),
  fc.int16Array(),
  fc.uint16Array(),
  fc.int32Array(),
  fc.uint32Array(),
  fc.float32Array(),
  fc.float64Array(),
  fc.bigInt64Array(),
  fc.bigUint64Array(),
);
const { value: anyValue } = fc.letrec<any>((tie) => ({
  value: fc.oneof(
    { maxDepth: 4 },
    fc.oneof(fc.constant(null), fc.boolean(), fc.string({ unit: 'binary' }), number, fc.bigInt()),
    fc.constantFrom(NaN, Infinity, -Infinity),
    bytes,
    fc.array(tie('value'), { maxLength: 4 }),
    tie('pairs').map((pairs) => new Map(pairs)),
    fc.array(tie('member'), { maxLength: 4 }).map((members) => new Set(members)),
    fc.array(fc.tuple(key, tie('value')), { maxLength: 4 }).map(Object.fromEntries),
  ),
  member: fc.option(tie('value'), { nil: undefined }),
  pairs: fc.array(fc.tuple(tie('member'), tie('member')), { maxLength: 4 }),
}));

describe('pack and unpack', () => {
  test('give back any value that can be kept, with or without JSON between them', () => {
    const isKept = (value) => {
      expect(shown(kept(value))).toBe(shown(value));
      expect(shown(unpack(pack(value, 'It')))).toBe(shown(value));
    };
    fc.assert(fc.property(anyValue, isKept), SEEDED);
  });

  test('leave plain JSON plain', () => {
    const isPlain = (value) => {
      expect(JSON.stringify(pack(value, 'It'))).toBe(JSON.stringify({ value }));
      expect(shown(asJson(value, 'It'))).toBe(shown(viaJson(value)));
    };
    fc.assert(fc.property(fc.jsonValue(), isPlain), SEEDED);
  });

  test('treat other values as JSON does', () => {
    class Order {
      at = new Date(0);
      total() {}
    }
    const value = {
      order: new Order(),
      url: new URL('http://a.test'),
      gone: [undefined, () => {}, Symbol('a'), new Date(NaN), -0],
      method() {},
      absent: undefined,
      boxed: [Object(1), Object('a'), Object(false)],
      keyed: { toJSON: (name) => name },
      spread: {
        a: 1,
        toJSON() {
          return { ...this };
        },
      },
    };
    expect(pack(value, 'It')).toStrictEqual({ value: viaJson(value) });
    expect(pack(undefined, 'It')).toStrictEqual({});
    expect(unpack({})).toBeUndefined();
  });

  test("say so when a class's getter is read, or when an instance has nothing else", () => {
    class Money {
      #cents = 500;
      get cents() {
        return this.#cents;
      }
    }
    class Price extends Money {
      currency = 'EUR';
    }
    const price = kept(new Map([['a', new Price()]])).get('a');
    expect(() => price.cents).toThrow(/"cents" is a getter.*inside the step/);
    expect(viaJson(price)).toEqual({ currency: 'EUR' });
    expect(Object.assign(price, { cents: 1 })).toEqual({ currency: 'EUR', cents: 1 });
    expect(() => asJson({ amount: new Money() }, 'It')).toThrow('It has a Money at amount');
  });

  test('store a value that an operator can read alone', () => {
    const value = { m: new Map([['a', 1n]]), s: new Set([NaN]), b: Buffer.from('hi') };
    expect(pack(value, 'It').value).toEqual({ m: [['a', '1']], s: ['NaN'], b: 'aGk=' });
  });

  test('keep only what a view shows, in memory of its own', () => {
    const view = new Uint16Array([1, 2, 3, 4]).subarray(1, 3);
    expect([...new Uint16Array(kept(view).buffer)]).toEqual([2, 3]);
    expect(kept(Buffer.from('hi')).buffer.byteLength).toBe(2);
  });

  test('share nothing with the value, or between two copies', () => {
    const value = { list: [{ a: 1 }], bytes: new Uint8Array(1) };
    const packed = pack(value, 'It');
    for (const one of [value, unpack(packed) as any]) one.list[0].a = one.bytes[0] = 9;
    expect(unpack(packed)).toEqual({ list: [{ a: 1 }], bytes: new Uint8Array(1) });
  });

  test('know the values of another realm', () => {
    const code = '({ m: new Map([[1, new Set([new Uint8Array(1)])]]), e: new TypeError("No") })';
    const { m, e } = kept(runInNewContext(code));
    expect(m).toEqual(new Map([[1, new Set([new Uint8Array(1)])]]));
    expect(e).toBeInstanceOf(TypeError);
    expect(kept(new DOMException('Late', 'TimeoutError')).name).toBe('TimeoutError');
    expect(() => pack(runInNewContext('Promise.resolve()'), 'It')).toThrow('It is a Promise');
  });

  test('store an error by the rules for errors, and never by its toJSON', () => {
    class HttpError extends Error {
      config = { token: 'secret' };
      toJSON() {
        return this.config;
      }
    }
    expect(JSON.stringify(pack([new HttpError('No')], 'It'))).not.toContain('secret');
    expect(kept([new HttpError('No')], [HttpError])[0]).toBeInstanceOf(HttpError);
  });

  test('refuse a list of types that leads out of its value', () => {
    const types = [['undefined', '__proto__', 'toString']];
    expect(() => unpack({ value: {}, types })).toThrow('does not fit');
  });

  test.each<[string, () => unknown]>([
    ['a Promise', () => Promise.resolve()],
    ['a Readable', () => Readable.from([])],
    ['a ReadableStream', () => new ReadableStream()],
    ['a Generator', () => (function* () {})()],
    ['an AsyncGenerator', () => (async function* () {})()],
    ['an async iterable', () => ({ async *[Symbol.asyncIterator]() {} })],
    ['an Observable', () => of(1)],
    ['Response', () => new Response('a')],
    ['a Blob', () => new Blob(['a'])],
    ['a WeakMap', () => new WeakMap()],
    ['a RegExp', () => /a/],
  ])('refuse %s, and name its path', (what, make) => {
    const value = { 'a b': [new Map([['k', { body: make() }]])] };
    expect(() => pack(value, 'It')).toThrow(`${what} at ["a b"][0].get("k").body, which cannot`);
    expect(() => asJson({ body: make() }, 'It')).toThrow(`${what} at body, which JSON cannot`);
  });

  test('refuse what is too deep to be written, in a short message', () => {
    const nested = (depth) => JSON.parse(`${'{"a":'.repeat(depth)}1${'}'.repeat(depth)}`);
    expect(JSON.stringify(kept(nested(1200)))).toBe(JSON.stringify(nested(1200)));
    expect(() => pack(nested(1201), 'It')).toThrow(/^It has more than 1200 levels at .{1,400}$/);
  });

  test('refuse a cycle, but not a value that is there twice', () => {
    const shared: any = {};
    expect(kept([shared, shared])).toEqual([{}, {}]);
    shared.all = new Set([shared]);
    expect(() => pack(shared, 'It')).toThrow('It has a circular reference at all[0],');
  });
});

describe('asJson', () => {
  test.each<[string, unknown]>([
    ['a Map', new Map()],
    ['a Set', new Set()],
    ['a Buffer', Buffer.alloc(1)],
    ['a Uint8Array', new Uint8Array(1)],
    ['an ArrayBuffer', new ArrayBuffer(1)],
    ['NaN', NaN],
    ['-Infinity', -Infinity],
    ['a bigint', 1n],
    ['an Error', new Error('No')],
  ])('refuses %s', (what, value) => {
    const copy = () => asJson({ rows: [{ value }] }, 'The payload');
    expect(copy).toThrow(TypeError);
    expect(copy).toThrow(`The payload has ${what} at rows[0].value, which JSON cannot hold.`);
  });

  test('takes the toJSON that an app gave to bigints', () => {
    Reflect.set(BigInt.prototype, 'toJSON', function (this: bigint) {
      return `${this}`;
    });
    try {
      expect(asJson([1n], 'It')).toEqual(['1']);
      expect(kept([1n])).toEqual([1n]);
    } finally {
      Reflect.deleteProperty(BigInt.prototype, 'toJSON');
    }
  });
});
