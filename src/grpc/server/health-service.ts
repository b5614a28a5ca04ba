import { status } from '@grpc/grpc-js';
import { BackgroundLoop } from '../../lib/background-loop.js';
import { SERVICE_NAME } from '../methods.js';
import { readText, writeFields } from '../wire-fields.js';
import type { ServerCall } from './server-call.js';

const SERVING = 1;
const NOT_SERVING = 2;
const SERVICE_UNKNOWN = 3;
const WATCH_MS = 1000;

/** `grpc.health.v1.Health`, for the whole server and for the A2A service. It needs no caller. */
export class HealthService {
  /** Each watcher, with the status that it was last sent. */
  private readonly watchers = new Map<ServerCall, number | undefined>();
  private readonly unknown = new Set<ServerCall>();
  private readonly loop = new BackgroundLoop('A2AGrpc', WATCH_MS, () => this.tellWatchers());
  private checking: Promise<number> | undefined;

  constructor(private readonly isHealthy: () => Promise<boolean>) {
    this.loop.start();
  }

  async check(call: ServerCall): Promise<void> {
    if (!(await asksForOurs(call))) {
      return call.endWith({ code: status.NOT_FOUND, details: 'There is no such service.' });
    }
    call.write(writeFields([1, await this.status()]));
    call.end();
  }

  async watch(call: ServerCall): Promise<void> {
    if (await asksForOurs(call)) {
      this.watchers.set(call, undefined);
      this.loop.wake();
    } else {
      this.unknown.add(call);
      call.write(writeFields([1, SERVICE_UNKNOWN]));
    }
    call.onClose(() => this.watchers.delete(call) || this.unknown.delete(call));
  }

  async stop(): Promise<void> {
    await this.loop.stop();
    this.tell(NOT_SERVING);
    for (const call of [...this.watchers.keys(), ...this.unknown]) {
      call.endWith({ code: status.UNAVAILABLE, details: 'This replica is shutting down.' });
    }
  }

  /** The server's health. Anyone may ask for it, so checks that overlap share one query. */
  private status(): Promise<number> {
    return (this.checking ??= this.isHealthy()
      .then((isUp) => (isUp ? SERVING : NOT_SERVING))
      .finally(() => (this.checking = undefined)));
  }

  private async tellWatchers(): Promise<void> {
    if (this.watchers.size > 0) this.tell(await this.status());
  }

  private tell(current: number): void {
    for (const [call, told] of this.watchers) {
      if (told !== current) call.write(writeFields([1, current]));
      this.watchers.set(call, current);
    }
  }
}

async function asksForOurs(call: ServerCall): Promise<boolean> {
  const request = await call.read();
  try {
    return ['', SERVICE_NAME].includes(readText(request, 1));
  } catch {
    return false;
  }
}
