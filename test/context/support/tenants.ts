import { AsyncLocalStorage } from 'node:async_hooks';
import { Body, Controller, Logger, Param, Post } from '@nestjs/common';
import { A2AAgent, A2AModule, A2ATasksService, getRemoteAgentToken, Run, Skill } from 'nest-a2a';
import { ClsModule, ClsServiceManager } from 'nestjs-cls';
import { LoggerModule, Logger as PinoNestLogger, PinoLogger } from 'nestjs-pino';
import { play, startScripts } from '../../support/scripts.js';
import { startApp } from '../../support/app.js';
import { tokenFor } from '../../support/tokens.js';

/** What the app's own middleware keeps of each request. */
export const requests = new AsyncLocalStorage();
const cls = ClsServiceManager.getClsService();

/** It knows a caller by its token, so a task is found only with the credentials that made it. */
@A2AAgent({ id: 'bank', name: 'Bank', description: 'Holds the money of every tenant.' })
class BankAgent {
  @Skill({ description: 'Says who calls.', default: true, reply: 'message' }) who(@Run() run) {
    return run.caller.id;
  }
  @Skill({ description: 'Pays once it is told to.' }) async pay(@Run() run) {
    await run.waitForSignal('release');
    return run.caller.id;
  }
}

@A2AAgent({ id: 'other', name: 'Other', description: 'Runs what a test gives it, in other ways.' })
class OtherAgent {
  @Skill({ description: 'Goes through the queue.', default: true, concurrency: { limit: 8 } })
  queued(@Run() run) {
    return play(run);
  }
  @Skill({ description: 'Has no task.', reply: 'message' }) direct(@Run() run) {
    return play(run);
  }
}

/** Acts on a task from inside somebody else's request. */
@Controller('app')
class AppController {
  constructor(private readonly tasks: A2ATasksService) {}

  @Post(':method') call(@Param('method') method, @Body() args) {
    return this.tasks[method](...args);
  }
}

/** An app whose middleware, nestjs-cls and nestjs-pino all keep each request, and a bank that it calls. */
export async function startTenants() {
  const bank = await startApp({
    providers: [BankAgent],
    options: { auth: { verify: (id) => ({ id }) } },
  });
  const lines: any[] = [];
  const stream = { write: (line) => void lines.push(JSON.parse(line)) };
  /** What each call of `aroundRun` found, before it set anything up. */
  const inherited: any[] = [];
  let pino: PinoLogger;

  const server = await startScripts({
    providers: [OtherAgent],
    controllers: [AppController],
    imports: [
      ClsModule.forRoot({
        middleware: {
          mount: true,
          setup: (store, request) => store.set('authorization', request.headers.authorization),
        },
      }),
      LoggerModule.forRoot({ pinoHttp: { stream } }),
      A2AModule.forRemote({
        name: 'bank',
        url: `${bank.url}/a2a/bank`,
        headers: ({ caller }) => ({
          Authorization: `Bearer ${caller?.claims.tid as string}.${cls.get('tenant')}`,
        }),
      }),
    ],
    options: {
      approvals: true,
      runs: { leaseMs: 60_000 },
      aroundRun({ taskId, caller }, next) {
        inherited.push(requests.getStore() ?? cls.get());
        return cls.run(() => {
          cls.set('tenant', caller.claims.tid);
          return pino.runInContext(next, { bindings: { taskId }, inherit: true });
        });
      },
    },
    async configure(app) {
      app.use((request, _, next) => requests.run(request.headers.authorization, next));
      app.useLogger(app.get(PinoNestLogger));
      pino = await app.resolve(PinoLogger);
    },
  });

  /** The context of the calling code, as the app's services and its log have it. */
  function context() {
    new Logger('Witness').log('Here.');
    const { taskId, req } = lines.at(-1);
    const request = requests.getStore() ?? cls.get('authorization') ?? req;
    return { tenant: cls.get('tenant'), taskId, request };
  }
  const remote = server.app.get(getRemoteAgentToken('bank'));
  const intruder = await tokenFor('intruder', [], { tid: 'intruder' });

  return {
    ...server,
    bank,
    remote,
    lines,
    inherited,
    /** The context of the calling code, and whom the bank takes it for. */
    witness: async () => ({ ...context(), credentials: (await remote.generate('Who?')).text }),
    /** Calls a method of `A2ATasksService` inside a request of another tenant. */
    async asIntruder(method, ...args) {
      const response = await fetch(`${server.url}/app/${method}`, {
        method: 'POST',
        headers: { Authorization: `Bearer ${intruder}`, 'Content-Type': 'application/json' },
        body: JSON.stringify(args),
      });
      if (!response.ok) throw new Error(await response.text());
    },
    async close() {
      await server.close();
      await bank.close();
    },
  };
}
