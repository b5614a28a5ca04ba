import { Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import { A2AConfig } from '../../lib/config.js';

interface Fastify {
  addHook(name: 'onRequest', hook: (request: RoutedRequest) => Promise<void>): void;
}

interface RoutedRequest {
  params: { file?: string; id?: string };
  routeOptions: { url?: string };
}

const PAGE_FILE_ROUTE = /\/(a2a-admin\/console|a2a-approvals\/inbox)\/:file$/;

/**
 * Makes `console/` and `a2a-approvals/` work on Fastify, which matches them to `console/:file` and
 * `a2a-approvals/:id` with an empty parameter, for which Nest answers 404. A route of their own
 * would not help, since Nest strips a trailing slash from a route's path.
 */
@Injectable()
export class TrailingSlash implements OnModuleInit {
  constructor(
    private readonly host: HttpAdapterHost,
    private readonly config: A2AConfig,
  ) {}

  onModuleInit(): void {
    const adapter = this.host.httpAdapter;
    const { admin, approvals } = this.config.options;
    if (!(admin || approvals) || adapter?.getType() !== 'fastify') return;
    adapter.getInstance<Fastify>().addHook('onRequest', async (request) => {
      const { params, routeOptions } = request;
      const route = routeOptions.url ?? '';
      if (params.file === '' && PAGE_FILE_ROUTE.test(route)) params.file = 'index.html';
      if (params.id === '' && route.endsWith('/a2a-approvals/:id')) delete params.id;
    });
  }
}
