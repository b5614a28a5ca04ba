import { IsBoolean, IsOptional, IsString } from 'class-validator';
import type { SkillRun } from '../../api/skill-run.js';
import { uniqueName } from '../names.js';
import { asJson, pinned } from './pinned-input.js';

class ToolApproval {
  @IsBoolean() approved!: boolean;
  @IsOptional() @IsString() reason?: string;
}

const STATUSES = ['not-applicable', 'approved', 'denied', 'user-approval'];

type Status = { type: string; reason?: string };

/** What a rule decided about a call. */
export interface Verdict {
  status: Status;
  /** The input that it judged. */
  input: unknown;
  wasAsked: boolean;
}

interface ToolCall {
  toolName: string;
  toolCallId: string;
  input: unknown;
}

/** The `toolApproval` option of version 7: one rule for all tools, or one for each. */
export type ToolApprovalOption =
  ((options: { toolCall: ToolCall }) => unknown) | Record<string, unknown> | undefined;

/** Asks the caller whether a tool may run. The chat transport reads this payload. */
export function askApproval(
  run: SkillRun,
  name: string,
  { toolName, input: parsed }: Omit<ToolCall, 'toolCallId'>,
  reason?: string,
): Promise<ToolApproval> {
  const input = asJson(parsed);
  return run.suspend(`${name}:approval`, {
    prompt: `Run "${toolName}" with ${JSON.stringify(input)}?${reason ? ` ${reason}` : ''}`,
    payload: { tool: toolName, input },
    compare: 'payload',
    schema: ToolApproval,
  });
}

/** What the model is told of a tool that was declined. */
export function declined(reason: string | undefined): string {
  return `The user declined this call, and it was not run.${reason ? ` Reason: ${reason}` : ''}`;
}

/** A loop's `toolApproval`, with each verdict stored, and a question for each `'user-approval'`. */
export class ApprovalRules {
  /**
   * Each verdict, by its call's tool and id. It is kept from when the SDK asks the rule until the
   * tool runs.
   */
  private readonly verdicts = new Map<string, Verdict>();

  constructor(
    private readonly run: SkillRun,
    private readonly rules: ToolApprovalOption,
    private readonly loop: string,
  ) {}

  /** The option to give the SDK in place of the user's. Version 6 ignores it. */
  forSdk(): ToolApprovalOption {
    const { rules } = this;
    if (typeof rules === 'function') {
      return (options) => this.answerSdk(options.toolCall, options);
    }
    const ruled = Object.keys(rules ?? {}).filter((toolName) => this.covers(toolName));
    const entries = ruled.map((toolName) => [
      toolName,
      (input: unknown, options: { toolCallId: string }) =>
        this.answerSdk({ toolName, toolCallId: options.toolCallId, input }, options),
    ]);
    return rules && Object.fromEntries(entries);
  }

  /** The verdict by which the SDK let this call through, if it asked for one. */
  take(call: ToolCall): Verdict | undefined {
    const verdict = this.verdicts.get(keyOf(call));
    this.verdicts.delete(keyOf(call));
    return verdict;
  }

  covers(toolName: string): boolean {
    const { rules = {} } = this;
    if (typeof rules === 'function') return true;
    return Object.hasOwn(Object(rules), toolName) && rules[toolName] != null;
  }

  /** Judges a call, in steps and a question whose names begin with `name`. */
  async decide(name: string, given: ToolCall, options: object): Promise<Verdict> {
    const { run } = this;
    const input = await pinned(run, name, given.input);
    const call = { ...given, input };
    const status = toStatus(await run.step(name, () => this.apply(call, options)));
    if (status.type !== 'user-approval') return { status, input, wasAsked: false };
    const { approved, reason } = await askApproval(run, name, call, status.reason);
    const answer = approved ? { type: 'approved' } : { type: 'denied', reason: declined(reason) };
    return { status: answer, input, wasAsked: true };
  }

  private async answerSdk(call: ToolCall, options: object): Promise<Status> {
    // This name is part of the stored format.
    const name = uniqueName(this.run, `rule:${call.toolName}:${call.toolCallId}${this.loop}`);
    const verdict = await this.decide(name, call, options);
    if (verdict.status.type !== 'denied') this.verdicts.set(keyOf(call), verdict);
    return verdict.status;
  }

  private apply(toolCall: ToolCall, options: object): unknown {
    const { rules } = this;
    if (typeof rules === 'function') return rules({ ...options, toolCall });
    const rule = rules?.[toolCall.toolName];
    return typeof rule === 'function' ? rule(toolCall.input, options) : rule;
  }
}

function keyOf({ toolName, toolCallId }: ToolCall): string {
  return `${toolName}:${toolCallId}`;
}

/** The SDK would run the tool on any value that it does not know, such as `true` or a typo. */
function toStatus(given: unknown): Status {
  const value = given ?? 'not-applicable';
  const status = (typeof value === 'object' ? value : { type: value }) as Status;
  if (STATUSES.includes(status.type)) return status;
  throw new TypeError(
    `"toolApproval" gave ${JSON.stringify(given)}. It must give one of: ${STATUSES.join(', ')}.`,
  );
}
