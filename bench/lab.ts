import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import type { A2AOptions } from 'nest-a2a';
import pg from 'pg';
import { Postgres } from '../test/support/postgres.js';
import { Target } from './target.js';

export interface Settings {
  rounds: number;
  seconds: number;
}

/** The benchmark's own Postgres, with its default settings, and the servers that run on it. */
export class Lab {
  private readonly running: Target[] = [];
  private schemas = 0;

  private constructor(
    readonly settings: Settings,
    readonly sql: pg.Client,
    private readonly postgres: Postgres,
  ) {}

  static async open(settings: Settings): Promise<Lab> {
    const postgres = await Postgres.create();
    const migrator = new URL('cli/a2a_db.js', import.meta.resolve('@a2a-js/sdk'));
    execFileSync(process.execPath, [fileURLToPath(migrator), 'upgrade', '--url', postgres.url]);
    const sql = new pg.Client(postgres.url);
    await sql.connect();
    return new Lab(settings, sql, postgres);
  }

  /** With default settings and no auth, in a new schema unless one is given. */
  ours(name = 'nest-a2a', options: Partial<A2AOptions> = {}, token?: string): Promise<Target> {
    const defaults = {
      database: { url: this.postgres.url },
      auth: 'none',
      schema: `a2a_${++this.schemas}`,
    };
    return this.start(name, 'ours', { ...defaults, ...options }, token);
  }

  /** With an RS256 token on every request, whose caller is also an operator. */
  async oursWithJwt(name = 'nest-a2a, JWT', options: Partial<A2AOptions> = {}): Promise<Target> {
    const { publicKey, privateKey } = await generateKeyPair('RS256');
    const [issuer, audience] = ['https://issuer.test', 'bench'];
    const token = await new SignJWT({ iss: issuer, aud: audience, sub: 'bench', scope: 'admin' })
      .setProtectedHeader({ alg: 'RS256' })
      .setExpirationTime('1d')
      .sign(privateKey);
    const auth = { jwt: { issuer, audience, publicKey: await exportJWK(publicKey) } };
    return this.ours(name, { auth, admin: { scope: 'admin' }, ...options }, token);
  }

  sdkOnPostgres(): Promise<Target> {
    return this.start('SDK on Postgres', 'sdk', { url: this.postgres.url });
  }

  leanSdkOnPostgres(): Promise<Target> {
    return this.start('SDK on Postgres, lean', 'sdk', { url: this.postgres.url, lean: true });
  }

  sdkInMemory(): Promise<Target> {
    return this.start('SDK in memory', 'sdk', {});
  }

  floor(): Promise<Target> {
    return this.start('Bare Nest, two writes', 'floor', { url: this.postgres.url });
  }

  /** The CPU time of Postgres and all its processes, past and present. It needs Linux. */
  postgresCpuMs(): number {
    const pid = this.postgres.pid ?? 0;
    const read = (path: string): string => (existsSync(path) ? readFileSync(path, 'utf8') : '');
    const children = read(`/proc/${pid}/task/${pid}/children`).split(' ').filter(Boolean);
    const ticks = [pid, ...children].flatMap((id) =>
      read(`/proc/${id}/stat`).split(' ').slice(13, 17),
    );
    return ticks.reduce((sum, count) => sum + Number(count) * 10, 0);
  }

  async stopServers(): Promise<void> {
    await Promise.all(this.running.splice(0).map((target) => target.stop()));
  }

  async close(): Promise<void> {
    await this.stopServers();
    await this.sql.end();
    await this.postgres.destroy();
  }

  private async start(...args: Parameters<typeof Target.start>): Promise<Target> {
    const target = await Target.start(...args);
    this.running.push(target);
    return target;
  }
}
