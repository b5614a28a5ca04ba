import type { DataSource, EntityManager } from 'typeorm';
import type { DatabaseOptions } from '../../api/options.js';
import { isUnavailable, unavailable } from '../../lib/unavailable.js';
import { openDataSource, type PostgresOptions } from './data-source.js';
import { isTransient } from './errors.js';
import { PARSERS } from './parsers.js';
import type { Pool } from './pool.js';
import type { Client } from './session.js';
import {
  CURRENT_SETTINGS,
  overridesFor,
  withOverrides,
  type Override,
} from './session-settings.js';
import { merged, sqlOver, type Execute, type Sql } from './sql.js';

/** Tells one live database from any other, even from its own copy on another server. */
const IDENTITY = `pg_catalog.current_database() || ' ' ||
  (extract(epoch FROM pg_catalog.pg_postmaster_start_time()) * 1e6)::bigint AS identity`;

/** Runs may outnumber connections, and `pg` counts the wait for a free one as connecting. */
const CONNECT_TIMEOUT_MS = 60_000;

/** The app's side of our database: where its transactions run, and how our SQL joins one. */
export class AppDatabase {
  private own: Promise<DataSource> | undefined;
  private identity: unknown;
  private readonly checked = new WeakMap<DataSource, Override[]>();
  /** Our latest statement on each of the app's connections. */
  private readonly latest = new WeakMap<Client, Promise<unknown>>();

  constructor(
    private readonly options: DatabaseOptions,
    private readonly settings: Partial<PostgresOptions>,
    private readonly pool: Pool,
  ) {}

  /** Whether transactions run on the app's own DataSource. */
  get isLent(): boolean {
    return 'options' in this.options;
  }

  /** Learns which database is ours, so that joining a transaction needs no second connection. */
  async identify(): Promise<unknown> {
    const { rows } = await this.pool.execute(`SELECT ${IDENTITY}`);
    return (this.identity = (rows[0] as { identity: unknown }).identity);
  }

  async dataSource(): Promise<DataSource> {
    const { options } = this;
    if ('options' in options) {
      if (options.isInitialized) return options;
      throw new Error(
        'The DataSource in "database" is not initialized, so it has no transactions.',
      );
    }
    return (this.own ??= openDataSource({
      ...this.settings,
      applicationName: 'nest-a2a-app',
      connectTimeoutMS: CONNECT_TIMEOUT_MS,
      entities: options.entities,
      synchronize: Boolean(options.entities) && (options.synchronize ?? 'embedded' in options),
    }).catch((error: unknown) => {
      this.own = undefined;
      const { cause } = error as Error;
      if (!isTransient(cause) && !isUnavailable(cause)) throw error;
      throw unavailable('The database is unavailable. Try again shortly.', error);
    }));
  }

  async within(manager: EntityManager): Promise<Sql> {
    const runner = (manager as EntityManager | undefined)?.queryRunner;
    // Once the transaction has ended, its connection may be in someone else's.
    const isOpen = (): boolean => Boolean(runner?.isTransactionActive && !runner.isReleased);
    if (!isOpen()) throw notOpen();
    const source = manager.connection;
    if (source.options.type !== 'postgres') throw onAnotherDatabase();
    const client = (await runner?.connect()) as Client;
    const send: Execute = async (text, values) => {
      // A statement that queued behind the app's ROLLBACK would commit by itself.
      while (isOpen() && client.readyForQuery === false) await client.query(';');
      // TypeORM does not know of a COMMIT or a ROLLBACK that was sent as plain SQL.
      if (!isOpen() || client.getTransactionStatus?.() === 'I') throw notOpen();
      return merged(await client.query({ text, values, types: PARSERS }));
    };
    return this.join(source, (text, values) => {
      const result = (this.latest.get(client) ?? Promise.resolve()).then(() => send(text, values));
      this.latest.set(
        client,
        result.catch(() => {}),
      );
      return result;
    });
  }

  /** Our SQL over a connection of `source` that is in a transaction. */
  async join(source: DataSource, send: Execute): Promise<Sql> {
    const execute: Execute = (text, values) => this.pool.guard(() => send(text, values));
    const overrides = this.checked.get(source) ?? (await this.check(execute));
    this.checked.set(source, overrides);
    return sqlOver(this.pool.dataSource, withOverrides(execute, overrides));
  }

  async close(): Promise<void> {
    const own = await this.own?.catch(() => undefined);
    await own?.destroy();
  }

  private async check(execute: Execute): Promise<Override[]> {
    const { rows } = await execute(`SELECT ${IDENTITY}, ${CURRENT_SETTINGS}`);
    const current = rows[0] as Record<string, unknown>;
    // A restart or a fail-over changes our identity, so a mismatch is checked again.
    if (current.identity !== this.identity && current.identity !== (await this.identify())) {
      throw onAnotherDatabase();
    }
    // The app has chosen its transaction's isolation.
    return overridesFor(current).filter(({ name }) => name !== 'default_transaction_isolation');
  }
}

function notOpen(): Error {
  return new TypeError(
    '"transaction" must be the EntityManager of an open transaction, ' +
      'such as the one that dataSource.transaction() passes to its callback.',
  );
}

function onAnotherDatabase(): Error {
  return new TypeError(
    '"transaction" is on another database than the one in A2AModule\'s "database", ' +
      'so the two cannot commit together.',
  );
}
