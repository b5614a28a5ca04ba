import { Injectable, SetMetadata, type CanActivate, type ExecutionContext } from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import { hasScopes, requireScopes } from '../api/caller.js';
import { A2AConfig } from '../lib/config.js';
import { callerOf, type HttpRequest } from '../lib/http-request.js';

type Right = 'scope' | 'readScope';

const NEEDS = Symbol('needs');

/**
 * Says which admin scope a route needs, where its HTTP method would mislead: a check is a POST that
 * only reads, and an export is a GET that needs the full scope.
 */
export const NeedsScope = (right: Right): MethodDecorator => SetMetadata(NEEDS, right);

/**
 * Lets a caller with the admin scope do anything, and one with the read-only scope read. It must
 * come after `CallerGuard`, which identifies the caller.
 */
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
