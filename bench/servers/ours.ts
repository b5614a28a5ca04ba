import { AsyncLocalStorage } from 'node:async_hooks';
import { randomUUID } from 'node:crypto';
import type { Server } from 'node:http';
import { Controller, Module, Param, Post, type LogLevel } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter } from '@nestjs/platform-fastify';
import {
  A2AAgent,
  A2AModule,
  A2ATasksService,
  Input,
  OnTaskEvent,
  Run,
  Skill,
  type A2AOptions,
  type SkillRun,
} from 'nest-a2a';
import { ADD_TO_LEDGER, chunksOf, ticks } from '../work.js';
import { keepPartsUpTo, type Part } from './parts.js';
import { report } from './probe.js';

/** What the benchmark can ask of this server, beside the module's options. */
export interface ServerOptions {
  fastify?: boolean;
  /** A middleware keeps each request in an `AsyncLocalStorage`. */
  keepsRequests?: boolean;
  /** `aroundRun` only calls `next`, or also keeps the run in that storage. */
  wrapsRuns?: 'bare' | 'kept';
  servesMcp?: boolean;
  /** It logs no error, as it would for each task that blocks. */
  isQuiet?: boolean;
  /** It has a listener that hears every event, and does nothing. */
  listens?: boolean;
  /** A send has our own code only up to this part. */
  upTo?: Part;
}

const { fastify, keepsRequests, wrapsRuns, servesMcp, isQuiet, listens, upTo, ...options } =
  JSON.parse(process.argv[2] ?? '') as A2AOptions & ServerOptions;

const storage = new AsyncLocalStorage<object>();
if (wrapsRuns === 'bare') options.aroundRun = (_run, next) => next();
if (wrapsRuns === 'kept') options.aroundRun = (run, next) => storage.run(run, next);

/** The task of each step that has followed a timer. */
const woken: string[] = [];

type Verb = (run: SkillRun, count: number, size: number) => unknown;

const ask = (run: SkillRun, name = 'go'): Promise<unknown> =>
  run.suspend(name, { prompt: 'Go on?' });

/** Who is waiting for a task's run to leave memory. */
const watchers = new Map<string, () => void>();

/** A step in each round, a wait in round `count`, and one more round after that. */
function rounds(wait: (run: SkillRun) => Promise<unknown>): Verb {
  return (run, count) => {
    run.onClose(() => watchers.get(run.taskId)?.());
    return run.loop('rounds', 1, async (round: number) => {
      await run.step('work', () => round);
      if (round === count) await wait(run);
      return round > count ? { done: `${round}` } : { next: round + 1 };
    });
  };
}

const VERBS: Record<string, Verb> = {
  chunks: (_run, count, size) => chunksOf(count, size),
  pause: (run) => ask(run),
  async ticks(run, count) {
    await ask(run);
    return ticks(count);
  },
  async steps(run) {
    let text = run.text;
    for (const name of ['a', 'b', 'c']) text = await run.step(name, () => text + name);
    return text;
  },
  transaction: (run) =>
    run.transaction('add', async (manager) => {
      await manager.query(ADD_TO_LEDGER, [run.text]);
      return run.text;
    }),
  wait: (run) => run.waitForSignal('go'),
  approve: (run) =>
    run.approval('ok', {
      prompt: 'Go on?',
      approvers: { scopes: ['admin'] },
      allowRequester: true,
    }),
  async fan(run, count) {
    const results = await Promise.all(
      Array.from({ length: count }, (_, n) => run.delegate(`child ${n}`, 'bench', `${n}`)),
    );
    return results.map(({ text }) => text).join();
  },
  async turns(run, count, tokens) {
    for (let turn = 0; turn < count; turn++) {
      await run.stream(`reply ${turn}`, () => chunksOf(tokens, 5));
      await ask(run, `turn ${turn}`);
    }
  },
  'loop-turns': (run, count, tokens) =>
    run.loop('turns', 0, async (turn: number) => {
      await run.stream('reply', () => chunksOf(tokens, 5));
      await ask(run);
      return turn + 1 < count ? { next: turn + 1 } : { done: undefined };
    }),
  async recall(run) {
    return `${(await run.conversation()).reduce((sum, { content }) => sum + content.length, 0)}`;
  },
  async until(run, time) {
    await run.sleep('until', new Date(time));
    await run.step('wake', () => void woken.push(run.taskId));
  },
  loop: rounds((run) => run.waitForSignal('go')),
  'loop-asks': rounds(ask),
  async 'plain-loop'(run, count) {
    run.onClose(() => watchers.get(run.taskId)?.());
    for (let round = 1; round <= count + 1; round++) {
      await run.step(`work ${round}`, () => round);
      if (round === count) await run.waitForSignal('go');
    }
    return `${count + 1}`;
  },
  'back-off': (run, backoffMs) =>
    run.step('call', () => Promise.reject(new Error('It is down.')), { retries: 1, backoffMs }),
  /** No replay asks what the first run did, so an answer blocks it. */
  drift: (run) => run.suspend('go', { prompt: 'Go on?', payload: randomUUID() }),
  async checked(run) {
    for (const name of ['a', 'b', 'c']) await run.step(name, () => name);
    await run.waitForSignal('go');
  },
  renamed: (run) => run.step(randomUUID(), () => 1).then(() => run.waitForSignal('go')),
  woken: () => `${new Set(woken).size} tasks, ${woken.length} times`,
};

@A2AAgent({ id: 'bench', name: 'Bench', description: 'Does what the first word says.' })
class BenchAgent {
  @Skill({ description: 'Echoes any other text.' })
  work(@Input() text: string, @Run() run: SkillRun): unknown {
    const [verb = '', count = 0, size = 0] = text.split(' ');
    const act = VERBS[verb];
    return act ? act(run, Number(count), Number(size)) : text;
  }
}

class BenchListener {
  @OnTaskEvent()
  on(): void {}
}

@Controller('signals')
class SignalsController {
  constructor(private readonly tasks: A2ATasksService) {}

  @Post(':id')
  async signal(@Param('id') id: string): Promise<object> {
    await this.tasks.signal(id, 'go', 'signaled');
    return { isStored: true };
  }

  /** Replies once the run that the signal wakes is over. */
  @Post(':id/run')
  async wake(@Param('id') id: string): Promise<object> {
    const closed = new Promise<void>((resolve) => watchers.set(id, resolve));
    const reply = await this.signal(id);
    await closed;
    watchers.delete(id);
    return reply;
  }
}

const mcp = servesMcp ? [(await import('nest-a2a/mcp')).A2AMcpModule.forRoot()] : [];

@Module({
  imports: [A2AModule.forRoot(options), ...mcp],
  controllers: [SignalsController],
  providers: [BenchAgent, ...(listens ? [BenchListener] : [])],
})
class BenchModule {}

const logger: LogLevel[] = isQuiet ? [] : ['error'];
const app = await (fastify
  ? NestFactory.create(BenchModule, new FastifyAdapter(), { logger })
  : NestFactory.create(BenchModule, { logger }));
if (keepsRequests)
  app.use((request: object, _: object, next: () => void) => storage.run(request, next));
await app.listen(0, '127.0.0.1');
if (upTo) {
  const { url } = options.database as { url: string };
  await keepPartsUpTo(upTo, app, { url, schema: options.schema as string });
}
report(app.getHttpServer() as Server);
