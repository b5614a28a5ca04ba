import { Controller, Inject, Injectable, Module, Scope, UseGuards } from '@nestjs/common';
import { REQUEST } from '@nestjs/core';
import { describe, expect, jest, test } from '@jest/globals';
import { A2ATasksService, OnTaskEvent } from 'nest-a2a';
import { Database } from '../../src/store/connection/database.js';
import { startApp } from '../support/app.js';
import { until } from '../support/until.js';
import { ClaimsAgent, listener } from './support/claims.js';

@Injectable({ scope: Scope.TRANSIENT })
class Transient {
  @OnTaskEvent() on() {}
}

@Injectable()
class WithRequest {
  constructor(@Inject(REQUEST) readonly request) {}
  @OnTaskEvent() on() {}
}

class Guarded {
  @OnTaskEvent() @UseGuards({ canActivate: () => false }) on() {}
}

class Generating {
  @OnTaskEvent() async *on() {}
}

const one = (options) => [listener('Books', options)];

describe('start-up stops for a listener', () => {
  test.each([
    [
      'with an unknown state',
      one({ states: ['completed'] }),
      /Books.on: states\[0\] must be 'TASK_STATE_COMPLETED'/,
    ],
    [
      'with a state that no event has',
      one({ states: ['TASK_STATE_SUBMITTED'] }),
      /states\[0\] must be/,
    ],
    ['with no state', one({ states: [] }), /states must be left out, or have a state/],
    ['with a misspelled option', one({ state: 'TASK_STATE_FAILED' }), /state is not an option/],
    [
      'for a misspelled agent',
      one({ agent: 'claim' }),
      /"claim\/\*" matches no skill.*has claims\/echo/,
    ],
    [
      'for a misspelled skill',
      one({ agent: 'claims', skill: 'Ask' }),
      /"claims\/Ask" matches no skill/,
    ],
    [
      'for a skill that makes no task',
      one({ skill: 'direct' }),
      /"\*\/direct" matches no skill that makes tasks/,
    ],
    ['on a transient provider', [Transient], /Transient is transient/],
    ['on a provider that needs a request', [WithRequest], /WithRequest is request-scoped/],
    ['with a guard', [Guarded], /@UseGuards would never apply to a listener/],
    ['that is a generator', [Generating], /a generator would never run/],
    ['with the id of another', [...one({}), ...one({})], /are both the listener "Books.on"/],
  ])('%s', async (_, providers: any[], reason) => {
    await expect(startApp({ providers: [ClaimsAgent, ...providers] })).rejects.toThrow(reason);
  });
});

test('the decorator is refused on a static method, and a second time on one method', () => {
  expect(() => {
    class Books {
      @OnTaskEvent() static on() {}
    }
    return Books;
  }).toThrow('would never call Books.on');
  expect(() => {
    class Books {
      @OnTaskEvent() @OnTaskEvent() on() {}
    }
    return Books;
  }).toThrow('Books.on has @OnTaskEvent twice');
});

test('listeners are found wherever Nest makes an object, and are called once the app is ready', async () => {
  const calls = [];
  const wrapped: MethodDecorator = (_target, _name, descriptor: any) => {
    const { value } = descriptor;
    descriptor.value = function (...args) {
      return value.apply(this, args);
    };
  };
  let isReady = false;
  class Base {
    @wrapped @OnTaskEvent() on() {
      calls.push(`${this.constructor.name} ${isReady}`);
    }
  }
  class Made extends Base {}
  class Shared extends Base {}
  @Controller()
  class Routes extends Base {}
  @Module({ providers: [Shared] })
  class Feature {}
  class Starter {
    constructor(@Inject(A2ATasksService) private readonly tasks) {}
    async onApplicationBootstrap() {
      await this.tasks.send({ text: 'x' });
      // Longer than a poll of the queue.
      await new Promise((resolve) => setTimeout(resolve, 600));
      isReady = true;
    }
  }
  const server = await startApp({
    imports: [Feature],
    controllers: [Routes],
    providers: [ClaimsAgent, Shared, Starter, { provide: 'made', useFactory: () => new Made() }],
  });
  await until(async () => {
    const owed = await server.sql(`SELECT FROM $schema.webhook_delivery WHERE state = 'pending'`);
    return calls.length > 0 && owed.length === 0;
  }).finally(server.close);
  expect(calls.toSorted((a, b) => a.localeCompare(b))).toEqual([
    'Made true',
    'Routes true',
    'Shared true',
  ]);
});

test('with no listener, an end is written with no transaction and owes nothing', async () => {
  const server = await startApp({ providers: [ClaimsAgent] });
  const transactions = jest.spyOn(server.app.get(Database), 'transaction');
  await server.agent('claims').send('x');
  expect(transactions).not.toHaveBeenCalled();
  expect(await server.sql('SELECT FROM $schema.webhook_delivery')).toEqual([]);
  await server.close();
});
