import type { LanguageModel, StreamTextTransform, TextStreamPart, ToolSet } from 'ai';
import type { SkillRun } from '../../api/skill-run.js';
import { hooksOf } from '../../engine/run-hooks.js';
import type { ModelCalls } from './model-calls.js';
import { paragraphBreaker } from './paragraphs.js';
import type { Model, StreamPart } from './types.js';
import { wrapModel } from './wrap-model.js';

/** What callers see of a reply's text. */
interface Display {
  publish: boolean;
  /** The user's `experimental_transform`, which that text must pass through as well. */
  transforms: StreamTextTransform<ToolSet>[];
  tools: ToolSet;
}

/**
 * Wraps a model for `streamAgent`. Each call's text streams to an artifact of its own, and a retry
 * starts that artifact again. The SDK's loop gets a reply only once it is whole and stored.
 */
export function agentModel(
  model: LanguageModel,
  run: SkillRun,
  calls: ModelCalls,
  display: Display,
  steering: { hasNewMessages(): Promise<boolean> } | undefined,
): Model {
  return wrapModel(model, {
    generate: async (inner, params) => (await calls.generate(inner, params)).value,
    async stream(inner, params) {
      const isShown = display.publish && params.responseFormat?.type !== 'json';
      // The SDK takes an empty reply for an error where the model must call a tool.
      const mayBeEmpty = !['required', 'tool'].includes(params.toolChoice?.type ?? 'auto');
      const replies = calls.stream(inner, params, {
        isOutdated: async () => mayBeEmpty && Boolean(await steering?.hasNewMessages()),
        watch: (parts, name) =>
          hooksOf(run).stream(
            { key: `reply:${name}`, name: 'reply' },
            textIn(transformed(textPartsIn(parts, isShown), display)),
          ),
      });
      const whole: StreamPart[][] = [];
      for await (const { value } of replies) whole.push(value);
      return streamOf(whole.flat());
    },
  });
}

type TextPart = TextStreamPart<ToolSet>;

async function* textPartsIn(
  parts: AsyncIterable<StreamPart>,
  isShown: boolean,
): AsyncGenerator<TextPart> {
  const setApart = paragraphBreaker();
  for await (const given of parts) {
    if (!isShown) continue;
    const part = setApart(given);
    if (part.type === 'text-start' || part.type === 'text-end') yield part;
    if (part.type === 'text-delta') yield { type: part.type, id: part.id, text: part.delta };
  }
}

async function* textIn(parts: AsyncIterable<TextPart>): AsyncGenerator<string> {
  for await (const part of parts) if (part.type === 'text-delta') yield part.text;
}

/** A transform's `stopStream` hides the rest, which is still read so that the reply is whole. */
function transformed(
  parts: AsyncIterable<TextPart>,
  { transforms, tools }: Display,
): AsyncIterable<TextPart> {
  if (transforms.length === 0) return parts;
  let isStopped = false;
  const stopStream = (): void => void (isStopped = true);
  async function* untilStopped(): AsyncGenerator<TextPart> {
    for await (const part of parts) if (!isStopped) yield part;
  }
  return transforms.reduce(
    (stream, transform) => stream.pipeThrough(transform({ tools, stopStream })),
    streamOf(untilStopped()),
  );
}

function streamOf<T>(items: Iterable<T> | AsyncIterable<T>): ReadableStream<T> {
  // The DOM's types lack `from`.
  return (ReadableStream as unknown as { from(items: unknown): ReadableStream<T> }).from(items);
}
