import { hash, timingSafeEqual } from 'node:crypto';
import type { CallerInput } from '../api/caller.js';
import type { ApiKeyOptions } from '../api/options.js';
import { apiKeyHeader } from '../cards/security-schemes.js';

/** Turns an API key into its caller, by the app's `verify` or by its list of keys. */
export class ApiKeys {
  readonly header: string;
  private readonly known: { digest: Buffer; caller: CallerInput }[];

  constructor(private readonly options: ApiKeyOptions) {
    this.header = apiKeyHeader(options);
    this.known = (options.keys ?? []).map(({ key, ...caller }) => ({
      digest: digestOf(key),
      caller,
    }));
  }

  async verify(key: string): Promise<CallerInput | undefined> {
    if (this.options.verify) return this.options.verify(key);
    // Digests all have the same length, and every one is compared, so the time taken tells nothing
    // about any key.
    const digest = digestOf(key);
    const [match] = this.known.filter((known) => timingSafeEqual(known.digest, digest));
    // A copy, since a skill may change the caller that it gets.
    return match && structuredClone(match.caller);
  }
}

/**
 * Hashes a key without the white space around it: one from a file may end in a newline, which no
 * header can hold.
 */
function digestOf(key: string): Buffer {
  return hash('sha256', key.trim(), 'buffer');
}
