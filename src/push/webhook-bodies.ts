/** The bytes that the bodies of open requests may take on one replica, give or take one body. */
const BUDGET_BYTES = 96 * 1024 * 1024;

/**
 * A body of up to this size never waits for room: the limit on open requests already bounds their
 * total.
 */
const SMALL_BYTES = 32 * 1024;

/** Making a body takes several times its size, so those this large are made one at a time. */
const LARGE_BYTES = 1024 * 1024;

interface BodyRequest<Body> {
  /** Requests with the same key share one body. */
  key: string;
  origin: string;
  /** About how large the body will be. */
  bytes: number;
  make(): Promise<Body>;
}

interface Held<Body> {
  request: BodyRequest<Body>;
  body: Promise<Body>;
  users: number;
}

/**
 * Bounds the memory that the bodies of webhooks in flight take. One that does not fit waits for
 * room before its task is read. An origin that already has a body in flight may use only a quarter
 * of what is free, so receivers that hang leave room for the others.
 */
export class WebhookBodies<Body> {
  private readonly held = new Map<string, Held<Body>>();
  private readonly waiting = new Map<BodyRequest<Body>, (held: Held<Body>) => void>();
  private readonly bytesByOrigin = new Map<string, number>();
  private free = BUDGET_BYTES;
  private lastLarge: Promise<unknown> = Promise.resolve();

  /** Keeps the body for as long as `send` runs. An abort ends only the wait for room. */
  async use<T>(
    request: BodyRequest<Body>,
    signal: AbortSignal,
    send: (body: Body) => Promise<T>,
  ): Promise<T> {
    const held = this.take(request) ?? (await this.waitFor(request, signal));
    try {
      return await send(await held.body);
    } finally {
      if (--held.users === 0) this.release(held.request);
    }
  }

  private waitFor(request: BodyRequest<Body>, signal: AbortSignal): Promise<Held<Body>> {
    signal.throwIfAborted();
    return new Promise((resolve, reject) => {
      const giveUp = (): void => {
        this.waiting.delete(request);
        reject(signal.reason as Error);
      };
      signal.addEventListener('abort', giveUp);
      this.waiting.set(request, (held) => {
        signal.removeEventListener('abort', giveUp);
        resolve(held);
      });
    });
  }

  private take(request: BodyRequest<Body>): Held<Body> | undefined {
    let held = this.held.get(request.key);
    if (!held) {
      if (!this.hasRoomFor(request)) return undefined;
      this.charge(request, 1);
      this.held.set(request.key, (held = { request, body: this.make(request), users: 0 }));
    }
    held.users++;
    return held;
  }

  private hasRoomFor({ origin, bytes }: BodyRequest<Body>): boolean {
    if (bytes <= SMALL_BYTES) return true;
    const own = this.bytesByOrigin.get(origin);
    return own ? own + bytes <= this.free / 4 : this.free > 0;
  }

  private make(request: BodyRequest<Body>): Promise<Body> {
    if (request.bytes < LARGE_BYTES) return request.make();
    const body = this.lastLarge.then(() => request.make());
    const forget = (): void => {};
    this.lastLarge = body.then(forget, forget);
    return body;
  }

  private release(request: BodyRequest<Body>): void {
    this.held.delete(request.key);
    if (request.bytes <= SMALL_BYTES) return;
    this.charge(request, -1);
    for (const [next, admit] of this.waiting) {
      const held = this.take(next);
      if (!held) continue;
      this.waiting.delete(next);
      admit(held);
    }
  }

  private charge({ origin, bytes }: BodyRequest<Body>, sign: 1 | -1): void {
    if (bytes <= SMALL_BYTES) return;
    this.free -= sign * bytes;
    const own = (this.bytesByOrigin.get(origin) ?? 0) + sign * bytes;
    if (own > 0) this.bytesByOrigin.set(origin, own);
    else this.bytesByOrigin.delete(origin);
  }
}
