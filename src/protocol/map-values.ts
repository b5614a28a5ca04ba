/** A record with each value mapped, less the entries that map to `undefined`. */
export function mapValues<From, To>(
  record: Record<string, From>,
  map: (value: From, key: string) => To | undefined,
): Record<string, To> {
  // `fromEntries`, unlike assignment, keeps a key named `__proto__` as data.
  return Object.fromEntries(
    Object.entries(record).flatMap(([key, value]) => {
      const mapped = map(value, key);
      return mapped === undefined ? [] : [[key, mapped]];
    }),
  );
}
