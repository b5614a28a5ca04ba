import {
  CLIENT_CAPABILITIES_META_KEY,
  createMcpHandler,
  isLegacyRequest,
  PROTOCOL_VERSION_META_KEY,
  WebStandardStreamableHTTPServerTransport,
  type ClientCapabilities,
} from '@modelcontextprotocol/server';
import { TASKS_EXTENSION_ID } from '@modelcontextprotocol/server/ext/tasks';
import { Injectable } from '@nestjs/common';
import { BodyReader } from '../http/body-reader.js';
import { publicError, rpcError } from '../http/errors.js';
import { McpRoutes } from '../http/mcp.controller.js';
import { reply, replyJson } from '../http/reply.js';
import { extensionsOf } from '../http/service-parameters.js';
import { onClose, SseStreams } from '../http/sse.js';
import { A2AConfig } from '../lib/config.js';
import { callerOf, headerOf, type HttpRequest, type HttpResponse } from '../lib/http-request.js';
import { A2AError } from '../protocol/errors.js';
import { isJsonObject } from '../protocol/json.js';
import type { JsonObject } from '../protocol/model.js';
import type { McpExchange } from './exchange.js';
import { ProtectedResource } from './protected-resource.js';
import { QuickCalls } from './quick-calls.js';
import { McpServers } from './servers.js';

/** The SDK reads no more of a request than these, its method and the body that it is given. */
const HEADERS = ['accept', 'mcp-protocol-version', 'mcp-method', 'mcp-name'] as const;

/** Hands each HTTP request to the SDK, once it has passed our own guards and limits. */
@Injectable()
export class McpEndpoint extends McpRoutes {
  private readonly exchanges = new WeakMap<Request, McpExchange>();
  /** For 2026-07-28. Our own streams send the keep-alives. */
  private readonly handler = createMcpHandler(
    ({ requestInfo }) =>
      this.servers.forRequest(this.exchanges.get(requestInfo as Request) as McpExchange),
    { legacy: 'reject', keepAliveMs: 0 },
  );

  constructor(
    private readonly servers: McpServers,
    private readonly quickCalls: QuickCalls,
    private readonly resource: ProtectedResource,
    private readonly bodies: BodyReader,
    private readonly streams: SseStreams,
    private readonly config: A2AConfig,
  ) {
    super();
  }

  async serve(request: HttpRequest, response: HttpResponse): Promise<void> {
    this.resource.checkOrigin(request);
    if (request.method !== 'POST') {
      const error = { code: -32000, message: 'This server keeps no session. Use POST.' };
      return replyJson(response, 405, { jsonrpc: '2.0', id: null, error }, { Allow: 'POST' });
    }
    const body = await this.readMessage(request);
    try {
      await this.answer(request, response, body);
    } catch (error) {
      this.refuse(request, response, error, body.id);
    }
  }

  describe(request: HttpRequest, response: HttpResponse): void {
    replyJson(response, 200, this.resource.metadata(request), { 'Cache-Control': 'max-age=300' });
  }

  refuse(request: HttpRequest, response: HttpResponse, thrown: unknown, id?: unknown): void {
    const error = publicError(thrown);
    const isMediaType = error.reason === 'CONTENT_TYPE_NOT_SUPPORTED';
    const body = {
      jsonrpc: '2.0',
      id: typeof id === 'string' || typeof id === 'number' ? id : null,
      error: { code: isMediaType ? -32000 : error.code, message: error.message },
    };
    replyJson(
      response,
      isMediaType ? 415 : error.status,
      body,
      this.resource.headersOf(error, request),
    );
  }

  private async readMessage(request: HttpRequest): Promise<JsonObject> {
    const body = await this.bodies.read(request);
    if (body === undefined) throw new A2AError('PARSE_ERROR', 'The body is empty.');
    if (!isJsonObject(body))
      throw new A2AError('INVALID_REQUEST', 'The body must be one JSON-RPC message, and no batch.');
    return body;
  }

  private async answer(
    request: HttpRequest,
    response: HttpResponse,
    body: JsonObject,
  ): Promise<void> {
    this.bodies.checkDepth(body);
    const meta = metaOf(body);
    const exchange = exchangeOf(request, response, body, meta);
    const isStream = meta.progressToken !== undefined || body.method === 'subscriptions/listen';
    if (isStream) this.streams.admit(this.config.ownerOf('', exchange.caller).owner, response);
    const quick = isStream ? undefined : await this.quickCalls.answer(request, exchange);
    if (exchange.refusal) throw exchange.refusal;
    if (quick) return replyJson(response, 200, quick);

    const answer = await this.askSdk(webRequestOf(request), exchange, isStream);
    const type = answer.headers.get('Content-Type') ?? 'application/json';
    if (!answer.body || !type.startsWith('text/event-stream')) {
      const text = await answer.text();
      if (exchange.refusal) throw exchange.refusal;
      return reply(response, answer.status, { 'Content-Type': type }, text);
    }
    await this.stream(response, answer.body.getReader(), exchange);
  }

  private async askSdk(
    request: Request,
    exchange: McpExchange,
    isStream: boolean,
  ): Promise<Response> {
    const parsedBody = exchange.body;
    if (!(await isLegacyRequest(request, parsedBody))) {
      this.exchanges.set(request, exchange);
      return this.handler.fetch(request, { parsedBody });
    }
    const transport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: undefined,
      enableJsonResponse: !isStream,
      keepAliveMs: 0,
    });
    await this.servers.forRequest(exchange).connect(transport);
    return transport.handleRequest(request, { parsedBody });
  }

  /**
   * Streams the SDK's reply. The HTTP status is held back until the first event, since until then
   * the call may yet be refused.
   */
  private async stream(
    response: HttpResponse,
    events: ReadableStreamDefaultReader<Uint8Array>,
    exchange: McpExchange,
  ): Promise<void> {
    const close = (): void => void events.cancel().catch(() => undefined);
    const read = async (): Promise<Buffer[] | undefined> => {
      const { value } = await events.read();
      return value && [Buffer.from(value)];
    };
    onClose(response, close);
    const pending = [await read()];
    if (exchange.refusal) throw exchange.refusal;
    this.streams.send(response, {
      next: async () => pending.pop() ?? read(),
      failure: (error) => ({ jsonrpc: '2.0', id: null, error: rpcError(publicError(error)) }),
      close,
    });
  }
}

function metaOf({ params }: JsonObject): JsonObject {
  return isJsonObject(params) && isJsonObject(params._meta) ? params._meta : {};
}

/**
 * Before 2026-07-28 a client declares its capabilities only to a session. We keep none, so such a
 * client counts as having neither forms nor tasks.
 */
function exchangeOf(
  request: HttpRequest,
  response: HttpResponse,
  body: JsonObject,
  meta: JsonObject,
): McpExchange {
  const { elicitation, extensions } = Object(
    PROTOCOL_VERSION_META_KEY in meta && meta[CLIENT_CAPABILITIES_META_KEY],
  ) as ClientCapabilities;
  return {
    caller: callerOf(request),
    body,
    traceCarrier: typeof meta.traceparent === 'string' ? meta : request.headers,
    extensions: extensionsOf((name) => headerOf(request, name)),
    // With neither mode named, a client means forms.
    canElicit: isJsonObject(elicitation) && ('form' in elicitation || !('url' in elicitation)),
    hasTasks: isJsonObject(extensions) && TASKS_EXTENSION_ID in extensions,
    onHangUp: (listener) => onClose(response, listener),
  };
}

function webRequestOf(request: HttpRequest): Request {
  const headers: Record<string, string> = { 'content-type': 'application/json' };
  for (const name of HEADERS) if (request.headers[name]) headers[name] = headerOf(request, name);
  return new Request('http://localhost/', { method: 'POST', headers });
}
