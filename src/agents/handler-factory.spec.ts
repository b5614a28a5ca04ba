import {
  ForbiddenException,
  HttpException,
  Injectable,
  Scope,
  UseGuards,
  UseInterceptors,
  UsePipes,
} from '@nestjs/common';
import { DiscoveryModule, DiscoveryService } from '@nestjs/core';
import { Test } from '@nestjs/testing';
import { describe, expect, test } from '@jest/globals';
import { finalize, retry } from 'rxjs';
import { TaskFailedError, TaskRejectedError } from '../api/skill-errors.js';
import { deferred } from '../lib/deferred.js';
import { HandlerFactory } from './handler-factory.js';
import { Input } from './param.decorators.js';

const requestOf = (context) => context.switchToHttp().getRequest();
const guard = { canActivate: (context) => requestOf(context).input.guard() };
const pipe = { transform: async (input) => (input.notes.push('pipe'), input) };
const interceptor = {
  intercept: (context, next) =>
    next.handle().pipe(
      retry(1),
      finalize(() => requestOf(context).input.notes.push('finalize')),
    ),
};

describe.each([
  ['a shared agent', Scope.DEFAULT],
  ['a request-scoped agent', Scope.REQUEST],
])('the watch on a handler of %s', (_, scope) => {
  @Injectable({ scope })
  class Agent {
    @UseGuards(guard) @UsePipes(pipe) guarded(@Input() input: any, more = 'default') {
      input.notes.push('skill');
      return more;
    }
    @UseInterceptors(interceptor) intercepted(@Input() input: any) {
      return input.work();
    }
    bare() {
      return 'bare';
    }
  }

  async function call(method, fields = {}, skipsGuards = false) {
    const module = await Test.createTestingModule({
      imports: [DiscoveryModule],
      providers: [HandlerFactory, Agent],
    }).compile();
    const provider = module
      .get(DiscoveryService)
      .getProviders()
      .find(({ token }) => token === Agent)!;
    const handler = module.get(HandlerFactory).skill(provider, Agent, method);
    const notes: string[] = [];
    const closers: (() => void)[] = [];
    const result = handler({ input: { notes, ...fields } } as any, {
      skipsGuards,
      onRefused: () => void notes.push('refused'),
      onEnter: () => void notes.push('enter'),
      onClose: (fn) => void closers.push(fn),
    });
    return { notes, closers, result };
  }

  test('hears of the entry after the pipes, and adds no argument', async () => {
    const { notes, closers, result } = await call('guarded', { guard: () => true });
    expect(await result).toBe('default');
    expect([notes, closers]).toEqual([['pipe', 'enter', 'skill'], []]);
  });

  test('hears of the entry of a method with no parameter', async () => {
    const { notes, result } = await call('bare');
    expect([await result, notes]).toEqual(['bare', ['enter']]);
  });

  test('can skip the guards', async () => {
    const { result } = await call('guarded', { guard: () => false }, true);
    expect(await result).toBe('default');
  });

  test("hears of a guard's false", async () => {
    const { notes, result } = await call('guarded', { guard: () => false });
    await expect(result).rejects.toThrow(ForbiddenException);
    expect(notes).toEqual(['refused']);
  });

  test.each([
    [new TaskRejectedError('rejected'), ['refused']],
    [new TaskFailedError('failed'), ['refused']],
    [new HttpException('401', 401), ['refused']],
    [new HttpException('408', 408), []],
    [new HttpException('429', 429), []],
    [new HttpException('503', 503), []],
    [new Error('down'), []],
  ])('tells a refusal from a fault: %s', async (error, expected) => {
    const { notes, result } = await call('guarded', { guard: () => Promise.reject(error) });
    await expect(result).rejects.toBe(error);
    expect(notes).toEqual(expected);
  });

  test("takes no error of the skill's for a refusal, and hears of each try", async () => {
    const work = () => Promise.reject(new ForbiddenException());
    const { notes, result } = await call('intercepted', { work });
    await expect(result).rejects.toThrow(ForbiddenException);
    expect(notes).toEqual(['enter', 'enter', 'finalize']);
  });

  test('unsubscribes the interceptors, after which the handler never settles', async () => {
    const [entered, done] = [deferred(), deferred()];
    const work = () => (entered.resolve(), done.promise);
    const { notes, closers, result } = await call('intercepted', { work });
    await entered.promise;
    for (const close of closers) close();
    expect(notes).toEqual(['enter', 'finalize']);
    done.resolve();
    const nextTurn = new Promise((resolve) => setImmediate(resolve, 'open'));
    expect(await Promise.race([result, nextTurn])).toBe('open');
  });
});
