import { SetMetadata } from '@nestjs/common';
import type { ApprovalRules } from '../api/approvals.js';
import type { Caller } from '../api/caller.js';

export const SKILL_METADATA = 'nest-a2a:skill';
export const ROUTER_METADATA = 'nest-a2a:router';

/** What `requireApproval` asks before a skill runs: of the requester, or else of its `approvers`. */
export interface ApprovalOptions extends Partial<ApprovalRules> {
  prompt?: string;
  /** The requester needs these scopes to answer. An operator does not. */
  approverScopes?: string[];
  /** After this long with no answer, the task fails. */
  expiresInMs?: number;
  /**
   * An answer counts only for the prompt and the payload that were shown, and a replay that has
   * others blocks the task. With `'payload'` the prompt may be reworded.
   */
  compare?: 'payload';
}

/** What a skill's options are told of a task that is about to be made. */
export interface NewTaskInfo {
  /** The skill's validated input. */
  // oxlint-disable-next-line typescript/no-explicit-any -- a decorator cannot know its method's input
  input: any;
  caller: Caller;
}

/**
 * Which tasks share a limit: a tenant's (a caller's, where there is no tenant), a caller's, or those
 * for which a function gives the same text.
 */
export type LimitScope = 'tenant' | 'caller' | ((task: NewTaskInfo) => string);

/** The most runs of a skill at once, over all replicas. A task that only waits does not count. */
export interface ConcurrencyLimit {
  limit: number;
  /** Default: all the skill's tasks share the limit. */
  per?: LimitScope;
}

/** The most tasks of a skill that start in any window of `perMs`, over all replicas. */
export interface RateLimit extends ConcurrencyLimit {
  perMs: number;
}

/** What a skill says of itself on the card, and how it is run. */
export interface SkillOptions {
  description: string;
  /** Default: the method's name. A paused task finds its code by this, so keep it. */
  id?: string;
  /** Default: the id. */
  name?: string;
  /** Default: the id. */
  tags?: string[];
  examples?: string[];
  /** Media types, such as `image/*`. Where they are given, a part of another type is refused. */
  inputModes?: string[];
  outputModes?: string[];
  /** Takes the messages that neither name a skill nor are routed to one. */
  default?: boolean;
  /** A caller needs all of these to start or answer a task of this skill. */
  scopes?: string[];
  /** Shown only on the extended card, to callers who have its scopes. */
  extendedCardOnly?: boolean;
  /** Pauses for `{ approved: boolean }` before the skill runs; a no rejects the task. */
  requireApproval?: boolean | ApprovalOptions;
  /** The longest that one run may take. Time spent waiting or queued does not count. */
  timeoutMs?: number;
  /** Whether a run that was cut off goes on elsewhere. Default `'retry'`. */
  onCrash?: 'retry' | 'fail';
  /**
   * With `'block'`, an error other than `TaskFailedError` and `TaskRejectedError` blocks the task until
   * a deploy or a retry, so that a bug undoes nothing. Default `'fail'`.
   */
  onError?: 'fail' | 'block';
  /**
   * Its task takes its caller's messages while it works or sleeps, for `run.nextMessage` and
   * `run.takeMessages`. One that it completes without reading starts a task of its own.
   */
  messages?: boolean;
  /**
   * Labels that each task is stored with. Unlike those of `run.label`, a task has them while it is
   * queued, and if it ends before its skill runs, so use these for the labels that you purge by.
   *
   * @example
   * labels: ({ input }) => ({ person: input.personId })
   */
  labels?: (task: NewTaskInfo) => Record<string, string | number>;
  concurrency?: ConcurrencyLimit;
  rate?: RateLimit;
  /** With `'message'` the reply is direct: no task, no database write, no steps. */
  reply?: 'task' | 'message';
}

/**
 * Declares a method of an agent to be a skill.
 *
 * @example
 * @Skill({ description: 'Repeats what it is told.' })
 * echo(@Input() text: string): string {
 *   return text;
 * }
 */
export function Skill(options: SkillOptions): MethodDecorator {
  return SetMetadata(SKILL_METADATA, { ...options });
}

/**
 * Marks the method that chooses a skill for a message that names none. It takes the `Message` and
 * gives a skill's id, or `undefined` for the default skill, and may be async.
 */
export function SkillRouter(): MethodDecorator {
  return SetMetadata(ROUTER_METADATA, true);
}
