import { AsyncResource } from 'node:async_hooks';
import type { LanguageModel } from 'ai';
import { TaskFailedError } from '../../api/skill-errors.js';
import type { SkillRun } from '../../api/skill-run.js';
import { uniqueName } from '../names.js';
import { addNotice, CUT_OFF } from '../notice.js';
import { ModelCalls, type Reply, type Watcher } from './model-calls.js';
import { isToolCall, noUsage } from './stored-reply.js';
import type { FinishReason, StreamPart } from './types.js';
import { wrapModel } from './wrap-model.js';

/** A sleep of this length unloads the run, and a shorter one may not. */
const UNLOAD_MS = 2000;

/** How a model's calls are named and retried, and which files they may be given. */
export interface DurableModelOptions {
  /** Goes into the names of its steps. Give each of several loops that run at once its own. */
  name?: string;
  /** Further tries of a call. Default 2, or 10 where the provider says how long to wait. */
  maxRetries?: number;
  /**
   * How long the provider may be silent before its first output, and between two pieces of it, until
   * a streamed call is made again. The same limits given to `streamText` end the loop.
   */
  timeout?: { firstChunkMs?: number; chunkMs?: number };
  /**
   * Permits a file's URL that is otherwise refused: one that is not `http`, `https` or `data`, a
   * private address, or a file that the provider keeps. The model reads it with the app's rights.
   */
  allowUrl?: (url: URL) => boolean | PromiseLike<boolean>;
}

/**
 * Makes each call of a model a step, so that a replay reads the stored reply. The provider's
 * `Retry-After` and `isRetryable` are honoured, and tokens are recorded on the task.
 *
 * @example
 * const { text } = await generateText({ model: durableModel(model, run), prompt: run.text });
 */
export function durableModel(
  model: LanguageModel,
  run: SkillRun,
  options: DurableModelOptions = {},
): Exclude<LanguageModel, string> {
  const calls = new ModelCalls(run, options);
  const noteLimit = async (name: string, { unified }: FinishReason): Promise<void> => {
    if (unified === 'length') await addNotice(run, name, CUT_OFF);
  };
  return wrapModel(model, {
    async generate(inner, params) {
      const { value, name, wasPassed } = await calls.generate(inner, params);
      await noteLimit(name, value.finishReason);
      return wasPassed ? { ...value, usage: noUsage() } : value;
    },
    async stream(inner, params) {
      let isRead = true;
      return new ReadableStream<StreamPart>({
        // The SDK's `textStream` drops `error` parts, so a failure is the stream's own.
        async start(controller) {
          // Bound, or what the SDK does with a part would count as being inside the model's step.
          const send = AsyncResource.bind((part: StreamPart) => isRead && controller.enqueue(part));
          const relay = new LiveRelay(send);
          const forget = noteAbort(run, params.abortSignal);
          try {
            for await (const reply of calls.stream(inner, params, relay)) {
              const finish = reply.value.findLast((part) => part.type === 'finish');
              if (finish) await noteLimit(reply.name, finish.finishReason);
              relay.finish(reply);
            }
          } finally {
            forget();
          }
          if (isRead) controller.close();
        },
        cancel: () => void (isRead = false),
      });
    },
  });
}

/**
 * When its `timeout` or `abortSignal` stops a call, `streamText` ends its text as if that were whole,
 * whatever the model throws. So the notice is added at that moment, before the skill can return.
 */
function noteAbort(run: SkillRun, signal: AbortSignal | undefined): () => void {
  const note = AsyncResource.bind(() => {
    if (run.signal.aborted) return;
    const why = 'the model was stopped by its "timeout" or "abortSignal"';
    void addNotice(run, uniqueName(run, 'model:stopped'), why);
  });
  signal?.addEventListener('abort', note);
  return () => signal?.removeEventListener('abort', note);
}

/**
 * Passes a reply's text on as it is written, and its tool calls once it is stored. A loop cannot
 * take text back, so after a break the run must be unloaded: its replay then sees only the next try.
 */
class LiveRelay implements Watcher {
  private hasSent = false;

  constructor(private readonly send: (part: StreamPart) => unknown) {}

  readonly minWaitMs = (): number => (this.hasSent ? UNLOAD_MS : 0);

  async watch(parts: AsyncIterable<StreamPart>): Promise<void> {
    if (this.hasSent) throw new TaskFailedError('The model broke off its reply.');
    const waiting: StreamPart[] = [];
    let isHolding = false;
    for await (const part of parts) {
      isHolding ||= waitsForStore(part);
      if (isHolding || part.type.startsWith('tool-input')) continue;
      waiting.push(part);
      this.hasSent ||= part.type.endsWith('-delta');
      if (this.hasSent) waiting.splice(0).forEach(this.send);
    }
  }

  finish({ value: parts, wasPassed }: Reply<StreamPart[]>): void {
    const held = parts.findIndex(waitsForStore);
    const rest = held < 0 ? [] : parts.slice(held);
    for (const part of this.hasSent ? rest : parts) {
      this.send(part.type === 'finish' && wasPassed ? { ...part, usage: noUsage() } : part);
    }
    // What is stored is never taken back, so the rest of a paused turn starts afresh.
    this.hasSent = false;
  }
}

function waitsForStore(part: StreamPart): boolean {
  return part.type === 'finish' || isToolCall(part);
}
