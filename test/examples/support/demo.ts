import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { built } from '../../support/build.js';
import { databaseUrl } from '../../support/database.js';
import { freePort } from '../../support/postgres.js';
import { startProgram } from '../../support/program.js';
import { Wire } from '../../support/wire.js';

async function sql(statement) {
  const client = new pg.Client(databaseUrl);
  await client.connect();
  await client.query(statement).finally(() => client.end());
}

/** The demo as a child process, on a port and a database of its own that outlive a restart. */
export async function startDemo(store: 'postgres' | 'embedded') {
  const name = `demo_${randomBytes(6).toString('hex')}`;
  const env = {
    PORT: String(await freePort()),
    DATA_DIR: mkdtempSync(join(tmpdir(), 'nest-a2a-demo-')),
    DATABASE_URL: '',
    BIND_ADDRESS: '',
  };
  if (store === 'postgres') {
    await sql(`CREATE DATABASE ${name}`);
    env.DATABASE_URL = Object.assign(new URL(databaseUrl), { pathname: name }).href;
  }
  const start = () => startProgram(built('examples/main.ts'), env, /"agent":"refund".*\n/);
  const lives = [await start()];
  const welcome = lives[0].output();
  const origin = `http://127.0.0.1:${env.PORT}`;
  const token = /A2A_TOKEN=(\S+)/.exec(welcome)[1];

  return {
    origin,
    /** What the first process printed. */
    welcome,
    /** Raw requests with the token that the first process printed. */
    agent: (id) => new Wire(`${origin}/api/a2a/${id}`, { token }),
    admin: (url) =>
      fetch(new URL(url, `${origin}/api/a2a-admin/`), {
        headers: { Authorization: `Bearer ${/Admin token: (\S+)/.exec(welcome)[1]}` },
      }),
    /** How often, over all its processes, the airline did this for a flight. */
    airlineCalls: (verb: 'Offered' | 'Booked', { flight, price }) =>
      lives
        .flatMap((life) => life.output().split('\n'))
        .filter((line) => line.includes(`${verb} ${flight} for ${price}`)).length,
    /** What all its processes have logged. */
    output: () => lives.map((life) => life.output()).join(''),
    stop: (signal) => lives.at(-1).stop(signal),
    async restart(signal) {
      const exit = await lives.at(-1).stop(signal);
      lives.push(await start());
      return exit;
    },
    async destroy() {
      await lives.at(-1).stop();
      rmSync(env.DATA_DIR, { recursive: true });
      if (store === 'postgres') await sql(`DROP DATABASE ${name} WITH (FORCE)`);
    },
  };
}
