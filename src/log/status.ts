import { randomUUID } from 'node:crypto';
import { databaseNow } from '../lib/clock.js';
import type { Part, TaskState, TaskStatus } from '../protocol/model.js';
import type { BlockCode, BlockedEntry, EndedEntry, TaskRef } from './entries.js';

/** Why the engine, and not the skill, failed a task. Operators get it as `error.code`. */
export type FailureCode = 'TOO_MANY_CRASHES' | 'INTERRUPTED' | 'TIMED_OUT' | 'WRITE_FAILED';

let latest = { ms: 0, text: '' };

/**
 * The present time as ISO text. It is cached, since formatting a date is slow and a batch of tasks
 * asks in the same millisecond.
 */
function isoNow(): string {
  const ms = databaseNow();
  if (ms !== latest.ms) latest = { ms, text: new Date(ms).toISOString() };
  return latest.text;
}

/** A status as of now, with nothing said. */
export function statusNow(state: TaskState): TaskStatus {
  return { state, timestamp: isoNow() };
}

/** A status as of now, with a message from the agent. */
export function statusSaying(task: TaskRef, state: TaskState, ...parts: Part[]): TaskStatus {
  const { id: taskId, contextId } = task;
  const message = {
    messageId: randomUUID(),
    role: 'ROLE_AGENT' as const,
    parts,
    taskId,
    contextId,
  };
  return { state, message, timestamp: isoNow() };
}

/** The end of a task that the engine gave up on. A retry of it forgets no step's failure. */
export function failureEntry(task: TaskRef, code: FailureCode, message: string): EndedEntry {
  const status = statusSaying(task, 'TASK_STATE_FAILED', { text: message });
  return { kind: 'ended', status, error: { name: 'TaskFailedError', message, code }, forget: [] };
}

/**
 * The entry that blocks a task. Callers get a general status. `message` is for operators alone,
 * since it may quote the task's data.
 */
export function blockedEntry(task: TaskRef, code: BlockCode, message: string): BlockedEntry {
  const text = 'The task is blocked, and goes on once its operators have mended the cause.';
  const status = statusSaying(task, 'TASK_STATE_WORKING', { text });
  return { kind: 'blocked', status, code, message };
}
