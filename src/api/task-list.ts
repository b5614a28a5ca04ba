import type { Task, TaskState } from '../protocol/model.js';
import type { Caller, CallerInput } from './caller.js';
import type { TokenUsage } from './run-options.js';

/**
 * Which tasks are meant. A task must match all that is given. A `tenant` or a `caller` that is there
 * and `undefined` is refused, since leaving it out would match everyone's tasks.
 */
export interface TaskFilterOptions {
  agent?: string;
  skill?: string;
  /** One state, or any of several. */
  state?: TaskState | TaskState[];
  /** A caller with `claims` is that very one. An id alone matches it in every tenant and issuer. */
  caller?: string | CallerInput;
  tenant?: string;
  labels?: Record<string, string | number>;
  /** The id of the task whose children are wanted. */
  parent?: string;
  /** True leaves out the children of other tasks. */
  root?: boolean;
  blocked?: boolean;
  /** The `failure` in the `filter` of one of the groups that `tasks.failures` gives. */
  failure?: string;
  /** Its latest status is from this time or later. */
  since?: Date | string;
  before?: Date | string;
}

/** Which tasks to list, and which page of them. */
export interface ListTasksOptions extends TaskFilterOptions {
  /** The `nextCursor` of the page before. */
  cursor?: string | null;
  /** Default 50, and 500 at most. */
  limit?: number;
}

/** A task in a list. `tasks.get` has its messages and artifacts. */
export interface ListedTask {
  id: string;
  contextId: string;
  agent: string;
  skill: string;
  state: TaskState;
  caller: Caller;
  tenant?: string;
  labels: Record<string, string>;
  /** The task that delegated to it. */
  parentId?: string;
  createdAt: string;
  /** The time of its latest status. */
  updatedAt: string;
  /** Why the task cannot be decrypted, if it cannot. Its `caller` then has no scopes or claims. */
  decryptionError?: string;
}

/** A page of tasks, the latest status first. */
export interface TaskList {
  items: ListedTask[];
  /** `null` on the last page. */
  nextCursor: string | null;
}

/** Tokens in all, and by model. */
export interface TokenTotals {
  inputTokens: number;
  outputTokens: number;
  models: TokenUsage[];
}

/** The tokens that a task's own steps recorded. */
export interface TaskUsage extends TokenTotals {
  /**
   * The same for the task together with all below it. It is absent if no child has used any.
   * `isPartial` says that a child is left out, since its encryption key is missing.
   */
  tree?: TokenTotals & { isPartial?: true };
}

/** A task as its caller sees it, and what only the app may know of it. */
export interface AppTask extends Task {
  labels: Record<string, string>;
  /** Absent if neither it nor a child has recorded any tokens. */
  usage?: TaskUsage;
}
