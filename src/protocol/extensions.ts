import type { AgentCard } from './card.js';
import { isJsonObject } from './json.js';
import type { JsonObject, TaskStatus } from './model.js';

/** The URIs of the extensions that this package's cards declare. */
export const A2A_EXTENSIONS = {
  /** `params.skills` maps a skill's id to the JSON Schema of its input. */
  inputSchemas: 'urn:nest-a2a:input-schemas:v1',
  /** A subscription with `Last-Event-ID` gives the events after that id, and no snapshot. */
  replay: 'urn:nest-a2a:replay:v1',
  /** The answer to `auth-required` may carry the credentials. */
  credentials: 'urn:nest-a2a:credentials:v1',
  /** `auth-required` with `{ approvalId }` waits for other people's votes, and takes no answer. */
  approval: 'urn:nest-a2a:approval:v1',
  /** The tasks of the skills in `params.skills` take messages while they work, and give receipts. */
  messages: 'urn:nest-a2a:messages:v1',
  /** A task comes with all that was said in it, in order, and a message may replace earlier ones. */
  transcript: 'urn:nest-a2a:transcript:v1',
} as const;

/** Whether any skill on the card takes messages while it works. */
export function takesMessages({ capabilities }: AgentCard): boolean {
  return capabilities.extensions?.some(({ uri }) => uri === A2A_EXTENSIONS.messages) ?? false;
}

/** The id of the approval that a task with this status waits for, if it does. */
export function approvalIdOf({ state, message }: TaskStatus): string | undefined {
  if (state !== 'TASK_STATE_AUTH_REQUIRED') return undefined;
  return message?.parts
    .map(({ data }) => (isJsonObject(data) ? data.approvalId : undefined))
    .find((id) => typeof id === 'string');
}

/** Whether a question is marked as one for approvers, here or at a subagent that it comes from. */
export function isForApprovers(status: TaskStatus | undefined): boolean {
  return status?.message?.metadata?.forApprovers === true;
}

/** The data part of a paused task's status message. */
export interface SuspensionData {
  suspendPayload?: unknown;
  /** The JSON Schema of a valid answer. */
  resumeSchema?: JsonObject;
  /** An answer names its question by repeating this in `metadata.suspensionId`. */
  suspensionId?: string;
}
