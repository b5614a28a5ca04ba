import { Injectable } from '@nestjs/common';
import { DecryptionError, orUndecrypted } from '../../lib/decryption-error.js';
import type { UsageBelow } from '../../log/usage.js';
import { Database } from '../connection/database.js';
import { EntryCodec } from './entry-codec.js';

/** Reads the tokens that a task's children have used, at any depth, and nothing else of their logs. */
@Injectable()
export class TreeUsage {
  constructor(
    private readonly database: Database,
    private readonly codec: EntryCodec,
  ) {}

  async below(id: string): Promise<UsageBelow> {
    const rows = await this.database.query<{ id: string; body: string }>(
      `SELECT * FROM ${this.database.schema}.usage_below($1)`,
      [id],
    );
    const usage: UsageBelow = { used: [] };
    for (const row of rows) {
      const entry = orUndecrypted(() => this.codec.entryOf(row.id, row.body));
      if (entry instanceof DecryptionError) usage.isPartial = true;
      else if (entry.kind === 'used') usage.used.push(entry.usage);
    }
    return usage;
  }
}
