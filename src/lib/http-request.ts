import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from 'node:http';
import type { Caller } from '../api/caller.js';

/** Where `BodyReader` keeps the headers that it hides from the host's parser. */
export const HIDDEN_HEADERS = Symbol('hidden headers');

export type HidingHeaders = IncomingHttpHeaders & { [HIDDEN_HEADERS]?: IncomingHttpHeaders };

/** What we use of an Express or a Fastify request. */
export interface HttpRequest {
  method: string;
  headers: HidingHeaders;
  params: Record<string, string | undefined>;
  query: Record<string, unknown>;
  /** With `host`, from the forwarded headers only if the app trusts its proxy. */
  protocol: string;
  host: string;
  body?: unknown;
  user?: unknown;
  /** Set by `CallerGuard`. */
  a2aCaller?: Caller;
  /** Fastify's. An Express request is its own. */
  raw?: IncomingMessage;
}

interface FastifyReply {
  raw: ServerResponse;
  code(status: number): FastifyReply;
  headers(headers: object): FastifyReply;
  getHeader: ServerResponse['getHeader'];
  getHeaders(): object;
  send(body?: string): unknown;
  hijack(): unknown;
}

/** An Express response, or a Fastify reply. */
export type HttpResponse = ServerResponse | FastifyReply;

export function rawRequest(request: HttpRequest): IncomingMessage {
  return request.raw ?? (request as unknown as IncomingMessage);
}

export function rawResponse(response: HttpResponse): ServerResponse {
  return 'raw' in response ? response.raw : response;
}

/** Gives a header of an HTTP request or an entry of gRPC metadata, as `headerOf` does. */
export type HeaderReader = (name: Lowercase<string>) => string;

/** A header's value, with repeats joined by commas, or `''`. */
export function headerOf({ headers }: HttpRequest, name: Lowercase<string>): string {
  return String(headers[name] ?? headers[HIDDEN_HEADERS]?.[name] ?? '').trim();
}

/** The caller of a request that has passed `CallerGuard`. */
export function callerOf(request: HttpRequest): Caller {
  if (request.a2aCaller) return request.a2aCaller;
  throw new Error('This route has no CallerGuard.');
}
