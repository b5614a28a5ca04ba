import type { ErrorReply } from '../../admin/replies.js';
import { API_URL } from './addresses.js';
import { plainReply } from './plain-errors.js';

const READ_TIMEOUT_MS = 10_000;

export class ApiError extends Error {
  constructor(
    message: string,
    /** 0 if there was no reply. */
    readonly status = 0,
  ) {
    super(message);
  }

  /** Whether the server turned the request down. Otherwise a write may or may not have happened. */
  get isRefusal(): boolean {
    return this.status >= 400 && this.status < 500;
  }
}

interface ApiListener {
  /** The token was refused. */
  onUnauthenticated?(error: ApiError): void;
  /** Called after each read, with the error if the server is away. */
  onRead?(outage: ApiError | undefined): void;
}

/** The page's routes, called with one token. A path starts with `/`, or is empty for the root. */
export class Api {
  constructor(
    private readonly token: string,
    private readonly listener: ApiListener = {},
  ) {}

  /** Parameters that are empty are left out. */
  async get<T>(path: string, query: Record<string, string | undefined> = {}): Promise<T> {
    const given = Object.entries(query).filter((entry): entry is [string, string] => !!entry[1]);
    const search = given.length > 0 ? `?${new URLSearchParams(given)}` : '';
    try {
      const signal = AbortSignal.timeout(READ_TIMEOUT_MS);
      const value = await this.request<T>(path + search, { signal });
      this.listener.onRead?.(undefined);
      return value;
    } catch (error) {
      this.listener.onRead?.((error as ApiError).isRefusal ? undefined : (error as ApiError));
      throw error;
    }
  }

  /** A read that may be large, and so has no time limit. */
  getWhole<T>(path: string): Promise<T> {
    return this.request(path, {});
  }

  /** It has no time limit, since giving up would not take the write back. */
  post<T>(path: string, body: object = {}): Promise<T> {
    const headers = { 'Content-Type': 'application/json' };
    return this.request(path, { method: 'POST', body: JSON.stringify(body) }, headers);
  }

  delete(path: string): Promise<void> {
    return this.request(path, { method: 'DELETE' });
  }

  private async request<T>(path: string, init: RequestInit, more = {}): Promise<T> {
    const headers = { Authorization: `Bearer ${this.token}`, ...more };
    let response: Response;
    try {
      // Past the cache, whose lock would make equal requests of several tabs wait for each other.
      response = await fetch(API_URL + path, { ...init, headers, cache: 'no-store' });
      if (response.status === 204) return undefined as T;
      if (response.ok) return (await response.json()) as T;
    } catch {
      const hasStalled = init.signal?.aborted;
      throw new ApiError(
        hasStalled ? 'The server is not answering.' : 'The server cannot be reached.',
      );
    }
    const error = new ApiError(await reasonOf(response), response.status);
    if (response.status === 401) this.listener.onUnauthenticated?.(error);
    throw error;
  }
}

async function reasonOf(response: Response): Promise<string> {
  const scope = /scope="(.*?)"/.exec(response.headers.get('WWW-Authenticate') ?? '')?.[1];
  if (response.status === 403 && scope) {
    return `This account may not do that. It needs the permission “${scope}”.`;
  }
  const body = (await response.json().catch(() => ({}))) as Partial<ErrorReply>;
  return plainReply({ message: `The server answered ${response.status}.`, ...body });
}
