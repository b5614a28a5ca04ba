import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { SendMessageRequest, StreamResponse } from 'nest-a2a/client';

/** Client options under which retries and reconnects take milliseconds. */
export const QUICK = { backoffMs: 2, maxBackoffMs: 10 };

export async function listen(listener: RequestListener) {
  const server = createServer(listener);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

export function say(text: string, fields: object = {}): SendMessageRequest {
  const messageId = crypto.randomUUID();
  return { message: { messageId, role: 'ROLE_USER', parts: [{ text }], ...fields } };
}

export async function collect<T>(items: AsyncIterable<T>): Promise<T[]> {
  const all: T[] = [];
  for await (const item of items) all.push(item);
  return all;
}

/** All the text that the events carry, so that a repeat or a gap shows. */
export function textIn(events: StreamResponse[]): string {
  return events
    .flatMap(({ task, artifactUpdate }) => task?.artifacts ?? artifactUpdate?.artifact ?? [])
    .flatMap(({ parts }) => parts.map(({ text }) => text ?? ''))
    .join('');
}

export function lastState(events: StreamResponse[]): string | undefined {
  const last = events.at(-1);
  return (last?.task ?? last?.statusUpdate)?.status.state;
}

/** Holds a test agent at a point until the test lets it go on. */
export function gate() {
  let open!: () => void;
  const opened = new Promise<void>((resolve) => (open = resolve));
  return { open, opened };
}

/** Where a test agent's task `slow` waits, half way through its text. */
export const hold = { current: gate() };
