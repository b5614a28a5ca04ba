import { hash } from 'node:crypto';
import type { ProtocolVersion } from '../protocol/model.js';
import { v03 } from '../protocol/v03/codec.js';
import type { TaskStream } from '../tasks/events/task-stream.js';
import type { Binding } from './binding.js';
import { publicError } from './errors.js';
import type { SseSource } from './sse.js';

const LARGE_CHARS = 128 * 1024;

/** Large events that some socket has yet to send, by their hash. */
const unsent = new Map<string, WeakRef<Buffer>>();
const sent = new FinalizationRegistry<string>((key) => {
  if (!unsent.get(key)?.deref()) unsent.delete(key);
});

/** A task's stream as SSE frames, in a version and a binding. */
export class TaskFrames implements SseSource {
  constructor(
    private readonly stream: TaskStream,
    private readonly binding: Binding,
    private readonly version: ProtocolVersion,
  ) {}

  async next(): Promise<(string | Buffer)[] | undefined> {
    const events = await this.stream.next();
    if (!events) return undefined;
    const [before, after] = this.binding.envelope;
    const pieces: (string | Buffer)[] = [];
    let text = '';
    for (const { seq, response, final } of events) {
      const event = this.version === '0.3' ? v03.encodeStreamResponse(response, final) : response;
      const json = JSON.stringify(event);
      text += `id: ${seq}\ndata: ${before}`;
      if (json.length < LARGE_CHARS) {
        text += `${json}${after}\n\n`;
      } else {
        pieces.push(text, shared(json));
        text = `${after}\n\n`;
      }
    }
    return [...pieces, text];
  }

  failure(error: unknown): object {
    return this.binding.errorBody(publicError(error));
  }

  close(): void {
    this.stream.close();
  }
}

/**
 * One buffer for all the readers of a large event. A socket keeps the buffer that it is given until
 * that is sent, so stalled readers would otherwise each hold a copy.
 */
function shared(json: string): Buffer {
  const key = hash('sha256', json, 'base64');
  let buffer = unsent.get(key)?.deref();
  if (!buffer) {
    buffer = Buffer.from(json);
    unsent.set(key, new WeakRef(buffer));
    sent.register(buffer, key);
  }
  return buffer;
}
