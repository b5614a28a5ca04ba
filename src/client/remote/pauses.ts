import { approvalIdOf } from '../../protocol/extensions.js';
import { compact, isJsonObject, parseJson } from '../../protocol/json.js';
import type { JsonObject, Task } from '../../protocol/model.js';
import { dataOf } from '../../protocol/parts.js';
import { isPaused } from '../../protocol/task-state.js';
import type { RemoteHandle, RemoteResult } from './types.js';

const SUSPENSION_FIELDS = ['suspendPayload', 'resumeSchema', 'suspensionId'];

/**
 * A handle for the task. If the task is paused, the handle also names that pause: by its approval's
 * id, its `suspensionId`, or else its status message's id.
 */
export function handleOf(task: Task): RemoteHandle {
  const handle = { taskId: task.id, contextId: task.contextId };
  if (!isPaused(task.status.state)) return handle;
  const approvalId = approvalIdOf(task.status);
  if (approvalId) return { ...handle, approvalId };
  const { suspensionId } = suspensionOf(task);
  if (typeof suspensionId === 'string') return { ...handle, suspensionId };
  return { ...handle, questionId: task.status.message?.messageId ?? '' };
}

/** Whether the task is still at the pause that the handle names. False if it names none. */
export function isAtPause(task: Task, handle: RemoteHandle): boolean {
  const name = (['approvalId', 'suspensionId', 'questionId'] as const).find(
    (key) => handle[key] !== undefined,
  );
  return name !== undefined && handleOf(task)[name] === handle[name];
}

/** What a paused task says about its pause, beside the prompt. */
export function pauseOf(task: Task): Partial<RemoteResult> {
  const { suspendPayload, resumeSchema } = suspensionOf(task);
  const schema = typeof resumeSchema === 'string' ? parseJson(resumeSchema) : resumeSchema;
  return compact({
    suspendPayload,
    resumeSchema: isJsonObject(schema) ? schema : undefined,
    approvalId: approvalIdOf(task.status),
  });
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
