import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable, Logger } from '@nestjs/common';
import pg from 'pg';
import type { TransactionAdapter } from '../api/transactions.js';
import { abortable } from '../lib/abortable.js';
import type { Packed } from '../lib/stored-value.js';
import { unavailable } from '../lib/unavailable.js';
import { Database, type Sql } from './connection/database.js';
import { driverErrorIn, sqlStateOf } from './connection/errors.js';
import type { StepTransaction, TransactionWork } from './connection/step-transaction.js';
import { ContentCipher } from './encryption/content-cipher.js';
import type { TaskRow } from './task/task-row.js';

type LeasedRow = Pick<TaskRow, 'id' | 'lease'>;

interface KeyState {
  isHeld: boolean;
  isLocked: boolean;
  isClosed: boolean;
  /** Whether the server takes writes on this connection, as a standby does not. */
  takesWrites: boolean;
  /**
   * The JSON of a `Packed`. So a result of `undefined` can be stored, and NULL is free to mean that
   * the key is closed.
   */
  result: string | null;
}

/** The run no longer holds the task, so the transaction must not begin. */
export class LeaseLostError extends Error {}

const NOT_COMMITTED =
  'The adapter in "via" reported no error, but its transaction has not committed. ' +
  'Its "transaction" must commit when work(tx) resolves, and resolve only after that. ' +
  'A statement that the function did not await may also have failed at the last moment.';

const READ_ONLY =
  'The transaction was made read-only, so nothing was committed. run.transaction writes the record ' +
  'that it ran: leave out READ ONLY, or only read in a run.step.';

const TAKES_WRITES = `NOT pg_catalog.pg_is_in_recovery()
  AND pg_catalog.current_setting('default_transaction_read_only') = 'off'`;

const MAY_NOT_END =
  "A transaction of a replica that lost its task cannot be ended, since it is another role's. " +
  'It will commit nothing twice, but keeps its locks until that replica goes on or is gone. ' +
  'Grant pg_signal_backend to the role in "database".';

const literal = (id: string | null): string => (id === null ? 'NULL' : pg.escapeLiteral(id));
const lockOf = (key: string): string => `hashtextextended(${key}::text, 0)`;

/**
 * Makes a transaction of the app's commit at most once for each key.
 *
 * The transaction inserts a receipt, which is unique for its key. It also holds advisory locks on
 * the key and on the run's lease. If its replica freezes, the run that takes the task over finds
 * the transaction by those locks, and ends it.
 */
@Injectable()
export class ReceiptRepository {
  private readonly s: string;

  constructor(
    private readonly database: Database,
    private readonly cipher: ContentCipher,
  ) {
    this.s = database.schema;
  }

  /**
   * Makes one try. It throws a 503 if the database got in the way. The transaction may then have
   * committed or not, and another try is safe.
   *
   * If the signal aborts, it rolls back without waiting for `work`, and throws the signal's reason.
   * The commit may have gone through just before, and `close` tells whether it did.
   */
  async transact(
    task: LeasedRow,
    key: string,
    work: TransactionWork<Packed>,
    signal: AbortSignal,
    via?: TransactionAdapter<unknown>,
  ): Promise<Packed> {
    const seen: Partial<KeyState> = {};
    const once = async (transaction: StepTransaction, sql: Sql): Promise<Packed> => {
      const earlier = await transaction.asModule(() => this.begin(sql, task, key, seen));
      if (earlier) return earlier;
      if (earlier === null) {
        // A run closed the key after a failure, and stopped before it had logged that.
        await transaction.commit(() => this.reopen(sql, task, key));
        throw unavailable('The transaction has just been reopened.');
      }
      signal.throwIfAborted();
      const result = await abortable(transaction.perform(work), signal).catch(withAdvice);
      await transaction.commit(async () => {
        if (!(await this.insert(sql, task, key, JSON.stringify(result))))
          throw unavailable('Another run has closed the transaction.');
      });
      if (via && !(await this.hasCommitted(task, key))) throw new Error(NOT_COMMITTED);
      return result;
    };
    try {
      return await this.database.appTransaction(once, signal, via);
    } catch (error) {
      // A canceled statement looks like a busy database, and as a 503 would be tried again.
      signal.throwIfAborted();
      // "Read-only transaction" is a passing error during a fail-over. On a server that takes
      // writes, the app has asked for READ ONLY, and every try would fail.
      if (seen.takesWrites && sqlStateOf(driverErrorIn(error)) === '25006')
        throw new Error(READ_ONLY);
      throw error;
    }
  }

  /**
   * Gives the result of the transaction under this key if it has committed. Otherwise it closes the
   * key, so that a transaction which has already begun cannot commit.
   */
  close(task: LeasedRow, key: string): Promise<Packed | undefined> {
    return this.database.transaction(async (tx) => {
      const earlier = await this.begin(tx, task, key);
      if (earlier !== undefined) return earlier ?? undefined;
      if (await this.insert(tx, task, key, null)) return undefined;
      throw unavailable('The transaction has just committed.');
    });
  }

  /** The keys under which the task's transactions have committed. */
  async committedKeys(taskId: string): Promise<Set<string>> {
    const rows = await this.database.query<{ key: string }>(
      `SELECT key FROM ${this.s}.receipt WHERE task_id = $1 AND result IS NOT NULL`,
      [taskId],
    );
    return new Set(rows.map(({ key }) => key));
  }

  /** Ends the open transactions of runs that have lost these leases, whose locks others may wait for. */
  async endAllUnder(leases: string[]): Promise<void> {
    await this.endHolders(this.database, leases);
  }

  /**
   * Takes the key's lock, and gives what is under it: a receipt, nothing, or null if it is closed.
   * It notes in `seen` whether the server takes writes.
   */
  private async begin(
    sql: Sql,
    task: LeasedRow,
    key: string,
    seen: Partial<KeyState> = {},
  ): Promise<Packed | null | undefined> {
    // With no parameters, as the first statement of an app's transaction must be.
    const [ofKey, ofTask, ofLease] = [literal(key), literal(task.id), literal(task.lease)];
    for (let hasWaited = false; ; hasWaited = true) {
      const [row] = await sql.query<KeyState>(
        `SELECT *, pg_try_advisory_xact_lock(${lockOf(ofKey)}) AS "isLocked",
           pg_try_advisory_xact_lock_shared(${lockOf(ofLease)}) AS "isMarked",
           ${TAKES_WRITES} AS "takesWrites"
         FROM ${this.s}.find_receipt(${ofTask}, ${ofLease}, ${ofKey})`,
      );
      seen.takesWrites = row?.takesWrites;
      if (row?.result)
        return JSON.parse(this.cipher.open('receipt', task.id, row.result)) as Packed;
      if (!row?.isHeld) throw new LeaseLostError('The run has lost its task.');
      if (row.isClosed) return null;
      if (row.isLocked) return undefined;
      if (hasWaited) await sleep(20);
      // The lock only spares a wait. The receipt's key is what keeps two from committing.
      if (!(await this.endHolders(sql, [key]))) return undefined;
    }
  }

  /** Resolves to false if the key has a receipt already. */
  private async insert(
    sql: Sql,
    task: LeasedRow,
    key: string,
    result: string | null,
  ): Promise<boolean> {
    const inserted = await sql.query(
      `INSERT INTO ${this.s}.receipt VALUES ($1, $2, $3) ON CONFLICT DO NOTHING RETURNING 1`,
      [task.id, key, result && this.cipher.seal('receipt', task.id, result)],
    );
    return inserted.length > 0;
  }

  private async hasCommitted(task: LeasedRow, key: string): Promise<boolean> {
    const rows = await this.database.query(
      `SELECT FROM ${this.s}.receipt WHERE task_id = $1 AND key = $2 AND result IS NOT NULL`,
      [task.id, key],
    );
    return rows.length > 0;
  }

  private async reopen(sql: Sql, task: LeasedRow, key: string): Promise<void> {
    await sql.query(
      `DELETE FROM ${this.s}.receipt WHERE task_id = $1 AND key = $2 AND result IS NULL
         AND EXISTS (SELECT FROM ${this.s}.task WHERE id = $1 AND lease = $3)`,
      [task.id, key, task.lease],
    );
  }

  /** Resolves to false if Postgres does not let us end one of them. */
  private async endHolders(sql: Sql, keys: string[]): Promise<boolean> {
    const holders = await sql.query<{ isEnded: boolean }>(
      `SELECT ${this.s}.stop_backend(pid, true) AS "isEnded" FROM pg_locks
       WHERE locktype = 'advisory' AND granted AND objsubid = 1 AND pid <> pg_backend_pid()
         AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
         AND (classid::bigint << 32 | objid::bigint) IN (SELECT ${lockOf('key')} FROM unnest($1::text[]) key)`,
      [keys],
    );
    if (holders.every(({ isEnded }) => isEnded)) return true;
    new Logger('A2ADatabase').warn(MAY_NOT_END);
    return false;
  }
}

function withAdvice(error: unknown): never {
  if (error instanceof Error && error.name === 'EntityMetadataNotFoundError') {
    error.message +=
      ' Add the entity to A2AModule\'s "database.entities", or to the DataSource that you gave as "database".';
  }
  throw error;
}
