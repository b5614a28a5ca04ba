import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';

/** A port on the loopback interface, or the path of a Unix socket. */
export type Address = number | string;

export interface Usage {
  cpuMs: number;
  statements: number;
  connections: number;
  /** What Postgres has sent to this process. */
  bytesRead: number;
  /** Of a store that the server has in place of Postgres. */
  storeCpuMs?: number;
}

export interface Memory {
  /** The heap and all that lies outside it, buffers included, after a full collection. */
  liveBytes: number;
  rssBytes: number;
}

let statements = 0;
let bytesRead = 0;
const connections = new Set<object>();

// Counted in the driver, so that every server is counted alike, its background work included.
const query = Reflect.get(pg.Client.prototype, 'query') as (...args: unknown[]) => unknown;
Object.assign(pg.Client.prototype, {
  query(this: pg.Client, ...args: unknown[]): unknown {
    statements++;
    if (!connections.has(this)) {
      connections.add(this.once('end', () => connections.delete(this)));
      this.connection.stream.on('data', ({ length }: Buffer) => (bytesRead += length));
    }
    return query.apply(this, args);
  },
});

function usage(): Usage {
  const { user, system } = process.cpuUsage();
  return { cpuMs: (user + system) / 1000, statements, connections: connections.size, bytesRead };
}

async function memory(): Promise<Memory> {
  // Buffers are freed a little after the collection that finds them.
  for (let pass = 0; pass < 3; pass++) await sleep(50, gc?.());
  const { heapUsed, external, rss } = process.memoryUsage();
  return { liveBytes: heapUsed + external, rssBytes: rss };
}

/** Tells the benchmark that the server is listening, and answers its questions from then on. */
export function report(server: Server): void {
  server.keepAliveTimeout = 600_000;
  reportAt((server.address() as AddressInfo).port);
}

/** As `report`, for a server whose callers go to this address of its own store. */
export function reportAt(address: Address, storeCpuMs?: () => number): void {
  const spent = (): Usage => ({ ...usage(), storeCpuMs: storeCpuMs?.() });
  process.on('message', (question) => {
    void Promise.resolve(question === 'memory' ? memory() : spent()).then((answer) =>
      process.send?.(answer),
    );
  });
  process.on('disconnect', () => process.exit());
  process.send?.(address);
}
