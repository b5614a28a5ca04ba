import type { ValidationPipe } from '@nestjs/common';
import type { Schema } from '../api/skill-run.js';
import type { A2AAgentOptions } from './agent.decorator.js';
import type { SkillRequest } from './param.decorators.js';
import type { SkillOptions } from './skill.decorator.js';

/** Lets a run control one call of its skill's handler, and tells it how far that call got. */
export interface HandlerWatch {
  skipsGuards: boolean;
  /** A guard has said no, as opposed to failing. The handler rejects next. */
  onRefused(): void;
  /** The skill's own method is about to be called. An interceptor that retries causes several. */
  onEnter(): void;
  /** Takes a function that unsubscribes the interceptors, after which the handler never settles. */
  onClose(fn: () => void): void;
}

/** Calls a method of an agent through its guards, pipes and interceptors. */
export type Handler = (request: SkillRequest, watch?: HandlerWatch) => Promise<unknown>;

export interface SkillDefinition {
  id: string;
  agentId: string;
  options: SkillOptions;
  /** What `@Input()` gets: the text, whatever the message holds, or a value that passes a schema. */
  input: 'text' | 'any' | Schema;
  /** The app's own pipes that a DTO must pass before a task is made for it. */
  validationPipes?: Promise<ValidationPipe[]>;
  handler: Handler;
}

export interface AgentDefinition {
  id: string;
  /** For messages at start-up. */
  className: string;
  options: A2AAgentOptions;
  skills: Map<string, SkillDefinition>;
  defaultSkill?: SkillDefinition;
  router?: Handler;
}
