import type { StandardJSONSchemaV1, StandardSchemaV1 } from '@standard-schema/spec';
import type { AgentCard } from '../../protocol/card.js';
import { compact, isJsonObject } from '../../protocol/json.js';
import type { JsonObject } from '../../protocol/model.js';
import { A2AClientError } from '../client-error.js';
import type { RemoteHandle, RemoteResult } from './types.js';

/** What a model passes to a {@link RemoteTool}. */
export interface RemoteToolInput {
  message: string;
}

/** What a model gets back from a {@link RemoteTool}. */
export interface RemoteToolOutput {
  /** `'suspended'` only without `run`: the text is then the agent's question. */
  finishReason: 'stop' | 'suspended';
  text: string;
  data?: unknown;
  /** When suspended: what your code gives to `resumeGenerate`. */
  handle?: RemoteHandle;
}

/** A remote agent as a model's tool. It fits the `tools` of the Vercel AI SDK as it is. */
export interface RemoteTool {
  name: string;
  description: string;
  /** A Standard Schema that converts to JSON Schema. */
  inputSchema: StandardSchemaV1<RemoteToolInput> & StandardJSONSchemaV1<RemoteToolInput>;
  /** The same as plain JSON Schema, for other SDKs. */
  parameters: JsonObject;
  /** Throws `TASK_UNSUCCESSFUL` if the remote task failed, was rejected or was canceled. */
  execute: (
    input: RemoteToolInput,
    context?: { toolCallId?: string; abortSignal?: AbortSignal },
  ) => Promise<RemoteToolOutput>;
}

type Ask = (message: string, stepName: () => string, signal?: AbortSignal) => Promise<RemoteResult>;

const inputSchema: RemoteTool['inputSchema'] = {
  '~standard': {
    version: 1,
    vendor: 'nest-a2a',
    validate: (value) =>
      isJsonObject(value) && typeof value.message === 'string'
        ? { value: { message: value.message } }
        : { issues: [{ message: 'message must be a string.', path: ['message'] }] },
    jsonSchema: { input: jsonSchema, output: jsonSchema },
  },
};

export function toTool(card: AgentCard, givenName: string | undefined, ask: Ask): RemoteTool {
  const name = givenName ?? nameOf(card);
  const uses = new Map<string, number>();
  return {
    name,
    description: descriptionOf(card),
    inputSchema,
    parameters: jsonSchema(),
    async execute({ message }, { toolCallId, abortSignal } = {}) {
      const result = await ask(message, () => stepName(name, toolCallId, uses), abortSignal);
      const { finishReason, text, data, handle, prompt = '', statusText } = result;
      if (finishReason === 'stop') return compact({ finishReason, text, data });
      if (finishReason === 'suspended') return { finishReason, text: prompt, handle };
      const outcome = finishReason === 'failed' ? 'failed' : `was ${finishReason}`;
      const why = `The task of "${card.name}" ${outcome}${statusText ? `: ${statusText}` : '.'}`;
      throw new A2AClientError('TASK_UNSUCCESSFUL', why, { taskId: handle?.taskId });
    },
  };
}

/** Counted, because some providers give no call id and others reuse one in every step. */
function stepName(tool: string, callId: string | undefined, uses: Map<string, number>): string {
  const name = callId ? `${tool}:${callId}` : tool;
  const count = (uses.get(name) ?? 0) + 1;
  uses.set(name, count);
  return callId && count === 1 ? name : `${name}#${count}`;
}

/** A new object each time, because SDKs change the schema that they are given. */
function jsonSchema(): JsonObject {
  const description = 'The request to the agent, with everything that it needs to know.';
  return {
    type: 'object',
    properties: { message: { type: 'string', description } },
    required: ['message'],
    additionalProperties: false,
  };
}

/** Model providers allow up to 64 letters, digits and underscores, with no digit first. */
function nameOf(card: AgentCard): string {
  const plain = card.name.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
  const words = plain.match(/[a-z\d]+/g) ?? ['agent'];
  return words.join('_').replace(/^\d/, 'agent_$&').slice(0, 64);
}

function descriptionOf({ name, description, skills }: AgentCard): string {
  const lines = skills.map((skill) => `- ${skill.name || skill.id}: ${skill.description}`);
  const heading = `Asks the agent "${name}". ${description}`.trim();
  return lines.length > 0 ? [heading, 'Its skills:', ...lines].join('\n') : heading;
}
