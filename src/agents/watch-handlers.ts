import { HttpException } from '@nestjs/common';
import type { ExternalContextCreator } from '@nestjs/core';
import { isObservable, Observable, Subscription } from 'rxjs';
import { TaskFailedError, TaskRejectedError } from '../api/skill-errors.js';
import type { InterceptorsConsumer } from '../lib/nest-internals.js';
import { wrapMethod, type Method } from '../lib/wrap-method.js';
import type { HandlerWatch } from './definitions.js';
import type { SkillRequest } from './param.decorators.js';

/**
 * Each request's watch. It cannot be a second argument of Nest's handler, since guards would take
 * that for the response.
 */
const watches = new WeakMap<SkillRequest, HandlerWatch>();

const watchOf = (request: unknown): HandlerWatch | undefined =>
  watches.get(request as SkillRequest);

/** Has the handler that is called with this request report to `watch`. */
export function watchRequest(request: SkillRequest, watch: HandlerWatch): void {
  watches.set(request, watch);
}

/**
 * Patches the creator so that its handlers report to their request's watch. Their methods must be
 * wrapped by `watchedMethod`.
 */
export function watchHandlers(creator: ExternalContextCreator): void {
  watchGuards(creator);
  watchInterceptors(creator);
  appendRequest(creator);
}

/**
 * Wraps a skill's method to report that it is entered. It takes off the last argument, the request
 * that `appendRequest` added.
 */
export function watchedMethod(method: Method, after: (result: unknown) => unknown): Method {
  return wrapMethod(method, after, (args) => watchOf(args.pop())?.onEnter());
}

function watchGuards(creator: ExternalContextCreator): void {
  const create = creator.createGuardsFn.bind(creator);
  creator.createGuardsFn = (...given) => {
    const check = create(...given) as ((args: unknown[]) => Promise<void>) | null;
    if (!check) return null;
    return async (args: unknown[]): Promise<void> => {
      const watch = watchOf(args[0]);
      if (watch?.skipsGuards) return;
      try {
        await check(args);
      } catch (error) {
        if (isRefusal(error)) watch?.onRefused();
        throw error;
      }
    };
  };
}

/**
 * Whether a guard's error means no. Nest turns a guard's `false` into a 403. A 408 or a 429 says to
 * try again, and so is no refusal.
 */
function isRefusal(error: unknown): boolean {
  if (error instanceof TaskRejectedError || error instanceof TaskFailedError) return true;
  const status = error instanceof HttpException ? error.getStatus() : 500;
  return status >= 400 && status < 500 && status !== 408 && status !== 429;
}

function watchInterceptors(creator: ExternalContextCreator): void {
  const consumer = Reflect.get(creator, 'interceptorsConsumer') as InterceptorsConsumer;
  const intercept = consumer.intercept.bind(consumer);
  consumer.intercept = (interceptors, args, ...rest) => {
    const result = intercept(interceptors, args, ...rest);
    const watch = interceptors.length > 0 && watchOf(args[0]);
    if (!watch) return result;
    return result.then((chain) => (isObservable(chain) ? untilClosed(chain, watch) : chain));
  };
}

/** Once the watch closes, the source is unsubscribed, and the result neither fails nor completes. */
function untilClosed(source: Observable<unknown>, watch: HandlerWatch): Observable<unknown> {
  return new Observable((subscriber) => {
    const subscription = new Subscription();
    watch.onClose(() => subscription.unsubscribe());
    if (subscription.closed) return;
    subscription.add(
      source.subscribe({
        next: (value) => subscriber.next(value),
        error: (error: unknown) => subscriber.error(error),
        complete: () => subscriber.complete(),
      }),
    );
  });
}

/**
 * Has Nest pass the request as a method's last argument, for `watchedMethod`. A method with no
 * decorated parameter needs no patch, since Nest gives it the request anyway.
 */
function appendRequest(creator: ExternalContextCreator): void {
  const create = creator.createPipesFn.bind(creator);
  creator.createPipesFn = (pipes, params) => {
    const fill = create(pipes, params);
    if (!fill) return null;
    const last = Math.max(...params.map(({ index }) => index)) + 1;
    return (args, request) => {
      args[last] = request;
      return fill(args, request);
    };
  };
}
