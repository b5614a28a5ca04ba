import { setImmediate as nextTurn } from 'node:timers/promises';
import { QueryFailedError, type DataSource, type QueryRunner } from 'typeorm';
import { abortable } from '../../lib/abortable.js';
import { inCleanContext } from '../../lib/clean-context.js';
import { isUnavailable, unavailable } from '../../lib/unavailable.js';
import { interrupt } from './cancel.js';
import { CommitGuard, GUARDED_COMMIT } from './commit-guard.js';
import { driverOf } from './data-source.js';
import { errorsIn, isAborted, isConflict, isOutage, isTransient } from './errors.js';
import { withoutOtherConnections } from './other-connections.js';
import type { Pool } from './pool.js';
import type { RoleSwitch } from './roles.js';
import type { Client } from './session.js';
import { SessionReset } from './session-reset.js';
import { backendOf } from './silence.js';
import type { Execute } from './sql.js';
import type { StepTransaction, TransactionWork } from './step-transaction.js';

/** What a transaction needs to know of the module's side of the database. */
interface ModuleSide {
  /** Whether the DataSource is the app's own. */
  isLent: boolean;
  pool: Pool;
  roles: RoleSwitch;
}

/** TypeORM's runner for Postgres, with the fields that its types protect. */
type PostgresRunner = QueryRunner & { transactionDepth: number };

const HOOKS = {
  BeforeTransactionRollback: 'beforeTransactionRollback',
  AfterTransactionRollback: 'afterTransactionRollback',
  AfterTransactionCommit: 'afterTransactionCommit',
} as const;

/**
 * A transaction that we begin and end, and in which the app's code runs.
 *
 * TypeORM's own commit also resolves when Postgres has rolled back, or when it has only released a
 * savepoint. So this class commits by itself, and then tells TypeORM's logger and subscribers.
 *
 * When the signal aborts, the running statement is canceled, later ones are refused, and the app's
 * code is no longer waited for. Only a `COMMIT` that has already been sent may still succeed.
 */
export class AppTransaction implements StepTransaction {
  private readonly guard: CommitGuard;
  /** The app's runner. It has only the guard's client, and cannot give the connection back. */
  private readonly runner: PostgresRunner;
  private isCommitted = false;
  private isReusable = true;
  /** Resolves to whether the abort found a statement to cancel. */
  private interruption: Promise<boolean> | undefined;
  private readonly onAbort = (): void => {
    this.guard.stop();
    // A `COMMIT` that was asked for just before the abort has been sent by the next turn.
    this.interruption = nextTurn().then(() => interrupt(this.connection, driverOf(this.source)));
  };

  private constructor(
    private readonly source: DataSource,
    /** Holds the connection, and is released by TypeORM if that breaks. */
    private readonly holder: QueryRunner,
    readonly connection: Client,
    private readonly reset: SessionReset,
    private readonly signal: AbortSignal,
    private readonly stopWatching: () => void,
    private readonly around: ModuleSide,
  ) {
    this.guard = new CommitGuard(connection, reset.note, around.pool.pooled);
    const databaseConnection = this.guard.client;
    this.runner = Object.assign(source.createQueryRunner() as PostgresRunner, {
      databaseConnection,
    });
    signal.addEventListener('abort', this.onAbort);
  }

  /** Takes a connection, which `end` gives back. */
  static async connect(
    source: DataSource,
    around: ModuleSide,
    signal: AbortSignal,
  ): Promise<AppTransaction> {
    const { isLent, pool } = around;
    const isPooled = pool.pooled;
    const holder = source.createQueryRunner();
    let transaction: AppTransaction | undefined;
    let stopWatching: () => void = () => {};
    const opening = inCleanContext(() => holder.connect()).then(async (connection: Client) => {
      signal.throwIfAborted();
      stopWatching = pool.watch(connection, () =>
        isPooled ? transaction?.guard.backend : backendOf(connection),
      );
      return { connection, reset: await SessionReset.of(connection, { isLent, isPooled }) };
    });
    try {
      const { connection, reset } = await abortable(opening, signal);
      signal.throwIfAborted();
      transaction = new AppTransaction(
        source,
        holder,
        connection,
        reset,
        signal,
        stopWatching,
        around,
      );
      return transaction;
    } catch (error) {
      // A wait for a pool's connection cannot be canceled, so one that arrives after an abort is
      // released at once.
      const release = (): Promise<void> => {
        stopWatching();
        return inCleanContext(() => holder.release());
      };
      void opening.then(release, release);
      return rethrowTransient(error);
    }
  }

  /** For our own statements. The first must have no parameters, and come before the app's work. */
  readonly execute: Execute = (text, values) =>
    this.around.pool.guard(() => this.guard.execute(text, values));

  begin(): Promise<void> {
    return abortable(this.runner.startTransaction(), this.signal).catch(rethrowTransient);
  }

  asModule<T>(work: () => Promise<T>): Promise<T> {
    return this.guard.wasUsed ? this.around.roles.around(this.execute, work) : work();
  }

  perform<T>(work: TransactionWork<T>): Promise<T> {
    const call = (): Promise<T> => work(this.runner.manager, this.guard.client);
    return this.around.isLent ? withoutOtherConnections(this.source, call) : call();
  }

  /** Resolves only if Postgres has committed. `beforeCommit` runs once the app can send nothing more. */
  async commit(beforeCommit: () => Promise<void>): Promise<void> {
    await this.guard.settle();
    this.assertWhole();
    if (this.hasSubscriber('beforeTransactionCommit')) {
      await abortable(this.runner.broadcaster.broadcast('BeforeTransactionCommit'), this.signal);
      await this.guard.settle();
      this.assertWhole();
    }
    this.guard.close();
    await this.asModule(beforeCommit);
    this.assertWhole();
    await this.finish('COMMIT', GUARDED_COMMIT).catch((error: Error) =>
      rethrowTransient(new QueryFailedError('COMMIT', undefined, error)),
    );
    this.isCommitted = true;
    await this.tell('AfterTransactionCommit');
  }

  /**
   * The error to throw for `thrown`. It is a 503 if the database was at fault. If `thrown` only
   * says that the transaction is aborted, it is the error that aborted it.
   */
  explain(thrown: unknown): unknown {
    const { fault } = this.guard;
    const inside = errorsIn(thrown);
    const error = fault && inside.some((one) => one === fault || isAborted(one)) ? fault : thrown;
    // The app's code may throw anything, such as the network error of some other system.
    const isFault = fault && (error === fault || inside.includes(fault.cause));
    const cause = isFault ? fault.cause : driverErrorOf(error);
    const isDatabaseFault = this.holder.isReleased || isOutage(cause) || isConflict(cause);
    return isDatabaseFault ? unavailable('The database is unavailable.', error) : error;
  }

  /** Rolls back what has not committed, and gives the connection back. */
  async end(): Promise<void> {
    this.guard.close();
    this.signal.removeEventListener('abort', this.onAbort);
    // A cancel request that arrives late would hit the connection's next user.
    if (await this.interruption) this.isReusable = false;
    if (!this.isCommitted) await this.rollBack();
    // A subscriber that ran after the end may have left a transaction or a setting of its own.
    if (this.guard.wasUsed) await this.finish('ROLLBACK').catch(() => (this.isReusable = false));
    if (!this.isReusable || this.reset.needsNewConnection) {
      // A pool drops a client that has been ended.
      (this.connection as Client & { end(): Promise<void> }).end().catch(() => {});
    }
    // An entity keeps its runner for lazy relations, and takes another only once that is released.
    Object.assign(this.runner, { isReleased: true });
    this.stopWatching();
    await inCleanContext(() => this.holder.release());
  }

  private assertWhole(): void {
    this.signal.throwIfAborted();
    if (this.guard.fault) throw this.guard.fault;
    if (this.runner.transactionDepth === 1) return;
    throw new Error(
      'A nested transaction (a savepoint) was left open, so nothing was committed. ' +
        'Await each manager.transaction(), and commit or roll back each startTransaction().',
    );
  }

  private async rollBack(): Promise<void> {
    const isActive = this.runner.isTransactionActive;
    // A subscriber's error must not hide the one that caused the rollback.
    if (isActive) await this.tell('BeforeTransactionRollback').catch(() => {});
    await this.finish('ROLLBACK').catch(() => (this.isReusable = false));
    if (isActive) await this.tell('AfterTransactionRollback').catch(() => {});
  }

  private async finish(command: string, script = command): Promise<void> {
    this.source.logger.logQuery(command, undefined, this.runner);
    await this.guard.finish(`${script}; ${this.reset.script}`);
    Object.assign(this.runner, { isTransactionActive: false, transactionDepth: 0 });
  }

  private async tell(event: keyof typeof HOOKS): Promise<void> {
    if (!this.hasSubscriber(HOOKS[event])) return;
    await this.guard.admit(() => this.runner.broadcaster.broadcast(event));
  }

  private hasSubscriber(hook: keyof DataSource['subscribers'][number]): boolean {
    return this.source.subscribers.some((subscriber) => hook in subscriber);
  }
}

function driverErrorOf(error: unknown): unknown {
  return (Object(error) as { driverError?: unknown }).driverError;
}

function rethrowTransient(error: unknown): never {
  const isDatabaseFault = isUnavailable(error) || isTransient(driverErrorOf(error) ?? error);
  throw isDatabaseFault ? unavailable('The database is unavailable.', error) : error;
}
