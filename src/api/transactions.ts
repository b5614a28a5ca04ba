import type { ClientBase, PoolClient } from 'pg';
import type { EntityManager } from 'typeorm';
import type { StepContext, StepOptions, UndoContext } from './run-options.js';

/**
 * The `pg` client of a `run.transaction`. It is also a pool that has only itself, for a library that
 * wants one. `release` and `end` do nothing, and it takes no statement once the transaction is over.
 *
 * @example
 * drizzle(client); // or new Kysely({ dialect: new PostgresDialect({ pool: client }) })
 */
export type TransactionClient = {
  connect(): Promise<PoolClient>;
  end(): Promise<void>;
} & PoolClient;

/** What the function of a `run.transaction` receives beside its `EntityManager`. */
export interface TransactionContext extends StepContext {
  /** The manager's own connection, for Drizzle, Kysely and plain SQL. */
  client: TransactionClient;
}

/** The options of `run.transaction`. */
export interface TransactionOptions<Result> extends StepOptions {
  /** Only `AdapterTransactionOptions` has one. */
  via?: never;
  /** As a step's, but in a transaction of its own, and only if the first one committed. */
  undo?(manager: EntityManager, context: UndoContext<Result> & { client: TransactionClient }): unknown;
}

/**
 * Lets the module work in the transactions of an ORM that has its own pool, which must lead to the
 * module's database. `Tx` is what that ORM gives to the function of a transaction.
 *
 * @example
 * const via: TransactionAdapter<Prisma.TransactionClient> = {
 *   transaction: (work) => prisma.$transaction(work),
 *   query: (tx, text, values) => tx.$queryRawUnsafe(text, ...values),
 * };
 */
export interface TransactionAdapter<Tx> {
  /** Calls `work` in a new transaction, and commits if that resolves or rolls back if it rejects. */
  transaction(work: (tx: Tx) => Promise<void>): PromiseLike<unknown>;
  /** Runs one statement in `tx`, with `values` for its `$1`, `$2` and so on, and gives the rows as objects. */
  query(
    tx: Tx,
    text: string,
    values: (string | number | boolean | null)[],
  ): PromiseLike<readonly unknown[] | { rows: readonly unknown[] }>;
}

/** The options of a `run.transaction` that runs in another ORM's transaction. */
export interface AdapterTransactionOptions<Result, Tx> extends StepOptions {
  via: TransactionAdapter<Tx>;
  /** As a step's, but in a transaction of its own, and only if the first one committed. */
  undo?(tx: NoInfer<Tx>, context: UndoContext<Result>): unknown;
}

/** Makes a call part of a transaction of the app's: it takes effect if and only if that commits. */
export interface InTransaction<Tx = never> {
  /** An `EntityManager` or a `pg` client whose transaction is open or, with `via`, that ORM's own. */
  transaction?: EntityManager | ClientBase | NoInfer<Tx>;
  /** Says how to run a statement in `transaction`. */
  via?: TransactionAdapter<Tx>;
}
