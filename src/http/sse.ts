import type { ServerResponse } from 'node:http';
import { Injectable } from '@nestjs/common';
import { rawResponse, type HttpResponse } from '../lib/http-request.js';
import { BackgroundLoop } from '../lib/background-loop.js';
import { StreamQuota } from '../tasks/admission/stream-quota.js';
import { reply, type ReplyHeaders } from './reply.js';

const PING_MS = 15_000;

/** One newline only: some clients throw on a comment that is followed by a blank line. */
const PING = ': ping\n';

const HEADERS = {
  'Content-Type': 'text/event-stream',
  // `no-transform` keeps compression from holding events back.
  'Cache-Control': 'no-cache, no-transform',
  'X-Accel-Buffering': 'no',
};

/** What a stream sends. */
export interface SseSource {
  /** The next whole frames, in pieces, or `undefined` at the end. */
  next(): Promise<(string | Buffer)[] | undefined>;
  /** The data of the error event that ends a stream whose `next` threw. */
  failure(error: unknown): object;
  close(): void;
}

/** This replica's open event streams. */
@Injectable()
export class SseStreams {
  private readonly open = new Set<ServerResponse>();
  private readonly pinger = new BackgroundLoop('A2AHttp', PING_MS, async () => {
    for (const raw of this.open) if (!raw.writableNeedDrain && !raw.writableEnded) raw.write(PING);
  });

  constructor(private readonly quota: StreamQuota) {}

  start(): void {
    this.pinger.start();
  }

  /**
   * Cuts the streams that are still open. Their readers have stalled, and the server would wait for
   * them for ever.
   */
  async stop(): Promise<void> {
    await this.pinger.stop();
    for (const raw of this.open) raw.destroy();
  }

  /** Counts a stream against its caller until the response closes. Throws a 429 past the limit. */
  admit(owner: string, response: HttpResponse): void {
    onClose(response, this.quota.take(owner));
  }

  /** Takes the response over, and sends the source as fast as the reader takes it. */
  send(response: HttpResponse, source: SseSource, headers?: ReplyHeaders): void {
    const raw = rawResponse(response);
    // The host may have answered already, as its time-out interceptor does.
    if (raw.headersSent) return source.close();
    const hosts = 'raw' in response ? (response.hijack(), response.getHeaders()) : {};
    raw.writeHead(200, { ...hosts, ...headers, ...HEADERS }).flushHeaders();
    this.open.add(raw);
    onClose(raw, () => {
      this.open.delete(raw);
      source.close();
    });
    void pump(raw, source);
  }
}

/** Answers with a stream whose only event is this error. */
export function replyErrorEvent(response: HttpResponse, error: object): void {
  reply(response, 200, HEADERS, errorEvent(error));
}

/** Calls the listener once the response is over or its caller has gone, at once if it already is. */
export function onClose(response: HttpResponse, listener: () => void): void {
  const raw = rawResponse(response);
  if (raw.closed) listener();
  else raw.on('close', listener);
}

function errorEvent(error: object): string {
  return `event: error\ndata: ${JSON.stringify(error)}\n\n`;
}

async function pump(raw: ServerResponse, source: SseSource): Promise<void> {
  try {
    while (await writeNext(raw, source)) {
      // A closed response never drains; nothing refers to this wait then, and it is collected.
      if (raw.writableNeedDrain) await new Promise((resolve) => raw.once('drain', resolve));
    }
    raw.end();
  } catch (error) {
    raw.end(errorEvent(source.failure(error)));
  }
}

/**
 * Writes the next frames. It is a function of its own so that they can be collected while a stalled
 * reader is waited for.
 */
async function writeNext(raw: ServerResponse, source: SseSource): Promise<boolean> {
  const pieces = await source.next();
  for (const piece of pieces ?? []) raw.write(piece);
  return pieces !== undefined;
}
