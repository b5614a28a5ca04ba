import type { JsonObject, TaskState } from '../protocol/model.js';
import type { CallerInput } from './caller.js';

/** Who acts, for the audit. */
export interface ActorOptions {
  /** Default: `app`. */
  by?: CallerInput;
}

/** How a check runs. */
export interface CheckOptions {
  /** Called about once a second, and at the end. */
  onProgress?: (progress: CheckProgress) => void;
  /** Stops the check, which then throws the signal's reason. */
  signal?: AbortSignal;
  /** How long a replay may stand still before it counts as diverged. Default 2,000. */
  replayGraceMs?: number;
}

/** How far a check has come. */
export interface CheckProgress {
  checked: number;
  /** The unfinished tasks that matched when it began. */
  total: number;
  problems: number;
}

/** A task that this code would not let go on. */
export interface CheckProblem {
  taskId: string;
  /** The code that it would be blocked with, or `REFUSED` if a guard would end it. */
  code: 'DIVERGED' | 'SKILL_REMOVED' | 'REPLAY_FAILED' | 'PARENT_FAILED' | 'DECRYPTION_FAILED' | 'ERROR' | 'REFUSED';
  message: string;
}

/** The verdict of a check. */
export interface CheckResult {
  checked: number;
  /** At most 10,000. */
  problems: CheckProblem[];
  /** How many more there are, if any. */
  omitted?: number;
}

/** What a retry does beyond forgetting the failure. */
export interface RetryOptions extends ActorOptions {
  /** Excuses the differences that the task's block named. */
  accept?: boolean;
  /** Forgets this step and all after it. They run again, with the same idempotency keys. */
  from?: string;
}

/** The options of an action on many tasks. */
export interface BulkOptions {
  /** Only says which tasks it would take. */
  dryRun?: boolean;
  /** Default 10,000, which is also the most. */
  limit?: number;
}

/** The tasks that an action took. */
export interface BulkResult {
  dryRun: boolean;
  count: number;
  taskIds: string[];
  /** The limit was reached, and more tasks match. */
  hasMore: boolean;
}

/** The failed or blocked tasks of one skill that have the same cause. */
export interface FailureGroup {
  agent: string;
  skill: string;
  /**
   * The step at which the latest of the tasks stopped. `error` is also that task's: the others' may
   * differ in ids and numbers.
   */
  step?: string;
  error: { name: string; message: string; code?: string | number };
  /** The code that the tasks are blocked with. It is absent if they have failed. */
  blocked?: CheckProblem['code'];
  latestTaskId: string;
  count: number;
  /** How many of them a retry would take. The undos of the others have begun, or they are being tried. */
  retryable: number;
  firstAt: string;
  lastAt: string;
  /** How many came in each of 24 equal parts of the time from `firstAt` to `lastAt`. */
  counts: number[];
  /**
   * Selects these tasks in `list` and `retry`. It leaves out later failures, so a task that is
   * retried and fails again does not match.
   */
  filter: { agent: string; skill: string; failure: string; before: string };
}

/** A page of groups, the one with the latest failure first. */
export interface FailureList {
  items: FailureGroup[];
  /** `null` on the last page. */
  nextCursor: string | null;
}

/** A paused skill. No replica starts or wakes its runs. */
export interface PausedSkill {
  agent: string;
  skill: string;
  by: string;
  since: string;
  /** How many of its tasks would be running if it were not paused. */
  waiting: number;
}

/** A task and all below it, as JSON. It holds what callers sent, and no credentials. */
export interface TaskRecord {
  format: 3;
  exportedAt: string;
  /** The task, and then its children, each after its parent. */
  tasks: RecordedTask[];
  audit: JsonObject[];
}

/** One task of a record. */
export interface RecordedTask {
  id: string;
  contextId: string;
  agent: string;
  skill: string;
  parentId?: string;
  state: TaskState;
  undo?: 'owed' | 'due' | 'done' | 'failed';
  labels: Record<string, string>;
  events: { at: string; entry: JsonObject }[];
  /** With their votes. */
  approvals: JsonObject[];
  /** The signals and answers that it has not taken. */
  posts: { topic: string; at: string; body: unknown; isPassed: boolean }[];
  /** The results of its transactions that committed. */
  receipts: { key: string; result: unknown }[];
}
