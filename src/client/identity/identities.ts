import { compact } from '../../protocol/json.js';
import type { A2AClientOptions, RequestHeaders } from '../options.js';
import { markTransient, untilAborted } from '../transport/retry.js';
import { isBrowser, USER_AGENT } from '../transport/runtime.js';
import { callerKeyOf } from './caller-key.js';
import type { TokenSource } from './token-source.js';

const PLAIN_HEADERS = ['traceparent', 'tracestate', 'user-agent'];

/** Who a request says that it is from, as headers in lower case. */
export interface Identity {
  /** For trusted origins only. */
  credentials: Record<string, string>;
  /** For any origin. */
  plain: Record<string, string>;
  /** The OAuth2 access token among the credentials. */
  token?: string;
  /** The credentials came from the user's function, which may give better ones later. */
  mayChange: boolean;
}

/** Makes each request's identity from the options `headers` and `oauth2`. */
export class Identities {
  // Private to the language, so that logging a client shows no secret.
  readonly #headers: A2AClientOptions['headers'];
  /** What the function gave when a call began, which that call's first request sends. */
  #unsent?: Headers;

  constructor(
    headers: A2AClientOptions['headers'],
    private readonly trace: A2AClientOptions['trace'],
    private readonly tokens: TokenSource | undefined,
    /** A hash of the credentials that a call began with. What is kept for later is kept under it. */
    readonly callerKey = '',
  ) {
    this.#headers = headers;
  }

  /** The identities of one call. A `headers` function may give each call another tenant's. */
  async forCall(signal: AbortSignal | undefined): Promise<Identities> {
    if (typeof this.#headers !== 'function') return this;
    const given = toHeaders(await this.given(signal));
    const callerKey = await callerKeyOf([...given].filter((header) => !isPlain(header)));
    const own = new Identities(this.#headers, this.trace, this.tokens, callerKey);
    own.#unsent = given;
    return own;
  }

  async current(signal: AbortSignal | undefined): Promise<Identity> {
    const unsent = this.#unsent;
    this.#unsent = undefined;
    const given = [
      ...toHeaders(this.trace?.()),
      ...(unsent ?? toHeaders(await this.given(signal))),
    ];
    const plain = Object.fromEntries(given.filter(isPlain));
    const credentials = Object.fromEntries(given.filter((header) => !isPlain(header)));
    if (!isBrowser()) plain['user-agent'] ??= USER_AGENT;
    const mayChange = typeof this.#headers === 'function' && Object.keys(credentials).length > 0;

    const token = this.tokens && (await untilAborted(this.tokens.get(), signal));
    if (token) credentials.authorization = `Bearer ${token}`;
    return { credentials, plain, token, mayChange };
  }

  /** Another identity for one that was refused, or `undefined` if there is none. */
  async renew(refused: Identity, signal: AbortSignal | undefined): Promise<Identity | undefined> {
    if (refused.token) this.tokens?.discard(refused.token);
    else if (!refused.mayChange) return undefined;
    const fresh = await this.current(signal);
    const isNew = JSON.stringify(fresh.credentials) !== JSON.stringify(refused.credentials);
    return isNew || refused.token ? fresh : undefined;
  }

  private async given(signal: AbortSignal | undefined): Promise<RequestHeaders | undefined> {
    const headers = this.#headers;
    if (typeof headers !== 'function') return headers;
    // A `headers` function usually asks a token service, whose failures are often brief, so they
    // are retried.
    const asked = (async () => headers())().catch((error: unknown) => {
      throw markTransient(error);
    });
    return untilAborted(asked, signal);
  }
}

/** A peer's words without the credentials that it was sent, which some quote back. */
export function redact({ credentials }: Identity, text: string): string {
  const secrets = Object.values(credentials).map((value) => value.replace(/^\w+ +/, ''));
  const long = secrets.filter((secret) => secret.length >= 8);
  return long.reduce((rest, secret) => rest.replaceAll(secret, '[redacted]'), text);
}

function isPlain([name]: [string, string]): boolean {
  return PLAIN_HEADERS.includes(name);
}

function toHeaders(given: RequestHeaders = {}): Headers {
  try {
    return new Headers(given instanceof Headers ? given : (compact(given) as HeadersInit));
  } catch {
    // The original error would quote the value, which may be a token.
    throw new TypeError('The option "headers" holds a character that HTTP does not allow.');
  }
}
