import { streamText, type LanguageModel, type SystemModelMessage, type ToolSet } from 'ai';
import { TaskFailedError } from '../api/skill-errors.js';
import type { SkillRun } from '../api/skill-run.js';
import { deferred } from '../lib/deferred.js';
import { mapValues } from '../protocol/map-values.js';
import { Attachments } from './attachments.js';
import { durableCallbacks } from './callbacks.js';
import { checkEnding } from './ending.js';
import { messagesFor, type MemoryOptions } from './messages.js';
import { agentModel } from './model/agent-model.js';
import type { DurableModelOptions } from './model/durable-model.js';
import { ModelCalls } from './model/model-calls.js';
import { inScope, loopSuffix } from './names.js';
import { addNotice } from './notice.js';
import { splitTimeout, STOPPED } from './timeouts.js';
import { agentTool, type Subagent } from './tools/agent-tool.js';
import { ApprovalRules, type ToolApprovalOption } from './tools/approvals.js';
import { toolWrapper, type DurableToolsOptions } from './tools/durable-tools.js';

const MAX_CALLS = 20;

/** The options of `streamText`, and these. With `prompt` or `messages`, the model gets only those. */
export type StreamAgentOptions<Tools extends ToolSet = ToolSet, Result = undefined> = Omit<
  Parameters<typeof streamText<Tools>>[0],
  'tools' | 'output' | 'instructions'
> &
  DurableToolsOptions &
  Pick<DurableModelOptions, 'allowUrl'> & {
    instructions?: string | SystemModelMessage | SystemModelMessage[];
    tools?: Tools;
    /** Agents that the model may ask, by the name of their tool. */
    agents?: Record<string, Subagent>;
    /** With `false` the model gets only the task's own message. */
    memory?: MemoryOptions | false;
    /** Such as `Output.object({ schema })`. */
    output?: { parseCompleteOutput(...args: never): Promise<Result> };
  };

type SdkOptions = Parameters<typeof streamText<ToolSet>>[0];

/**
 * Runs a model with tools as a skill: it remembers the conversation, streams the reply, and repeats
 * no model call and no tool after a pause or a crash. With a structured `output` it resolves to that
 * value, which the skill returns as a data artifact. Text is in the task already.
 *
 * @example
 * chat(@Run() run: SkillRun) {
 *   return streamAgent(run, { model, instructions, tools, agents: { weather: WeatherAgent } });
 * }
 */
export async function streamAgent<Tools extends ToolSet, Result = undefined>(
  run: SkillRun,
  options: StreamAgentOptions<Tools, Result>,
): Promise<Result> {
  const aborter = new AbortController();
  const rejected = deferred<never>();
  const reject = (error: Error): void => {
    rejected.reject(error);
    aborter.abort(error);
  };
  const signals = [
    run.signal,
    aborter.signal,
    ...(options.abortSignal ? [options.abortSignal] : []),
  ];
  const loop = loopSuffix(run, 'agent', options.name);
  try {
    const abortSignal = AbortSignal.any(signals);
    const given = options as unknown as StreamAgentOptions;
    const prepared = await toSdkOptions(run, { ...given, abortSignal }, loop, reject);
    const result = runLoop(run, inScope(run, `reply${loop}`), prepared);
    return (await Promise.race([rejected.promise, result])) as Result;
  } catch (error) {
    aborter.abort(error);
    throw error;
  }
}

async function toSdkOptions(
  run: SkillRun,
  given: StreamAgentOptions & { abortSignal: AbortSignal },
  loop: string,
  onRejected: (error: Error) => void,
): Promise<SdkOptions> {
  const { agents = {}, memory, name, toolProgress, maxRetries, allowUrl, ...rest } = given;
  // Whatever takes a name does so before the first wait, so that parallel loops keep theirs.
  const { forSdk, silence, toolMs } = splitTimeout(rest.timeout);
  const { experimental_download } = rest;
  const calls = new ModelCalls(run, {
    name,
    maxRetries,
    timeout: silence,
    allowUrl,
    experimental_download,
  });
  const options = durableCallbacks(run, rest, loop) as SdkOptions;
  const rules = new ApprovalRules(run, rest.toolApproval as ToolApprovalOption, loop);
  const wrap = toolWrapper(run, { name, toolProgress, toolMs }, onRejected, rules);
  const subagents = Object.entries(agents).map(async ([key, agent]) => {
    if (rest.tools?.[key]) throw new TypeError(`"${key}" names both a tool and an agent.`);
    return [key, await agentTool(agent, run, { name: `agent:${key}${loop}` })] as const;
  });

  const all: ToolSet = { ...rest.tools, ...Object.fromEntries(await Promise.all(subagents)) };
  const tools = mapValues(all, wrap);
  const transforms = [options.experimental_transform ?? []].flat();
  const durable = (model: LanguageModel): LanguageModel =>
    agentModel(model, run, calls, { transforms, tools });
  const { prepareStep, prompt, messages, instructions = options.system } = options;
  return {
    ...options,
    ...(prompt === undefined && { messages: messages ?? (await messagesFor(run, memory)) }),
    // Version 6 knows only the first of these.
    system: instructions,
    instructions,
    tools,
    toolApproval: rules.forSdk(),
    experimental_download: calls.files.forSdk(rest.abortSignal),
    maxRetries: 0,
    timeout: forSdk,
    // The SDK would print each error, which the task reports.
    onError: options.onError ?? (() => {}),
    async prepareStep(step) {
      const prepared = await prepareStep?.(step);
      return { ...prepared, model: durable(prepared?.model ?? step.model) };
    },
  } as SdkOptions;
}

async function runLoop(run: SkillRun, name: string, options: SdkOptions): Promise<unknown> {
  let stoppedBecause: string | undefined;
  const result = streamText({
    ...options,
    ...watchStops(options, (why) => (stoppedBecause = why)),
  });
  const attachments = new Attachments(run, name);
  let invalidCalls = 0;
  for await (const part of result.fullStream) {
    if (part.type === 'error') throw part.error;
    if (part.type === 'abort') {
      run.signal.throwIfAborted();
      throw new TaskFailedError(STOPPED);
    }
    if (part.type === 'tool-call' && part.invalid) {
      await logFailure(run, `${name}:invalid-call:${++invalidCalls}`, part.error);
    }
    await attachments.add(part);
  }

  const last = (await result.steps).at(-1);
  const unfinished = (last && checkEnding(last)) ?? stoppedBecause;
  const isStructured = (await options.output?.responseFormat)?.type === 'json';
  const output: unknown = isStructured
    ? await Promise.resolve(result.output).catch((cause: unknown) => {
        throw new TaskFailedError("The model's reply does not fit the output's schema.", { cause });
      })
    : undefined;
  if (unfinished) await addNotice(run, name, unfinished);
  return output;
}

/** The options by which a loop is stopped while the model has more to say, made to report that. */
function watchStops(
  { stopWhen, experimental_transform: transforms = [] }: SdkOptions,
  onStop: (why: string) => void,
): Pick<SdkOptions, 'stopWhen' | 'experimental_transform'> {
  const conditions = [stopWhen ?? (({ steps }) => steps.length >= MAX_CALLS)].flat();
  const why = stopWhen
    ? 'the agent stopped it among its tool calls'
    : `it reached the limit of ${MAX_CALLS} model calls`;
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
