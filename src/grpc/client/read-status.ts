import { status, type Metadata, type StatusObject } from '@grpc/grpc-js';
import { A2AClientError } from '../../client/client-error.js';
import { redact, type Identity } from '../../client/identity/identities.js';
import { A2AError, ERROR_KINDS, KEPT_HEADERS, type A2AErrorReason } from '../../protocol/errors.js';
import type { JsonObject } from '../../protocol/model.js';
import { decodeDetails, STATUS_DETAILS } from '../status-details.js';

/** The error's reason by its gRPC code, for a status that has no `ErrorInfo` of the protocol. */
const BY_CODE: Partial<Record<status, A2AErrorReason>> = {
  [status.INVALID_ARGUMENT]: 'INVALID_PARAMS',
  [status.NOT_FOUND]: 'TASK_NOT_FOUND',
  [status.FAILED_PRECONDITION]: 'UNSUPPORTED_OPERATION',
  [status.UNIMPLEMENTED]: 'METHOD_NOT_FOUND',
  [status.UNAUTHENTICATED]: 'UNAUTHENTICATED',
  [status.PERMISSION_DENIED]: 'PERMISSION_DENIED',
  [status.RESOURCE_EXHAUSTED]: 'TOO_MANY_REQUESTS',
};

/** The error that the HTTP bindings would throw for the same failure. */
export function errorOf(
  { code, details: said, metadata }: StatusObject,
  identity: Identity,
  address: string,
  maxResponseBytes: number,
): A2AError | A2AClientError {
  const details = redact(identity, said);
  const data = detailsIn(metadata, identity);
  const named = data
    .map(({ reason }) => String(reason))
    .find((name) => Object.hasOwn(ERROR_KINDS, name));
  // A message that is too large has the same code as a rate limit. Only the wording tells them
  // apart, and only the rate limit is worth a retry.
  const isTooLarge =
    code === status.RESOURCE_EXHAUSTED && /larger than|exceeds maximum size/i.test(details);
  if (!named) {
    if (isTooLarge && new RegExp(`\\b${maxResponseBytes}\\)?$`).test(details)) {
      const message = `A reply of ${address} exceeds "maxResponseBytes" (${maxResponseBytes}).`;
      return new A2AClientError('RESPONSE_TOO_LARGE', message);
    }
    if (code === status.DEADLINE_EXCEEDED) {
      return new A2AClientError('TIMEOUT', `${address} did not answer in time: ${details}`);
    }
    const wasReset = code === status.INTERNAL && details.includes('RST_STREAM');
    if (code === status.UNAVAILABLE || code === status.CANCELLED || wasReset) {
      return new A2AClientError('NETWORK_ERROR', `The connection to ${address} failed: ${details}`);
    }
  }
  const reason =
    (named as A2AErrorReason | undefined) ??
    (isTooLarge ? 'BODY_TOO_LARGE' : (BY_CODE[code] ?? 'INTERNAL_ERROR'));
  const headers = KEPT_HEADERS.flatMap((name) =>
    metadata.get(name).map((value) => [name, String(value)]),
  );
  return new A2AError(reason, details || `${address} answered ${status[code]}.`, {
    // As in JSON-RPC, the agent's own failure comes with a 200, and is not tried again.
    status: reason === 'INTERNAL_ERROR' ? 200 : undefined,
    data: data.length > 0 ? data : undefined,
    headers: Object.fromEntries(headers),
  });
}

function detailsIn(metadata: Metadata, identity: Identity): JsonObject[] {
  try {
    const details = metadata.get(STATUS_DETAILS).flatMap((bytes) => decodeDetails(bytes as Buffer));
    return JSON.parse(redact(identity, JSON.stringify(details))) as JsonObject[];
  } catch {
    // The code and the message still say what went wrong.
    return [];
  }
}
