import { parse as parseContentType } from 'content-type';
import { A2AError } from '../../protocol/errors.js';
import { quote } from '../../protocol/json.js';
import { redact, type Identity } from '../identity/identities.js';
import { A2AClientError } from '../client-error.js';
import type { RequestHeaders } from '../options.js';
import { requireTls, type Settings } from '../settings.js';
import { startTimer } from './retry.js';
import { describeFailure, isBrowser, isFetchTimeout, waitingUpTo } from './runtime.js';

const REDIRECTS = [301, 302, 303, 307, 308];
const MAX_REDIRECTS = 5;

export interface HttpRequest {
  method: 'GET' | 'POST' | 'DELETE';
  url: URL;
  headers?: RequestHeaders;
  body?: string;
}

/** One HTTP request and its reply, within the time and size limits. Its owner must close it. */
export class Exchange {
  /** Where the reply came from, after redirects. */
  url: URL;
  /** The user's credentials were left out, because this origin is not trusted with them. */
  withheldCredentials = false;
  response!: Response;
  private readonly controller = new AbortController();
  private readonly forwardAbort = (): void => this.controller.abort(this.signal?.reason);
  private clearTimer?: () => void;

  private constructor(
    private readonly settings: Settings,
    private request: HttpRequest,
    readonly identity: Identity,
    private readonly signal: AbortSignal | undefined,
  ) {
    this.url = request.url;
    signal?.addEventListener('abort', this.forwardAbort);
  }

  /**
   * Resolves when the reply's headers have come. The time limit goes on to cover its body. A request
   * that gets a 401 is sent once more, if there are fresh credentials to send it with.
   */
  static async open(
    settings: Settings,
    request: HttpRequest,
    timeoutMs: number,
    signal: AbortSignal | undefined,
  ): Promise<Exchange> {
    let identity = await settings.identities.current(signal);
    for (let isFirst = true; ; isFirst = false) {
      signal?.throwIfAborted();
      const exchange = new Exchange(settings, request, identity, signal);
      exchange.limitTime(timeoutMs);
      try {
        await exchange.followRedirects(Math.max(timeoutMs, settings.idleTimeoutMs));
        const isRefused = exchange.response.status === 401 && !exchange.withheldCredentials;
        const fresh = isFirst && isRefused && (await settings.identities.renew(identity, signal));
        if (!fresh) return exchange;
        identity = fresh;
      } catch (error) {
        exchange.close();
        throw error;
      }
      exchange.close();
    }
  }

  /** The URL without its query, which may hold a secret. */
  get address(): string {
    return this.url.origin + this.url.pathname;
  }

  /** Replaces the time limit, or with `undefined` lifts it. */
  limitTime(ms: number | undefined): void {
    this.clearTimer?.();
    if (ms === undefined) return;
    this.clearTimer = startTimer(ms, () => {
      const message = `${this.address} did not answer within ${ms} ms.`;
      this.controller.abort(new A2AClientError('TIMEOUT', message));
    });
  }

  /** The body as it comes, in the charset that it declares. */
  async *texts(maxBytes = Infinity): AsyncGenerator<string> {
    const reader = this.response.body?.getReader();
    if (!reader) return;
    const decoder = this.decoder();
    for (let bytes = 0; ;) {
      const { done, value } = await this.overNetwork(() => reader.read());
      // A body that ends inside a character was cut, which its reader finds from the JSON.
      if (done) return;
      bytes += value.length;
      if (bytes > maxBytes) throw this.tooLarge('A reply');
      yield this.decode(decoder, value);
    }
  }

  async text(): Promise<string> {
    let whole = '';
    for await (const text of this.texts(this.settings.maxResponseBytes)) whole += text;
    return whole;
  }

  redact(text: string): string {
    return redact(this.identity, text);
  }

  tooLarge(what: string): A2AClientError {
    const limit = `"maxResponseBytes" (${this.settings.maxResponseBytes})`;
    return new A2AClientError('RESPONSE_TOO_LARGE', `${what} of ${this.address} exceeds ${limit}.`);
  }

  close(): void {
    this.clearTimer?.();
    this.signal?.removeEventListener('abort', this.forwardAbort);
    this.controller.abort();
  }

  private decoder(): TextDecoder {
    // fetch joins a header that a proxy has repeated with commas.
    const header = this.response.headers.get('Content-Type') ?? '';
    const { type, parameters } = parseContentType(header, { comma: true });
    const charset = parameters.charset || 'utf-8';
    try {
      // An error or a web page is read as well as it can be, since it holds no reply.
      return new TextDecoder(charset, { fatal: this.response.ok && !type.includes('html') });
    } catch {
      const message = `${this.address} answered HTTP ${this.response.status} in the unknown charset ${quote(charset)}.`;
      throw new A2AError('INVALID_AGENT_RESPONSE', message, { status: this.response.status });
    }
  }

  private decode(decoder: TextDecoder, bytes: Uint8Array): string {
    try {
      return decoder.decode(bytes, { stream: true });
    } catch {
      const message = `${this.address} answered with bytes that are not ${decoder.encoding}. Its Content-Type must name the charset that it uses.`;
      throw new A2AError('INVALID_AGENT_RESPONSE', message, { status: this.response.status });
    }
  }

  /** fetch itself would turn a POST into a GET, and carry X-API-Key to whatever origin is named. */
  private async followRedirects(longestWaitMs: number): Promise<void> {
    for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
      this.response = await this.send(longestWaitMs);
      const { status, headers, url, type } = this.response;
      if (type === 'opaqueredirect') break;
      if (url) this.url = new URL(url);
      const location = REDIRECTS.includes(status) && headers.get('Location');
      if (!location || !URL.canParse(location, this.url)) return;
      const next = new URL(location, this.url);
      if (!/^https?:$/.test(next.protocol)) break;
      await this.overNetwork(async () => this.response.body?.cancel());
      this.url = next;
      // A 303 says that the request was carried out, and where its result is.
      if (status === 303) this.request = { ...this.request, method: 'GET', body: undefined };
    }
    const message = `The redirects of ${this.address} cannot be followed: give the final URL.`;
    throw new A2AClientError('HTTP_ERROR', message, { status: this.response.status });
  }

  private send(longestWaitMs: number): Promise<Response> {
    requireTls(this.url, this.settings);
    const { fetch: send = fetch, trustedOrigins } = this.settings;
    const { credentials, plain } = this.identity;
    const trusted = trustedOrigins.has(this.url.origin);
    const hasCredentials = Object.keys(credentials).length > 0;
    this.withheldCredentials = hasCredentials && !trusted;
    const headers = new Headers({ ...plain, ...(trusted && credentials) });
    for (const [name, value] of Object.entries(this.request.headers ?? {})) {
      if (value) headers.set(name, value);
    }
    return this.overNetwork(() =>
      send(this.url.href, {
        method: this.request.method,
        headers: Object.fromEntries(headers),
        body: this.request.body,
        credentials: trusted ? this.settings.credentials : 'omit',
        redirect: isBrowser() && !hasCredentials ? 'follow' : 'manual',
        signal: this.controller.signal,
        ...waitingUpTo(longestWaitMs),
      }),
    );
  }

  private async overNetwork<T>(step: () => Promise<T>): Promise<T> {
    try {
      return await step();
    } catch (cause) {
      this.controller.signal.throwIfAborted();
      const message = `The connection to ${this.address} failed: ${describeFailure(cause)}.`;
      const code = isFetchTimeout(cause) ? 'TIMEOUT' : 'NETWORK_ERROR';
      throw new A2AClientError(code, message, { cause });
    }
  }
}
