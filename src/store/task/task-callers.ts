import { Injectable } from '@nestjs/common';
import type { Caller } from '../../api/caller.js';
import { A2AConfig } from '../../lib/config.js';
import { DecryptionError, orUndecrypted } from '../../lib/decryption-error.js';
import type { OpenedEntry } from '../../log/entries.js';
import { Database, type Sql, type Transaction } from '../connection/database.js';
import { EntryCodec } from './entry-codec.js';

const ASSIGNED_AT_ONCE = 1000;

/** Who opened tasks, and so which tenant they belong to. */
@Injectable()
export class TaskCallers {
  constructor(
    private readonly database: Database,
    private readonly config: A2AConfig,
    private readonly codec: EntryCodec,
  ) {}

  /** By the task's id. Throws if one of the tasks cannot be decrypted. */
  async of(ids: string[], sql: Sql = this.database): Promise<Map<string, Caller>> {
    const callers = new Map<string, Caller>();
    for (const [id, caller] of await this.orErrors(ids, sql)) {
      if (caller instanceof DecryptionError) throw caller;
      callers.set(id, caller);
    }
    return callers;
  }

  /**
   * As `of`, but a task that cannot be decrypted gets the error in place of its caller.
   *
   * The opening message is not fetched if that can be avoided. Where the row has a `head`, that is
   * read. Otherwise Postgres picks the caller out of the body, unless the body is encrypted, or has
   * a NUL or a lone surrogate, which its JSON operators refuse.
   */
  async orErrors(
    ids: string[],
    sql: Sql = this.database,
  ): Promise<Map<string, Caller | DecryptionError>> {
    const rows = await sql.query<{ id: string; opening: string }>(
      `SELECT task_id AS id, CASE WHEN head IS NOT NULL THEN head WHEN body NOT LIKE '{%' OR body ~ $2 THEN body
         ELSE json_build_object('kind', kind, 'caller', body::json -> 'caller')::text END AS opening
       FROM ${this.database.schema}.event WHERE task_id = ANY($1) AND seq = 1`,
      [ids, String.raw`\\u(0000|d[89a-f])`],
    );
    return new Map(
      rows.map(({ id, opening }) => [
        id,
        orUndecrypted(() => (this.codec.entryOf(id, opening) as OpenedEntry).caller),
      ]),
    );
  }

  /**
   * Gives a tenant to each task that a migration left with the tenant '', since only the app knows
   * its `tenantClaims`. Nothing may be served before it resolves. Replicas that start together share
   * the work, and one that is stopped loses only a batch.
   */
  async assignTenants(): Promise<void> {
    while (await this.database.transaction((tx) => this.assignBatch(tx)));
  }

  /** Resolves to whether it found any such task. */
  private async assignBatch(tx: Transaction): Promise<boolean> {
    const s = this.database.schema;
    // For so many ids the planner would read the whole table, once for each batch.
    await tx.query('SET LOCAL enable_seqscan = off');
    const rows = await tx.query<{ id: string }>(
      `SELECT id FROM ${s}.task WHERE tenant = '' ORDER BY tenant, state, updated_at, id
       LIMIT ${ASSIGNED_AT_ONCE} FOR NO KEY UPDATE`,
    );
    if (rows.length === 0) return false;
    const ids = rows.map(({ id }) => id);
    const callers = await this.of(ids, tx);
    const tenants = ids.map((id) => {
      const caller = callers.get(id);
      return (caller && this.config.tenantOf(caller)) ?? null;
    });
    await tx.query(
      `UPDATE ${s}.task t SET tenant = known.tenant
       FROM unnest($1::uuid[], $2::text[]) known(id, tenant) WHERE t.id = ANY($1) AND t.id = known.id`,
      [ids, tenants],
    );
    return true;
  }
}
