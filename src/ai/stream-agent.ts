import type { LanguageModel, streamText, SystemModelMessage, ToolSet } from 'ai';
import type { SkillRun } from '../api/skill-run.js';
import { hooksOf } from '../engine/run-hooks.js';
import { deferred } from '../lib/deferred.js';
import { mapValues } from '../protocol/map-values.js';
import { runLoop, type LoopSettings, type SdkOptions } from './agent-loop.js';
import { durableCallbacks } from './callbacks.js';
import { Inbox } from './inbox.js';
import { messagesFor, type MemoryOptions } from './messages.js';
import { agentModel } from './model/agent-model.js';
import type { DurableModelOptions } from './model/durable-model.js';
import { ModelCalls } from './model/model-calls.js';
import { inScope, loopSuffix } from './names.js';
import { LoopSteering } from './steering.js';
import { splitTimeout, type AgentTimeout } from './timeouts.js';
import { agentTool, type Subagent } from './tools/agent-tool.js';
import { ApprovalRules, type ToolApprovalOption } from './tools/approvals.js';
import { toolWrapper, type DurableToolsOptions } from './tools/durable-tools.js';

/** The options of `streamText`, and these. With `prompt` or `messages`, the model gets no memory. */
export type StreamAgentOptions<Tools extends ToolSet = ToolSet, Result = undefined> = Omit<
  Parameters<typeof streamText<Tools>>[0],
  'tools' | 'output' | 'instructions' | 'timeout'
> &
  DurableToolsOptions &
  Pick<DurableModelOptions, 'allowUrl'> & {
    instructions?: string | SystemModelMessage | SystemModelMessage[];
    tools?: Tools;
    /** A number is `totalMs`. */
    timeout?: number | AgentTimeout;
    /** Agents that the model may ask, by the name of their tool. Each remembers what it was asked. */
    agents?: Record<string, Subagent>;
    /** With `false` the model gets only the task's own message, and its `agents` remember nothing. */
    memory?: MemoryOptions | false;
    /**
     * With `false` the reply's text is returned, and the caller is shown none of the reply. A reply
     * that a limit has cut off then throws a `TaskFailedError`.
     */
    publish?: boolean;
    /**
     * With `false` the model is not given the messages that come while the task works, which stay
     * unread. That is the default inside a model's tool, and where `publish: false` goes with a
     * `prompt` or `messages`.
     */
    steer?: boolean;
    /** Such as `Output.object({ schema })`. */
    output?: { parseCompleteOutput(...args: never): Promise<Result> };
  };

/**
 * Runs a model with tools as a skill: it remembers the conversation, streams the reply, and repeats
 * no model call and no tool after a pause or a crash. With a structured `output` it resolves to that
 * value, which the skill returns as a data artifact. Text is in the task already.
 * In a skill with `messages: true`, the model gets the caller's new messages before each call.
 *
 * @example
 * chat(@Run() run: SkillRun) {
 *   return streamAgent(run, { model, instructions, tools, agents: { weather: WeatherAgent } });
 * }
 */
export function streamAgent<Tools extends ToolSet, Result = undefined>(
  run: SkillRun,
  options: StreamAgentOptions<Tools, Result> & { publish?: true },
): Promise<Result>;
/** With `publish: false` it resolves to the text, unless it has a structured `output`. */
export function streamAgent<Tools extends ToolSet, Result = string>(
  run: SkillRun,
  options: StreamAgentOptions<Tools, Result> & { publish: false },
): Promise<Result>;
/** Where `publish` is not known to the compiler, neither is whether there is text. */
export function streamAgent<Tools extends ToolSet, Result = undefined>(
  run: SkillRun,
  options: StreamAgentOptions<Tools, Result>,
): Promise<Result extends undefined ? string | undefined : Result>;
export async function streamAgent(
  run: SkillRun,
  options: StreamAgentOptions<ToolSet, unknown>,
): Promise<unknown> {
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
    const { publish = true, steer = !isSideJob(run, options), ...given } = options;
    const steering = steer ? new LoopSteering(new Inbox(run, options.name)) : undefined;
    const settings = { name: inScope(run, `reply${loop}`), publish, steering };
    const prepared = await toSdkOptions(run, { ...given, abortSignal }, loop, settings, reject);
    return await Promise.race([rejected.promise, runLoop(run, prepared, settings)]);
  } catch (error) {
    aborter.abort(error);
    throw error;
  }
}

/**
 * Whether the loop works for the skill, and does not talk to the caller. Such a loop must not read
 * the caller's messages, or the loop that they are meant for would never see them.
 */
function isSideJob(
  run: SkillRun,
  { prompt, messages, publish }: StreamAgentOptions<ToolSet, unknown>,
): boolean {
  return hooksOf(run).isNested || ((prompt ?? messages) !== undefined && publish === false);
}

async function toSdkOptions(
  run: SkillRun,
  given: StreamAgentOptions<ToolSet, unknown> & { abortSignal: AbortSignal },
  loop: string,
  { publish, steering }: LoopSettings,
  onRejected: (error: Error) => void,
): Promise<SdkOptions> {
  const { agents = {}, memory, name, toolProgress, maxRetries, allowUrl, ...rest } = given;
  // Loops are numbered in the order in which they ask for names. All names are taken before the
  // first `await`, so that parallel loops get the same numbers on each replay.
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
    // The name of its conversation leaves out the loop's count, which may differ from turn to turn.
    const conversation = memory === false ? undefined : `agent:${key}${name ? `@${name}` : ''}`;
    const own = { name: `agent:${key}${loop}`, conversation };
    return [key, await agentTool(agent, run, own)] as const;
  });

  const all: ToolSet = { ...rest.tools, ...Object.fromEntries(await Promise.all(subagents)) };
  const tools = mapValues(all, wrap);
  const transforms = [options.experimental_transform ?? []].flat();
  const durable = (model: LanguageModel): LanguageModel =>
    agentModel(model, run, calls, { transforms, tools, publish }, steering);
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
      const steered = await steering?.prepareStep(step);
      const prepared = await prepareStep?.({ ...step, ...steered });
      return {
        ...prepared,
        messages: prepared?.messages ?? steered?.messages,
        model: durable(prepared?.model ?? step.model),
      };
    },
  } as SdkOptions;
}
