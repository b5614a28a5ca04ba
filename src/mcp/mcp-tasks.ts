import type { DetailedTask, Task as McpTask } from '@modelcontextprotocol/server/ext/tasks';
import { isTerminal } from '../protocol/task-state.js';
import type { PolledTask } from '../tasks/task-polls.js';
import type { McpExchange } from './exchange.js';
import { formFor, inputRequestsOf, questionOf } from './questions.js';
import { activityOf, resultOf } from './results.js';

/** A task that waits for people may do so for days. */
const POLL_MS = { working: 1000, paused: 5000 };

/** Whether the task asks what this client has no form for, so that it goes on by the task tools. */
export function needsTaskTools({ question }: PolledTask, exchange: McpExchange): boolean {
  return question !== undefined && !formFor(questionOf(question), exchange);
}

/** An unfinished task, as the Tasks extension has it. */
export function mcpTaskOf({ task, createdAt, question }: PolledTask): McpTask {
  const isPaused = task.status.state.endsWith('_REQUIRED');
  return {
    taskId: task.id,
    status: question ? 'input_required' : 'working',
    statusMessage: activityOf(task) || undefined,
    createdAt,
    lastUpdatedAt: task.status.timestamp ?? createdAt,
    // MCP's `ttlMs` counts from a task's start and our retention from its end, so no limit can be
    // given.
    ttlMs: null,
    pollIntervalMs: isPaused ? POLL_MS.paused : POLL_MS.working,
  };
}

/**
 * What `tasks/get` gives. A failed skill is a `completed` task with a tool's error, since MCP keeps
 * `failed` for errors of the protocol.
 */
export function detailedTaskOf(
  polled: PolledTask & { hasEnded: boolean },
  exchange: McpExchange,
  modelMayApprove: boolean,
): DetailedTask {
  const base = mcpTaskOf(polled);
  const { state } = polled.task.status;
  if (state === 'TASK_STATE_CANCELED') return { ...base, status: 'cancelled' };
  if (polled.hasEnded || isTerminal(state))
    return { ...base, status: 'completed', result: resultOf(polled, modelMayApprove) };
  const question = polled.question && questionOf(polled.question);
  const form = question && formFor(question, exchange);
  if (!form) return { ...base, status: 'working' };
  return { ...base, status: 'input_required', inputRequests: inputRequestsOf(question, form) };
}
