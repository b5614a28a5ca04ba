import { Injectable, type CanActivate, type ExecutionContext, type Type } from '@nestjs/common';
import { ModuleRef } from '@nestjs/core';
import { isObservable, lastValueFrom } from 'rxjs';
import { toCaller, type Caller, type CallerInput } from '../common/caller.js';
import { A2AConfig } from '../common/config.js';
import { headerOf, type HttpRequest } from '../common/http-request.js';
import type { AuthOptions } from '../common/options.js';
import { A2AError } from '../protocol/errors.js';
import { JwtVerifier } from './jwt-verifier.js';

type Identified = CallerInput | undefined;
type GuardAuth = Extract<AuthOptions, { guard: unknown }>;

const ANONYMOUS = toCaller({ id: 'anonymous' });

/** Says who made a request, in the way that the `auth` option asks for. */
@Injectable()
export class Authenticator {
  private readonly auth: Exclude<AuthOptions, { jwt: unknown }>;
  private guard: CanActivate | undefined;

  constructor(
    private readonly moduleRef: ModuleRef,
    { options: { auth } }: A2AConfig,
  ) {
    this.auth = auth !== 'none' && 'jwt' in auth ? new JwtVerifier(auth.jwt) : auth;
  }

  /** Finds or makes the app's own guard. Call it once every provider has been made. */
  async load(): Promise<void> {
    if (this.auth === 'none' || !('guard' in this.auth)) return;
    const { guard } = this.auth;
    this.guard = typeof guard === 'function' ? await this.instanceOf(guard) : guard;
  }

  /** Throws a 401 unless the request has a caller. */
  async identify(context: ExecutionContext): Promise<Caller> {
    const { auth } = this;
    if (auth === 'none') return ANONYMOUS;
    const request = context.getArgByIndex<HttpRequest>(0);
    const caller = await ('guard' in auth
      ? this.byGuard(auth, context)
      : auth.verify(tokenOf(request)));
    if (caller) return toCaller(caller);
    throw unauthenticated(
      'The credentials are invalid or have expired.',
      'Bearer error="invalid_token"',
    );
  }

  private async byGuard(auth: GuardAuth, context: ExecutionContext): Promise<Identified> {
    const verdict = await this.guard?.canActivate(context);
    const passed = isObservable(verdict) ? await lastValueFrom(verdict) : verdict;
    return passed ? auth.toCaller(context.getArgByIndex<HttpRequest>(0).user) : undefined;
  }

  /** One that the app provides may have dependencies that only its own module can see. */
  private async instanceOf(type: Type<CanActivate>): Promise<CanActivate> {
    try {
      return this.moduleRef.get(type, { strict: false });
    } catch {
      return this.moduleRef.create(type).catch((cause: unknown) => {
        throw new Error(`Cannot make auth.guard. List ${type.name} in a module's providers.`, {
          cause,
        });
      });
    }
  }
}

function tokenOf(request: HttpRequest): string {
  const token = /^bearer\s+(\S+)$/i.exec(headerOf(request, 'authorization'))?.[1];
  if (token) return token;
  throw unauthenticated('Send a token in the header "Authorization: Bearer <token>".', 'Bearer');
}

function unauthenticated(message: string, challenge: string): A2AError {
  return new A2AError('UNAUTHENTICATED', message, { headers: { 'WWW-Authenticate': challenge } });
}
