import { compact } from '../../protocol/json.js';
import type { Artifact, Message, Part, Task, TaskState } from '../../protocol/model.js';
import { dataOf } from '../../protocol/parts.js';
import { isNotice, receiptsOf } from '../../protocol/receipts.js';
import { sourcesIn } from '../../protocol/sources.js';
import { isDraft, outputOf, spokenText } from '../reply-text.js';
import { handleOf, pauseOf } from './pauses.js';
import type { FinishReason, RemoteReceipt, RemoteResult } from './types.js';

const FINISH_REASONS: Partial<Record<TaskState, FinishReason>> = {
  TASK_STATE_INPUT_REQUIRED: 'suspended',
  TASK_STATE_AUTH_REQUIRED: 'suspended',
  TASK_STATE_FAILED: 'failed',
  TASK_STATE_CANCELED: 'canceled',
  TASK_STATE_REJECTED: 'rejected',
};

/** What a turn knows beside the task as it now stands. */
export interface TurnContext {
  /** What the agent said in this turn, in earlier statuses or the history. */
  lastWords?: Message;
  /** Whether those words are the task's reply. */
  areWordsTheReply?: boolean;
  /** The task as it stood before the answer that began this turn. */
  before?: Task;
}

/**
 * The result of a task that has paused or ended, or that the agent closed with a message. The reply
 * is the first of these that has any: the artifacts, that message, the status, the last words.
 */
export function toResult(
  runId: string,
  task?: Task,
  message?: Message,
  turn: TurnContext = {},
): RemoteResult {
  const finishReason = (task && FINISH_REASONS[task.status.state]) ?? 'stop';
  const isPaused = finishReason === 'suspended';
  const artifacts = task ? outputOf(task) : [];
  const spoken = message ?? (turn.areWordsTheReply ? turn.lastWords : task?.status.message);
  const said = spoken?.parts.filter((part) => !isNotice(part)) ?? [];
  const receipts = receiptsOf(task ?? {});
  const output = artifacts.findLast(hasData)?.parts;
  return compact({
    finishReason,
    text: textsOf(artifacts).join('\n') || spokenText(said),
    data: resultData(output ?? (isPaused ? [] : said)),
    artifacts,
    statusText: spokenText(task?.status.message?.parts) || undefined,
    task,
    message,
    receipts: receipts.length > 0 ? receipts : undefined,
    runId,
    handle: task && handleOf(task),
    ...(task && isPaused && { prompt: promptOf(task, message, turn), ...pauseOf(task) }),
  });
}

/** What a send that was not waited for leaves: its task, or else the direct reply. */
export function toReceipt(result: RemoteResult): RemoteReceipt {
  const { task } = result;
  return task ? { handle: { taskId: task.id, contextId: task.contextId } } : { result };
}

/**
 * The words of a question. Some agents put them in their last artifact. An artifact from an earlier
 * turn is used only if there is nothing else.
 */
function promptOf(task: Task, message: Message | undefined, turn: TurnContext): string {
  const written = textsOf(outputOf(task)).at(-1) ?? '';
  const isOld = textsOf(turn.before?.artifacts).includes(written);
  return (
    spokenText(task.status.message?.parts) ||
    (isOld ? '' : written) ||
    spokenText((message ?? turn.lastWords)?.parts) ||
    written
  );
}

/** The sources that a model cites are not the task's result. */
function hasData(artifact: Artifact): boolean {
  return !isDraft(artifact) && resultData(artifact.parts) !== undefined && !sourcesIn(artifact);
}

/** Google's ADK also sends its model's tool calls, and their results, as data. */
function resultData(parts: Part[]): unknown {
  const traffic: unknown[] = ['function_call', 'function_response'];
  return dataOf(parts.filter(({ metadata }) => !traffic.includes(metadata?.adk_type)));
}

function textsOf(artifacts: Artifact[] = []): string[] {
  return artifacts.map(({ parts }) => spokenText(parts)).filter(Boolean);
}
