import { streamText, type ToolSet } from 'ai';
import { TaskFailedError } from '../api/skill-errors.js';
import type { SkillRun } from '../api/skill-run.js';
import { Attachments } from './attachments.js';
import { checkEnding } from './ending.js';
import { textOfReply } from './model/paragraphs.js';
import { addNotice } from './notice.js';
import type { LoopSteering } from './steering.js';
import { STOPPED } from './timeouts.js';

const MAX_CALLS = 20;
const TOO_MANY_CALLS = `it reached the limit of ${MAX_CALLS} model calls`;

export type SdkOptions = Parameters<typeof streamText<ToolSet>>[0];

type SdkResult = ReturnType<typeof streamText<ToolSet>>;

export interface LoopSettings {
  /** Begins the ids of its artifacts and the names of its steps. */
  name: string;
  publish: boolean;
  steering: LoopSteering | undefined;
}

/**
 * Runs the SDK's loop to its end, and again for as long as a message has come during its last reply.
 * It resolves to the structured output, or to the text if that is not published.
 */
export async function runLoop(
  run: SkillRun,
  first: SdkOptions,
  { name: base, publish, steering }: LoopSettings,
): Promise<unknown> {
  const isStructured = (await first.output?.responseFormat)?.type === 'json';
  const texts: string[] = [];
  let options = first;
  for (let count = 1; ; count++) {
    const name = count === 1 ? base : `${base}:steered:${count}`;
    let stoppedBecause: string | undefined;
    const result = streamText({
      ...options,
      ...watchStops(options, (why) => (stoppedBecause = why)),
    });
    await readParts(run, name, result, publish);
    const steps = await result.steps;
    const last = steps.at(-1);
    const cutOff = last && checkEnding(last);
    const unfinished = cutOff ?? stoppedBecause;
    // The skill sees no notice, and would act on half a text. It knows of a stop that it made itself.
    if (!publish && (cutOff || stoppedBecause === TOO_MANY_CALLS))
      throw new TaskFailedError(`The model's reply is unfinished: ${unfinished}.`);
    if (unfinished) await addNotice(run, name, unfinished);
    texts.push(...steps.map(({ content }) => textOfReply(content)));
    const messages = await steering?.next(result);
    if (messages) options = { ...first, prompt: undefined, messages };
    else if (isStructured) return outputOf(result);
    else return publish ? undefined : texts.filter((text) => text.trim() !== '').join('\n\n');
  }
}

async function readParts(
  run: SkillRun,
  name: string,
  { fullStream }: SdkResult,
  publish: boolean,
): Promise<void> {
  const attachments = new Attachments(run, name);
  let invalidCalls = 0;
  for await (const part of fullStream) {
    if (part.type === 'error') throw part.error;
    if (part.type === 'abort') {
      run.signal.throwIfAborted();
      throw new TaskFailedError(STOPPED);
    }
    if (part.type === 'tool-call' && part.invalid) {
      await logFailure(run, `${name}:invalid-call:${++invalidCalls}`, part.error);
    }
    if (publish) await attachments.add(part);
  }
}

async function outputOf(result: SdkResult): Promise<unknown> {
  try {
    return await result.output;
  } catch (cause) {
    throw new TaskFailedError("The model's reply does not fit the output's schema.", { cause });
  }
}

/**
 * Wraps `stopWhen` and the transforms, so that `onStop` hears when one of them ends the loop early.
 */
function watchStops(
  { stopWhen, experimental_transform: transforms = [] }: SdkOptions,
  onStop: (why: string) => void,
): Pick<SdkOptions, 'stopWhen' | 'experimental_transform'> {
  const conditions = [stopWhen ?? (({ steps }) => steps.length >= MAX_CALLS)].flat();
  const why = stopWhen ? 'the agent stopped it among its tool calls' : TOO_MANY_CALLS;
  return {
    // The SDK asks these only where it would otherwise call the model again.
    stopWhen: conditions.map((isMet) => async (state) => {
      const stops = await isMet(state);
      if (stops) onStop(why);
      return stops;
    }),
    experimental_transform: [transforms].flat().map((transform) => (given) => {
      const stopStream = (): void => {
        onStop('the agent cut it short');
        given.stopStream();
      };
      return transform({ ...given, stopStream });
    }),
  };
}

/** Puts an error in the timeline that otherwise only the model would see. */
async function logFailure(run: SkillRun, name: string, error: unknown): Promise<void> {
  await run.step(name, () => Promise.reject(error)).catch(() => run.signal.throwIfAborted());
}
