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
    const s = this.database.schema;
    // `OFFSET 0` keeps the planner to the indexes, whatever it guesses of the tree's size.
    const rows = await this.database.query<{ id: string; body: string }>(
      `WITH RECURSIVE below AS (
         SELECT id FROM ${s}.task WHERE parent_id = $1 UNION ALL
         SELECT child.id FROM below, LATERAL (SELECT id FROM ${s}.task WHERE parent_id = below.id OFFSET 0) child
       ) SELECT id, body FROM below,
         LATERAL (SELECT body FROM ${s}.event WHERE task_id = below.id AND kind = 'used' OFFSET 0) used`,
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
