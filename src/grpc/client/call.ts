import { Metadata } from '@grpc/grpc-js';
import type { Identity } from '../../client/identity/identities.js';
import { isTrustedForGrpc } from '../../client/cards/grpc-endpoint.js';
import { A2AClientError } from '../../client/client-error.js';
import type { Settings } from '../../client/settings.js';
import type { LinkRequest, Reply } from '../../client/transport/link.js';
import { hasReason, markRenewable, startTimer } from '../../client/transport/retry.js';
import { inCleanContext } from '../../lib/clean-context.js';
import { A2AError, type A2AErrorReason } from '../../protocol/errors.js';
import { isStreaming } from '../../protocol/methods.js';
import { asBytes, METHODS } from '../methods.js';
import { leaseChannel } from './channels.js';
import { errorOf } from './read-status.js';
import { CallFailure, repliesOf } from './replies.js';

/** Makes one call. If its caller is refused, it is made once more with fresh credentials. */
export async function* call(settings: Settings, request: LinkRequest): AsyncGenerator<Reply> {
  const { identities } = settings;
  const { endpoint, signal } = request;
  const isTrusted = isTrustedForGrpc(endpoint.url, settings.trustedOrigins);
  let identity = await identities.current(signal);
  for (let mayRenew = true; ; mayRenew = false) {
    try {
      const sent = isTrusted ? identity : { ...identity, credentials: {} };
      for await (const result of attempt(settings, request, sent)) {
        mayRenew = false;
        yield { result };
      }
      return;
    } catch (error) {
      if (!hasReason(error, 'UNAUTHENTICATED', 'PERMISSION_DENIED')) throw error;
      if (!isTrusted && Object.keys(identity.credentials).length > 0) {
        error.message += ` Your headers were not sent to ${endpoint.url.origin}, which is not the card's host or lacks its TLS: add it to "allowedOrigins" if you trust it.`;
      }
      if (!isTrusted || error.reason !== 'UNAUTHENTICATED') throw error;
      const fresh = mayRenew && (await identities.renew(identity, signal));
      if (!fresh) throw identity.mayChange ? markRenewable(error) : error;
      identity = fresh;
    }
  }
}

/** A call with one reply looks on the wire like a stream of one, so all are read as streams. */
async function* attempt(
  settings: Settings,
  { endpoint: { url, tenant }, operation, params, timeoutMs, signal, onOpen }: LinkRequest,
  identity: Identity,
): AsyncGenerator<unknown> {
  signal?.throwIfAborted();
  const { path, request, response } = METHODS[operation];
  const bytes = orRefuse('INVALID_PARAMS', 'The request cannot be sent', () =>
    request.encode({ ...params, tenant }),
  );
  const metadata = metadataOf(settings, identity);
  // A channel runs its callbacks in the async context of the call that opened it. Callers share the
  // channel, so it must be opened in nobody's context.
  const lease = inCleanContext(() => leaseChannel(url, settings));
  const stream = inCleanContext(() =>
    lease.client.makeServerStreamRequest(path, asBytes, asBytes, bytes, metadata),
  );

  let timeout: Error | undefined;
  let clearTimer = (): void => {};
  const limitTime = (ms: number): void => {
    clearTimer();
    clearTimer = startTimer(ms, () => {
      timeout = new A2AClientError('TIMEOUT', `${url.host} did not answer within ${ms} ms.`);
      stream.cancel();
    });
  };
  const cancel = (): void => stream.cancel();
  signal?.addEventListener('abort', cancel);
  limitTime(timeoutMs);
  if (isStreaming(operation)) {
    stream.once('metadata', () => {
      onOpen?.();
      limitTime(settings.idleTimeoutMs);
    });
  }
  let isBroken = false;

  try {
    for await (const reply of repliesOf(stream)) {
      signal?.throwIfAborted();
      if (isStreaming(operation)) clearTimer();
      yield orRefuse('INVALID_AGENT_RESPONSE', `The reply of ${url.host} cannot be read`, () =>
        response.decode(reply),
      );
      if (isStreaming(operation)) limitTime(settings.idleTimeoutMs);
    }
  } catch (thrown) {
    signal?.throwIfAborted();
    if (!(thrown instanceof CallFailure)) throw thrown;
    const error = timeout ?? errorOf(thrown.status, identity, url.host, settings.maxResponseBytes);
    isBroken = error instanceof A2AClientError;
    throw error;
  } finally {
    clearTimer();
    signal?.removeEventListener('abort', cancel);
    stream.cancel();
    lease.release(isBroken);
  }
}

function metadataOf({ extensions }: Settings, { plain, credentials }: Identity): Metadata {
  const metadata = new Metadata();
  const asked = extensions?.length ? { 'a2a-extensions': extensions.join(', ') } : {};
  for (const [name, value] of Object.entries({ ...plain, ...credentials, ...asked })) {
    try {
      metadata.set(name, value);
    } catch {
      // The original error would quote the value, which may be a token.
      throw new TypeError(`The header "${name}" holds a character that gRPC does not allow.`);
    }
  }
  metadata.set('a2a-version', '1.0');
  return metadata;
}

function orRefuse<T>(reason: A2AErrorReason, what: string, convert: () => T): T {
  try {
    return convert();
  } catch (cause) {
    throw new A2AError(reason, `${what}: ${(cause as Error).message}.`, { cause });
  }
}
