import { createParamDecorator, type ExecutionContext } from '@nestjs/common';
import type { Caller } from '../api/caller.js';
import type { Schema, SkillRun } from '../api/skill-run.js';
import type { Message } from '../protocol/model.js';

export const INPUT_METADATA = 'nest-a2a:input';

/** Tells the `@Run()` parameter from those that pipes apply to. */
export const RUN_PARAM = Symbol('run');

/** Tells the `@Input()` parameter from those of the app's own decorators. */
export const INPUT_PARAM = Symbol('input');

export interface InputMetadata {
  index: number;
  schema?: Schema;
}

/**
 * What a skill's guards, interceptors and parameter decorators get from
 * `context.switchToHttp().getRequest()`, and request-scoped providers get as `REQUEST`. It is made
 * from the stored task, so it is the same on a resume. The context's type is `'a2a'`.
 */
export interface SkillRequest {
  caller: Caller;
  /** The caller again, where guards written for HTTP look for it. */
  user: Caller;
  /** The opening message. */
  message: Message;
  /** The value of the `@Input()` parameter. */
  input: unknown;
  /** Absent while a `@SkillRouter()` runs, since there is no task yet. */
  run?: SkillRun;
  /** Always empty: HTTP headers are not stored. */
  headers: Record<string, string>;
}

const requestOf = (context: ExecutionContext): SkillRequest => context.getArgByIndex(0);
const inputParam = createParamDecorator((_, context) => requestOf(context).input);
const runParam = createParamDecorator((_, context) => requestOf(context).run);

/**
 * Gives a skill its input. A `string` parameter gets the message's text. A class-validator DTO, or
 * a parameter with a Standard Schema, gets its data or its text as JSON, validated.
 */
export function Input(schema?: Schema): ParameterDecorator {
  return (target, method = '', index) => {
    if (Reflect.hasOwnMetadata(INPUT_METADATA, target, method)) {
      throw new Error(
        `${target.constructor.name}.${String(method)} has two @Input() parameters. Keep one, and read the rest from @Run().`,
      );
    }
    Reflect.defineMetadata(
      INPUT_METADATA,
      { index, schema } satisfies InputMetadata,
      target,
      method,
    );
    inputParam(INPUT_PARAM)(target, method, index);
  };
}

/** Gives a skill its {@link SkillRun}. */
export function Run(): ParameterDecorator {
  return runParam(RUN_PARAM);
}
