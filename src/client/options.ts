import type { AgentCard } from '../protocol/card.js';
import type { VerifySignatureOptions } from '../protocol/index.js';
import type { ProtocolVersion } from '../protocol/model.js';

/** Headers by name. One that is `undefined` is not sent. */
export type RequestHeaders = Record<string, string | undefined>;

/** Your own check of an agent's card. */
export interface AgentCardVerifier {
  /** Runs before each caller's first call and whenever the card changes. Throw to refuse the agent. */
  verify(card: AgentCard, context: { cardUrl: string; fetchedAt: Date }): unknown;
}

/** The OAuth2 client credentials by which a client gets its own access tokens. */
export interface OAuth2Options {
  /** The provider's token endpoint. It must be HTTPS, but on loopback or with `allowHttp`. */
  tokenUrl: string | URL;
  clientId: string;
  clientSecret: string;
  /** The scopes to ask for: a list, or one string with spaces between them. */
  scope?: string | string[];
  /** Further fields of the token request, such as `audience` or `resource`. */
  parameters?: Record<string, string>;
  /** How the secret is sent. Default `'client_secret_basic'`. */
  authMethod?: 'client_secret_basic' | 'client_secret_post';
  /** Allows a `tokenUrl` with no TLS, as inside a service mesh. */
  allowHttp?: boolean;
}

/** How a client's gRPC channels are made. */
export interface GrpcClientOptions {
  /** The `ChannelCredentials` of `@grpc/grpc-js`, for a private authority or a client certificate. */
  credentials?: object;
  /** Options of `@grpc/grpc-js`, such as `grpc.ssl_target_name_override`. */
  channelOptions?: Record<string, string | number>;
}

/** How to reach an agent. Give `url`, or `baseUrl` and `agent`. */
export interface A2AClientOptions {
  /** The agent's endpoint or origin, or its card's full URL. */
  url?: string | URL;
  /** The root of a server with this package's routes. */
  baseUrl?: string | URL;
  /** That server's route prefix, such as `/api`. */
  prefix?: string;
  /** The id of an agent on that server. */
  agent?: string;
  /** Where to send calls, whatever the card says. It receives your credentials. */
  endpoint?: string | URL;
  /** By default the newest version that the card offers, and 0.3 if the agent knows no other. */
  protocolVersion?: 'auto' | ProtocolVersion;
  /** By default the first HTTP one that the card offers, else gRPC, which needs `nest-a2a/grpc`. */
  binding?: 'JSONRPC' | 'HTTP+JSON' | 'GRPC';
  /** For calls over gRPC. */
  grpc?: GrpcClientOptions;
  /** The URIs of the extensions to ask for. */
  extensions?: string[];
  /** Sent to the card's origin, `endpoint` and `allowedOrigins`. A function runs per request. */
  headers?: RequestHeaders | (() => RequestHeaders | Promise<RequestHeaders>);
  /** Sends a bearer token wherever `headers` go. It is cached, and renewed once on a 401. */
  oauth2?: OAuth2Options;
  /**
   * The trace context of the moment, which is no credential.
   * @internal
   */
  trace?: () => RequestHeaders | undefined;
  /** Further origins that may receive `headers`, the token and cookies. */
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
  /** The size limit of a reply, and of one event of a stream. Default 256 MiB. */
  maxResponseBytes?: number;
  /** Replaces the global `fetch`. */
  fetch?: (url: string, init: RequestInit) => Promise<Response>;
  /** Aborts every call. */
  abortSignal?: AbortSignal;
  /** Checks the card's signature. An agent with an unsigned card is called only with `required: false`. */
  verifySignature?: VerifySignatureOptions;
  /** Your own check of the card, after the signature's. */
  verifyAgentCard?: AgentCardVerifier;
}

/** Options of one call. */
export interface CallOptions {
  /** Stops waiting and closes the connection. The remote task goes on. */
  abortSignal?: AbortSignal;
}
