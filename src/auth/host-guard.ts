import { Scope, type CanActivate, type ExecutionContext, type Type } from '@nestjs/common';
import { ContextIdFactory, type ModuleRef } from '@nestjs/core';
import { isObservable, lastValueFrom } from 'rxjs';

/** The `ModuleRef` of `A2AModule` itself, which sees the `imports` that the app gave it. */
export const APP_MODULE_REF = Symbol('APP_MODULE_REF');

/** The guard of `auth.guard`, found among the app's providers or else made. */
export async function loadHostGuard(
  guard: Type<CanActivate> | CanActivate,
  moduleRef: ModuleRef,
): Promise<CanActivate> {
  if (typeof guard !== 'function') return guard;
  // A guard that the app provides is used as it is, since it may have dependencies that only its
  // own module can see.
  const scope = providedScope(guard, moduleRef);
  if (scope === Scope.DEFAULT) return moduleRef.get(guard, { strict: false });
  if (scope !== undefined)
    return { canActivate: (context) => perRequest(guard, moduleRef, context) };
  return moduleRef.create(guard).catch((cause: unknown) => {
    throw new Error(`Cannot make auth.guard. List ${guard.name} in a module's providers.`, {
      cause,
    });
  });
}

function providedScope(type: Type, moduleRef: ModuleRef): Scope | undefined {
  try {
    return moduleRef.introspect(type).scope;
  } catch {
    return undefined;
  }
}

async function perRequest(
  type: Type<CanActivate>,
  moduleRef: ModuleRef,
  context: ExecutionContext,
): Promise<boolean> {
  const request = context.getArgByIndex<Record<string, unknown>>(0);
  const contextId = ContextIdFactory.getByRequest(request);
  moduleRef.registerRequestByContextId(request, contextId);
  return passes(await moduleRef.resolve(type, contextId, { strict: false }), context);
}

export async function passes(guard: CanActivate, context: ExecutionContext): Promise<boolean> {
  const verdict = await guard.canActivate(context);
  return isObservable(verdict) ? lastValueFrom(verdict) : verdict;
}
