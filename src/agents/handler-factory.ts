import {
  Injectable,
  ValidationPipe,
  type OnApplicationBootstrap,
  type PipeTransform,
  type Type,
} from '@nestjs/common';
import {
  ContextIdFactory,
  ExternalContextCreator,
  ModulesContainer,
  type ContextId,
} from '@nestjs/core';
import { isObservable, type Observable } from 'rxjs';
import { ROUTE_ARGS_METADATA } from '../lib/nest-internals.js';
import type { Method } from '../lib/wrap-method.js';
import {
  makeMissingEnhancers,
  moduleRefOf,
  validationPipesOf,
  type ProviderWrapper,
} from './make-enhancers.js';
import type { Handler } from './definitions.js';
import { isDto } from './dto-fields.js';
import { INPUT_PARAM, RUN_PARAM, type SkillRequest } from './param.decorators.js';
import { watchedMethod, watchHandlers, watchRequest } from './watch-handlers.js';

type Instance = Record<string, Method>;

/**
 * Hides a skill's Observable from Nest, which would wait for its last value, so that the run can
 * stream it.
 */
class Boxed {
  constructor(readonly observable: Observable<unknown>) {}
}

const NO_BUILT_IN_PARAMS = { exchangeKeyForValue: (): undefined => undefined };
const ENHANCERS = { guards: true, interceptors: true, filters: false };

/**
 * Turns agents' methods into Nest handlers. This file, `make-enhancers.ts` and `watch-handlers.ts`
 * depend on Nest's internals.
 */
@Injectable()
export class HandlerFactory implements OnApplicationBootstrap {
  /** Settles once the enhancers of every skill so far have been made, one after another. */
  private enhancersMade: Promise<unknown> = Promise.resolve();

  constructor(private readonly modules: ModulesContainer) {}

  /** An enhancer that cannot be made stops start-up. */
  async onApplicationBootstrap(): Promise<void> {
    await this.enhancersMade;
  }

  skill(provider: ProviderWrapper, agent: Type, method: string): Handler {
    const creator = this.creatorFor(provider);
    const build = (instance: Instance, contextId?: ContextId): Method =>
      creator.create(
        instance,
        watchedMethod(instance[method] as Method, box),
        method,
        ROUTE_ARGS_METADATA,
        NO_BUILT_IN_PARAMS,
        contextId,
        provider.id,
        ENHANCERS,
        'a2a',
      );
    void this.make(() => makeMissingEnhancers(provider, agent, method));

    let shared: Method | undefined;
    const handlerFor = async (request: SkillRequest): Promise<Method> => {
      await this.enhancersMade;
      if (!isShared(provider)) return build(...(await resolve(provider, request)));
      return (shared ??= build(provider.instance as Instance));
    };
    return async (request, watch) => {
      if (watch) watchRequest(request, watch);
      const result = await (shared ?? (await handlerFor(request)))(request);
      return result instanceof Boxed ? result.observable : result;
    };
  }

  validationPipes(
    provider: ProviderWrapper,
    agent: Type,
    method: string,
  ): Promise<ValidationPipe[]> {
    return this.make(() => validationPipesOf(provider, agent, method));
  }

  router(provider: ProviderWrapper, method: string): Handler {
    return async (request) => {
      const [instance] = isShared(provider)
        ? [provider.instance as Instance]
        : await resolve(provider, request);
      return instance[method]?.(request.message);
    };
  }

  private make<T>(enhancers: () => Promise<T>): Promise<T> {
    const made = this.enhancersMade.then(enhancers);
    this.enhancersMade = made;
    // `onApplicationBootstrap` reports the failure. Until then it must not count as an unhandled
    // rejection.
    made.catch(() => undefined);
    return made;
  }

  private creatorFor({ host }: ProviderWrapper): ExternalContextCreator {
    // A container with no ApplicationConfig, so that the host's global HTTP enhancers stay out.
    const container = { getModules: (): ModulesContainer => this.modules };
    const creator = ExternalContextCreator.fromContainer(container as never);
    const pipe = creator.getParamValue.bind(creator);
    creator.getParamValue = (value, metadata, pipes) => {
      const data: unknown = metadata.data;
      // Like `@Req()` in a controller, `@Run()` is not input, and so goes through no pipe.
      if (data === RUN_PARAM) return pipe(value, metadata, []);
      if (data !== INPUT_PARAM) return pipe(value, metadata, pipes);
      const left = isDto(metadata.metatype) ? pipes.filter((one) => !convertsAgain(one)) : pipes;
      return pipe(value, { ...metadata, data: undefined }, left);
    };
    // Nest 11 looks for the module by the agent's class, which need not be its token.
    creator.getContextModuleKey = () => host?.token ?? '';
    watchHandlers(creator);
    return creator;
  }
}

async function resolve(
  provider: ProviderWrapper,
  request: SkillRequest,
): Promise<[Instance, ContextId]> {
  const moduleRef = moduleRefOf(provider);
  const contextId = ContextIdFactory.create();
  moduleRef.registerRequestByContextId(request, contextId);
  return [await moduleRef.resolve<Instance>(provider.token, contextId), contextId];
}

/**
 * Whether this is a `ValidationPipe` that would run on `@Input()`. It has already checked the JSON
 * before the task was made, and given the DTO it would apply each `@Transform` a second time.
 */
function convertsAgain(pipe: PipeTransform): boolean {
  return pipe instanceof ValidationPipe && Reflect.get(pipe, 'validateCustomDecorators') === true;
}

function isShared(provider: ProviderWrapper): boolean {
  return provider.isDependencyTreeStatic() && !provider.isTransient;
}

function box(result: unknown): unknown {
  if (result instanceof Promise) return result.then(box);
  return isObservable(result) ? new Boxed(result) : result;
}
