import type { StepContext } from '../../api/run-options.js';
import { TaskFailedError } from '../../api/skill-errors.js';
import type { SkillRun } from '../../api/skill-run.js';
import { hooksOf } from '../../engine/run-hooks.js';
import { AddressRules } from '../../lib/address-rules.js';
import type { Message } from '../../protocol/model.js';
import { ModelFiles, type FileOptions } from '../files/model-files.js';
import { inScope, loopSuffix } from '../names.js';
import { checkCalls, checkFinish, isBroken, isPause } from './finish.js';
import { addUsage, continued, outcomeOf, type Outcome } from './paused-turn.js';
import { hideSummary, restoreSummaries, summaryHider } from './private-parts.js';
import { readReply, type SilenceLimits } from './read-reply.js';
import { BrokenReplyError, NO_FINISH, withRetries, type RetryPolicy } from './retries.js';
import { collect, fromStored, isToolCall, noUsage, toDate, toStored } from './stored-reply.js';
import type { CallParams, Content, Generated, Model, StreamPart, Usage } from './types.js';

/** How often a provider may pause one turn. */
const MAX_PAUSES = 10;

/** A provider's response, from the provider or from the task's log. */
export interface Reply<T> {
  value: T;
  /** The name of the call's step. */
  name: string;
  /** Whether an earlier run got past this reply and its tools. */
  wasPassed: boolean;
}

/** One of the responses that make up a turn. There are several if the provider pauses it. */
interface Piece<T> extends Reply<T> {
  isLast: boolean;
  /** The tokens of this response and of those before it in the turn. */
  usage: Usage;
}

interface Request<T> extends Pick<RetryPolicy, 'minWaitMs' | 'afterWait'> {
  send(params: CallParams, context: StepContext, step: string): Promise<T>;
  outcomeOf(stored: T): Outcome;
}

/** Is given each try's parts as they come, and must read them to their end. */
export interface Watcher extends Pick<RetryPolicy, 'minWaitMs'> {
  watch(parts: AsyncIterable<StreamPart>, callName: string): Promise<unknown>;
  /**
   * Is asked when a failed call has waited to be tried again. If its prompt is out of date by then,
   * the provider is not called and the reply is empty, so that the loop ends and can make a new one.
   */
  isOutdated?(): Promise<boolean>;
}

interface ModelCallsOptions extends FileOptions {
  timeout?: SilenceLimits;
  name?: string;
  maxRetries?: number;
}

/**
 * The model calls of one loop, as steps named `model:1`, `model:2`, and `model:2:part:2` for the rest
 * of a paused turn. The names are part of the stored format.
 */
export class ModelCalls {
  readonly files: ModelFiles;
  private readonly label: string;

  constructor(
    private readonly run: SkillRun,
    private readonly options: ModelCallsOptions,
  ) {
    const { name, maxRetries = 0 } = options;
    if (!Number.isInteger(maxRetries) || maxRetries < 0) {
      throw new TypeError('"maxRetries" must be a whole number, 0 or more.');
    }
    this.label = `model${loopSuffix(run, 'model', name)}`;
    const hooks = hooksOf(run);
    const sent = (): Message[] => [run.message, run.lastMessage, ...hooks.messagesRead];
    this.files = new ModelFiles(sent, new AddressRules(hooks.allowHosts), options);
  }

  async generate(model: Model, params: CallParams): Promise<Reply<Generated>> {
    const pieces = this.turn(model, params, {
      outcomeOf: (stored) => stored,
      async send(prepared, context): Promise<Generated> {
        const { request: _, response, ...result } = await model.doGenerate(prepared);
        record(context, model, result.usage);
        if (isBroken(result.finishReason)) throw new BrokenReplyError(NO_FINISH);
        const { id, modelId, timestamp } = response ?? {};
        const content = toStored(result.content);
        return { ...result, content, response: { id, modelId, timestamp } };
      },
    } satisfies Request<Generated>);
    const content: Content[] = [];
    let last!: Piece<Generated>;
    for await (last of pieces) content.push(...fromStored(last.value.content).map(hideSummary));
    const { value, usage } = last;
    const response = { ...value.response, timestamp: toDate(value.response?.timestamp) };
    return { ...last, value: { ...value, content, usage, response } };
  }

  /** Yields each response of the turn once it is stored. Together they read as one stream. */
  async *stream(
    model: Model,
    params: CallParams,
    watcher: Watcher,
  ): AsyncGenerator<Reply<StreamPart[]>> {
    const { timeout = {} } = this.options;
    let hasBegun = false;
    let isOutdated = false;
    const pieces = this.turn(model, params, {
      outcomeOf,
      minWaitMs: watcher.minWaitMs,
      async afterWait() {
        isOutdated = !hasBegun && Boolean(await watcher.isOutdated?.());
      },
      send: async (prepared, context, step) => {
        const reply = isOutdated
          ? emptyReply()
          : readReply(model, prepared, context.signal, timeout, (usage) =>
              record(context, model, usage),
            );
        const parts: StreamPart[] = [];
        const hide = summaryHider();
        async function* collected(): AsyncGenerator<StreamPart> {
          for await (const part of reply) {
            collect(parts, part);
            yield hide(part);
          }
        }
        await watcher.watch(collected(), step);
        return toStored(parts);
      },
    });
    for await (const { value, isLast, usage, ...place } of pieces) {
      hasBegun = true;
      const parts = fromStored(value).map(summaryHider());
      const ended = parts.flatMap((part): StreamPart[] => {
        if (part.type !== 'finish') return [part];
        return isLast ? [{ ...part, usage }] : [];
      });
      yield { ...place, value: ended };
    }
  }

  private async *turn<T>(
    model: Model,
    given: CallParams,
    request: Request<T>,
  ): AsyncGenerator<Piece<T>> {
    const { run, label } = this;
    const hooks = hooksOf(run);
    const number = hooks.count(`call:${label}`);
    const name = inScope(run, `${label}:${number}`);
    const stepOf = (piece: number): string => (piece === 1 ? name : `${name}:part:${piece}`);
    const hasNext = hooks.isStored(inScope(run, `${label}:${number + 1}`));
    // A call that asks for nothing but a summary ends with the same reason as a pause.
    const wantsSummary = given.providerOptions?.anthropic?.compaction != null;
    let params = restoreSummaries(given);
    let usage: Usage | undefined;
    let hasText = false;
    for (let piece = 1; ; piece++) {
      const { value, isReplayed } = await this.step(stepOf(piece), model, params, request, {
        hasText,
        mayPause: piece <= MAX_PAUSES,
      });
      const outcome = request.outcomeOf(value);
      const callsTools = outcome.content.some(isToolCall);
      // A stored task may have answered this pause with the loop's next call, and not with a
      // further part. A replay must then do the same.
      const mayGoOn = !hasNext || hooks.isStored(stepOf(piece + 1));
      const isLast = !isPause(outcome.finishReason) || callsTools || wantsSummary || !mayGoOn;
      usage = usage ? addUsage(usage, outcome.usage) : outcome.usage;
      yield { value, name, isLast, usage, wasPassed: isReplayed && (hasNext || !callsTools) };
      if (isLast) return;
      hasText ||= says(outcome);
      params = continued(params, outcome);
    }
  }

  /** A response is judged inside its step, so that an operator's retry asks for another. */
  private async step<T>(
    name: string,
    model: Model,
    params: CallParams,
    request: Request<T>,
    turn: { hasText: boolean; mayPause: boolean },
  ): Promise<{ value: T; isReplayed: boolean }> {
    const { maxRetries } = this.options;
    const { minWaitMs, afterWait } = request;
    const policy = { maxRetries, abortSignal: params.abortSignal, minWaitMs, afterWait };
    let isReplayed = true;
    const value = await withRetries(this.run, name, policy, async (context) => {
      isReplayed = false;
      const prepared = await this.files.prepare(model, params, context.signal);
      const stored = await request.send(prepared, context, name);
      const outcome = request.outcomeOf(stored);
      checkFinish(outcome.finishReason, model.provider, turn.hasText || says(outcome));
      checkCalls(outcome.finishReason, outcome.content);
      if (turn.mayPause || !isPause(outcome.finishReason)) return stored;
      throw new TaskFailedError(`The model had not finished after ${MAX_PAUSES} pauses.`);
    });
    return { value, isReplayed };
  }
}

function emptyReply(): StreamPart[] {
  return [{ type: 'finish', finishReason: { unified: 'stop', raw: undefined }, usage: noUsage() }];
}

function says({ content }: Outcome): boolean {
  return content.map(hideSummary).some((part) => part.type === 'text' && part.text.trim() !== '');
}

function record(context: StepContext, { modelId }: Model, usage: Usage | undefined): void {
  const inputTokens = usage?.inputTokens?.total;
  const outputTokens = usage?.outputTokens?.total;
  if (inputTokens === undefined && outputTokens === undefined) return;
  context.recordUsage({
    model: modelId,
    inputTokens: inputTokens ?? 0,
    outputTokens: outputTokens ?? 0,
  });
}
