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

  exchange.limitTime(idleTimeoutMs);
  for await (const chunk of exchange.chunks()) {
    // The time that the reader takes over an event is not the agent's silence.
    exchange.limitTime(undefined);
    parser.feed(decoder.decode(chunk, { stream: true }));
    for (const event of parsed.splice(0)) {
      if (exceeds(event.data, maxResponseBytes)) throw exchange.tooLarge('An event');
      yield event;
    }
    if (overflowed) throw exchange.tooLarge('An event');
    exchange.limitTime(idleTimeoutMs);
  }
}

/** A UTF-16 unit takes at most three bytes, so most events need no encoding to be measured. */
function exceeds(text: string, maxBytes: number): boolean {
  return text.length * 3 > maxBytes && new TextEncoder().encode(text).length > maxBytes;
}
