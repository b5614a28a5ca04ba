import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { Injectable, ServiceUnavailableException } from '@nestjs/common';
import { ModuleRef } from '@nestjs/core';
import { Transform, Type } from 'class-transformer';
import { IsEmail, IsNumber, IsString, ValidateNested } from 'class-validator';
import { A2AAgent, A2AError, Input, Run, Skill, SkillRouter } from 'nest-a2a';
import { timeout } from 'rxjs';
import { Runner } from '../../src/scheduler/runs/runner.js';
import { EventFeed } from '../../src/tasks/events/event-feed.js';
import { startApp } from '../support/app.js';
import { describeOnPostgres } from '../support/database.js';
import { until, untilState } from '../support/until.js';
import { message, outputsOf, stateOf, statusText } from '../support/wire.js';

class ContactDto {
  @IsEmail() email: string;
  @Transform(({ value }) => value.trim()) @IsString() name: string;
}
class PaymentDto {
  @IsString() kind: string;
}
class CardDto extends PaymentDto {
  @IsNumber() amount: number;
}
class OrderDto {
  @ValidateNested()
  @Type(() => PaymentDto, {
    discriminator: { property: 'kind', subTypes: [{ name: 'card', value: CardDto }] },
    keepDiscriminatorProperty: true,
  })
  payment: PaymentDto;
}

@Injectable()
class Pool {
  isOpen = true;
  onModuleDestroy() {
    this.isOpen = false;
  }
}

const description = 'A skill.';
const signals = new Map();
const THROWN = {
  outage: new ServiceUnavailableException('db-7.internal refused'),
  remote: new A2AError('UNAUTHENTICATED', 'db-7.internal wants a token'),
};

@A2AAgent({ id: 'app', name: 'App', description })
class FaultyAgent {
  private readonly isFirst = !signals.has('started');
  constructor(
    private readonly pool: Pool,
    private readonly modules: ModuleRef,
  ) {}

  @SkillRouter() async route({ parts: [{ text }] }) {
    if (THROWN[text]) throw THROWN[text];
    await sleep(300);
    return 'ask';
  }
  @Skill({ description }) contact(@Input() contact: ContactDto) {
    return contact;
  }
  @Skill({ description }) order(@Input() order: OrderDto) {
    return order;
  }
  @Skill({ description }) ask(@Run() run) {
    return run.suspend('who', { prompt: 'Who?', schema: ContactDto });
  }
  @Skill({ description, reply: 'message' }) throws(@Input() text: string) {
    throw THROWN[text];
  }
  @Skill({ description, reply: 'message' }) hangs(@Input() key: string, @Run() run) {
    signals.set(key, run.signal);
    return new Promise(() => {});
  }
  @Skill({ description }) query(@Run() run) {
    return run.step('query', async () => {
      if (this.isFirst) return 'rows';
      await this.untilShutdown();
      throw new Error('The proxy has stopped.');
    });
  }
  @Skill({ description }) drains(@Run() run) {
    return run.step('query', async () => {
      await this.untilShutdown();
      return { isFirst: this.isFirst, isOpen: this.pool.isOpen };
    });
  }

  private untilShutdown() {
    return until(() => !this.modules.get(Runner, { strict: false }).isOpen);
  }
}

const start = (more = {}) => startApp({ providers: [FaultyAgent, Pool], ...more });
const params = (content, skillId?) => ({ message: message(content), metadata: { skillId } });

let server, agent;
beforeAll(async () => {
  server = await start();
  agent = server.agent('app');
  signals.set('started', true);
});
afterAll(() => server.close());

describe.each([
  { email: '\ud800@example.com', name: 'Ann' },
  { email: 'ann@example.com', name: 5 },
])('a value on which the schema throws (%#)', (value) => {
  test('is invalid input', async () => {
    expect((await agent.rpc('SendMessage', params(value, 'contact'))).error.code).toBe(-32602);
  });

  test('is asked for again', async () => {
    const task = await agent.answer(await agent.send('', { skill: 'ask' }), value);
    expect([stateOf(task), statusText(task)]).toEqual([
      'INPUT_REQUIRED',
      expect.stringContaining('not accepted'),
    ]);
  });
});

test("a DTO's subtype keeps its fields, and is validated", async () => {
  const order = (amount) => ({ payment: { kind: 'card', amount } });
  expect(outputsOf(await agent.send(order(5), { skill: 'order' }))).toEqual([order(5)]);
  await expect(agent.send(order('five'), { skill: 'order' })).rejects.toMatchObject({
    code: -32602,
  });
});

describe.each([
  ['a direct reply', 'throws'],
  ['a router', undefined],
])('an error of %s', (_, skill) => {
  test.each(Object.keys(THROWN))('is logged, and not shown (%s)', async (kind) => {
    const { status, error } = await agent.rpc('SendMessage', params(kind, skill));
    expect([status, error.code, error.message]).toEqual([200, -32603, 'Internal error.']);
    expect(server.logs.at(-1)).toContain(THROWN[kind].message);
  });
});

test('a direct reply is aborted when its caller hangs up', async () => {
  const caller = new AbortController();
  const body = JSON.stringify(params('gone', 'hangs'));
  const headers = { 'Content-Type': 'application/json', 'A2A-Version': '1.0' };
  const request = fetch(`${agent.url}/message:send`, {
    method: 'POST',
    headers,
    body,
    signal: caller.signal,
  });
  await until(() => signals.has('gone'));
  caller.abort();
  await expect(request).rejects.toThrow();
  expect(await until(() => signals.get('gone').reason?.code)).toBe('canceled');
});

describeOnPostgres('another replica', () => {
  test('aborts a direct reply at the end of its grace period', async () => {
    const other = await start({ options: { ...server.options, runs: { shutdownGraceMs: 50 } } });
    const reply = other
      .agent('app')
      .with({ headers: { Connection: 'close' } })
      .rpc('SendMessage', params('late', 'hangs'));
    await until(() => signals.has('late'));
    await other.close();
    expect([(await reply).status, signals.get('late').reason.code]).toEqual([503, 'shutdown']);
  });

  test("finishes its runs before the app's providers are destroyed", async () => {
    const other = await start({ options: server.options });
    const pool = other.app.get(Pool);
    const { id } = await other.agent('app').start('', { skill: 'drains' });
    await other.close();
    expect(outputsOf(await agent.get(id))).toEqual([{ isFirst: false, isOpen: true }]);
    expect(pool.isOpen).toBe(false);
  });

  test('hands over a run that fails during its shutdown', async () => {
    const other = await start({ options: server.options });
    const { id } = await other.agent('app').start('', { skill: 'query' });
    await other.close();
    expect(outputsOf(await untilState(agent, id, 'COMPLETED'))).toEqual(['rows']);
  });

  test("drops a stream that the host's interceptor has timed out", async () => {
    const intercept = (_, next) => next.handle().pipe(timeout(50));
    const other = await start({
      options: server.options,
      configure: (app) => app.useGlobalInterceptors({ intercept }),
    });
    const sent = message('slow', { contextId: 'timed-out' });
    await other.agent('app').rpc('SendStreamingMessage', { message: sent });
    const filter = { contextId: 'timed-out', status: 'TASK_STATE_INPUT_REQUIRED' };
    await until(async () => (await agent.call('ListTasks', filter)).totalSize);
    expect(other.app.get(EventFeed).channels.size).toBe(0);
    expect(other.logs.join()).not.toContain('ERR_HTTP_HEADERS_SENT');
    await other.close();
  });
});
