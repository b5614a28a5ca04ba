import type { AgentCard } from '../protocol/card.js';
import type { VerifySignatureOptions } from '../protocol/index.js';
import type { ProtocolVersion } from '../protocol/model.js';

/** Headers by name. One that is `undefined` is not sent. */
export type RequestHeaders = Record<string, string | undefined>;

/** Your own check of an agent's card. */
export interface AgentCardVerifier {
  /** Runs before the first call and whenever the card changes. Throw to refuse the agent. */
  verify(card: AgentCard, context: { cardUrl: string; fetchedAt: Date }): unknown;
}

/** How to reach an agent. Give `url`, or `baseUrl` and `agent`. */
export interface A2AClientOptions {
  /** The agent's origin, or its card's full URL. */
  url?: string | URL;
  /** The root of a server with this package's routes. */
  baseUrl?: string | URL;
  /** That server's route prefix, such as `/api`. */
  prefix?: string;
  /** The id of an agent on that server. */
  agent?: string;
  /** Where to send calls, whatever the card says. It receives your credentials. */
  endpoint?: string | URL;
  /** By default the newest version that the card offers. */
  protocolVersion?: 'auto' | ProtocolVersion;
  /** By default the first that the card offers. */
  binding?: 'JSONRPC' | 'HTTP+JSON';
  /** The URIs of the extensions to ask for. */
  extensions?: string[];
  /** Sent to the card's origin, `endpoint` and `allowedOrigins`. A function runs per request. */
  headers?: RequestHeaders | (() => RequestHeaders | Promise<RequestHeaders>);
  /** Further origins that may receive `headers` and cookies. */
  allowedOrigins?: string[];
  /** `fetch`'s cookie mode, in a browser. */
  credentials?: 'omit' | 'same-origin' | 'include';
  /** Further attempts after a network error, 408, 429 or 5xx. Default 2. */
  retries?: number;
  /** Attempts in a row to get back to a task whose stream dropped. Default 6. */
  reconnects?: number;
  /** The first wait between attempts or polls; it doubles each time. Default 250. */
  backoffMs?: number;
  /** The longest wait between attempts or polls. Default 5,000. */
  maxBackoffMs?: number;
  /** For a whole reply, or for a stream to open. Default 30,000, and 240,000 for a send. */
  timeoutMs?: number;
  /** A stream that is silent for this long is reconnected. Default 120,000. */
  idleTimeoutMs?: number;
  /** The size limit of a reply, and of one event of a stream. Default 32 MiB. */
  maxResponseBytes?: number;
  /** Replaces the global `fetch`. */
  fetch?: (url: string, init: RequestInit) => Promise<Response>;
  /** Aborts every call. */
  abortSignal?: AbortSignal;
  /** Checks the card's signature before the card is used. */
  verifySignature?: VerifySignatureOptions;
  /** Your own check of the card, after the signature's. */
  verifyAgentCard?: AgentCardVerifier;
}

/** Options of one call. */
export interface CallOptions {
  /** Stops waiting and closes the connection. The remote task goes on. */
  abortSignal?: AbortSignal;
}
