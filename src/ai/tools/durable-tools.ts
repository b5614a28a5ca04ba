import type { Tool, ToolSet } from 'ai';
import { TaskRejectedError } from '../../api/skill-errors.js';
import type { SkillRun } from '../../api/skill-run.js';
import { mapValues } from '../../protocol/map-values.js';
import { hooksOf } from '../../engine/run-hooks.js';
import { inScope, loopSuffix } from '../names.js';
import { askApproval, declined, type ApprovalRules } from './approvals.js';
import { ModelOutputs } from './model-output.js';
import { assertRestored, pinned } from './pinned-input.js';

/** How tool calls are named, and what callers see of them. */
export interface DurableToolsOptions {
  /** Goes into the names of its steps. Give each of several loops that run at once its own. */
  name?: string;
  /** What a progress status says when a tool starts: its name (the default), or its arguments too. */
  toolProgress?: 'name' | 'arguments' | 'none';
}

interface LoopOptions extends DurableToolsOptions {
  /** How long a tool may take, from when it starts. */
  toolMs?: (toolName: string) => number | undefined;
}

type Execute = NonNullable<Tool['execute']>;
type ExecuteOptions = Parameters<Execute>[1];

interface Call {
  /** The name of the call's step. */
  name: string;
  toolName: string;
  /** The id that the provider gave the call. */
  toolCallId: string;
  input: unknown;
}

/** `execute` functions that are one call of `run`, and so need no step around them. */
export const delegating = new WeakSet<Execute>();

/** The user's tool behind each of ours, so that wrapping one again adds no second layer. */
const originals = new WeakMap<Tool, Tool>();

/**
 * Makes each call of these tools a step, and each `needsApproval` a question for the caller. A
 * tool's `TaskRejectedError` rejects the task; any other error goes to the model.
 *
 * @example
 * await generateText({ model: durableModel(model, run), tools: durableTools(tools, run), prompt });
 */
export function durableTools<Tools extends ToolSet>(
  tools: Tools,
  run: SkillRun,
  options: DurableToolsOptions = {},
): Tools {
  // The SDK's loop would hand a `TaskRejectedError` to the model like any other, so it ends the run
  // directly.
  const wrap = toolWrapper(run, options, (error) => hooksOf(run).fail(error));
  return mapValues(tools as Record<string, Tool>, wrap) as Tools;
}

/** The function that makes the tools of one loop durable. */
export function toolWrapper(
  run: SkillRun,
  options: LoopOptions,
  onRejected: (error: TaskRejectedError) => void,
  rules?: ApprovalRules,
): (tool: Tool, toolName: string) => Tool {
  const loop = loopSuffix(run, 'tools', options.name);
  return (given, toolName) => {
    const tool = originals.get(given) ?? given;
    if (!tool.execute) return tool;
    const outputs = new ModelOutputs(tool);
    const execute: Execute = async (input: unknown, context) => {
      // Some providers give every call the same id.
      const { toolCallId } = context;
      const count = hooksOf(run).count(`tool${loop}:${toolCallId}`);
      const id = `${toolCallId}${count === 1 ? '' : `.${count}`}${loop}`;
      const call = { toolName, toolCallId, input, name: inScope(run, `tool:${toolName}:${id}`) };
      const own = { ...context, toolCallId: inScope(run, id) };
      try {
        const approved = await approvedInput(run, tool, call, own, rules);
        return await callTool(run, tool, outputs, { ...call, input: approved }, own, options);
      } catch (error) {
        if (error instanceof TaskRejectedError) onRejected(error);
        throw error;
      }
    };
    const { toModelOutput } = outputs;
    const wrapped = { ...tool, needsApproval: undefined, execute, toModelOutput } as Tool;
    originals.set(wrapped, tool);
    return wrapped;
  };
}

/**
 * The input that the call may run with. It throws if the call may not run. The names of its steps
 * and of its question are part of the stored format.
 */
async function approvedInput(
  run: SkillRun,
  { needsApproval }: Tool,
  { name, ...call }: Call,
  context: ExecuteOptions,
  rules: ApprovalRules | undefined,
): Promise<unknown> {
  // Version 7 has asked the rules by now, and their verdict overrides `needsApproval`.
  const ruled = rules?.take(call);
  if (ruled) return ruled.input;
  let { input } = call;
  if (rules?.covers(call.toolName)) {
    const rule = `${name}:rule`;
    // The tool has already run, in a run that had no rule for it. It is too late to ask for
    // approval.
    if (hooksOf(run).isStored(name) && !hooksOf(run).isStored(rule)) return input;
    const verdict = await rules.decide(rule, call, context);
    const { type, reason = 'This call was denied, and it was not run.' } = verdict.status;
    if (type === 'denied') throw new Error(reason);
    if (verdict.wasAsked) return verdict.input;
    input = verdict.input;
  }
  if (!needsApproval) return input;
  input = await pinned(run, name, input);
  const mustAsk =
    typeof needsApproval === 'function'
      ? await run.step(`${name}:needs-approval`, () => needsApproval(input, context))
      : needsApproval;
  if (!mustAsk) return input;
  const { approved, reason } = await askApproval(run, name, { ...call, input });
  if (!approved) throw new Error(declined(reason));
  return input;
}

async function callTool(
  run: SkillRun,
  tool: Tool,
  outputs: ModelOutputs,
  { name, toolName, toolCallId, input }: Call,
  context: ExecuteOptions,
  { toolProgress = 'name', toolMs }: LoopOptions,
): Promise<unknown> {
  const execute = tool.execute as Execute;
  const perform = async (signal: AbortSignal): Promise<unknown> => {
    assertRestored(input);
    const shown = toolProgress === 'arguments' ? ` with ${JSON.stringify(input)}` : '';
    if (toolProgress !== 'none') await run.progress(`Running "${toolName}"${shown}.`);
    const ms = toolMs?.(toolName);
    const limit = ms === undefined ? undefined : AbortSignal.timeout(ms);
    // Node may collect a time-out's signal that only `AbortSignal.any` refers to, unless it has a listener.
    limit?.addEventListener('abort', () => {});
    const abortSignal = AbortSignal.any([signal, context.abortSignal ?? signal, limit ?? signal]);
    return finalOf(execute.call(tool, input, { ...context, abortSignal }));
  };
  if (delegating.has(execute)) return perform(run.signal);
  const stored = await run.step(name, async ({ signal }) => {
    // Each call gets names of its own. Otherwise a second call that asks a question would be given
    // the first one's stored answer.
    hooksOf(run).nestNames();
    return outputs.toStored({ toolCallId, input, output: await perform(signal) });
  });
  return outputs.fromStored(toolCallId, stored);
}

/** Of a tool that yields results as it goes, the last one. */
async function finalOf(result: unknown): Promise<unknown> {
  if (!(Symbol.asyncIterator in Object(result))) return result;
  let last: unknown;
  for await (last of result as AsyncIterable<unknown>);
  return last;
}
