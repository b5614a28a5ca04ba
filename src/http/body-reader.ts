import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import { Injectable, RequestMethod } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import getRawBody, { type RawBodyError } from 'raw-body';
import { A2AConfig } from '../common/config.js';
import { headerOf, rawRequest, type HttpRequest } from '../common/http-request.js';
import { RoutePaths } from '../common/route-paths.js';
import { A2AError } from '../protocol/errors.js';

type Next = () => void;
type Request = IncomingMessage & { [HIDDEN]?: IncomingHttpHeaders };

interface FastifyInstance {
  addHook(
    name: 'onRequest',
    hook: (request: { raw: Request }, reply: unknown, next: Next) => void,
  ): void;
}

const HIDDEN = Symbol('hidden headers');
const BODY_HEADERS = ['content-type', 'content-length', 'transfer-encoding'] as const;
const JSON_TYPE = /^application\/(a2a\+)?json\s*(;|$)/i;

/**
 * Reads the bodies of our routes, after their guards and under our own limits. The host's parser
 * would run before the guards, under its limit, so until then the request seems to have no body.
 */
@Injectable()
export class BodyReader {
  private ownPaths: string[] | undefined;

  /** From the constructor, which is the only time to get ahead of the host's parser. */
  constructor(
    host: HttpAdapterHost,
    private readonly paths: RoutePaths,
    private readonly config: A2AConfig,
  ) {
    const install = (): void => {
      const adapter = host.httpAdapter;
      if (adapter?.getType() === 'fastify') {
        adapter
          .getInstance<FastifyInstance>()
          .addHook('onRequest', ({ raw }, _, next) => this.hide(raw, next));
      } else {
        adapter?.use((request: Request, _: unknown, next: Next) => this.hide(request, next));
      }
    };
    if (host.httpAdapter) install();
    else host.init$.subscribe(install);
  }

  /** The body's JSON, or `undefined` if it is empty. */
  async read(request: HttpRequest): Promise<unknown> {
    const raw: Request = rawRequest(request);
    Object.assign(raw.headers, raw[HIDDEN]);
    // A parser that was in place before Nest was, such as a serverless platform's.
    if (!raw.readable && request.body !== undefined) return request.body;
    const bytes = await this.bytesOf(raw);
    if (bytes.length === 0) return undefined;
    const type = headerOf(request, 'content-type');
    if (!JSON_TYPE.test(type)) {
      throw new A2AError(
        'CONTENT_TYPE_NOT_SUPPORTED',
        'The Content-Type must be application/json or application/a2a+json.',
      );
    }
    const charset = /charset\s*=\s*"?([\w-]+)/i.exec(type)?.[1] ?? 'utf-8';
    try {
      return JSON.parse(new TextDecoder(charset, { fatal: true }).decode(bytes));
    } catch (error) {
      const problem =
        error instanceof SyntaxError ? 'valid JSON' : `text in the charset ${charset}`;
      throw new A2AError('PARSE_ERROR', `The body is not ${problem}.`);
    }
  }

  /** Apart from `read`, so that the refusal can carry the request's id. */
  checkDepth(body: unknown): void {
    const { jsonDepth } = this.config.limits;
    if (!isDeeperThan(body, jsonDepth)) return;
    throw new A2AError(
      'INVALID_PARAMS',
      `The JSON is nested deeper than the depth limit of ${jsonDepth} (limits.jsonDepth).`,
    );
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

  private hide(request: Request, next: Next): void {
    const { headers, url = '' } = request;
    const path = url.toLowerCase();
    if ((this.ownPaths ??= this.findOwnPaths()).some((own) => path.startsWith(own))) {
      const hidden: IncomingHttpHeaders = (request[HIDDEN] = {});
      for (const name of BODY_HEADERS) {
        if (headers[name] === undefined) continue;
        hidden[name] = headers[name];
        headers[name] = undefined;
      }
    }
    next();
  }

  private findOwnPaths(): string[] {
    const routes = [
      ['/a2a/', ':agent'],
      ['/a2a/', ':agent/:action'],
    ];
    if (this.config.options.admin) routes.push(['/a2a-admin/', 'tasks']);
    return routes.map(([start = '', rest]) =>
      (this.paths.before(start + rest, RequestMethod.POST) + start).toLowerCase(),
    );
  }
}

function isDeeperThan(value: unknown, depth: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return depth === 0 || Object.values(value).some((inner) => isDeeperThan(inner, depth - 1));
}
