import type { EventView } from '../replies.js';

/** This module is served from `a2a-admin/console/`. */
const ROOT = new URL('../', import.meta.url);

export class ApiError extends Error {
  constructor(
    message: string,
    /** 0 if there was no reply. */
    readonly status = 0,
  ) {
    super(message);
  }
}

/** What each view is given. */
export interface ViewContext {
  api: Api;
  canAct: boolean;
  /** Aborts when the operator leaves the view. */
  signal: AbortSignal;
}

/** The admin routes, with one token. */
export class Api {
  constructor(
    private readonly token: string,
    private readonly onRefused?: (error: ApiError) => void,
  ) {}

  async get<T>(path: string): Promise<T> {
    return (await this.fetch(path, {})).json() as Promise<T>;
  }

  async post<T>(path: string, body: object = {}): Promise<T> {
    const headers = { 'Content-Type': 'application/json' };
    const init = { method: 'POST', body: JSON.stringify(body) };
    return (await this.fetch(path, init, headers)).json() as Promise<T>;
  }

  /** Opens a task's live timeline. `EventSource` cannot send a token. */
  async events(
    id: string,
    after: number,
    signal: AbortSignal,
  ): Promise<AsyncIterable<EventView[]>> {
    const path = `tasks/${id}/events?cursor=${after}`;
    const { body } = await this.fetch(path, { signal }, { Accept: 'text/event-stream' });
    return readEvents(body as ReadableStream<BufferSource>);
  }

  private async fetch(path: string, init: RequestInit, more = {}): Promise<Response> {
    const headers = { Authorization: `Bearer ${this.token}`, ...more };
    const response = await fetch(new URL(path, ROOT), { ...init, headers }).catch(() => {
      throw new ApiError('The server cannot be reached.');
    });
    if (response.ok) return response;
    const body = (await response.json().catch(() => ({}))) as { message?: string | string[] };
    const message = [body.message ?? `The server answered ${response.status}.`].flat().join('; ');
    const error = new ApiError(message, response.status);
    if (response.status === 401) this.onRefused?.(error);
    throw error;
  }
}

/** Our server puts each event's JSON on one `data` line. */
async function* readEvents(body: ReadableStream<BufferSource>): AsyncIterable<EventView[]> {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = '';
  for (let read; !(read = await reader.read()).done;) {
    const lines = (rest + read.value).split('\n');
    rest = lines.pop() ?? '';
    const data = lines
      .filter((line) => line.startsWith('data: '))
      .map(
        (line) => JSON.parse(line.slice(6)) as EventView | { message: string; statusCode: number },
      );
    yield data.filter((event) => 'seq' in event);
    const failure = data.find((event) => 'statusCode' in event);
    if (failure) throw new ApiError(failure.message, failure.statusCode);
  }
}
