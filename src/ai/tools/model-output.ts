import { isDeepStrictEqual } from 'node:util';
import type { Tool } from 'ai';
import { pack } from '../../lib/stored-value.js';

type ToModelOutput = NonNullable<Tool['toModelOutput']>;
type ToolResult = Parameters<ToModelOutput>[0];
type ModelOutput = Awaited<ReturnType<ToModelOutput>>;

/** Marks a step's result that has what the model is told beside it. It is part of the stored format. */
const TOLD = '@toModel';

interface WithModelOutput {
  output: unknown;
  [TOLD]?: ModelOutput;
}

/**
 * What the model is told of one tool's results. A stored result has lost its dates and classes, so
 * the tool's `toModelOutput` is given the result as the tool returned it, inside the call's step, and
 * what it makes is stored too. Every replay then tells the model the same.
 */
export class ModelOutputs {
  /** By the call's id, which some providers use for every call. */
  private readonly known = new Map<string, WithModelOutput[]>();

  constructor(private readonly tool: Tool) {}

  /** The result of the call's step. */
  async toStored(result: ToolResult): Promise<unknown> {
    const { output } = result as { output: unknown };
    // A `Date` is stored as a string, which the SDK would send as text and not as JSON.
    const isChanged = typeof (Object(output) as { toJSON?: unknown }).toJSON === 'function';
    if (!this.tool.toModelOutput && !isChanged && !hasModelOutput(output)) return output;
    try {
      const told = await this.convert(result);
      const kept = this.tool.toModelOutput && !canBeStored(output) ? told : output;
      return { output: kept, [TOLD]: told };
    } catch {
      // The tool has had its effect, so the model must not hear that it failed. The SDK converts the
      // stored result again, and the loop fails there, as it does with a tool that is not durable.
      return { output, [TOLD]: null };
    }
  }

  /** The tool's result, for the SDK's loop. */
  fromStored(toolCallId: string, stored: unknown): unknown {
    if (!hasModelOutput(stored)) return stored;
    this.known.set(toolCallId, [...(this.known.get(toolCallId) ?? []), stored]);
    return stored.output;
  }

  /** For the wrapped tool. A result that a transform has changed, as to redact it, is converted anew. */
  readonly toModelOutput: ToModelOutput = (result) => {
    const told = this.known
      .get(result.toolCallId)
      ?.findLast(({ output }) => isDeepStrictEqual(output, result.output))?.[TOLD];
    return told ? withUrls(told) : this.convert(result);
  };

  private async convert(result: ToolResult): Promise<ModelOutput> {
    if (this.tool.toModelOutput) return this.tool.toModelOutput(result);
    const { output } = result as { output: unknown };
    if (typeof output === 'string') return { type: 'text', value: output };
    return { type: 'json', value: JSON.parse(JSON.stringify(output) ?? 'null') as never };
  }
}

function hasModelOutput(value: unknown): value is WithModelOutput {
  return Object.hasOwn(Object(value) as object, TOLD);
}

function canBeStored(value: unknown): boolean {
  try {
    pack(value, 'The result');
    return true;
  } catch {
    return false;
  }
}

/** Version 7 gives a file's place as a `URL`, which was stored as a string. */
function withUrls(told: ModelOutput): ModelOutput {
  if (told.type !== 'content') return told;
  const value = told.value.map((part) => {
    if (part.type !== 'file' || part.data.type !== 'url') return part;
    return { ...part, data: { ...part.data, url: new URL(part.data.url) } };
  });
  return { ...told, value };
}
