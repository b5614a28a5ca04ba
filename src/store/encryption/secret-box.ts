import { Injectable } from '@nestjs/common';
import { compactDecrypt, decodeProtectedHeader } from 'jose';
import { ContentCipher } from './content-cipher.js';

type SecretKind = 'credential' | 'webhook';

/** How the base64 of a JWE's header begins. */
const JWE_START = 'eyJ';

/** Turns credentials into what is stored. They are encrypted whenever there is an `encryptionKey`. */
@Injectable()
export class SecretBox {
  constructor(private readonly cipher: ContentCipher) {}

  seal(kind: SecretKind, taskId: string, secret: object): string {
    return this.cipher.sealSecret(kind, taskId, JSON.stringify(secret));
  }

  async open<T extends object>(kind: SecretKind, taskId: string, stored: string): Promise<T> {
    const json = stored.startsWith(JWE_START)
      ? await this.openJwe(taskId, stored)
      : this.cipher.open(kind, taskId, stored);
    return JSON.parse(json) as T;
  }

  /** A stored secret may also be a JWE. Those are only read, and never written. */
  private async openJwe(taskId: string, jwe: string): Promise<string> {
    const key = this.cipher.keyWith(String(decodeProtectedHeader(jwe).kid), taskId);
    const { plaintext } = await compactDecrypt(jwe, key.derive('key', 32));
    return Buffer.from(plaintext).toString();
  }
}
