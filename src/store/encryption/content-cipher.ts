import { Injectable } from '@nestjs/common';
import { A2AConfig } from '../../lib/config.js';
import { DecryptionError } from '../../lib/decryption-error.js';
import { isEncryptedTaskId } from '../../lib/ids.js';
import { DataKey, keyIdIn, keyIdOf, SEALED_MARK } from './data-key.js';

/** What a stored value is. These names are part of the stored format. */
type ContentKind =
  | 'entry'
  | 'chunk'
  | 'post'
  | 'receipt'
  | 'approval'
  | 'votes'
  | 'audit'
  | 'delivery error'
  | 'webhook'
  | 'credential';

/**
 * Turns users' content into what is stored, and back. A repository calls `seal` on each such value
 * that it writes and `open` on each that it reads, whether or not `encryptContent` is on, so nothing
 * outside the store sees ciphertext. A value is bound to its task and its kind, and opens nowhere else.
 *
 * A column that holds such values must be listed in `migrations/format-3/encryption.ts`, by which
 * the store knows the keys that are in use.
 */
@Injectable()
export class ContentCipher {
  /** The first encrypts, and any decrypts. */
  readonly keys: readonly DataKey[];
  readonly isOn: boolean;

  constructor({ options: { encryptionKey = 'none', encryptContent = false } }: A2AConfig) {
    const secrets = encryptionKey === 'none' ? [] : [encryptionKey].flat();
    this.keys = secrets.map((secret) => new DataKey(secret));
    this.isOn = encryptContent;
  }

  /** A task that began encrypted stays so, also on a replica that does not have the option yet. */
  encrypts(taskId: string): boolean {
    return this.isOn || isEncryptedTaskId(taskId);
  }

  seal(kind: ContentKind, taskId: string, text: string): string {
    if (this.encrypts(taskId)) return this.encrypt(kind, taskId, text);
    // JSON never begins with the mark, but an error's text may, and must not be taken for
    // ciphertext.
    return text.startsWith(SEALED_MARK) ? ` ${text}` : text;
  }

  /** As `seal`, for credentials, which are encrypted whenever there is a key. */
  sealSecret(kind: ContentKind, taskId: string, text: string): string {
    return this.keys.length > 0 ? this.encrypt(kind, taskId, text) : this.seal(kind, taskId, text);
  }

  /** A value that was stored in the clear is given as it is. Throws a `DecryptionError`. */
  open(kind: ContentKind, taskId: string, stored: string): string {
    const keyId = keyIdOf(stored);
    if (keyId === undefined) return stored;
    const text = this.keyWith(keyId, taskId).open(placeOf(kind, taskId), stored);
    if (text !== undefined) return text;
    throw new DecryptionError(
      `The task ${taskId} cannot be decrypted: a stored ${kind} was changed, or was copied from elsewhere. Restore it from a backup, or delete the task.`,
    );
  }

  /** A hash of a task's content as it is stored, which is keyed if the content is encrypted. */
  hash(taskId: string, plain: string): string {
    return this.encrypts(taskId) ? this.currentKey(taskId).hash(plain) : plain;
  }

  /**
   * Every form in which `hash` may have stored this value: under each listed key, and under none.
   */
  spellingsOf(plain: string): string[] {
    return [plain, ...this.keys.map((key) => key.hash(plain))];
  }

  /** The SQL condition that a column's value is in the clear, or under a key that this replica has. */
  hasKeyFor(column: string): string {
    const ids = this.keys.map(({ id }) => `"${id}"`).join();
    return `coalesce(${keyIdIn(column)} = ANY('{${ids}}'), true)`;
  }

  keyWith(keyId: string, taskId: string): DataKey {
    const key = this.keys.find(({ id }) => id === keyId);
    if (key) return key;
    throw new DecryptionError(
      `The task ${taskId} cannot be decrypted: it needs the key "${keyId}", which "encryptionKey" does not list. Put that key back.`,
      keyId,
    );
  }

  private encrypt(kind: ContentKind, taskId: string, text: string): string {
    return this.currentKey(taskId).seal(placeOf(kind, taskId), text);
  }

  private currentKey(taskId: string): DataKey {
    const [current] = this.keys;
    if (current) return current;
    throw new DecryptionError(
      `The task ${taskId} is encrypted, and this replica has no "encryptionKey". Give it the key.`,
    );
  }
}

function placeOf(kind: ContentKind, taskId: string): Buffer {
  return Buffer.from(`${kind} ${taskId.toLowerCase()}`);
}
