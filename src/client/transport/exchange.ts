import { compact } from '../../protocol/json.js';
import { A2AClientError } from '../client-error.js';
import type { RequestHeaders } from '../options.js';
import type { Settings } from '../settings.js';
import { startTimer } from './retry.js';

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
  /** The user's headers were left out, because this origin is not trusted with them. */
  withheldCredentials = false;
  response!: Response;
  private readonly controller = new AbortController();
  private readonly forwardAbort = (): void => this.controller.abort(this.signal?.reason);
  private clearTimer?: () => void;

  private constructor(
    private readonly settings: Settings,
    private readonly request: HttpRequest,
    private readonly signal: AbortSignal | undefined,
  ) {
    this.url = request.url;
    signal?.addEventListener('abort', this.forwardAbort);
  }

  /** Resolves when the reply's headers have come. The time limit goes on to cover its body. */
  static async open(
    settings: Settings,
    request: HttpRequest,
    timeoutMs: number,
    signal: AbortSignal | undefined,
  ): Promise<Exchange> {
    const credentials = await credentialsOf(settings);
    signal?.throwIfAborted();
    const exchange = new Exchange(settings, request, signal);
    exchange.limitTime(timeoutMs);
    try {
      await exchange.followRedirects(credentials);
      return exchange;
    } catch (error) {
      exchange.close();
      throw error;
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

  async *chunks(): AsyncGenerator<Uint8Array> {
    const reader = this.response.body?.getReader();
    while (reader) {
      const { done, value } = await this.overNetwork(() => reader.read());
      if (done) return;
      yield value;
    }
  }

  async text(): Promise<string> {
    const decoder = new TextDecoder();
    let text = '';
    let bytes = 0;
    for await (const chunk of this.chunks()) {
      bytes += chunk.length;
      if (bytes > this.settings.maxResponseBytes) throw this.tooLarge('A reply');
      text += decoder.decode(chunk, { stream: true });
    }
    return text + decoder.decode();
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

  private async followRedirects(credentials: Headers): Promise<void> {
    for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
      this.response = await this.send(credentials);
      const { status, headers, url, type } = this.response;
      if (type === 'opaqueredirect') break;
      if (url) this.url = new URL(url);
      const location = REDIRECTS.includes(status) && headers.get('Location');
      if (!location || !URL.canParse(location, this.url)) return;
      await this.overNetwork(async () => this.response.body?.cancel());
      this.url = new URL(location, this.url);
    }
    const message = `The redirects of ${this.address} cannot be followed: give the final URL.`;
    throw new A2AClientError('HTTP_ERROR', message, { status: this.response.status });
  }

  private send(credentials: Headers): Promise<Response> {
    const { fetch: send = fetch, trustedOrigins } = this.settings;
    const trusted = trustedOrigins.has(this.url.origin);
    const hasCredentials = [...credentials].length > 0;
    this.withheldCredentials = hasCredentials && !trusted;
    const headers = new Headers(trusted ? credentials : undefined);
    for (const [name, value] of Object.entries(this.request.headers ?? {})) {
      if (value) headers.set(name, value);
    }
    return this.overNetwork(() =>
      send(this.url.href, {
        method: this.request.method,
        headers: Object.fromEntries(headers),
        body: this.request.body,
        credentials: trusted ? this.settings.credentials : 'omit',
        // fetch would carry a header such as X-API-Key to whatever origin a redirect names.
        redirect: hasCredentials ? 'manual' : 'follow',
        signal: this.controller.signal,
      }),
    );
  }

  private async overNetwork<T>(step: () => Promise<T>): Promise<T> {
    try {
      return await step();
    } catch (cause) {
      this.controller.signal.throwIfAborted();
      const message = `The connection to ${this.address} failed: ${describe(cause)}.`;
      throw new A2AClientError('NETWORK_ERROR', message, { cause });
    }
  }
}

async function credentialsOf({ headers = {} }: Settings): Promise<Headers> {
  const given = typeof headers === 'function' ? await headers() : headers;
  try {
    return new Headers(given instanceof Headers ? given : (compact(given) as HeadersInit));
  } catch {
    // The original error would quote the value, which may be a token.
    throw new TypeError('The option "headers" holds a character that HTTP does not allow.');
  }
}

/** Node's fetch says only "fetch failed", and keeps what happened in `cause`. */
function describe(error: unknown): string {
  const { message, cause } = Object(error) as Error & { cause?: Error & { code?: string } };
  return cause?.message || cause?.code || message;
}
