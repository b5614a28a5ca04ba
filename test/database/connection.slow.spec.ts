import { AsyncLocalStorage } from 'node:async_hooks';
import { afterAll, afterEach, beforeAll, describe, expect, test } from '@jest/globals';
import { Logger } from '@nestjs/common';
import pg from 'pg';
import { DataSource } from 'typeorm';
import { A2AConfig } from '../../src/lib/config.js';
import { Database } from '../../src/store/connection/database.js';
import { Hints } from '../../src/store/connection/hints.js';
import { assertSupported } from '../../src/store/connection/server-check.js';
import { DeliveryEntity } from '../../src/store/entities.js';
import { describeWithPgBouncer, startPgBouncer } from '../admin/support/pgbouncer.js';
import { HOSTILE_SETTINGS, roleWith, spoilTypeParsers } from '../support/replicas/hostile.js';
import { startRelay } from '../support/replicas/relay.js';
import { databaseUrl, describeOnPostgres, freshStore } from '../support/database.js';
import { until } from '../support/until.js';

Logger.overrideLogger(false);

const { schema } = freshStore();
const UNAVAILABLE = { reason: 'UNAVAILABLE', status: 503 };
const cleanUps = [];
afterEach(async () => {
  for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
});

async function open(database, more = {}) {
  const config = new A2AConfig({ database, schema, auth: 'none', ...more });
  const opened = new Database(config);
  const hints = new Hints(opened, config);
  cleanUps.push(() => hints.stop().then(() => opened.close()));
  await opened.open();
  return Object.assign(opened, { hints });
}

async function connect(url = databaseUrl) {
  const client = new pg.Client(url);
  await client.connect();
  cleanUps.push(() => client.end());
  return client;
}

async function lockAudit() {
  const holder = await connect();
  await holder.query(`BEGIN; LOCK ${schema}.audit`);
  return holder;
}

const lent = (options) => new DataSource({ type: 'postgres', url: databaseUrl, ...options });

const direct = async (url) => ({ url, stop() {} });
const pooled = (url) => startPgBouncer(3, url);

for (const [name, suite, reach] of [
  ['directly', describeOnPostgres, direct],
  ['through PgBouncer', describeWithPgBouncer, pooled],
] as any) {
  suite(`a role with hostile settings, reached ${name}`, () => {
    let route;
    beforeAll(async () => {
      route = await reach(await roleWith(databaseUrl, HOSTILE_SETTINGS));
    });
    afterAll(() => route.stop());

    test('changes no result, and neither do the type parsers of the host', async () => {
      cleanUps.push(spoilTypeParsers());
      const database = await open({ url: route.url });
      const at = new Date('1890-02-01T03:04:05.678Z');
      const text = `SELECT $1::timestamptz AS at, $2::text[] AS texts, 1 AS n, 0.1234567891::float8 AS f,
        2::bigint AS big, '{"a":1}'::jsonb AS json, true AS yes, '\\x00ff'::bytea AS bytes,
        current_setting('transaction_isolation') AS level`;
      const values = [at, ['a"\\,', null]];
      const row = { at, texts: values[1], n: 1, f: 0.1234567891, big: '2', json: { a: 1 } };
      const rows = [{ ...row, yes: true, bytes: Buffer.of(0, 255), level: 'read committed' }];
      expect(await database.query(text, values)).toEqual(rows);
      expect(await database.queryPromptly(text, values)).toEqual(rows);
      expect(await database.orm((orm) => orm.query(text, values))).toEqual(rows);
      expect(await database.transaction((tx) => tx.query(text, values))).toEqual(rows);
    });

    test('lets writers of one row wait for each other', async () => {
      const database = await open({ url: route.url, poolSize: 3 });
      const table = `${schema}.counter_${name.length}`;
      await database.query(`CREATE TABLE ${table} AS SELECT 0 AS n`);
      await Promise.all(
        Array.from({ length: 60 }, () => database.query(`UPDATE ${table} SET n = n + 1`)),
      );
      expect(await database.query(`SELECT n FROM ${table}`)).toEqual([{ n: 60 }]);
      await database.query(`VACUUM ${table}`);
    });

    test('keeps those settings for its other clients', async () => {
      const database = await open({ url: route.url });
      await Promise.all([1, 2, 3].map(() => database.query('SELECT pg_sleep(0.05)')));
      const other = await connect(route.url);
      for (const _session of [1, 2, 3]) {
        const { rows } = await other.query('SHOW transaction_isolation');
        expect(rows).toEqual([{ transaction_isolation: 'serializable' }]);
      }
    });

    test('gives 503 at its time-outs, and any other error as it is', async () => {
      const database = await open({ url: route.url, poolSize: 1 });
      await lockAudit();
      const read = `SELECT FROM ${schema}.audit`;
      await expect(database.query('SELECT pg_sleep(60)')).rejects.toMatchObject(UNAVAILABLE);
      await expect(database.orm((orm) => orm.query(read))).rejects.toMatchObject(UNAVAILABLE);
      await expect(database.transaction((tx) => tx.query(read))).rejects.toMatchObject(UNAVAILABLE);
      await expect(database.query('BEGIN; SELECT 1/0; COMMIT')).rejects.toMatchObject({
        code: '22012',
      });
      await expect(database.query('SELECT $1::int', [1, 2])).rejects.toMatchObject({
        code: '08P01',
      });
      expect(await database.orm((orm) => orm.count(DeliveryEntity))).toBe(0);
    });
  });

  suite(`a statement that we time out, sent ${name}`, () => {
    test('is stopped on the server', async () => {
      const route = await reach(databaseUrl);
      cleanUps.push(() => route.stop());
      const database = await open(lent({ url: route.url, extra: { query_timeout: 1000 } }));
      const [holder, watcher] = [await lockAudit(), await connect()];
      const blocked = `SELECT FROM pg_stat_activity WHERE $1 = ANY(pg_blocking_pids(pid))`;
      const tries = [1, 2, 3].map(() =>
        database.query(`SELECT FROM ${schema}.audit`).catch((error) => error),
      );
      expect(await Promise.all(tries)).toMatchObject([UNAVAILABLE, UNAVAILABLE, UNAVAILABLE]);
      await until(async () => (await watcher.query(blocked, [holder.processID])).rowCount === 0);
    });
  });
}

describeOnPostgres('on a default Postgres', () => {
  test('a query is one statement', async () => {
    const sent = [];
    class Client extends pg.Client {
      query(config, ...rest): any {
        sent.push(config.text ?? config);
        return (super.query as any)(config, ...rest);
      }
    }
    const database = await open(lent({ extra: { Client } }));
    sent.length = 0;
    await database.query('SELECT $1::int', [1]);
    expect(sent).toEqual(['SELECT $1::int']);
  });

  test('a deadlock between transactions is a 503 for one of them', async () => {
    const database = await open({ url: databaseUrl });
    let holding = 0;
    const cross = (first, second) =>
      database.transaction(async (tx) => {
        await tx.query('SELECT pg_advisory_xact_lock(hashtext($1))', [schema + first]);
        holding++;
        await until(() => holding === 2);
        await tx.query('SELECT pg_advisory_xact_lock(hashtext($1))', [schema + second]);
      });
    const results = await Promise.allSettled([cross('a', 'b'), cross('b', 'a')]);
    expect(results.filter(({ status }) => status === 'rejected')).toMatchObject([
      { reason: UNAVAILABLE },
    ]);
  });

  test('a connection has no context of the tenant whose statement opened it', async () => {
    const database = await open({ url: databaseUrl });
    const tenants = new AsyncLocalStorage();
    const seen = [];
    const { driver } = await database.orm(async ({ connection }) => connection);
    (driver as any).master.on('connect', () => seen.push(tenants.getStore()));
    await tenants.run('ann', () => Promise.all([database.ping(), database.ping()]));
    expect(seen).toEqual([undefined]);
  });

  test('a transaction that caught an error does not pass for committed', async () => {
    const database = await open({ url: databaseUrl });
    const careless = database.transaction((tx) => tx.query('SELECT 1/0').catch(() => {}));
    await expect(careless).rejects.toThrow('nothing was committed');
  });

  test('a silent connection is found out, and a slow statement is left alone', async () => {
    const relay = await startRelay(databaseUrl);
    cleanUps.push(relay.close);
    // With a time-out beyond the test's own, so that it cannot be what ends the wait.
    const database = await open(lent({ url: relay.url, extra: { query_timeout: 600_000 } }));
    const slow = database.query('SELECT 1 AS n FROM pg_sleep(2.5)');
    relay.silenceNext('lost');
    await expect(database.query(`SELECT 'lost'`)).rejects.toMatchObject(UNAVAILABLE);
    expect(await slow).toEqual([{ n: 1 }]);
  });

  test('a prompt query leaves a silent connection for another', async () => {
    const relay = await startRelay(databaseUrl);
    cleanUps.push(relay.close);
    const database = await open({ url: relay.url, poolSize: 1 });
    relay.silenceNext('renewal');
    expect(await database.queryPromptly('SELECT 1 AS renewal')).toEqual([{ renewal: 1 }]);
    expect(relay.hasSilenced()).toBe(true);
  });

  test("a lent DataSource's driver and connectTimeoutMS are used", async () => {
    const timeouts = new Set();
    class Pool extends pg.Pool {
      constructor(options) {
        super(options);
        timeouts.add(options.connectionTimeoutMillis);
      }
    }
    await open(lent({ driver: { ...pg, Pool }, connectTimeoutMS: 12_345 }));
    expect([...timeouts]).toEqual([12_345]);
  });

  test('a LATIN1 database is refused at start-up', async () => {
    const admin = await connect();
    await admin.query(`CREATE DATABASE ${schema} ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0`);
    const url = Object.assign(new URL(databaseUrl), { pathname: schema }).href;
    await expect(open({ url })).rejects.toThrow(/encoding is LATIN1.*UTF8/);
    await expect(open({ url }, { migrate: false })).rejects.toThrow('LATIN1');
  });
});

describeWithPgBouncer('hints behind PgBouncer', () => {
  test('come through "listen", and never leave a LISTEN on a shared session', async () => {
    const bouncer = await startPgBouncer(1);
    cleanUps.push(() => bouncer.stop());
    const { url } = bouncer;
    const [sender, hearer] = [
      await open({ url }),
      await open({ url }, { listen: { url: databaseUrl } }),
    ];
    const heard = [];
    hearer.hints.on('queued', (subject) => heard.push(subject));
    for (const { hints } of [sender, hearer]) hints.start();
    await until(() => (sender.hints.tellOthers('queued', 'work'), heard.includes('work')));
    expect(await sender.query('SELECT pg_listening_channels()')).toEqual([]);
  });
});

describe('start-up', () => {
  test('refuses a Postgres older than 13', async () => {
    const server = (version): any => ({ query: async () => [{ version, encoding: 'UTF8' }] });
    await expect(assertSupported(server('12.22 (Debian)'))).rejects.toThrow(/13 or later.*12\.22/);
    await expect(assertSupported(server('13.0'))).resolves.toBeUndefined();
  });

  test.each(['100%pure', '%e9pure', 'so#pure', 'so/pure'])(
    'names the option and percent-encoding for the password %s, and not the password',
    async (password) => {
      const url = `postgres://app:${password}@127.0.0.1:1/db`;
      const error = await open({ url }).catch((thrown) => thrown);
      expect(error.message).toMatch(/"database\.url".*percent-encoding/);
      expect(error.stack + String(error.cause)).not.toContain('pure');
    },
  );
});
