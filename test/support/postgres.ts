import { execFile, spawn, spawnSync, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, rmSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import pg from 'pg';

/** Postgres refuses to run as root. */
const NOBODY = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : undefined;

/** The folder with the Postgres server's programs, if one is installed. */
export function findPostgres(): string | undefined {
  const configured = spawnSync('pg_config', ['--bindir'], { encoding: 'utf8' }).stdout?.trim();
  const folders = [...(process.env.PATH ?? '').split(delimiter), configured ?? ''];
  return folders.find((bin) => ['initdb', 'postgres'].every((name) => existsSync(join(bin, name))));
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** A throwaway cluster on a loopback port. */
export class Postgres {
  readonly url: string;
  private server: ChildProcess | undefined;

  private constructor(
    private readonly bin: string,
    private readonly folder: string,
    private readonly settings: Record<string, string | number>,
    private readonly detached: boolean,
  ) {
    this.url = `postgres://postgres@127.0.0.1:${settings.port}/postgres`;
  }

  /** A `detached` server does not get the terminal's Ctrl-C. */
  static async create(
    settings: Record<string, string | number> = {},
    { detached = false } = {},
  ): Promise<Postgres> {
    const bin = findPostgres();
    if (!bin) throw new Error('Postgres is not installed: initdb is not on the PATH.');
    const folder = mkdtempSync(join(tmpdir(), 'nest-a2a-pg-'));
    if (NOBODY) chownSync(folder, NOBODY.uid, NOBODY.gid);
    const args = [
      '-D',
      folder,
      '-U',
      'postgres',
      '-A',
      'trust',
      '-E',
      'UTF8',
      '--locale=C',
      '--no-sync',
    ];
    await promisify(execFile)(join(bin, 'initdb'), args, { ...NOBODY, cwd: folder });
    const postgres = new Postgres(
      bin,
      folder,
      {
        port: await freePort(),
        listen_addresses: '127.0.0.1',
        unix_socket_directories: '',
        max_connections: 300,
        ...settings,
      },
      detached,
    );
    await postgres.start();
    return postgres;
  }

  get pid(): number | undefined {
    return this.server?.pid;
  }

  async start(): Promise<void> {
    const settings = Object.entries(this.settings).flatMap(([name, value]) => [
      '-c',
      `${name}=${value}`,
    ]);
    const server = spawn(join(this.bin, 'postgres'), ['-D', this.folder, ...settings], {
      ...NOBODY,
      cwd: this.folder,
      stdio: 'ignore',
      detached: this.detached,
    });
    this.server = server;
    while (!(await this.isReady())) {
      if (server.exitCode !== null) throw new Error(`Postgres exited with ${server.exitCode}.`);
      await sleep(50);
    }
  }

  /** `SIGINT` is a fast shutdown. `SIGQUIT` is a crash, from which `start` recovers. */
  async stop(signal: 'SIGINT' | 'SIGQUIT' = 'SIGINT'): Promise<void> {
    const { server } = this;
    this.server = undefined;
    if (server?.kill(signal)) await once(server, 'exit');
  }

  async destroy(): Promise<void> {
    await this.stop('SIGQUIT');
    rmSync(this.folder, { recursive: true, force: true });
  }

  private async isReady(): Promise<boolean> {
    const client = new pg.Client(this.url);
    try {
      await client.connect();
      return true;
    } catch {
      return false;
    } finally {
      await client.end();
    }
  }
}
