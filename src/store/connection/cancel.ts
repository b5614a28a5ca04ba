import { setTimeout as sleep } from 'node:timers/promises';
import type pg from 'pg';
import { inCleanContext } from '../../lib/clean-context.js';
import type { ClientFactory } from './data-source.js';
import type { Client } from './session.js';

const CANCEL_WAIT_MS = 1000;
const CANCEL_EVERY_MS = 50;

/** The methods of `pg`'s connection that its types leave out. */
type Wire = pg.Connection & { startup(): void; cancel(pid: number, key: number): void };

/**
 * Sends Postgres a cancel request, which needs no free backend and passes through PgBouncer. It
 * must reach the server as the pool's connections do, with their TLS and their `stream`. So a
 * client is made with the pool's settings, and sends the request in place of its start-up message.
 */
export async function sendCancel(target: Client, driver: ClientFactory): Promise<void> {
  const { processID, secretKey } = target;
  if (typeof processID !== 'number' || typeof secretKey !== 'number') return;
  try {
    await inCleanContext(() => {
      const config = { ...driver.clientConfig, connectionTimeoutMillis: CANCEL_WAIT_MS };
      const client = new driver.Client(config).on('error', () => {});
      const wire = client.connection as Wire;
      wire.startup = () => wire.cancel(processID, secretKey);
      return client.connect().finally(() => wire.stream.destroy());
    });
  } catch {
    // The server answers a cancel request by hanging up, which to a client is a failure to connect.
  }
}

/**
 * Cancels the statement that a connection is running, and breaks the connection off if that does
 * not end it. Resolves to whether there was one. The embedded database cannot be interrupted.
 */
export async function interrupt(client: Client, driver: ClientFactory): Promise<boolean> {
  const isBusy = (): boolean => client.readyForQuery === false;
  const stream = client.connection?.stream;
  if (!stream || !isBusy()) return false;
  const deadline = performance.now() + CANCEL_WAIT_MS;
  // The server ignores a request that arrives before its statement, so one request is not enough.
  while (isBusy() && !stream.destroyed && performance.now() < deadline) {
    await sendCancel(client, driver);
    await sleep(CANCEL_EVERY_MS);
  }
  if (isBusy()) stream.destroy();
  return true;
}
