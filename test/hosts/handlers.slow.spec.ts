import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import {
  createParamDecorator,
  Global,
  Inject,
  Injectable,
  Module,
  ParseIntPipe,
  Scope,
  SetMetadata,
  UseGuards,
  UseInterceptors,
  UsePipes,
} from '@nestjs/common';
import { APP_GUARD, APP_INTERCEPTOR, APP_PIPE, Reflector, REQUEST } from '@nestjs/core';
import { A2AAgent, Input, Run, Skill, SkillRouter } from 'nest-a2a';
import { map, of } from 'rxjs';
import { startApp } from '../support/app.js';
import { describeOnPostgres } from '../support/database.js';
import { jwtAuth, tokenFor } from '../support/tokens.js';
import { outputsOf, stateOf, statusText } from '../support/wire.js';

const about = (id) => ({ id, name: id, description: 'An agent.' });
const description = 'A skill.';
const banned = new Set();
const seenByGlobals = new Set();

const Role = (role) => SetMetadata('role', role);
const UserId = createParamDecorator((_, context) => context.switchToHttp().getRequest().user.id);
const Claim = createParamDecorator((name, context) => context.getArgByIndex(0).caller.claims[name]);

@Injectable()
class RoleGuard {
  constructor(private readonly reflector: Reflector) {}
  canActivate(context) {
    const role = this.reflector.getAllAndOverride('role', [
      context.getHandler(),
      context.getClass(),
    ]);
    const { user } = context.switchToHttp().getRequest();
    return context.getType() === 'a2a' && !banned.has(user.id) && user.claims.role === role;
  }
}

@Injectable()
class Quoting {
  constructor(@Inject('QUOTE') private readonly quote) {}
  intercept(_, next) {
    return next.handle().pipe(map((text: string) => this.quote + text + this.quote));
  }
}

@Injectable()
class Shouting {
  transform = (text) => text.toUpperCase();
}

let sessions = 0;
@Injectable({ scope: Scope.REQUEST })
class Session {
  readonly number = ++sessions;
  constructor(@Inject(REQUEST) readonly request) {}
}

@Injectable()
class SessionGuard {
  constructor(private readonly session: Session) {}
  canActivate() {
    return this.session.request.user.id === 'ann';
  }
}

@A2AAgent(about('desk'))
@UseGuards(RoleGuard)
@Role('clerk')
class DeskAgent {
  @Skill({ description, default: true })
  @UseInterceptors(Quoting)
  @UsePipes(Shouting)
  async confirm(@Input() text: string, @UserId() user, @Run() run) {
    return `${text} ${user} ${await run.suspend('sure', { prompt: 'Sure?' })}`;
  }
  @Skill({ description }) @Role('boss') fire() {}
  @Skill({ description }) level(@Claim('level', ParseIntPipe) level) {
    return { level };
  }
  @Skill({ description }) @UseInterceptors({ intercept: (_, next) => next.handle() }) chunks() {
    return of('a', 'b');
  }
  @Skill({ description, reply: 'message' }) @Role('boss') direct() {}
}

@A2AAgent(about('scoped'))
class ScopedAgent {
  constructor(private readonly session: Session) {}
  @SkillRouter() route() {
    return this.session.request.message.parts[0].text;
  }
  @Skill({ description }) async pause(@Run() run) {
    const before = await run.step('before', () => this.session.number);
    await run.suspend('go', { prompt: 'Go?' });
    const { caller, run: own } = this.session.request;
    return { id: caller.id, isFresh: this.session.number !== before, isOwn: own === run };
  }
}

@A2AAgent(about('gated'))
class GatedAgent {
  @Skill({ description }) @UseGuards(SessionGuard) enter() {}
}

@Injectable({ scope: Scope.TRANSIENT })
@A2AAgent(about('transient'))
class TransientAgent {
  private calls = 0;
  @Skill({ description }) count() {
    return ++this.calls;
  }
}

/** A new class each time, with a guard, an interceptor and a pipe that only it uses. */
function enhancedAgent(id) {
  @Injectable()
  class OnlyAnn {
    canActivate = (context) => context.getArgByIndex(0).user.id === 'ann';
  }
  @A2AAgent(about(id))
  @UseGuards(OnlyAnn)
  class Enhanced {
    @Skill({ description })
    @UseInterceptors(class extends Quoting {})
    @UsePipes(class extends Shouting {})
    greet(@Input() text: string) {
      return text;
    }
  }
  return Enhanced;
}
const [ByToken, ByName, ByClass, ByValue] = ['token', 'name', 'class', 'value'].map(enhancedAgent);
const quote = { provide: 'QUOTE', useValue: '"' };

@Module({
  providers: [
    quote,
    { provide: ByToken, useFactory: async () => new ByToken() },
    { provide: 'BY_NAME', useFactory: () => new ByName() },
    { provide: Symbol('by class'), useClass: ByClass },
    { provide: 'BY_VALUE', useValue: new ByValue() },
    { provide: 'ALIAS', useExisting: ByToken },
    { provide: 'NOTHING', useValue: null },
  ],
})
class FactoriesModule {}

@Global()
@Module({ imports: [FactoriesModule], providers: [quote, DeskAgent], exports: [DeskAgent] })
class DeskModule {}

@Module({ providers: [Session, ScopedAgent, GatedAgent, TransientAgent] })
class ScopedModule {}

const everywhere = {
  canActivate: (context) => Boolean(seenByGlobals.add(context.getType())),
  intercept: (context, next) => seenByGlobals.add(context.getType()) && next.handle(),
  transform: () => 'mangled',
};
const metadata = {
  imports: [DeskModule, ScopedModule],
  providers: [APP_GUARD, APP_INTERCEPTOR, APP_PIPE].map((provide) => ({
    provide,
    useValue: everywhere,
  })),
};

let host, ann, bo;
beforeAll(async () => {
  host = await startApp({ ...metadata, options: { auth: jwtAuth } });
  ann = { token: await tokenFor('ann', [], { role: 'clerk', level: '3' }) };
  bo = { token: await tokenFor('bo', [], { role: 'clerk', level: 'high' }) };
});
afterAll(() => host.close());

describe('a skill', () => {
  test("runs through its guards, pipes and interceptors, and not the host's global ones", async () => {
    const desk = host.agent('desk', ann);
    expect(outputsOf(await desk.answer(await desk.send('hi'), 'yes'))).toEqual(['"HI ANN yes"']);
    expect([...seenByGlobals]).toEqual(['http']);
  });

  test('fails when a guard refuses it', async () => {
    const task = await host.agent('desk', ann).send('x', { skill: 'fire' });
    expect([stateOf(task), statusText(task)]).toEqual(['FAILED', 'Forbidden resource']);
    const direct = host.agent('desk', ann).send('x', { skill: 'direct' });
    await expect(direct).rejects.toThrow('Forbidden resource');
  });

  test("gets a custom parameter through that parameter's pipe", async () => {
    const level = (caller) => host.agent('desk', caller).send('x', { skill: 'level' });
    expect(outputsOf(await level(ann))).toEqual([{ level: 3 }]);
    expect(statusText(await level(bo))).toContain('numeric string is expected');
  });

  test('streams a whole Observable past an interceptor', async () => {
    expect(outputsOf(await host.agent('desk', ann).send('x', { skill: 'chunks' }))).toEqual(['ab']);
  });

  test('may have a guard that needs a request-scoped provider', async () => {
    const tasks = await Promise.all([ann, bo].map((who) => host.agent('gated', who).send('x')));
    expect(tasks.map(stateOf)).toEqual(['COMPLETED', 'FAILED']);
  });

  test('of a transient agent gets a new instance for each run', async () => {
    const count = async () => outputsOf(await host.agent('transient', ann).send('x'));
    expect([await count(), await count()]).toEqual([[1], [1]]);
  });

  test.each(['token', 'name', 'class', 'value'])(
    'of an agent provided by %s keeps its guard, pipe and interceptor',
    async (id) => {
      expect(outputsOf(await host.agent(id, ann).send('hi'))).toEqual(['"HI"']);
      expect(statusText(await host.agent(id, bo).send('hi'))).toBe('Forbidden resource');
    },
  );
});

describeOnPostgres('a resume on another replica', () => {
  let other;
  beforeAll(async () => {
    other = await startApp({ ...metadata, options: host.options });
  });
  afterAll(() => other.close());

  test('runs the pipes, the interceptors and the parameter decorators again', async () => {
    const paused = await host.agent('desk', ann).send('hi');
    const done = await other.agent('desk', ann).answer(paused, 'yes');
    expect(outputsOf(done)).toEqual(['"HI ANN yes"']);
  });

  test('asks the guards again', async () => {
    const paused = await host.agent('desk', bo).send('hi');
    banned.add('bo');
    const ended = await other.agent('desk', bo).answer(paused, 'yes');
    banned.clear();
    expect(statusText(ended)).toBe('Forbidden resource');
  });

  test('makes request-scoped providers anew, for the same caller', async () => {
    const paused = await host.agent('scoped', bo).send('pause');
    const done = await other.agent('scoped', bo).answer(paused, 'go');
    expect(outputsOf(done)).toEqual([{ id: 'bo', isFresh: true, isOwn: true }]);
  });
});
