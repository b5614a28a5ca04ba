import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import type { Client } from './session.js';

const CHECK_EVERY_MS = 1000;

/** How long an answer that the server has just sent may take to arrive. */
const TRANSIT_MS = 500;

/** The process of Postgres that serves a connection. */
export interface Backend {
  pid: number;
  /**
   * When its transaction began. Behind a pooler, the process serves other clients once that
   * transaction has ended.
   */
  since?: string;
}

/** The backend of a direct connection. A pooler makes up the process id that it tells its client. */
export function backendOf({ processID }: Client): Backend | undefined {
  return processID ? { pid: processID } : undefined;
}

const micros = (time: string): string => `(extract(epoch FROM ${time}) * 1e6)::bigint`;

/** Gives the `Backend` of the transaction in which it runs. */
export const FIND_BACKEND = `SELECT pg_catalog.pg_backend_pid() AS pid, ${micros('pg_catalog.now()')} AS since`;

/**
 * A script that gives no row if the backend is known to be doing nothing for its client, and one
 * row otherwise. It drops any `SET ROLE`, since only the role that logged in can see what its other
 * sessions do. On a standby it always gives a row, since the primary's sessions cannot be seen
 * there.
 */
export function findWork({ pid, since }: Backend): string {
  const servesOthers = since ? `${micros('xact_start')} <> ${since}` : 'false';
  return `SET LOCAL ROLE NONE; SELECT WHERE pg_is_in_recovery() OR EXISTS (
    SELECT FROM pg_stat_activity WHERE pid = ${pid} AND (state LIKE 'idle%' OR ${servesOthers}) IS NOT TRUE)`;
}

/** A way to ask the server about one connection, over another. */
interface ServerProbe {
  /** Resolves to `undefined` if that cannot be found out just now. */
  isWorking(): Promise<boolean | undefined>;
  /** How long to wait with no sign of life, when the server cannot be asked. */
  timeoutMs: number;
}

/**
 * Breaks a connection off if it waits for an answer that the server is not working on, as when a
 * firewall has dropped it. Its statement then fails, where it would have hung. A statement that is
 * only slow is left alone, however long it takes. Call the result to stop watching.
 */
export function breakIfSilent(client: Client, probe: ServerProbe): () => void {
  const stream = client.connection?.stream;
  if (!stream) return () => {};
  const traffic = (): number => stream.bytesRead + stream.bytesWritten - stream.writableLength;
  let isWatched = true;
  let seen = traffic();
  let aliveAt = performance.now();
  const isQuiet = (): boolean => isWatched && client.readyForQuery === false && traffic() === seen;

  const check = async (): Promise<void> => {
    const isAlive = !isQuiet() || (await probe.isWorking());
    if (isAlive) aliveAt = performance.now();
    else if (isAlive === false || performance.now() - aliveAt > probe.timeoutMs) {
      // A blocked event loop fires timers first, so what has arrived gets a turn to be read.
      await sleep(TRANSIT_MS).then(() => nextTurn());
      if (isQuiet()) return void stream.destroy();
    }
    seen = traffic();
    if (isWatched) timer.refresh();
  };
  const timer = setTimeout(() => void check(), CHECK_EVERY_MS).unref();
  return () => {
    isWatched = false;
    clearTimeout(timer);
  };
}
