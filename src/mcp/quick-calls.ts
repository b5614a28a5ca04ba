import {
  isJSONRPCRequest,
  PerRequestHTTPServerTransport,
  PROTOCOL_VERSION_META_KEY,
  SUPPORTED_PROTOCOL_VERSIONS,
  type JSONRPCMessage,
  type JSONRPCRequest,
  type RequestId,
} from '@modelcontextprotocol/server';
import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { headerOf, type HttpRequest } from '../lib/http-request.js';
import type { McpExchange } from './exchange.js';
import { McpServers } from './servers.js';

const REVISION = '2026-07-28';

type Classification = ConstructorParameters<
  typeof PerRequestHTTPServerTransport
>[0]['classification'];

interface Pending {
  exchange: McpExchange;
  hasReachedTool: boolean;
  resolve(reply: JSONRPCMessage | undefined): void;
}

/** Carries many callers' requests to one server, each under an id of its own. */
class SharedTransport extends PerRequestHTTPServerTransport {
  private readonly pending = new Map<RequestId | undefined, Pending>();
  private lastId = 0;

  constructor(private readonly classification: Classification) {
    super({ classification });
  }

  /** The reply, or `undefined` if the server refused the request before any tool saw it. */
  ask(request: JSONRPCRequest, exchange: McpExchange): Promise<JSONRPCMessage | undefined> {
    const id = ++this.lastId;
    return new Promise((resolve) => {
      this.pending.set(id, { exchange, hasReachedTool: false, resolve });
      this.onmessage?.({ ...request, id }, { classification: this.classification });
    });
  }

  exchangeOf(id: RequestId): McpExchange {
    const pending = this.pending.get(id) as Pending;
    pending.hasReachedTool = true;
    return pending.exchange;
  }

  override send(reply: JSONRPCMessage): Promise<void> {
    const { id } = reply as { id?: RequestId };
    const pending = this.pending.get(id);
    this.pending.delete(id);
    pending?.resolve(pending.hasReachedTool ? reply : undefined);
    return Promise.resolve();
  }
}

/**
 * A short way for the common request: a well-formed call that wants no progress. The SDK's HTTP
 * handler makes a server and two web streams for each request, which costs as much as a whole task.
 * Anything else is left to that handler, which knows the status that each fault gets.
 */
@Injectable()
export class QuickCalls implements OnApplicationBootstrap {
  private readonly current = new SharedTransport({ era: 'modern', revision: REVISION });
  private readonly earlier = new SharedTransport({ era: 'legacy' });

  constructor(private readonly servers: McpServers) {}

  async onApplicationBootstrap(): Promise<void> {
    for (const transport of [this.current, this.earlier]) {
      const versions = transport === this.current ? [REVISION] : SUPPORTED_PROTOCOL_VERSIONS;
      await this.servers.forCalls((id) => transport.exchangeOf(id), versions).connect(transport);
    }
  }

  /** The JSON-RPC reply, or `undefined` for a request that is not for this way, and has had no effect. */
  async answer(request: HttpRequest, exchange: McpExchange): Promise<object | undefined> {
    const { body } = exchange;
    if (body.method !== 'tools/call' || !isJSONRPCRequest(body)) return undefined;
    const reply = await this.transportFor(request, body)?.ask(body, exchange);
    return reply && Object.assign(reply, { id: body.id });
  }

  private transportFor(
    request: HttpRequest,
    { params }: JSONRPCRequest,
  ): SharedTransport | undefined {
    const version = headerOf(request, 'mcp-protocol-version');
    const claimed = params?._meta?.[PROTOCOL_VERSION_META_KEY];
    if (claimed === undefined)
      return SUPPORTED_PROTOCOL_VERSIONS.includes(version) && version < REVISION
        ? this.earlier
        : undefined;
    const isConsistent =
      claimed === REVISION &&
      version === REVISION &&
      headerOf(request, 'mcp-method') === 'tools/call' &&
      headerOf(request, 'mcp-name') === params?.name;
    return isConsistent ? this.current : undefined;
  }
}
