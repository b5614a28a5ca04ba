import { isBroken } from './finish.js';
import { BrokenReplyError, NO_FINISH } from './retries.js';
import type { CallParams, Model, StreamPart, Usage } from './types.js';

/** How long a provider may be silent in a streamed call, before the call is made again. */
export interface SilenceLimits {
  /** From the request until the first output. */
  firstChunkMs?: number;
  /** Between two pieces of output. */
  chunkMs?: number;
}

const WHOLE_OUTPUTS = new Set(['file', 'reasoning-file', 'tool-call']);

/** The parts of one streamed reply. It throws unless the reply reaches a proper finish. */
export async function* readReply(
  model: Model,
  params: CallParams,
  signal: AbortSignal,
  { firstChunkMs, chunkMs }: SilenceLimits,
  onUsage: (usage: Usage) => void,
): AsyncGenerator<StreamPart> {
  const aborter = new AbortController();
  const abortSignal = AbortSignal.any([signal, aborter.signal]);
  let timer: NodeJS.Timeout | undefined;
  const allowSilence = (ms: number | undefined): void => {
    clearTimeout(timer);
    if (ms) timer = setTimeout(() => aborter.abort(new Error(`it was silent for ${ms} ms.`)), ms);
  };
  // Version 6 of the SDK has no `firstChunkMs`, and its `chunkMs` counts from any part.
  const countsAnyPart = (model.specificationVersion as string) === 'v3' && !firstChunkMs;
  let hasBegun = false;
  let isFinished = false;
  let failure: unknown;
  try {
    allowSilence(firstChunkMs);
    const { stream } = await model.doStream({ ...params, abortSignal });
    hasBegun = true;
    // After an error it reads on, since the finish may still say what the call has cost.
    for await (const part of stream) {
      if (countsAnyPart || isOutput(part)) allowSilence(chunkMs);
      // Anthropic may send several messages in one stream, and each needs its finish.
      if (part.type.endsWith('-delta')) isFinished = false;
      if (part.type === 'error') failure ??= part.error;
      if (part.type === 'finish') {
        onUsage(part.usage);
        isFinished = !isBroken(part.finishReason);
      }
      if (failure === undefined) yield part;
    }
  } catch (error) {
    // A provider's package words an abort in its own way, such as a failure with the status 200.
    if (aborter.signal.aborted) failure ??= aborter.signal.reason;
    else if (hasBegun) failure ??= error;
    else throw error;
  } finally {
    clearTimeout(timer);
    if (!isFinished) aborter.abort();
  }
  if (failure !== undefined || !isFinished) {
    throw new BrokenReplyError(failure ?? NO_FINISH);
  }
}

/** As the SDK counts it. OpenAI opens a reply with an empty delta, long before the model writes. */
function isOutput(part: StreamPart): boolean {
  return 'delta' in part ? part.delta !== '' : WHOLE_OUTPUTS.has(part.type);
}
