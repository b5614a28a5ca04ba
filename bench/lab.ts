import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import type { A2AOptions } from 'nest-a2a';
import pg from 'pg';
import { Postgres } from '../test/support/postgres.js';
import { buildCommit } from './build-commit.js';
import { postgresCpuMs } from './cpu.js';
import type { ServerOptions } from './servers/ours.js';
import { Target } from './target.js';

export interface Settings {
  rounds: number;
  seconds: number;
  /** A commit whose server runs beside ours, in the scenarios that it can serve. */
  against?: string;
}

export type OurOptions = Partial<A2AOptions> & ServerOptions;

/** The benchmark's own Postgres, with its default settings, and the servers that run on it. */
export class Lab {
  private readonly running: Target[] = [];
  private schemas = 0;
  private earlierBuild: Promise<string> | undefined;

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
  ours(
    name = 'nest-a2a',
    options: OurOptions = {},
    token?: string,
    server = 'ours',
  ): Promise<Target> {
    const defaults = {
      database: { url: this.postgres.url },
      auth: 'none',
      encryptionKey: 'a key that guards nothing but a benchmark',
      schema: `a2a_${++this.schemas}`,
    };
    return this.start(name, server, { ...defaults, ...options }, token);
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

  /** The server of the commit `against`, if there is one and its benchmark has these scenarios. */
  async earlier(scenarios: 'requests' | 'streams' | 'workflows'): Promise<Target[]> {
    const { against } = this.settings;
    if (!against) return [];
    const folder = await (this.earlierBuild ??= buildCommit(against));
    if (!existsSync(`${folder}/bench/scenarios/${scenarios}.js`)) return [];
    return [
      await this.ours(`nest-a2a at ${against}`, {}, undefined, `${folder}/bench/servers/ours`),
    ];
  }

  dbos(): Promise<Target> {
    return this.start('DBOS', 'dbos', { url: this.url, schema: `dbos_${++this.schemas}` });
  }

  get url(): string {
    return this.postgres.url;
  }

  /** The first column of the first row, as a number. */
  async number(text: string, values?: unknown[]): Promise<number> {
    return Number((await this.sql.query({ text, values, rowMode: 'array' })).rows[0]?.[0]);
  }

  /** Resolves once a query gives this number. */
  async until(text: string, wanted: number, timeoutMs = 120_000): Promise<void> {
    const deadline = performance.now() + timeoutMs;
    for (let now; (now = await this.number(text)) !== wanted; await sleep(25)) {
      if (performance.now() > deadline) throw new Error(`${now} and not ${wanted}: ${text}`);
    }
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

  floor(name = 'Bare Nest'): Promise<Target> {
    return this.start(name, 'floor', { url: this.url, schema: `floor_${++this.schemas}` });
  }

  postgresCpuMs(): number {
    return postgresCpuMs(this.postgres.pid ?? 0);
  }

  async stopServers(): Promise<void> {
    await Promise.all(this.running.splice(0).map((target) => target.stop()));
  }

  async close(): Promise<void> {
    await this.stopServers();
    await this.sql.end();
    await this.postgres.destroy();
  }

  /** Starts a program of `servers/`, which runs until the scenario ends. */
  async start(...args: Parameters<typeof Target.start>): Promise<Target> {
    const target = await Target.start(...args);
    this.running.push(target);
    return target;
  }
}
