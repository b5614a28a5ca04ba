import {
  HttpException,
  Inject,
  Injectable,
  type CanActivate,
  type ExecutionContext,
} from '@nestjs/common';
import { ModuleRef } from '@nestjs/core';
import { toCaller, type Caller, type CallerInput } from '../api/caller.js';
import { A2AConfig } from '../lib/config.js';
import type { HeaderReader, HttpRequest } from '../lib/http-request.js';
import type { AuthOptions } from '../api/options.js';
import { A2AError } from '../protocol/errors.js';
import { ApiKeys } from './api-keys.js';
import { APP_MODULE_REF, loadHostGuard, passes } from './host-guard.js';
import { JwtVerifier } from './jwt-verifier.js';
import { badApiKey, invalidToken, missingToken } from './unauthenticated.js';

type Identified = CallerInput | undefined;
type GuardAuth = Extract<AuthOptions, { guard: unknown }>;

const ANONYMOUS = toCaller({ id: 'anonymous' });

/** Says who made a request, in the way that the `auth` option asks for. */
@Injectable()
export class Authenticator {
  private readonly auth: AuthOptions;
  private readonly tokens: Extract<AuthOptions, { verify: unknown }> | undefined;
  private readonly apiKeys: ApiKeys | undefined;
  private guard: CanActivate | undefined;

  constructor(
    @Inject(APP_MODULE_REF) private readonly moduleRef: ModuleRef,
    { options: { auth } }: A2AConfig,
  ) {
    this.auth = auth;
    if (auth === 'none') return;
    if ('jwt' in auth) this.tokens = new JwtVerifier(auth.jwt);
    if ('verify' in auth) this.tokens = auth;
    if ('apiKey' in auth && auth.apiKey) this.apiKeys = new ApiKeys(auth.apiKey);
  }

  /** Finds or makes the app's own guard. Call it once every provider has been made. */
  async load(): Promise<void> {
    if (this.auth === 'none' || !('guard' in this.auth)) return;
    this.guard = await loadHostGuard(this.auth.guard, this.moduleRef);
  }

  /** Throws a 401 unless the request has a caller. `auth.guard` needs an HTTP request's context. */
  async identify(header: HeaderReader, context?: ExecutionContext): Promise<Caller> {
    const { auth, apiKeys, tokens } = this;
    if (auth === 'none') return ANONYMOUS;
    if (apiKeys) {
      const key = header(apiKeys.header.toLowerCase() as Lowercase<string>);
      if (key) return byApiKey(apiKeys, key);
      if (!tokens) throw badApiKey(apiKeys.header, false);
    }
    const authorization = header('authorization');
    const token = /^bearer\s+(\S+)$/i.exec(authorization)?.[1];
    let caller: Identified;
    try {
      if ('guard' in auth) caller = context && (await this.byGuard(auth, context));
      else if (token) caller = await tokens?.verify(token);
      else throw missingToken();
    } catch (error) {
      throw token ? withoutToken(error, token) : error;
    }
    if (!caller) throw invalidToken();
    return toCaller(caller);
  }

  private async byGuard(auth: GuardAuth, context: ExecutionContext): Promise<Identified> {
    if (!this.guard || !(await passes(this.guard, context))) return undefined;
    const { user } = context.getArgByIndex<HttpRequest>(0);
    // A guard that honours a `@Public()` in `routeDecorators` lets anyone through, with no user.
    if (!user) throw invalidToken('The guard of "auth" set no request.user.');
    return auth.toCaller(user);
  }
}

async function byApiKey(apiKeys: ApiKeys, key: string): Promise<Caller> {
  const caller = await apiKeys.verify(key).catch((error: unknown) => {
    throw withoutToken(error, key);
  });
  if (!caller) throw badApiKey(apiKeys.header, true);
  return toCaller(caller);
}

/**
 * Takes the token or key out of an error that is about to be logged, since the app's own code may
 * have quoted it.
 */
function withoutToken(error: unknown, token: string): unknown {
  if (error instanceof A2AError) return error;
  if (error instanceof HttpException && error.getStatus() < 500) return error;
  const told = String((error as Error | undefined)?.stack ?? error);
  const stack = told.replaceAll(token, '[token]').replaceAll(encodeURIComponent(token), '[token]');
  if (error instanceof HttpException) return Object.assign(error, { stack });
  const message = 'The code in "auth" threw. For a bad token it should give undefined.';
  return Object.assign(new Error(message), { stack: `${message}\n${stack}` });
}
