import { Injectable, RequestMethod } from '@nestjs/common';
import { ApplicationConfig } from '@nestjs/core';
import { A2AConfig, toPathPrefix } from './config.js';

export const ROOT_CARD_PATHS = ['/.well-known/agent-card.json', '/.well-known/agent.json'];

/** Routers take no `..` or empty segment literally, and give other punctuation a meaning. */
export const isPlainPath = (path: string): boolean => /^(\/\.?[\w~-][\w.~-]*)*$/.test(path);

/** Where the host has mounted our routes. Its prefix is final only once it starts. */
@Injectable()
export class RoutePaths {
  constructor(
    private readonly host: ApplicationConfig,
    private readonly config: A2AConfig,
  ) {}

  /** What comes before one of our routes, such as `/a2a/:agent`, in a request's path. */
  before(route: string, method: RequestMethod): string {
    const { prefix } = this.config;
    const isExcluded = this.host
      .getGlobalPrefixOptions()
      .exclude?.some(
        ({ requestMethod, pathRegex }) =>
          [method, RequestMethod.ALL, -1].includes(requestMethod) && pathRegex.test(prefix + route),
      );
    return isExcluded ? prefix : toPathPrefix(this.host.getGlobalPrefix()) + prefix;
  }

  /** The MCP endpoint's whole path, in an app that has one. */
  get mcp(): string {
    const route = (this.config.mcpPath ?? '').slice(this.config.prefix.length);
    return this.before(route, RequestMethod.POST) + route;
  }

  /** Where RFC 9728 puts that endpoint's metadata. */
  get mcpMetadata(): string {
    return `/.well-known/oauth-protected-resource${this.mcp}`;
  }

  /** Clients look for the well-known paths, and under `root` the default agent, with no prefix. */
  keepRootRoutesAtRoot(): void {
    const options = this.host.getGlobalPrefixOptions();
    const wellKnown = [...ROOT_CARD_PATHS, ...(this.config.mcpPath ? [this.mcpMetadata] : [])];
    const roots = wellKnown.map((path) => ({
      path,
      requestMethod: RequestMethod.GET,
      pathRegex: new RegExp(`^${path.replaceAll('.', '\\.')}/?$`),
    }));
    if (this.config.options.root) {
      roots.push({ path: '/', requestMethod: RequestMethod.POST, pathRegex: /^\/$/ });
    }
    this.host.setGlobalPrefixOptions({
      ...options,
      exclude: [...(options.exclude ?? []), ...roots],
    });
  }
}
