import type { InputRequests } from '@modelcontextprotocol/server';
import { hasScopes } from '../api/caller.js';
import { isForApprovers, type SuspensionData } from '../protocol/extensions.js';
import { isJsonObject } from '../protocol/json.js';
import type { JsonObject } from '../protocol/model.js';
import { dataOf, textOf } from '../protocol/parts.js';
import type { ShownQuestion } from '../tasks/task-polls.js';
import type { McpExchange } from './exchange.js';
import { formOf, type Form } from './forms.js';

/** The question that a task shows. */
export interface McpQuestion {
  id: string;
  /** Names this showing of it. One that is asked again has the same `id` and another key. */
  key: string;
  prompt: string;
  schema: JsonObject;
  /** What the person is to look at, if there is anything. */
  payload?: unknown;
  scopes: string[];
  /** Anything but a plain question is for a person alone. */
  asksFor: 'an answer' | 'an approval' | 'credentials';
}

export function questionOf({ status, suspension, showing }: ShownQuestion): McpQuestion {
  const parts = status.message?.parts ?? [];
  const name = encodeURIComponent(suspension.name.toWellFormed());
  const { suspendPayload, resumeSchema: schema = {} } = (dataOf(parts) ?? {}) as SuspensionData;
  const isEmpty = isJsonObject(suspendPayload) && Object.keys(suspendPayload).length === 0;
  const scopes = suspension.approverScopes ?? [];
  const isApproval =
    scopes.length > 0 || isForApprovers(status) || namesWhatToRun(suspendPayload, schema);
  const kind = isApproval ? 'an approval' : 'an answer';
  return {
    id: suspension.id,
    key: showing === 1 ? name : `${name}#${showing}`,
    prompt: textOf(parts),
    schema,
    payload: isEmpty ? undefined : suspendPayload,
    scopes,
    asksFor: status.state === 'TASK_STATE_AUTH_REQUIRED' ? 'credentials' : kind,
  };
}

/** The form in which this client's user can answer, if there is one. Credentials never have one. */
export function formFor(
  question: McpQuestion,
  { caller, canElicit }: McpExchange,
): Form | undefined {
  if (!canElicit || question.asksFor === 'credentials' || !hasScopes(caller, question.scopes))
    return undefined;
  return formOf(question.schema);
}

export function inputRequestsOf({ key, prompt, payload }: McpQuestion, form: Form): InputRequests {
  const message =
    payload === undefined ? prompt : `${prompt}\n\n${JSON.stringify(payload, null, 2)}`;
  const params = { mode: 'form', message, requestedSchema: form.schema };
  return { [key]: { method: 'elicitation/create', params } } as InputRequests;
}

/**
 * Whether this is the question of `requireApproval` or of a tool's approval. It is told by its
 * payload, which alone is passed up unchanged from a child task or a remote agent.
 */
function namesWhatToRun(payload: unknown, { properties }: JsonObject): boolean {
  const name = isJsonObject(payload) ? (payload.skill ?? payload.tool) : undefined;
  return typeof name === 'string' && isJsonObject(properties) && 'approved' in properties;
}
