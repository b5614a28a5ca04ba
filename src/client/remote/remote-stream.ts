import { A2AClientError } from '../client-error.js';
import type { RemoteResult, RemoteStream, RemoteStreamEvent } from './types.js';

/**
 * Runs a call at once, and lets any number of loops read its events from the start. `abandon` is
 * called when the last loop is left early.
 */
export function toRemoteStream(
  run: (emit: (event: RemoteStreamEvent) => void) => Promise<RemoteResult>,
  abandon: () => void,
): RemoteStream {
  const log: RemoteStreamEvent[] = [];
  const waiting: (() => void)[] = [];
  const wake = (): void => waiting.splice(0).forEach((resolve) => resolve());
  let isOver = false;
  let readers = 0;

  const result = run((event) => {
    log.push(event);
    wake();
  });
  const end = (): void => {
    isOver = true;
    wake();
  };
  // Also marks a failure as handled, for a caller who meets it in a loop instead.
  void result.then(end, end);

  async function* events(): AsyncGenerator<RemoteStreamEvent> {
    for (let index = 0; ; index++) {
      while (index === log.length && !isOver) await new Promise<void>((go) => waiting.push(go));
      const event = log[index];
      if (!event) break;
      yield event;
    }
    await result;
  }

  const readable = <T>(read: () => AsyncIterable<T>): AsyncIterable<T> => ({
    async *[Symbol.asyncIterator]() {
      let hasThrown = false;
      readers++;
      try {
        yield* read();
      } catch (error) {
        hasThrown = true;
        throw error;
      } finally {
        if (--readers === 0 && !isOver && !hasThrown) abandon();
      }
    },
  });

  return { textStream: readable(() => textOnly(events())), fullStream: readable(events), result };
}

async function* textOnly(events: AsyncIterable<RemoteStreamEvent>): AsyncGenerator<string> {
  const written = new Set<string | undefined>();
  let current: string | undefined;
  for await (const event of events) {
    if (event.type === 'reset' && written.has(event.artifactId)) {
      throw new A2AClientError(
        'ARTIFACT_RESTARTED',
        'The agent started its text again. Await "result" for the whole text, or read "fullStream", which reports a reset.',
      );
    }
    if (event.type !== 'text-delta') continue;
    yield written.size > 0 && event.artifactId !== current ? `\n${event.text}` : event.text;
    written.add((current = event.artifactId));
  }
}
