import type { ClientRequest, IncomingMessage } from 'node:http';
import type { OutboundHttp, OutboundRequest } from '../lib/outbound-http.js';
import type { StoredPushConfig } from '../store/webhooks/push-config.repository.js';
import { DeliveryError } from './delivery-worker.js';

const MIN_WAIT_MS = 1000;
const MAX_WAIT_MS = 24 * 3600_000;

/** Resolves once the receiver has answered with a success, and the whole body has been sent. */
export async function postWebhook(
  http: OutboundHttp,
  { config, version }: StoredPushConfig,
  request: OutboundRequest,
): Promise<void> {
  const { url, token, authentication: auth } = config;
  const headers = {
    ...request.headers,
    'Content-Type': version === '0.3' ? 'application/json' : 'application/a2a+json',
    ...(token && { 'X-A2A-Notification-Token': token }),
    ...(auth?.credentials && { Authorization: `${auth.scheme} ${auth.credentials}` }),
  };
  const response = await http.request(url, { ...request, headers });
  const status = response.on('error', () => {}).resume().statusCode ?? 0;
  // A receiver may answer before it has read the body.
  const { req: sent } = response as IncomingMessage & { req: ClientRequest };
  if (status < 200 || status >= 300) {
    if (!sent.writableFinished) sent.destroy();
    const why = status >= 300 && status < 400 ? ': redirects are not followed' : '';
    throw new DeliveryError(`HTTP ${status}${why}`, waitOf(response));
  }
  if (!(await isSentWhole(sent)))
    throw new Error(`HTTP ${status}, but the connection closed before the whole body was sent`);
}

function isSentWhole(sent: ClientRequest): Promise<boolean> {
  return new Promise((resolve) => {
    // Node also emits `finish` when the last write has failed or was dropped, so the socket is
    // checked.
    const finish = (): void => resolve(!sent.socket?.errored && !sent.socket?.destroyed);
    if (sent.writableFinished || sent.destroyed) finish();
    else sent.once('finish', finish).once('close', () => resolve(false));
  });
}

/**
 * How long the receiver asks us to wait. `Retry-After` is in seconds, or is a date on the
 * receiver's clock.
 */
function waitOf({ headers }: IncomingMessage): number | undefined {
  const value = headers['retry-after'] ?? '';
  const now = Date.parse(headers.date ?? '') || Date.now();
  const ms = /^\d+(\.\d+)?$/.test(value) ? Number(value) * 1000 : Date.parse(value) - now;
  return ms > 0 ? Math.min(Math.max(ms, MIN_WAIT_MS), MAX_WAIT_MS) : undefined;
}
