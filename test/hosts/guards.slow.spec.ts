import { afterAll, afterEach, beforeAll, describe, expect, test } from '@jest/globals';
import {
  HttpException,
  Inject,
  Injectable,
  Module,
  RequestTimeoutException,
  Scope,
  SetMetadata,
} from '@nestjs/common';
import { APP_GUARD, Reflector, REQUEST } from '@nestjs/core';
import { AuthGuard, PassportStrategy } from '@nestjs/passport';
import { Strategy } from 'passport-http-bearer';
import { of, timeout } from 'rxjs';
import { startApp } from '../support/app.js';
import { freshStore } from '../support/database.js';
import { jwtAuth, tokenFor } from '../support/tokens.js';
import { until } from '../support/until.js';
import { message, outputsOf, stateOf } from '../support/wire.js';
import { EchoAgent, NotesController, PLATFORMS, released } from './support/host.js';

const store = freshStore();
const Public = () => SetMetadata('public', true);

@Injectable()
class KeyGuard {
  constructor(private readonly reflector: Reflector) {}

  canActivate(context) {
    if (this.reflector.get('public', context.getHandler())) return true;
    const request = context.switchToHttp().getRequest();
    const key = request.headers['x-key'];
    if (key === 'unpaid') throw new HttpException('Pay first.', 402);
    request.user = { name: key };
    return of(key !== undefined);
  }
}

@Injectable()
class BearerStrategy extends PassportStrategy(Strategy) {
  validate(token) {
    return token === 'good' && { id: 7, roles: ['book'] };
  }
}

@Injectable({ scope: Scope.REQUEST })
class SessionGuard {
  constructor(
    @Inject(REQUEST) private readonly request,
    @Inject('USERS') private readonly users,
  ) {}

  canActivate() {
    return Boolean((this.request.user = this.users[this.request.headers.cookie]));
  }
}

@Module({
  providers: [SessionGuard, { provide: 'USERS', useValue: { 'id=1': 'ann', 'id=2': 'bo' } }],
})
class SessionModule {}

const callerAt = async (agent) => outputsOf(await agent.send('', { skill: 'who' }))[0];

describe.each(PLATFORMS)('on %s', (_, adapter) => {
  let host;
  const start = async (options, { providers = [], ...rest }: any = {}) =>
    (host = await startApp({
      ...rest,
      adapter: adapter(),
      options: { ...store, ...options },
      providers: [EchoAgent, ...providers],
      controllers: [NotesController],
    }));
  const statusOf = async (path) => (await fetch(host.url + path)).status;
  const globally = (useClass) => ({ providers: [{ provide: APP_GUARD, useClass }] });
  const card = '/.well-known/agent-card.json';

  describe("a host's global guard", () => {
    beforeAll(() => start({ routeDecorators: { cards: [Public()] } }, globally(KeyGuard)));
    afterAll(() => host.close());

    test("applies to our routes, and its refusal has the protocol's shape", async () => {
      expect(await host.agent('echo').rpc('ListTasks')).toMatchObject({
        status: 403,
        jsonrpc: '2.0',
        error: { message: 'Forbidden resource' },
      });
      const rest = await fetch(`${host.url}/a2a/echo/tasks`);
      expect((await rest.json()).error).toMatchObject({ code: 403, status: 'PERMISSION_DENIED' });
      const allowed = host.agent('echo', { headers: { 'X-Key': 'ann' } });
      expect(stateOf(await allowed.send('hi'))).toBe('COMPLETED');
    });

    test('keeps the status that it throws', async () => {
      const unpaid = host.agent('echo', { headers: { 'X-Key': 'unpaid' } });
      expect(await unpaid.rpc('ListTasks')).toMatchObject({
        status: 402,
        error: { message: 'Pay first.' },
      });
    });

    test('sees the decorators of a group of routes', async () => {
      expect(await statusOf(card)).toBe(200);
      expect(await statusOf('/.well-known/echo/agent-card.json')).toBe(200);
      expect(await statusOf('/health')).toBe(403);
    });
  });

  describe('an app', () => {
    afterEach(() => host.close());

    test('with @Public() on all our routes still has our bearer check', async () => {
      await start({ auth: jwtAuth, routeDecorators: [Public()] }, globally(KeyGuard));
      expect(await statusOf(card)).toBe(200);
      expect((await host.agent('echo').rpc('ListTasks')).status).toBe(401);
      expect((await callerAt(host.agent('echo', { token: await tokenFor('ann') }))).id).toBe('ann');
    });

    test("has none of another app's route decorators", async () => {
      await start({}, globally(KeyGuard));
      expect(await statusOf(card)).toBe(403);
    });

    test('identifies callers with its own guard', async () => {
      await start({ auth: { guard: KeyGuard, toCaller: (user) => ({ id: user.name }) } });
      const refused = await host.agent('echo').rpc('ListTasks');
      expect(refused.status).toBe(401);
      expect(refused.headers.get('www-authenticate')).toMatch(/^Bearer/);
      const ann = host.agent('echo', { headers: { 'X-Key': 'ann' } });
      expect(await callerAt(ann)).toEqual({ id: 'ann', scopes: [], claims: {} });
      expect(await statusOf(card)).toBe(200);
    });

    test('is not left open by its own guard honouring @Public()', async () => {
      const auth = { guard: KeyGuard, toCaller: () => ({ id: 'service' }) };
      await start({ auth, routeDecorators: [Public()] });
      expect(await host.agent('echo').rpc('ListTasks')).toMatchObject({
        status: 401,
        error: { message: expect.stringContaining('request.user') },
      });
    });

    test('identifies callers with a request-scoped guard of another module', async () => {
      const auth = { guard: SessionGuard, toCaller: (id) => ({ id }) };
      await start({ auth }, { imports: [SessionModule] });
      const as = (cookie) => host.agent('echo', { headers: { cookie } });
      const callers = await Promise.all(['id=1', 'id=2'].map((cookie) => callerAt(as(cookie))));
      expect(callers.map(({ id }) => id)).toEqual(['ann', 'bo']);
      expect((await as('id=3').rpc('ListTasks')).status).toBe(401);
    });

    test('identifies callers with Passport', async () => {
      const toCaller = (user) => ({ id: user.id, scopes: user.roles });
      await start(
        { auth: { guard: AuthGuard('bearer'), toCaller } },
        { providers: [BearerStrategy] },
      );
      const caller = await callerAt(host.agent('echo', { token: 'good' }));
      expect(caller).toEqual({ id: '7', scopes: ['book'], claims: {} });
      for (const token of ['bad', undefined]) {
        const { status, headers } = await host.agent('echo', { token }).rpc('ListTasks');
        expect([status, headers.get('www-authenticate')]).toEqual([401, 'Bearer']);
      }
    });

    test.each(['', '/'])(
      "runs its middleware for the agent's URL followed by '%s'",
      async (end) => {
        @Module({})
        class Blocking {
          configure(consumer) {
            consumer.apply((_, response) => response.writeHead(418).end()).forRoutes('a2a/:agent');
          }
        }
        await start({}, { imports: [Blocking] });
        expect((await host.agent(`echo${end}`).post('{}')).status).toBe(418);
      },
    );

    test("finishes a task whose send the host's interceptor timed out", async () => {
      const giveUp = () => {
        throw new RequestTimeoutException();
      };
      const intercept = (context, next) =>
        context.switchToHttp().getRequest().headers['x-hurry']
          ? next.handle().pipe(timeout({ first: 200, with: giveUp }))
          : next.handle();
      await start({}, { configure: (app) => app.useGlobalInterceptors({ intercept }) });
      const sent = message(host.url, { contextId: host.url, metadata: { skillId: 'held' } });
      const hurried = host.agent('echo', { headers: { 'X-Hurry': '1' } });
      expect((await hurried.rpc('SendMessage', { message: sent })).status).toBe(408);
      released.add(host.url);
      const filter = { contextId: host.url, status: 'TASK_STATE_COMPLETED' };
      await until(async () => (await host.agent('echo').call('ListTasks', filter)).totalSize);
      expect(host.logs.filter((line) => /error|failed/i.test(line))).toEqual([]);
    });
  });
});
