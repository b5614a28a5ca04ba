import { AsyncLocalStorage } from 'node:async_hooks';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Logger } from '@nestjs/common';
import type pg from 'pg';
import type { TransactionClient } from '../../api/transactions.js';
import { isAborted, nothingCommitted } from './errors.js';
import { PARSERS } from './parsers.js';
import type { Client } from './session.js';
import { FIND_BACKEND, type Backend } from './silence.js';
import { merged, type Execute, type Statement } from './sql.js';

const CURSOR = 'nest_a2a_commit_guard';

/** At a commit Postgres runs the query of each cursor `WITH HOLD`, and this one's query fails. */
export const DECLARE_GUARD = `DECLARE ${CURSOR} NO SCROLL CURSOR WITH HOLD FOR
  SELECT pg_catalog.current_setting('only run.transaction may commit this transaction')`;

const FIND_CURSOR = `SELECT FROM pg_catalog.pg_cursors WHERE name = '${CURSOR}'`;

export const CLOSE_GUARD = `CLOSE ${CURSOR}`;

/**
 * Commits the guarded transaction. In one that is aborted, or is another, `CLOSE` fails. A plain
 * `COMMIT` would roll back there and report no error.
 */
export const GUARDED_COMMIT = `${CLOSE_GUARD}; COMMIT`;

/**
 * Matches a statement that may remove the cursor with no error, such as `ROLLBACK` or `CLOSE ALL`.
 * It can also match inside a string literal, so a match is never refused: it only makes us ask
 * Postgres afterwards.
 */
const MAY_END = /(?:^|;|\*\/)\s*(?:abort\b|rollback\b(?!\s+to\b)|close\s*(?:all\b|\/\*|--))/im;

/** What TypeORM begins a transaction with. */
const OPENING = /^(START TRANSACTION|SET TRANSACTION ISOLATION LEVEL [A-Z ]+)$/;

const TO_SAVEPOINT = /^\s*rollback\s+to\b/i;

const ENDED_BY_OTHERS =
  'The transaction was ended from inside, as by COMMIT or ROLLBACK, so nothing was committed. ' +
  'run.transaction commits by itself: leave out the transaction() of Drizzle, Kysely or any other ' +
  'library, and run its statements directly. To nest one, use manager.transaction() or a savepoint.';

const SCRIPT_REFUSED =
  'The script was not run, because it could end the transaction and then go on outside it. ' +
  'Leave out its ROLLBACK or COMMIT, or send its statements one at a time.';

const TOO_LATE =
  'The statement was not run, because the function of its run.transaction had already ended. ' +
  'Await every statement inside that function.';

const STOPPED =
  'The statement was not run, because its run.transaction has been stopped, ' +
  'as by a time-out or a cancel. Nothing of it is committed.';

type Query = Statement & { callback?: unknown };
type Callback = (error: unknown, result?: unknown) => void;

/** A cursor or a stream, which talks to the connection by itself. */
type Submittable = Query & { submit: unknown; handleError(error: unknown): void };

/**
 * Set while a TypeORM subscriber runs, whose statements may pass this guard though it is closed.
 */
const passing = new AsyncLocalStorage<CommitGuard>();

/**
 * Stands between the app's code and the connection of a transaction that only we may end.
 *
 * Postgres itself refuses a `COMMIT` in any spelling, because of a cursor that only
 * `GUARDED_COMMIT` closes. It cannot refuse a `ROLLBACK`, after which each statement would commit
 * by itself. So statements go one at a time, and after one that fails or may have rolled back,
 * Postgres is asked whether the cursor is still there. If it is not, nothing more is sent.
 */
export class CommitGuard {
  /** What the app's code gets in place of the connection. */
  readonly client: TransactionClient;
  /** Why the transaction cannot commit. Its `cause` is the database's error, if there was one. */
  fault: Error | undefined;
  /** Whether the app has sent a statement, since the start or since `finish`. */
  wasUsed = false;
  /**
   * Behind a pooler: the backend that serves the transaction, from our first statement until its
   * end.
   */
  backend: Backend | undefined;
  private state: 'sound' | 'aborted' | 'ended' = 'sound';
  private stopped: Error | undefined;
  /** The statements that begin the transaction wait for the next one, to share its round trip. */
  private opening: string[] = [];
  private isDeclared = false;
  private isClosed = false;
  private admitsHooks = false;
  private last: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly connection: Client,
    private readonly onStatement: (text: string) => void,
    private readonly isPooled: boolean,
  ) {
    // A library that is given the client may release or end it, with the transaction still open.
    const own = {
      query: this.query.bind(this),
      connect: () => Promise.resolve(this.client),
      release: (): void => {},
      end: () => Promise.resolve(),
    };
    this.client = new Proxy(connection, {
      get: (target, key): unknown => Reflect.get(Object.hasOwn(own, key) ? own : target, key),
    }) as unknown as TransactionClient;
  }

  /**
   * Runs a statement of ours. The first is sent in one script with the guard's cursor, to save a
   * round trip, so it must be inside the transaction and have no parameters.
   */
  readonly execute: Execute = (text, values) =>
    this.inTurn(async () => {
      if (this.stopped) throw this.stopped;
      const asksForBackend = this.isPooled && !this.isDeclared;
      const first = asksForBackend ? `${DECLARE_GUARD}; ${FIND_BACKEND}` : DECLARE_GUARD;
      const script = this.isDeclared ? text : [...this.opening.splice(0), first, text].join('; ');
      this.isDeclared = true;
      try {
        const result = merged(
          await this.connection.query({ text: script, values, types: PARSERS }),
        );
        if (asksForBackend) this.backend = result.rows.shift() as Backend;
        return result;
      } catch (error) {
        // The cancel of a stopped transaction must not be logged as trouble with the database.
        throw this.stopped ?? error;
      }
    });

  /** Runs the script that ends the transaction, after the statements that are under way. */
  async finish(script: string): Promise<void> {
    await this.inTurn(() => this.connection.query(script));
    this.wasUsed = false;
    this.backend = undefined;
  }

  /** Waits for statements that the app did not await, and for those that follow them at once. */
  async settle(): Promise<void> {
    for (let seen; seen !== this.last;) {
      await (seen = this.last);
      await nextTurn();
    }
  }

  /** Refuses the app's statements from now on. */
  close(): void {
    this.isClosed = true;
  }

  /** Refuses the app's statements and ours from now on, also those that wait for their turn. */
  stop(): void {
    this.stopped = new Error(STOPPED);
  }

  /** Lets the statements of `hooks` through, and no others. */
  async admit(hooks: () => Promise<void>): Promise<void> {
    this.admitsHooks = true;
    try {
      await passing.run(this, hooks);
    } finally {
      await this.settle();
      this.admitsHooks = false;
    }
  }

  /** Takes each form of `pg`'s `client.query`. */
  private query(given: string | Query, ...rest: unknown[]): unknown {
    const config: Query = typeof given === 'string' ? { text: given } : given;
    const callback = [...rest, config.callback].find((one) => typeof one === 'function');
    if (isSubmittable(config)) {
      config.callback = callback;
      this.send(config).catch((error: unknown) => config.handleError(error));
      return config;
    }
    // These are read by name, since a tagged template may have them as getters, which a spread
    // misses.
    const { text, name, values } = config;
    const result = this.send({
      ...config,
      text,
      name,
      values: rest.find(Array.isArray) ?? values,
      callback: undefined,
    });
    if (!callback) return result;
    result.then((value) => (callback as Callback)(null, value), callback as Callback);
    return undefined;
  }

  private async send(statement: Query): Promise<unknown> {
    const isAdmitted = this.admitsHooks && passing.getStore() === this;
    if (this.stopped && !isAdmitted) throw this.stopped;
    if (this.isClosed && !isAdmitted) {
      new Logger('A2ADatabase').warn(TOO_LATE);
      this.fault ??= new Error(TOO_LATE);
      throw new Error(TOO_LATE);
    }
    if (!this.wasUsed && !this.isDeclared && !isAdmitted && OPENING.test(statement.text)) {
      this.opening.push(statement.text);
      return { rows: [] };
    }
    this.wasUsed = true;
    this.onStatement(statement.text ?? '');
    return this.inTurn(() => (isAdmitted ? this.connection.query(statement) : this.run(statement)));
  }

  private async run(statement: Statement): Promise<unknown> {
    if (this.stopped) throw this.stopped;
    if (this.state === 'ended') throw this.fault;
    if (this.opening.length > 0) await this.connection.query(this.opening.splice(0).join('; '));
    const wasAborted = this.state === 'aborted';
    // In an aborted transaction a COMMIT rolls back too.
    const mayEnd =
      MAY_END.test(statement.text) || (wasAborted && !TO_SAVEPOINT.test(statement.text));
    // The extended protocol refuses a script, whose later statements could outlive the transaction.
    if (mayEnd) statement.queryMode = 'extended';
    let result: unknown;
    try {
      result = await this.connection.query(statement);
    } catch (thrown) {
      const error = mayEnd && isScriptRefusal(thrown) ? new Error(SCRIPT_REFUSED) : thrown;
      const wasEnded = (await this.check(error)) === 'ended' && !this.fault?.cause;
      throw wasEnded ? this.fault : error;
    }
    // A stream reports its errors only to its own listeners, so Postgres is asked once it has
    // finished.
    if (mayEnd || wasAborted || isSubmittable(statement)) await this.check();
    return result;
  }

  /** Asks Postgres what has become of the transaction. `error` is that of the latest statement. */
  private async check(error?: unknown): Promise<CommitGuard['state']> {
    try {
      const { rows } = await this.connection.query(FIND_CURSOR);
      const isSound = rows.length > 0 || !this.isDeclared;
      this.fault = isSound ? undefined : new Error(ENDED_BY_OTHERS);
      this.state = isSound ? 'sound' : 'ended';
    } catch (refusal) {
      if (!isAborted(refusal)) this.fault = nothingCommitted(refusal);
      else if (this.state === 'sound') this.fault = nothingCommitted(error ?? refusal);
      this.state = isAborted(refusal) ? 'aborted' : 'ended';
    }
    return this.state;
  }

  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.last.then(work);
    this.last = result.catch(() => {});
    return result;
  }
}

function isSubmittable(query: Query): query is Submittable {
  return 'submit' in query;
}

function isScriptRefusal(error: unknown): boolean {
  const { code, routine } = Object(error) as pg.DatabaseError;
  return code === '42601' && routine === 'exec_parse_message';
}
