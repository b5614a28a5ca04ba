import { Injectable } from '@nestjs/common';
import { originOf } from '../cards/card.service.js';
import { A2AConfig } from '../lib/config.js';
import { headerOf, type HttpRequest } from '../lib/http-request.js';
import { RoutePaths } from '../lib/route-paths.js';
import { isHttpUrl } from '../protocol/cards/verify-options.js';
import { A2AError } from '../protocol/errors.js';
import { compact } from '../protocol/json.js';
import { McpSettings } from './mcp.options.js';
import { ToolCatalog } from './tool-catalog.js';

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

/** Which web pages may call the endpoint, and where a client gets a token for it. */
@Injectable()
export class ProtectedResource {
  constructor(
    private readonly catalog: ToolCatalog,
    private readonly paths: RoutePaths,
    private readonly settings: McpSettings,
    private readonly config: A2AConfig,
  ) {}

  /**
   * Throws a 403 for a web page of another origin. The request's own host proves nothing, since a
   * page whose name has been pointed at our address sends that name as both.
   */
  checkOrigin(request: HttpRequest): void {
    const given = headerOf(request, 'origin');
    if (!given || (URL.canParse(given) && this.allows(new URL(given), request))) return;
    throw new A2AError(
      'PERMISSION_DENIED',
      'Pages of this Origin may not call the MCP endpoint. List it in "allowedOrigins".',
    );
  }

  /** The document of RFC 9728. */
  metadata(request: HttpRequest): object {
    const scopes = this.catalog.agents.flatMap(({ options, skills }) => [
      options,
      ...[...skills.values()].map((skill) => skill.options).filter((one) => !one.extendedCardOnly),
    ]);
    const servers = this.authorizationServers();
    const supported = [...new Set(scopes.flatMap((one) => one.scopes ?? []))];
    return compact({
      resource: this.baseOf(request) + this.paths.mcp,
      authorization_servers: servers.length > 0 ? servers : undefined,
      scopes_supported: supported.length > 0 ? supported : undefined,
      bearer_methods_supported: ['header'],
    });
  }

  /** An error's headers, with the metadata's address in a challenge for a token. */
  headersOf({ headers = {} }: A2AError, request: HttpRequest): Record<string, string> {
    const challenge = headers['WWW-Authenticate'];
    if (!challenge?.startsWith('Bearer')) return headers;
    const link = `resource_metadata="${new URL(this.baseOf(request) + this.paths.mcpMetadata).href.replaceAll('"', '%22')}"`;
    const separator = challenge === 'Bearer' ? ' ' : ', ';
    return { ...headers, 'WWW-Authenticate': challenge + separator + link };
  }

  private allows({ origin, hostname }: URL, request: HttpRequest): boolean {
    const { publicUrl } = this.config;
    if (this.settings.allowedOrigins.includes(origin)) return true;
    if (publicUrl && new URL(publicUrl).origin === origin) return true;
    // A tool on the developer's machine, such as the MCP Inspector, calls a server on that machine.
    return LOOPBACK.test(hostname) && LOOPBACK.test(new URL(originOf(request)).hostname);
  }

  private authorizationServers(): string[] {
    const { auth, signIn } = this.config.options;
    const issuers = auth !== 'none' && 'jwt' in auth ? auth.jwt.issuer : signIn?.issuer;
    return this.settings.authorizationServers ?? [issuers ?? []].flat().filter(isHttpUrl);
  }

  private baseOf(request: HttpRequest): string {
    return this.config.publicUrl ?? originOf(request);
  }
}
