/** How the waits between tries grow. It lies in the client because that may import nothing above it. */
export interface Backoff {
  /** The wait after the first failure. */
  firstMs: number;
  /** No wait is longer. Default: no limit. */
  maxMs?: number;
  /** By which each wait is longer than the one before. Default 2. */
  factor?: number;
  /** Each wait is multiplied by a random number in this range, so that many who failed together come back apart. */
  jitter?: readonly [least: number, most: number];
}

/** More would overflow to `Infinity`, which times a `firstMs` of 0 is `NaN`. */
const MAX_EXPONENT = 256;

/** The wait before the next try. `earlierWaits` is 0 after the first failure. */
export function backoffDelay(
  { firstMs, maxMs = Infinity, factor = 2, jitter }: Backoff,
  earlierWaits: number,
): number {
  const grown = Math.min(firstMs * factor ** Math.min(earlierWaits, MAX_EXPONENT), maxMs);
  if (!jitter) return grown;
  const [least, most] = jitter;
  return Math.min(grown * (least + (most - least) * Math.random()), maxMs);
}
