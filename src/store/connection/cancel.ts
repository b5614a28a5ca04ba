import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type pg from 'pg';
import type { Client } from './session.js';

const CANCEL_REQUEST = 80877102;
const CANCEL_WAIT_MS = 1000;
const CANCEL_EVERY_MS = 50;

/** Sends the protocol's cancel request, which needs no backend and passes through PgBouncer. */
export function sendCancel(client: Client): Promise<void> {
  const { host, port, processID, secretKey } = client as Client & pg.Client;
  if (typeof processID !== 'number' || typeof secretKey !== 'number') return Promise.resolve();
  const request = Buffer.alloc(16);
  [16, CANCEL_REQUEST, processID, secretKey].forEach((n, at) => request.writeInt32BE(n, at * 4));
  const socket = host.startsWith('/') ? connect(`${host}/.s.PGSQL.${port}`) : connect(port, host);
  return new Promise((resolve) => {
    socket.setTimeout(CANCEL_WAIT_MS, () => socket.destroy());
    socket.on('error', () => {}).on('close', () => resolve());
    socket.resume().write(request);
  });
}

/**
 * Cancels the statement that a connection is running, and breaks the connection off if that does
 * not end it. Resolves to whether there was one. The embedded database cannot be interrupted.
 */
export async function interrupt(client: Client): Promise<boolean> {
  const isBusy = (): boolean => client.readyForQuery === false;
  const stream = client.connection?.stream;
  if (!stream || !isBusy()) return false;
  const deadline = performance.now() + CANCEL_WAIT_MS;
  // The server passes over a request that overtakes its statement, so one is not enough.
  while (isBusy() && !stream.destroyed && performance.now() < deadline) {
    await sendCancel(client);
    await sleep(CANCEL_EVERY_MS);
  }
  if (isBusy()) stream.destroy();
  return true;
}
