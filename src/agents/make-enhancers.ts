import { Scope, ValidationPipe, type Type } from '@nestjs/common';
import { ModuleRef, type DiscoveryService } from '@nestjs/core';
import { SCOPE_OPTIONS_METADATA } from '../lib/nest-internals.js';
import { enhancersOf, parameterPipesOf } from './enhancers.js';

export type ProviderWrapper = ReturnType<DiscoveryService['getProviders']>[number];
type HostModule = NonNullable<ProviderWrapper['host']>;
type Enhancer = [type: Type, kind: 'guard' | 'interceptor' | 'pipe'];

/** The `ModuleRef` of the module that has the provider, which sees what that module sees. */
export function moduleRefOf({ host }: ProviderWrapper): ModuleRef {
  return (host as HostModule).getProviderByKey<ModuleRef>(ModuleRef).instance;
}

/**
 * Makes the guards, pipes and interceptors that Nest has not. Nest makes them only for class
 * providers, and silently skips the rest, so a skill of an agent that comes from a factory would
 * run with no guard.
 */
export async function makeMissingEnhancers(
  provider: ProviderWrapper,
  agent: Type,
  method: string,
): Promise<void> {
  const host = provider.host as HostModule;
  for (const [type, kind] of enhancerClassesOf(agent, method)) {
    const made = host.injectables.get(type);
    if (
      made &&
      (made.isDependencyTreeStatic() || provider.getEnhancersMetadata()?.includes(made))
    ) {
      continue;
    }
    const declared = Reflect.getMetadata(SCOPE_OPTIONS_METADATA, type) as { scope?: Scope };
    if (made || declared?.scope === Scope.REQUEST) {
      throw new Error(
        `${agent.name} cannot have the request-scoped ${kind} ${type.name} unless Nest makes it. ` +
          `List ${agent.name} itself in "providers".`,
      );
    }
    host.addInjectable({ provide: type, useValue: await moduleRefOf(provider).create(type) }, kind);
  }
}

/** The `ValidationPipe`s among a skill's pipes, as instances. */
export function validationPipesOf(
  provider: ProviderWrapper,
  agent: Type,
  method: string,
): Promise<ValidationPipe[]> {
  const isValidationClass = (pipe: unknown): pipe is Type<ValidationPipe> =>
    pipe === ValidationPipe || (pipe as Type).prototype instanceof ValidationPipe;
  const pipes = enhancersOf('pipe', agent, method).filter(
    (pipe) => pipe instanceof ValidationPipe || isValidationClass(pipe),
  );
  return Promise.all(
    pipes.map(async (pipe) =>
      isValidationClass(pipe) ? moduleRefOf(provider).create(pipe) : pipe,
    ),
  );
}

function enhancerClassesOf(agent: Type, method: string): Enhancer[] {
  const byKind = {
    guard: enhancersOf('guard', agent, method),
    interceptor: enhancersOf('interceptor', agent, method),
    pipe: [...enhancersOf('pipe', agent, method), ...parameterPipesOf(agent, method)],
  };
  return Object.entries(byKind).flatMap(([kind, all]) =>
    all.filter((one) => typeof one === 'function').map((type) => [type, kind] as Enhancer),
  );
}
