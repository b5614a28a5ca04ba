import type { CallToolResult } from '@modelcontextprotocol/server';
import { approvalIdOf } from '../protocol/extensions.js';
import { compact } from '../protocol/json.js';
import type { Task } from '../protocol/model.js';
import { textOf } from '../protocol/parts.js';
import { isTerminal } from '../protocol/task-state.js';
import type { PolledTask } from '../tasks/task-polls.js';
import { errorResult, outputResult, textResult } from './content.js';
import { questionOf, type McpQuestion } from './questions.js';

const ENDINGS: Record<string, string> = {
  TASK_STATE_FAILED: 'The task failed.',
  TASK_STATE_REJECTED: 'The agent rejected the task.',
  TASK_STATE_CANCELED: 'The task was canceled.',
};

/** A task as a tool's result: its output, why it has none, or how a model goes on with it. */
export function resultOf(polled: PolledTask, modelMayApprove: boolean): CallToolResult {
  const { task } = polled;
  const result = isTerminal(task.status.state)
    ? finalResult(task)
    : interimResult(polled, modelMayApprove);
  result._meta = { 'nest-a2a/taskId': task.id };
  return result;
}

/** What a task that shows no question is doing, in words for a person. */
export function activityOf({ status }: Task): string {
  const said = textOf(status.message?.parts ?? []);
  const approvalId = approvalIdOf(status);
  if (!approvalId) return said;
  return `${said}\nOther people decide this, and it cannot be answered here. They vote on the approval ${approvalId} on this service's approvals page, and the task then goes on by itself.`;
}

/** Why the model may not answer a question, and how a person does. */
export function howAPersonAnswers(taskId: string, { id, asksFor, scopes }: McpQuestion): string {
  const who = scopes.length > 0 ? `a person with the scopes "${scopes.join(' ')}"` : 'a person';
  const form = asksFor === 'credentials' ? '' : ', or in an MCP client that shows forms';
  return (
    `This question asks for ${asksFor}, which only ${who} may give, so task_answer refuses it. ` +
    `They answer the question ${id} of the task ${taskId} in this service's own app or console, or with an A2A client${form}. ` +
    (asksFor === 'credentials' ? 'Do not ask the user to type credentials here. ' : '') +
    'Tell the user so, and call task_status once they have answered.'
  );
}

function finalResult({ status, artifacts = [] }: Task): CallToolResult {
  const ending = ENDINGS[status.state];
  if (!ending) return outputResult(artifacts);
  return errorResult(`${ending} ${textOf(status.message?.parts ?? [])}`.trim());
}

/** A client may show a model only the text or only the structured content, so each is enough. */
function interimResult(
  { task, question: entry, isBlocked }: PolledTask,
  modelMayApprove: boolean,
): CallToolResult {
  const { id: taskId, status } = task;
  const state = status.state;
  if (!entry) {
    // `task_status` does not wait for people, so a model that called it now would do so in a tight loop.
    const waitsForPeople = isBlocked || approvalIdOf(status) !== undefined;
    const when = waitsForPeople ? 'later' : 'now';
    const lines = [
      `The task ${taskId} has not finished.`,
      activityOf(task),
      `Call task_status with {"taskId":"${taskId}"} ${when} for its result, or task_cancel to stop it. Do not start it again.`,
    ];
    return {
      ...textResult(lines.filter(Boolean).join('\n')),
      structuredContent: compact({
        taskId,
        state,
        note: waitsForPeople ? activityOf(task) : undefined,
      }),
    };
  }
  const question = questionOf(entry);
  const { id, prompt, schema, payload } = question;
  const fitting =
    Object.keys(schema).length > 0
      ? `fits this JSON Schema: ${JSON.stringify(schema)}`
      : 'is text.';
  const isForModel = question.asksFor === 'an answer' || modelMayApprove;
  const note = isForModel ? undefined : howAPersonAnswers(taskId, question);
  const lines = [
    `The task ${taskId} has not finished. It asks: ${prompt}`,
    payload === undefined ? '' : `About: ${JSON.stringify(payload)}`,
    note ??
      `Call task_answer with the taskId "${taskId}", the questionId "${id}" and an answer that ${fitting}`,
    'task_cancel stops the task.',
  ];
  return {
    ...textResult(lines.filter(Boolean).join('\n')),
    structuredContent: compact({
      taskId,
      state,
      question: compact({ id, prompt, schema, payload }),
      note,
    }),
  };
}
