import { Metadata, status, type ServerDuplexStream } from '@grpc/grpc-js';
import { publicError } from '../../http/errors.js';
import type { HeaderReader } from '../../lib/http-request.js';
import { detailsOf } from '../../protocol/error-details.js';
import { A2AError, ERROR_KINDS } from '../../protocol/errors.js';
import { encodeStatus, fitTrailer, STATUS_DETAILS } from '../status-details.js';

export type RawCall = ServerDuplexStream<Buffer, Buffer>;

/**
 * One gRPC call. Every method is served as a two-way stream, which looks the same on the wire. For
 * any other kind, grpc-js would read the whole request before its caller could be refused.
 */
export class ServerCall {
  constructor(private readonly raw: RawCall) {}

  readonly header: HeaderReader = (name) => this.raw.metadata.get(name).join(', ').trim();

  get headers(): object {
    return this.raw.metadata.getMap();
  }

  /** The host and port that the caller dialed. */
  get authority(): string {
    return this.raw.getHost();
  }

  /** Calls the listener once the call is over or its caller has gone, at once if it already is. */
  onClose(listener: () => void): void {
    // grpc-js also marks a call that ended normally as cancelled.
    if (this.raw.cancelled) listener();
    else this.raw.once('cancelled', listener);
  }

  /** The one request message. */
  read(): Promise<Buffer> {
    return new Promise((resolve, reject) => {
      const refuse = (): void =>
        reject(new A2AError('INVALID_REQUEST', 'A call must send exactly one request message.'));
      let request: Buffer | undefined;
      this.raw.on('data', (message: Buffer) => (request ? refuse() : (request = message)));
      this.raw.on('end', () => {
        if (request) resolve(request);
        else refuse();
        request = undefined;
      });
      this.onClose(refuse);
    });
  }

  sendHeaders(headers: Record<string, string>): void {
    this.raw.sendMetadata(toMetadata(headers));
  }

  write(message: Buffer): void {
    if (!this.raw.cancelled && !this.raw.writableEnded) this.raw.write(message);
  }

  /** Resolves once flow control has let the message out, or the call is over. */
  send(message: Buffer): Promise<void> {
    const { raw } = this;
    if (raw.cancelled) return Promise.resolve();
    let resume = (): void => {};
    const sent = new Promise<void>((resolve) => (resume = resolve));
    raw.once('cancelled', resume).write(message, resume);
    return sent.then(() => void raw.off('cancelled', resume));
  }

  end(): void {
    if (!this.raw.cancelled) this.raw.end();
  }

  /** Ends the call with what its caller may know of the error. */
  fail(thrown: unknown): void {
    const error = publicError(thrown);
    const code = status[ERROR_KINDS[error.reason][2]];
    const details = fitTrailer(error.message);
    const metadata = toMetadata(error.headers);
    metadata.set(STATUS_DETAILS, encodeStatus(code, details, detailsOf(error)));
    this.endWith({ code, details, metadata });
  }

  endWith(failure: { code: status; details: string; metadata?: Metadata }): void {
    if (!this.raw.cancelled && !this.raw.writableEnded) this.raw.emit('error', failure);
  }
}

/** Metadata holds only printable ASCII, and grpc-js throws on anything else. */
function toMetadata(headers: Record<string, string> = {}): Metadata {
  const metadata = new Metadata();
  for (const [name, value] of Object.entries(headers)) {
    metadata.set(name, value.replace(/[^ -~]/g, '?'));
  }
  return metadata;
}
