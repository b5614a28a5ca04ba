import { Injectable } from '@nestjs/common';
import { Database } from '../connection/database.js';
import { ContentCipher } from './content-cipher.js';
import { SEALED_MARK } from './data-key.js';

/** A key that this replica lists, or that stored data needs. */
export interface KeyUse {
  /** Derived from the secret, of which it tells nothing. Errors name a key by it. */
  id: string;
  /**
   * Its index in this replica's `encryptionKey`, or null if it is not listed. The key at 0 is the
   * one that encrypts.
   */
  position: number | null;
  /** Whether anything that is stored needs it. */
  inUse: boolean;
  /** The newest task that needs it. */
  latestTaskId?: string;
}

/** Which keys the store needs. It reads a few entries of some indexes, however much is stored. */
@Injectable()
export class KeysInUse {
  constructor(
    private readonly database: Database,
    private readonly cipher: ContentCipher,
  ) {}

  /** The listed keys in their order, and then those that are missing. */
  async list(): Promise<KeyUse[]> {
    const rows = await this.database.query<{ header: string; taskId: string | null }>(
      `SELECT * FROM ${this.database.schema}.keys_in_use() ORDER BY "taskId" NULLS FIRST`,
    );
    const latest = new Map(rows.map(({ header, taskId }) => [keyIdFrom(header), taskId]));
    const listed = this.cipher.keys.map(({ id }) => id);
    return [...new Set([...listed, ...latest.keys()])].map((id) => ({
      id,
      position: listed.includes(id) ? listed.indexOf(id) : null,
      inUse: latest.has(id),
      latestTaskId: latest.get(id) ?? undefined,
    }));
  }
}

function keyIdFrom(header: string): string {
  if (header.startsWith(SEALED_MARK)) return header.slice(SEALED_MARK.length);
  return (JSON.parse(Buffer.from(header, 'base64url').toString()) as { kid: string }).kid;
}
