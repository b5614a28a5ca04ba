import type { ModelMessage } from 'ai';
import type { SkillRun } from '../api/skill-run.js';
import { isBlank } from '../protocol/blank.js';
import type { Message } from '../protocol/model.js';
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
  return new LoopSteering(new Inbox(run, name));
}

/** Keeps the prompt of a loop, with each message at the place where it was read. */
export class LoopSteering implements Steering {
  /** The prompt of the latest model call, before the app's own `prepareStep` has changed it. */
  private prompt: ModelMessage[] = [];
  /** How many of the prompt's messages came from the SDK. */
  private given = 0;
  /** Version 7 keeps what `prepareStep` adds, and version 6 must be given it again for each call. */
  private keepsAdded = false;
  private mayAdd = true;
  /** Messages that have been taken from the inbox, and are in no prompt yet. */
  private readonly taken: Message[] = [];
  /** `streamText` may end its text in silence when `prepareStep` throws, so `next` throws that again. */
  private latest: Promise<unknown> | undefined;

  constructor(private readonly inbox: Inbox) {}

  readonly prepareStep: Steering['prepareStep'] = async (step) => {
    const { steps, messages } = step;
    this.keepsAdded = 'initialMessages' in step;
    this.mayAdd = !awaitsResults(steps);
    const isWhole = this.keepsAdded || steps.length === 0;
    const before = isWhole ? messages : [...this.prompt, ...messages.slice(this.given)];
    this.given = messages.length;
    this.prompt = [...before, ...(this.mayAdd ? await (this.latest = this.take()) : [])];
    return this.prompt.length > messages.length ? { messages: this.prompt } : undefined;
  };

  readonly next: Steering['next'] = async (result) => {
    const steps = await Promise.resolve(result.steps).finally(() => this.latest);
    const unread = await this.take();
    if (unread.length === 0) return undefined;
    // In version 6 each step's response has those of the steps before it too.
    const earlier = this.keepsAdded ? 0 : (steps.at(-2)?.response.messages.length ?? 0);
    const reply = steps.at(-1)?.response.messages.slice(earlier) ?? [];
    return [...this.prompt, ...reply.flatMap(withoutBlankText), ...unread];
  };

  /** Whether a message has come since the latest prompt was made. If so, `next` will give it. */
  async hasNewMessages(): Promise<boolean> {
    if (this.mayAdd) this.taken.push(...(await this.inbox.take()));
    return this.taken.length > 0;
  }

  private async take(): Promise<ModelMessage[]> {
    const messages = [...this.taken.splice(0), ...(await this.inbox.take())];
    return Promise.all(messages.map(toModelMessage));
  }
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
