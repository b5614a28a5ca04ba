import { Logger } from '@nestjs/common';
import type pg from 'pg';
import type { DataSource } from 'typeorm';
import { readOnlyRefusal } from '../../lib/read-only.js';
import { isUnavailable, unavailable } from '../../lib/unavailable.js';
import { ConnectionQueue } from './connection-queue.js';
import { driverOf, type ClientFactory } from './data-source.js';
import {
  describeError,
  describeRefusal,
  isAborted,
  isConflict,
  isContention,
  isOutage,
  nothingCommitted,
  sqlStateOf,
} from './errors.js';
import { Session, type Client } from './session.js';
import * as settings from './session-settings.js';
import { backendOf, breakIfSilent, findWork, type Backend } from './silence.js';
import type { Execute, StatementResult } from './sql.js';

/** What was learned about a connection when it was first used. */
interface ConnectionProfile {
  /**
   * The connection leads to a pooler, so each transaction may get another session, which other
   * clients share.
   */
  pooled: boolean;
  /** What each transaction must set for itself. */
  overrides: settings.Override[];
}

const CONFLICT_TRIES = 3;
const PROBE_TIMEOUT_MS = 2000;
const WARN_EVERY_MS = 60_000;

/**
 * Runs statements under READ COMMITTED and the default formats, whatever the role or the database
 * sets, and throws each transient error as a 503.
 *
 * A new connection is asked for its settings once. On a default Postgres that is all. Where some
 * differ, a direct connection overrides them for its session. Behind a pooler that would change
 * them for other clients, so there each statement gets a transaction that overrides them.
 */
export class Pool {
  /** Whether the latest connection led to a pooler. */
  pooled = false;
  readonly driver: ClientFactory;
  private readonly logger = new Logger('A2ADatabase');
  private readonly profiles = new WeakMap<Client, ConnectionProfile>();
  private readonly queue: ConnectionQueue | undefined;
  private reachable = true;
  private warnedAt = 0;

  constructor(
    readonly dataSource: DataSource,
    /**
     * There is no time-out for a migration, or for the embedded database, which cannot be
     * interrupted.
     */
    private readonly timeoutMs: number | undefined,
    private readonly isReadOnly = false,
  ) {
    this.driver = driverOf(dataSource);
    if (!timeoutMs) return;
    const { max = 10, connectionTimeoutMillis } = this.driver.clientConfig as pg.PoolConfig;
    this.queue = new ConnectionQueue(max, connectionTimeoutMillis);
  }

  /** A statement with a time-out of its own is urgent, and goes first if it must wait for a connection. */
  execute(text: string, values?: unknown[], urgentMs?: number): Promise<StatementResult> {
    return this.guard(async () => {
      for (let tries = 1; ; tries++) {
        try {
          return await this.use((...on) => executeAlone(...on, text, values), urgentMs);
        } catch (error) {
          if (!isConflict(error) || tries === CONFLICT_TRIES) throw error;
        }
      }
    });
  }

  /**
   * Runs `work` in a transaction. A conflict is not retried, since `work` may do more than run SQL.
   */
  transaction<T>(work: (execute: Execute) => Promise<T>): Promise<T> {
    return this.use((session, { overrides }) => {
      const execute: Execute = (text, values) => this.guard(() => session.execute(text, values));
      return inTransaction(session, execute, overrides, work);
    });
  }

  /**
   * Turns a transient error of `work` into a 503, and logs it once rather than for each statement.
   */
  async guard<T>(work: () => Promise<T>): Promise<T> {
    try {
      const result = await work();
      if (!this.reachable) this.logger.log('Postgres is reachable again.');
      this.reachable = true;
      return result;
    } catch (error) {
      if (isUnavailable(error)) throw error;
      if (this.isReadOnly && sqlStateOf(error) === '25006') throw readOnlyRefusal(error);
      if (isOutage(error)) throw this.outage(error);
      if (!isContention(error)) throw error;
      if (Date.now() - this.warnedAt > WARN_EVERY_MS) {
        this.warnedAt = Date.now();
        this.logger.warn(`Postgres is busy: ${describeError(error)}`);
      }
      throw unavailable('The database is busy. Try again shortly.', error);
    }
  }

  /**
   * Watches a connection to this server, from any pool, and breaks it if it goes silent. `backend`
   * gives its server process, if that is known. Call the result to stop watching.
   */
  watch(client: Client, backend: () => Backend | undefined): () => void {
    const { timeoutMs } = this;
    if (!timeoutMs) return () => {};
    const isWorking = async (): Promise<boolean | undefined> => {
      const known = backend();
      if (!known) return undefined;
      return this.use(({ execute }) => execute(findWork(known)), PROBE_TIMEOUT_MS).then(
        ({ rows }) => rows.length > 0,
        () => undefined,
      );
    };
    return breakIfSilent(client, { isWorking, timeoutMs });
  }

  private outage(error: unknown): Error {
    if (this.reachable) this.logger.warn(`Postgres is unavailable: ${describeRefusal(error)}`);
    this.reachable = false;
    return unavailable('The database is unavailable. Try again shortly.', error);
  }

  private async use<T>(
    work: (session: Session, profile: ConnectionProfile) => Promise<T>,
    urgentMs?: number,
  ): Promise<T> {
    const [client, giveBack] = await this.connect(urgentMs !== undefined).catch((error: unknown) =>
      Promise.reject(this.outage(error)),
    );
    const session = new Session(
      client,
      giveBack,
      this.driver,
      this.timeoutMs && (urgentMs ?? this.timeoutMs),
    );
    let stopWatching: (() => void) | undefined;
    try {
      const profile = this.profiles.get(client) ?? (await this.guard(() => this.prepare(session)));
      // Behind a pooler, the backend of a single statement is not known. Only its time-out guards
      // it.
      if (!urgentMs && !profile.pooled) stopWatching = this.watch(client, () => backendOf(client));
      return await work(session, profile);
    } catch (error) {
      // READ COMMITTED has no serialization failures, so the settings have changed since we asked.
      if (sqlStateOf(error) === '40001') this.profiles.delete(client);
      throw error;
    } finally {
      stopWatching?.();
      session.release();
    }
  }

  private async connect(isUrgent: boolean): Promise<[Client, (fault?: Error) => void]> {
    const { queue, dataSource } = this;
    await queue?.enter(isUrgent);
    const [client, giveBack] = (await dataSource.driver
      .obtainMasterConnection()
      .catch((error: unknown) => {
        queue?.leave();
        throw error;
      })) as [Client, (fault?: Error) => void];
    return [
      client,
      (fault) => {
        giveBack(fault);
        queue?.leave();
      },
    ];
  }

  private async prepare({ client, execute }: Session): Promise<ConnectionProfile> {
    client.binary = false;
    const { rows } = await execute(
      `SELECT pg_catalog.pg_backend_pid() AS pid, ${settings.CURRENT_SETTINGS}`,
    );
    const current = rows[0] as Record<string, unknown>;
    // A pooler makes up the process id that it tells its client.
    const pooled = client.processID !== undefined && client.processID !== current.pid;
    const overrides = settings.overridesFor(current);
    if (this.isReadOnly) overrides.push(settings.readOnlyOverride(pooled));
    if (!pooled && overrides.length > 0) {
      await execute(settings.setStatements('SESSION', overrides).join('; '));
    }
    const profile = { pooled, overrides: pooled ? overrides : [] };
    this.profiles.set(client, profile);
    this.pooled = pooled;
    return profile;
  }
}

async function executeAlone(
  session: Session,
  { overrides }: ConnectionProfile,
  text: string,
  values?: unknown[],
): Promise<StatementResult> {
  const { execute } = session;
  if (overrides.length > 0 && !settings.SCRIPT_START.test(text)) {
    try {
      return await inTransaction(session, execute, overrides, () => execute(text, values));
    } catch (error) {
      // The statement is one that cannot run in a transaction, such as CREATE INDEX CONCURRENTLY.
      if (sqlStateOf(error) !== '25001') throw error;
    }
  }
  const begin = overrides.length > 0 ? `${settings.beginStatement(overrides)};` : '$&';
  try {
    return await execute(text.replace(settings.SCRIPT_START, begin), values);
  } catch (error) {
    if (/\bBEGIN\b/i.test(text)) await session.rollBack();
    throw error;
  }
}

async function inTransaction<T>(
  session: Session,
  execute: Execute,
  overrides: settings.Override[],
  work: (execute: Execute) => Promise<T>,
): Promise<T> {
  let isOpen = true;
  let failure: unknown;
  const inside: Execute = async (text, values) => {
    // A branch of `work` that goes on after another has failed would commit by itself.
    if (!isOpen) throw new Error('The transaction has ended.');
    return execute(text, values).catch((error: unknown) => {
      failure ??= error;
      throw error;
    });
  };
  try {
    await execute(settings.beginStatement(overrides));
    const result = await work(inside).finally(() => (isOpen = false));
    // After an error that `work` caught, a COMMIT alone would roll back and report no error.
    await execute('SELECT; COMMIT');
    return result;
  } catch (error) {
    await session.rollBack();
    if (!isAborted(error)) throw error;
    throw isUnavailable(failure) ? failure : nothingCommitted(failure);
  }
}
