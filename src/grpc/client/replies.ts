import { status, type ClientReadableStream, type StatusObject } from '@grpc/grpc-js';

/** A call ended with another status than OK. */
export class CallFailure extends Error {
  constructor(readonly status: StatusObject) {
    super(status.details);
  }
}

/**
 * Yields every reply that has arrived, and then throws any failure. The stream's own iterator would
 * drop its buffered replies on an error.
 */
export async function* repliesOf(stream: ClientReadableStream<Buffer>): AsyncGenerator<Buffer> {
  let outcome: StatusObject | undefined;
  let wake = (): void => {};
  stream.on('readable', () => wake());
  // The `status` event reports the same failure.
  stream.on('error', () => {});
  stream.on('status', (ended: StatusObject) => {
    outcome = ended;
    wake();
  });
  for (;;) {
    const reply = stream.read() as Buffer | null;
    if (reply) yield reply;
    else if (outcome) break;
    else await new Promise<void>((resolve) => (wake = resolve));
  }
  if (outcome.code !== status.OK) throw new CallFailure(outcome);
}
