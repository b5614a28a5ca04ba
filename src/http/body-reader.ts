import type { IncomingHttpHeaders, IncomingMessage as Request } from 'node:http';
import { Injectable, RequestMethod } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import { parse as parseContentType } from 'content-type';
import getRawBody, { type RawBodyError } from 'raw-body';
import { AgentRegistry } from '../agents/agent-registry.js';
import { A2AConfig } from '../lib/config.js';
import {
  headerOf,
  HIDDEN_HEADERS,
  rawRequest,
  type HidingHeaders,
  type HttpRequest,
} from '../lib/http-request.js';
import { RoutePaths } from '../lib/route-paths.js';
import { A2AError } from '../protocol/errors.js';
import { checkDepth } from '../tasks/admission/json-depth.js';
import { whenAdapterIsSet } from './when-adapter-is-set.js';

type Next = () => void;
type FastifyRequest = {
  raw: Request;
  params: HttpRequest['params'];
  routeOptions: { url?: string };
};

interface FastifyInstance {
  addHook(
    name: 'onRequest',
    hook: (request: FastifyRequest, reply: unknown, next: Next) => void,
  ): void;
}

const BODY_HEADERS = [
  'content-type',
  'content-length',
  'content-encoding',
  'transfer-encoding',
] as const;
/** Enough for `null` with a byte-order mark and white space around it. */
const SHORT_BYTES = 32;
const UTF8 = new TextDecoder('utf-8', { fatal: true });
const JSON_TYPES = ['application/json', 'application/a2a+json'];

/**
 * Reads the bodies of our routes, after their guards and under our own limits. The host's parser
 * would run before the guards, and under the host's limit. So a middleware hides the body's headers
 * from it, and the request seems to have no body until `read` is called.
 */
@Injectable()
export class BodyReader {
  private ownPaths: string[] | undefined;
  private mcpPath: string | undefined;

  /**
   * Installs the middleware. The constructor is the only place that runs before the host adds its
   * parser.
   */
  constructor(
    host: HttpAdapterHost,
    private readonly paths: RoutePaths,
    private readonly registry: AgentRegistry,
    private readonly config: A2AConfig,
  ) {
    const install = (): void => {
      const adapter = host.httpAdapter;
      if (adapter?.getType() === 'fastify') {
        adapter.getInstance<FastifyInstance>().addHook('onRequest', (request, _, next) => {
          // By now Fastify has chosen a route, whose pattern stands for the path.
          const { url = '' } = request.routeOptions;
          if (this.isOwn(request.raw.method, url)) {
            hideBody(request.raw.headers);
            allowTrailingSlash(url, request);
          }
          next();
        });
      } else {
        adapter?.use((request: Request, _: unknown, next: Next) => {
          if (this.isOwn(request.method, request.url ?? '')) hideBody(request.headers);
          next();
        });
      }
    };
    whenAdapterIsSet(host, install);
  }

  /** The body's JSON, or `undefined` if it is blank. */
  async read(request: HttpRequest): Promise<unknown> {
    const raw = rawRequest(request);
    revealBody(raw.headers);
    // The body may have been read by a parser that was in place before Nest, such as a serverless
    // platform's.
    if (!raw.readable && request.body !== undefined) return request.body;
    const bytes = await this.bytesOf(raw);
    // A body that says nothing needs no Content-Type.
    const short = bytes.length <= SHORT_BYTES ? bytes.toString().trim() : undefined;
    if (short === '') return undefined;
    if (short === 'null') return null;
    const { type, parameters } = parseContentType(headerOf(request, 'content-type'));
    if (!JSON_TYPES.includes(type)) {
      throw new A2AError(
        'CONTENT_TYPE_NOT_SUPPORTED',
        'The Content-Type must be application/json or application/a2a+json.',
      );
    }
    if (!/^(identity)?$/i.test(headerOf(request, 'content-encoding'))) {
      throw new A2AError('CONTENT_TYPE_NOT_SUPPORTED', 'Send the body with no Content-Encoding.');
    }
    const charset = parameters.charset || 'utf-8';
    try {
      const decoder = charset === 'utf-8' ? UTF8 : new TextDecoder(charset, { fatal: true });
      return JSON.parse(decoder.decode(bytes));
    } catch (error) {
      const problem =
        error instanceof SyntaxError ? 'valid JSON' : `text in the charset ${charset}`;
      throw new A2AError('PARSE_ERROR', `The body is not ${problem}.`);
    }
  }

  /** For a route that does not pass `Admission`. */
  checkDepth(body: unknown): void {
    checkDepth(body, this.config.limits.jsonDepth);
  }

  private async bytesOf(raw: Request): Promise<Buffer> {
    const limit = this.config.limits.bodyBytes;
    try {
      return await getRawBody(raw, { limit, length: raw.headers['content-length'] });
    } catch (error) {
      // Unless the rest is taken, a client that is still sending never reads the reply.
      raw.resume();
      if ((error as RawBodyError).type !== 'entity.too.large') {
        throw new A2AError('PARSE_ERROR', 'The body did not arrive whole.');
      }
      throw new A2AError(
        'BODY_TOO_LARGE',
        `The body is larger than the limit of ${limit} bytes (limits.bodyBytes).`,
      );
    }
  }

  /** Whether a request with this method and URL is for one of our routes. */
  isOwn(method: string | undefined, url: string): boolean {
    if (this.config.options.root && method === 'POST' && /^\/(\?|$)/.test(url)) return true;
    const path = url.toLowerCase();
    // The MCP path must match exactly, since the host may have routes of its own below it.
    if (
      this.config.mcpPath &&
      path.replace(/\/?(\?.*)?$/s, '') === (this.mcpPath ??= this.paths.mcp.toLowerCase())
    )
      return true;
    return (this.ownPaths ??= this.findOwnPaths()).some(
      (own) => path.startsWith(own) && '/?'.includes(path.charAt(own.length)),
    );
  }

  /**
   * The paths of our routes. Each agent's is listed, since the host may have routes of its own
   * under `/a2a`.
   */
  private findOwnPaths(): string[] {
    const before = (route: string): string => this.paths.before(route, RequestMethod.POST);
    const ids = [':agent', ...this.registry.agents.map(({ id }) => id)];
    const paths = ['/a2a/:agent', '/a2a/:agent/:action'].flatMap((route) =>
      ids.map((id) => `${before(route)}/a2a/${id}`),
    );
    if (this.config.options.admin) paths.push(`${before('/a2a-admin/tasks')}/a2a-admin`);
    if (this.config.options.approvals === true)
      paths.push(`${before('/a2a-approvals/:id')}/a2a-approvals`);
    return [...new Set(paths.map((path) => path.toLowerCase()))];
  }
}

function hideBody(headers: HidingHeaders): void {
  const hidden: IncomingHttpHeaders = (headers[HIDDEN_HEADERS] = {});
  for (const name of BODY_HEADERS) {
    if (headers[name] === undefined) continue;
    hidden[name] = headers[name];
    headers[name] = undefined;
  }
}

function revealBody(headers: HidingHeaders): void {
  Object.assign(headers, headers[HIDDEN_HEADERS]);
}

/**
 * Fastify gives the slash after an agent as an empty `action`, which Nest answers with a 404. A
 * route of its own would be a duplicate in a host that has `ignoreTrailingSlash` on.
 */
function allowTrailingSlash(route: string, { raw, params }: FastifyRequest): void {
  const isSlash = raw.method === 'POST' && params.action === '';
  if (isSlash && route.endsWith('/:agent/:action')) delete params.action;
}
