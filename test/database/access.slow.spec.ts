import { execFile } from 'node:child_process';
import { chmodSync, chownSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, afterEach, beforeAll, describe, expect, test } from '@jest/globals';
import pg from 'pg';
import { DataSource } from 'typeorm';
import { deferred } from '../../src/lib/deferred.js';
import { Database } from '../../src/store/connection/database.js';
import { ReceiptRepository } from '../../src/store/receipt.repository.js';
import { describeWithPgBouncer, startPgBouncer } from '../admin/support/pgbouncer.js';
import { selfSigned } from '../grpc/support/network.js';
import { startRelay } from '../support/replicas/relay.js';
import { startScripts } from '../support/scripts.js';
import { built } from '../support/build.js';
import { databaseUrl, describeOnPostgres, freshStore } from '../support/database.js';
import { findPostgres, freePort, Postgres } from '../support/postgres.js';
import { until } from '../support/until.js';
import { outputsOf } from '../support/wire.js';

const cleanUps = [];
afterEach(async () => {
  for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
});

async function start(database, options = {}) {
  const app = await startScripts({ options: { database, ...options } });
  cleanUps.push(app.close);
  return app;
}

/** Cancels a task whose transaction sleeps, and waits until the server has stopped that statement. */
async function expectCancelToArrive(app) {
  const text = `SELECT pg_sleep(600) AS ${app.options.schema}`;
  const sleeping = async () =>
    (await app.sql(`SELECT FROM pg_stat_activity WHERE query = $1 AND state = 'active'`, [text]))
      .length;
  const task = await app.start((run) => run.transaction('nap', (manager) => manager.query(text)));
  await until(sleeping);
  await app.caller.call('CancelTask', { id: task.id });
  await until(async () => !(await sleeping()));
  expect(await sleeping()).toBe(0);
}

(findPostgres() ? describe : describe.skip)('a server that wants TLS and a password', () => {
  const folder = mkdtempSync(join(tmpdir(), 'nest-a2a-tls-'));
  const { key, cert: ca } = selfSigned();
  let server, admin, url;

  beforeAll(async () => {
    const hba = 'host all postgres 127.0.0.1/32 trust\nhostssl all app 127.0.0.1/32 md5\n';
    chmodSync(folder, 0o755);
    for (const [name, content] of Object.entries({ key, ca, hba })) {
      writeFileSync(join(folder, name), content, { mode: 0o600 });
      if (process.getuid?.() === 0) chownSync(join(folder, name), 65534, 65534);
    }
    server = await Postgres.create({
      fsync: 'off',
      ssl: 'on',
      ssl_key_file: join(folder, 'key'),
      ssl_cert_file: join(folder, 'ca'),
      hba_file: join(folder, 'hba'),
    });
    admin = new pg.Client(server.url);
    await admin.connect();
    await admin.query("CREATE ROLE app SUPERUSER LOGIN PASSWORD 'first'");
    url = server.url.replace('postgres@127.0.0.1', 'app@localhost');
  });
  afterAll(async () => {
    await admin.end();
    await server.destroy();
    rmSync(folder, { recursive: true });
  });

  const listeners = async () =>
    (await admin.query(`SELECT FROM pg_stat_activity WHERE query LIKE 'LISTEN%'`)).rowCount;

  test.each([false, true])(
    'is reached on every connection (listen.url: %s), as its password changes',
    async (hasOwn) => {
      let [current, outages] = ['first', 0];
      const password = async () => {
        if (outages > 0 && outages--) throw new Error('The token service is away.');
        return current;
      };
      const withMode = `${url}?sslmode=require`;
      const database = { url: withMode.replace('app@', 'app:stale@'), ssl: { ca }, password };
      const app = await start(database, hasOwn ? { listen: { url: withMode } } : {});
      await until(listeners);
      cleanUps.push(() => admin.query("ALTER ROLE app PASSWORD 'first'"));
      await admin.query(`ALTER ROLE app PASSWORD '${(current = 'second')}'`);
      const task = await app.send((run) => {
        outages = 2;
        return run.transaction('see', (manager) =>
          manager
            .query('SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()')
            .then(([row]) => row),
        );
      });
      expect(outputsOf(task)).toEqual([{ ssl: true }]);
      if (!hasOwn) await expectCancelToArrive(app);
    },
  );

  test.each<[string, any, RegExp]>([
    [
      '?sslmode=require',
      { password: 'first' },
      /self.signed certificate.*database\.ssl: \{ ca \}.*sslrootcert/,
    ],
    ['?sslmode=no-verify', { password: 'first', ssl: true }, /self.signed certificate/],
    ['', { password: 'first', ssl: { ca }, url: 'by address' }, /a name that the certificate has/],
    ['', { password: 'first' }, /takes only TLS, set "database\.ssl"/],
    [
      '',
      { ssl: { ca }, password: () => Promise.reject(new Error('Denied.')) },
      /database\.password.*Denied/,
    ],
    ['', { ssl: 'require' }, /database\.ssl must be true, false or/],
  ])('names the fix for %j with %#', async (query, options, why) => {
    const base = options.url ? url.replace('localhost', '127.0.0.1') : url;
    await expect(start({ ...options, url: base + query })).rejects.toThrow(why);
  });

  test('is migrated by the command line, with the options that a module exports', async () => {
    const file = join(folder, 'database.mjs');
    const options = `url: '${url}', ssl: { ca: ${JSON.stringify(String(ca))} }, password: async () => 'first'`;
    writeFileSync(file, `export const database = { ${options} };`);
    const args = [built('src/cli/main.ts'), 'migrate', '--database', file, '--schema', 'apart'];
    const { stdout } = await promisify(execFile)(process.execPath, args);
    expect(stdout).toContain('The schema "apart" is up to date.');
    expect((await admin.query('SELECT FROM apart.job, apart.task')).rowCount).toBe(0);
  });
});

describeOnPostgres('a transaction', () => {
  test("is canceled through the DataSource's own stream, as Cloud SQL's connector makes", async () => {
    const real = new URL(databaseUrl);
    const stream = () => {
      const socket = new Socket();
      const connect = socket.connect.bind(socket);
      return Object.assign(socket, {
        connect: () => connect(Number(real.port || 5432), real.hostname),
      });
    };
    const url = Object.assign(new URL(databaseUrl), { host: `127.0.0.1:${await freePort()}` }).href;
    const source = await new DataSource({ type: 'postgres', url, extra: { stream } }).initialize();
    cleanUps.push(() => source.destroy());
    await expectCancelToArrive(await start(source));
  });

  test("of another role, which may not be ended, does not stop its task's next run", async () => {
    const { schema } = freshStore();
    const other = new pg.Client(databaseUrl);
    await other.connect();
    cleanUps.push(() => other.end());
    await other.query(
      `CREATE ROLE ${schema} LOGIN PASSWORD 'p'; CREATE SCHEMA AUTHORIZATION ${schema}`,
    );
    const { href: url } = Object.assign(new URL(databaseUrl), { username: schema, password: 'p' });
    // The schema has its user's name, and so is the first on the search path.
    const app = await start({ url }, { schema });
    const finished = deferred();
    cleanUps.push(() => finished.resolve());
    const task = await app.start((run) => run.step('hold', () => finished.promise));
    const held = await until(async () => app.row(task).then((row) => row.lease && row));
    await other.query('SELECT pg_advisory_lock(hashtextextended($1, 0))', [task.id]);
    const work = async () => ({ value: 1 });
    const receipts = app.app.get(ReceiptRepository);
    expect(await receipts.transact(held, task.id, work, new AbortController().signal)).toEqual({
      value: 1,
    });
    expect(app.logs.join()).toContain('pg_signal_backend');
  });
});

describeWithPgBouncer('behind a pooler', () => {
  test('a silent transaction is made again wherever it stalls, and a slow one is left alone', async () => {
    const bouncer = await startPgBouncer(12);
    const relay = await startRelay(bouncer.url);
    cleanUps.push(() => bouncer.stop(), relay.close);
    // Before the transaction's backend is known, only this time-out can tell. It is set late,
    // so that `pg` does not apply it to the app's own statements.
    const extra = { query_timeout: 4000 };
    const source = await new DataSource({ type: 'postgres', url: relay.url }).initialize();
    cleanUps.push(() => source.destroy());
    Object.assign(source.options, { extra });
    const app = await start(source);
    expect(app.app.get(Database).isPooled).toBe(true);
    const tries = { first: 0, middle: 0, slow: 0 };
    const send = (name, text) =>
      app.send((run) =>
        run.transaction('t', (manager) => (tries[name]++, manager.query(text).then(() => name))),
      );
    relay.silenceNext('DECLARE nest_a2a');
    const first = send('first', 'SELECT');
    await until(relay.hasSilenced);
    relay.silenceNext("'lost'");
    const tasks = await Promise.all([
      first,
      send('middle', "SELECT 'lost'"),
      send('slow', 'SELECT pg_sleep(5)'),
    ]);
    expect(tasks.flatMap(outputsOf)).toEqual(['first', 'middle', 'slow']);
    expect(tries).toEqual({ first: 1, middle: 2, slow: 1 });
  });
});
