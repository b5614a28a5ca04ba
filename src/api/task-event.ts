import type { TaskState } from '../protocol/model.js';
import type { Caller } from './caller.js';

/** Which events a listener hears, and how it is called. With no filter it hears them all. */
export interface TaskEventOptions {
  /** An agent's id. */
  agent?: string;
  /** A skill's id. */
  skill?: string;
  /** A task that blocks is `TASK_STATE_WORKING`. Default: every state in which a task pauses, blocks or ends. */
  states?: readonly TaskState[];
  /** Default: `Class.method`. Events are owed to this id, so give the old one when you rename either. */
  id?: string;
  /** The longest that one call may take, after which it counts as failed. Default 60,000, and at most 600,000. */
  timeoutMs?: number;
}

/** A task has paused, blocked or ended. The fields are as they were then, however late the event comes. */
export interface TaskEvent {
  /** The same on every try. Use it to do an effect, such as sending a mail, only once. */
  id: string;
  taskId: string;
  /** The task that delegated to this one, if any did. */
  parentId?: string;
  /** The agent's id. */
  agent: string;
  /** The skill's id. */
  skill: string;
  /** `TASK_STATE_WORKING` if the task has blocked. */
  state: TaskState;
  /** Why the task has blocked, if it has. The message is for operators, and not for the caller. */
  blocked?: {
    code: 'DIVERGED' | 'SKILL_REMOVED' | 'REPLAY_FAILED' | 'PARENT_FAILED' | 'ERROR' | 'DECRYPTION_FAILED';
    message: string;
    /** An ISO time. */
    since: string;
  };
  /** Who started the task. */
  caller: Caller;
  /** The task's labels at that change. */
  labels: Record<string, string>;
}

/** A listener's second argument. */
export interface TaskEventContext {
  /** Aborts at `timeoutMs`, or when a shutdown can wait no longer. The event then comes again. */
  signal: AbortSignal;
}
