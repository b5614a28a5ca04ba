import {
  createCipheriv,
  createDecipheriv,
  createHmac,
  hkdfSync,
  randomFillSync,
} from 'node:crypto';
import { uuidOf } from '../../lib/ids.js';

// An encrypted value is stored as "~", its key's id, "." and the base64 of a nonce, the ciphertext
// and its tag. No JSON begins with "~", so a value says by itself whether it is encrypted.

export const SEALED_MARK = '~';

const ID_CHARS = 8;
const BODY_START = SEALED_MARK.length + ID_CHARS + 1;
const NONCE_BYTES = 13;
const TAG_BYTES = 16;
const ALGORITHM = 'aes-256-gcm';
const OPTIONS = { authTagLength: TAG_BYTES };

/** The id of the key that a stored value is encrypted with, if it is encrypted. */
export function keyIdOf(stored: string): string | undefined {
  const isSealed = stored[0] === SEALED_MARK && stored[BODY_START - 1] === '.';
  return isSealed ? stored.slice(SEALED_MARK.length, BODY_START - 1) : undefined;
}

/** As `keyIdOf`, in SQL. It reads only the start of a large value. */
export function keyIdIn(column: string): string {
  return `CASE WHEN substr(${column}, 1, 1) = '${SEALED_MARK}' THEN substr(${column}, 2, ${ID_CHARS}) END`;
}

/**
 * One secret of `encryptionKey`, which encrypts text with AES-256-GCM.
 *
 * An AES key is good for about four billion random nonces, and a busy store writes that many entries.
 * So the nonce's first byte picks one of 256 keys, each of which is derived once from the secret.
 */
export class DataKey {
  /** The key's id, which is stored with each value and reveals nothing of the secret. */
  readonly id: string;
  private readonly keys: Buffer[] = [];
  private readonly hashKey: Buffer;
  readonly #secret: string;

  constructor(secret: string) {
    this.#secret = secret.trim();
    this.id = this.derive('kid', 6).toString('base64url');
    this.hashKey = this.derive('hash', 32);
  }

  /**
   * Encrypts text. `place` is authenticated and not stored, so the value opens only with the same
   * `place`.
   */
  seal(place: Buffer, text: string): string {
    const nonce = nextNonce();
    const cipher = createCipheriv(ALGORITHM, this.keyFor(nonce), nonce.subarray(1), OPTIONS);
    cipher.setAAD(place);
    const parts = [nonce, cipher.update(text, 'utf8'), cipher.final(), cipher.getAuthTag()];
    return `${SEALED_MARK}${this.id}.${Buffer.concat(parts).toString('base64url')}`;
  }

  /** Gives `undefined` if the value was changed, or was sealed for another place. */
  open(place: Buffer, stored: string): string | undefined {
    const bytes = Buffer.from(stored.slice(BODY_START), 'base64url');
    if (bytes.length < NONCE_BYTES + TAG_BYTES) return undefined;
    const iv = bytes.subarray(1, NONCE_BYTES);
    const decipher = createDecipheriv(ALGORITHM, this.keyFor(bytes), iv, OPTIONS);
    decipher.setAAD(place).setAuthTag(bytes.subarray(-TAG_BYTES));
    const text = decipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES));
    try {
      decipher.final();
    } catch {
      return undefined;
    }
    return text.toString();
  }

  /** A UUID that is the same for the same text, and that only this key's holder can work out. */
  hash(text: string): string {
    return uuidOf(createHmac('sha256', this.hashKey).update(text).digest('hex'));
  }

  derive(purpose: string, bytes: number): Buffer {
    return Buffer.from(hkdfSync('sha256', this.#secret, 'nest-a2a', purpose, bytes));
  }

  private keyFor(nonce: Buffer): Buffer {
    const number = nonce[0] as number;
    return (this.keys[number] ??= this.derive(`content ${number}`, 32));
  }
}

const randomness = Buffer.alloc(NONCE_BYTES * 256);
let used = randomness.length;

/** A call for random bytes costs as much as encrypting a small entry, so one call serves many. */
function nextNonce(): Buffer {
  if (used === randomness.length) {
    randomFillSync(randomness);
    used = 0;
  }
  return randomness.subarray(used, (used += NONCE_BYTES));
}
