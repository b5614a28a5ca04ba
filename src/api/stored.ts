/**
 * A value as a step gives it back, on the first run as on a replay. Bytes, `Map`, `Set`, `bigint`
 * and `Error` stay what they are. A `Date` is a string, as anything else with a `toJSON` is its
 * JSON, and an instance of a class has its fields but no methods. What cannot be stored is `never`.
 *
 * An error has its fields of primitive type. If its class is in the module's `errors`, narrow it
 * with `instanceof` to reach the rest.
 *
 * @example
 * type Kept = Stored<{ at: Date; seen: Set<Date> }>; // { at: string; seen: Set<string> }
 */
export type Stored<T> = unknown extends T
  ? T
  : T extends string | number | boolean | bigint | null | undefined | (Uint8Array & { toJSON(): { type: 'Buffer' } })
    ? T
    : [T, 'stack'] extends [Error, keyof T]
      ? keyof T extends keyof AggregateError
        ? T
        : Error & {
            [Key in keyof T as Extract<T[Key], object> extends never ? Key : never]: T[Key];
          }
      : T extends { toJSON(): infer Json }
        ? Json
        : T extends ArrayBufferLike | ArrayBufferView
          ? T
          : T extends ReadonlyMap<infer Key, infer Value>
            ? Map<Stored<Key>, Stored<Value>>
            : T extends ReadonlySet<infer Member>
              ? Set<Stored<Member>>
              : T extends readonly unknown[]
                ? { [Index in keyof T]: Stored<T[Index]> }
                : T extends
                      | PromiseLike<unknown>
                      | AsyncIterable<unknown>
                      | IterableIterator<unknown>
                      | RegExp
                      | WeakMap<object, unknown>
                      | WeakSet<object>
                      | { arrayBuffer(): Promise<unknown> }
                  ? never
                  : T extends object
                    ? {
                        [Key in keyof T as T[Key] extends CallableFunction ? never : Key]: Stored<T[Key]>;
                      }
                    : T;
