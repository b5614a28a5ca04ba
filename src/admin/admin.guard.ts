import { Injectable, SetMetadata, type CanActivate, type ExecutionContext } from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import { hasScopes, requireScopes } from '../api/caller.js';
import { A2AConfig } from '../lib/config.js';
import { callerOf, type HttpRequest } from '../lib/http-request.js';

type Right = 'scope' | 'readScope';

const NEEDS = Symbol('needs');

/** For a route whose method does not say which of the `admin` option's scopes it takes. */
export const Needs = (right: Right): MethodDecorator => SetMetadata(NEEDS, right);

/** After `CallerGuard`: the admin scope may do anything, and the read-only scope may GET. */
@Injectable()
export class AdminGuard implements CanActivate {
  constructor(
    private readonly config: A2AConfig,
    private readonly reflector: Reflector,
  ) {}

  canActivate(context: ExecutionContext): boolean {
    const { admin } = this.config.options;
    if (!admin) return false;
    const request = context.getArgByIndex<HttpRequest>(0);
    const caller = callerOf(request);
    const needs = this.reflector.get<Right | undefined>(NEEDS, context.getHandler());
    const onlyLooks = needs
      ? needs === 'readScope'
      : request.method === 'GET' || request.method === 'HEAD';
    if (onlyLooks && admin.readScope && hasScopes(caller, [admin.readScope])) return true;
    requireScopes(caller, [admin.scope]);
    return true;
  }
}
