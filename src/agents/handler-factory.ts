import { Injectable } from '@nestjs/common';
import { ROUTE_ARGS_METADATA } from '@nestjs/common/constants.js';
import {
  ContextIdFactory,
  ExternalContextCreator,
  ModuleRef,
  ModulesContainer,
  type ContextId,
  type DiscoveryService,
} from '@nestjs/core';
import { isObservable, type Observable } from 'rxjs';
import { wrapMethod, type Method } from '../common/wrap-method.js';
import type { Handler } from './definitions.js';
import type { SkillRequest } from './param.decorators.js';

export type ProviderWrapper = ReturnType<DiscoveryService['getProviders']>[number];

type Instance = Record<string, Method>;

/** Nest would wait for an Observable's last value. In this box it passes through whole. */
class Boxed {
  constructor(readonly observable: Observable<unknown>) {}
}

const NO_BUILT_IN_PARAMS = { exchangeKeyForValue: (): undefined => undefined };
const ENHANCERS = { guards: true, interceptors: true, filters: false };

/** Makes Nest handlers of agents' methods. All that leans on Nest's internals is in this file. */
@Injectable()
export class HandlerFactory {
  private readonly creator: ExternalContextCreator;

  constructor(
    private readonly moduleRef: ModuleRef,
    modules: ModulesContainer,
  ) {
    // A container with no ApplicationConfig, so that the host's global HTTP enhancers stay out.
    this.creator = ExternalContextCreator.fromContainer({ getModules: () => modules } as never);
  }

  skill(provider: ProviderWrapper, method: string): Handler {
    const build = (instance: Instance, contextId?: ContextId): Method =>
      this.creator.create(
        instance,
        wrapMethod(instance[method] as Method, box),
        method,
        ROUTE_ARGS_METADATA,
        NO_BUILT_IN_PARAMS,
        contextId,
        provider.id,
        ENHANCERS,
        'a2a',
      );
    const shared = isShared(provider) ? build(provider.instance as Instance) : undefined;
    return async (request) => {
      const call = shared ?? build(...(await this.resolve(provider, request)));
      const result = await call(request);
      return result instanceof Boxed ? result.observable : result;
    };
  }

  router(provider: ProviderWrapper, method: string): Handler {
    return async (request) => {
      const [instance] = isShared(provider)
        ? [provider.instance as Instance]
        : await this.resolve(provider, request);
      return instance[method]?.(request.message);
    };
  }

  private async resolve(
    provider: ProviderWrapper,
    request: SkillRequest,
  ): Promise<[Instance, ContextId]> {
    const contextId = ContextIdFactory.create();
    this.moduleRef.registerRequestByContextId(request, contextId);
    const options = { strict: false };
    return [await this.moduleRef.resolve<Instance>(provider.token, contextId, options), contextId];
  }
}

function isShared(provider: ProviderWrapper): boolean {
  return provider.isDependencyTreeStatic() && !provider.isTransient;
}

function box(result: unknown): unknown {
  if (result instanceof Promise) return result.then(box);
  return isObservable(result) ? new Boxed(result) : result;
}
