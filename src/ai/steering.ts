import type { ModelMessage } from 'ai';
import type { SkillRun } from '../api/skill-run.js';
import { isBlank } from '../protocol/blank.js';
import { Inbox } from './inbox.js';
import { toModelMessage } from './messages.js';

/** How a loop's reads of messages are named. */
export interface SteeringOptions {
  /** Goes into the names of its reads. Give each of several loops that run at once its own. */
  name?: string;
}

/** What `prepareStep` is told, in either version of `ai`. */
interface StepToPrepare {
  steps: FinishedStep[];
  messages: ModelMessage[];
}

/** The result of `generateText` or `streamText`, in either version. */
interface LoopResult {
  steps: FinishedStep[] | PromiseLike<FinishedStep[]>;
}

interface FinishedStep {
  content: { type: string; toolCallId?: string; providerExecuted?: boolean }[];
  response: { messages: ModelMessage[] };
}

/** Gives a model's loop the messages that its task's caller sends meanwhile. */
export interface Steering {
  /** For the loop's `prepareStep`. It adds the unread messages to the prompt of each call. */
  prepareStep: (step: StepToPrepare) => Promise<{ messages: ModelMessage[] } | undefined>;
  /**
   * Call it when the loop has ended. If a message came during the last reply, it gives the `messages`
   * for a further loop: the prompt so far, that reply, and what is new. Otherwise it gives nothing.
   */
  next: (result: LoopResult) => Promise<ModelMessage[] | undefined>;
}

/**
 * Lets the caller steer a model's loop of your own, in a skill that has `messages: true`. In any
 * other skill it changes nothing.
 *
 * @example
 * const { prepareStep, next } = durableSteering(run);
 * for (;;) {
 *   const result = await generateText({ model, tools, messages, stopWhen, prepareStep });
 *   const more = await next(result);
 *   if (!more) return result.text;
 *   messages = more;
 * }
 */
export function durableSteering(run: SkillRun, { name }: SteeringOptions = {}): Steering {
  const inbox = new Inbox(run, name);
  /** `streamText` may end its text in silence when `prepareStep` throws, so `next` throws that again. */
  let latest: Promise<ModelMessage[]> | undefined;
  const take = (): Promise<ModelMessage[]> =>
    (latest = inbox.take().then((messages) => Promise.all(messages.map(toModelMessage))));
  /** The prompt of the latest call, before the app's own `prepareStep`. */
  let prompt: ModelMessage[] = [];
  /** Version 7 keeps what `prepareStep` adds, and version 6 must be given it again for each call. */
  let keepsAdded = false;
  /** How many of the prompt's messages came from the SDK. */
  let given = 0;
  return {
    async prepareStep(step) {
      const { steps, messages } = step;
      keepsAdded = 'initialMessages' in step;
      const before =
        keepsAdded || steps.length === 0 ? messages : [...prompt, ...messages.slice(given)];
      given = messages.length;
      prompt = [...before, ...(awaitsResults(steps) ? [] : await take())];
      return prompt.length > messages.length ? { messages: prompt } : undefined;
    },
    async next(result) {
      const steps = await Promise.resolve(result.steps).finally(() => latest);
      const unread = await take();
      if (unread.length === 0) return undefined;
      // In version 6 each step's response has those of the steps before it too.
      const earlier = keepsAdded ? 0 : (steps.at(-2)?.response.messages.length ?? 0);
      const reply = steps.at(-1)?.response.messages.slice(earlier) ?? [];
      return [...prompt, ...reply.flatMap(withoutBlankText), ...unread];
    },
  };
}

/**
 * Whether the provider's own code has called a tool of ours and waits for the result. Anthropic then
 * takes nothing but that result.
 */
function awaitsResults(steps: FinishedStep[]): boolean {
  const open = new Set<string | undefined>();
  for (const { type, toolCallId, providerExecuted } of steps.flatMap(({ content }) => content)) {
    if (type === 'tool-call' && providerExecuted) open.add(toolCallId);
    if (type === 'tool-result' || type === 'tool-error') open.delete(toolCallId);
  }
  return open.size > 0;
}

/** A reply of only white space may end a loop, but Anthropic refuses to be sent it. */
function withoutBlankText(message: ModelMessage): ModelMessage[] {
  if (message.role !== 'assistant' || typeof message.content === 'string') return [message];
  const content = message.content.filter(
    (part) => part.type !== 'text' || !isBlank(part.text) || part.providerOptions,
  );
  return content.length > 0 ? [{ ...message, content }] : [];
}
