import { createParser, type EventSourceMessage } from 'eventsource-parser';
import type { Settings } from '../settings.js';
import type { Exchange } from './exchange.js';

/** The server-sent events of a reply, read no faster than they are taken. */
export async function* readEvents(
  exchange: Exchange,
  { maxResponseBytes, idleTimeoutMs }: Settings,
): AsyncGenerator<EventSourceMessage> {
  const decoder = new TextDecoder();
  const parsed: EventSourceMessage[] = [];
  let overflowed = false;
  const parser = createParser({
    maxBufferSize: maxResponseBytes,
    onEvent: (event) => parsed.push(event),
    onError: ({ type }) => (overflowed ||= type === 'max-buffer-size-exceeded'),
  });

  // Until the first event there is no task to reconnect to, so silence is waited out.
  let idleMs: number | undefined;
  exchange.limitTime(undefined);
  for await (const chunk of exchange.chunks()) {
    exchange.limitTime(undefined);
    parser.feed(decoder.decode(chunk, { stream: true }));
    for (const event of parsed.splice(0)) {
      if (event.data.length > maxResponseBytes) throw exchange.tooLarge('An event');
      idleMs = idleTimeoutMs;
      yield event;
    }
    if (overflowed) throw exchange.tooLarge('An event');
    exchange.limitTime(idleMs);
  }
}
