import type { Type } from '@nestjs/common';
import { jsonSchema, tool, type Tool } from 'ai';
import { jsonSchemaOf } from '../../agents/schema.js';
import type { DelegateOptions } from '../../api/run-options.js';
import type { SkillRun } from '../../api/skill-run.js';
import type { RemoteAgent } from '../../client/remote/remote-agent.js';
import { A2A_EXTENSIONS } from '../../protocol/extensions.js';
import { compact, isJsonObject } from '../../protocol/json.js';
import { hooksOf } from '../../engine/run-hooks.js';
import { uniqueName } from '../names.js';
import { delegating } from './durable-tools.js';

/** A remote agent, or an agent of this app by its class or its id. */
export type Subagent = RemoteAgent | Type | string;

/** What the model is told of an agent, and how each call is delegated. */
export interface AgentToolOptions extends DelegateOptions {
  /** Begins the names of its delegations. Default `'agent'`. */
  name?: string;
  /** By default it is made from the agent's description and skills. */
  description?: string;
  /** With `false` each call starts a new conversation. By default they are all one, under `name`. */
  memory?: boolean;
}

interface Profile {
  description: string;
  skills: { id: string; description: string; inputSchema?: unknown }[];
}

type Input = { message: string; skill?: string };

/**
 * An agent as a model's tool. Each call is a `run.delegate`, so the agent's questions reach the
 * caller, and the model sees only the result. A task that does not complete is the tool's error.
 *
 * @example
 * const tools = { weather: await agentTool(WeatherAgent, run) };
 */
export async function agentTool(
  agent: Subagent,
  run: SkillRun,
  { name: base = 'agent', description, memory = true, ...options }: AgentToolOptions = {},
): Promise<Tool<{ message: string; skill?: string }, { text: string; data?: unknown }>> {
  const isLocal = typeof agent === 'string' || typeof agent === 'function';
  if (!isLocal && typeof agent?.getAgentCard !== 'function') {
    throw new TypeError(
      `"${base}" must be a RemoteAgent, or the class or the id of an agent of this app.`,
    );
  }
  const name = uniqueName(run, base);
  const profile = isLocal ? localProfile(run, agent) : await remoteProfile(run, name, agent);
  const skills = profile.skills.filter(({ id }) => id === (options.skill ?? id));

  async function execute(
    { message, skill }: Input,
    { toolCallId }: { toolCallId: string },
  ): Promise<{ text: string; data?: unknown }> {
    const { finishReason, text, data, statusText } = await run.delegate(
      uniqueName(run, `${name}:${toolCallId}`),
      agent,
      message,
      { conversation: memory ? base : undefined, ...options, skill: options.skill ?? skill },
    );
    if (finishReason === 'stop') return compact({ text, data });
    const outcome = finishReason === 'failed' ? 'failed' : `was ${finishReason}`;
    throw new Error(`The agent's task ${outcome}${statusText ? `: ${statusText}` : '.'}`);
  }
  delegating.add(execute);
  return tool({
    description: description ?? describe({ ...profile, skills }),
    inputSchema: inputSchemaFor(skills.map(({ id }) => id)),
    execute,
  });
}

function localProfile(run: SkillRun, agent: Type | string): Profile {
  const { options, skills } = hooksOf(run).agent(agent);
  const offered = [...skills.values()].filter((skill) => !skill.options.extendedCardOnly);
  return {
    description: options.description,
    skills: offered.map(({ id, options: { description }, input }) => ({
      id,
      description,
      inputSchema: typeof input === 'string' ? undefined : jsonSchemaOf(input),
    })),
  };
}

/** An agent whose card cannot be read is still offered: the model may not need it, or it may return. */
async function remoteProfile(run: SkillRun, name: string, agent: RemoteAgent): Promise<Profile> {
  try {
    return await run.step(`${name}:card`, async ({ signal }) => {
      const { description, skills, capabilities } = await agent.getCallableCard({
        abortSignal: signal,
      });
      const declared = capabilities.extensions?.find(
        ({ uri }) => uri === A2A_EXTENSIONS.inputSchemas,
      );
      const schemas = isJsonObject(declared?.params?.skills) ? declared.params.skills : {};
      return {
        description,
        skills: skills.map(({ id, description }) => ({
          id,
          description,
          inputSchema: schemas[id],
        })),
      };
    });
  } catch {
    run.signal.throwIfAborted();
    return { description: '', skills: [] };
  }
}

function describe({ description, skills }: Profile): string {
  const lines = skills.map(({ id, description: does, inputSchema }) => {
    const takes =
      inputSchema && ` Its message is JSON of this schema: ${JSON.stringify(inputSchema)}`;
    return `- ${id}: ${does}${(takes as string | undefined) ?? ''}`;
  });
  return [`Asks another agent. ${description}`.trim(), ...lines].join('\n');
}

function inputSchemaFor(skills: string[]): ReturnType<typeof jsonSchema<Input>> {
  const description = 'The request to the agent, with everything that it needs to know.';
  const hasChoice = skills.length > 1;
  return jsonSchema<Input>(
    {
      type: 'object',
      properties: {
        message: { type: 'string', description },
        ...(hasChoice && { skill: { type: 'string', enum: skills } }),
      },
      required: ['message'],
      additionalProperties: false,
    },
    {
      validate(value) {
        const { message, skill } = Object(value) as Record<string, unknown>;
        const chosen = skills.find((id) => id === skill);
        if (typeof message === 'string' && (chosen || !hasChoice || skill == null)) {
          return { success: true, value: compact({ message, skill: chosen }) };
        }
        const problem =
          typeof message === 'string'
            ? 'skill is not one of those listed'
            : 'message must be a string';
        return { success: false, error: new TypeError(`${problem}.`) };
      },
    },
  );
}
