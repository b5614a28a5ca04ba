import type { DataSource } from 'typeorm';
import type { DatabaseOptions } from '../../api/options.js';
import { isUnavailable, unavailable } from '../../lib/unavailable.js';
import { openDataSource, type PostgresOptions } from './data-source.js';
import { isTransient } from './errors.js';
import { linkTo, onAnotherDatabase, onlyInside, TRANSACTION_ID } from './joined-transaction.js';
import type { Pool } from './pool.js';
import { CURRENT_ROLES, RoleSwitch, type Roles } from './roles.js';
import {
  CURRENT_SETTINGS,
  overridesFor,
  withOverrides,
  type Override,
} from './session-settings.js';
import { sqlOver, type Execute, type Sql } from './sql.js';

/** Tells one live database from any other, even from its own copy on another server. */
const IDENTITY = `pg_catalog.current_database() || ' ' ||
  (extract(epoch FROM pg_catalog.pg_postmaster_start_time()) * 1e6)::bigint AS identity`;

/**
 * It is long because runs may outnumber connections, and `pg` counts the wait for a free one as
 * connecting.
 */
const CONNECT_TIMEOUT_MS = 60_000;

const EMBEDDED_ADVICE =
  ' No other pool can reach an embedded database: give "database" the URL of the same Postgres, ' +
  "in the tester's options too.";

/** What Postgres reports from inside a transaction of the app's. */
export interface TransactionFacts {
  pid: number;
  xid: string;
  role: string;
  /** The settings that our statements must override there. */
  overrides: Override[];
}

/** The app's side of our database: where its transactions run, and how our SQL joins one. */
export class AppDatabase {
  /** Known once `identify` has been called. */
  roles!: RoleSwitch;
  private own: Promise<DataSource> | undefined;
  private identity: unknown;
  /** What was found in our first transaction on the app's DataSource. */
  private first: TransactionFacts | undefined;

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
    const { rows } = await this.pool.execute(`SELECT ${IDENTITY}, ${CURRENT_ROLES}`);
    const { identity, ...roles } = rows[0] as Roles & { identity: unknown };
    this.roles = new RoleSwitch(roles, 'embedded' in this.options);
    return (this.identity = identity);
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

  /** Our SQL in a transaction that the app began: a manager's, a client's, or with `via` an ORM's. */
  async within(transaction: unknown, via: unknown): Promise<Sql> {
    const { pool } = this;
    const link = await linkTo(transaction, via);
    const found = await pool.guard(() => this.inspect(link.send, '"transaction"'));
    const roles = found.role === this.roles.ours.role ? undefined : this.roles;
    const send = onlyInside(found.xid, link, roles);
    return this.sqlOver((text, values) => pool.guard(() => send(text, values)), found);
  }

  /** Our SQL in a transaction that we began on `dataSource()`. Only the first is inspected. */
  async join(execute: Execute): Promise<Sql> {
    this.first ??= await this.inspect(execute, 'The DataSource');
    return this.sqlOver(execute, this.first);
  }

  /** Throws a `TypeError` about `subject` if the transaction is on another database. */
  async inspect(execute: Execute, subject: string): Promise<TransactionFacts> {
    const { rows } = await execute(
      `SELECT ${IDENTITY}, ${TRANSACTION_ID}, pg_catalog.pg_backend_pid() AS pid,
         ${CURRENT_ROLES}, ${CURRENT_SETTINGS}`,
    );
    const current = Object(rows[0]) as TransactionFacts & Record<string, unknown>;
    const { identity, pid, xid, role } = current;
    if (!/^\d+$/.test(xid))
      throw new TypeError(`${subject} did not give the row that was selected.`);
    // A restart or a fail-over changes our identity, so a mismatch is checked again.
    const isEmbedded = 'embedded' in this.options;
    if (identity !== this.identity && (isEmbedded || identity !== (await this.identify())))
      throw onAnotherDatabase(subject, isEmbedded ? EMBEDDED_ADVICE : '');
    // The isolation level is the app's choice, and is not overridden.
    const overrides = overridesFor(current).filter(
      ({ name }) => name !== 'default_transaction_isolation',
    );
    return { pid, xid, role, overrides };
  }

  sqlOver(execute: Execute, { overrides }: TransactionFacts): Sql {
    return sqlOver(this.pool.dataSource, withOverrides(execute, overrides));
  }

  async close(): Promise<void> {
    const own = await this.own?.catch(() => undefined);
    await own?.destroy();
  }
}
