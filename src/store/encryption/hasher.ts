import { createHmac } from 'node:crypto';
import { uuidOf } from '../../lib/ids.js';

/** The hash at the end of a limit's key, which is made from the value of `per`. */
const PER_HASH = /(?<=:)[\da-f-]{36}$/;

/** Keys a hash of content with the store's secret. With no secret, the hash is left as it is. */
export class Hasher {
  constructor(private readonly secret?: string) {}

  dedupKey(plain: string): string {
    return this.secret ? uuidOf(this.hex(this.secret, plain)) : plain;
  }

  failure(plain: string): string {
    return this.secret ? this.hex(this.secret, plain).slice(0, plain.length) : plain;
  }

  limitKey(plain: string): string {
    return plain.replace(PER_HASH, (hash) => this.dedupKey(hash));
  }

  private hex(secret: string, plain: string): string {
    return createHmac('sha256', secret).update(plain).digest('hex');
  }
}
