import { Scope, type Type } from '@nestjs/common';
import {
  GUARDS_METADATA,
  INTERCEPTORS_METADATA,
  PIPES_METADATA,
  ROUTE_ARGS_METADATA,
  SCOPE_OPTIONS_METADATA,
} from '@nestjs/common/constants.js';
import { ModuleRef, type DiscoveryService } from '@nestjs/core';

export type ProviderWrapper = ReturnType<DiscoveryService['getProviders']>[number];
type HostModule = NonNullable<ProviderWrapper['host']>;
type Enhancer = [type: Type, kind: 'guard' | 'interceptor' | 'pipe'];

/** The `ModuleRef` of the module that has the provider, which sees what that module sees. */
export function moduleRefOf({ host }: ProviderWrapper): ModuleRef {
  return (host as HostModule).getProviderByKey<ModuleRef>(ModuleRef).instance;
}

/**
 * Nest makes the enhancers of class providers only, and passes over one that it did not make: a
 * skill of a factory's agent would run with no guard. This makes the missing ones.
 */
export async function adoptEnhancers(
  provider: ProviderWrapper,
  agent: Type,
  method: string,
): Promise<void> {
  const host = provider.host as HostModule;
  for (const [type, kind] of enhancersOf(agent, method)) {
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

function enhancersOf(agent: Type, method: string): Enhancer[] {
  const holders = [agent, (agent.prototype as Record<string, object>)[method] as object];
  const listed = (key: string): unknown[] =>
    holders.flatMap((holder) => (Reflect.getMetadata(key, holder) ?? []) as unknown[]);
  const params = Object.values<{ pipes?: unknown[] }>(
    Reflect.getMetadata(ROUTE_ARGS_METADATA, agent, method) ?? {},
  );
  const byKind = {
    guard: listed(GUARDS_METADATA),
    interceptor: listed(INTERCEPTORS_METADATA),
    pipe: [...listed(PIPES_METADATA), ...params.flatMap(({ pipes = [] }) => pipes)],
  };
  return Object.entries(byKind).flatMap(([kind, all]) =>
    all.filter((one) => typeof one === 'function').map((type) => [type, kind] as Enhancer),
  );
}
