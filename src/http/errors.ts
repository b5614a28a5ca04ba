import { HttpException, Logger } from '@nestjs/common';
import { toStoredError } from '../lib/stored-error.js';
import { detailsOf } from '../protocol/error-details.js';
import { A2AError, ERROR_KINDS, REASONS_BY_STATUS } from '../protocol/errors.js';

const logger = new Logger('A2AHttp');

/**
 * The errors that keep their HTTP status under JSON-RPC too, since proxies and HTTP clients must
 * act on them.
 */
const TRANSPORT_REASONS = new Set([...Object.values(REASONS_BY_STATUS), 'AGENT_NOT_FOUND']);

/** What the caller may know of an error. Any other is logged, and shown as an internal one. */
export function publicError(error: unknown): A2AError {
  if (error instanceof A2AError) return error;
  const { message, stack } = toStoredError(error);
  const status = error instanceof HttpException ? error.getStatus() : 500;
  const reason = REASONS_BY_STATUS[status] ?? (status < 500 ? 'INVALID_REQUEST' : undefined);
  if (!reason) {
    logger.error('A request failed.', stack ?? message);
    return new A2AError('INTERNAL_ERROR', 'Internal error.');
  }
  const headers = status === 401 ? { 'WWW-Authenticate': 'Bearer' } : undefined;
  return new A2AError(reason, message, { status, headers });
}

/**
 * Whether the error only says that our reply has already been sent, as when a host's interceptor
 * sets a header after the handler.
 */
export function cameAfterReply(error: unknown): boolean {
  return (error as { code?: string } | undefined)?.code === 'ERR_HTTP_HEADERS_SENT';
}

export function keepsStatus({ reason }: A2AError): boolean {
  return TRANSPORT_REASONS.has(reason);
}

/** The `error` of a JSON-RPC reply. */
export function rpcError(error: A2AError): object {
  return { code: error.code, message: error.message, data: detailsOf(error) };
}

/** The `error` of an HTTP+JSON reply: a `google.rpc.Status`. */
export function statusError(error: A2AError): object {
  const { status: code, reason, message } = error;
  return { code, status: ERROR_KINDS[reason][2], message, details: detailsOf(error) };
}
