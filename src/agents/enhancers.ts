import type { Type } from '@nestjs/common';
import {
  EXCEPTION_FILTERS_METADATA,
  GUARDS_METADATA,
  INTERCEPTORS_METADATA,
  PIPES_METADATA,
  ROUTE_ARGS_METADATA,
} from '../lib/nest-internals.js';

const DECORATORS = {
  guard: { name: '@UseGuards', key: GUARDS_METADATA },
  interceptor: { name: '@UseInterceptors', key: INTERCEPTORS_METADATA },
  pipe: { name: '@UsePipes', key: PIPES_METADATA },
  filter: { name: '@UseFilters', key: EXCEPTION_FILTERS_METADATA },
};

type EnhancerKind = keyof typeof DECORATORS;

/** The classes and instances of one kind that an agent and its method list, in Nest's order. */
export function enhancersOf(kind: EnhancerKind, agent: Type, method: string): unknown[] {
  return [agent, methodOf(agent, method)].flatMap((holder) => listedOn(holder, kind));
}

/** The pipes that the decorators of a method's parameters were given. */
export function parameterPipesOf(agent: Type, method: string): unknown[] {
  const params = Object.values<{ pipes?: unknown[] }>(
    Reflect.getMetadata(ROUTE_ARGS_METADATA, agent, method) ?? {},
  );
  return params.flatMap(({ pipes = [] }) => pipes);
}

/**
 * Throws for `@UseFilters` on an agent or a skill. A filter writes an HTTP response, and a run has
 * none.
 */
export function refuseFilters(agent: Type, method: string): void {
  if (enhancersOf('filter', agent, method).length === 0) return;
  throw new Error(
    `@UseFilters would never apply to the skill ${agent.name}.${method}, whose errors end its task. ` +
      'To give callers another error, throw TaskFailedError from the skill or from an interceptor.',
  );
}

/**
 * Throws for a guard, pipe, interceptor or filter on a router. A router is called directly, so its
 * guard would let everyone through.
 */
export function refuseRouterEnhancers(agent: Type, method: string): void {
  const decorator = decoratorOn(agent, method);
  if (!decorator) return;
  throw new Error(
    `${decorator} would never apply to the router ${agent.name}.${method}. ` +
      'Guards, pipes and interceptors go on the agent or on its skills.',
  );
}

/** The name of a decorator by which the method itself has an enhancer, if it has any. */
export function decoratorOn(type: Type, method: string): string | undefined {
  const kinds = Object.keys(DECORATORS) as EnhancerKind[];
  const kind = kinds.find((one) => listedOn(methodOf(type, method), one).length > 0);
  return kind && DECORATORS[kind].name;
}

function listedOn(holder: object, kind: EnhancerKind): unknown[] {
  return (Reflect.getMetadata(DECORATORS[kind].key, holder) ?? []) as unknown[];
}

function methodOf({ prototype }: Type, method: string): object {
  return (prototype as Record<string, object>)[method] as object;
}
