import { Injectable } from '@nestjs/common';
import type pg from 'pg';
import type { DataSource, EntityManager } from 'typeorm';
import type { TransactionAdapter } from '../../api/transactions.js';
import { abortable } from '../../lib/abortable.js';
import { A2AConfig } from '../../lib/config.js';
import { readOnlyRefusal } from '../../lib/read-only.js';
import { isUnavailable, unavailable } from '../../lib/unavailable.js';
import { AdapterTransaction, type Canceler } from './adapter-transaction.js';
import { AppDatabase } from './app-database.js';
import { AppTransaction } from './app-transaction.js';
import { connect, connectionSettings, type PostgresOptions } from './data-source.js';
import { openEmbedded, type EmbeddedDatabase } from './embedded.js';
import { assertMigrated, runMigrations } from './migrator.js';
import { Pool } from './pool.js';
import { sqlOver, type Sql, type Transaction } from './sql.js';
import type { StepTransaction } from './step-transaction.js';

export type { Sql, Transaction };

/** A server that has gone silent must become an error, and not a request that hangs. */
const QUERY_TIMEOUT_MS = 15_000;

/**
 * The module's own connection pool. Statements run under READ COMMITTED, and results are read by
 * `PARSERS`, whatever the host has set. A transient error (an outage, a time-out, a lock, a
 * deadlock) is thrown as a 503, after which a write may or may not have committed. Any other error
 * is permanent.
 *
 * This is where `readOnly` is enforced, by Postgres itself. A run needs a lease and a webhook needs its
 * job, so a replica that cannot write can neither run a task nor send anything for one.
 */
@Injectable()
export class Database implements Sql {
  /** The schema's name, quoted. */
  readonly schema: string;
  private embedded: EmbeddedDatabase | undefined;
  private opened: { pool: Pool; sql: Sql; app: AppDatabase } | undefined;

  constructor(private readonly config: A2AConfig) {
    this.schema = `"${config.schema}"`;
  }

  get isEmbedded(): boolean {
    return 'embedded' in this.config.options.database;
  }

  /** Whether a pooler, such as PgBouncer, stands between us and Postgres. */
  get isPooled(): boolean {
    return this.parts.pool.pooled;
  }

  /** What is needed to make a connection outside the pool. */
  get driver(): Pool['driver'] {
    return this.parts.pool.driver;
  }

  async open(): Promise<void> {
    const { schema, options, isReadOnly } = this.config;
    const settings = await this.settings();
    // On a connection without the query time-out: a migration, or the wait for one, may be long.
    const migrator = await connect(schema, settings);
    try {
      if (isReadOnly) await assertMigrated(migrator, schema, '"readOnly" is true');
      else if (options.migrate === false)
        await assertMigrated(migrator, schema, '"migrate" is false');
      else await runMigrations(migrator, schema);
    } finally {
      await migrator.destroy();
    }
    const { query_timeout: timeoutMs = QUERY_TIMEOUT_MS } = Object(settings.extra) as pg.PoolConfig;
    const pool = new Pool(
      await connect(schema, settings),
      this.embedded ? undefined : timeoutMs,
      isReadOnly,
    );
    const sql = sqlOver(pool.dataSource, (text, values) => pool.execute(text, values));
    this.opened = { pool, sql, app: new AppDatabase(options.database, settings, pool) };
    await this.opened.app.identify();
  }

  async close(): Promise<void> {
    const { opened, embedded } = this;
    this.opened = this.embedded = undefined;
    await opened?.app.close();
    await opened?.pool.dataSource.destroy();
    await embedded?.close();
  }

  async query<Row>(text: string, values?: unknown[]): Promise<Row[]> {
    return this.parts.sql.query(text, values);
  }

  /**
   * For a short statement that is safe to repeat, and on which leases depend. If it has no answer
   * within 2 s (1 s under short leases), it is stopped and tried once more on another connection.
   */
  async queryPromptly<Row>(text: string, values?: unknown[]): Promise<Row[]> {
    const { pool } = this.parts;
    const timeoutMs = Math.min(Math.max(this.config.runs.leaseMs / 4, 1000), 2000);
    const { rows } = await pool.execute(text, values, timeoutMs).catch((error: unknown) => {
      if (!isUnavailable(error)) throw error;
      return pool.execute(text, values, timeoutMs);
    });
    return rows as Row[];
  }

  async ping(): Promise<void> {
    await this.query('SELECT 1');
  }

  async orm<T>(work: (manager: EntityManager) => Promise<T>): Promise<T> {
    return this.parts.sql.orm(work);
  }

  async transaction<T>(work: (tx: Transaction) => Promise<T>): Promise<T> {
    const { pool } = this.parts;
    const committed: (() => void)[] = [];
    const afterCommit = (callback: () => void): void => void committed.push(callback);
    const result = await pool.transaction((execute) =>
      work({ ...sqlOver(pool.dataSource, execute), afterCommit }),
    );
    for (const callback of committed) callback();
    return result;
  }

  /**
   * The DataSource for the app's transactions: the one that the app gave, or else one of ours with
   * `database.entities`. Ours is opened on first use and has a pool of its own, so that slow
   * transactions cannot starve the module's statements.
   */
  async app(): Promise<DataSource> {
    return this.parts.app.dataSource();
  }

  /**
   * Begins a transaction on the app's DataSource, or through `via`, and rolls it back unless `work`
   * commits it. The first statement on `sql` must have no parameters. An error of the database's
   * making is a 503.
   */
  async appTransaction<T>(
    work: (transaction: StepTransaction, sql: Sql) => Promise<T>,
    signal: AbortSignal,
    via?: TransactionAdapter<unknown>,
  ): Promise<T> {
    const { app, pool } = this.parts;
    if (via) return new AdapterTransaction(via, app, this.cancel, signal).run(work);
    const source = await abortable(app.dataSource(), signal);
    const around = { isLent: app.isLent, pool, roles: app.roles };
    const transaction = await AppTransaction.connect(source, around, signal);
    try {
      await transaction.begin();
      return await work(transaction, await app.join(transaction.execute));
    } catch (error) {
      throw transaction.explain(error);
    } finally {
      await transaction.end();
    }
  }

  /**
   * Runs our SQL in the app's open transaction, at the isolation level that the app chose.
   * Throws a `TypeError` if that is no open transaction, or is on another database.
   */
  async within(transaction: unknown, via?: unknown): Promise<Sql> {
    if (this.config.isReadOnly) throw readOnlyRefusal();
    return this.parts.app.within(transaction, via);
  }

  private readonly cancel: Canceler = ({ pid, xid }) =>
    this.query(
      `SELECT ${this.schema}.stop_backend(pid, false) FROM pg_stat_activity
       WHERE pid = $1 AND backend_xid = $2::xid8::xid`,
      [pid, xid],
    );

  private get parts(): NonNullable<Database['opened']> {
    if (!this.opened) throw unavailable('The server is starting or stopping.');
    return this.opened;
  }

  private async settings(): Promise<Partial<PostgresOptions>> {
    const { database } = this.config.options;
    if (!('embedded' in database)) return connectionSettings(database);
    this.embedded = await openEmbedded(database.embedded);
    return { driver: this.embedded.driver };
  }
}
