import { compact, isJsonObject, parseJson } from '../../protocol/json.js';
import type { Artifact, JsonObject, Message, Task, TaskState } from '../../protocol/model.js';
import { dataOf, textOf } from '../../protocol/parts.js';
import { isPaused } from '../../protocol/task-state.js';
import type { FinishReason, RemoteHandle, RemoteResult } from './types.js';

const FINISH_REASONS: Partial<Record<TaskState, FinishReason>> = {
  TASK_STATE_INPUT_REQUIRED: 'suspended',
  TASK_STATE_AUTH_REQUIRED: 'suspended',
  TASK_STATE_FAILED: 'failed',
  TASK_STATE_CANCELED: 'canceled',
  TASK_STATE_REJECTED: 'rejected',
};

const SUSPENSION_FIELDS = ['suspendPayload', 'resumeSchema', 'suspensionId'];

/** The result of a task that has paused or ended, or that the agent closed with a message. */
export function toResult(runId: string, task?: Task, message?: Message): RemoteResult {
  const finishReason = (task && FINISH_REASONS[task.status.state]) ?? 'stop';
  const artifacts = task?.artifacts ?? [];
  const said = (message ?? task?.status.message)?.parts ?? [];
  const output = artifacts.findLast(({ parts }) => dataOf(parts) !== undefined)?.parts;
  return compact({
    finishReason,
    text: textsOf(artifacts).join('\n') || textOf(said),
    data: dataOf(output ?? (finishReason === 'suspended' ? [] : said)),
    artifacts,
    statusText: textOf(task?.status.message?.parts ?? []) || undefined,
    task,
    message,
    runId,
    handle: task && handleOf(task),
    ...(task && finishReason === 'suspended' && questionOf(task)),
  });
}

export function handleOf(task: Task): RemoteHandle {
  const handle = { taskId: task.id, contextId: task.contextId };
  if (!isPaused(task.status.state)) return handle;
  const { suspensionId } = suspensionOf(task);
  if (typeof suspensionId === 'string') return { ...handle, suspensionId };
  return compact({ ...handle, questionId: task.status.message?.messageId || undefined });
}

function questionOf(task: Task): Partial<RemoteResult> {
  const { suspendPayload, resumeSchema } = suspensionOf(task);
  const schema = typeof resumeSchema === 'string' ? parseJson(resumeSchema) : resumeSchema;
  return {
    prompt: textOf(task.status.message?.parts ?? []) || (textsOf(task.artifacts).at(-1) ?? ''),
    suspendPayload,
    resumeSchema: isJsonObject(schema) ? schema : undefined,
  };
}

/** Some agents ask in their last artifact, and some send a payload with no wrapper around it. */
function suspensionOf({ status, artifacts }: Task): JsonObject {
  const asked = status.message?.parts ?? [];
  const wrapper = [...asked, ...(artifacts?.at(-1)?.parts ?? [])]
    .map(({ data }) => data)
    .filter(isJsonObject)
    .find((data) => SUSPENSION_FIELDS.some((field) => field in data));
  return wrapper ?? { suspendPayload: dataOf(asked) };
}

function textsOf(artifacts: Artifact[] = []): string[] {
  return artifacts.map(({ parts }) => textOf(parts)).filter(Boolean);
}
