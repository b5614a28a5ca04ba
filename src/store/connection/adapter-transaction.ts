import { setTimeout as sleep } from 'node:timers/promises';
import type { TransactionAdapter } from '../../api/transactions.js';
import { abortable } from '../../lib/abortable.js';
import { deferred } from '../../lib/deferred.js';
import { markFinal } from '../../lib/final-errors.js';
import { unavailable } from '../../lib/unavailable.js';
import { guarded } from './adapter-guard.js';
import { sendVia } from './adapter-link.js';
import type { AppDatabase, TransactionFacts } from './app-database.js';
import { CLOSE_GUARD, DECLARE_GUARD } from './commit-guard.js';
import { driverErrorIn, isAborted, isConflict, isOutage, isTransient } from './errors.js';
import { isInside } from './joined-transaction.js';
import type { Execute, Sql } from './sql.js';
import type { StepTransaction, TransactionWork } from './step-transaction.js';

const CANCEL_WAIT_MS = 1000;
const CANCEL_EVERY_MS = 50;

const NO_TRANSACTION =
  'The adapter in "via" does not run its statements in one transaction. Its "transaction" must ' +
  'call work(tx) inside a new one and wait for it, and its "query" must run on that tx.';

const SWALLOWED =
  'A statement failed and the function went on, so nothing was committed. ' +
  'Let the error out of the function, or put the statement in a savepoint.';

const ENDING_REFUSED =
  'The transaction was to be ended from inside, by COMMIT or ROLLBACK, so nothing was committed. ' +
  'run.transaction commits by itself. To roll back, throw an error, or use a savepoint.';

const ENDED_INSIDE =
  'The transaction was ended from inside, as by COMMIT or ROLLBACK. What came before that was ' +
  'rolled back, but any statement after it has committed by itself, so the step is not tried again. ' +
  'run.transaction commits by itself: nest only savepoints in it.';

/** What is needed to find a transaction's statement on the server, and to cancel it. */
export type Canceler = (transaction: Pick<TransactionFacts, 'pid' | 'xid'>) => Promise<unknown>;

/**
 * A `run.transaction` that another ORM begins and ends, on a connection that we never see.
 *
 * Since the adapter cannot be checked directly, Postgres is asked which database this is, and
 * whether it is still the same transaction. The cursor of `CommitGuard` keeps the transaction from
 * committing before our last statement.
 */
export class AdapterTransaction<Tx> implements StepTransaction {
  private tx!: Tx;
  private send!: Execute;
  private found!: TransactionFacts;
  /** What the ORM waits for. It commits if this resolves, and rolls back if it rejects. */
  private readonly verdict = deferred();
  /** Settles when the ORM has ended the transaction. */
  private ending!: Promise<unknown>;
  private hasEnded = false;
  /** The app's function, from its call until the ORM is told to commit. */
  private working: Promise<unknown> | undefined;
  /** Set once the function has tried to end the transaction, even if it has caught this error. */
  private fault: Error | undefined;

  constructor(
    private readonly adapter: TransactionAdapter<Tx>,
    private readonly app: AppDatabase,
    private readonly cancel: Canceler,
    private readonly signal: AbortSignal,
  ) {
    this.verdict.promise.catch(() => {});
  }

  /**
   * Calls `body` inside the ORM's callback, since some ORMs keep their transaction in its async
   * context.
   */
  async run<T>(body: (transaction: StepTransaction, sql: Sql) => Promise<T>): Promise<T> {
    const entered = deferred<{ outcome: Promise<T> }>();
    let isTaken = false;
    const work = async (tx: Tx): Promise<void> => {
      // An adapter may call this again by itself, as after a conflict. That is refused, and our own
      // next try begins from the start.
      if (isTaken) throw unavailable('The transaction is to be tried again.');
      isTaken = true;
      entered.resolve({ outcome: this.inside(tx, body) });
      await this.verdict.promise;
    };
    this.ending = (async () => this.adapter.transaction(work))().finally(() => {
      this.hasEnded = true;
    });
    this.ending.then(
      () => entered.reject(new TypeError(NO_TRANSACTION)),
      (error: unknown) => entered.reject(error),
    );
    const { outcome } = await abortable(entered.promise, this.signal).catch((error: unknown) => {
      isTaken = true;
      throw asUnavailableIf(isTransient, error);
    });
    return outcome;
  }

  asModule<T>(work: () => Promise<T>): Promise<T> {
    return this.app.roles.around(this.execute, work);
  }

  perform<T>(work: TransactionWork<T>): Promise<T> {
    const working = (async () => work(guarded(this.tx, this.refuseEnding)))();
    this.working = working.catch(() => {});
    return working;
  }

  /**
   * Lets the ORM commit. An ORM may report no error without having committed, so the caller must
   * check that its rows are there.
   */
  async commit(beforeCommit: () => Promise<void>): Promise<void> {
    if (this.fault) throw this.fault;
    await this.assertInside().catch((error: unknown) => {
      throw isAborted(driverErrorIn(error)) ? new Error(SWALLOWED) : error;
    });
    await this.asModule(beforeCommit);
    await this.execute(CLOSE_GUARD);
    this.working = undefined;
    this.verdict.resolve();
    await abortable(this.ending, this.signal).catch((error: unknown) => {
      throw asUnavailableIf(isTransient, error);
    });
  }

  private readonly refuseEnding = (): never => {
    throw (this.fault ??= new Error(ENDING_REFUSED));
  };

  private readonly execute: Execute = async (text, values) => {
    this.signal.throwIfAborted();
    // The connection may by now serve someone else.
    if (this.hasEnded) throw new TypeError(NO_TRANSACTION);
    return abortable(this.send(text, values), this.signal).catch((error: unknown) => {
      throw asUnavailableIf(isTransient, error);
    });
  };

  private async inside<T>(
    tx: Tx,
    body: (transaction: StepTransaction, sql: Sql) => Promise<T>,
  ): Promise<T> {
    this.tx = tx;
    this.send = sendVia(this.adapter, tx);
    try {
      this.found = await this.app.inspect(this.execute, 'The adapter in "via"');
      await this.assertInside();
      await this.execute(DECLARE_GUARD);
      return await body(this, this.app.sqlOver(this.execute, this.found));
    } catch (error) {
      throw this.working ? await this.forceAbort(error) : error;
    } finally {
      // The rollback waits until the app's function has ended. After a rollback, some ORMs would
      // let that function's further statements each commit by themselves.
      const rollBack = (): void => this.verdict.reject(new Error('run.transaction rolls back.'));
      void Promise.resolve(this.working).then(rollBack);
      await abortable(this.ending, this.signal).catch(() => {});
    }
  }

  private async assertInside(): Promise<void> {
    const { rows } = await this.execute(`SELECT 1 AS open WHERE ${isInside(this.found.xid)}`);
    if (rows.length === 0) throw new TypeError(NO_TRANSACTION);
  }

  /**
   * Aborts the transaction with a statement that fails. The transaction then gives up its locks and
   * refuses all further statements. If that statement succeeds, the app had already ended the
   * transaction. Resolves to the error to throw.
   */
  private async forceAbort(error: unknown): Promise<unknown> {
    if (this.hasEnded) return error;
    const aborting = this.send(
      `SELECT pg_catalog.current_setting(CASE WHEN ${isInside(this.found.xid)}
         THEN 'run.transaction is rolling back' ELSE 'role' END) AS aborted`,
    ).then(
      () => markFinal(new Error(ENDED_INSIDE)),
      // The app's code may throw anything, such as the network error of some other system.
      (refusal: unknown) =>
        isOutage(driverErrorIn(refusal))
          ? unavailable('The database is unavailable.', error)
          : asUnavailableIf(isConflict, error),
    );
    return abortable(aborting, this.signal).catch(() => this.interrupt(aborting).then(() => error));
  }

  /**
   * Cancels the app's statements until ours has been answered. One request is not enough, since the
   * server ignores a request that arrives before its statement.
   */
  private async interrupt(ours: Promise<unknown>): Promise<void> {
    const isAnswered = ours.then(() => true);
    const deadline = performance.now() + CANCEL_WAIT_MS;
    while (!(await Promise.race([isAnswered, sleep(CANCEL_EVERY_MS, false)]))) {
      if (performance.now() > deadline) return;
      this.cancel(this.found).catch(() => {});
    }
  }
}

/**
 * Turns an error of the database's into a 503. The transaction is then tried again without using up
 * its `retries`.
 */
function asUnavailableIf(isDatabaseFault: (error: unknown) => boolean, error: unknown): unknown {
  return isDatabaseFault(driverErrorIn(error))
    ? unavailable('The database is unavailable.', error)
    : error;
}
