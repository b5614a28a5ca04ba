import { EventEmitter, on } from 'node:events';
import { types } from 'node:util';
import { isObservable, type Observable } from 'rxjs';
import type { TextChunks } from '../../api/skill-run.js';

export function isChunks(value: unknown): value is TextChunks {
  return (
    isObservable(value) || Symbol.asyncIterator in Object(value) || types.isGeneratorObject(value)
  );
}

/** Calls `use` with each non-empty chunk, and closes the source as soon as the signal aborts. */
export async function forEachChunk(
  source: TextChunks,
  signal: AbortSignal,
  use: (chunk: string) => Promise<unknown> | undefined,
): Promise<void> {
  const iterator = iteratorOf(source);
  // The source's clean-up may throw, which in a listener would end the process.
  const close = (): void =>
    void new Promise((resolve) => resolve(iterator.return?.())).catch(() => {});
  signal.addEventListener('abort', close);
  try {
    while (!signal.aborted) {
      const { done, value } = (await iterator.next()) as IteratorResult<unknown, unknown>;
      if (done) break;
      if (typeof value !== 'string') {
        throw new TypeError('A streamed chunk must be a string. Use run.artifact() for data.');
      }
      const wait = value === '' ? undefined : use(value);
      if (wait) await wait;
    }
    signal.throwIfAborted();
  } catch (error) {
    close();
    throw error;
  } finally {
    signal.removeEventListener('abort', close);
  }
}

/** A generator, async or not, is its own iterator. */
function iteratorOf(source: TextChunks): AsyncIterator<unknown> | Iterator<unknown> {
  if (!isChunks(source)) {
    throw new TypeError(
      'The function of run.stream() must give an AsyncIterable or an Observable of strings. For a whole text, use run.artifact().',
    );
  }
  if (isObservable(source)) return iterate(source);
  return types.isGeneratorObject(source) ? source : source[Symbol.asyncIterator]();
}

function iterate(observable: Observable<string>): AsyncIterator<unknown> {
  const emitter = new EventEmitter();
  const events = on(emitter, 'next', { close: ['complete'] }) as AsyncIterator<unknown[]>;
  const subscription = observable.subscribe({
    next: (chunk) => emitter.emit('next', chunk),
    error: (error: unknown) => emitter.emit('error', error),
    complete: () => emitter.emit('complete'),
  });
  return {
    async next() {
      const event = await events.next();
      return event.done ? event : { value: event.value[0] };
    },
    return() {
      emitter.emit('complete');
      subscription.unsubscribe();
      return Promise.resolve({ done: true, value: undefined });
    },
  };
}
