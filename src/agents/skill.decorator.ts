import { SetMetadata } from '@nestjs/common';

export const SKILL_METADATA = 'nest-a2a:skill';
export const ROUTER_METADATA = 'nest-a2a:router';

/** The question that `requireApproval` asks before a skill runs. */
export interface ApprovalOptions {
  prompt?: string;
  /** The requester needs these scopes to answer. An operator does not. */
  approverScopes?: string[];
  /** After this long with no answer, the task fails. */
  expiresInMs?: number;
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
  /** The longest that one run may take. Time spent paused or queued does not count. */
  timeoutMs?: number;
  /** Whether a run that was cut off goes on elsewhere. Default `'retry'`. */
  onCrash?: 'retry' | 'fail';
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
