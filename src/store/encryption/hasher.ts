import { createHmac } from 'node:crypto';
import { uuidOf } from '../../lib/ids.js';

/** The end of a limit's key that `per` has made. */
const PER_HASH = /(?<=:)[\da-f-]{36}$/;

/** Gives a hash of content as it is stored: keyed with a secret, or with none as it is. */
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
