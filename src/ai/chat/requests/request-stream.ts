import type { UIMessageChunk } from 'ai';
import type { Sink } from '../replies.js';
import type { ChatRequest } from './chat-request.js';

/**
 * Performs a request, and gives its chunks as a stream. `onAbort` is called if the signal aborts
 * while it is under way.
 */
export function streamOf(
  begin: (emit: Sink) => ChatRequest,
  abortSignal: AbortSignal | undefined,
  onAbort: (request: ChatRequest) => void,
): ReadableStream<UIMessageChunk> {
  let request: ChatRequest;
  let isRead = true;
  let onDrained: (() => void) | undefined;

  async function run(controller: ReadableStreamDefaultController<UIMessageChunk>): Promise<void> {
    let error: UIMessageChunk | undefined;
    request = begin((chunk) => {
      // `useChat` reads nothing after an error, so that goes last.
      if (chunk.type === 'error') error = chunk;
      else if (isRead) controller.enqueue(chunk);
    });
    const abort = (): void => onAbort(request);
    abortSignal?.addEventListener('abort', abort, { once: true });
    const { session } = request.context;
    const [result] = await Promise.allSettled([session.track(request, request.perform())]);
    abortSignal?.removeEventListener('abort', abort);
    if (error ?? result.status === 'rejected') {
      // A stream that fails loses the chunks in its queue.
      if (isRead && controller.desiredSize !== 1) await new Promise<void>((go) => (onDrained = go));
      // Another stream of the chat that ends with this one would clear the error if it came later.
      await new Promise((resolve) => setTimeout(resolve));
    }
    if (!isRead) return;
    isRead = false;
    if (result.status === 'rejected') return controller.error(result.reason);
    if (error) controller.enqueue(error);
    controller.close();
  }

  return new ReadableStream({
    start: (controller) => void run(controller),
    pull: () => onDrained?.(),
    cancel() {
      isRead = false;
      onDrained?.();
      if (!abortSignal?.aborted) request.leave(false);
    },
  });
}
