import type { JsonObject } from '../protocol/model.js';
import { readField, readText, writeFields } from './wire-fields.js';

/** The trailer that holds an error as a `google.rpc.Status`. */
export const STATUS_DETAILS = 'grpc-status-details-bin';

const ERROR_INFO = 'type.googleapis.com/google.rpc.ErrorInfo';
const BAD_REQUEST = 'type.googleapis.com/google.rpc.BadRequest';

/** Clients drop trailers of more than 8 KiB, and the error with them. */
const MAX_TEXT_BYTES = 900;

type Violation = { field?: string; description?: string };

/** Cuts text to fit in a trailer, and replaces lone surrogates, which a trailer cannot hold. */
export function fitTrailer(text = ''): string {
  const bytes = Buffer.from(text);
  return bytes.toString('utf8', 0, MAX_TEXT_BYTES) + (bytes.length > MAX_TEXT_BYTES ? '…' : '');
}

/** A `google.rpc.Status`, from details as `detailsOf` gives them. */
export function encodeStatus(code: number, message: string, details: JsonObject[]): Buffer {
  const packed = details.map((detail): [number, Buffer] => [
    3,
    writeFields([1, detail['@type'] as string], [2, encodeDetail(detail)]),
  ]);
  return writeFields([1, code], [2, message], ...packed);
}

/** The details of a `google.rpc.Status` as ProtoJSON. Of an unknown kind only the type is given. */
export function decodeDetails(status: Buffer): JsonObject[] {
  return readField(status, 3).map((any) => {
    const type = readText(any, 1);
    const [value = Buffer.of()] = readField(any, 2);
    return { '@type': type, ...decodeDetail(type, value) };
  });
}

function encodeDetail(detail: JsonObject): Buffer {
  if (detail['@type'] === ERROR_INFO) {
    return writeFields([1, detail.reason as string], [2, detail.domain as string]);
  }
  const violations = (detail.fieldViolations as Violation[]).map(
    ({ field, description }): [number, Buffer] => [
      1,
      writeFields([1, fitTrailer(field)], [2, fitTrailer(description)]),
    ],
  );
  return writeFields(...violations);
}

function decodeDetail(type: string, value: Buffer): JsonObject {
  if (type === ERROR_INFO) {
    const entries = readField(value, 3).map((entry) => [readText(entry, 1), readText(entry, 2)]);
    const metadata = entries.length > 0 && { metadata: Object.fromEntries(entries) };
    return { reason: readText(value, 1), domain: readText(value, 2), ...metadata };
  }
  if (type !== BAD_REQUEST) return {};
  const fieldViolations = readField(value, 1).map((violation) => ({
    field: readText(violation, 1),
    description: readText(violation, 2),
  }));
  return { fieldViolations };
}
