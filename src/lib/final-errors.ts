const final = new WeakSet<object>();

/** Marks an error after which a step must not be tried again, whatever its `retries`. */
export function markFinal<T>(error: T): T {
  final.add(Object(error) as object);
  return error;
}

export function isFinal(error: unknown): boolean {
  return final.has(error as object);
}
